"""A fitted penalised regression as plain data: what is predicted from, stored and printed."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pandas as pd
from scipy.special import expit

from replication.extracts.plausibility import widened
from replication.models.terms import (
    CodeTerm,
    level_positions,
    levels_seen,
    numbers_of,
    place_knots,
    spline_basis,
)

Scale = Literal["log odds", "log days", "plain"]

# Rows are taken this many at a time, so that memory does not grow with rows × columns.
_BATCH_ROWS = 8192
# A number's line has the spread of an even yes/no column, so one penalty suits both (Gelman, 2008).
_SPREAD = 0.5


@dataclass(frozen=True)
class CurveTerm:
    """A number or a yes/no column. A value beyond `low` or `high` counts as that limit.

    The raw columns are the value (`fill` if it is missing), its natural cubic spline, and whether
    it is missing. Less `centre` and times `mixing`, they give the line, the mark of a missing value
    if training had any, and the bends, smoothest first.
    """

    name: str
    low: float
    high: float
    fill: float
    marks_missing: bool
    knots: list[float]
    centre: list[float]
    mixing: list[list[float]]

    @classmethod
    def learn(cls, column: pd.Series, n_knots: int) -> Self:
        values = numbers_of(column)
        known = np.sort(values[~np.isnan(values)])
        if not len(known):
            known = np.zeros(1)
        low, high, fill = _limits(known)
        known = known.clip(low, high)
        distinct = np.unique(known)
        knots = distinct.tolist() if 3 <= len(distinct) <= n_knots else place_knots(known, n_knots)
        raw = _raw_columns(values, low, high, fill, knots)
        centre = raw.mean(axis=0)
        marks_missing = bool(0 < centre[-1] < 1)
        raw -= centre
        mixing = _mixing(raw.T @ raw / len(raw), len(distinct) > 1, marks_missing)
        if np.isin(distinct, [0, 1]).all():
            mixing[0, 0] = len(distinct) - 1
        return cls(
            str(column.name),
            low,
            high,
            fill,
            marks_missing,
            knots,
            centre.tolist(),
            mixing.tolist(),
        )

    @property
    def width(self) -> int:
        return len(self.mixing[0])

    @property
    def straight_width(self) -> int:
        return 1 + self.marks_missing

    def encode(self, column: pd.Series) -> np.ndarray:
        """Columns × rows."""
        raw = _raw_columns(numbers_of(column), self.low, self.high, self.fill, self.knots)
        return np.array(self.mixing).T @ (raw - self.centre).T


def _limits(ordered: np.ndarray) -> tuple[float, float, float]:
    """The range, less any hundredth that lies beyond Tukey's outer fences; and the median."""
    places = np.array([0, 0.01, 0.25, 0.5, 0.75, 0.99, 1]) * (len(ordered) - 1)
    least, first, lower, median, upper, last, most = ordered[places.round().astype(int)].tolist()
    reach = 3 * (upper - lower)
    low, high = max(least, min(first, lower - reach)), min(most, max(last, upper + reach))
    return *widened(*((low, high) if low < high else (least, most))), median


def _raw_columns(
    values: np.ndarray, low: float, high: float, fill: float, knots: list[float]
) -> np.ndarray:
    missing = np.isnan(values)
    spline = spline_basis(np.where(missing, fill, values).clip(low, high), knots)
    raw = np.empty((len(values), spline.shape[1] + 1), order="F")
    raw[:, :-1], raw[:, -1] = spline, missing
    return raw


def _mixing(covariance: np.ndarray, varies: bool, marks_missing: bool) -> np.ndarray:
    """Bends are uncorrelated with the line and each other, so that a penalty straightens a curve."""
    identity = np.eye(len(covariance))
    columns = [identity[0] * (_SPREAD / np.sqrt(covariance[0, 0]) if varies else 0)]
    if marks_missing:
        columns.append(identity[-1])
    if len(covariance) > 2:
        bends = identity[:, 1:-1] - np.outer(identity[0], covariance[0, 1:-1] / covariance[0, 0])
        variances, directions = np.linalg.eigh(bends.T @ covariance @ bends)
        for order, (variance, direction) in enumerate(
            zip(variances[::-1], directions.T[::-1], strict=True), start=1
        ):
            if variance > 1e-12 * covariance[0, 0]:
                # A wigglier bend gets a smaller column, which the same penalty shrinks more.
                columns.append(bends @ direction * _SPREAD / np.sqrt(variance * order))
    return np.column_stack(columns)


