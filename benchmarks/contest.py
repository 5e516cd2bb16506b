"""The contest beside the same comparison built from scikit-learn's nested GridSearchCV.

python -m benchmarks.contest [ROWS]...

Both sides get the same five outer folds, as many inner folds, and the same depths and leaves. Where
ours finds a penalty by marginal likelihood, or a number of trees by stopping early, the peer searches
a short grid. It is spared the calibration, the intervals and the final fit, which ours is timed with.
"""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import (
    OneHotEncoder,
    PolynomialFeatures,
    SplineTransformer,
    StandardScaler,
)
from xgboost import XGBClassifier

import replication as rp
from benchmarks.inputs import write_extract
from benchmarks.peers import timed
from replication.evaluation.entrants import INNER_FOLDS
from replication.studies.study import find_study


def searches(X: pd.DataFrame) -> dict[str, GridSearchCV]:
    labels = list(X.select_dtypes("category"))
    numbers = [name for name in X if name not in labels and X[name].nunique() > 2]

    def coded(*of_numbers: object) -> object:
        return make_column_transformer(
            (
                make_pipeline(SimpleImputer(strategy="median", add_indicator=True), *of_numbers),
                numbers,
            ),
            (OneHotEncoder(handle_unknown="ignore", sparse_output=False), labels),
            remainder="passthrough",
        )

    lines, splines = coded(StandardScaler()), coded(SplineTransformer(n_knots=4))
    products = make_pipeline(lines, PolynomialFeatures(interaction_only=True, include_bias=False))
    boosted = XGBClassifier(
        learning_rate=0.1,
        min_child_weight=3,
        subsample=0.8,
        colsample_bynode=0.6,
        max_bin=64,
        n_jobs=1,
    )
    forest = RandomForestClassifier(
        100, max_depth=12, max_features=0.4, max_samples=0.5, random_state=0
    )
    grids = {
        "regression": {
            "coding": [lines, splines, products],
            "model": [LogisticRegression(max_iter=1000)],
            "model__C": [0.001, 0.01, 0.1, 1],
        },
        "machine_learning": [
            {
                "model": [boosted],
                "model__max_depth": [1, 3, 6],
                "model__n_estimators": [30, 100, 300],
            },
            {"model": [forest], "model__min_samples_leaf": [5, 25]},
        ],
    }
    steps = Pipeline([("coding", lines), ("model", LogisticRegression())])
    return {
        side: GridSearchCV(steps, grid, scoring="neg_log_loss", cv=INNER_FOLDS)
        for side, grid in grids.items()
    }


def nested(cohort: rp.Cohort, folds: list) -> dict[str, float]:
    parts = [(cohort.at(fold.train), cohort.at(fold.test)) for fold in folds]
    return {
        side: np.mean([
            roc_auc_score(test.y, search.fit(train.X, train.y).predict_proba(test.X)[:, 1])
            for train, test in parts
        ])
        for side, search in searches(cohort.X).items()
    }  # fmt: skip


def main(sizes: list[int]) -> None:
    os.environ["LOKY_MAX_CPU_COUNT"] = "1"
    for rows in sizes:
        with tempfile.TemporaryDirectory() as folder:
            _, data, _, mapping = write_extract(
                Path(folder), "lumbar", rows, predictors=20, levels=8
            )
            cohort = find_study("lumbar").read(Path(folder, data), Path(folder, mapping))
        folds = rp.k_folds(cohort, 5)
        few = cohort.rows(np.arange(500))
        rp.compare_models(few, folds=rp.k_folds(few, 2))  # Imports and compiles.
        ours, contest = timed(partial(rp.compare_models, cohort, folds=folds))
        theirs, found = timed(partial(nested, cohort, folds))
        aurocs = contest.scores.query("metric == 'auroc'").set_index("model")["value"]
        sides = ", ".join(f"{side} {aurocs[side]:.3f} and {found[side]:.3f}" for side in found)
        print(f"{rows:,} rows: {ours:.1f} s and {theirs:.1f} s, ratio {theirs / ours:.1f}. {sides}")


if __name__ == "__main__":
    main([int(rows) for rows in sys.argv[1:]] or [2000, 20_000])
