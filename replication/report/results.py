"""The results table: every number that a page, a verdict or a CSV shows passes through it."""

from copy import copy
from typing import Any

import pandas as pd

from replication.evaluation.intervals import Estimate

KEYS = [
    "study", "cohort", "outcome", "method", "model", "split", "subgroup", "landmark", "horizon",
    "metric",
]  # fmt: skip
COLUMNS = [*KEYS, *Estimate._fields]


class Results:
    """Rows keep any further columns, such as their `support`, by which the gate judges them."""

    def __init__(self, **defaults: str) -> None:
        self.defaults = defaults
        self._parts: list[pd.DataFrame] = []

    @property
    def frame(self) -> pd.DataFrame:
        if not self._parts:
            return pd.DataFrame(columns=COLUMNS)
        return pd.concat(self._parts, ignore_index=True).drop_duplicates(KEYS, keep="last")

    def record(self, rows: pd.DataFrame, **keys: Any) -> pd.DataFrame:
        """Adds rows, in place of any with the same keys, and returns them.

        `keys` fill the columns that the rows lack.
        """
        rows = rows.assign(**{k: v for k, v in (self.defaults | keys).items() if k not in rows})
        rows = rows.reindex(columns=list(dict.fromkeys([*COLUMNS, *rows])))
        rows = rows.astype(
            {"landmark": "Int64", "horizon": "Int64", "subgroup": "str", "split": "str"}
        )
        self._parts.append(rows)
        return rows.reset_index(drop=True)

    def of(self, outcome: str) -> Results:
        """A view of the same table that records and selects for another outcome."""
        view = copy(self)
        view.defaults = self.defaults | {"outcome": outcome}
        return view

    def select(self, **keys: Any) -> pd.DataFrame:
        return select(self.frame, **self.defaults | keys)

    def estimate(self, **keys: Any) -> Estimate:
        return estimate(self.select(), **keys)


def select(rows: pd.DataFrame, **keys: Any) -> pd.DataFrame:
    """A key matches a value, any of a list, or None for empty."""
    for key, wanted in keys.items():
        choices = wanted if isinstance(wanted, list | tuple) else [wanted]
        rows = rows[rows[key].isna() if wanted is None else rows[key].isin(choices)]
    return rows


def estimate(rows: pd.DataFrame, **keys: Any) -> Estimate:
    """The one row that matches: for the whole cohort, unless a subgroup is named."""
    found = select(rows, **{"subgroup": None} | keys)
    if len(found) != 1:
        raise LookupError(f"{len(found)} results match {keys}")
    return Estimate(*map(float, found[list(Estimate._fields)].iloc[0]))
