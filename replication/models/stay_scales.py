"""From a typical stay to expected bed-days and an interval, by held-out errors."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.linear_model import PoissonRegressor


@dataclass(frozen=True)
class StayScales:
    """Both are learned from predictions for rows that the model did not see.

    Attributes:
        line: Intercept and slope of a Poisson regression of the stay on its predicted log.
        errors: The conformal limits of the error in log(1 + days), with equal tails.
    """

    line: tuple[float, float]
    errors: tuple[float, float]
    level: float

    @classmethod
    def fit(cls, days: ArrayLike, typical: ArrayLike, level: float = 0.9) -> Self:
        predicted = np.log1p(np.asarray(typical, float))
        model = PoissonRegressor(alpha=1e-8, solver="newton-cholesky").fit(predicted[:, None], days)
        errors = np.sort(np.log1p(np.asarray(days, float)) - predicted)
        rank = max(1, int((len(errors) + 1) * (1 - level) / 2 + 1e-9))
        return cls(
            (float(model.intercept_), float(model.coef_[0])),
            (float(errors[rank - 1]), float(errors[-rank])),
            level,
        )

    def expected(self, typical: ArrayLike) -> np.ndarray:
        return np.exp(self.line[0] + self.line[1] * np.log1p(np.asarray(typical, float)))

    def interval(self, typical: ArrayLike) -> np.ndarray:
        """The lower limits, and the upper."""
        return np.expm1(np.add.outer(self.errors, np.log1p(np.asarray(typical, float)))).clip(0)
