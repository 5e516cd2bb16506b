"""The parts of the prose pages that are made from results."""

from html import escape

import pandas as pd

from replication.report import page
from replication.report.claims import Claim, claims_figure
from replication.report.ledger import ledger_table, tally
from replication.report.published import published
from replication.report.results import select
from replication.report.tables import scores_table
from replication.runner.aggregates import Aggregates, claim_of
from replication.studies.open_data import open_data_sets
from replication.studies.study import find_study
from replication.wording import capital

_BESIDE = {
    "auroc": ["auroc", "brier", "calibration_slope"],
    "r2": ["r2", "mae"],
    "rmsle": ["rmsle"],
}


def fragments(
    runs: dict[str, Aggregates], studies: list[str], profile: str
) -> dict[str, page.Html]:
    claims = [claim_of(study, runs) for study in studies]
    stored = {run.summary["parameters"]["profile"] for run in runs.values() if run.stored}
    origin = page.prose(
        f"Built with the {profile} profile.",
        *(
            f"Results on open data are stored from a run with the {name} profile."
            for name in sorted(stored)
        ),
        style="footnote",
    )
    return {
        "claims": claims_figure(claims),
        "origin": origin,
        "ledger": sum(map(_ledger, claims), page.Html()),
        "exhibits": sum(map(_exhibits, claims), page.Html()),
        "open-data": _open_data(runs),
    }


def _ledger(claim: Claim) -> page.Html:
    ledger = claim.ledger
    tested = (ledger["basis"] == "open data") & ledger["published"].isna()
    content = page.Html(f"<h2>{_link(claim.study, claim.title)}</h2>")
    if tested.any():
        content += ledger_table(ledger[tested], "The conclusion, put to real patients")
    figures = ledger_table(ledger[~tested], "The paper's figures beside ours")
    return (
        content + page.prose(tally(ledger)) + page.folded(f"All {(~tested).sum()} figures", figures)
    )


def _exhibits(claim: Claim) -> page.Html:
    rows = [
        [name, shows, page.link(f"{claim.study}.html#{section}", "Ours") if section else "None"]
        for name, (shows, section) in published(claim.study).get("exhibits", {}).items()
    ]
    frame = pd.DataFrame(rows, columns=["In the paper", "Shows", "Counterpart"])
    return page.table(frame, claim.title, words=True) if rows else page.Html()


def _open_data(runs: dict[str, Aggregates]) -> page.Html:
    content = page.Html()
    for name, data in open_data_sets().items():
        if name not in runs:
            continue
        run = runs[name]
        profile = run.summary["parameters"]["profile"]
        title = capital(data.title)
        content += page.Html(f"<h2>{escape(title) if run.stored else _link(name, title)}</h2>")
        content += page.prose(
            data.about, f"It takes the methods of the {find_study(data.study).title} study."
        )
        content += page.prose(run.summary["answer"], style="answer")
        content += scores_table(
            _main_rows(run),
            "As recommended (stored)" if run.stored else "As recommended",
            f"Stored: these aggregates come from an earlier run with the {profile} profile."
            if run.stored
            else f"Computed for this build, with the {profile} profile.",
        )
        content += page.prose(f"Data: {data.credit} {data.source.terms}", style="footnote")
    return content


def _link(name: str, text: str) -> str:
    return page.link(f"{name}.html", text).markup


def _main_rows(run: Aggregates) -> pd.DataFrame:
    """The metrics at the horizon, if any, on which the verdict rests."""
    trial = run.trials[0]
    rows = select(
        run.results,
        method="recommended",
        split=["cv", "test"],
        subgroup=None,
        metric=[f"{trial.metric}_difference", *_BESIDE.get(trial.metric, [])],
        landmark=None,
        horizon=trial.horizon,
    )
    # The scores are in the ladder's order, so they go first and the differences after.
    return rows.sort_values("metric", key=lambda m: m.str.endswith("_difference"), kind="stable")
