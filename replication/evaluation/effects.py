"""What a final model says of each predictor: ratios with intervals, and a curve for each number.

Both describe the model, not causes. They set one predictor for everyone and leave the others as
they are, so with interactions an effect is the average over the cohort's patients.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from replication.evaluation.importance import partial_dependence
from replication.evaluation.intervals import Z
from replication.extracts.cohort import Cohort
from replication.extracts.values import is_flag, is_label, patients_by_level
from replication.models.equation import Equation, batches, encode_terms, factors_of, multiply
from replication.models.penalised import Regression
from replication.models.terms import level_positions

_METRICS = {"log odds": "odds_ratio", "log days": "days_ratio", "plain": "days_difference"}
_RATIO_COLUMNS = ["metric", "variable", "kind", "start", "end", "value", "low", "high", "support"]
# A curve leaves out at least this share of the rows at each end.
_TAIL = 0.025
_CONTRASTS_AT_ONCE = 256
# Where the data set no bound, a limit would overflow.
_LARGEST_LOG_RATIO = 30


def effect_ratios(model: Regression, cohort: Cohort, min_count: int = 11) -> pd.DataFrame:
    """Odds ratios, or ratios of 1 + days, with 95% intervals.

    A number goes from its lower quartile to its upper, a yes/no column from no to yes, and a
    label from its commonest level to each other. Where the quartiles are equal, as in a count of
    mostly zeros, a number goes between its usual value and the median of the others.

    The ratio is the model's own, which the penalty shrinks towards 1. Its interval is for the true
    ratio, so it reaches further on the side away from 1.

    Args:
        model: A fitted penalised regression.
        cohort: The patients that it was fitted to.
        min_count: An effect is left out if either of its ends rests on fewer patients.

    Returns:
        A row for each effect: its metric (`odds_ratio:age`, `days_ratio:ward=B`), variable, kind
        ("number", "yes/no" or "level"), start and end, the ratio as value, low and high, and as
        support the patients at the rarer end. A model of days as they are gives differences.

    Example:
        >>> import replication as rp
        >>> patients = rp.example_patients()
        >>> cohort = rp.Cohort.from_frame(patients, outcome="died", predictors=["age"], patient="id")
        >>> model = rp.fit(rp.models.PenalisedRegression(), cohort)
        >>> rp.effect_ratios(model, cohort)["metric"].tolist()
        ['odds_ratio:age']
    """
    equation, rows = model.equation_, []
    parts = (encode_terms(equation.terms, cohort.X.iloc[part]) for part in batches(len(cohort)))
    means = np.sum([factors.sum(axis=1) for factors in parts], axis=0) / len(cohort)
    for name, column in cohort.X.items():
        ends = [end for end in _ends(equation, column, cohort.patient) if end[-1] >= min_count]
        for first in range(0, len(ends), _CONTRASTS_AT_ONCE):
            kinds, starts, stops, supports = zip(*ends[first:][:_CONTRASTS_AT_ONCE], strict=True)
            contrasts = _mean_columns(equation, means, name, stops)
            contrasts -= _mean_columns(equation, means, name, starts)
            value = model.spread_ * contrasts @ model.ridge_.coef
            estimates = np.array([value, *(value + _margins(model, contrasts, contrasts))])
            if equation.scale != "plain":
                estimates = np.exp(estimates.clip(-_LARGEST_LOG_RATIO, _LARGEST_LOG_RATIO))
            for kind, start, end, *rest in zip(
                kinds, starts, stops, *estimates, supports, strict=True
            ):
                key = f"{name}={end}" if kind == "level" else name
                rows.append((f"{_METRICS[equation.scale]}:{key}", name, kind, start, end, *rest))
    return pd.DataFrame(rows, columns=_RATIO_COLUMNS)


def effect_curves(
    model: Any, cohort: Cohort, min_count: int = 11, variables: Sequence[str] | None = None
) -> pd.DataFrame:
    """The mean prediction if everyone had each value of a number: its partial dependence.

    Args:
        model: Any fitted model. A penalised regression's curves have a 95% band.
        cohort: The patients that it was fitted to. Of a large cohort, an even sample is used.
        min_count: A curve stops short of so many patients at each end, or of 2.5% if that is more.
        variables: The numbers to follow, by default all.

    Returns:
        A row for each point: its variable, the number as `at`, and value, low and high.

    Example:
        >>> import replication as rp
        >>> patients = rp.example_patients()
        >>> cohort = rp.Cohort.from_frame(patients, outcome="died", predictors=["age"], patient="id")
        >>> model = rp.fit(rp.models.PenalisedRegression(), cohort)
        >>> rp.effect_curves(model, cohort)["value"].is_monotonic_increasing
        True
    """
    grids = {
        name: _grid(column, cohort.patient, min_count, 40 if isinstance(model, Regression) else 15)
        for name, column in cohort.X[list(cohort.X if variables is None else variables)].items()
        if not is_label(column) and not is_flag(column)
    }
    grids = {name: grid for name, grid in grids.items() if len(grid) > 1}
    if isinstance(model, Regression):
        curves = list(_banded_curves(model, _even_sample(cohort.X, 4000), grids))
    else:
        found = partial_dependence(model, _even_sample(cohort.X, 1000), grids)
        curves = [{"value": means} for means in found.values()]
    parts = [
        pd.DataFrame({"variable": name, "at": grid, **curve})
        for (name, grid), curve in zip(grids.items(), curves, strict=True)
    ]
    table = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()
    return table.reindex(columns=["variable", "at", "value", "low", "high"])


def _ends(
    equation: Equation, column: pd.Series, patient: pd.Series
) -> Iterator[tuple[str, Any, Any, int]]:
    """Each effect's kind, the values that it lies between, and the patients at the rarer."""
    if is_label(column):
        counts = patients_by_level(column, patient).rename(str)
        term = next(term for term in equation.all_terms if term.name == column.name)
        # Of a second label with hundreds of levels, the rarest have no effect of their own.
        counts = counts[counts.index.isin(getattr(term, "levels", [])) & (counts > 0)]
        for level, count in counts.items():
            if level != counts.idxmax():
                yield "level", counts.idxmax(), level, count
    elif column.nunique() > 1:
        start, end = column.quantile([0.25, 0.75], interpolation="nearest")
        if start == end:
            above, below = column[column > start], column[column < start]
            others = above if len(above) >= len(below) else below
            start, end = sorted([start, others.quantile(0.5, interpolation="nearest")])
        sides = ((column <= start).to_numpy(), (column >= end).to_numpy())
        support = min(patient[side].nunique() for side in sides)
        yield "yes/no" if is_flag(column) else "number", start, end, support


