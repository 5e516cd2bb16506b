"""Which variables a fitted model leans on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from replication.evaluation.description import MOST_LEVELS, OTHER, pooled_levels
from replication.evaluation.intervals import fold_interval
from replication.evaluation.metrics import METRICS
from replication.evaluation.parallel import spread
from replication.evaluation.resampling import fit, predict
from replication.extracts.cohort import Cohort
from replication.extracts.values import is_flag, is_label, patients_by_level
from replication.models import Design

_CELLS_AT_ONCE = 4_000_000


def impurity_importance(pipeline: Any, *_: object) -> pd.Series:
    """Each variable's share of a forest's fall in impurity. It favours many-level variables."""
    design = next(step for _, step in pipeline.steps if isinstance(step, Design))
    shares = pd.Series(pipeline[-1].feature_importances_)
    return shares.groupby(design.variables_, sort=False).sum()


def permutation_importance(
    fitted: Any, test: Cohort, metric: str, retrain_on: Cohort | None = None, seed: int = 0
) -> pd.Series:
    """How much worse a model scores when each variable in turn is shuffled.

    Args:
        fitted: The model.
        test: Patients whom it has not seen.
        metric: One of those of `score`, other than the three of calibration.
        retrain_on: Its training patients. If they are given, the variable is shuffled among them too
            and the model is refitted, so that other variables can make up for it.
        seed: Seeds the shuffles.
    """
    tasks = [(fitted, test, metric, retrain_on, name, seed) for name in test.X]
    shuffled = pd.Series(spread(_score_shuffled, tasks), test.X.columns)
    change = shuffled - METRICS[metric](test.y.to_numpy(), predict(fitted, test.X))
    return change if METRICS[metric].lower_is_better else -change


def _score_shuffled(
    fitted: Any, test: Cohort, metric: str, train: Cohort | None, variable: str, seed: int
) -> float:
    def shuffled(cohort: Cohort) -> Cohort:
        X = cohort.X.copy()
        X[variable] = X[variable].sample(frac=1, random_state=seed).array
        return replace(cohort, X=X)

    model = fitted if train is None else fit(fitted, shuffled(train))
    return METRICS[metric](test.y.to_numpy(), predict(model, shuffled(test).X))


def variables_reaching(importance: pd.Series, share: float) -> list[str]:
    """The fewest variables whose importances add up to `share` of the whole."""
    ranked = importance.sort_values(ascending=False, kind="stable")
    before = ranked.cumsum() - ranked
    return list(ranked.index[before < share * ranked.sum() - 1e-12])


def contrasts(cohort: Cohort) -> pd.DataFrame:
    """The values between which each variable's effect is measured.

    Yes against no, the highest against the lowest, or a level against the one that most patients have.
    """
    rows: list[tuple[str, str, str, object, object]] = []
    for name, column in cohort.X.items():
        counts = patients_by_level(column, cohort.patient)
        common = counts[counts > 0].sort_values(ascending=False, kind="stable").index
        if is_label(column):
            rows += [("categorical", name, v, common[0], v) for v in common[1:MOST_LEVELS]]
        elif is_flag(column):
            if len(common) == 2:
                rows.append(("binary", name, "", 0.0, 1.0))
        elif len(common) > 1:
            rows.append(("continuous", name, "", column.min(), column.max()))
    columns = ["kind", "variable", "level", "start", "end"]
    return pd.DataFrame(rows, columns=columns).set_index(columns[:3])


def partial_dependence(
    model: Any, X: pd.DataFrame, grids: Mapping[str, Iterable[Any]]
) -> dict[str, np.ndarray]:
    """The mean prediction with a variable set to each of its values for everyone (Friedman, 2001).

    Many copies of `X` are predicted at once. scikit-learn's takes one at a time, and so spends
    most of a wide table's time in encoding it.
    """
    points = [(name, value) for name, grid in grids.items() for value in grid]
    means: dict[str, list[float]] = {name: [] for name in grids}
    size = max(1, _CELLS_AT_ONCE // X.size)
    for start in range(0, len(points), size):
        batch = points[start : start + size]
        copies = X.iloc[np.tile(np.arange(len(X)), len(batch))].reset_index(drop=True)
        changed = {name: _editable(copies[name]) for name in dict(batch)}
        for place, (name, value) in enumerate(batch):
            changed[name][place * len(X) : (place + 1) * len(X)] = value
        for name, values in changed.items():
            copies[name] = values
        predicted = predict(model, copies).reshape(len(batch), -1)
        for (name, _), mean in zip(batch, predicted.mean(axis=1), strict=True):
            means[name].append(mean)
    return {name: np.array(own) for name, own in means.items()}


def _editable(column: pd.Series) -> Any:
    return column.array.copy() if is_label(column) else column.to_numpy(float, copy=True)


def dependence_by_level(
    fitted: Any, cohort: Cohort, variable: str, rows: int = 2000
) -> pd.DataFrame:
    """Partial dependence at each level of a variable, or at the mean of each fifth of a number.

    Args:
        fitted: The model.
        cohort: The patients to average over.
        variable: One of its predictors.
        rows: The average is over a sample of this many.

    Returns:
        The columns variable, level, count (of rows), share, support (the count of patients) and
        value. Levels past the twelve commonest are pooled, and have no value.
    """
    column = cohort.X[variable]
    has_levels = is_label(column) or is_flag(column)
    if has_levels:
        levels = pooled_levels(column, cohort.patient)
    else:
        levels = pd.qcut(column, 5, duplicates="drop") if column.nunique() > 5 else column
    table = pd.DataFrame(
        {"level": levels.array, "at": column.array, "patient": cohort.patient.array}
    )
    found = table.groupby("level", observed=True).agg(
        at=("at", "first" if has_levels else "mean"),
        count=("at", "size"),
        support=("patient", "nunique"),
    )
    if has_levels:
        names = found.index.astype("str")
    else:
        names = found["at"].map(np.format_float_positional, precision=3, fractional=False, trim="-")
    found = found.assign(variable=variable, level=names, share=found["count"] / len(cohort))
    found["value"] = np.nan
    usable = found["level"] != OTHER
    if usable.any():
        sample = cohort.X.sample(min(rows, len(cohort)), random_state=0)
        grid = {variable: found.loc[usable, "at"]}
        found.loc[usable, "value"] = partial_dependence(fitted, sample, grid)[variable]
    return found[["variable", "level", "count", "share", "support", "value"]].reset_index(drop=True)


def risk_changes(
    model: Any, _: object, X: pd.DataFrame, between: pd.DataFrame, rows: int = 2000
) -> pd.Series:
    """The change in partial dependence across each of the contrasts, on a sample of `rows`."""
    sample = X.sample(min(rows, len(X)), random_state=0)
    pairs = dict(iter(between.groupby("variable", sort=False)))
    grids = {name: [own["start"].iloc[0], *own["end"]] for name, own in pairs.items()}
    changes: dict[tuple[str, ...], float] = {}
    for name, risks in partial_dependence(model, sample, grids).items():
        changes.update(zip(pairs[name].index, risks[1:] - risks[0], strict=True))
    return pd.Series([changes[key] for key in between.index], between.index, float)


def over_folds(by_fold: Sequence[pd.Series]) -> pd.DataFrame:
    """The mean of each entry over folds, with the plain t interval that the papers use."""
    table = pd.concat(by_fold, axis="columns").fillna(0)
    estimates = [fold_interval(row, overlap=False) for row in table.to_numpy()]
    return pd.DataFrame(estimates, table.index, ["value", "low", "high"])


def importance_rows(importance: pd.DataFrame | pd.Series, model: str, metric: str) -> pd.DataFrame:
    """As rows of scores, whose metric names its variable: `importance:age`."""
    table = importance.to_frame("value") if isinstance(importance, pd.Series) else importance
    keys = [key[1:] if isinstance(key, tuple) else [key] for key in table.index]
    metrics = [f"{metric}:{'='.join(filter(None, key))}".lower() for key in keys]
    return table.reset_index(drop=True).assign(model=model, metric=metrics)
