"""The one plot style. A model keeps its colour throughout the book."""

import textwrap
import zlib
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from functools import wraps
from typing import Any

import matplotlib as mpl
import numpy as np
import seaborn as sns
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from replication.wording import capital, model_name

BLUE, ORANGE, GREEN, RED, PURPLE, BROWN, PINK, GREY, YELLOW, SKY = sns.color_palette("colorblind")
INK = "0.2"
GUIDE: dict[str, Any] = {"color": "0.6", "linewidth": 0.8, "linestyle": ":", "zorder": 0}
_FAMILIES = {
    "true": INK,
    "given_with": ORANGE,
    "given:": PURPLE,
    "given": BLUE,
    "refitted": ORANGE,
    "constant": GREY,
    "machine_learning": RED,
    "regression": BLUE,
    "lines": SKY,
    "interactions": SKY,
    "lasso": ORANGE,
    "logistic": BLUE,
    "aft": BLUE,
    "ensemble": RED,
    "least_squares": BLUE,
    "lstm": PURPLE,
    "random_split": ORANGE,
    "xgboost": RED,
    "forest": GREEN,
    "svm": PURPLE,
    "bayes": ORANGE,
    "adaboost": BROWN,
    "boosting": SKY,
    "splines": SKY,
}
_STYLE = {
    **{key: value for key, value in sns.axes_style("ticks").items() if "font" not in key},
    **sns.plotting_context("paper", font_scale=1.1),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "legend.frameon": False,
    "lines.linewidth": 1.6,
    # A user's label may hold dollar signs.
    "text.parse_math": False,
}
_WIDTH_INCHES = 7.5


def in_style() -> AbstractContextManager[None]:
    """The book's style, for the length of a `with` block.

    Example:
        >>> import replication as rp
        >>> with rp.plots.in_style():
        ...     _ = rp.example_patients().plot.scatter("age", "stay")
    """
    # A notebook's backend turns on the display of figures when it loads. Loaded inside the block,
    # that would be undone at its end.
    pyplot.draw_if_interactive()
    return mpl.rc_context(_STYLE)


def styled[**Arguments, Drawn](draw: Callable[Arguments, Drawn]) -> Callable[Arguments, Drawn]:
    """Draws in the book's style, and notes on each mark which plot made it, and from what."""

    @wraps(draw)
    def wrapper(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Drawn:
        given = [*args, *kwargs.values()]
        before = {mark for ax in given if isinstance(ax, Axes) for mark in _marks(ax)}
        with in_style():
            drawn = draw(*args, **kwargs)
        if drawn is not None:
            drawing = draw.__name__, given[0] if given else None
            for mark in set(_marks(drawn)) - before:
                mark.drawing = drawing
        return drawn

    return wrapper


def drawings_of(axes: Axes | Iterable[Axes]) -> list[tuple[str | None, Any]]:
    """The name and the data of each plot on a figure. Whatever else was drawn has None for both."""
    found = (getattr(mark, "drawing", (None, None)) for mark in _marks(axes))
    return list({id(drawing): drawing for drawing in found}.values())


def texts_of(axes: Axes | Iterable[Axes]) -> list[str]:
    return [text.get_text() for text in figure_of(axes).findobj(Text)]


def _marks(axes: Any) -> list[Any]:
    """All that is drawn inside the panels of a figure."""
    kinds = ("lines", "collections", "patches", "texts", "images", "tables")
    return [mark for ax in figure_of(axes).axes for kind in kinds for mark in getattr(ax, kind)]


@styled
def panels(columns: int = 1, rows: int = 1, height: float = 3.4, **options: Any) -> Any:
    """Empty Axes on a new figure as wide as the book's page.

    Args:
        columns: Panels across.
        rows: Panels down.
        height: Of the figure, in inches.
        options: For matplotlib's `subplots`, such as `sharey=True`.

    Example:
        >>> import replication as rp
        >>> left, right = rp.plots.panels(2)
    """
    size = (_WIDTH_INCHES, height)
    return pyplot.subplots(rows, columns, figsize=size, layout="constrained", **options)[1]


@styled
def legend_below(axes: Axes | Iterable[Axes], columns: int = 3) -> None:
    """Replaces the legends of a figure's panels by one beneath them all.

    Args:
        axes: One or more of the figure's Axes.
        columns: Of the legend.

    Example:
        >>> import replication as rp
        >>> ax = rp.plots.panels()
        >>> _ = ax.plot([0, 1], label="A line")
        >>> rp.plots.legend_below(ax)
    """
    figure = figure_of(axes)
    handles: dict[str, Any] = {}
    for ax in figure.axes:
        artists, labels = ax.get_legend_handles_labels()
        handles.update(zip(labels, artists, strict=True))
        if legend := ax.get_legend():
            legend.remove()
    if handles:
        figure.legend(handles.values(), handles, loc="outside lower center", ncols=columns)


def figure_of(axes: Axes | Iterable[Axes]) -> Figure:
    return np.ravel(np.array(axes, object))[0].get_figure(root=True)


def colour(model: str) -> Any:
    spare = [PINK, GREY, YELLOW][zlib.crc32(model.encode()) % 3]
    return next((shade for family, shade in _FAMILIES.items() if family in model), spare)


def line(model: str) -> dict[str, Any]:
    """Keywords that draw a model's line."""
    dashes = "--" if model.startswith("true") else "-"
    return {"color": colour(model), "label": capital(model_name(model)), "linestyle": dashes}


def shortened(name: object, width: int = 40) -> str:
    """A user's name for an axis: on two lines at most, so that it cannot squeeze the plot away."""
    text = str(name)
    # Chinese, Japanese and Korean characters are twice as wide.
    width = width // 2 if max(text, default="") >= "\u2e80" else width
    lines = textwrap.wrap(text, width)
    return "\n".join(lines[:2]) + ("…" if len(lines) > 2 else "")


def log_x(ax: Axes) -> None:
    """Matplotlib's own labels for a log axis are maths, which the style switches off."""
    ax.set_xscale("log")
    ax.xaxis.set_major_formatter("{x:,g}")
    ax.xaxis.set_minor_formatter("")
