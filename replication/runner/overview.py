"""The parts of the prose pages that are made from results."""

from html import escape

import pandas as pd

from replication.report import page, tables
from replication.report.ledger import ledger_table, tally
from replication.report.published import published
from replication.report.results import select
from replication.runner.jobs import Findings
from replication.studies.open_data import open_data_sets
from replication.studies.study import find_study

_BESIDE = {
    "auroc_difference": ["auroc", "brier", "calibration_slope"],
    "r2_difference": ["r2", "mae"],
    "rmsle_difference": ["rmsle"],
}


def ledger_overview(findings: dict[str, Findings], studies: list[str], profile: str) -> page.Html:
    whole = pd.concat([found.ledger for found in findings.values()])
    content = page.Html()
    for study in studies:
        ledger = whole[whole["study"] == study]
        tested = (ledger["basis"] == "open data") & ledger["published"].isna()
        content += page.Html(f"<h3>{_link(study, page.capital(find_study(study).title))}</h3>")
        content += page.prose(f"The claim: {published(study)['conclusion']}.")
        if tested.any():
            content += ledger_table(ledger[tested], "The conclusion, put to real patients")
        content += page.prose(tally(ledger))
        figures = ledger_table(ledger[~tested], "The paper's figures beside ours")
        content += page.folded(f"All {(~tested).sum()} figures", figures)
    return content + page.prose(
        f"Made with the {profile} profile. Rows marked [stored] come from an earlier run on the open data.",
        style="footnote",
    )


def open_data_overview(findings: dict[str, Findings]) -> page.Html:
    content = page.Html()
    for name, data in open_data_sets().items():
        if name not in findings:
            continue
        found = findings[name]
        profile = found.summary["parameters"]["profile"]
        rows = select(found.results, method="recommended", split=["cv", "test"], subgroup=None)
        title = page.capital(data.title)
        content += page.Html(f"<h2>{escape(title) if found.stored else _link(name, title)}</h2>")
        content += page.prose(
            data.about, f"It takes the methods of the {find_study(data.study).title} study."
        )
        content += page.prose(found.summary["answer"], style="answer")
        content += tables.scores(
            _main_rows(rows),
            "As recommended" + " (stored)" * found.stored,
            f"Stored: these aggregates come from an earlier run with the {profile} profile."
            if found.stored
            else f"Computed for this build, with the {profile} profile.",
        )
        content += page.prose(
            f"Data: {data.credit} From {data.download}. Expected as {data.file}.", style="footnote"
        )
    return content


def _link(name: str, text: str) -> str:
    return page.link(f"{name}.html", text).markup


def _main_rows(rows: pd.DataFrame) -> pd.DataFrame:
    """The metrics at the horizon, if any, on which the verdict rests."""
    metric, horizon = rows.loc[
        rows["metric"].str.endswith("_difference"), ["metric", "horizon"]
    ].iloc[0]
    shown = [metric, *_BESIDE[metric]]
    return select(rows, metric=shown, landmark=None, horizon=None if pd.isna(horizon) else horizon)
