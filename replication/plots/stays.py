"""Plots of stays that are followed day by day, and of the census that they add up to."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from replication.plots.style import (
    BLUE,
    GUIDE,
    INK,
    RED,
    colour,
    legend_below,
    line,
    panels,
    shortened,
    styled,
)
from replication.wording import days, metric_name, number

_PALETTE = sns.color_palette("colorblind")
_NO_SKILL = {"r2": 0, "auroc": 0.5}


@styled
def stay_lengths(departures: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """A histogram of lengths of stay.

    Args:
        departures: As from `evaluation.survival.departures`.
        ax: Where to draw.

    Example:
        >>> import replication as rp
        >>> from replication.evaluation.survival import departures
        >>> rp.plots.stay_lengths(departures(rp.example_patients()["stay"], 14)).get_xlabel()
        'Length of stay, days'
    """
    ax = ax or panels(height=2.6)
    ax.stairs(departures["count"], np.r_[0, departures["day"] + 1] - 0.5, fill=True, color=BLUE)
    ax.set(xlabel="Length of stay, days", ylabel="Stays")
    ax.locator_params("x", integer=True)
    return ax


@styled
def survival_curves(groups: dict[str, pd.DataFrame], ax: Axes | None = None) -> Axes:
    """The share of each group that is still in the unit, by day.

    Args:
        groups: Under each name, a table as from `evaluation.survival.departures`.
        ax: Where to draw.

    Example:
        >>> import replication as rp
        >>> from replication.evaluation.survival import departures
        >>> by_sex = rp.example_patients().groupby("sex")["stay"]
        >>> ax = rp.plots.survival_curves({sex: departures(stay, 14) for sex, stay in by_sex})
        >>> len(ax.lines)
        2
    """
    ax = ax or panels(height=3.8)
    ax.set_prop_cycle(color=_PALETTE)
    for name, curve in groups.items():
        label = "\n".join(shortened(part, 50) for part in name.splitlines())
        ax.step([0, *curve["day"]], [1, *curve["staying"]], where="post", label=label)
    ax.set(xlabel="Days ahead", ylabel="Share still in the unit", ylim=(0, 1.02))
    ax.locator_params("x", integer=True)
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), labelspacing=1.2, fontsize=8)
    return ax


@styled
def forecast_matrices(survival: pd.DataFrame) -> np.ndarray:
    """One stay's forecasts, day after day: the chance of still being there, and of leaving.

    Args:
        survival: A row for each day of prediction from day 0, and a column for each day ahead.

    Example:
        >>> import replication as rp
        >>> import pandas as pd
        >>> left, right = rp.plots.forecast_matrices(pd.DataFrame([[1, 0.8, 0.3], [0.9, 0.2, 0]]))
    """
    n_days, ahead = survival.shape
    remaining = np.full((n_days, n_days + ahead), np.nan)
    for day, curve in enumerate(survival.to_numpy()):
        remaining[day, day : day + ahead + 1] = np.r_[1, curve]
    matrices = {
        "Survival: still here on that day": remaining[:, :-1],
        "Transition: leaves on that day": -np.diff(remaining),
    }
    axes, shades = panels(2, height=3.2, sharey=True), sns.color_palette("mako_r", as_cmap=True)
    for ax, (title, values) in zip(axes, matrices.items(), strict=True):
        image = ax.imshow(values, cmap=shades, vmin=0, aspect="auto")
        ax.figure.colorbar(image, label="Probability")
        ax.set(title=title, xlabel="Day of the stay")
        ax.locator_params(integer=True)
    axes[0].set_ylabel("Day of prediction")
    return axes


@styled
def by_day(scores: pd.DataFrame, panel: str = "metric") -> np.ndarray:
    """Each model's score on each day of the stay, with its interval.

    Args:
        scores: As from `evaluation.landmarks.score_by_day`. Rows without a value are left out.
        panel: "metric" or "horizon": each of its values gets a panel.

    Example:
        >>> import replication as rp
        >>> import pandas as pd
        >>> rows = {"landmark": [0, 1], "value": [0.5, 0.6], "low": [0.4, 0.5], "high": [0.6, 0.7]}
        >>> (ax,) = rp.plots.by_day(pd.DataFrame(rows).assign(model="forest", metric="r2"))
        >>> ax.get_ylabel()
        'R²'
    """
    parts = dict(iter(scores.dropna(subset="value").groupby(panel, sort=False)))
    axes = panels(max(len(parts), 1), height=3.3, squeeze=False, sharey=panel == "horizon")[0]
    for ax, (key, part) in zip(axes, parts.items(), strict=False):
        for model, own in part.groupby("model", sort=False):
            day = own["landmark"].astype(int)
            ax.plot(day, own["value"], marker="o" if len(own) < 12 else "", **line(model))
            ax.fill_between(day, own["low"], own["high"], color=colour(model), alpha=0.1, lw=0)
        metric = part["metric"].iloc[0]
        unit = ", days" if metric in ("rmse", "mae") else ""
        title = f"Within {days(key)}" if panel == "horizon" else ""
        ax.set(xlabel="Day of the stay", ylabel=metric_name(metric) + unit, title=title)
        ax.locator_params("x", integer=True, nbins=6)
        if metric == "r2":
            # A few days far below zero would flatten the rest.
            floor = min(-0.5, part["value"].quantile(0.25) - 0.1)
            ax.set_ylim(max(ax.get_ylim()[0], floor), 1)
            if part[["value", "low"]].min(axis=None) < floor:
                ax.set_ylabel(f"{ax.get_ylabel()}, cut off below {number(floor, 1)}")
        if metric in _NO_SKILL:
            ax.axhline(_NO_SKILL[metric], **GUIDE)
    if parts:
        legend_below(axes)
    return axes


@styled
def going_home(points: pd.DataFrame) -> np.ndarray:
    """Observed against predicted chances of going home, with a panel for each horizon.

    Args:
        points: Rows as from `evaluation.survival.calibration_by_tenths`, each with its `horizon`.

    Example:
        >>> import replication as rp
        >>> import pandas as pd
        >>> rows = {"predicted": [0.2, 0.6], "value": [0.25, 0.55], "low": 0.1, "high": 0.7}
        >>> (ax,) = rp.plots.going_home(pd.DataFrame(rows).assign(horizon=7))
        >>> ax.get_ylabel()
        'Share who went home'
    """
    parts = points.groupby("horizon")
    axes = panels(len(parts), height=2.9, squeeze=False, sharey=True)[0]
    for ax, (horizon, part) in zip(axes, parts, strict=True):
        ax.axline((0, 0), slope=1, **GUIDE)
        ax.vlines(part["predicted"], part["low"], part["high"], color=INK, linewidth=1)
        ax.plot(part["predicted"], part["value"], "o", color=INK, markersize=3.5, clip_on=False)
        ax.set(xlim=(0, 1), ylim=(0, 1), xlabel="Predicted chance", title=f"Within {days(horizon)}")
    axes[0].set_ylabel("Share who went home")
    return axes


@styled
def early_warning(points: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Days of warning against false alarms, for each horizon. Rising early is better.

    Args:
        points: Rows as from `evaluation.survival.early_warning`.
        ax: Where to draw.

    Example:
        >>> import replication as rp
        >>> import pandas as pd
        >>> points = pd.DataFrame({"horizon": 7, "false_alarms": [0, 0.2, 1], "warning": [0, 5, 7]})
        >>> rp.plots.early_warning(points).get_ylabel()
        'Mean days of warning'
    """
    ax = ax or panels(height=3)
    ax.set_prop_cycle(color=_PALETTE)
    for horizon, curve in points.groupby("horizon"):
        ax.plot(curve["false_alarms"], curve["warning"], label=f"Within {days(horizon)}")
    ax.set(xlabel="Share of earlier days with a false alarm", ylabel="Mean days of warning")
    ax.set_xlim(0, 1)
    ax.legend()
    return ax


