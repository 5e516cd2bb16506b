"""CSV files that a spreadsheet cannot run, and answer.json."""

import json
from pathlib import Path
from typing import Any

import pandas as pd


def write_csv(frame: pd.DataFrame, path: Path, float_format: str | None = "%.6g") -> None:
    """Text that a spreadsheet would take for a formula gets a leading apostrophe."""

    def inert(text: pd.Series) -> pd.Series:
        text = text.astype("str")
        # Each spelling is judged once: a column of many rows has few.
        spellings = text.drop_duplicates()
        suspects = spellings[spellings.str.match(r"\s*[-=+@].|[\t\r]")]
        formulas = suspects[~suspects.str.fullmatch(r"\s*[-+]?[\d.,]+(?:[eE][-+]?\d+)?\s*")]
        return text.mask(text.isin(formulas), "'" + text) if len(formulas) else text

    columns = [c if pd.api.types.is_numeric_dtype(c) else inert(c) for _, c in frame.items()]
    pd.concat(columns, axis="columns").to_csv(
        path,
        header=list(inert(frame.columns.to_series())),
        index=False,
        float_format=float_format,
        lineterminator="\n",
    )


def write_entries(entries: list[dict[str, Any]], folder: Path) -> None:
    text = json.dumps(entries, indent=2, ensure_ascii=False)
    (folder / "answer.json").write_text(text + "\n", "utf-8")
