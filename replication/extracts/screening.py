"""What must not reach a model unnoticed. Each problem is a sentence with its cause and its fix.

Rows are matched by position, since a user's index may repeat.
"""

from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from replication.errors import Problems
from replication.extracts import leaks
from replication.extracts.dtypes import is_text, plain, written
from replication.extracts.expressions import parse_expression
from replication.extracts.identifiers import is_identifier, repeated_identifiers
from replication.extracts.outcomes import Target
from replication.extracts.plausibility import impossible
from replication.extracts.table import Table
from replication.extracts.values import is_label, name_key
lazy from replication.extracts.cohort import Cohort
lazy from replication.extracts.stays import Stays

MIN_EVENTS = 25
MIN_PATIENTS = 100
MAX_LEVELS = 5_000
# Gestational age alone explains much of a newborn's stay, so a leak must explain more.
_NEAR_COPY_OF_STAY = 0.93
_TOO_GOOD_FOR_STAY = 0.96
_NO_PREDICTOR = "Every predictor is constant or empty. Map others."
_RISK_ALONE = "The mapping has a `risk` and no `predictors`, so it is for `replication validate`."

Ranges = dict[str, tuple[float | None, float | None]]


def screen(table: Table, kept: np.ndarray, cohort: Cohort, target: Target, external: bool) -> None:
    """Refuses a cohort that would mislead. It is made of the table's `kept` rows."""
    mapping = table.mapping
    patient = np.full(len(kept), np.nan)
    patient[kept] = cohort.patient
    used = [*mapping.predictors, *(outcome.column for outcome in mapping.outcome)]
    used += [*mapping.subgroups, *filter(None, [mapping.date])]

    problems = Problems(too_few(cohort.outcomes, cohort.patient, target))
    problems += impossible_values(table, used, patient)
    for name in dict.fromkeys(mapping.predictors):
        column = table[name][kept]
        problems += _unusable(column) or _unless_allowed(
            table, name, _leak(table, column, cohort.outcomes, leaks.NEAR_COPY)
        )
    problems += site_problems(cohort)
    # Someone else's predictions, among the extras, can be validated with no predictor.
    if len(cohort) and cohort.X.empty and not (mapping.risk and cohort.extras.size):
        problems.append(_NO_PREDICTOR if mapping.predictors else _RISK_ALONE)
    if not external:
        problems += _repeated_identifiers(table, np.flatnonzero(kept), cohort)
    problems.refuse_if_any()
    if not external and not cohort.X.empty:
        for _, y in cohort.outcomes.items():
            problems += _too_good(
                table, cohort.X, y, cohort.patient, leaks.NEAR_COPY, leaks.TOO_GOOD_R2
            )
    problems.refuse_if_any()


def screen_stays(table: Table, stays: Stays, home: np.ndarray, ended: np.ndarray) -> None:
    """The same for stays, whose values were judged as their days were put together.

    `home` and `ended` say which stays ended at home, and which ended at all.
    """
    problems = Problems(too_few(stays.outcomes, stays.patient, "days"))
    problems += too_few_to_follow(stays, home, ended)
    if stays.days.empty:
        problems.append(_NO_PREDICTOR)
    problems += site_problems(stays)

    total = stays.y.reindex(stays.days.index, level="stay")
    left = (total - stays.days.index.get_level_values("day")).rename("the days left")
    lengths = pd.DataFrame({"total": total, "left": left})
    for name, column in stays.days.items():
        problems += _unusable(column) or _unless_allowed(
            table, name, _leak_in_stays(table, column, stays, lengths)
        )
    first_rows = table.cells.index.get_indexer(stays.X.index)
    problems += _repeated_identifiers(table, first_rows, stays)
    problems.refuse_if_any()

    limits = _NEAR_COPY_OF_STAY, _TOO_GOOD_FOR_STAY
    problems += _too_good(table, stays.X, stays.y, stays.patient, *limits)
    if not problems and any(varies(column) for _, column in stays.days.items()):
        patient = stays.patient.reindex(stays.days.index, level="stay")
        problems += _too_good(table, stays.days, left, patient, *limits)
    problems.refuse_if_any()


def too_few_to_follow(stays: Stays, home: np.ndarray, ended: np.ndarray) -> list[str]:
    needed, days, patient = 2 * MIN_EVENTS, stays.y.to_numpy(), stays.patient
    if home.sum() < needed:
        return [f"Only {home.sum()} stays ended at home, and {needed} are needed. Check `ending`."]
    if patient[home].nunique() < MIN_EVENTS:
        return [
            f"Only {patient[home].nunique()} patients went home, and {MIN_EVENTS} are needed. "
            "Check `patient` and `ending`."
        ]
    fix = "Check that the length is in days, or keep the longer kinds of stay with `where`."
    if np.quantile(days[home], 0.9) < 2:
        return [
            f"Nine in ten stays end within two days, which is too short to follow day by day. {fix}"
        ]
    if (overnight := patient[ended & (days > 0)].nunique()) < needed:
        return [
            f"Only {overnight} patients left after a night or more, and {needed} are needed. {fix}"
        ]
    return []


