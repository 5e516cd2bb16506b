"""The 2×2 tables that could lie behind some printed measures.

Every measure rises with the true positives and with the true negatives. So for each count of
true positives, the true negatives that fit a figure are one run, whose ends bisection finds.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from replication.auditing.printed import Range
from replication.evaluation.intervals import Estimate
from replication.evaluation.metrics import Confusion

Run = tuple[np.ndarray, np.ndarray]


def _weighted_f1(table: Confusion) -> np.ndarray:
    rate = (table.tp + table.fn) / sum(table)
    return rate * table.f1 + (1 - rate) * Confusion(*reversed(table)).f1


MEASURES: dict[str, Callable[[Confusion], np.ndarray]] = {
    "sensitivity": lambda table: table.sensitivity,
    "specificity": lambda table: table.specificity,
    "accuracy": lambda table: table.accuracy,
    "ppv": lambda table: table.ppv,
    "npv": lambda table: table.npv,
    "balanced_accuracy": lambda table: (table.sensitivity + table.specificity) / 2,
    "f1": lambda table: table.f1,
    "f1_macro": lambda table: table.f1_macro,
    "f1_weighted": _weighted_f1,
    "f1_others": lambda table: Confusion(*reversed(table)).f1,
    # The least and the most area under an ROC curve that passes through the table's point.
    "least_auroc": lambda table: table.sensitivity * table.specificity,
    "most_auroc": lambda table: 1 - (1 - table.sensitivity) * (1 - table.specificity),
}
# Where each fold picks its own threshold, those that flag fewest have the highest PPV. So a mean
# drifts from the pooled value, by up to this much over the root of a fold's rarer outcomes.
_DRIFT = dict.fromkeys(["ppv", "npv", "least_auroc", "most_auroc"], 0.8)
_DRIFT |= {"f1": 0.5, "f1_others": 0.5, "f1_weighted": 0.4, "f1_macro": 0.3}
# Beyond these, neighbouring counts are tried together, which can only let more figures pass.
_MOST_EVENT_COUNTS, _MOST_CANDIDATES = 200, 20_000


def fold_slack(folds: int) -> float:
    """How many patients in a cell a mean over folds may lie from the table of all folds pooled.

    The gap is the covariance of a measure with its denominator over folds, divided by the
    denominator's mean. By chance both vary so that the gap is a few patients at any size.
    """
    return 0 if folds == 1 else 5 + folds / 2


@dataclass(frozen=True)
class Tables:
    """Every table of these patients, with from `events[0]` to `events[1]` events."""

    patients: int
    events: tuple[int, int]
    folds: int = 1
    own_thresholds: bool = False

    @cached_property
    def _candidates(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
        """Each one's events, its fewest and most true positives, and how far events may be off."""
        events = np.unique(np.linspace(*self.events, _MOST_EVENT_COUNTS).round())
        step = np.ceil((events + 1).sum() / _MOST_CANDIDATES)
        starts = [np.arange(0, count + 1, step) for count in events]
        each, fewest = np.repeat(events, list(map(len, starts))), np.concatenate(starts)
        skipped = int(np.diff(events).max(initial=1)) // 2
        return each, fewest, np.minimum(fewest + step - 1, each), skipped

    @property
    def everything(self) -> Run:
        others = self.patients - self._candidates[0]
        return np.zeros_like(others), others

    def _measure(self, name: str, tn: np.ndarray, side: int) -> np.ndarray:
        """At its lowest if `side` is -1, at its highest if 1, and as pooled if 0."""
        events, fewest, most, skipped = self._candidates
        averaged = self.folds > 1
        # Folds are all but equal in size, and that is accuracy's denominator.
        slack = side * (skipped + (averaged if name == "accuracy" else fold_slack(self.folds)))
        others = self.patients - events
        tp = np.clip((most if side > 0 else fewest) + slack, 0, events)
        tn = np.clip(tn + slack, 0, others)
        with np.errstate(invalid="ignore"):
            value = MEASURES[name](Confusion(tp, others - tn, events - tp, tn))
        # Software prints a predictive value of nobody as 0 or as 1.
        value = np.nan_to_num(value, nan=side > 0)
        if averaged and self.own_thresholds:
            value += side * _DRIFT.get(name, 0) * np.sqrt(self.folds / np.minimum(events, others))
        return value

    def fitting(self, name: str, printed: Range) -> Run:
        """For each candidate, the fewest and most true negatives at which a measure can be so."""
        return (
            self._first(lambda tn: self._measure(name, tn, 1) >= printed[0]),
            self._first(lambda tn: self._measure(name, tn, -1) > printed[1]) - 1,
        )

    def _first(self, reached: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        low, high = self.everything[0], self.everything[1] + 1
        while (unsettled := low < high).any():
            middle = (low + high) // 2
            there = reached(middle)
            low = np.where(unsettled & ~there, middle + 1, low)
            high = np.where(unsettled & there, middle, high)
        return low

    def common(self, runs: Iterable[Run]) -> Run | None:
        """The tables that are in all these runs, if there are any."""
        lows, highs = zip(self.everything, *runs, strict=True)
        low, high = np.max(lows, axis=0), np.min(highs, axis=0)
        return (low, high) if (low <= high).any() else None

    def span(self, name: str, run: Run) -> Estimate:
        """A measure's middle value among some tables, and the least and most that it can be."""
        low, high = run
        some = low <= high
        least, most = self._measure(name, low, -1)[some], self._measure(name, high, 1)[some]
        middle = np.median(self._measure(name, (low + high) // 2, 0)[some])
        return Estimate(*map(float, np.clip([middle, least.min(), most.max()], 0, 1)))