def _mean_columns(
    equation: Equation, means: np.ndarray, name: str, values: Sequence[Any]
) -> np.ndarray:
    """Values × coefficients: what each coefficient multiplies, on average, with everyone at a value.

    Columns that the predictor has no part in come out the same at every value, and so cancel.
    """
    factors, column = np.tile(means[:, None], len(values)), pd.Series(values)
    for term, own in zip(equation.terms, factors_of(equation.terms), strict=True):
        if term.name == name:
            factors[own] = term.encode(column)
    columns = multiply(factors, np.array(equation.products)).T
    if not (label := equation.long_label):
        return columns
    levels = np.zeros((len(values), len(label.levels)))
    if label.name == name:
        levels[np.arange(len(values)), level_positions(column, label.levels)] = 1
    return np.hstack([columns, levels])


def _margins(
    model: Regression, contrasts: np.ndarray, effects: np.ndarray, as_one: bool = False
) -> np.ndarray:
    """From each contrast's estimate to its two limits. `effects` is the part of it that was shrunk.

    An interval around a shrunk estimate misses a large true effect about one time in four. So the
    effect's own penalty is undone, and the interval is then stretched, if need be, to the estimate.
    The points of a curve are shrunk `as_one`: where it crosses its mean, a point's own share is 0/0.
    """
    ridge = model.ridge_
    shrinkage = ridge.shrinkage_of(effects)
    if as_one:
        weights = ridge.variance_of(effects) / np.maximum(shrinkage, 1e-300)
        shrinkage = np.full(len(effects), np.average(shrinkage, weights=weights + 1e-300))
    undone = shrinkage / (1 - shrinkage)
    shift = undone * (effects @ ridge.coef)
    half = Z * np.sqrt(ridge.variance_of(contrasts) + undone * ridge.variance_of(effects))
    return model.spread_ * np.array([np.minimum(shift - half, 0), np.maximum(shift + half, 0)])


