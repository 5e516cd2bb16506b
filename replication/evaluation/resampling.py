"""The one resampling loop: fit each model on each training part, and predict the test part."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.base import BaseEstimator, clone

from replication.errors import Refusal, suggestion
from replication.evaluation.parallel import spread
from replication.evaluation.splits import Split
from replication.extracts.cohort import Cohort
from replication.models.tuning import wanted_by

# Takes a fitted model, its training rows and its test rows.
Inspector = Callable[[Any, pd.DataFrame, pd.DataFrame], Any]


@dataclass(frozen=True)
class Validation:
    """What came out of the loop.

    Attributes:
        predictions: For each model and held-out row: model, fold, row (its label in the cohort),
            position, patient, y and prediction.
        seconds: Each model's time over all folds.
        inspected: What each model's inspector returned, fold by fold.
    """

    predictions: pd.DataFrame
    seconds: dict[str, float]
    inspected: dict[str, list[Any]]

    def __add__(self, other: Validation) -> Validation:
        predictions = pd.concat([self.predictions, other.predictions], ignore_index=True)
        return Validation(
            predictions, self.seconds | other.seconds, self.inspected | other.inspected
        )

    def only(self, *models: str) -> pd.DataFrame:
        """These models' predictions, in this order."""
        for name in models:
            if name not in self.seconds:
                raise Refusal(f"No model {name!r} was validated. {suggestion(name, self.seconds)}")
        return pd.concat([self.predictions[self.predictions["model"] == name] for name in models])


def validate(
    models: Mapping[str, Any],
    cohort: Cohort,
    splits: Sequence[Split] | Split | Cohort,
    inspect: Mapping[str, Inspector] | None = None,
) -> Validation:
    """Fits each model on each training part and predicts its test part, on all cores.

    Args:
        models: scikit-learn estimators by name. They get the cohort's predictors as they are, labels
            and gaps included, so put a `Design` before one that needs a matrix. They stay unfitted.
        cohort: The patients.
        splits: Folds, one split, or an external cohort to test on after training on all of `cohort`.
        inspect: For some models, a function of the fitted model, its training rows and its test
            rows. It runs while the fit is at hand, so that nothing is fitted twice.

    Returns:
        The held-out `predictions`, each model's `seconds`, and what was `inspected`.
        `only(name, ...)` gives some models' predictions.

    Example:
        >>> import replication as rp
        >>> patients = rp.example_patients()
        >>> cohort = rp.Cohort.from_frame(
        ...     patients, outcome="died", predictors=["age", "sex"], patient="id"
        ... )
        >>> run = rp.validate({"regression": rp.models.spline_logistic()}, cohort, rp.k_folds(cohort, 2))
        >>> list(run.predictions)
        ['model', 'fold', 'row', 'position', 'patient', 'y', 'prediction']
    """
    inspect = {name: inspector for name, inspector in (inspect or {}).items() if name in models}
    if isinstance(splits, Split):
        splits = [splits]
    if not models or not len(splits):
        raise Refusal("Validation needs at least one model and one split.")
    # A generator, so that each fold is cut out once, and only a few are in memory at a time.
    parts = (
        [(cohort, splits)]
        if isinstance(splits, Cohort)
        else (split.parts(cohort) for split in splits)
    )
    runs = spread(
        _run, ((models[name], *pair, inspect.get(name)) for pair in parts for name in models)
    )

    frames, seconds = [], dict.fromkeys(models, 0.0)
    inspected: dict[str, list[Any]] = {name: [] for name in inspect}
    for place, name in enumerate(models):
        for fold, (frame, elapsed, seen) in enumerate(runs[place :: len(models)]):
            frames.append(frame.assign(model=name, fold=fold)[["model", "fold", *frame]])
            seconds[name] += elapsed
            if name in inspect:
                inspected[name].append(seen)
    return Validation(pd.concat(frames, ignore_index=True), seconds, inspected)


def keep_model(model: Any, *_: object) -> Any:
    """The inspector that hands back the fitted model."""
    return model


def fit(model: Any, cohort: Cohort) -> Any:
    """A copy of a model, fitted on a whole cohort.

    A model, or a step of a Pipeline, that takes `groups` is told each row's patient, so that its
    inner folds keep a patient together. One that takes `event` is told how each stay ended.

    Args:
        model: A scikit-learn estimator, as for `validate`.
        cohort: The patients.

    Example:
        >>> import replication as rp
        >>> patients = rp.example_patients()
        >>> cohort = rp.Cohort.from_frame(
        ...     patients, outcome="died", predictors=["age"], patient="id"
        ... )
        >>> rp.fit(rp.models.spline_logistic(), cohort).predict_proba(cohort.X).shape
        (600, 2)
    """
    offered = {"groups": cohort.patient, "event": cohort.ending}
    wanted = {argument: offered[name] for argument, name in wanted_by(model).items()}
    return clone(model).fit(cohort.X, cohort.y, **wanted)


def predict(model: Any, X: pd.DataFrame) -> np.ndarray:
    """A risk, a margin squeezed so that 0.5 is the boundary, or a regressor's value."""
    if hasattr(model, "predict_proba"):
        return model.predict_proba(X)[:, 1].astype(float)
    if hasattr(model, "decision_function"):
        return expit(model.decision_function(X))
    return np.asarray(model.predict(X), float)


def beside(predictions: pd.DataFrame, cohort: Cohort, column: pd.Series) -> pd.Series:
    """One of a cohort's columns, with a value for each row of its predictions."""
    places = pd.Index(cohort.position).get_indexer(predictions["position"])
    if (places < 0).any():
        raise Refusal("These predictions are for rows that the cohort does not have.")
    return column.iloc[places].set_axis(predictions.index)


def _run(
    model: Any, train: Cohort, test: Cohort, inspector: Inspector | None
) -> tuple[pd.DataFrame, float, Any]:
    start = time.perf_counter()
    fitted = fit(model, train)
    columns = {"position": test.position, "patient": test.patient, "y": test.y}
    frame = pd.DataFrame(
        {"row": test.X.index.to_flat_index()}
        | {name: column.to_numpy() for name, column in columns.items()}
        | {"prediction": predict(fitted, test.X)}
    )
    elapsed = time.perf_counter() - start
    return frame, elapsed, inspector(fitted, train.X, test.X) if inspector else None


class Oracle(BaseEstimator):
    """Looks up a simulated patient's truth: the ceiling that no model can pass but by luck."""

    def __init__(self, truth: pd.Series) -> None:
        self.truth = truth

    def fit(self, X: pd.DataFrame, y: object = None) -> Self:
        return self

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        return self.truth.loc[X.index].to_numpy()
