"""Plots of predicted risks. Every curve is smooth, so none has a step for one patient."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from replication.errors import Refusal, suggestion
from replication.evaluation import calibration as smoothing
from replication.evaluation import curves
from replication.evaluation.scoring import complete_predictions
from replication.plots.style import GREY, GUIDE, ORANGE, colour, line, panels, styled
from replication.wording import capital, model_name


@styled
def roc(predictions: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Smooth ROC curves, pooled over folds. The higher above the diagonal, the better a model ranks.

    Args:
        predictions: As from `validate`, for any number of models.
        ax: Where to draw.

    Example:
        >>> import replication as rp
        >>> patients = rp.example_patients()
        >>> risks = patients.assign(y=patients["died"], prediction=patients["age"] / 300)
        >>> rp.plots.roc(risks).get_ylabel()
        'Sensitivity'
    """
    ax = ax or panels()
    for model, part in _by_model(predictions).items():
        curve = curves.ranking_curve(part)
        ax.plot([0, *curve["false_positive_rate"], 1], [0, *curve["sensitivity"], 1], **line(model))
    ax.axline((0, 0), slope=1, **GUIDE)
    ax.set(title="ROC", xlabel="1 − specificity", ylabel="Sensitivity", xlim=(0, 1), ylim=(0, 1))
    ax.legend()
    return ax


