"""How one variable becomes columns of a design matrix: splines, indicators or codes, as plain data."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

# Harrell, Regression Modeling Strategies, section 2.4.6.
_QUANTILES = {
    3: [0.10, 0.50, 0.90],
    4: [0.05, 0.35, 0.65, 0.95],
    5: [0.05, 0.275, 0.50, 0.725, 0.95],
    7: [0.025, 0.1833, 0.3417, 0.50, 0.6583, 0.8167, 0.975],
}


def place_knots(values: np.ndarray, n_knots: int) -> list[float]:
    """Knots at quantiles, or none if the values are too few to bend a curve."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) <= n_knots:
        return []
    knots = np.unique(np.quantile(values, _QUANTILES[n_knots]))
    if len(knots) < 3:
        # A count that is mostly zero: the other values place the remaining knots.
        mode = distinct[counts.argmax()]
        knots = np.union1d([mode], np.quantile(values[values != mode], _QUANTILES[3]))
    # Rounded to about a hundredth of an SD, so that a printed equation is exact.
    knots = np.unique(knots.round(2 - int(np.floor(np.log10(values.std())))))
    return knots.tolist() if len(knots) >= 3 else []


def spline_basis(values: np.ndarray, knots: list[float]) -> np.ndarray:
    """The values, then one column for each knot but the last two. Linear beyond the outer knots."""
    if not knots:
        return values[:, None]

    def cube(knot: float) -> np.ndarray:
        excess = np.maximum(values - knot, 0)
        return excess * excess * excess

    # Column by column, which stays in the processor's cache.
    *inner, before_last, last = knots
    basis, ends = (
        np.empty((len(values), len(knots) - 1), order="F"),
        (cube(before_last), cube(last)),
    )
    basis[:, 0] = values
    for place, knot in enumerate(inner, start=1):
        tail = ends[0] * (last - knot) - ends[1] * (before_last - knot)
        basis[:, place] = (cube(knot) - tail / (last - before_last)) / (last - knots[0]) ** 2
    return basis


@dataclass(frozen=True)
class NumberTerm:
    """A number's spline on `knots`, each column less its `centre` and divided by its `scale`.

    A missing value becomes `fill`, and is marked in a further column if `marks_missing`.
    """

    name: str
    fill: float
    marks_missing: bool
    knots: list[float]
    centre: list[float]
    scale: list[float]

    @property
    def columns(self) -> list[str]:
        # As in Harrell's rms, a spline's columns are age, age' and age''.
        bends = [self.name + "'" * order for order in range(len(self.centre))]
        return [*bends, f"{self.name} missing"] if self.marks_missing else bends

    def encode(self, column: pd.Series) -> np.ndarray:
        values = numbers_of(column)
        missing = np.isnan(values)
        basis = spline_basis(np.where(missing, self.fill, values), self.knots)
        scaled = (basis - self.centre) / self.scale
        return np.column_stack([scaled, missing]) if self.marks_missing else scaled


@dataclass(frozen=True)
class IndicatorTerm:
    """One column for each of `levels`, where None is missing. Any other level gets the row `unseen`."""

    name: str
    levels: list[str | None]
    unseen: list[float]

    @property
    def columns(self) -> list[str]:
        return [f"{self.name} = {'missing' if level is None else level}" for level in self.levels]

    def encode(self, column: pd.Series) -> sparse.csr_matrix:
        position = level_positions(column, self.levels)
        return self._rows[position]

    @cached_property
    def _rows(self) -> sparse.csr_matrix:
        """One for each level, and then `unseen`."""
        size, filled = len(self.levels), np.flatnonzero(self.unseen)
        values = np.r_[np.ones(size), np.take(self.unseen, filled)]
        starts = np.r_[: size + 1, len(values)]
        return sparse.csr_matrix((values, np.r_[:size, filled], starts), (size + 1, size))


@dataclass(frozen=True)
class CodeTerm:
    """One column that holds each level's code, and `unseen` for a level new since training."""

    name: str
    levels: list[str | None]
    codes: list[float]
    unseen: float

    @property
    def columns(self) -> list[str]:
        return [self.name]

    def encode(self, column: pd.Series) -> np.ndarray:
        return np.array([*self.codes, self.unseen])[level_positions(column, self.levels), None]


Term = NumberTerm | IndicatorTerm | CodeTerm


def numbers_of(column: pd.Series) -> np.ndarray:
    values = column.to_numpy(float)
    if np.isinf(values).any():
        raise ValueError(f"{column.name!r} holds infinity. Replace it with a number, or with NaN.")
    return values


def levels_seen(column: pd.Series) -> list[str | None]:
    """The levels that occur, in the column's own order, then None if any value is missing."""
    labels = column.astype("category").array
    names = [*map(str, labels.categories), None]
    # A missing value has the code -1, which wraps round to the last name.
    seen = np.bincount(labels.codes.astype(int) % len(names), minlength=len(names))
    return [name for name, count in zip(names, seen, strict=True) if count]


def level_positions(column: pd.Series, levels: list[str | None]) -> np.ndarray:
    """Each row's place in `levels`, or -1."""
    labels = column.astype("category").array
    place = {level: position for position, level in enumerate(levels)}
    return np.array([place.get(n, -1) for n in [*map(str, labels.categories), None]])[labels.codes]