def too_few(outcomes: pd.DataFrame, patient: pd.Series, target: Target) -> list[str]:
    if patient.nunique() < MIN_PATIENTS:
        return [
            f"Only {patient.nunique()} patients are left, and validation needs {MIN_PATIENTS}. "
            "Check `where`, `ranges` and the outcome, or export more patients."
        ]
    if target == "days":
        return [f"{n!r} is the same for everyone." for n, y in outcomes.items() if y.nunique() < 2]
    return [
        f"{name!r} has {y.sum():.0f} events among {len(y):,} rows. Validation needs {MIN_EVENTS} "
        f"patients with the event and {MIN_EVENTS} without. Export more, or map another outcome."
        for name, y in outcomes.items()
        if min(patient[y.to_numpy() == event].nunique() for event in (0, 1)) < MIN_EVENTS
    ]


def impossible_values(
    table: Table, names: Iterable[str], patient: np.ndarray, ranges: Ranges | None = None
) -> list[str]:
    """Judges these columns, all that they are derived from, and those that `where` reads.

    `patient` numbers each row's patient or stay, and is NaN where the row is not analysed. A column
    that has `ranges`, by default the mapping's, is not judged: the user has said what is valid.
    """
    mapping = table.mapping
    limits = {name_key(n): r for n, r in (mapping.ranges if ranges is None else ranges).items()}
    formulas = {name_key(name): formula for name, formula in mapping.derive.items()}
    # An outcome that `positive` picks from holds codes, and no quantities.
    settled = {*limits, *(name_key(o.column) for o in mapping.outcome if o.positive)}
    allowed = set(map(name_key, mapping.allow))

    def judge(name: str, rows: np.ndarray) -> list[str]:
        column, key = table[name], name_key(name)
        rows = rows & column.notna().to_numpy()
        if key in limits and not is_label(column):
            low, high = limits[key]
            values = column.to_numpy(float, na_value=np.nan)
            rows &= values == values.clip(low, high)
        # Where a derived value is missing or out of range, its sources do no harm.
        sources = parse_expression(formulas[key], name).columns if key in formulas else []
        if found := [problem for source in sources for problem in judge(source, rows)]:
            return found
        if key in settled or (_is_date(column) and key in allowed):
            return []
        reason = impossible_value(column[rows], patient[rows])
        return [f"Column {name!r} {reason}."] if reason else []

    if mapping.where:
        names = [*names, *parse_expression(mapping.where, "where").columns]
    analysed = ~np.isnan(patient.astype(float))
    return [problem for name in dict.fromkeys(names) for problem in judge(name, analysed)]


def impossible_value(column: pd.Series, patient: np.ndarray | None = None) -> str | None:
    """The column's first impossible value, with its row and the fix."""
    if is_label(column) and not _is_date(column):
        return None
    suspect = impossible(column, patient)
    if not suspect.any():
        return None
    odd, rest = column[suspect], column[~suspect]
    if _is_date(column):
        show = "{0.year:04}-{0.month:02}-{0.day:02}".format
        fix = "leave such rows out with `where`. If it is real, list the column under `allow`"
    else:
        show = "{:.10g}".format
        fix = "give the column's valid values under `ranges`. Labels go under `categorical`"
    others = [show(value) for value in odd.drop_duplicates().iloc[1:4]]
    also = f" (and elsewhere {', '.join(others)})" if others else ""
    return (
        f"holds {show(odd.iloc[0])} in row {odd.index[0]}{also}, which is impossible or a code: "
        f"its other values run from {show(rest.min())} to {show(rest.max())}. List it under "
        f"`missing`, or {fix}"
    )


def site_problems(cohort: Cohort) -> list[str]:
    if cohort.site is not None and cohort.site.nunique() > max(20, len(cohort) / 4):
        return [
            f"The site, {cohort.site.name!r}, has so many values that it looks like a patient's number."
        ]
    return []


def varies(column: pd.Series) -> bool:
    """Whether any stay has two values. `column` is indexed by stay and day, in order."""
    known = column.notna().to_numpy()
    values, stay = column.array[known], column.index.codes[0][known]
    return bool(((values[1:] != values[:-1]) & (stay[1:] == stay[:-1])).any())