@styled
def precision_recall(predictions: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Precision against sensitivity, pooled over folds. Guessing stays at the event rate.

    Args:
        predictions: As from `validate`, for any number of models.
        ax: Where to draw.

    Example:
        >>> import replication as rp
        >>> patients = rp.example_patients()
        >>> risks = patients.assign(y=patients["died"], prediction=patients["age"] / 300)
        >>> rp.plots.precision_recall(risks).get_ylabel()
        'Precision'
    """
    ax = ax or panels()
    for model, part in _by_model(predictions).items():
        curve = curves.ranking_curve(part)
        ax.plot(curve["sensitivity"], curve["precision"], **line(model))
    ax.axhline(curve["precision"].iloc[-1], **GUIDE)
    ax.set(title="Precision and recall", xlabel="Sensitivity (recall)", ylabel="Precision")
    ax.set(xlim=(0, 1), ylim=(0, 1))
    ax.legend()
    return ax


@styled
def calibration(
    predictions: pd.DataFrame,
) -> np.ndarray:
    """Observed against predicted risk in up to ten groups, with a panel for each model.

    Args:
        predictions: As from `validate`, for any number of models.

    Example:
        >>> import replication as rp
        >>> patients = rp.example_patients()
        >>> risks = patients.assign(y=patients["died"], prediction=patients["age"] / 300)
        >>> (ax,) = rp.plots.calibration(risks)
    """
    points = {m: curves.calibration_points(p) for m, p in _by_model(predictions).items()}
    height = min(3.6, 0.5 + 7.5 / len(points))
    axes = panels(len(points), height=height, sharey=True, squeeze=False)[0]
    top = min(1, 1.05 * pd.concat(points)[["predicted", "high"]].max(axis=None))
    for ax, (model, groups) in zip(axes, points.items(), strict=True):
        shade = colour(model)
        ax.vlines(groups["predicted"], groups["low"], groups["high"], color=shade, linewidth=1)
        ax.plot(groups["predicted"], groups["observed"], marker="o", color=shade)
        ax.axline((0, 0), slope=1, **GUIDE)
        ax.set_title(capital(model_name(model)), fontsize=9)
        ax.set(xlabel="Predicted risk", xlim=(0, top), ylim=(0, top), aspect="equal")
    axes[0].set_ylabel("Observed share")
    return axes


@styled
def smooth_calibration(predictions: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """The observed share at each predicted risk, by a spline, with its 95% band.

    For a number of days, it is the typical stay that was observed at each prediction.

    Args:
        predictions: As from `validate`, for any number of models.
        ax: Where to draw.

    Example:
        >>> import replication as rp
        >>> patients = rp.example_patients()
        >>> risks = patients.assign(y=patients["died"], prediction=patients["age"] / 300)
        >>> rp.plots.smooth_calibration(risks).get_ylabel()
        'Observed share'
    """
    ax, parts = ax or panels(), _by_model(predictions)
    if predictions["y"].max() > 1:
        smooth: Callable[..., np.ndarray] = smoothing.smooth_calibration_of_days
        ax.set(xlabel="Predicted typical days", ylabel="Observed typical days")
    else:
        smooth = smoothing.smooth_calibration
        ax.set(xlabel="Predicted risk", ylabel="Observed share")
    for model, part in parts.items():
        y, risk, patient = (part[name].to_numpy() for name in ("y", "prediction", "patient"))
        lowest, highest = curves.central_range(risk)
        grid = np.linspace(lowest, highest, 60)
        observed, low, high = smooth(y, risk, patient, grid)
        ax.fill_between(grid, low, high, color=colour(model), alpha=0.2, linewidth=0)
        ax.plot(grid, observed, **line(model))
    ax.axline((0, 0), slope=1, **GUIDE)
    ax.set_title("Calibration")
    if len(parts) > 1:
        ax.legend()
    return ax


@styled
def risks_by_outcome(predictions: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """The predicted risks of those with and without the event. Less overlap is better.

    Args:
        predictions: One model's, as from `validate`.
        ax: Where to draw.

    Example:
        >>> import replication as rp
        >>> patients = rp.example_patients()
        >>> risks = patients.assign(y=patients["died"], prediction=patients["age"] / 300)
        >>> rp.plots.risks_by_outcome(risks).get_ylabel()
        'Density'
    """
    highest = curves.central_range(predictions["prediction"].to_numpy())[1]
    edges = np.linspace(0, min(1, float(f"{1.3 * highest:.2g}") or 1), 121)[1:-1]
    ax, found = ax or panels(), curves.counts_by_risk(complete_predictions(predictions), edges)
    for above, label, shade in [
        (found.sensitivity, "With the event", ORANGE),
        (1 - found.specificity, "Without", GREY),
    ]:
        density = -np.gradient(above, edges)
        ax.fill_between(edges, density, alpha=0.5, color=shade, label=label, linewidth=0)
    ax.set(title="Risks by outcome", xlabel="Predicted risk", ylabel="Density")
    ax.set(xlim=(0, edges[-1]), ylim=(0, None))
    ax.legend()
    return ax


@styled
def decision_curves(
    predictions: pd.DataFrame,
    ax: Axes | None = None,
    band: str | None = None,
) -> Axes:
    """Net benefit at each threshold. A model is of use where it beats acting on all, and on none.

    Args:
        predictions: As from `validate`, for any number of models.
        ax: Where to draw.
        band: The model whose 95% interval is shaded.

    Example:
        >>> import replication as rp
        >>> patients = rp.example_patients()
        >>> risks = patients.assign(y=patients["died"], prediction=patients["age"] / 300)
        >>> rp.plots.decision_curves(risks).get_ylabel()
        'Net benefit'
    """
    if band is not None and band not in (models := _by_model(predictions)):
        raise Refusal(f"There is no model {band!r}. {suggestion(band, models)}")
    ax, rate = ax or panels(), curves.rounded_rate(predictions)
    thresholds = np.linspace(0, min(0.95, 3.5 * rate), 81)[1:]
    for model, part in _by_model(predictions).items():
        curve = curves.smooth_net_benefit(part, thresholds)
        ax.plot(curve["threshold"], curve["value"], **line(model))
        if model == band:
            look = {"color": colour(model), "alpha": 0.2, "linewidth": 0}
            ax.fill_between(curve["threshold"], curve["low"], curve["high"], **look)
    ax.plot(thresholds, curve["everyone"], color="0.5", label="Act on everyone")
    ax.axhline(0, **GUIDE, label="Act on nobody")
    ax.set(title="Decision curves", xlabel="Risk at which one would act", ylabel="Net benefit")
    ax.set_ylim(-0.15 * rate, 1.05 * rate)
    ax.legend()
    return ax


def _by_model(predictions: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return dict(iter(complete_predictions(predictions).groupby("model", sort=False)))
