"""How a model of the days left that was stored in format 2 gets its curves."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit

from replication.models.equation import Equation

_LEAVING_DAY = "log of the days until leaving"


@dataclass(frozen=True)
class GroupedCurves:
    """A `model` of a number of days, and the curves of held-out patients who had a like prediction.

    Attributes:
        centres: The mean prediction of each group, rising.
        leaving: Groups × days from 0 to the limit: the share of the group that left on that day.
        home: The log odds that a patient who leaves goes home, or one chance for everyone.
    """

    model: Any
    centres: list[float]
    leaving: list[list[float]]
    home: Equation | float

    @property
    def limit(self) -> int:
        return len(self.leaving[0]) - 1

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        return self.model.predict(X)

    def predict_curves(self, X: pd.DataFrame, times: ArrayLike) -> np.ndarray:
        """The chance of still staying after each of `times`, and of being home: 2 × rows × times."""
        predicted, whole = self.predict(X), np.asarray(times).astype(int)
        by_day = np.transpose(self.leaving)
        leaving = np.column_stack([np.interp(predicted, self.centres, own) for own in by_day])
        going_home = leaving * self._home_if_leaving(X)
        return np.clip([1 - leaving.cumsum(axis=1), going_home.cumsum(axis=1)], 0, 1)[..., whole]

    def _home_if_leaving(self, X: pd.DataFrame) -> np.ndarray | float:
        if not isinstance(self.home, Equation):
            return self.home
        # The equation has no interactions, so one row shows what each day adds to any.
        days = np.log1p(np.arange(self.limit + 1))
        by_row = self.home.linear(X.assign(**{_LEAVING_DAY: 0.0}))
        by_day = self.home.linear(X.iloc[[0] * len(days)].assign(**{_LEAVING_DAY: days}))
        return expit(by_row[:, None] + by_day - by_day[0])
