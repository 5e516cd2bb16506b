"""Who enters the contest, for each kind of outcome, and how a user's own model joins them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone, is_classifier, is_regressor
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.pipeline import Pipeline

from replication import models
from replication.errors import Refusal
from replication.evaluation import landmarks
from replication.evaluation.splits import Split, k_folds
from replication.evaluation.survival import counted_up_to
from replication.extracts.cohort import Cohort
from replication.extracts.stays import Stays
from replication.extracts.values import is_flag
from replication.models.base import DaysModel, TableEstimator
from replication.models.hazards import BoostedHazard, DayAlone, HazardRegression
from replication.models.pooled import PooledForest, PooledLearner
from replication.wording import days

# Every learner is tuned on the same inner folds, so that their held-out losses can be compared.
INNER_FOLDS = 3


@dataclass(frozen=True)
class Entrants:
    """The ladder for one kind of outcome.

    Attributes:
        metrics: What the models are scored by. The verdict rests on the first, by default.
        regression: Once fitted it has `rungs_`, and predicts by the one that it chose, `rung_`.
        learners: The built-in side of machine learning.
        tuned: Turns any model into one that has a `held_out_loss_` once fitted.
        rows: What the models learn from and predict.
        margin: The smallest gain worth having, unless the user gives one.
    """

    metrics: list[str]
    constant: Any
    regression: Any
    learners: dict[str, Any]
    tuned: Callable[[str, Any], Any]
    rows: Cohort
    margin: float = 0.01

    def machine_learning(self, added: Mapping[str, Any], seed: int) -> dict[str, Any]:
        """The built-in learners and the user's. One of the same name replaces ours; None drops it."""
        chosen = {name: m for name, m in (self.learners | dict(added)).items() if m is not None}
        if not chosen:
            raise Refusal("The contest needs at least one model on the side of machine learning.")
        for name, model in chosen.items():
            if not isinstance(model, BaseEstimator):
                raise Refusal(f"{name!r} is no scikit-learn estimator. Give one such as SVC().")
        inner = {"random_state": seed, "inner_folds": INNER_FOLDS}
        return {name: self.tuned(name, clone(m)).set_params(**inner) for name, m in chosen.items()}

    def own_folds(self, seed: int) -> Sequence[Split]:
        return k_folds(self.rows, 5, seed, repeats=None)

    def folds_of_rows(self, folds: Sequence[Split]) -> Sequence[Split]:
        """From folds of the cohort."""
        return folds

    def for_scoring(self, predictions: pd.DataFrame) -> pd.DataFrame:
        return predictions

    def for_use(self, model: Any) -> Any:
        """An entrant as it is fitted to be the final model."""
        return model

    def remarks(self, folds: Sequence[Split]) -> list[str]:
        """What the answer must add for its scores to be understood."""
        return []


@dataclass(frozen=True, kw_only=True)
class DaysLeftEntrants(Entrants):
    """Their rows are the days of `stays` at whose end the patient is still in the unit."""

    stays: Stays
    limit: int

    def own_folds(self, seed: int) -> Sequence[Split]:
        forward = landmarks.forward_folds(self.stays, self.rows, self.limit)
        return forward or self.folds_of_rows(k_folds(self.stays, 5, seed, repeats=None))

    def folds_of_rows(self, folds: Sequence[Split]) -> Sequence[Split]:
        return landmarks.folds_of_days(folds, self.stays, self.rows)

    def for_scoring(self, predictions: pd.DataFrame) -> pd.DataFrame:
        return counted_up_to(self.limit, predictions, self.rows)

    def for_use(self, model: Any) -> Any:
        """Only the final model needs curves, and a forest always has them."""
        return model if isinstance(model, PooledForest) else clone(model).set_params(curves=True)

    def remarks(self, folds: Sequence[Split]) -> list[str]:
        is_forward = isinstance(folds[0], landmarks.ForwardSplit)
        return [
            f"The days left are counted up to {days(self.limit)}, and “no model” knows only the "
            "day of the stay.",
            "Each model was tested on patients who came after those that it learned from."
            if is_forward
            else "The models were tested in folds of patients, and not forward in time.",
        ]


def entrants_for(cohort: Cohort, limit: int | None = None) -> Entrants:
    if isinstance(cohort, Stays):
        return _for_days_left(cohort, limit)
    if cohort.ending is not None:
        raise Refusal("The contest makes its own row for each day. Give it the stays themselves.")
    if limit is not None:
        raise Refusal("A `limit` is for the days left, so it needs a cohort with a `stay`.")
    if is_flag(cohort.y):
        return Entrants(
            ["auroc", "brier", "calibration_intercept", "calibration_slope"],
            DummyClassifier(),
            models.PenalisedRegression(),
            {"xgboost": models.boosted_trees(), "forest": models.calibrated_forest()},
            _as_risk_model,
            cohort,
        )
    return Entrants(
        ["rmsle", "mae", "mean_log_error", "calibration_slope"],
        models.LogDays(None, DummyRegressor()),
        models.PenalisedDaysRegression(),
        {"xgboost": models.boosted_days(), "forest": models.days_forest()},
        _as_days_model,
        cohort,
    )


def _for_days_left(stays: Stays, limit: int | None) -> DaysLeftEntrants:
    if limit is None:
        limit = landmarks.plan_landmarks(stays).limit
    if limit < 2 or limit % 1:
        raise Refusal(f"The limit must be a whole number of days, 2 or more, and not {limit:g}.")
    limit = int(limit)
    return DaysLeftEntrants(
        ["r2", "rmse", "mae"],
        DayAlone("splines", limit, curves=False),
        HazardRegression("best", limit, curves=False),
        {"xgboost": models.pooled_boosting(), "forest": models.pooled_forest()},
        partial(_as_days_left_model, limit=limit),
        landmarks.days_in_the_unit(stays),
        margin=0.02,
        stays=stays,
        limit=limit,
    )


def _as_risk_model(name: str, model: Any) -> models.Tuned:
    if not is_classifier(model):
        raise Refusal(f"The outcome is an event, so {name!r} must be a classifier.")
    if isinstance(model, models.Tuned):
        return model.set_params(calibrate=True)
    return models.Tuned(_design_for(model), model)


def _as_days_model(name: str, model: Any) -> models.LogDays:
    if not is_regressor(model):
        raise Refusal(f"The outcome is a number of days, so {name!r} must be a regressor.")
    if isinstance(model, models.LogDays):
        return model
    if isinstance(model, DaysModel):
        # LogDays hands over log days, and this model wants the days themselves.
        in_days = TransformedTargetRegressor(model, func=np.expm1, inverse_func=np.log1p)
        return models.LogDays(None, in_days)
    return models.LogDays(_design_for(model), model)


def _as_days_left_model(name: str, model: Any, limit: int) -> DaysModel:
    if not is_regressor(model):
        raise Refusal(f"The outcome is the days left, so {name!r} must be a regressor.")
    if isinstance(model, BoostedHazard):
        return model.set_params(limit=limit, curves=False)
    if not isinstance(model, PooledForest | PooledLearner):
        model = PooledLearner(_design_for(model), model)
    return model.set_params(limit=limit)


def _design_for(model: Any) -> models.Design | None:
    """None for a model that takes a table, and otherwise a scaled matrix without gaps."""
    while isinstance(model, Pipeline) or hasattr(model, "param_grid"):
        model = model[0] if isinstance(model, Pipeline) else model.estimator
    return None if isinstance(model, TableEstimator | ColumnTransformer) else models.Design()
