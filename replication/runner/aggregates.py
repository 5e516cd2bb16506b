"""What a study's run leaves behind that may be shared."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from replication.wording import capital

# Only the book needs these, and a run's kernel would wait for their libraries to load.
if TYPE_CHECKING:
    from replication.report.claims import Claim, Trial

FILES = ("results.csv", "ledger.csv", "summary.json", "answer.json")


@dataclass(frozen=True)
class Aggregates:
    """A job's results, ledger and summary, from this run or stored from an earlier one."""

    folder: Path
    summary: dict[str, Any]
    results: pd.DataFrame
    ledger: pd.DataFrame
    stored: bool

    @classmethod
    def read(cls, folder: Path, stored: bool = False) -> Self:
        def table(name: str, **types: str) -> pd.DataFrame:
            return pd.read_csv(folder / name, dtype=types, keep_default_na=False, na_values=[""])

        ledger = table("ledger.csv", published="str", verdict="str")
        if stored:
            ledger["claim"] += " [stored]"
        results = table("results.csv", subgroup="str", landmark="Int64", horizon="Int64")
        summary = json.loads((folder / "summary.json").read_text("utf-8"))
        return cls(folder, summary, results, ledger, stored)

    @property
    def answers(self) -> list[dict[str, Any]]:
        return json.loads((self.folder / "answer.json").read_text("utf-8"))

    @property
    def trials(self) -> list["Trial"]:
        """The paper's conclusion, put to these patients for each outcome."""
        from replication.report.claims import Trial

        return [Trial.model_validate(trial) for trial in self.summary["trials"]]


def claim_of(study: str, runs: dict[str, Aggregates]) -> "Claim":
    from replication.report.audit import audit_summary
    from replication.report.claims import Claim
    from replication.report.published import published
    from replication.studies.study import find_study

    own = [run for run in runs.values() if run.summary["study"] == study]
    return Claim(
        study,
        capital(find_study(study).title),
        published(study)["conclusion"],
        audit_summary(study),
        [trial for run in own for trial in run.trials],
        pd.concat([run.ledger for run in own]),
        published(study).get("premise", ""),
    )
