"""Summaries of a stay's course so far. What is computed for a day uses nothing after that day."""

from typing import Any, Literal

import numpy as np
import pandas as pd
from pandas.api.indexers import BaseIndexer

from replication.extracts.screening import varies
from replication.extracts.values import is_flag, is_label

# Kinds of respiratory support, as in Table 1 of doi:10.1287/ijoc.2021.1062.
# A level is a place in this list, and each has its common abbreviations.
SUPPORT = [
    ("Room air", "RA", "None"),
    ("Low flow nasal cannula", "LFNC", "Nasal cannula"),
    ("High flow nasal cannula", "HFNC"),
    ("Continuous positive airway pressure", "CPAP"),
    ("Non invasive ventilation", "NIV", "NIPPV", "BiPAP"),
    ("Mechanical ventilation", "MV", "SIMV", "IMV", "Ventilator"),
    ("High frequency oscillatory ventilation", "HFOV", "Oscillator"),
    ("Extracorporeal membrane oxygenation", "ECMO"),
]
INTUBATED_FROM = 5
# Summaries are most of a run's memory, and no chart is good to more than seven digits.
SUMMARY_TYPE = "float32"

ColumnKind = Literal["fixed", "support", "flag", "count", "measure"]

_SUMMARIES: dict[ColumnKind, list[tuple[str, int]]] = {
    "fixed": [],
    "flag": [("change", 1), ("max", 7), ("max", 30)],
    "count": [("change", 1), ("mean", 3), ("max", 7), ("max", 30), ("sum", 7), ("sum", 30)],
    "support": [("change", 1), ("mean", 3), ("mean", 7), ("max", 3), ("max", 7), ("max", 30)],
    "measure": [("change", 1), ("change", 7), ("mean", 3), ("mean", 7)],
}
_SPANS = {1: "daily", 3: "3-day", 7: "weekly", 30: "monthly"}
_LEVELS = {name.casefold(): level for level, names in enumerate(SUPPORT) for name in names}
_LARGEST_COUNT = 50


def kinds_of(days: pd.DataFrame) -> dict[str, ColumnKind]:
    """Which summaries suit each column."""

    def kind(column: pd.Series) -> ColumnKind:
        if is_label(column):
            named = support_level(pd.Series(column.cat.categories))
            return "support" if len(named) > 1 and named.notna().all() else "fixed"
        if not varies(column):
            return "fixed"
        if (
            "respirat" in str(column.name).lower()
            and column.dropna().isin(range(len(SUPPORT))).all()
        ):
            return "support"
        if is_flag(column):
            return "flag"
        known = column.dropna()
        return "count" if ((known % 1 == 0) & known.between(0, _LARGEST_COUNT)).all() else "measure"

    return {name: kind(column) for name, column in days.items()}


def support_level(names: pd.Series) -> pd.Series:
    """From the name of a kind of respiratory support to its level, 0 to 7."""
    if not is_label(names):
        return names
    return names.astype("str").str.casefold().str.replace("-", " ").map(_LEVELS).astype(float)


def trajectories(
    days: pd.DataFrame, kinds: dict[str, ColumnKind], dtype: str = SUMMARY_TYPE
) -> pd.DataFrame:
    """Each column with its summaries, named `column: summary`, and the `day`.

    Args:
        days: Indexed by stay and day, in order and without gaps.
        kinds: As from `kinds_of`.
        dtype: The summaries' type.
    """
    day = days.index.get_level_values("day").to_numpy()
    columns: dict[str, Any] = {}
    for name, kind in kinds.items():
        columns[name] = values = support_level(days[name]) if kind == "support" else days[name]
        for how, span in _SUMMARIES[kind]:
            columns[f"{name}: {_SPANS[span]} {how}"] = _summary(values, day, how, span).astype(
                dtype
            )
        if kind == "support":
            columns[f"{name}: intubated"] = intubated = (values >= INTUBATED_FROM).astype(float)
            columns[f"{name}: extubated"] = (_summary(intubated, day, "change", 1) < 0).astype(
                float
            )
    return pd.DataFrame(columns | {"day": day.astype(float)}, days.index, copy=False)


def _summary(values: pd.Series, day: np.ndarray, how: str, span: int) -> pd.Series:
    """Early in a stay, a window reaches back only as far as admission."""
    if how == "change":
        return values - values.to_numpy()[np.arange(len(day)) - np.minimum(day, span)]
    return values.rolling(_WithinStay(window_size=span, day=day), min_periods=1).agg(how)


class _WithinStay(BaseIndexer):
    """Rolling windows that never reach into the stay before."""

    def get_window_bounds(
        self,
        num_values: int = 0,
        min_periods: Any = None,
        center: Any = None,
        closed: Any = None,
        step: Any = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        end = np.arange(1, num_values + 1, dtype=np.int64)
        return end - np.minimum(self.day + 1, self.window_size), end
