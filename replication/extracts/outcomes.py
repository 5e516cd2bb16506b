"""The outcome: an event or a number of days. Missing stays missing, and is never "no"."""

from typing import Literal

import pandas as pd

from replication.errors import Refusal, suggestion
from replication.extracts.mapping import Outcome
from replication.extracts.values import as_labels, is_flag, is_label, level_key

Target = Literal["event", "days"]


def read_outcome(column: pd.Series, outcome: Outcome, target: Target) -> pd.Series:
    if target == "days":
        if outcome.above is not None or outcome.positive or is_label(column) or is_flag(column):
            raise Refusal(
                f"This study predicts days. Map a column of days as `outcome: {{column: ...}}`, "
                f"without `above` or `positive`; {outcome.name!r} is not one."
            )
        return column.astype(float)
    if outcome.above is not None:
        if is_label(column):
            raise Refusal(f"`above` needs numbers, and column {outcome.column!r} holds none.")
        event = column > outcome.above
    elif outcome.positive:
        event = is_among(column, outcome.positive)
    elif is_flag(column):
        event = column == 1
    else:
        levels = ", ".join(as_labels(column).cat.categories[:6])
        raise Refusal(
            f"Column {outcome.column!r} is not yes/no: it holds {levels}. Say which values are "
            "the event with `positive: [...]`, or give a threshold with `above:`."
        )
    return event.astype(float).where(column.notna())


def is_among(column: pd.Series, values: list[str]) -> pd.Series:
    """Whether each row has one of the values. A value that no row has is taken for a slip."""
    labels = as_labels(column)
    levels = labels.cat.categories
    keys = levels.map(level_key)
    for value in values:
        if level_key(value) not in keys:
            raise Refusal(
                f"Column {column.name!r} never holds {value!r}. {suggestion(value, levels)}"
            )
    return labels.isin(levels[keys.isin(map(level_key, values))])
