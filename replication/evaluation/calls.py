"""Yes/no calls at a threshold of risk: their intervals, and the counts behind them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from statsmodels.stats.proportion import proportion_confint

from replication.evaluation.intervals import Estimate, Z
from replication.evaluation.metrics import THRESHOLD_MEASURES, Call

# For each measure, the cell in which it counts true and false positives, and false and true negatives.
_PLACES = {
    "flagged": (0, 0, 2, 2),
    "accuracy": (0, 1, 1, 0),
    "sensitivity": (0, -1, 2, -1),
    "specificity": (-1, 1, -1, 3),
    "ppv": (0, 1, -1, -1),
    "npv": (-1, -1, 2, 3),
    "net_benefit": (0, 1, 2, 2),
}


def at_thresholds(thresholds: Iterable[float]) -> list[str]:
    """The names of all six measures at each threshold, for `score`.

    Args:
        thresholds: Risks between 0 and 1. A patient is flagged at the threshold or above it.
    """
    cuts = sorted({float(threshold) for threshold in thresholds})
    return [f"{measure}:{cut}" for cut in cuts for measure in THRESHOLD_MEASURES]


def pooled_estimate(call: Call, predictions: pd.DataFrame) -> Estimate:
    """A call's measure on all of one model's rows, with its variance by leaving out each patient.

    A share gets Wilson's interval, on as many independent patients as would give that variance.
    Net benefit gets Wald's.
    """
    cells = _cells_by_patient(call, predictions)
    return _estimate(call, cells, np.ones(len(cells)))


def _estimate(call: Call, cells: np.ndarray, copies: np.ndarray) -> Estimate:
    """`cells` has four counts for each kind of patient, of whom there are so many `copies`."""
    total = copies @ cells
    value, without_each = float(call.of(total)), call.of(total - cells)
    squares = (without_each - np.average(without_each, weights=copies)) ** 2
    variance = (copies.sum() - 1) * np.average(squares, weights=copies)
    if np.isnan(variance):
        return Estimate(value)
    if call.measure == "net_benefit" or not 0 < value < 1 or variance == 0:
        found = Estimate.wald(value, np.sqrt(variance))
    else:
        n = value * (1 - value) / variance
        found = Estimate(value, *proportion_confint(value * n, n, method="wilson"))
    return widened(found, _reach(call, total, copies.sum()))


def reach_of_empty_cells(call: Call, predictions: pd.DataFrame) -> np.ndarray:
    """How far the measure would move if each empty cell held as many patients as it plausibly could.

    No resample ever fills such a cell. With Z² patients in it, a share is at Wilson's limit.
    """
    cells = _cells_by_patient(call, predictions)
    return _reach(call, cells.sum(axis=0), len(cells))


def widened(estimate: Estimate, moves: np.ndarray) -> Estimate:
    """With an interval that also holds the value after each of these moves."""
    limits = np.r_[estimate.low, estimate.high, estimate.value + moves]
    return Estimate(estimate.value, limits.min(), limits.max())


@dataclass(frozen=True)
class Cells:
    """The counts that a share is made of: rows and patients, in the order of a `Confusion`.

    Cells that the measure only adds up are merged, and those that it ignores are None.
    """

    call: Call
    rows: tuple[int | None, ...]
    patients: tuple[int, ...]

    @classmethod
    def of(cls, call: Call, predictions: pd.DataFrame) -> Cells:
        once = predictions.drop_duplicates("position") if "position" in predictions else predictions
        cell = call.cells(once["y"].to_numpy(), once["prediction"].to_numpy())
        places = _PLACES.get(call.measure, (0, 1, 2, 3))
        own = [once[np.take(places, cell) == place] for place in range(4)]
        sizes = [round(part["weight"].sum()) if "weight" in part else len(part) for part in own]
        rows = (size if place in places else None for place, size in enumerate(sizes))
        return cls(call, tuple(rows), tuple(part["patient"].nunique() for part in own))

    @property
    def support(self) -> int:
        return min(count for count in self.patients if count) if any(self.patients) else 0

    def estimate_from(
        self, rounded: Callable[[int, int], int | None], like: np.ndarray
    ) -> np.ndarray | None:
        """The share and its interval again, from `rounded` counts. It is None if any of those is.

        The interval is for independent rows, stretched as the estimate that it is `like` was.
        """
        counts = [
            0 if rows is None else rounded(rows, patients)
            for rows, patients in zip(self.rows, self.patients, strict=True)
        ]
        if None in counts:
            return None
        exact, fresh = (
            np.array(_estimate(self.call, np.eye(4)[np.flatnonzero(own)], own[own > 0]))
            for own in np.nan_to_num(np.array([self.rows, counts], float))
        )
        stretch = np.round((like[2] - like[1]) / (exact[2] - exact[1]), 1)
        return np.r_[fresh[0], np.minimum(fresh[0] + stretch * (fresh[1:] - fresh[0]), 1)]


def _cells_by_patient(call: Call, predictions: pd.DataFrame) -> np.ndarray:
    patient, labels = pd.factorize(predictions["patient"], use_na_sentinel=False)
    cell = call.cells(predictions["y"].to_numpy(), predictions["prediction"].to_numpy())
    return np.bincount(4 * patient + cell, predictions.get("weight"), 4 * len(labels)).reshape(
        -1, 4
    )


def _reach(call: Call, total: np.ndarray, patients: float) -> np.ndarray:
    filled = total + np.eye(4)[total == 0] * Z**2 * total.sum() / patients
    return call.of(filled) - call.of(total)
