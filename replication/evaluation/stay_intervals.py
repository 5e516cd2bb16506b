"""Do a stay's interval and its expected bed-days hold for new patients, and in every subgroup?"""

import numpy as np
import pandas as pd

from replication.errors import Refusal
from replication.evaluation.resampling import beside
from replication.evaluation.scoring import complete_predictions, score
from replication.evaluation.subgroups import score_levels
from replication.extracts.cohort import Cohort
from replication.models import StayScales
from replication.models.tuning import deal_folds

_THIRDS = ["Shortest third", "Middle third", "Longest third"]
_RESAMPLES = 200


def learn_scales(predictions: pd.DataFrame, cohort: Cohort, level: float = 0.9) -> StayScales:
    """The scales to store with a model of the typical stay.

    Args:
        predictions: That model's, as from `validate`. Of a row's repeats, the first is used.
        cohort: The cohort that they came from.
        level: The share of stays that the interval is to hold.
    """
    rows = _each_row_once(predictions)
    X = _predictors(rows, cohort)
    return StayScales.fit(rows["y"], rows["prediction"], level, X, rows["patient"])


def with_scales(
    predictions: pd.DataFrame, cohort: Cohort, scales: StayScales | None = None, level: float = 0.9
) -> pd.DataFrame:
    """One model's predictions, each row once, with its interval and its expected days.

    Args:
        predictions: Of the typical stay, as from `validate`.
        cohort: The cohort that they came from.
        scales: Learned on other patients, for a holdout or an external cohort. Without them, each
            fifth of the patients gets scales learned on the other four.
        level: The share of stays that those are to hold.

    Returns:
        The rows with the further columns low, high, expected and level.
    """
    rows = _each_row_once(predictions)
    X, typical = _predictors(rows, cohort), rows["prediction"].to_numpy()
    fold = np.zeros(len(rows)) if scales else deal_folds(5, rows["patient"])
    found = np.empty((3, len(rows)))
    for own in (fold == number for number in np.unique(fold)):
        learned = scales or learn_scales(rows[~own], cohort, level)
        found[:2, own] = learned.interval(typical[own], X[own])
        found[2, own] = learned.expected(typical[own], X[own])
    return rows.assign(low=found[0], high=found[1], expected=found[2], level=learned.level)


def score_stays(stays: pd.DataFrame) -> pd.DataFrame:
    """The interval, the expected bed-days and the typical stay, each scored on its own scale.

    Args:
        stays: As from `with_scales`.

    Returns:
        Rows as from `score`. The interval has its coverage, such as coverage_90, and its mean
        width, interval_days. The bed-days have observed_to_expected, for which 1 is right. The
        typical stay has its errors in days, mae and median_error, and mean_log_error, for which 0
        is right. observed_to_typical shows how far a sum of typical stays would miss the bed-days.
    """

    def scored(metrics: str | list[str], **replaced: pd.Series) -> pd.DataFrame:
        return score(stays.assign(**replaced), metrics, "bootstrap", _RESAMPLES)

    covered = stays["y"].between(stays["low"] - 1e-9, stays["high"] + 1e-9)
    coverage = f"coverage_{100 * stays['level'].iloc[0]:g}"
    frames = [
        # As a share flagged, coverage keeps an interval where every stay is covered.
        scored("flagged:0.5", y=covered, prediction=covered).assign(metric=coverage),
        scored("mean_predicted", prediction=stays["high"] - stays["low"]).assign(
            metric="interval_days"
        ),
        scored("observed_to_expected", prediction=stays["expected"]),
        scored(["mae", "median_error", "mean_log_error"]),
        scored("observed_to_expected").assign(metric="observed_to_typical"),
    ]
    return pd.concat(frames, ignore_index=True)


def score_stays_by_subgroup(stays: pd.DataFrame, cohort: Cohort) -> pd.DataFrame:
    """`score_stays` in each of the cohort's subgroups, and in each third of the predicted stay.

    Args:
        stays: As from `with_scales`.
        cohort: The cohort that they came from, with its `subgroups`.

    Returns:
        The columns of `score_subgroups`. The thirds' variable is "predicted stay".
    """
    third = np.searchsorted(stays["prediction"].quantile([1 / 3, 2 / 3]), stays["prediction"])
    thirds = pd.Series(pd.Categorical.from_codes(third, _THIRDS), stays.index)
    variables = [(name, beside(stays, cohort, column)) for name, column in cohort.subgroups.items()]
    return score_levels(stays, [*variables, ("predicted stay", thirds)], score_stays)


def _each_row_once(predictions: pd.DataFrame) -> pd.DataFrame:
    """Repeats add little, and their mean would be more accurate than any one model's prediction."""
    rows = complete_predictions(predictions)
    if rows["model"].nunique() > 1:
        raise Refusal("A stay's scales belong to one model. Give its predictions alone.")
    return rows.drop_duplicates("position", ignore_index=True)


def _predictors(rows: pd.DataFrame, cohort: Cohort) -> pd.DataFrame:
    return cohort.X.iloc[beside(rows, cohort, pd.Series(range(len(cohort)))).to_numpy()]
