"""A DataFrame in, Axes out. A plot that takes `ax` draws on it, or else on a new figure."""

from replication.plots.bed_days import funnel, lift
from replication.plots.comparisons import (
    by_hospital,
    dependence,
    differences,
    importance,
    instability,
    ladder,
)
from replication.plots.development import lasso_path, learning_curve
from replication.plots.effects import effect_curves, forest
from replication.plots.periods import over_time
from replication.plots.risks import (
    calibration,
    decision_curves,
    precision_recall,
    risks_by_outcome,
    roc,
    smooth_calibration,
)
from replication.plots.stays import (
    by_day,
    census,
    early_warning,
    forecast_matrices,
    going_home,
    patients_remaining,
    stay_lengths,
    survival_curves,
)
from replication.plots.style import in_style, legend_below, panels

__all__ = [
    "by_day",
    "by_hospital",
    "calibration",
    "census",
    "decision_curves",
    "dependence",
    "differences",
    "early_warning",
    "effect_curves",
    "forecast_matrices",
    "forest",
    "funnel",
    "going_home",
    "importance",
    "in_style",
    "instability",
    "ladder",
    "lasso_path",
    "learning_curve",
    "legend_below",
    "lift",
    "over_time",
    "panels",
    "patients_remaining",
    "precision_recall",
    "risks_by_outcome",
    "roc",
    "smooth_calibration",
    "stay_lengths",
    "survival_curves",
]
