"""Survival curves of stays: observed, predicted, and turned into predictions that can be scored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from replication.evaluation.resampling import Inspector, Validation, beside, validate
from replication.evaluation.scoring import score
from replication.evaluation.splits import Split
from replication.extracts.cohort import Cohort
from replication.extracts.stays import HOME, NOT_YET
from replication.models import StayForest
from replication.models.censoring import censoring_weights
from replication.models.stay_curves import median_and_interval
from replication.models.survival_trees import LEAF


def departures(days: ArrayLike, last_day: int) -> pd.DataFrame:
    """For each `day` up to `last_day`, the `count` of stays that ended then, and the share `staying`."""
    counts = np.bincount(np.asarray(days, int), minlength=last_day + 1)
    each = pd.DataFrame({"count": counts, "staying": 1 - counts.cumsum() / counts.sum()})
    return each[: last_day + 1].reset_index(names="day")


@dataclass(frozen=True)
class Curves:
    """One model's forecasts, with a row for each position in the cohort and a column a day ahead.

    Attributes:
        survival: The chance of still being in the unit at the end of that day.
        home: The chance of having gone home by then.
    """

    model: str
    survival: pd.DataFrame
    home: pd.DataFrame


def curves_up_to(horizon: int) -> Inspector:
    """For `validate`'s `inspect`: keeps the test rows' curves, from a model with `predict_curves`."""
    return partial(_predict_curves, horizon=horizon)


def _predict_curves(model: Any, _: pd.DataFrame, test: pd.DataFrame, horizon: int) -> np.ndarray:
    return model.predict_curves(test, np.arange(horizon + 1)).astype(np.float32)


def curves_of(validation: Validation) -> dict[str, Curves]:
    """What `curves_up_to` kept of each model, over all its splits."""
    found = {}
    for model, parts in validation.inspected.items():
        position = validation.only(model)["position"].to_numpy()
        survival, home = (pd.DataFrame(side, position) for side in np.concatenate(parts, axis=1))
        found[model] = Curves(model, survival, home)
    return found


def held_out_curves(recipe: Mapping[str, Any], rows: Cohort, folds: Sequence[Split]) -> Curves:
    """A final model's curves up to its limit, from a contest's folds. Each row is tested once."""
    ((name, model),) = recipe.items()
    first_deal: list[Split] = []
    tested: set[int] = set()
    for fold in folds:
        if not tested.isdisjoint(fold.test):
            break
        first_deal.append(fold)
        tested.update(fold.test)
    return curves_of(validate(recipe, rows, first_deal, {name: curves_up_to(model.limit)}))[name]


def counted_up_to(limit: int, predictions: pd.DataFrame, rows: Cohort) -> pd.DataFrame:
    """Predictions from `validate` on these stay-days, with any longer stay counted as `limit` days.

    Rows that were censored before the limit are left out, and the others' `weight` makes up for them.
    """
    rows = rows.at(predictions["position"].unique())
    weight = censoring_weights(rows.y.to_numpy(), np.asarray(rows.ending != NOT_YET), limit)
    table = predictions.assign(
        y=predictions["y"].clip(upper=limit), weight=beside(predictions, rows, pd.Series(weight))
    )
    return table[table["weight"] > 0].reset_index(drop=True)


def score_intervals(curves: Curves, rows: Cohort) -> pd.DataFrame:
    """Rows of scores for the median and the 90% interval of the days left, up to the curves' last day."""
    limit, found = curves.survival.columns[-1], median_and_interval(curves.survival.to_numpy())
    known = _weighted(curves.model, curves.survival[0], rows, rows.y.clip(upper=limit), limit)
    found = found.set_axis(curves.survival.index).loc[known["position"]].set_axis(known.index)
    low, high = found["prediction_low"], found["prediction_high"]
    measures = {
        "mae_of_median": (known["y"] - found["median_days"]).abs(),
        "coverage_90": known["y"].between(low, high),
        "interval_days": high - low,
    }
    return pd.concat(
        score(known.assign(y=own.astype(float)), "mean_observed", "bootstrap", 200).assign(metric=m)
        for m, own in measures.items()
    )


