"""Measures of held-out predictions, each defined once, for any weighting of the rows.

A fold weights its rows equally, a bootstrap resample by how often each was drawn, and a censored
cohort by the inverse chance of follow-up.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

from replication.compiling import compiled
from replication.errors import Refusal, suggestion

# From weights, with a row for each resample, to each resample's score.
WeightedScore = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Metric:
    """`prepare` takes outcomes and predictions, and does once whatever all resamples share."""

    prepare: Callable[[np.ndarray, np.ndarray], WeightedScore]
    bounds: tuple[float, float] = (-np.inf, np.inf)
    lower_is_better: bool = False

    def __call__(self, y: np.ndarray, prediction: np.ndarray) -> float:
        y, prediction = np.asarray(y, float), np.asarray(prediction, float)
        with np.errstate(divide="ignore", invalid="ignore"):
            return float(self.prepare(y, prediction)(np.ones((1, len(y)), np.int32))[0])


class Confusion(NamedTuple):
    """The four counts, or shares, behind every measure of a yes/no call."""

    tp: Any
    fp: Any
    fn: Any
    tn: Any

    @property
    def accuracy(self) -> Any:
        return (self.tp + self.tn) / sum(self)

    @property
    def sensitivity(self) -> Any:
        return self.tp / (self.tp + self.fn)

    @property
    def specificity(self) -> Any:
        return self.tn / (self.tn + self.fp)

    @property
    def ppv(self) -> Any:
        return self.tp / (self.tp + self.fp)

    @property
    def npv(self) -> Any:
        return self.tn / (self.tn + self.fn)

    @property
    def flagged(self) -> Any:
        return (self.tp + self.fp) / sum(self)

    @property
    def f1(self) -> Any:
        """Of the event class alone."""
        return 2 * self.tp / (2 * self.tp + self.fp + self.fn)

    @property
    def f1_macro(self) -> Any:
        """The mean of both classes' F1, which the easy majority class pulls up."""
        return (self.f1 + Confusion(*reversed(self)).f1) / 2

    def net_benefit(self, threshold: Any) -> Any:
        """Events found for each patient, less the false alarms weighted by the threshold's odds."""
        return (self.tp - self.fp * threshold / (1 - threshold)) / sum(self)


class Call(NamedTuple):
    """One measure of calling the event wherever its risk is at the threshold or above."""

    measure: str
    threshold: float

    def cells(self, y: np.ndarray, risk: np.ndarray) -> np.ndarray:
        """Each row's place among the fields of a `Confusion`."""
        if not np.isin(y, (0, 1)).all():
            raise Refusal(f"The metric {self.measure!r} needs an outcome `y` of 0 or 1.")
        return 2 * (risk < self.threshold) + (y == 0)

    def of(self, counts: np.ndarray) -> np.ndarray:
        """The measure, from four counts or from rows of four."""
        table = Confusion(*counts.T)
        with np.errstate(divide="ignore", invalid="ignore"):
            if self.measure == "net_benefit":
                return table.net_benefit(self.threshold)
            return getattr(table, self.measure)

    def prepare(self, y: np.ndarray, risk: np.ndarray) -> WeightedScore:
        membership = np.eye(4)[self.cells(y, risk)]
        return lambda weights: self.of(weights @ membership)


def _auroc(y: np.ndarray, score: np.ndarray) -> WeightedScore:
    """The chance that a patient with the event outranks one without. Ties count half."""
    negatives, positives = np.flatnonzero(y == 0), np.flatnonzero(y == 1)
    negatives = negatives[score[negatives].argsort()]
    below, through = (
        np.searchsorted(score[negatives], score[positives], side) for side in ("left", "right")
    )
    places = [part.astype(np.uint32) for part in (negatives, positives, below, through)]
    return lambda weights: _share_of_pairs_won(weights, *places)


@compiled(nogil=True, error_model="numpy")
def _share_of_pairs_won(
    weights: np.ndarray,
    negatives: np.ndarray,
    positives: np.ndarray,
    below: np.ndarray,
    through: np.ndarray,
) -> np.ndarray:
    """`negatives` is in order of score. Event i outranks the first below[i], and ties to through[i]."""
    areas, lower = np.empty(len(weights)), np.zeros(len(negatives) + 1, weights.dtype)
    for resample, weight in enumerate(weights):
        total = lower[0]
        for i in range(len(negatives)):
            total += weight[negatives[i]]
            lower[i + 1] = total
        wins, events = 0.0, 0.0
        for i in range(len(positives)):
            wins += float(weight[positives[i]]) * (lower[below[i]] + lower[through[i]])
            events += weight[positives[i]]
        areas[resample] = wins / (2 * events * total)
    return areas


def _auprc(y: np.ndarray, score: np.ndarray) -> WeightedScore:
    """The step-wise area under the precision-recall curve: joining its points by lines flatters."""

    def area(weight: np.ndarray) -> float:
        return average_precision_score(y, score, sample_weight=weight) if weight @ y else np.nan

    return lambda weights: np.array([area(weight) for weight in weights])


