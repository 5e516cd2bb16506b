"""Someone else's predictions, read from a column. Where their scale is in doubt, nothing is guessed."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit

from replication.errors import Problems, Refusal
from replication.extracts import leaks
from replication.extracts.cohort import Cohort
from replication.extracts.expressions import identifier, parse_expression
from replication.extracts.flow import Note
from replication.extracts.mapping import Mapping, Risk, RiskScale, checked_mapping
from replication.extracts.screening import too_few
from replication.extracts.table import Table, numbered
from replication.extracts.values import is_flag, is_label, name_key

GIVEN = "given"
# The predictor through which an updated model takes the given one's prediction.
LINEAR = "given_linear_predictor"
# Log odds are kept within this of zero, so that a risk of 0 or 1 has some.
FURTHEST = 30.0

_VALID: dict[RiskScale, tuple[float | None, float | None]] = {
    "probability": (0, 1),
    "percent": (0, 100),
    "log odds": (None, None),
    "days": (0, None),
}
_LINEAR_SQL: dict[RiskScale, str] = {
    "probability": "CASE {0} WHEN 0 THEN -{1} WHEN 1 THEN {1} ELSE ln({0} / (1 - {0})) END",
    "percent": "CASE {0} WHEN 0 THEN -{1} WHEN 100 THEN {1} ELSE ln({0} / (100 - {0})) END",
    "log odds": "{0}",
    "days": "ln(1 + {0})",
}
# A mean prediction so many times the outcome's mean is likelier in another unit than just wrong.
_OTHER_UNIT = {"probability": 20, "days": 5}
_PROBES = 40


def given_cohort(frame: pd.DataFrame, mapping: Mapping) -> Cohort:
    """The rows that have every one of the mapping's `risk`, which are the cohort's `extras`.

    Those are risks from 0 to 1, or days. The first predictor is `LINEAR`: the first one's log odds,
    or log(1 + days). The others are the mapping's or, if it has none, those that an equation reads.
    """
    if len(mapping.outcome) != 1:
        raise Refusal("A prediction is of one outcome. List that one alone in the mapping.")
    columns = [risk.column for risk in mapping.risk]
    with numbered(frame) as cells:
        table = Table(cells, mapping)
        if LINEAR in table:
            raise Refusal(f"The name {LINEAR!r} is needed for the updated model. Rename yours.")
        table.frame(name for name in columns if name not in table)  # Refuses any that is absent.
        ranged = set(map(name_key, mapping.ranges))
        keys = mapping.model_dump(exclude_unset=True) | {
            "predictors": _predictors(table),
            # With a range a column is read as numbers, and no far value is taken for a code.
            "ranges": mapping.ranges
            | {n: (None, None) for n in columns if name_key(n) not in ranged},
        }
        mapping = checked_mapping(keys)
        cohort = Cohort.from_frame(cells, mapping, extras=columns)
        if (missing := cohort.extras.isna().any(axis="columns")).any():
            cohort = cohort.keep(~missing, "Given prediction missing")
        problems = Problems(
            too_few(cohort.outcomes, cohort.patient, "event" if is_flag(cohort.y) else "days")
        )
        if problems and missing.any():
            problems.append(f"{missing.sum():,} rows have no value of {' or '.join(columns)}.")
        problems.refuse_if_any()

        scales, allowed = {}, set(map(name_key, mapping.allow))
        for risk in mapping.risk:
            with problems.gathered():
                values, form = cohort.extras[risk.column], cohort.formats.get(name_key(risk.column))
                unit = form.unit if form else None
                scales[risk.column] = scale_of(values, cohort.y, risk.scale, unit)
                _refuse_idle_columns(table, risk.column, cohort, allowed)
                if name_key(risk.column) not in allowed:
                    refuse_if_reversed(values, cohort.y)
                    _refuse_copy_of_outcome(table, values, cohort.y)
        problems.refuse_if_any()
    return _with_scales(cohort, mapping, scales)


def scale_of(
    values: pd.Series, y: pd.Series, stated: RiskScale | None = None, unit: str | None = None
) -> RiskScale:
    """The scale that is stated, or shown by a % sign. Otherwise risks run from 0 to 1, or are days."""
    name, is_event = values.name, is_flag(y)
    scale = stated or ("percent" if unit == "%" else "probability" if is_event else "days")
    if is_event == (scale == "days"):
        kind = "an event" if is_event else "days"
        raise Refusal(f"The outcome is {kind}, so {name!r} cannot be on the scale {scale!r}.")
    if values.nunique() < 2:
        raise Refusal(f"{name!r} is the same for everyone, so it predicts nothing.")

    low, high = _VALID[scale]
    if len(odd := values[values != values.clip(low, high)]):
        found = f"{name!r} holds {odd.iloc[0]:.10g} in row {odd.index[0]}"
        valid = f"from 0 to {high}" if high else "0 or more"
        if scale != "probability" or stated or len(odd) < 0.1 * len(values) or odd.nunique() == 1:
            raise Refusal(
                f"{found}, and on the scale {scale!r} a prediction is {valid}. List a code under "
                "`missing`, give the column `ranges`, correct it with `derive`, or state its "
                f"`scale`: {', '.join(_VALID)}."
            )
        likely = "log odds" if values.min() < 0 else "percent"
        raise Refusal(
            f"{found}, which is no probability: its values run from {values.min():.4g} to "
            f"{values.max():.4g}. If they are {likely}, {_stating(name, likely)}. Points, or a "
            "score that lacks its intercept, need their published conversion to a risk in `derive`."
        )

    predicted = as_predictions(values, scale)
    if is_event and predicted[predicted.between(0, 1, "neither")].nunique() < 2:
        raise Refusal(
            f"{name!r} holds yes/no calls, and no risks that could be calibrated. Give the risks "
            "behind the calls."
        )
    ratio, limit = predicted.mean() / y.mean(), _OTHER_UNIT.get(scale, np.inf)
    if not stated and (ratio > limit or (not is_event and ratio < 1 / limit)):
        other = (
            f"If it is in percent, {_stating(name, 'percent')}"
            if is_event
            else "If it is in hours, a log or a risk, make days of it with `derive`"
        )
        raise Refusal(
            f"{name!r} averages {predicted.mean():.3g}, and the outcome {y.mean():.3g}. {other}. "
            f"If it really is that far out, {_stating(name, scale)}."
        )
    return scale


def as_predictions(values: pd.Series, scale: RiskScale) -> pd.Series:
    """Risks from 0 to 1, or days."""
    if scale == "log odds":
        return expit(values.clip(-FURTHEST, FURTHEST))
    return values / 100 if scale == "percent" else values


def refuse_if_reversed(values: pd.Series, y: pd.Series) -> None:
    """Such as a chance of survival, given for death. It must be so beyond chance, at 2.5%."""
    if values.rank().corr(y.rank()) * np.sqrt(len(y) - 1) < -1.96:
        raise Refusal(
            f"{values.name!r} points the wrong way: the higher it is, the lower is {y.name!r}. If "
            "it is the chance of no event, take it from 1 (or from 100, or negate log odds), as in "
            f'`derive: {{risk: 1 - "{values.name}"}}`. Or check which value of the outcome is the '
            "event. If neither is at fault, list the column under the mapping's `allow`."
        )


def _stating(name: object, scale: str) -> str:
    return f"say so with `risk: {{column: {name}, scale: {scale}}}` (in Python, `scale={scale!r}`)"


def _predictors(table: Table) -> list[str]:
    """For refitting. A given prediction is none: the first enters as `LINEAR`."""
    mapping = table.mapping
    risks = {name_key(risk.column) for risk in mapping.risk}
    names = mapping.predictors or [
        name
        for name in _inputs(table, mapping.risk[0].column)
        if not pd.api.types.is_datetime64_any_dtype(table[name])
    ]
    # A risk that is derived from one column is that column on another scale.
    if not mapping.predictors and len(names) < 2:
        return []
    return [name for name in names if name_key(name) not in risks]


def _inputs(table: Table, name: str) -> list[str]:
    """The file's columns from which this one is derived."""
    return [
        source
        for source in table.with_sources([name])
        if source != name and not table.sources(source)
    ]


