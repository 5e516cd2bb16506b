"""How a model holds as time passes."""

import pandas as pd
from matplotlib.axes import Axes

from replication.plots.style import GUIDE, colour, panels, styled
from replication.wording import capital, metric_name


@styled
def over_time(scores: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """One metric in each period, with its interval, against the value 0.

    Args:
        scores: One model's rows for one metric, in order of time, with the period as `subgroup`.
        ax: Where to draw.

    Example:
        >>> import replication as rp
        >>> import pandas as pd
        >>> rows = {"subgroup": ["2023", "2024"], "value": [0, -1], "low": [-1, -2], "high": [1, 0]}
        >>> scores = pd.DataFrame(rows).assign(model="given", metric="calibration_intercept")
        >>> rp.plots.over_time(scores).get_ylabel()
        'Calibration intercept'
    """
    ax, (model, metric) = ax or panels(height=2.8), scores[["model", "metric"]].iloc[0]
    # In a vector file, an exact width would give its period's size.
    shown, places = scores[["value", "low", "high"]].round(3), range(len(scores))
    ax.vlines(places, shown["low"], shown["high"], color=colour(model), linewidth=1)
    ax.plot(places, shown["value"], "o-", color=colour(model))
    ax.axhline(0, **GUIDE)
    ax.set_xticks(places, scores["subgroup"])
    ax.set(ylabel=capital(metric_name(metric)))
    return ax
