"""What a study's run leaves behind that may be shared."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pandas as pd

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