@styled
def patients_remaining(chances: np.ndarray, happened: np.ndarray, ax: Axes | None = None) -> Axes:
    """How many of today's patients will remain, as a distribution under what came about.

    Args:
        chances: As from `evaluation.census.staying`.
        happened: How many remained on each day.
        ax: Where to draw.

    Example:
        >>> import replication as rp
        >>> import numpy as np
        >>> from replication.evaluation.census import staying
        >>> chances = staying(np.tile([1, 0.8, 0.5], (10, 1)))
        >>> rp.plots.patients_remaining(chances, np.array([10, 7, 6])).get_xlabel()
        'Days ahead'
    """
    ax = ax or panels(height=3.3)
    # The first two days are nearly certain, and on their scale the others would be too pale.
    darkest = chances[min(2, len(chances) - 1) :].max()
    image = ax.imshow(chances.T, origin="lower", aspect="auto", cmap="Blues", vmax=darkest)
    ax.plot(happened, color=RED, marker=".", label="What happened")
    ax.figure.colorbar(image, label="Probability")
    ax.set(xlabel="Days ahead", ylabel="Of today's patients, still here")
    ax.legend()
    return ax


@styled
def census(course: pd.DataFrame, beds: int | None = None, ax: Axes | None = None) -> Axes:
    """The forecast census with its 90% band, over what happened.

    Args:
        course: As from `evaluation.backtests.course`.
        beds: Drawn as a line, if given.
        ax: Where to draw.

    Example:
        >>> import replication as rp
        >>> import pandas as pd
        >>> days = pd.DataFrame({"landmark": [0, 8, 16], "horizon": 7})
        >>> forecast = days.assign(metric="census", value=[20, 23, 21], low=17, high=26)
        >>> happened = days.assign(metric="census_observed", value=[19, 25, 22])
        >>> rp.plots.census(pd.concat([forecast, happened]), beds=25).get_ylabel()
        'Patients in the unit'
    """
    ax, course = ax or panels(height=3.2), course.assign(day=course["landmark"] + course["horizon"])
    forecast, happened = (course[course["metric"] == m] for m in ("census", "census_observed"))
    ax.plot("day", "value", data=happened, color=INK, linewidth=1, label="What happened")
    ax.plot("day", "value", data=forecast, color=RED, linewidth=1.2, label="Forecast")
    band = {"color": RED, "alpha": 0.18, "linewidth": 0, "label": "90% band"}
    ax.fill_between(forecast["day"].astype(int), forecast["low"], forecast["high"], **band)
    if beds is not None:
        ax.axhline(beds, **GUIDE, label=f"{beds} beds")
    ax.set(xlabel="Days after the first forecast", ylabel="Patients in the unit")
    ax.locator_params(integer=True)
    legend_below(ax, 4)
    return ax
