"""The distribution of a unit's census: those here today, and those still to come."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.linear_model import PoissonRegressor
lazy from scipy.signal import fftconvolve

from replication.evaluation.landmarks import censored_at
from replication.extracts.stays import NOT_YET, Stays
from replication.models.censoring import kaplan_meier

_YEAR = 365


def staying(survival: np.ndarray) -> np.ndarray:
    """P(k of today's patients are still here), days × k, from their chances (patients × days).

    This is the Poisson binomial distribution: exact, if patients leave independently.
    """
    # SciPy's takes minutes for a whole hospital. Here groups merge in pairs, and patients who have
    # already left make their number a power of two.
    here = np.zeros((2 ** (len(survival) - 1).bit_length(), survival.shape[1]))
    here[: len(survival)] = survival.clip(0, 1)
    groups = np.stack([1 - here, here], axis=-1)
    while len(groups) > 1:
        groups = _sum_of(groups[::2], groups[1::2])
    return groups[0, :, : len(survival) + 1]


def quantile(chances: np.ndarray, level: float) -> np.ndarray:
    return (chances.cumsum(axis=-1) < level).sum(axis=-1)


def mean_and_band(chances: np.ndarray) -> pd.DataFrame:
    """Each day's mean, and the low and high ends of its central 90%, from chances of days × k."""
    mean = chances @ np.arange(chances.shape[1])
    return pd.DataFrame(
        {"mean": mean, "low": quantile(chances, 0.05), "high": quantile(chances, 0.95)}
    )


def chance_over(chances: np.ndarray, beds: int) -> np.ndarray:
    return chances[:, beds + 1 :].sum(axis=1)


def crps(chances: np.ndarray, happened: np.ndarray) -> np.ndarray:
    """Each day's continuous ranked probability score (Gneiting and Raftery, 2007), in patients.

    It is a proper score, and lower is better. For a forecast of one number it is the absolute error.
    """
    counts = np.arange(chances.shape[1])
    within = ((chances.cumsum(axis=1) - (counts >= happened[:, None])) ** 2).sum(axis=1)
    return within + np.maximum(happened - len(counts), 0)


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
        if len(days) < _YEAR:
            calendar[:, -2:] = 0
        model = PoissonRegressor(alpha=1 / len(days), solver="newton-cholesky").fit(
            calendar, counts
        )
        rate = model.predict(calendar)
        dispersion = max(1.0, float(np.mean((counts - rate) ** 2 / rate)))
        return cls([float(model.intercept_), *model.coef_.tolist()], dispersion, survival.tolist())

    @classmethod
    def learn(cls, stays: Stays, until: pd.Timestamp, horizon: int) -> Self:
        """From what was known of dated stays at the end of `until`, for `horizon` days ahead."""
        known = censored_at(stays.rows(stays.date <= until), until)
        admitted, ended = pd.Series(known.date), known.ending != NOT_YET
        # Where stays were chosen by discharge, admissions before the first one are the long stays'.
        first = min((admitted + pd.to_timedelta(known.y, unit="D")).min(), admitted.max())
        return cls.fit(admitted[admitted >= first], until, kaplan_meier(known.y, ended, horizon))

    def census(self, today: pd.Timestamp, survival: np.ndarray) -> np.ndarray:
        """P(census = k) at the end of each day from today: days × k."""
        n_days = survival.shape[1]
        rate = np.exp(
            self.coef[0] + _calendar(pd.date_range(today, periods=n_days)) @ self.coef[1:]
        )
        # Those who came today are among the patients already.
        rate[0] = 0
        stay = np.array(self.survival)
        # The newcomers are negative binomial, whose mean and excess variance must be above zero.
        mean = np.convolve(rate, stay)[:n_days, None] + 1e-9
        excess = (self.dispersion - 1) * np.convolve(rate, stay**2)[:n_days, None] + 1e-6 * mean
        counts = np.arange(int((mean + 8 * np.sqrt(mean + excess)).max()) + 10)
        newcomers = stats.nbinom.pmf(counts, mean**2 / excess, mean / (mean + excess))
        return _sum_of(staying(survival), newcomers)


def daily_census(stays: Stays) -> pd.Series:
    """The patients in the unit each evening, up to the last admission.

    A file lacks those who came before it began, so the count starts once three in four stays would
    have ended, but within the first tenth of the dates.
    """
    admitted = pd.Series(stays.date)
    gone = admitted + pd.to_timedelta(stays.y + (stays.ending == NOT_YET), unit="D")
    days = pd.date_range(admitted.min(), admitted.max())
    came, went = (own.value_counts().reindex(days, fill_value=0) for own in (admitted, gone))
    return (came - went).cumsum().iloc[int(min(stays.y.quantile(0.75), len(days) / 10)) :]


def _sum_of(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Each day's distribution of the sum of two independent counts."""
    # Without the transform's noise, what is certain or impossible stays exactly so.
    return fftconvolve(first, second, axes=-1).round(14).clip(0)


def _calendar(days: pd.DatetimeIndex) -> np.ndarray:
    angle = 2 * np.pi * days.day_of_year.to_numpy() / 365.25
    return np.column_stack([np.eye(7)[days.day_of_week], np.sin(angle), np.cos(angle)])
