"""Points for ROC, precision-recall and calibration plots, none of which marks a single patient."""

import numpy as np
import pandas as pd

from replication.evaluation.intervals import Z


def risk_groups(predictions: pd.DataFrame, n_groups: int, min_cell: int) -> pd.DataFrame:
    """Rows, events and mean prediction in groups of rising prediction, for one model.

    Groups start as equal shares, and merge until each has `min_cell` rows with the event and
    as many without. Tied predictions stay together.
    """
    share = np.ceil(predictions["prediction"].rank(method="max", pct=True) * n_groups - 1e-9)
    totals = predictions.groupby(share).agg(
        rows=("y", "size"), events=("y", "sum"), predicted=("prediction", "sum")
    )
    group, closed, waiting = [], 0, np.zeros(2)
    for rows, events in zip(totals["rows"], totals["events"], strict=True):
        group.append(closed)
        waiting += (events, rows - events)
        if waiting.min() >= min_cell:
            closed, waiting = closed + 1, np.zeros(2)
    merged = totals.groupby(np.minimum(group, max(closed - 1, 0))).sum()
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
