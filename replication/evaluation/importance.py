"""Which variables a fitted model leans on."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from replication.evaluation.intervals import fold_interval
from replication.evaluation.resampling import predict
from replication.extracts.cohort import Cohort
from replication.extracts.values import is_flag, is_label, patients_by_level
from replication.models import Design

MOST_LEVELS = 12


def impurity_importance(pipeline: Any, *_: object) -> pd.Series:
    """Each variable's share of a forest's fall in impurity. It favours many-level variables."""
    design = next(step for _, step in pipeline.steps if isinstance(step, Design))
    shares = pd.Series(pipeline[-1].feature_importances_)
    return shares.groupby(design.variables_, sort=False).sum()


def variables_reaching(importance: pd.Series, share: float) -> list[str]:
    """The fewest variables whose importances add up to `share` of the whole."""
    ranked = importance.sort_values(ascending=False, kind="stable")
    before = ranked.cumsum() - ranked
    return list(ranked.index[before < share * ranked.sum() - 1e-12])


def contrasts(cohort: Cohort, min_cell: int) -> pd.DataFrame:
    """The values between which each variable's effect is measured.

    Yes against no, the highest against the lowest, or a level against the commonest. A level
    or a yes/no variable that rests on fewer than `min_cell` patients is left out.
    """
    rows: list[tuple[str, str, str, object, object]] = []
    for name, column in cohort.X.items():
        counts = column.value_counts()
        common = counts.index[
            patients_by_level(column, cohort.patient)[counts.index].to_numpy() >= min_cell
        ]
        if is_label(column):
            rows += [("categorical", name, v, common[0], v) for v in common[1:MOST_LEVELS]]
        elif is_flag(column):
            rows += [("binary", name, "", 0.0, 1.0)] * (len(common) == 2)
        elif counts.iloc[1:].sum() >= min_cell:
            rows.append(("continuous", name, "", column.min(), column.max()))
    columns = ["kind", "variable", "level", "start", "end"]
    return pd.DataFrame(rows, columns=columns).set_index(columns[:3])


def partial_dependence(
    model: Any, X: pd.DataFrame, variable: str, values: Sequence[Any]
) -> np.ndarray:
    """The mean prediction with `variable` set to each value for everyone (Friedman, 2001)."""
    stacked = X.iloc[np.tile(np.arange(len(X)), len(values))].reset_index(drop=True)
    stacked[variable] = pd.Series(values, dtype=X[variable].dtype).array.repeat(len(X))
    return predict(model, stacked).reshape(len(values), -1).mean(axis=1)


def risk_changes(
    model: Any, _: object, X: pd.DataFrame, between: pd.DataFrame, rows: int = 2000
) -> pd.Series:
    """The change in partial dependence across each of the contrasts, on a sample of `rows`."""
    sample = X.sample(min(rows, len(X)), random_state=0)
    changes: dict[tuple[str, ...], float] = {}
    for variable, pairs in between.groupby("variable", sort=False):
        risks = partial_dependence(model, sample, variable, [pairs["start"].iloc[0], *pairs["end"]])
        changes.update(zip(pairs.index, risks[1:] - risks[0], strict=True))
    return pd.Series([changes[key] for key in between.index], between.index, float)


def over_folds(findings: Sequence[pd.Series]) -> pd.DataFrame:
    """The mean of each entry over folds, with the plain t interval that the papers use."""
    by_fold = pd.concat(findings, axis="columns").fillna(0)
    estimates = [fold_interval(row, overlap=False) for row in by_fold.to_numpy()]
    return pd.DataFrame(estimates, by_fold.index, ["value", "low", "high"])