def _grid(column: pd.Series, patient: pd.Series, min_count: int, size: int) -> np.ndarray:
    """Points over the central range: each whole number, if that is what it holds."""
    by_patient = column.groupby(patient.to_numpy())
    lowest, highest = by_patient.min().dropna(), by_patient.max().dropna()
    if len(lowest) < max(min_count, 1):
        return np.empty(0)
    low, high = column.quantile([_TAIL, 1 - _TAIL], interpolation="nearest")
    low = max(low, lowest.nsmallest(max(min_count, 1)).iloc[-1])
    high = min(high, highest.nlargest(max(min_count, 1)).iloc[-1])
    distinct = np.unique(column[column.between(low, high)])
    if len(distinct) < 2:
        return distinct
    if not (distinct % 1).any() and high - low < size:
        return np.arange(low, high + 1)
    return np.linspace(low, high, size)


def _even_sample(X: pd.DataFrame, size: int) -> pd.DataFrame:
    return X.iloc[np.linspace(0, len(X) - 1, min(size, len(X))).astype(int)]


def _banded_curves(
    model: Regression, X: pd.DataFrame, grids: dict[str, np.ndarray]
) -> Iterator[dict[str, np.ndarray]]:
    """The bands are by the delta method, on the scale of the equation."""
    equation, products = model.equation_, np.array(model.equation_.products)
    factors, coef, linear = (
        encode_terms(equation.terms, X),
        np.array(equation.coef),
        equation.linear(X),
    )
    columns = multiply(factors, products)
    places = dict(zip((t.name for t in equation.terms), factors_of(equation.terms), strict=True))
    for name, grid in grids.items():
        term = next(term for term in equation.terms if term.name == name)
        own = np.isin(products, places[name])
        moving = own.any(axis=1)
        # A product that moves is one of the number's factors, times a partner that stays.
        at_grid = term.encode(pd.Series(grid))[products[own] - places[name][0]].T
        partners = factors[products[moving][~own[moving]]]
        totals = linear - coef[moving] @ columns[moving] + (at_grid * coef[moving]) @ partners
        value = equation.outcome(totals).mean(axis=1)
        if equation.scale == "log odds":
            centre, slopes = (
                logit(value),
                expit(totals) * expit(-totals) / (value * (1 - value))[:, None],
            )
        elif equation.scale == "log days":
            centre, slopes = np.log1p(value), (1 + equation.outcome(totals)) / (1 + value)[:, None]
        else:
            centre, slopes = value, np.ones_like(totals)
        gradient = slopes @ columns.T
        gradient[:, moving] = at_grid * (slopes @ partners.T)
        if label := equation.long_label:
            level = level_positions(X[label.name], label.levels)
            by_level = [np.bincount(level + 1, row, len(label.levels) + 1)[1:] for row in slopes]
            gradient = np.hstack([gradient, by_level])
        shape = gradient - gradient.mean(axis=0)
        shape[:, 0] = 0
        low, high = equation.outcome(
            centre + _margins(model, gradient / len(X), shape / len(X), as_one=True)
        )
        yield {"value": value, "low": low, "high": high}