def _unusable(column: pd.Series) -> list[str]:
    """Why no model can take this predictor, whatever `allow` says."""
    if _is_date(column):
        reason = "holds dates. Map it as `date`, or derive a number from it"
    elif is_label(column) and column.nunique() > MAX_LEVELS:
        reason = f"has more than {MAX_LEVELS:,} levels. Group them with `derive`"
    else:
        return []
    return [f"Predictor {column.name!r} {reason}."]


def _unless_allowed(table: Table, name: str, reason: str | None) -> list[str]:
    if reason is None or _allowed(table, [name]):
        return []
    return [f"Predictor {name!r} {reason}. Remove it, or list it under `allow`."]


def _allowed(table: Table, names: Iterable[str]) -> Collection[str]:
    keys = set(map(name_key, table.mapping.allow))
    return [name for name in names if name_key(name) in keys]


def _leak(table: Table, column: pd.Series, outcomes: pd.DataFrame, near_copy: float) -> str | None:
    """Why a predictor looks like something that is not known beforehand, if it does."""
    name, mapping = str(column.name), table.mapping
    own = {name_key(name)} | table.sources(name)
    for outcome in mapping.outcome:
        key, sources = name_key(outcome.column), table.sources(outcome.column)
        if key in own or name_key(name) in sources or (sources and sources <= own):
            return "is the outcome, its source, or made from it"
    if (mapping.patient and name_key(mapping.patient) in own) or is_identifier(column):
        return "looks like an identifier or free text"
    for _, y in outcomes.items():
        if (share := leaks.explained_share(column, y)) > near_copy:
            return f"is nearly a copy of the outcome (alone it explains {share:.0%} of it)"
    return None


def _leak_in_stays(
    table: Table, column: pd.Series, stays: Stays, lengths: pd.DataFrame
) -> str | None:
    mapping, name = table.mapping, str(column.name)
    sources = {name_key(name)} | table.sources(name)
    afterwards = [mapping.stay, mapping.ending.column if mapping.ending else None]
    if sources & {name_key(n) for n in afterwards if n} or any("discharge" in s for s in sources):
        return "names the stay, or is known only when it ends"
    # Unique values, such as a birth weight, would repeat over the days and "explain" them.
    reason = _leak(table, stays.X[name], stays.outcomes, _NEAR_COPY_OF_STAY)
    if not reason and varies(column):
        return _leak(table, column, lengths, _NEAR_COPY_OF_STAY)
    return reason


def _too_good(
    table: Table, X: pd.DataFrame, y: pd.Series, patient: pd.Series, near_copy: float, r2: float
) -> list[str]:
    allowed = _allowed(table, X)
    # Beside a near copy that the user has allowed, any honest predictor would tip the scale.
    copies = [name for name in allowed if leaks.explained_share(X[name], y) > near_copy]
    found = leaks.joint_leak(X.drop(columns=copies), y, patient, allowed, r2)
    if found is None:
        return []
    names, score = found
    return [
        f"A model of {y.name!r} would be too good to be true: from {', '.join(map(repr, names))} "
        f"alone it reaches {score}. Remove what is not known beforehand or, if all of it is, list "
        "these columns under `allow`."
    ]


def _repeated_identifiers(table: Table, rows: np.ndarray, cohort: Cohort) -> list[str]:
    """Columns by which different patients of the cohort seem to be one. It has the table's `rows`."""
    mapping = table.mapping
    one_each = ~cohort.patient.duplicated().to_numpy()
    # Matched sets also agree in age and sex, so only a name outweighs a mapped `patient`.
    facts = cohort.X.iloc[one_each, : 0 if mapping.patient else None]
    settled = {name_key(name) for name in [*mapping.allow, mapping.site, mapping.date] if name}
    settled |= {name_key(outcome.column) for outcome in mapping.outcome}
    columns = (
        _with_gaps(cells.iloc[rows[one_each]])
        for name, cells in table.cells.items()
        if name_key(name) not in settled
    )
    return [
        f"Column {name!r} looks like a patient's identifier, and it repeats, so folds would share "
        "patients. Map it as `patient` or, if it is none, list it under `allow`."
        for name in repeated_identifiers(columns, facts)
    ]


def _with_gaps(cells: pd.Series) -> pd.Series:
    """Cells that the mapping may not use, and that must not be refused for how they are written."""
    column = plain(cells)
    if is_text(column):
        text = written(column)
        return text.mask(text.isin(["", ".", "NA", "NULL"])).rename(cells.name)
    return column


def _is_date(column: pd.Series) -> bool:
    return pd.api.types.is_datetime64_any_dtype(column)
