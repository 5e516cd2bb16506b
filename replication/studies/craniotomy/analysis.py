"""The numbers behind the study's figures: lift, partial dependence, scales and hospitals."""

from typing import Any

import numpy as np
import pandas as pd

from replication.evaluation.bootstrap import summarise_test
from replication.evaluation.importance import partial_dependence
from replication.evaluation.intervals import Estimate, result_rows
from replication.extracts.cohort import Cohort
from replication.extracts.values import is_flag, is_label
from replication.models import StayScales
from replication.report.cohort_tables import OTHER, shown_levels
from replication.report.privacy import cells_to_hide


def lift(predictions: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    """Rows for the results table: mean predicted and observed stays, by tenth of prediction."""
    n_bins = int(np.clip(predictions["patient"].nunique() // (2 * min_cell), 1, 10))
    tenth = np.ceil(predictions["prediction"].rank(method="first", pct=True) * n_bins - 1e-9)
    rows = pd.concat(
        summarise_test(part, ["mean_predicted", "mean_observed"]).assign(
            subgroup=f"group {number:.0f} of {n_bins}"
        )
        for number, part in predictions.groupby(tenth)
    )
    # The groups are made from the predictions, so those have no interval to speak of.
    rows.loc[rows["metric"] == "mean_predicted", ["low", "high"]] = np.nan
    return rows


def dependence(
    model: Any, cohort: Cohort, variable: str, min_cell: int, rows: int = 2000
) -> pd.DataFrame:
    """For each level, or fifth of a number: its share of patients, and the mean prediction at it."""
    X, column = cohort.X, cohort.X[variable]
    if is_label(column) or is_flag(column):
        levels = shown_levels(column, min_cell, cohort.patient)
        values = column.groupby(levels, observed=True).first()
    else:
        levels = pd.qcut(column, 5, duplicates="drop") if column.nunique() > 5 else column
        values = column.groupby(levels, observed=True).mean()
    counts = levels.value_counts().reindex(values.index)
    shown = ~cells_to_hide(counts, min_cell) & (values.index != OTHER)
    sample = X.sample(min(rows, len(X)), random_state=0)
    means = (
        partial_dependence(model, sample, variable, list(values[shown]))
        if shown.any()
        else np.zeros(0)
    )
    names = (
        values.index[shown]
        if is_label(column) or is_flag(column)
        else values[shown].map("{:.3g}".format)
    )
    return pd.DataFrame({"share": counts[shown].to_numpy() / len(X), "value": means}, list(names))


def on_both_scales(predictions: pd.DataFrame, scales: StayScales) -> pd.DataFrame:
    """Rows for the results table: the typical stay, the bed-days and the interval, each on its own scale."""
    typical = predictions["prediction"]
    low, high = scales.interval(typical)
    covered = predictions.assign(y=1.0 * predictions["y"].between(low - 1e-9, high + 1e-9))
    parts = [
        summarise_test(predictions, ["rmsle", "mean_log_error"]),
        summarise_test(predictions, ["observed_to_expected"]).assign(metric="observed_to_typical"),
        summarise_test(
            predictions.assign(prediction=scales.expected(typical)), ["observed_to_expected"]
        ),
        summarise_test(covered, ["mean_observed"]).assign(metric="coverage_90"),
        summarise_test(predictions.assign(y=high - low), ["mean_observed"]).assign(
            metric="interval_days"
        ),
    ]
    return pd.concat(parts)


def by_hospital(
    predictions: pd.DataFrame, site: pd.Series, scales: StayScales
) -> tuple[pd.DataFrame, float]:
    """Each hospital's observed over expected bed-days, and the SD of that ratio for one admission."""
    expected = scales.expected(predictions["prediction"])
    spread = float(np.sqrt(np.mean((predictions["y"] - expected) ** 2)) / expected.mean())
    parts = predictions.assign(expected=expected).groupby(site[predictions["row"]].to_numpy())
    frames = []
    for hospital, part in parts:
        ratio = Estimate.wald(part["y"].sum() / part["expected"].sum(), spread / np.sqrt(len(part)))
        row = part["model"].iloc[0], "observed_to_expected", ratio, part["patient"].nunique()
        frames.append(result_rows([row]).assign(subgroup=hospital))
    return pd.concat(frames), spread
