"""`init --events`: the draft of an `events` block, for a table of time-stamped tests or treatments."""

import re

import pandas as pd
from pandas.api.types import is_datetime64_any_dtype

from replication.errors import Refusal
from replication.extracts.identifiers import is_named, words
from replication.extracts.mapping import CHOOSE
from replication.extracts.values import as_labels, is_flag, is_label, name_key
from replication.runner import guessing

_TIME = r".*(time|offset|hour|minute|second|day).*|(.*_)?(hrs?|mins?|secs?)"
_UNITS = {"seconds": "sec", "minutes": "min", "hours": "hour|hr", "days": "day"}
_KIND = r".*(test|lab|item|analyte|name|activity|event|drug|treatment|type).*"
_VALUE = r".*(value|result|dose|amount).*"
_MOST_KINDS = 12


def link(stays: pd.DataFrame, events: pd.DataFrame, stay: str | None) -> tuple[str, str]:
    """The column of each table that names the stay: the pair that joins the most events."""
    unique = [n for n, column in stays.items() if column.is_unique and not column.hasnans]
    shares = {
        (ours, theirs): (
            events[theirs].ffill().astype("str").isin(stays[ours].astype("str")).mean()
            + (name_key(ours) == name_key(theirs))
        )
        for ours in ([stay] if stay else unique)
        for theirs in events
    }
    if max(shares.values(), default=0) < 0.5:
        raise Refusal("None of its columns holds the identifiers of the stays.")
    return max(shares, key=shares.__getitem__)


def events_block(
    file: str, events: pd.DataFrame, stay: str, taken: set[str]
) -> tuple[dict[str, object], dict[str, str]]:
    """The block, and a remark on each predictor that it makes. None has a name that is `taken`."""
    block: dict[str, object] = {"file": file, "stay": stay}
    free = events.drop(columns=stay)
    times = [name for name, column in free.items() if is_datetime64_any_dtype(column)] or [
        name for name, column in free.items() if is_named(column, _TIME) and not is_label(column)
    ]
    # Without a time, a result from a stay's last day would be known on its first.
    block["time"] = times[0] if len(times) == 1 else CHOOSE
    if not times or not is_datetime64_any_dtype(free[times[0]]):
        named = (
            unit for unit, part in _UNITS.items() if re.search(part, str(block["time"]).lower())
        )
        block["unit"] = next(named, CHOOSE)
    free = free.drop(columns=times)

    kind = next((n for n, c in free.items() if is_label(c) and is_named(c, _KIND)), None)
    numbers = [name for name, column in free.items() if not is_label(column)]
    value = next((name for name in numbers if is_named(free[name], _VALUE)), None)
    made = {} if kind is None else _one_for_each_kind(free, kind, value)
    for name in numbers if kind is None or value is None else []:
        if not guessing.objection(free[name].dropna(), None, None):
            made[name] = _in_sql(name), "any" if is_flag(free[name]) else "last"
    if not made:
        raise Refusal("It has no column of results, and none that names each row's test.")

    derive, columns = {}, {}
    for name, (formula, how) in made.items():
        own = f"{name}_daily" if name_key(name) in taken else name
        columns[own] = how
        if own not in events or formula != _in_sql(own):
            derive[own] = formula
    remarks = {name: f"each day's {how}, from the events" for name, how in columns.items()}
    return block | ({"derive": derive} if derive else {}) | {"columns": columns}, remarks


def _one_for_each_kind(
    events: pd.DataFrame, kind: str, value: str | None
) -> dict[str, tuple[str, str]]:
    """A row is one test: the commonest each get a formula, and a way to sum up a day."""
    made = {}
    for level in as_labels(events[kind]).value_counts().index[:_MOST_KINDS]:
        name = re.sub(r"\W+", "_", words(level)).strip("_")
        if not name or guessing.comes_afterwards(pd.Series(name=name)) or "release" in name:
            continue
        is_it = "{} = '{}'".format(_in_sql(kind), level.replace("'", "''"))
        has_value = value and events.loc[events[kind] == level, value].notna().any()
        formula = f"CASE WHEN {is_it} THEN {_in_sql(str(value))} END" if has_value else is_it
        made[f"{name}_{'result' if has_value else 'done'}"] = (
            formula,
            "last" if has_value else "any",
        )
    return made


def _in_sql(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))
