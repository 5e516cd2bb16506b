"""Plots for any model: against its rivals, by variable, by hospital, and over bootstrap refits."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from replication.evaluation.hospitals import NEW
from replication.evaluation.metrics import METRICS
from replication.plots.style import GUIDE, INK, colour, legend_below, panels, shortened, styled
from replication.wording import capital, metric_name, model_name

# What a metric is for right predictions or, for the AUROC, for guesses.
_GUIDES = {
    "auroc": 0.5,
    "calibration_intercept": 0,
    "calibration_slope": 1,
    "mean_log_error": 0,
    "observed_to_expected": 1,
}


@styled
def differences(comparisons: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Each model's gain over the baseline, with its interval. The grey band ends at the margin.

    Args:
        comparisons: As from `compare`.
        ax: Where to draw.

    Example:
        >>> import replication as rp
        >>> import pandas as pd
        >>> stays = rp.example_patients()["stay"]
        >>> guesses = [pd.DataFrame({"model": f"{d} days", "y": stays, "prediction": d}) for d in (4, 9)]
        >>> rp.plots.differences(rp.compare(pd.concat(guesses), "9 days", "mae")).get_xlabel()
        'Gain in MAE over 9 days'
    """
    ax = ax or panels(height=1.1 + 0.4 * len(comparisons))
    _gains(comparisons, _name_rows(list(comparisons["model"]), ax), ax)
    return ax


@styled
def ladder(scores: pd.DataFrame, gains: pd.DataFrame) -> np.ndarray:
    """Every rung of a contest: its score on the left, and its gain over the best regression.

    The gains are paired, so their intervals are narrower. The two sides, in bold, are what each
    training part chose.

    Args:
        scores: The `scores` of `compare_models`.
        gains: Its `gains`.

    Example:
        >>> import replication as rp
        >>> patients = rp.example_patients()
        >>> cohort = rp.Cohort.from_frame(patients, outcome="died", predictors=["age"], patient="id")
        >>> result = rp.compare_models(cohort, {"forest": None}, folds=rp.k_folds(cohort, 2))
        >>> left, right = rp.plots.ladder(result.scores, result.gains)
    """
    metric = gains["metric"].iloc[0].removesuffix("_difference")
    own = scores[scores["metric"] == metric]
    left, right = axes = panels(2, height=1.0 + 0.3 * len(own), sharey=True)
    places = _name_rows(list(own["model"]), left)
    for row in own.itertuples():
        _dot_and_line(row.model, places, (row.value, row.low, row.high), left)
    better = "lower" if METRICS[metric].lower_is_better else "higher"
    left.set_xlabel(f"{capital(metric_name(metric))} ({better} is better)")
    # The constant's loss would squeeze all the others into a line.
    _gains(gains[gains["model"] != "constant"], places, right)
    right.tick_params(axis="y", length=0)
    for label, model in zip(left.get_yticklabels(), places, strict=True):
        label.set_fontweight("bold" if model in ("regression", "machine_learning") else "normal")
    return axes


def _name_rows(models: list[str], ax: Axes) -> dict[str, int]:
    ax.set_yticks(range(len(models)), [shortened(capital(model_name(m))) for m in models])
    ax.set_ylim(len(models) - 0.5, -0.5)
    return {model: place for place, model in enumerate(models)}


def _gains(comparisons: pd.DataFrame, places: dict[str, int], ax: Axes) -> None:
    first = comparisons.iloc[0]
    ax.axvspan(0, first["margin"], color="0.92", zorder=0)
    ax.axvline(0, **GUIDE)
    for row in comparisons.itertuples():
        _dot_and_line(row.model, places, (row.gain, row.gain_low, row.gain_high), ax)
    metric = metric_name(first["metric"].removesuffix("_difference"))
    ax.set_xlabel(f"Gain in {metric} over {model_name(first['baseline'])}")


def _dot_and_line(
    model: str, places: dict[str, int], estimate: tuple[float, float, float], ax: Axes
) -> None:
    value, low, high = estimate
    ax.hlines(places[model], low, high, color=colour(model))
    ax.plot(value, places[model], "o", color=colour(model))
    ax.locator_params("x", nbins=5)


@styled
def importance(
    values: pd.Series, measure: str, model: str = "", top: int = 25, ax: Axes | None = None
) -> Axes:
    """A bar for each of the most important variables.

    Args:
        values: Each variable's importance, under the name to show.
        measure: What the importance is, for the axis.
        model: The model's name, which gives the colour.
        top: The most bars to draw.
        ax: Where to draw.

    Example:
        >>> import replication as rp
        >>> import pandas as pd
        >>> ax = rp.plots.importance(pd.Series({"Sex": 0.2, "Age": 0.8}), "Share")
        >>> [label.get_text() for label in ax.get_yticklabels()]
        ['Age', 'Sex']
    """
    ranked = values.sort_values(ascending=False, kind="stable").head(top)
    labels = [shortened(name) for name in ranked.index]
    spacing = 0.36 if any("\n" in label for label in labels) else 0.22
    ax = ax or panels(height=0.9 + spacing * len(ranked))
    ax.barh(range(len(ranked)), ranked.to_numpy(), color=colour(model))
    ax.set_yticks(range(len(ranked)), labels)
    ax.set(xlabel=measure, ylim=(len(ranked) - 0.4, -0.6))
    return ax