def home_within(curves: Curves, rows: Cohort, horizon: int) -> pd.DataFrame:
    """Going home within `horizon`, against its predicted chance. A death or a transfer counts as no.

    Args:
        curves: A model's forecasts.
        rows: The stay-days to score. Those that have no curve are left out.
        horizon: The days ahead.

    Returns:
        Predictions for `score`, whose fold is the day, weighted as by `counted_up_to`.
    """
    went = (rows.y <= horizon) & (rows.ending == HOME)
    return _weighted(curves.model, curves.home[horizon], rows, went, horizon)


def leaving_within(curves: Curves, rows: Cohort, horizon: int) -> pd.DataFrame:
    """As `home_within`, for leaving within `horizon`, however the stay ends."""
    left = (rows.y <= horizon) & (rows.ending != NOT_YET)
    return _weighted(curves.model, 1 - curves.survival[horizon], rows, left, horizon)


def _weighted(
    model: str, prediction: pd.Series, rows: Cohort, y: pd.Series, horizon: int
) -> pd.DataFrame:
    columns = {
        "fold": rows.X["day"].astype(int),
        "position": rows.position,
        "patient": rows.patient,
        "y": y.astype(float),
        "prediction": prediction.reindex(rows.position).astype(float),
    }
    known = rows.position.isin(prediction.index).to_numpy()
    table = pd.DataFrame(
        {"model": model} | {name: column.to_numpy()[known] for name, column in columns.items()}
    )
    ended = np.asarray(rows.ending != NOT_YET)
    table["weight"] = censoring_weights(rows.y.to_numpy()[known], ended[known], horizon)
    return table[table["weight"] > 0].sort_values("fold", kind="stable", ignore_index=True)


def calibration_by_tenths(calls: pd.DataFrame) -> pd.DataFrame:
    """The `predicted` chance in each tenth of the rows of `home_within`, and the share observed.

    That share is value, low and high. Its interval resamples patients, since their days are alike.
    """
    tenth = np.ceil(10 * calls["prediction"].rank(pct=True))
    scores = score(calls.assign(model=tenth), ["mean_predicted", "mean_observed"], "bootstrap", 200)
    predicted, observed = (part for _, part in scores.groupby("metric", sort=False))
    return observed.assign(predicted=predicted["value"].to_numpy()).sort_values("predicted")


def early_warning(curves: Curves, rows: Cohort, horizon: int) -> pd.DataFrame:
    """The activity monitoring (AMOC) curve: days of warning of a discharge, against false alarms.

    An alarm is false on a day more than `horizon` before the end. A stay's warning runs from its
    first true alarm, and is 0 without one. The stays must all have ended.

    Returns:
        The columns horizon, false_alarms and warning, with a row for each threshold. There are none
        if no day is more than `horizon` before the end, or if every day is.
    """
    risks = leaving_within(curves, rows, horizon)
    left, stay = (beside(risks, rows, c).to_numpy() for c in (rows.y, rows.extras["stay"]))
    near, points = left <= horizon, []
    for threshold in np.linspace(0, 1, 21) if 0 < near.mean() < 1 else []:
        alarm = risks["prediction"].to_numpy() > threshold
        warning = pd.Series(left * alarm)[near].groupby(stay[near]).max()
        points.append((horizon, alarm[~near].mean(), warning.mean()))
    return pd.DataFrame(points, columns=["horizon", "false_alarms", "warning"])


class Branch(NamedTuple):
    """One side of a tree's split, and a mask of the rows that go down it.

    The threshold is infinite where the split parts known values, `below` it, from missing ones.
    """

    variable: str
    threshold: float
    below: bool
    members: np.ndarray


def paths_to_leaves(model: StayForest, X: pd.DataFrame) -> list[list[Branch]]:
    """For each leaf of a fitted forest's first tree, the branches that lead there from the root."""
    forest, matrix = model.forest_, model.design_.transform(X)

    def descend(node: int, members: np.ndarray) -> list[list[Branch]]:
        column, cut, missing_left, left = forest.trees_.nodes[node]
        if column == LEAF:
            return [[]]
        values, threshold = matrix[:, column], np.append(forest.cuts_[column], np.inf)[cut]
        below = np.where(np.isnan(values), missing_left == 1, values <= threshold)
        name = model.design_.variables_[column]
        sides = {
            left: Branch(name, threshold, True, members & below),
            left + 1: Branch(name, threshold, False, members & ~below),
        }
        return [
            [branch, *rest]
            for child, branch in sides.items()
            for rest in descend(child, branch.members)
        ]

    return descend(0, np.ones(len(X), bool))
