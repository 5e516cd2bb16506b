from dataclasses import replace

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.inspection import partial_dependence as reference_dependence
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from replication.evaluation.importance import contrasts, risk_changes, variables_reaching
from replication.evaluation.resampling import validate
from replication.evaluation.splits import k_folds
from replication.models import Design
from replication.studies import recommended

CANDIDATES = {
    "logistic_splines": recommended.spline_logistic(4, [0.3, 30], seed=0),
    "xgboost": recommended.boosted_trees([1, 3], 0.3, seed=0),
    "calibrated_forest": recommended.forest([5, 25], 10, seed=0),
}


@pytest.mark.parametrize("seed", range(5))
def test_folds_cover_every_row_once_and_never_split_a_patient(seed, patients, cohort_of):
    cohort = cohort_of(patients)
    folds = k_folds(cohort, 5, seed)
    assert sorted(row for fold in folds for row in fold.test) == cohort.X.index.tolist()
    for train, test in folds:
        assert not set(cohort.patient[train]) & set(cohort.patient[test])
    assert np.ptp([cohort.y[fold.test].sum() for fold in folds]) <= 4


def test_nothing_is_learned_from_the_test_rows(patients, cohort_of):
    cohort = cohort_of(patients)
    split = k_folds(cohort, 5, 0)[0]
    watched, others = split.test[:10], split.test[10:]
    X, outcomes = cohort.X.copy(), cohort.outcomes.copy()
    X.loc[others, ["age", "weight"]] = [5000, np.nan]
    outcomes.loc[split.test] = 1 - outcomes.loc[split.test]
    before, after = (
        validate(CANDIDATES, version, [split]).predictions.query(
            "row in @rows", local_dict={"rows": watched}
        )
        for version in (cohort, replace(cohort, X=X, outcomes=outcomes))
    )
    assert len(before) == 30
    assert before["prediction"].tolist() == after["prediction"].tolist()


def test_results_do_not_depend_on_the_cores(patients, cohort_of):
    cohort = cohort_of(patients)
    parallel = validate(CANDIDATES, cohort, k_folds(cohort, 3, 0)).predictions
    with joblib.parallel_config(backend="sequential"):
        serial = validate(CANDIDATES, cohort, k_folds(cohort, 3, 0)).predictions
    pd.testing.assert_frame_equal(parallel, serial, check_exact=True)


def test_changes_in_risk_agree_with_scikit_learn(patients, cohort_of):
    cohort = cohort_of(patients)
    X = cohort.X.astype({"aid": object})
    model = make_pipeline(Design(), LogisticRegression()).fit(cohort.X, cohort.y)
    changes = risk_changes(model, None, cohort.X, between=contrasts(cohort, 11))
    commonest, second = X["aid"].value_counts().index[:2]
    for key, values in [
        (("binary", "smoker", ""), [0.0, 1.0]),
        (("continuous", "age", ""), [X["age"].min(), X["age"].max()]),
        (("categorical", "aid", second), [commonest, second]),
    ]:
        risks = reference_dependence(model, X, [key[1]], custom_values={key[1]: values})["average"][
            0
        ]
        assert changes[key] == pytest.approx(risks[1] - risks[0])


def test_variables_reaching_a_share():
    assert variables_reaching(pd.Series({"c": 0.05, "a": 0.6, "b": 0.35}), 0.95) == ["a", "b"]
    assert variables_reaching(pd.Series({"c": 0.06, "a": 0.6, "b": 0.34}), 0.95) == ["a", "b", "c"]
