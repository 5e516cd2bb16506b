"""Measures of held-out predictions. Each takes the outcomes, then the predictions."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata
from sklearn.metrics import average_precision_score

Metric = Callable[[np.ndarray, np.ndarray], float]


def auroc(y: np.ndarray, score: np.ndarray) -> float:
    """The chance that a patient with the event outranks one without. Ties count half."""
    events = y.sum()
    pairs = events * (len(y) - events)
    return float((rankdata(score) @ y - events * (events + 1) / 2) / pairs) if pairs else np.nan


def _mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return weights @ values / weights.sum(axis=-1)


def squared_error(y: np.ndarray, prediction: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Of risks, this is the Brier score. Lower is better."""
    return _mean((y - prediction) ** 2, weights)


def r2(y: np.ndarray, prediction: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The share of the test rows' variance that is explained. Worse than their mean is negative."""
    return 1 - squared_error(y, prediction, weights) / (
        _mean(y * y, weights) - _mean(y, weights) ** 2
    )


def rmsle(y: np.ndarray, days: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The root mean squared error of log(1 + days). Lower is better."""
    return np.sqrt(squared_error(np.log1p(y), np.log1p(days), weights))


# These take a vector of weights, or a matrix with one resample a row.
WEIGHTED: dict[str, Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]] = {
    "brier": squared_error,
    "r2": r2,
    "rmsle": rmsle,
    "rmse": lambda y, prediction, weights: np.sqrt(squared_error(y, prediction, weights)),
    "mae": lambda y, prediction, weights: _mean(np.abs(y - prediction), weights),
    "observed_to_expected": lambda y, prediction, weights: (weights @ y) / (weights @ prediction),
    "mean_log_error": lambda y, days, weights: _mean(np.log1p(y) - np.log1p(days), weights),
    "mean_observed": lambda y, _, weights: _mean(y, weights),
    "mean_predicted": lambda _, prediction, weights: _mean(prediction, weights),
}


def _unweighted(measure: str) -> Metric:
    return lambda y, prediction: float(WEIGHTED[measure](y, prediction, np.ones(len(y))))


class Confusion(NamedTuple):
    """The four counts, or shares, behind every measure of a yes/no call."""

    tp: float
    fp: float
    fn: float
    tn: float

    @classmethod
    def at_half(cls, y: np.ndarray, risk: np.ndarray) -> "Confusion":
        tn, fp, fn, tp = np.bincount((2 * y + (risk > 0.5)).astype(int), minlength=4)
        return cls(tp, fp, fn, tn)

    @property
    def accuracy(self) -> float:
        return (self.tp + self.tn) / sum(self)

    @property
    def sensitivity(self) -> float:
        return self.tp / (self.tp + self.fn)

    @property
    def specificity(self) -> float:
        return self.tn / (self.tn + self.fp)

    @property
    def f1(self) -> float:
        """Of the event class alone."""
        return 2 * self.tp / (2 * self.tp + self.fp + self.fn)

    @property
    def f1_macro(self) -> float:
        """The mean of both classes' F1, which the easy majority class pulls up."""
        return (self.f1 + Confusion(*reversed(self)).f1) / 2


def _of_calls(measure: str) -> Metric:
    return lambda y, risk: getattr(Confusion.at_half(y, risk), measure)


CALL_METRICS = ("accuracy", "sensitivity", "specificity", "f1", "f1_macro")
METRICS: dict[str, Metric] = {
    "auroc": auroc,
    # The step-wise area: joining the points by lines flatters.
    "auprc": average_precision_score,
    **{measure: _unweighted(measure) for measure in WEIGHTED},
    **{measure: _of_calls(measure) for measure in CALL_METRICS},
}


def support(metric: str, y: np.ndarray, prediction: np.ndarray, patient: np.ndarray) -> int:
    """The smallest count of patients, other than zero, that a metric's value could give away."""
    if metric in CALL_METRICS:
        counts = list(Confusion.at_half(y, prediction))
    elif np.isin(y, (0, 1)).all():
        counts = [len(np.unique(patient[y == outcome])) for outcome in (0, 1)]
    else:
        counts = [len(np.unique(patient))]
    return int(min(count for count in counts if count))
