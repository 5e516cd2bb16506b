"""From the hazard of leaving on each day ahead to a stay's curves, and from curves to days.

The chance of going home on a day is that of leaving on it, times the chance that a patient who
leaves then goes home. So a patient who is likely to die soon is not said to go home soon.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import expit

from replication.models.design import Design
from replication.models.equation import Equation, batches, encode_terms, factors_of

TIME_COLUMNS = ("log of the days ahead", "log of the day reached", "early day reached")
# A curve alone would miss a step, as where a protocol sends most patients home on one day.
_DAYS_WITH_OWN_EFFECT = 14
# Trees are asked about so many days ahead at most, and their log odds are joined by lines.
_DAYS_ASKED = 14


def looking_ahead(X: pd.DataFrame, ahead: ArrayLike) -> pd.DataFrame:
    """Stay-days, with the columns that tell a hazard which later day it is asked about."""
    days = np.broadcast_to(ahead, len(X))
    reached = _day(X) + days
    names = [str(day) for day in range(_DAYS_WITH_OWN_EFFECT + 1)]
    early = pd.Categorical.from_codes(reached.clip(0, _DAYS_WITH_OWN_EFFECT).astype(int), names)
    return X.assign(**dict(zip(TIME_COLUMNS, [np.log(days), np.log(reached), early], strict=True)))


def tree_matrix(matrix: Any, X: pd.DataFrame, ahead: ArrayLike) -> np.ndarray:
    """The same for trees, from a design's matrix of `X`."""
    days = np.broadcast_to(ahead, len(X))
    return np.column_stack([matrix, days, _day(X) + days]).astype(np.float32)


def _day(X: pd.DataFrame) -> np.ndarray:
    return np.nan_to_num(X["day"].to_numpy(float)) if "day" in X else np.zeros(len(X))


@dataclass(frozen=True)
class BoostedLogOdds:
    """XGBoost's trees, on the columns of `tree_matrix`."""

    design: Design
    booster: Any

    def by_day(self, X: pd.DataFrame, limit: int) -> np.ndarray:
        every_day = np.arange(1, limit + 1)
        spread = np.geomspace(1, limit, _DAYS_ASKED).round().astype(int)
        asked = np.unique(every_day if limit <= _DAYS_ASKED else spread)
        matrix, day, columns = tree_matrix(self.design.transform(X), X, 0), _day(X), []
        for ahead in asked:
            matrix[:, -2], matrix[:, -1] = ahead, day + ahead
            columns.append(self.booster.inplace_predict(matrix, predict_type="margin"))
        lines = [np.interp(every_day, asked, own) for own in np.eye(len(asked))]
        return np.column_stack(columns) @ np.array(lines)


def _log_odds_by_day(equation: Equation, X: pd.DataFrame, limit: int) -> np.ndarray:
    """`equation.linear(looking_ahead(X, k))` for k from 1 to `limit`, with `X` encoded only once.

    The sum is a quadratic form in the factors, of which only the time columns' move with k.
    """
    days, place = np.unique(_day(X), return_inverse=True)
    grid = pd.DataFrame({"day": days.repeat(limit)})
    grid = looking_ahead(grid, np.tile(np.arange(1, limit + 1), len(days)))
    terms = zip(equation.terms, factors_of(equation.terms), strict=True)
    timed = [(term, own) for term, own in terms if term.name in TIME_COLUMNS]
    moving = np.concatenate([own for _, own in timed])
    times = np.vstack([term.encode(grid[term.name]) for term, _ in timed])

    fixed = encode_terms(equation.terms, looking_ahead(X, 1))
    fixed[moving] = 0
    form = sparse.csr_array((equation.coef, np.array(equation.products).T), (len(fixed),) * 2)
    of_row = np.einsum("ij,ij->j", fixed, form @ fixed)
    if label := equation.long_label:
        of_row += label.encode(X[label.name])[:, 0]
    of_time = np.einsum("ij,ij->j", times, form[moving][:, moving] @ times).reshape(-1, limit)
    slopes = ((form + form.T)[moving] @ fixed).T
    total = of_row[:, None] + of_time[place]
    for number, own in enumerate(np.split(times, len(days), axis=1)):
        total[place == number] += slopes[place == number] @ own
    return total


@dataclass(frozen=True)
class Hazards:
    """A discrete-time hazard model as plain data, for patients who are there at the end of a day.

    Attributes:
        leaving: The log odds of leaving on a day ahead, for a patient who is there until then.
        shift: Added to those, since days without a departure were sampled more thinly.
        limit: The last day ahead.
        home: The log odds that a patient who leaves goes home, or one chance for everyone.
    """

    leaving: Equation | BoostedLogOdds
    shift: float
    limit: int
    home: Equation | float | None = None

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        """The expected days left, up to the limit."""
        parts = (self._staying(X.iloc[rows])[:, :-1].sum(axis=1) for rows in batches(len(X)))
        return np.concatenate([np.empty(0), *parts])

    def predict_curves(self, X: pd.DataFrame, times: ArrayLike) -> np.ndarray:
        """The chance of still staying after each of `times`, and of being home: 2 × rows × times."""
        whole = np.asarray(times).astype(int)
        if self.home is None:
            raise ValueError("This model was fitted without curves. Set curves=True, and refit it.")
        if whole.min() < 0 or whole.max() > self.limit:
            raise ValueError(f"The curves run from day 0 to day {self.limit}.")
        curves = np.empty((2, len(X), len(whole)))
        for rows in batches(len(X)):
            staying, home = self._staying(X.iloc[rows]), self.home
            if isinstance(home, Equation):
                home = expit(_log_odds_by_day(home, X.iloc[rows], self.limit))
            gone_home = np.pad((-np.diff(staying) * home).cumsum(axis=1), [(0, 0), (1, 0)])
            curves[:, rows] = staying[:, whole], gone_home[:, whole]
        return curves

    def _staying(self, X: pd.DataFrame) -> np.ndarray:
        if isinstance(self.leaving, Equation):
            log_odds = _log_odds_by_day(self.leaving, X, self.limit)
        else:
            log_odds = self.leaving.by_day(X, self.limit)
        stays = expit(-log_odds - self.shift).cumprod(axis=1)
        return np.pad(stays, [(0, 0), (1, 0)], constant_values=1)


def median_and_interval(survival: np.ndarray) -> pd.DataFrame:
    """Each row's median days left and their central 90%, counted up to the last day of its curve."""
    levels = {"median_days": 0.5, "prediction_low": 0.05, "prediction_high": 0.95}
    # The allowance keeps a chance that is exactly on a level from going either way by rounding.
    days = {name: (survival[:, :-1] > 1 - at + 1e-6).sum(axis=1) for name, at in levels.items()}
    return pd.DataFrame(days)