@dataclass(frozen=True)
class LevelsTerm:
    """A label: each level's indicator less its share. Any other level is the average patient's.

    Levels run from the commonest, and None is a missing label.
    """

    name: str
    levels: list[str | None]
    shares: list[float]

    @classmethod
    def learn(cls, column: pd.Series, most: int) -> Self:
        levels = levels_seen(column)
        counts = np.bincount(level_positions(column, levels))
        kept = np.argsort(-counts, kind="stable")[:most]
        shares = counts[kept] / counts[kept].sum()
        return cls(str(column.name), [levels[place] for place in kept], shares.tolist())

    @property
    def width(self) -> int:
        return len(self.levels)

    @property
    def straight_width(self) -> int:
        return self.width

    def encode(self, column: pd.Series) -> np.ndarray:
        """Columns × rows."""
        position = level_positions(column, self.levels)
        indicators = np.arange(self.width)[:, None] == position
        return (indicators - np.array(self.shares)[:, None]) * (position >= 0)


EquationTerm = CurveTerm | LevelsTerm


def encode_terms(terms: list[EquationTerm], X: pd.DataFrame, dtype: type = float) -> np.ndarray:
    """The factors × rows: ones, then each term's columns."""
    factors: np.ndarray = np.ones((1 + sum(term.width for term in terms), len(X)), dtype)
    for term, own in zip(terms, factors_of(terms), strict=True):
        factors[own[0] : own[-1] + 1] = term.encode(X[term.name])
    return factors


def factors_of(terms: list[EquationTerm]) -> list[np.ndarray]:
    """Where each term's columns are among the factors."""
    ends = 1 + np.cumsum([term.width for term in terms], dtype=int)
    return [np.arange(end - term.width, end) for term, end in zip(terms, ends, strict=True)]


def multiply(factors: np.ndarray, products: np.ndarray) -> np.ndarray:
    """The regression's columns × rows."""
    columns = factors[products[:, 0]]
    for place in np.flatnonzero(products[:, 1]):
        columns[place] *= factors[products[place, 1]]
    return columns


def batches(n_rows: int) -> Iterator[slice]:
    return (slice(start, start + _BATCH_ROWS) for start in range(0, n_rows, _BATCH_ROWS))


@dataclass(frozen=True)
class Equation:
    """A sum of coefficients, each times the product of two factors.

    Attributes:
        terms: They give the factors. Factor 0 is the number one, so the product (0, 0) is the
            intercept and (i, 0) a main effect.
        long_label: The effects of a label with too many levels to give each a column.
        scale: What the sum is: the log odds, log(1 + days), or the outcome as it is.
        limits: The sum is kept within these.
    """

    terms: list[EquationTerm]
    products: list[list[int]]
    coef: list[float]
    long_label: CodeTerm | None
    scale: Scale
    limits: list[float]

    @property
    def all_terms(self) -> list[EquationTerm | CodeTerm]:
        return [*self.terms, self.long_label] if self.long_label else [*self.terms]

    def linear(self, X: pd.DataFrame) -> np.ndarray:
        """The sum, before its limits."""
        total, products = np.empty(len(X)), np.array(self.products)
        for rows in batches(len(X)):
            total[rows] = self.coef @ multiply(encode_terms(self.terms, X.iloc[rows]), products)
        if self.long_label:
            total += self.long_label.encode(X[self.long_label.name])[:, 0]
        return total

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        """Risks, or days."""
        return self.outcome(self.linear(X))

    def outcome(self, total: np.ndarray) -> np.ndarray:
        total = total.clip(self.limits[0], self.limits[1])
        if self.scale == "plain":
            return total
        return expit(total) if self.scale == "log odds" else np.expm1(total)