def _refuse_idle_columns(table: Table, name: str, cohort: Cohort, allowed: set[str]) -> None:
    """An equation that expects Male and Female takes M and F for one level, and says nothing."""
    cells, inputs = table.cells.loc[cohort.X.index], _inputs(table, name)
    if len(inputs) < 2:
        return
    headers = {name_key(header): header for header in cells.columns}
    base, trials = cells.sample(_PROBES, random_state=0), {}
    for source in inputs:
        distinct = table[source].loc[cells.index].dropna().drop_duplicates().sort_values()
        settled = {*allowed, name_key(cohort.mapping.site or "" if cohort.mapping else "")}
        if len(distinct) > 1 and name_key(source) not in settled:
            # Every level of a label, since an equation may ask for one alone.
            count = len(distinct) if is_label(distinct) else min(len(distinct), _PROBES)
            rows = distinct.index[np.linspace(0, len(distinct) - 1, count).astype(int)]
            header = headers[name_key(source)]
            some = base.head(max(2, _PROBES**2 // count)).drop(columns=header)
            trials[source] = some.reset_index(names=LINEAR).merge(
                cells.loc[rows, [header]], "cross"
            )
    if not trials:
        return
    probes = pd.concat(trials, names=["varied", None]).reset_index("varied")
    varied, patient = (probes.pop(key).to_numpy() for key in ("varied", LINEAR))
    risks = Table(probes.reset_index(drop=True), table.mapping, known=cohort.formats)[name]
    moves = risks.groupby([varied, patient]).nunique(dropna=False).groupby(level=0).max() > 1
    Problems(
        f"No value of {source!r} changes {name!r}, although its equation reads that column. Derive "
        "one with the levels or the unit that the equation expects, and put it in its place with "
        f"`{name}: {{equation: FILE.sql, columns: {{{source}: DERIVED}}}}`. If it does play no part "
        "for these patients, list it under `allow`."
        for source in moves.index[~moves]
    ).refuse_if_any()


def _refuse_copy_of_outcome(table: Table, values: pd.Series, y: pd.Series) -> None:
    name, outcome = str(values.name), table.mapping.outcome[0].column
    if name_key(outcome) in {name_key(name), *table.sources(name)}:
        reason = "is the outcome, or is made from it"
    elif (share := leaks.explained_share(values, y)) > leaks.TOO_GOOD_R2:
        reason = f"is nearly a copy of the outcome (it explains {share:.0%} of it)"
    else:
        return
    raise Refusal(f"{name!r} {reason}. If it was known beforehand, list it under `allow`.")


def _with_scales(cohort: Cohort, mapping: Mapping, scales: dict[str, RiskScale]) -> Cohort:
    """With `LINEAR`, and with a mapping by which `predict` derives it for new patients."""
    column, scale = next(iter(scales.items()))
    sql = _LINEAR_SQL[scale].format(identifier(column), FURTHEST)
    linear = parse_expression(sql, "risk").evaluate(cohort.extras[[column]])
    own = mapping.ranges.get(column)
    changes = {
        "risk": [Risk(column=name, scale=found) for name, found in scales.items()],
        "derive": mapping.derive | {LINEAR: sql},
        "predictors": [LINEAR, *mapping.predictors],
        "ranges": mapping.ranges
        | {LINEAR: (None, None)}
        | ({column: _VALID[scale]} if own == (None, None) else {}),
    }
    formats = cohort.formats
    if scale == "percent" and (key := name_key(column)) in formats:
        # So that `predict` refuses a file that has fractions in their place.
        formats = formats | {key: replace(formats[key], unit="%")}
    notes = [Note(f"{n} is read as {s}") for n, s in scales.items() if s in ("percent", "log odds")]
    return replace(
        cohort,
        X=cohort.X.assign(**{LINEAR: linear.clip(-FURTHEST, FURTHEST)})[[LINEAR, *cohort.X]],
        extras=pd.DataFrame({n: as_predictions(cohort.extras[n], s) for n, s in scales.items()}),
        mapping=mapping.model_copy(update=changes),
        formats=formats,
        notes=cohort.notes + notes,
        labels=cohort.labels
        | {LINEAR: f"{'Log odds' if scale != 'days' else 'Log stay'}, as given"},
    )
