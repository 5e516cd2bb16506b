"""Predicted stays against the bed-days used: lift charts and funnel plots."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.stats import norm

from replication.evaluation.bed_days import lift_table
from replication.plots.style import GUIDE, INK, colour, log_x, panels, styled


@styled
def lift(rows: pd.DataFrame, label: str = "Predicted", ax: Axes | None = None) -> Axes:
    """The mean stay and the mean prediction, in groups of rising prediction. The lines should meet.

    Args:
        rows: As from `evaluation.bed_days.lift`.
        label: What the legend calls the predictions.
        ax: Where to draw.

    Example:
        >>> import replication as rp
        >>> import pandas as pd
        >>> from replication.evaluation import bed_days
        >>> stays = rp.example_patients()["stay"]
        >>> rows = bed_days.lift(pd.DataFrame({"y": stays, "prediction": 2 + stays / 2}))
        >>> len(rp.plots.lift(rows).get_xticks())
        10
    """
    ax, means = ax or panels(height=3), lift_table(rows)
    # In a vector file, an exact mean would give its group's size.
    means = means.round(1)
    ax.plot(means["observed"], "o-", color=INK, label="Observed")
    ax.plot(means["predicted"], "o--", color=colour(rows["model"].iloc[0]), label=label)
    # Fixed limits would cut off a panel that shares this axis and is drawn later.
    ax.update_datalim([(1, 0)])
    ax.set(xlabel="Group, by rising prediction", ylabel="Mean stay, days", xticks=means.index)
    ax.legend()
    return ax


@styled
def funnel(ratios: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Each hospital's observed over expected bed-days against its size, with the limits of chance.

    Args:
        ratios: As from `evaluation.bed_days.hospital_ratios`.
        ax: Where to draw.

    Example:
        >>> import replication as rp
        >>> import pandas as pd
        >>> ratios = pd.DataFrame({"admissions": [40, 900], "value": [1.2, 0.95]})
        >>> rp.plots.funnel(ratios.assign(model="regression", sd=0.8)).get_xlabel()
        'Admissions'
    """
    ax, sizes, first = ax or panels(), ratios["admissions"], ratios.iloc[0]
    grid = np.geomspace(0.9 * sizes.min(), 1.1 * sizes.max(), 100)
    for level, dashes in [(0.95, "--"), (0.998, ":")]:
        half = norm.ppf((1 + level) / 2) * first["sd"] / np.sqrt(grid)
        look: dict[str, Any] = {"color": "0.4", "linestyle": dashes, "linewidth": 1}
        ax.plot(grid, 1 + half, label=f"{100 * level:g}% limits", **look)
        ax.plot(grid, 1 - half, **look)
    ax.axhline(1, **GUIDE)
    ax.scatter(sizes, ratios["value"], color=colour(first["model"]), s=14)
    # Within one power of ten, a log axis might have no label.
    if sizes.max() >= 10 * sizes.min():
        log_x(ax)
    top = max(2, 1.05 * ratios["value"].max())
    ax.set(xlabel="Admissions", ylabel="Observed ÷ expected bed-days", ylim=(0, top))
    ax.legend()
    return ax
