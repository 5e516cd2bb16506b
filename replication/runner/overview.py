"""The parts of the prose pages that are made from results."""

import pandas as pd

from replication.report import page
from replication.report.ledger import ledger_table, tally
from replication.report.published import published
from replication.runner import cohort_pages, evidence_pages
from replication.runner.aggregates import Aggregates
from replication.studies.evidence import Evidence
from replication.studies.study import find_study
from replication.wording import capital


def fragments(
    runs: dict[str, Aggregates], evidence: Evidence, studies: list[str], profile: str
) -> dict[str, page.Html]:
    stored = {run.summary["parameters"]["profile"] for run in runs.values() if run.stored}
    origin = page.prose(
        f"Built with the {profile} profile.",
        *(
            f"The chapters' results on open data are stored from a run with the {name} profile."
            for name in sorted(stored)
        ),
        style="footnote",
    )
    return evidence_pages.fragments(evidence, studies) | {
        "origin": origin,
        "ledger": sum((_ledger(study, runs) for study in studies), page.Html()),
        "exhibits": sum(map(_exhibits, studies), page.Html()),
        "cohorts": cohort_pages.listing_of(evidence),
    }


def _ledger(study: str, runs: dict[str, Aggregates]) -> page.Html:
    ledger = pd.concat([run.ledger for run in runs.values() if run.summary["study"] == study])
    tested = (ledger["basis"] == "open data") & ledger["published"].isna()
    content = page.Html(f"<h2>{page.link(f'{study}.html', _title(study)).markup}</h2>")
    if tested.any():
        content += ledger_table(ledger[tested], "The conclusion, where the whole chapter was rerun")
    figures = ledger_table(ledger[~tested], "The paper's figures beside ours")
    return (
        content + page.prose(tally(ledger)) + page.folded(f"All {(~tested).sum()} figures", figures)
    )


def _exhibits(study: str) -> page.Html:
    rows = [
        [name, shows, page.link(f"{study}.html#{section}", "Ours") if section else "None"]
        for name, (shows, section) in published(study).get("exhibits", {}).items()
    ]
    frame = pd.DataFrame(rows, columns=["In the paper", "Shows", "Counterpart"])
    return page.table(frame, _title(study), words=True) if rows else page.Html()


def _title(study: str) -> str:
    return capital(find_study(study).title)
