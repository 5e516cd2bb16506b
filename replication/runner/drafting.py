"""`init`: a commented draft of a mapping, for the analyst to read and correct."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd
import yaml

from replication.errors import Refusal, suggestion
from replication.extracts import leaks
from replication.extracts.dtypes import plain, written
from replication.extracts.identifiers import is_named
from replication.extracts.mapping import CHOOSE, EACH_ROW, Mapping, Outcome
from replication.extracts.outcomes import Target
from replication.extracts.reading import read_cells
from replication.extracts.screening import impossible_value
from replication.extracts.table import Table
from replication.extracts.values import as_labels, is_flag, is_label, name_key, tidy
from replication.runner import guessing
from replication.runner.drafting_events import events_block, link
from replication.runner.output import refuse_inside_report
from replication.studies.question import says_days
from replication.studies.study import Study, find_study
from replication.wording import column_name

_MISSING = ["-", "?"]
_MOST_VALUES = 12


@dataclass(frozen=True)
class _Outcome:
    """An outcome as drafted. `threshold` is where a study of an event cuts a quantity."""

    column: pd.Series
    rule: str
    remark: str
    counts_days: bool = False
    threshold: float | None = None

    @classmethod
    def of(
        cls, column: pd.Series, study: Study | None, target: Target | None, titles: dict[str, str]
    ) -> Self:
        is_quantity = not is_label(column) and column.nunique() > 3
        days = is_quantity and says_days(column, titles.get(str(column.name), ""))
        if is_flag(column) or target in ("days", "stays") or (days and not study):
            return cls(column, "", _summary(column), is_quantity)
        if not is_quantity:
            question = f"Which of these are the event? {_values(column)}"
            return cls(column, f", positive: [{CHOOSE}]", question)
        if not study:
            question = (
                f"It runs from {column.min():g} to {column.max():g}. Above what is it an event? "
                "Or, if it is days, remove `above` and write `unit: days` in its label below"
            )
            return cls(column, f", above: {CHOOSE}", question)
        own = study.mapping.outcome[0].above if is_named(column, guessing.STAY) else None
        cut = own or column.quantile(0.75, interpolation="lower")
        remark = f"{(column > cut).mean():.0%} of the rows are above it"
        return cls(column, f", above: {cut:g}", remark, days, cut)

    @property
    def is_days(self) -> bool:
        return self.counts_days and not self.rule

    @property
    def in_numbers(self) -> pd.Series:
        numbers = self.column
        if self.threshold is not None:
            numbers = numbers > self.threshold
        elif is_label(numbers) or numbers.nunique() == 2:
            numbers = as_labels(numbers).cat.codes
        return numbers.astype(float).where(self.column.notna())


def draft_mapping(
    study_name: str | None,
    data: Path,
    outcome: str | list[str] | None,
    days_left: bool = False,
    events: Sequence[Path] = (),
) -> str:
    """With no study, the outcome decides what is predicted, unless that is the `days_left`."""
    study, cells = find_study(study_name) if study_name else None, read_cells(data)
    days_left = days_left or bool(events)
    if study and days_left and study.target != "stays":
        raise Refusal(f"The {study.title} study does not predict the days left. Name no study.")
    beside = {_name_beside(data, path): read_cells(path) for path in events}
    every_column = [column for table in (cells, *beside.values()) for _, column in table.items()]
    missing = [mark for mark in _MISSING if any(_holds(column, mark) for column in every_column)]
    columns, unreadable = _read_columns(cells, missing)
    titles = {name.strip(): tidy(t) for name, t in cells.attrs.get("variable_labels", {}).items()}

    given = [outcome] if isinstance(outcome, str) else outcome or []
    names = list(dict.fromkeys(_find(name, columns, unreadable) for name in given))
    target = study.target if study else "stays" if days_left else None
    if not study and not names and _rows_are_days(columns):
        target = "stays"
    names = names or _guess_outcome(study, columns, target)
    roles = guessing.guess_roles(columns.drop(columns=names), daily=target == "stays")
    blocks, from_events = [], dict[str, str]()
    identifiers = [columns[roles["stay"]]] if {"stay", "day"} <= roles.keys() else []
    for file, table in beside.items():
        own, taken = _read_columns(table, missing)[0], set(map(name_key, [*columns, *from_events]))
        try:
            roles["stay"], theirs = link(columns.drop(columns=names), own, roles.get("stay"))
            block, made = events_block(file, own, theirs, taken)
        except Refusal as refusal:
            raise refusal.within(file) from None
        blocks.append(block)
        identifiers.append(own[theirs])
        from_events |= made
    left_out = {name: f"the {role}" for role, name in roles.items()}
    if "site" in roles:
        left_out[roles["site"]] += ". As a predictor it would not carry over to another hospital"
    left_out |= dict.fromkeys(names, "the outcome")

    subject = f" for the {study.title} study" if study else ""
    lines = [f"# A draft{subject}. Read every line: only you know what is known beforehand."]
    if target == "stays":
        ending = guessing.guess_ending(columns.drop(columns=list(left_out)))
        lines += _ending_lines(columns.get(ending), ask=not study)
        left_out |= {ending: "how the stay ended"} if ending else {}
    outcomes = (
        [] if "day" in roles else [_Outcome.of(columns[n], study, target, titles) for n in names]
    )
    if "day" not in roles:
        lines += _outcome_lines(outcomes)
    if not target and any(outcome.is_days for outcome in outcomes):
        lines.append(
            "# A death counts as a short stay. To tell endings apart, draft with --days-left."
        )
    for y in [outcome.in_numbers for outcome in outcomes] or [None]:
        left_out |= _objections(columns, list(left_out), roles, y)
    predictors = columns.drop(columns=list(left_out))

    if target == "stays" and "stay" not in roles:
        question = f"{CHOOSE}  # Which column has a different value for each stay?"
        lines.append(f"stay: {question if 'day' in roles else EACH_ROW}")
    lines += [f"{role}: {_quoted(name)}" for role, name in roles.items()]
    if target == "stays":
        lines += _stay_lines(identifiers, roles, blocks)
    if not study and (groups := guessing.guess_subgroups(predictors)):
        lines.append(f"subgroups: [{', '.join(map(_quoted, groups))}]  # To report performance by")
    if missing:
        lines.append(f"missing: {json.dumps(missing)}  # Found in the file")
    lines += ["", *_predictor_lines(study, predictors, from_events)]
    lines += ["", *_label_lines(outcomes, predictors, titles)]
    lines += ["", "# Left out:"]
    reasons = unreadable | {name: left_out[name] for name in columns if name in left_out}
    lines += [f"#   {_quoted(name)}: {' '.join(why.split())}" for name, why in reasons.items()]
    return "\n".join(lines)


def open_questions(draft: str) -> list[str]:
    """The lines of a draft that the analyst must settle."""
    return [line.strip() for line in draft.splitlines() if CHOOSE in line.partition("  # ")[0]]


def save_draft(draft: str, out: Path) -> None:
    """A file that already holds the same draft is left alone, so that a rerun is harmless."""
    refuse_inside_report(out.parent)
    content = f"{draft}\n".encode()
    out.parent.mkdir(parents=True, exist_ok=True)
    try:
        with out.open("xb") as file:
            file.write(content)
    except FileExistsError:
        if out.read_bytes() != content:
            raise Refusal(f"{out} exists already. Remove it, or choose another name.") from None


def _holds(cells: pd.Series, mark: str) -> bool:
    return bool((written(plain(cells)).str.strip() == mark).any())


def _read_columns(cells: pd.DataFrame, missing: list[str]) -> tuple[pd.DataFrame, dict[str, str]]:
    """The columns that can be read, and why each of the others cannot."""
    mapping = Mapping(outcome=[Outcome(column=CHOOSE)], predictors=[CHOOSE], missing=missing)
    table, columns, unreadable = Table(cells, mapping), {}, {}
    for name in filter(None, map(str.strip, cells.columns)):
        try:
            columns[name] = table[name]
        except Refusal as refusal:
            unreadable[name] = str(refusal)
    return pd.DataFrame(columns, cells.index), unreadable


def _find(given: str, columns: pd.DataFrame, unreadable: dict[str, str]) -> str:
    by_key = {name_key(name): name for name in [*columns, *unreadable]}
    name = by_key.get(name_key(given))
    if name is None:
        raise Refusal(f"The file has no column {given!r}. {suggestion(given, columns)}")
    if name in unreadable:
        raise Refusal(unreadable[name])
    return name


def _rows_are_days(columns: pd.DataFrame) -> bool:
    roles = guessing.guess_roles(columns, daily=True)
    if not {"stay", "day"} <= roles.keys():
        return False
    days = columns[[roles["stay"], roles["day"]]].ffill()
    return days[roles["stay"]].duplicated().mean() > 0.5 and not days.duplicated().any()


def _guess_outcome(study: Study | None, columns: pd.DataFrame, target: Target | None) -> list[str]:
    if study:
        return list(filter(None, [guessing.guess_outcome(study, columns)]))
    names = guessing.possible_outcomes(columns)
    if target == "stays":
        names = [name for name in names if says_days(columns[name]) and not is_flag(columns[name])]
    if len(names) > 1:
        choices = "".join(f"\n  {_quoted(name)}: {_summary(columns[name])}" for name in names)
        raise Refusal(
            f"Which column do you want to predict? These look like outcomes:{choices}\n"
            "Name one, or any other, with --outcome COLUMN. For several events, repeat that option."
        )
    return names


def _objections(
    columns: pd.DataFrame, taken: list[str], roles: dict[str, str], y: pd.Series | None
) -> dict[str, str]:
    """Why each of the other columns that is no predictor is none."""
    site = columns[roles["site"]] if "site" in roles else None
    free = columns.drop(columns=taken)
    reasons = {n: why for n, column in free.items() if (why := guessing.objection(column, y, site))}
    reasons |= guessing.echoes_of_afterwards(columns, [n for n in free if n not in reasons])
    reasons |= _twins(free.drop(columns=list(reasons)))
    if y is None:
        return reasons

    patient = pd.Series(range(len(columns)), columns.index)
    if "patient" in roles:
        patient = columns[roles["patient"]]
    known = y.notna()
    while leak := leaks.joint_leak(
        free.drop(columns=list(reasons))[known], y[known], patient[known]
    ):
        names, score = leak
        together = " with ".join(map(_quoted, names))
        reasons |= dict.fromkeys(names, f"too good to be true: {together} reaches {score}")
    return reasons


def _twins(columns: pd.DataFrame) -> dict[str, str]:
    """Columns that split the rows just as another does. Of a code and its meaning, the words stay."""
    first_with: dict[bytes, str] = {}
    reasons = {}
    for name in sorted(columns, key=lambda name: not is_label(columns[name])):
        if columns[name].nunique() <= min(guessing.MANY_LEVELS, len(columns) / 4):
            twin = first_with.setdefault(pd.factorize(columns[name])[0].tobytes(), name)
            if twin != name:
                reasons[name] = f"it says the same as {_quoted(twin)}"
    return reasons


def _ending_lines(column: pd.Series | None, ask: bool) -> list[str]:
    if column is not None and column.name == "ending" and "home" in set(column):
        return ["ending: {column: ending, home: [home], not_yet: [not yet]}"]
    if column is None or not ask:
        return [
            "# Say how stays ended, or all count as going home:",
            "# ending: {column: destination, home: [Home], not_yet: [Still here]}",
        ]
    return [
        f"ending: {{column: {_quoted(str(column.name))}, home: [{CHOOSE}], not_yet: []}}  # Which "
        f"of these mean going home, and which that the stay had not ended? {_values(column)}"
    ]


def _name_beside(data: Path, events: Path) -> str:
    try:
        return events.absolute().relative_to(data.absolute().parent).as_posix()
    except ValueError:
        raise Refusal(f"Put {events} in the folder of {data}: a mapping looks there.") from None


def _stay_lines(
    identifiers: list[pd.Series], roles: dict[str, str], blocks: list[dict[str, object]]
) -> list[str]:
    lines = []
    if any(column.isna().mean() > 0.25 for column in identifiers):
        lines.append("fill_down: true  # A blank identifier is that of the row above")
    if "date" in roles:
        lines.append("# exported: YYYY-MM-DD  # The day of the export, if open stays are left out")
    if not blocks:
        return [*lines, "# For a table of time-stamped tests, draft again with --events FILE."]
    return [
        *lines,
        "# `time` is when a result became known: a date, or a `unit` (seconds, minutes, hours or",
        "# days) since admission.",
        *yaml.safe_dump({"events": blocks}, sort_keys=False, width=1000).splitlines(),
    ]


def _outcome_lines(outcomes: list[_Outcome]) -> list[str]:
    entries = [
        f"{{column: {_quoted(str(outcome.column.name))}{outcome.rule}}}  # {outcome.remark}"
        for outcome in outcomes
    ]
    if not entries:
        return [
            f"outcome: {{column: {CHOOSE}}}  # Which column do you want to predict?",
            "# From two dates, a stay is:  derive: {stay: discharged - admitted}",
        ]
    if len(entries) == 1:
        return [f"outcome: {entries[0]}"]
    return ["outcome:", *(f"  - {entry}" for entry in entries)]


def _label_lines(
    outcomes: list[_Outcome], predictors: pd.DataFrame, titles: dict[str, str]
) -> list[str]:
    def line(column: pd.Series, rest: str) -> str:
        name = str(column.name)
        return (
            f"  {_quoted(name)}: {{name: {_quoted(titles.get(name) or column_name(name))}{rest}}}"
        )

    lines = [
        "# What the report calls each column, and each code. A blank changes nothing.",
        "labels:",
    ]
    lines += [line(o.column, ", unit: days" if o.counts_days else "") for o in outcomes]
    for _, column in predictors.items():
        if is_label(column) or guessing.holds_codes(column):
            levels = as_labels(column).cat.categories
            cryptic = len(levels) <= _MOST_VALUES and levels.str.len().max() <= 2
            blanks = ", ".join(f'{_quoted(level)}: ""' for level in levels)
            lines.append(line(column, f", levels: {{{blanks}}}" if cryptic else ""))
        else:
            lines.append(line(column, "" if is_flag(column) else ', unit: ""'))
    return lines


def _predictor_lines(
    study: Study | None, predictors: pd.DataFrame, from_events: dict[str, str]
) -> list[str]:
    own = set(map(name_key, study.mapping.predictors if study else []))
    lines = ["predictors:"]
    for name, column in predictors.items():
        remark = "; the study has it too" if name_key(name) in own else ""
        lines.append(f"  - {_quoted(name)}  # {_summary(column)}{remark}")
    lines += [f"  - {_quoted(name)}  # {remark}" for name, remark in from_events.items()]
    coded = [name for name, column in predictors.items() if guessing.holds_codes(column)]
    if coded:
        lines.append(
            f"categorical: [{', '.join(map(_quoted, coded))}]  # Numbers that look like codes"
        )
    for name, column in predictors.drop(columns=coded).items():
        if reason := impossible_value(column):
            lines.append(f"# {_quoted(name)} {reason}.")
    return lines


def _summary(column: pd.Series) -> str:
    if is_label(column):
        kind = f"{column.nunique()} levels"
    elif is_flag(column):
        kind = "yes/no"
    else:
        kind = "numbers"
    missing = column.isna().mean()
    return f"{kind}, {missing:.0%} missing" if missing >= 0.005 else kind


def _values(column: pd.Series) -> str:
    return ", ".join(map(_quoted, as_labels(column).cat.categories[:_MOST_VALUES]))


def _quoted(name: str) -> str:
    if re.fullmatch(r"[A-Za-z][\w.]*", name, re.ASCII):
        return name
    # YAML ends a line, and so a comment, at more characters than JSON escapes.
    return json.dumps(name, ensure_ascii=not name.isprintable())