def _mean(values: np.ndarray) -> WeightedScore:
    return lambda weights: weights @ values / weights.sum(axis=-1)


def _root_mean_square(errors: np.ndarray) -> WeightedScore:
    mean_square = _mean(errors**2)
    return lambda weights: np.sqrt(mean_square(weights))


def _r2(y: np.ndarray, prediction: np.ndarray) -> WeightedScore:
    """The share of the test rows' variance that is explained. Worse than their mean is negative."""
    error, square, mean = _mean((y - prediction) ** 2), _mean(y * y), _mean(y)
    return lambda weights: 1 - error(weights) / (square(weights) - mean(weights) ** 2)


def _observed_to_expected(y: np.ndarray, prediction: np.ndarray) -> WeightedScore:
    return lambda weights: (weights @ y) / (weights @ prediction)


def _log_errors(days: np.ndarray, prediction: np.ndarray) -> np.ndarray:
    return np.log1p(days) - np.log1p(prediction)


def _median(values: np.ndarray) -> WeightedScore:
    order = values.argsort()

    def median(weights: np.ndarray) -> np.ndarray:
        passed = weights[:, order].cumsum(axis=1)
        half = passed[:, -1:] / 2
        lower, upper = (passed >= half).argmax(axis=1), (passed > half).argmax(axis=1)
        return (values[order[lower]] + values[order[upper]]) / 2

    return median


_SHARE, _POSITIVE = (0.0, 1.0), (0.0, np.inf)
THRESHOLD_MEASURES = ("flagged", "sensitivity", "specificity", "ppv", "npv", "net_benefit")
# With no threshold in its name, a call is made as scikit-learn makes it: above one half, not at it.
_CALLS_AT_HALF = {
    measure: Call(measure, np.nextafter(0.5, 1))
    for measure in ("accuracy", "sensitivity", "specificity", "f1", "f1_macro")
}
METRICS: dict[str, Metric] = {
    "auroc": Metric(_auroc, _SHARE),
    "auprc": Metric(_auprc, _SHARE),
    "brier": Metric(lambda y, p: _mean((y - p) ** 2), _SHARE, lower_is_better=True),
    **{name: Metric(call.prepare, _SHARE) for name, call in _CALLS_AT_HALF.items()},
    "r2": Metric(_r2, (-np.inf, 1.0)),
    "mae": Metric(lambda y, p: _mean(np.abs(y - p)), _POSITIVE, lower_is_better=True),
    "median_error": Metric(lambda y, p: _median(np.abs(y - p)), _POSITIVE, lower_is_better=True),
    "rmse": Metric(lambda y, p: _root_mean_square(y - p), _POSITIVE, lower_is_better=True),
    "rmsle": Metric(
        lambda y, p: _root_mean_square(_log_errors(y, p)), _POSITIVE, lower_is_better=True
    ),
    "mean_log_error": Metric(lambda y, p: _mean(_log_errors(y, p))),
    "observed_to_expected": Metric(_observed_to_expected, _POSITIVE),
    "mean_observed": Metric(lambda y, _: _mean(y)),
    "mean_predicted": Metric(lambda _, p: _mean(p)),
}


def call_named(name: str) -> Call | None:
    """The call behind a name such as "ppv:0.2" or "accuracy". None for any other kind of metric."""
    measure, colon, text = name.partition(":")
    if not colon and (name in _CALLS_AT_HALF or name not in THRESHOLD_MEASURES):
        return _CALLS_AT_HALF.get(name)
    if measure not in THRESHOLD_MEASURES:
        hint = suggestion(measure, THRESHOLD_MEASURES)
        raise Refusal(f"There is no metric {measure!r} that takes a threshold. {hint}")
    threshold = float(pd.to_numeric(text, errors="coerce"))
    if not 0 < threshold < 1:
        raise Refusal(f"The metric {name!r} needs a risk between 0 and 1, as in '{measure}:0.2'.")
    # Python's own reading is exact to the last digit, which decides a tie with the threshold.
    return Call(measure, float(text))


def metric_named(name: str) -> Metric:
    """One of `METRICS`, or a measure at the threshold in its name."""
    if name in METRICS:
        return METRICS[name]
    if call := call_named(name):
        return Metric(call.prepare, (-np.inf, 1.0) if call.measure == "net_benefit" else _SHARE)
    raise Refusal(f"There is no metric {name!r}. {suggestion(name, METRICS)}")


def support(y: np.ndarray, patient: np.ndarray) -> int:
    """The smallest count of patients, other than zero, that a score of these rows rests on."""
    groups = [patient[y == 0], patient[y == 1]] if np.isin(y, (0, 1)).all() else [patient]
    return min(len(pd.unique(group)) for group in groups if len(group))
