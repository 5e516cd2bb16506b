"""Random-effects summaries of hospitals or cohorts: the average, the spread, and the next one."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats
from scipy.optimize import minimize_scalar
from scipy.special import expit, logsumexp

from replication.errors import Refusal
from replication.evaluation.intervals import Estimate

_NODES, _NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(15)
# The largest SD of log odds that is searched. At this, most groups have all events or none.
_WIDEST_LOG_ODDS = 6.0


class Pooled(NamedTuple):
    """A summary of several groups. Under two groups it has no values.

    Attributes:
        average: The mean of the groups' true values, with its 95% interval.
        new: The same, with a 95% prediction interval for the true value in a further group
            (Higgins, Thompson and Spiegelhalter, 2009). There is none under three groups. It is
            somewhat narrow where groups are few and differ little, since the SD may come out as 0.
        sd: The standard deviation of the true values.
        groups: How many were pooled.
    """

    average: Estimate
    new: Estimate
    sd: float
    groups: int

    def mapped(self, rising: Callable[[np.ndarray], np.ndarray]) -> Pooled:
        """Back from the scale of the pooling, such as by `expit`. The SD is then approximate."""
        average, new = (Estimate(*rising(np.array(part))) for part in (self.average, self.new))
        below, above = rising(self.average.value + np.array([-self.sd, self.sd]))
        return Pooled(average, new, (above - below) / 2, self.groups)


def pool(values: ArrayLike, errors: ArrayLike) -> Pooled:
    """Pools estimates by REML, with the interval of Hartung and Knapp (2001).

    Their variance is not allowed below the usual one, as it would be where a few estimates agree
    by chance.

    Args:
        values: Each group's estimate, on a scale where it is about normal. Missing ones are left out.
        errors: Their standard errors.

    Example:
        >>> found = pool([0.1, 0.5, 0.9], [0.1, 0.1, 0.1])
        >>> round(found.average.value, 2), round(found.sd, 2)
        (0.5, 0.39)
    """
    values, errors = np.asarray(values, float), np.asarray(errors, float)
    known = np.isfinite(values) & np.isfinite(errors)
    y, variances = values[known], errors[known] ** 2
    if (errors[known] <= 0).any():
        raise Refusal("To be pooled, each estimate needs a standard error above zero.")
    if len(y) < 2:
        return _too_few(len(y))

    def fitted(sd: float) -> tuple[np.ndarray, float, float]:
        weights = 1 / (variances + sd**2)
        mean = weights @ y / weights.sum()
        return weights, mean, weights @ (y - mean) ** 2

    def restricted_deviance(sd: float) -> float:
        weights, _, squares = fitted(sd)
        return squares - np.log(weights).sum() + np.log(weights.sum())

    sd = _best_sd(restricted_deviance, np.ptp(y))
    weights, mean, squares = fitted(sd)
    return _summary(mean, max(1, squares / (len(y) - 1)) / weights.sum(), sd, len(y))


def pool_sources(
    values: ArrayLike, errors: ArrayLike, sources: ArrayLike, equal: bool = False
) -> Pooled:
    """As `pool`, for cohorts of which some share a source. Each source counts once.

    A source's cohorts are first averaged by their precision. If they disagree by more than their
    errors allow, the average's error grows in proportion (the Birge ratio).

    Args:
        values: Each cohort's estimate.
        errors: Their standard errors.
        sources: The name of each cohort's source.
        equal: Ignore the errors, and take the plain mean of the sources with Student's interval.
            The SD then includes their sampling error.
    """
    cohorts = pd.DataFrame({"value": np.asarray(values, float), "error": np.asarray(errors, float)})
    if not equal and (cohorts["error"] <= 0).any():
        raise Refusal("To be pooled, each estimate needs a standard error above zero.")
    combined = []
    for _, own in cohorts.assign(source=np.asarray(sources)).dropna().groupby("source"):
        weights = np.ones(len(own)) if equal else own["error"].to_numpy() ** -2
        mean = np.average(own["value"], weights=weights)
        scatter = weights @ (own["value"] - mean) ** 2 / max(len(own) - 1, 1)
        combined.append((mean, np.sqrt(max(1, scatter) / weights.sum())))
    means, spreads = np.reshape(combined, (-1, 2)).T
    if equal and len(means) > 1:
        sd = means.std(ddof=1)
        return _summary(means.mean(), sd**2 / len(means), sd, len(means))
    return pool(means, spreads)


def pool_intercepts(
    y: np.ndarray, log_odds: np.ndarray, group: np.ndarray, patient: np.ndarray
) -> Pooled:
    """Groups' calibration intercepts, by one logistic model with a random intercept.

    A group with no events has no estimate of its own to pool, yet leaving it out would raise the
    average and shrink the SD. Here it counts. The likelihood is restricted as in REML, and
    discounted for patients who have several rows.
    """
    group, labels = pd.factorize(group)
    if len(labels) < 2 or np.ptp(y) == 0:
        return _too_few(len(labels))
    model = _RandomIntercept.of(y, log_odds, group)
    shifts, _ = model.modes(0, _WIDEST_LOG_ODDS)
    residual = y - expit(log_odds + shifts[group])
    by_patient = pd.Series(residual).groupby([group, patient]).sum().to_numpy()
    discount = max(1, by_patient @ by_patient / (residual @ residual))
    model = model._replace(rows=model.rows / discount, events=model.events / discount)

    def restricted_deviance(sd: float) -> float:
        _, information, likelihood = model.fitted(sd)
        return np.log(information) - 2 * likelihood

    sd = _best_sd(restricted_deviance, _WIDEST_LOG_ODDS)
    mean, information, _ = model.fitted(sd)
    return _summary(mean, 1 / information, sd, len(labels))


class _RandomIntercept(NamedTuple):
    """Rows of one group with nearly the same log odds are one cell, so size costs no time."""

    starts: np.ndarray
    group: np.ndarray
    log_odds: np.ndarray
    rows: np.ndarray
    events: np.ndarray

    @classmethod
    def of(cls, y: np.ndarray, log_odds: np.ndarray, group: np.ndarray) -> _RandomIntercept:
        table = pd.DataFrame({"log_odds": log_odds, "rows": 1.0, "events": y})
        cells = table.groupby([group, np.round(log_odds * 10)]).sum()
        own = cells.index.get_level_values(0).to_numpy()
        totals, rows, events = cells.to_numpy().T
        return cls(np.unique(own, return_index=True)[1], own, totals / rows, rows, events)

    def modes(self, mean: float, sd: float) -> tuple[np.ndarray, np.ndarray]:
        """Each group's likeliest intercept, and the information that its own rows hold there."""
        shifts = np.full(len(self.starts), float(mean))
        for attempt in range(200):
            risk = expit(self.log_odds + shifts[self.group])
            information = self._totals(self.rows * risk * (1 - risk))
            slope = self._totals(self.events - self.rows * risk) - (shifts - mean) / sd**2
            step = slope / (information + 1 / sd**2)
            if np.abs(step).max() < 1e-7:
                break
            shifts += _shortened(step, attempt)
        return shifts, information

    def fitted(self, sd: float) -> tuple[float, float, float]:
        """The best mean at this SD, its information, and the log likelihood by adaptive quadrature."""
        mean, sd = 0.0, max(sd, 1e-4)
        for attempt in range(200):
            shifts, own = self.modes(mean, sd)
            width = 1 / np.sqrt(own + 1 / sd**2)
            points = shifts + np.outer(_NODES, width)
            linear = self.log_odds + points[:, self.group]
            logs = self._totals(self.events * linear - self.rows * np.logaddexp(0, linear))
            logs += (_NODES[:, None] ** 2 - ((points - mean) / sd) ** 2) / 2
            logs += np.log(np.outer(_NODE_WEIGHTS, width / sd))
            likelihoods = logsumexp(logs, axis=0)
            slopes = self._totals(self.events - self.rows * expit(linear))
            information = (own / (1 + own * sd**2)).sum()
            step = (np.exp(logs - likelihoods) * slopes).sum() / information
            if abs(step) < 1e-5:
                break
            mean += _shortened(step, attempt)
        return mean, information, likelihoods.sum()

    def _totals(self, by_cell: np.ndarray) -> np.ndarray:
        return np.add.reduceat(by_cell, self.starts, axis=-1)


def _shortened(step: np.ndarray, attempt: int) -> np.ndarray:
    """Newton's steps overshoot where risks are near 0 or 1. A falling limit keeps them from cycling."""
    return np.clip(step, -(limit := 0.97**attempt), limit)


def _best_sd(deviance: Callable[[float], float], widest: float) -> float:
    """The deviance can dip twice, so a coarse search finds the deeper dip first."""
    grid = np.r_[0, widest * np.geomspace(0.005, 1, 10)]
    best = int(np.argmin([deviance(sd) for sd in grid]))
    bounds = grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)]
    return float(minimize_scalar(deviance, bounds=bounds, options={"xatol": 1e-6 * widest}).x)


def _summary(mean: float, variance: float, sd: float, groups: int) -> Pooled:
    def within(spread: float, freedom: int) -> Estimate:
        half = stats.t.ppf(0.975, freedom) * np.sqrt(spread)
        return Estimate(float(mean), float(mean - half), float(mean + half))

    new = within(variance + sd**2, groups - 2) if groups > 2 else Estimate(np.nan)
    return Pooled(within(variance, groups - 1), new, sd, groups)


def _too_few(groups: int) -> Pooled:
    return Pooled(Estimate(np.nan), Estimate(np.nan), np.nan, groups)
