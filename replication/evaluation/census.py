"""The distribution of a unit's census: those here today, and those still to come."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.linear_model import PoissonRegressor

_YEAR = 365


def staying(survival: np.ndarray) -> np.ndarray:
    """P(k of today's patients are still here), days × k, from their chances (patients × days).

    This is the Poisson binomial distribution: exact, if patients leave independently.
    """
    chances = np.zeros((survival.shape[1], len(survival) + 1))
    chances[:, 0] = 1
    for stays in survival[:, :, None]:
        chances = chances * (1 - stays) + np.roll(chances, 1, axis=1) * stays
    return chances


def quantile(chances: np.ndarray, level: float) -> np.ndarray:
    return (chances.cumsum(axis=-1) < level).sum(axis=-1)


@dataclass(frozen=True)
class Arrivals:
    """Admissions a day by weekday and season, and how long an admission stays.

    Attributes:
        coef: The log rate's intercept, seven weekdays, and the year's sine and cosine.
        dispersion: The variance of a day's admissions over their mean, at least 1.
        survival: P(a new patient is still here at the end of their day d), from day 0.
    """

    coef: list[float]
    dispersion: float
    survival: list[float]

    @classmethod
    def fit(cls, admitted: pd.Series, until: pd.Timestamp, survival: np.ndarray) -> Self:
        """From the three years up to `until`. A season needs a whole year."""
        days = pd.date_range(admitted.min(), until)[-3 * _YEAR :]
        counts = admitted.value_counts().reindex(days, fill_value=0).to_numpy()
        calendar = _calendar(days)
        calendar[:, -2:] *= len(days) >= _YEAR
        model = PoissonRegressor(alpha=1 / len(days), solver="newton-cholesky").fit(
            calendar, counts
        )
        rate = model.predict(calendar)
        dispersion = max(1.0, float(np.mean((counts - rate) ** 2 / rate)))
        return cls([float(model.intercept_), *model.coef_.tolist()], dispersion, survival.tolist())

    def census(self, today: pd.Timestamp, survival: np.ndarray) -> np.ndarray:
        """P(census = k) at the end of each day from today: days × k."""
        n_days = survival.shape[1]
        rate = np.exp(
            self.coef[0] + _calendar(pd.date_range(today, periods=n_days)) @ self.coef[1:]
        )
        rate[0] = 0
        stay = np.array(self.survival)
        mean = np.convolve(rate, stay)[:n_days, None] + 1e-9
        excess = (self.dispersion - 1) * np.convolve(rate, stay**2)[:n_days, None] + 1e-6 * mean
        counts = np.arange(int((mean + 8 * np.sqrt(mean + excess)).max()) + 10)
        newcomers = stats.nbinom.pmf(counts, mean**2 / excess, mean / (mean + excess))
        return np.array(
            [np.convolve(*pair) for pair in zip(staying(survival), newcomers, strict=True)]
        )


def _calendar(days: pd.DatetimeIndex) -> np.ndarray:
    angle = 2 * np.pi * days.day_of_year.to_numpy() / 365.25
    return np.column_stack([np.eye(7)[days.day_of_week], np.sin(angle), np.cos(angle)])
