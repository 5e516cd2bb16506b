"""The user's own question. With no study to say what is predicted, the outcome does."""

import re
from pathlib import Path

import pandas as pd

from replication.errors import Problems, Refusal
from replication.examples import example_patients
from replication.extracts.cohort import Cohort
from replication.extracts.identifiers import is_named
from replication.extracts.mapping import Mapping, Outcome, load_mapping
from replication.extracts.outcomes import Target, infer_target
from replication.extracts.reading import read_cells
from replication.extracts.table import Table
from replication.extracts.values import is_flag, is_label

_DAYS = r"(.*_)?(\w*days?|nights|s?los|\w*stay)(_.*)?"
_OTHER_UNIT = r"(.*_)?(h|hours?|hrs?|min(ute)?s?|weeks?|months?|years?|costs?|charges?|score)(_.*)?"
_FOLLOW_UP = (
    r"(fu|d|os|pfs|dfs|rfs|surv(ival)?|follow_?up)_?(time|days)|(time|days)_to_(death|event)"
)
_UNIT_OF_DAYS = r"(?i)d|days?|nights?|tage|jours|d[ií]as|giorni|dagen|日|天"
_LONGEST_SCALE = 11


def read_question(
    data: Path | str, mapping: Path | str | None, like: Cohort | None = None
) -> Cohort:
    """`like` is the training cohort, if this file is to validate its model."""
    if mapping is None:
        raise Refusal(
            "Give a --mapping, which names the outcome and the predictors. "
            f"`replication init --data {data} --out mapping.yml` drafts one."
        )
    given = load_mapping(mapping)
    cells = read_cells(data, given.sheet)
    target = _target(Table(cells, given), given) if like is None else target_of(like)
    return Cohort.from_frame(cells, given, target=target, like=like, folder=Path(data).parent)


def target_of(cohort: Cohort) -> Target:
    if cohort.ending is not None:
        return "stays"
    return "event" if is_flag(cohort.y) else "days"


def says_days(column: pd.Series, title: str = "") -> bool:
    """Whether its name, or its `title` for a reader, leaves no doubt that it counts days."""
    if is_named(column, _FOLLOW_UP) or is_named(column, _OTHER_UNIT):
        return False
    return is_named(column, _DAYS) or bool(re.search(r"(?i)\bdays\b", title))


def example_cohort(seed: int) -> Cohort:
    labels = {
        "died": "Death in hospital",
        "age": {"unit": "years"},
        "albumin": {"unit": "g/L"},
        "frail": "Frailty",
        "urgency": {"levels": {level: level for level in ("Planned", "Urgent", "Emergency")}},
    }
    return Cohort.from_frame(
        example_patients(1500, seed),
        outcome="died",
        predictors=["age", "sex", "frail", "urgency", "albumin"],
        patient="id",
        site="hospital",
        date="admitted",
        subgroups=["sex", "age"],
        labels=labels,
    )


def _target(table: Table, mapping: Mapping) -> Target | None:
    if mapping.stay or mapping.day or mapping.ending or mapping.events:
        if len(mapping.outcome) > 1:
            raise Refusal("The days left take one outcome: each stay's whole length in days.")
        return "stays"
    try:
        columns = table.frame(outcome.column for outcome in mapping.outcome)
    except Refusal:
        return None  # Reading the cohort reports this, along with every other problem.
    problems, found = Problems(), {}
    for outcome in mapping.outcome:
        with problems.gathered():
            found[_target_of_one(outcome, columns[outcome.column], mapping)] = outcome.name
    problems.refuse_if_any()
    if len(found) > 1:
        raise Refusal(
            f"{found['event']!r} is an event and {found['days']!r} is a number. Give each a run of "
            "its own, or make the number an event with `above`."
        )
    return next(iter(found))


def _target_of_one(outcome: Outcome, column: pd.Series, mapping: Mapping) -> Target:
    label = mapping.label(outcome.column)
    is_quantity = not (outcome.name != outcome.column or is_label(column) or is_flag(column))
    if is_quantity and re.fullmatch(_UNIT_OF_DAYS, label.unit):
        return "days"
    target = infer_target(outcome, column)
    if target == "days" and (doubt := _doubt(column, label.name, label.unit)):
        name = outcome.column
        raise Refusal(
            f"Is the outcome {name!r} a number of days? {doubt}. If it is, say so in the mapping's "
            f"`labels`, as in `{name}: {{unit: days}}`. If not, say what the event is, with "
            "`above:` or `positive: [...]`, or make days of it with `derive`."
        )
    return target


def _doubt(column: pd.Series, title: str, unit: str) -> str | None:
    """Why these numbers may not be days."""
    if unit:
        return f"Its unit is {unit}"
    if is_named(column, _FOLLOW_UP):
        return "By its name it is a follow-up, which for some patients ended before the event"
    if is_named(column, _OTHER_UNIT):
        return "By its name it measures something else"
    if says_days(column, title):
        return None
    if column.nunique() <= _LONGEST_SCALE:
        return f"With only {column.nunique()} different values, it may be codes or a scale"
    if column.median() > 365 or (column < 0).mean() > 0.1 or column.max() <= 1:
        return f"It runs from {column.min():g} to {column.max():g}, with a median of {column.median():g}"
    return None
