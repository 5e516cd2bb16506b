"""Plots across the open cohorts, from their aggregates."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from replication.plots.style import BLUE, GUIDE, colour, line, log_x, panels, styled


@styled
def gain_by_events(gains: Mapping[str, pd.DataFrame], margin: float) -> np.ndarray:
    """A panel for each title, and a point for each cohort's `events`, `value`, `low` and `high`."""
    axes = panels(len(gains), sharex=True, sharey=True)
    for ax, (title, rows) in zip(axes, gains.items(), strict=True):
        ax.vlines(rows["events"], rows["low"], rows["high"], color=BLUE, alpha=0.4, linewidth=1)
        ax.plot(rows["events"], rows["value"], "o", color=BLUE, markersize=4)
        _gain_axes(ax, title, "Events", margin)
        ax.set_xticks([100, 300, 1000, 3000])
    axes[0].set_ylabel("Gain in AUROC")
    return axes


@styled
def gain_by_rows(curves: Mapping[str, pd.DataFrame], margin: float) -> np.ndarray:
    """A panel for each title. A curve is indexed by the rows that the models learned from."""
    axes = panels(2, -(-len(curves) // 2), height=4.6, sharex=True, sharey=True, squeeze=False)
    for ax, (title, curve) in zip(axes.flat, curves.items(), strict=False):
        ax.fill_between(curve.index, curve["low"], curve["high"], color=BLUE, alpha=0.2, lw=0)
        ax.plot(curve["value"], "o-", color=BLUE, markersize=4)
        _gain_axes(ax, title, "Rows to learn from", margin)
        ax.set_xticks([500, 2000, 8000, 32000])
        ax.set_ylabel("Gain in AUROC")
        ax.label_outer()
    return axes


@styled
def calibration_by_tenths(tenths: pd.DataFrame) -> np.ndarray:
    """A panel for each `model`, from its `calibration_points`."""
    axes = panels(tenths["model"].nunique(), height=2.9, sharex=True, sharey=True)
    for ax, (model, own) in zip(axes, tenths.groupby("model", sort=False), strict=True):
        ax.vlines(own["predicted"], own["low"], own["high"], color=colour(model), linewidth=1)
        ax.plot(own["predicted"], own["observed"], "o", color=colour(model), markersize=4)
        ax.axline((own["predicted"].mean(),) * 2, slope=1, **GUIDE)
        ax.set(title=line(model)["label"], xlabel="Predicted risk")
    axes[0].set_ylabel("Observed risk")
    return axes


def _gain_axes(ax: Axes, title: str, size: str, margin: float) -> None:
    ax.axhspan(-margin, margin, color="0.93", zorder=0)
    ax.axhline(0, **GUIDE)
    log_x(ax)
    ax.set(title=title, xlabel=size)
