"""The accelerated failure time model: a linear regression of log days that allows for censoring."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.linalg import cho_factor, cho_solve
from scipy.special import log_ndtr, ndtr
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import RidgeCV

from replication.models.design import Design
from replication.models.logistic import with_intercept


class LogNormalAFT(RegressorMixin, BaseEstimator):
    """log(1 + days) is normal around a line. Censored stays enter by the EM algorithm.

    The ridge penalty is the best of `penalties` by leave-one-out error on the stays that ended.
    """

    def __init__(
        self, knots: int = 0, penalties: tuple[float, ...] = (0.1, 1, 10, 100, 1000)
    ) -> None:
        self.knots = knots
        self.penalties = penalties

    def fit(self, X: pd.DataFrame, days: ArrayLike, event: ArrayLike | None = None) -> Self:
        self.design_ = Design(knots=self.knots, sparse_above=np.inf).fit(X)
        matrix, days = with_intercept(self.design_.transform(X)), np.asarray(days, float)
        censored = np.zeros(len(days), bool) if event is None else np.asarray(event) == 0
        target, self.longest_ = np.log1p(days), days.max()
        # A few thousand rows settle the penalty, and keep its search quick.
        ended = np.flatnonzero(~censored)[:: 1 + len(days) // 5000]
        penalty = RidgeCV(list(self.penalties)).fit(matrix[ended, 1:], target[ended]).alpha_
        factor = cho_factor(matrix.T @ matrix + np.diag([0] + [penalty] * (matrix.shape[1] - 1)))

        bound, unexplained, previous = target[censored], 0.0, np.inf
        for _ in range(500):
            self.coef_ = cho_solve(factor, matrix.T @ target)
            centre = matrix @ self.coef_
            self.scale_ = max(
                np.sqrt((np.sum((target - centre) ** 2) + unexplained) / len(days)), 1e-6
            )
            if not censored.any() or np.abs(centre - previous).max() < 1e-6:
                break
            # The mean and variance of a normal that is known to lie above the bound.
            z = (bound - centre[censored]) / self.scale_
            hazard = np.exp(-z * z / 2 - log_ndtr(-z)) / np.sqrt(2 * np.pi)
            target[censored] = centre[censored] + self.scale_ * hazard
            unexplained, previous = self.scale_**2 * np.sum(1 + z * hazard - hazard**2), centre
        return self

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        """The expected days, kept within the stays seen in training."""
        mean = np.minimum(self._centre(X) + self.scale_**2 / 2, np.log1p(self.longest_))
        return np.expm1(mean).clip(0)

    def predict_curves(self, X: pd.DataFrame, times: ArrayLike) -> np.ndarray:
        """Survival and its complement at whole days: a stay of d days ends before d + 0.5."""
        z = (self._centre(X)[:, None] - np.log1p(np.asarray(times) + 0.5)) / self.scale_
        return np.stack([survival := ndtr(z), 1 - survival])

    def _centre(self, X: pd.DataFrame) -> np.ndarray:
        return with_intercept(self.design_.transform(X)) @ self.coef_
