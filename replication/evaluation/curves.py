"""Points for ROC, precision-recall and calibration plots, none of which marks a single patient."""

import numpy as np
import pandas as pd

from replication.evaluation.intervals import Z


def merge_bins(counts: np.ndarray, min_cell: int) -> np.ndarray:
    """A group for each bin (row), so that neighbours add up to `min_cell` in every column."""
    group, closed, waiting = [], 0, 0 * counts[0]
    for own in counts:
        group.append(closed)
        waiting = waiting + own
        if np.min(waiting) >= min_cell:
            closed, waiting = closed + 1, 0 * waiting
    return np.minimum(group, max(closed - 1, 0))


def risk_groups(predictions: pd.DataFrame, n_groups: int, min_cell: int) -> pd.DataFrame:
    """Rows, events and mean prediction in groups of rising prediction, for one model.

    Groups start as equal shares, and merge until each has `min_cell` rows with the event and
    as many without. Tied predictions stay together.
    """
    share = np.ceil(predictions["prediction"].rank(method="max", pct=True) * n_groups - 1e-9)
    totals = predictions.groupby(share).agg(
        rows=("y", "size"), events=("y", "sum"), predicted=("prediction", "sum")
    )
    counts = np.column_stack([totals["events"], totals["rows"] - totals["events"]])
    merged = totals.groupby(merge_bins(counts, min_cell)).sum()
    return merged.assign(predicted=merged["predicted"] / merged["rows"])


def ranking_curve(predictions: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    """What is found as the threshold falls through the groups."""
    found = risk_groups(predictions, 100, min_cell)[::-1].cumsum()
    false_alarms = found["rows"] - found["events"]
    return pd.DataFrame(
        {
            "sensitivity": found["events"] / found["events"].iloc[-1],
            "false_positive_rate": false_alarms / false_alarms.iloc[-1],
            "precision": found["events"] / found["rows"],
        }
    )


def calibration_points(predictions: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    """Observed against predicted risk by tenths, with Wilson's interval."""
    groups = risk_groups(predictions, 10, min_cell)
    n, observed = groups["rows"], groups["events"] / groups["rows"]
    centre = (observed + Z**2 / (2 * n)) / (1 + Z**2 / n)
    half = Z * np.sqrt(observed * (1 - observed) / n + Z**2 / (4 * n**2)) / (1 + Z**2 / n)
    return groups.assign(observed=observed, low=centre - half, high=centre + half)


def _merged_counts(
    predictions: pd.DataFrame, cuts: np.ndarray, min_cell: int
) -> tuple[np.ndarray, np.ndarray]:
    """The cuts that survive merging, and the rows without and with the event between them."""
    place = np.searchsorted(cuts, predictions["prediction"], side="right")
    counts = np.bincount(
        2 * place + predictions["y"].astype(int), minlength=2 * len(cuts) + 2
    ).reshape(-1, 2)
    changes = np.flatnonzero(np.diff(merge_bins(counts, min_cell)))
    return cuts[changes], np.add.reduceat(counts, np.r_[0, changes + 1])


def risk_histogram(predictions: pd.DataFrame, min_cell: int) -> tuple[np.ndarray, np.ndarray]:
    cuts, counts = _merged_counts(predictions, np.linspace(0, 1, 51)[1:-1], min_cell)
    return np.r_[0, cuts, 1], counts


def decision_curve(predictions: pd.DataFrame, thresholds: np.ndarray, min_cell: int) -> pd.Series:
    """Net benefit (Vickers and Elkin, 2006) of acting at or above each threshold that may be shown."""
    cuts, counts = _merged_counts(predictions, thresholds, min_cell)
    false_alarms, found = counts[::-1].cumsum(axis=0)[::-1][1:].T / len(predictions)
    return pd.Series(found - false_alarms * cuts / (1 - cuts), cuts)
