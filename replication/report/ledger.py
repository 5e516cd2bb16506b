"""The ledger: each published result beside ours, what the comparison rests on, and a verdict."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from replication.auditing.checks import audit
from replication.auditing.printed import Figure, Printed, Range, overlap
from replication.evaluation.intervals import Estimate
from replication.report import page
from replication.report.published import published
from replication.wording import interval, listing

COLUMNS = ["study", "claim", "source", "published", "value", "low", "high", "basis", "verdict"]
ANYTHING = (-np.inf, np.inf)
_RANGES = {
    "arithmetic": "For arithmetic, a range is all that the paper's other figures allow.",
    "synthetic": "For a synthetic row, it is where a second cohort would put the figure.",
}
_TWO_QUESTIONS = (
    "On real patients, a claim of a gain is judged against zero and a claim of none against the "
    "margin. The answer asks whether a gain is worth having, so its verdict may differ."
)


class Ledger:
    """Each method adds a row: what is claimed, where the paper says so, its figure, and ours."""

    def __init__(self, study: str) -> None:
        self.study = study
        self._rows: list[tuple[object, ...]] = []

    @property
    def frame(self) -> pd.DataFrame:
        """A claim that was entered twice, as by rerunning a cell, has its latest row."""
        rows = pd.DataFrame(self._rows, columns=COLUMNS)
        return rows.drop_duplicates(["claim", "source", "basis"], keep="last", ignore_index=True)

    def recompute(self) -> None:
        """Enters the checks of the paper against itself."""
        self._rows += as_ledger(arithmetic(self.study)).itertuples(index=False, name=None)

    def simulated(
        self,
        claim: str,
        source: str,
        printed: float | str,
        ours: Estimate,
        tuned: bool = False,
        possible: Range = ANYTHING,
    ) -> None:
        """A figure from the synthetic cohort. One that the simulator was `tuned` to gets no verdict.

        Without an interval, or with one that spans most of what is `possible`, one cannot tell.
        """
        if tuned:
            self.add(claim, source, printed, ours, "tuned", "")
            return
        ours = for_a_second_cohort(ours, possible)
        is_telling = ours.high - ours.low <= (possible[1] - possible[0]) / 2
        verdict = agreement(printed, ours) if is_telling else "cannot tell"
        self.add(claim, source, printed, ours, "synthetic", verdict)

    def bounded(
        self, claim: str, source: str, bound: str, *ours: Estimate, possible: Range = ANYTHING
    ) -> None:
        """A claim such as ">0.80", of each of our estimates. The row has the least favourable."""
        side, line = 1 if bound[0] == ">" else -1, float(bound[1:])

        def standing(estimate: Estimate) -> tuple[int, float]:
            near, far = (side * (limit - line) for limit in estimate[1:][::side])
            return 2 if near > 0 else 0 if far <= 0 else 1, side * estimate.value

        worst = min((for_a_second_cohort(estimate, possible) for estimate in ours), key=standing)
        verdict = ("differs", "cannot tell", "agrees")[standing(worst)[0]]
        self.add(claim, source, bound, worst, "synthetic", verdict)

    def add(
        self, claim: str, source: str, printed: object, ours: Estimate, basis: str, verdict: str
    ) -> None:
        self._rows.append((self.study, claim, source, str(printed), *ours, basis, verdict))


@cache
def arithmetic(study: str) -> pd.DataFrame:
    """The audit of what the study's published file has under `arithmetic`."""
    figures = published(study).get("arithmetic")
    if not figures:
        return pd.DataFrame(columns=[*COLUMNS, "note", "problem"], dtype="str")
    return audit(figures | {"study": study})


def problems(study: str) -> str:
    """Such as "2 problems", or nothing if the paper has no figures to check."""
    rows = arithmetic(study)
    count = rows.loc[rows["verdict"] == "differs", "problem"].nunique()
    return f"{count or 'no'} problem{'s' * (count > 1)}" if len(rows) else ""


def as_ledger(checks: pd.DataFrame) -> pd.DataFrame:
    """Rows from `audit`, each with its note after its claim."""
    claims = checks["claim"] + (". " + checks["note"]).where(checks["note"] != "", "")
    return checks.assign(claim=claims)[COLUMNS]


def for_a_second_cohort(ours: Estimate, possible: Range = ANYTHING) -> Estimate:
    """Where another cohort of this size would put a figure. Both err, so the variance doubles."""
    limits = ours.value + np.sqrt(2) * (np.array(ours[1:]) - ours.value)
    return Estimate(ours.value, *limits.clip(*possible))


def agreement(printed: float | str, ours: Estimate) -> str:
    """A figure agrees if, allowing for its rounding, it lies in our interval."""
    limits = (ours.value, ours.value) if np.isnan(ours.low) else (ours.low, ours.high)
    return "agrees" if overlap(Printed(printed).bounds, limits) else "differs"


def ours_beside(printed: str, ours: Any) -> str:
    """A row's value and interval, to one more digit than the paper's figure."""
    estimate = Estimate(ours.value, ours.low, ours.high)
    if not printed:
        return interval(estimate, signed=True)
    figure = Figure(printed)
    scale, unit = (2, "%") if figure.is_percent else (0, "")
    parts = estimate[:1] if estimate.low == estimate.high else estimate
    estimate = Estimate(*(part * 10**scale for part in parts))
    whole = all(np.isnan(part) or part % 1 == 0 for part in estimate)
    digits = max(figure.number.digits - scale, 0)
    value, *limits = interval(estimate, digits if whole or digits > 3 else digits + 1).split(" ", 1)
    return " ".join([value + unit, *limits])


def ledger_table(ledger: pd.DataFrame, caption: str) -> page.Html:
    ledger = ledger.fillna({"published": "", "verdict": ""})
    shown = pd.DataFrame(
        {
            "Claim": ledger["claim"],
            "Verdict": ledger["verdict"].replace("", "–"),
            "Paper": ledger["published"].str.replace("-", "−"),
            "Ours": [ours_beside(row.published, row) for row in ledger.itertuples()],
            "Basis": ledger["basis"],
            "Source": ledger["source"].str.replace(" ", "\u00a0"),
        }
    )
    bases = set(ledger["basis"])
    notes = [words for basis, words in _RANGES.items() if basis in bases]
    if bases & {"open data", "your data"}:
        notes.append(_TWO_QUESTIONS)
    return page.table(shown.loc[:, (shown != "").any()], caption, " ".join(notes))


def tally(ledger: pd.DataFrame) -> str:
    """One sentence for each kind of evidence about the paper's figures."""
    sentences = []
    if (ledger["basis"] == "arithmetic").any() and (found := problems(ledger["study"].iloc[0])):
        sentences.append(f"Checked against each other, the paper's figures show {found}.")
    verdicts = ledger.loc[ledger["basis"] == "synthetic", "verdict"].value_counts()
    if len(verdicts):
        counts = listing(f"“{verdict}” in {count}" for verdict, count in verdicts.items())
        sentences.append(f"Where a row tests our simulator, the verdict is {counts}.")
    if tuned := (ledger["basis"] == "tuned").sum():
        sentences.append(f"Inputs to the simulator, which get no verdict: {tuned}.")
    return " ".join(sentences)
