"""Tables of time-stamped events, rolled up into the days of each stay."""

from pathlib import Path

import numpy as np
import pandas as pd

from replication.errors import Refusal
from replication.extracts.columns import ColumnFormat, ColumnType
from replication.extracts.flow import Note
from replication.extracts.mapping import Events
from replication.extracts.oddities import blank_invalid
from replication.extracts.reading import read_cells
from replication.extracts.screening import impossible_values
from replication.extracts.table import Table
from replication.extracts.values import is_label

FILL_DOWN = (
    "If an identifier is written on its first row only, add `fill_down: true` to the mapping."
)
_PER_DAY = {"seconds": 86_400, "minutes": 1_440, "hours": 24, "days": 1}
# A day without such events had none. Any other value is unknown, until one is carried forward.
_ZERO_IF_NONE = {"sum", "count", "any"}


def roll_up(
    events: Events, main: Table, folder: Path, stays: pd.DataFrame, grid: pd.MultiIndex
) -> tuple[pd.DataFrame, pd.DataFrame, list[Note]]:
    """The summaries and what is odd about them, each with a row for each day of `grid`, and notes.

    `stays` has each stay's `id`, `admitted` and `clock`.
    """
    # A file to be scored has the training file's formats, and its patients may have no events yet.
    mapping, scoring, prefix = main.mapping, bool(main.known), f"{events.file}/"
    kinds: dict[str, ColumnType] = {events.time: "number"} if events.time and events.unit else {}
    own: dict[str, object] = {
        "derive": events.derive,
        "where": events.where,
        "ranges": {},
        "outcome": [],
    }
    table = Table(
        read_cells(folder / events.file, events.sheet, may_be_empty=scoring),
        mapping.model_copy(update=own),
        kinds | {events.stay: "identifier"},
        formats_of(events, main.known),
    )
    read_later = set().union(*map(main.sources, mapping.predictors))
    try:
        oddities = blank_invalid(table, events.columns, read_later)
        values, passes = table.frame(events.columns), table.passes_where()
        if (unnamed := table[events.stay].isna()).mean() > 0.25:
            raise Refusal(f"{unnamed.sum():,} rows have no {events.stay!r}. {FILL_DOWN}")
        stay = table[events.stay].map(pd.Series(stays.index, stays["id"].to_numpy()))
        time = _days_since_admission(table, events, stays.reindex(stay).set_axis(stay.index))
    except Refusal as refusal:
        raise refusal.within(events.file) from None
    main.reader.formats |= {prefix + key: form for key, form in table.reader.formats.items()}
    if stay.isna().all() and not scoring:
        raise Refusal(f"No {events.stay!r} in {events.file} is the {mapping.stay!r} of a stay.")

    # What happened before admission is known on day 0.
    day = np.floor(time).clip(lower=0)
    place = pd.Series(grid.get_indexer(pd.MultiIndex.from_arrays([stay, day])), values.index)
    used = time[passes & (place >= 0)].sort_values(kind="stable").index
    if not scoring:
        names = [*events.columns, *([events.time] if events.time and not events.unit else [])]
        whose = stay.where(passes & (place >= 0)).to_numpy(float)
        if problems := impossible_values(table, names, whose, mapping.ranges):
            raise Refusal(*problems).within(events.file)
    rolled = {
        name: _summary(values.loc[used, name], place[used], how, len(grid))
        for name, how in events.columns.items()
    }
    if events.time is None:
        # What has no time holds for the whole stay.
        first_day = np.arange(len(grid)) - grid.get_level_values("day")
        rolled = {
            name: column.iloc[first_day].reset_index(drop=True) for name, column in rolled.items()
        }
    unused = int((passes & (place < 0)).sum())
    note = Note(f"Events for {', '.join(events.columns)} outside the analysed stays", unused)
    odd = pd.DataFrame(oddities, table.cells.index, dtype=float)
    odd_days = odd.loc[used].groupby(place[used]).max().reindex(range(len(grid)))
    return pd.DataFrame(rolled).set_axis(grid), odd_days.set_axis(grid), [note] if unused else []


def formats_of(events: Events, formats: dict[str, ColumnFormat]) -> dict[str, ColumnFormat]:
    """Those of a cohort's formats that belong to this file of events."""
    prefix = f"{events.file}/"
    return {k.removeprefix(prefix): form for k, form in formats.items() if k.startswith(prefix)}


def _days_since_admission(table: Table, events: Events, stays: pd.DataFrame) -> pd.Series:
    if events.time is None:
        return pd.Series(0.0, table.cells.index)
    time = table[events.time]
    if events.unit:
        return time / _PER_DAY[events.unit] + stays["clock"]
    if not pd.api.types.is_datetime64_any_dtype(time) or table.mapping.date is None:
        raise Refusal(
            f"give the `unit` of {events.time!r} (seconds, minutes, hours or days since "
            "admission) or, if it holds dates, map the admission's `date`."
        )
    return (time - stays["admitted"]) / pd.Timedelta(days=1)


def _summary(values: pd.Series, place: pd.Series, how: str, n_days: int) -> pd.Series:
    if is_label(values) and how not in ("first", "last", "count"):
        raise Refusal(
            f"{values.name!r} holds labels, so roll it up by first, last or count, not {how}."
        )
    values = values if is_label(values) else values.astype(float)
    summary = values.groupby(place).agg(how).reindex(range(n_days))
    return summary.astype(float).fillna(0) if how in _ZERO_IF_NONE else summary
