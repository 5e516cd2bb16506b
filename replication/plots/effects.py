"""Plots of what a model says of each predictor."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator

from replication.plots.style import GUIDE, colour, figure_of, log_x, panels, shortened, styled
from replication.wording import interval

_MEASURES = {
    "odds_ratio": "Odds ratio",
    "days_ratio": "Ratio of 1 + days",
    "days_difference": "Difference in days",
}
_LINE_WIDTH = 48
_LEVELS_FIRST = 5


@styled
def forest(
    ratios: pd.DataFrame,
    labels: Mapping[str, str] | None = None,
    top: int = 30,
    ax: Axes | None = None,
) -> Axes:
    """Each effect with its 95% interval, in the order of the predictors.

    Args:
        ratios: As from `effect_ratios`.
        labels: Names to show in place of the variables' own.
        top: The most effects to draw. Of more, those whose intervals lie furthest from no effect,
            with no label's sixth level before another predictor.
        ax: Where to draw.

    Example:
        >>> import replication as rp
        >>> import pandas as pd
        >>> age = {"metric": "odds_ratio:age", "variable": "age", "kind": "number"}
        >>> ratios = pd.DataFrame([age]).assign(start=55, end=72, value=1.8, low=1.4, high=2.3)
        >>> rp.plots.forest(ratios).get_yticklabels()[0].get_text()
        'age: 72 against 55'
    """
    measure = ratios["metric"].iloc[0].partition(":")[0] if len(ratios) else "odds_ratio"
    is_ratio = measure.endswith("ratio")
    limits = ratios[["low", "high"]].to_numpy(float)
    low, high = (np.log(limits) if is_ratio else limits).T
    clarity = pd.Series(np.maximum(low, -high))
    # A label with a hundred levels must not crowd out every other predictor.
    rank = clarity.groupby(ratios["variable"].to_numpy()).rank(ascending=False, method="first")
    shown = ratios.iloc[np.sort(np.lexsort((-clarity, rank > _LEVELS_FIRST))[:top])]
    names, places, levels = _lines(shown, labels or {})
    spacing = 0.38 if any("\n" in name for name in names) else 0.21
    ax = ax or panels(height=1 + spacing * len(names))
    ax.hlines(places, shown["low"], shown["high"], color=colour("logistic"))
    ax.plot(shown["value"], places, "o", color=colour("logistic"))
    ax.axvline(1 if is_ratio else 0, **GUIDE)
    if is_ratio:
        _ratio_axis(ax)
    ax.set_yticks(range(len(names)), names)
    ax.tick_params(axis="y", length=0)
    for place, text in enumerate(ax.get_yticklabels()):
        text.set_fontstyle("italic" if place in levels else "normal")
    ax.set(xlabel=f"{_MEASURES[measure]} (95% interval)", ylim=(max(len(names), 1) - 0.4, -0.6))
    figures = ax.secondary_yaxis("right")
    figures.set_yticks(places, [interval(row, 2) for row in shown.itertuples()])
    figures.spines["right"].set_visible(False)
    figures.tick_params(length=0)
    if len(shown) < len(ratios):
        ax.set_title(f"{len(shown)} of the {len(ratios):,} effects")
    return ax


@styled
def effect_curves(
    curves: pd.DataFrame,
    measure: str = "Mean predicted risk",
    labels: Mapping[str, str] | None = None,
    model: str = "logistic",
    top: int = 12,
) -> np.ndarray:
    """A panel for each number, on one scale, from the number that moves the prediction most.

    Args:
        curves: As from `effect_curves`, with at least one curve.
        measure: What is predicted, for the axis.
        labels: Names to show in place of the variables' own.
        model: The model's name, which gives the colour.
        top: The most panels to draw.

    Example:
        >>> import replication as rp
        >>> import pandas as pd
        >>> curves = pd.DataFrame({"variable": "age", "at": [50, 70], "value": [0.1, 0.2]})
        >>> (ax,) = rp.plots.effect_curves(curves.assign(low=0.05, high=0.3))
    """
    if curves.empty:
        raise ValueError("There is no curve to draw: the model has no number with a central range.")
    by_variable = curves.groupby("variable", sort=False)
    moves = by_variable["value"].agg(np.ptp).sort_values(ascending=False, kind="stable")
    shown = moves.index[:top]
    rows = -(-len(shown) // 4)
    columns = -(-len(shown) // rows)
    height = max(2.6, 0.4 + 1.75 * rows)
    axes = panels(columns, rows, height, sharey=True, squeeze=False).ravel()
    for ax, name in zip(axes, shown, strict=False):
        curve, shade = by_variable.get_group(name), colour(model)
        ax.fill_between(curve["at"], curve["low"], curve["high"], color=shade, alpha=0.2, lw=0)
        ax.plot(curve["at"], curve["value"], color=shade, marker="o" if len(curve) < 8 else "")
        ax.set_xlabel(shortened((labels or {}).get(name, name), 88 // columns))
        ax.xaxis.set_major_locator(MaxNLocator(4, integer=bool((curve["at"] % 1 == 0).all())))
    for ax in axes[len(shown) :]:
        ax.remove()
    figure = figure_of(axes)
    figure.supylabel(measure, fontsize="medium")
    if len(shown) < len(moves):
        title = f"The {len(shown)} strongest of {len(moves):,} continuous predictors"
        figure.suptitle(title, fontsize="medium")
    return axes[: len(shown)]


def _lines(
    shown: pd.DataFrame, labels: Mapping[str, str]
) -> tuple[list[str], list[int], list[int]]:
    """The text of each line, the line of each effect, and the lines of levels under a heading."""
    names: list[str] = []
    places: list[int] = []
    levels: list[int] = []
    for _, own in shown.groupby((shown["variable"] != shown["variable"].shift()).cumsum()):
        first = own.iloc[0]
        name = labels.get(first["variable"], first["variable"])
        if first["kind"] == "level" and len(own) > 1:
            names.append(f"{name}, against {first['start']}:")
            levels += range(len(names), len(names) + len(own))
            texts = list(own["end"])
        else:
            texts = [_contrast(name, row) for _, row in own.iterrows()]
        places += range(len(names), len(names) + len(texts))
        names += texts
    return [shortened(name, _LINE_WIDTH) for name in names], places, levels


def _contrast(name: str, row: pd.Series) -> str:
    if row["kind"] == "yes/no":
        return name
    ends = [row["end"], row["start"]]
    if row["kind"] == "number":
        # Enough decimals to give their distance to two figures.
        decimals = max(0, 1 - int(np.floor(np.log10(abs(ends[0] - ends[1])))))
        ends = [np.format_float_positional(float(end), decimals, trim="-") for end in ends]
    return "{}: {} against {}".format(name, *ends)


def _ratio_axis(ax: Axes) -> None:
    """A log axis that has several labels, whether it spans a tenth or a thousandfold."""
    log_x(ax)
    low, high = ax.get_xlim()
    if high / low < 5:
        ax.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    elif high / low < 300:
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    ax.minorticks_off()