@styled
def by_hospital(
    scores: pd.DataFrame, summary: pd.DataFrame | None = None, ax: Axes | None = None
) -> Axes:
    """One metric in each hospital, in rising order, with the range to expect in a new one.

    Args:
        scores: One model's rows of `score_hospitals`. Those without a value are left out.
        summary: Rows of `pool_hospitals`. Those of the same model and metric are drawn.
        ax: Where to draw.

    Example:
        >>> import replication as rp
        >>> import pandas as pd
        >>> rows = {"subgroup": ["A", "B"], "value": [0.3, -0.1], "low": [0.1, -0.4], "high": [0.5, 0.2]}
        >>> scores = pd.DataFrame(rows).assign(model="regression", metric="calibration_intercept")
        >>> rp.plots.by_hospital(scores).get_ylabel()
        'Calibration intercept'
    """
    ax, shown = ax or panels(height=3.1), scores.dropna(subset="value").sort_values("value")
    model, metric = scores[["model", "metric"]].iloc[0]
    positions, shade = np.arange(len(shown)), colour(model)
    ax.vlines(positions, shown["low"], shown["high"], color=shade, linewidth=0.8)
    ax.scatter(positions, shown["value"], color=shade, s=14 if len(shown) <= 60 else 5)
    if metric in _GUIDES:
        ax.axhline(_GUIDES[metric], **GUIDE)
    if summary is not None:
        own = summary[(summary["model"] == model) & (summary["metric"] == metric)]
        _draw_summary(own.dropna(subset="low"), ax)
    names = shown["subgroup"].str.removeprefix("Hospital ") if len(shown) <= 30 else []
    ax.set_xticks(positions[: len(names)], names)
    ax.set(xlabel="Hospital", ylabel=capital(metric_name(metric)))
    return ax


def _draw_summary(summary: pd.DataFrame, ax: Axes) -> None:
    for row in summary.itertuples():
        if row.subgroup == NEW:
            label = "A new hospital: 95% prediction interval"
            ax.axhspan(row.low, row.high, color="0.93", zorder=-2, label=label)
        else:
            label = "The average hospital: 95% interval"
            ax.axhspan(row.low, row.high, color="0.78", zorder=-1, label=label)
            ax.axhline(row.value, color=INK, linewidth=0.8, zorder=0)
    legend_below(ax, columns=2)


@styled
def instability(predictions: pd.DataFrame, model: str = "", ax: Axes | None = None) -> Axes:
    """How far bootstrap refits move each prediction (Riley and Collins, 2023). Narrow is stable.

    Rows are drawn in up to 25 groups, of at least 25 each.

    Args:
        predictions: The `predictions` that `optimism` returns.
        model: The model's name, which gives the colour.
        ax: Where to draw.

    Example:
        >>> import replication as rp
        >>> import pandas as pd
        >>> risk = rp.example_patients()["age"] / 300
        >>> refits = pd.DataFrame({"original": risk, "refit 1": risk * 0.9, "refit 2": risk * 1.1})
        >>> rp.plots.instability(refits).get_ylabel()
        'Prediction by a refit'
    """
    ax, original = ax or panels(height=3), predictions["original"].to_numpy()
    moved = predictions.drop(columns="original").to_numpy() - original[:, None]
    n_groups = int(np.clip(len(original) // 25, 1, 25))
    groups = np.array_split(original.argsort(), n_groups)
    centre = np.array([original[rows].mean() for rows in groups])
    for tail, label, alpha in [(0.025, "95% of refits", 0.2), (0.25, "Half of refits", 0.45)]:
        low, high = np.array([np.quantile(moved[rows], [tail, 1 - tail]) for rows in groups]).T
        look = {"color": colour(model), "alpha": alpha, "linewidth": 0, "label": label}
        ax.fill_between(centre, centre + low, centre + high, **look)
    ax.axline((centre[0], centre[0]), slope=1, **GUIDE)
    ax.set(xlabel="Prediction by the original model", ylabel="Prediction by a refit")
    ax.legend()
    return ax


@styled
def dependence(levels: pd.DataFrame, measure: str, model: str = "") -> list[Axes]:
    """A panel for each variable: bars for its levels' shares, and dots for partial dependence.

    Args:
        levels: Rows as from `evaluation.importance.dependence_by_level`, for one or more variables.
        measure: What is predicted, for the axis.
        model: The model's name, which gives the colour.

    Example:
        >>> import replication as rp
        >>> import pandas as pd
        >>> levels = pd.DataFrame({"level": ["Yes", "No"], "share": [0.3, 0.7], "value": [9, 5]})
        >>> (ax,) = rp.plots.dependence(levels.assign(variable="Urgent"), "Predicted days")
        >>> ax.get_title("left")
        'Urgent'
    """
    variables = levels.groupby("variable", sort=False)
    n_rows = -(-len(variables) // 3)
    axes = list(panels(min(3, len(variables)), n_rows, 2.7 * n_rows, squeeze=False).flat)
    for ax, (variable, own) in zip(axes, variables, strict=False):
        positions = np.arange(len(own))
        ax.bar(positions, 100 * own["share"], color="0.85")
        crowded = len(own) * own["level"].str.len().max() > 12
        slant = {"rotation": 90, "fontsize": 7} if crowded else {}
        width = 16 if len(own) <= 6 else 26
        ax.set_xticks(positions, [shortened(level, width) for level in own["level"]], **slant)
        ax.set(title=shortened(variable, 24), ylabel="Patients, %", ylim=(0, 100))
        right = ax.twinx()
        right.plot(positions, own["value"], "o", color=colour(model))
        right.set(ylabel=measure, ylim=(0, 1.1 * levels["value"].max() or 1))
        right.spines["right"].set_visible(True)
    for ax in axes[len(variables) :]:
        ax.remove()
    return axes[: len(variables)]
