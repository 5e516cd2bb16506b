"""Intervals without resampling, for predictions that are fixed: from each row's pull on a score.

A score's variance is that of its rows' influences, summed by patient. For the AUROC that is the
method of DeLong et al. (1988), as Obuchowski (1997) extends it to patients with several rows.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from replication.evaluation.intervals import Estimate
from replication.extracts.values import is_flag
from replication.models.logistic import log_odds

# For an event, these lie between 0 and 1.
_SHARES = ("auroc", "brier", "mean_observed", "mean_predicted")


class Influence(NamedTuple):
    """A score, and how far each row moves it. These add up to zero."""

    value: float
    rows: np.ndarray

    def minus(self, other: Influence) -> Influence:
        """The paired difference of two scores on the same rows."""
        return Influence(self.value - other.value, self.rows - other.rows)

    def error(self, patient: np.ndarray) -> float:
        sums = np.bincount(pd.factorize(patient)[0], self.rows)
        return float(np.sqrt(len(sums) * sums.var(ddof=1))) if len(sums) > 1 else np.nan


def _mean(values: np.ndarray) -> Influence:
    return Influence(values.mean(), (values - values.mean()) / len(values))


def _ratio(above: Influence, below: Influence) -> Influence:
    ratio = above.value / below.value
    return Influence(ratio, (above.rows - ratio * below.rows) / below.value)


def _root(square: Influence) -> Influence:
    return Influence(np.sqrt(square.value), square.rows / (2 * np.sqrt(square.value)))


def _auroc(y: np.ndarray, risk: np.ndarray) -> Influence:
    event, rows = y == 1, np.zeros(len(y))
    if event.all() or not event.any():
        return Influence(np.nan, rows)
    distinct, place = np.unique(risk, return_inverse=True)

    def share_below(kind: np.ndarray) -> np.ndarray:
        """For each row of the other kind. Ties count half."""
        counts = np.bincount(place[kind], minlength=len(distinct))
        return (counts.cumsum() - counts / 2)[place[~kind]] / kind.sum()

    beats, beaten = _mean(share_below(~event)), _mean(1 - share_below(event))
    rows[event], rows[~event] = beats.rows, beaten.rows
    return Influence(beats.value, rows)


def _log_errors(days: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    return np.log1p(days) - np.log1p(predicted)


def _log_loss(y: np.ndarray, risk: np.ndarray) -> Influence:
    return _mean(np.logaddexp(0, (1 - 2 * y) * log_odds(risk)))


def _r2(y: np.ndarray, predicted: np.ndarray) -> Influence:
    left = _ratio(_mean((y - predicted) ** 2), _mean((y - y.mean()) ** 2))
    return Influence(1 - left.value, -left.rows)


INFLUENCES: dict[str, Callable[[np.ndarray, np.ndarray], Influence]] = {
    "auroc": _auroc,
    "brier": lambda y, p: _mean((y - p) ** 2),
    "log_loss": _log_loss,
    "mean_observed": lambda y, _: _mean(y),
    "mean_predicted": lambda _, p: _mean(p),
    "observed_to_expected": lambda y, p: _ratio(_mean(y), _mean(p)),
    "mae": lambda y, p: _mean(np.abs(y - p)),
    "rmsle": lambda y, p: _root(_mean(_log_errors(y, p) ** 2)),
    "mean_log_error": lambda y, p: _mean(_log_errors(y, p)),
    "r2": _r2,
}


def influence(metric: str, rows: pd.DataFrame) -> Influence:
    """Of one model's predictions."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return INFLUENCES[metric](rows["y"].to_numpy(float), rows["prediction"].to_numpy(float))


def estimate(metric: str, rows: pd.DataFrame) -> Estimate:
    """With its interval made on a scale that keeps it within the metric's bounds."""
    found = influence(metric, rows)
    value, error = found.value, found.error(rows["patient"].to_numpy())
    if not error > 0:
        return Estimate(float(value))
    if metric == "mean_log_error":
        return Estimate.wald(value, error)
    if metric == "r2":
        limits = 1 - np.exp(Estimate.wald(np.log(1 - value), error / (1 - value))[:0:-1])
    elif metric in _SHARES and is_flag(rows["y"]):
        limits = expit(Estimate.wald(logit(value), error / (value * (1 - value)))[1:])
    else:
        limits = np.exp(Estimate.wald(np.log(value), error / value)[1:])
    return Estimate(float(value), *map(float, limits))
