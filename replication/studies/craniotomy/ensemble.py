"""The ensemble: blending the best algorithms, and asking what it leans on."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.linear_model import ElasticNet

from replication.evaluation.intervals import fold_scores
from replication.evaluation.metrics import METRICS
from replication.evaluation.parallel import spread
from replication.evaluation.resampling import Validation, fit, predict
from replication.evaluation.splits import Split
from replication.extracts.cohort import Cohort
from replication.models import Blend, LogDays

ENSEMBLE = "ensemble"


def blend_best(
    models: Mapping[str, LogDays], board: Validation, blender: ElasticNet, size: int = 3
) -> tuple[Blend, list[str], pd.DataFrame]:
    """The ensemble, its members, and its predictions with each fold blended by the other folds."""
    best = list(fold_scores(board.only(*models), "rmsle").mean().nsmallest(size).index)
    rows = board.only(best[0]).reset_index(drop=True)
    logs = np.log1p(np.column_stack([board.only(name)["prediction"] for name in best]))
    target, blended = np.log1p(rows["y"]), np.empty(len(rows))
    for fold in rows["fold"].unique():
        own = (rows["fold"] == fold).to_numpy()
        blended[own] = clone(blender).fit(logs[~own], target[~own]).predict(logs[own])
    whole = clone(blender).fit(logs, target)
    ensemble = Blend([models[name] for name in best], whole.coef_.tolist(), float(whole.intercept_))
    return ensemble, best, rows.assign(model=ENSEMBLE, prediction=np.expm1(blended).clip(0))


def permutation_importance(
    fitted: Blend, cohort: Cohort, split: Split, retrain: bool, seed: int
) -> pd.Series:
    """The rise in test RMSLE when a variable is shuffled, with the largest scaled to 1.

    With `retrain`, the members are refitted on the shuffled data, at the settings that they chose.
    """
    train, test = map(cohort.at, split)
    members = [
        clone(m).set_params(grid={k: [v] for k, v in m.best_params_.items()})
        for m in fitted.members_
    ]
    model = Blend(members, fitted.weights, fitted.intercept) if retrain else fitted
    errors = spread(
        _error_without, [(model, train if retrain else None, test, name, seed) for name in cohort.X]
    )
    rise = pd.Series(errors, cohort.X.columns) - METRICS["rmsle"](
        test.y.to_numpy(), predict(fitted, test.X)
    )
    return rise / rise.abs().max()


def _error_without(model: Any, train: Cohort | None, test: Cohort, name: str, seed: int) -> float:
    def shuffled(cohort: Cohort) -> Cohort:
        X = cohort.X.copy()
        X[name] = X[name].sample(frac=1, random_state=seed).array
        return replace(cohort, X=X)

    fitted = model if train is None else fit(model, shuffled(train))
    return METRICS["rmsle"](test.y.to_numpy(), predict(fitted, shuffled(test).X))
