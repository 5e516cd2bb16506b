from dataclasses import replace

import joblib
import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import RandomOverSampler
from imblearn.pipeline import make_pipeline as imblearn_pipeline
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import replication as rp
from replication.evaluation.importance import contrasts, risk_changes, variables_reaching
from replication.evaluation.resampling import validate
from replication.evaluation.splits import k_folds
from replication.models import Design

CANDIDATES = {
    "logistic_splines": rp.models.spline_logistic(4, [0.3, 30], seed=0),
    "xgboost": rp.models.boosted_trees([1, 3], 0.3, seed=0),
    "calibrated_forest": rp.models.calibrated_forest([5, 25], 10, seed=0),
}


@pytest.mark.parametrize("seed", range(5))
def test_folds_cover_every_row_once_and_never_split_a_patient(seed, patients, cohort_of):
    cohort = cohort_of(patients)
    folds = k_folds(cohort, 5, seed)
    assert sorted(row for fold in folds for row in fold.test) == list(range(len(cohort)))
    for train, test in folds:
        assert not set(cohort.at(train).patient) & set(cohort.at(test).patient)
    assert np.ptp([cohort.at(fold.test).y.sum() for fold in folds]) <= 4


def test_nothing_is_learned_from_the_test_rows(patients, cohort_of):
    cohort = cohort_of(patients)
    split = k_folds(cohort, 5, 0)[0]
    tested = cohort.X.index[split.test]
    watched, others = tested[:10], tested[10:]
    X, outcomes = cohort.X.copy(), cohort.outcomes.copy()
    X.loc[others, ["age", "weight"]] = [5000, np.nan]
    outcomes.loc[tested] = 1 - outcomes.loc[tested]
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


@pytest.mark.parametrize("labels", [np.zeros(600, int), np.arange(600) % 7, list("abc") * 200])
def test_a_repeated_index_leaks_nothing_and_changes_nothing(labels):
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.normal(size=(600, 3)), columns=list("abc"))
    noise = noise.assign(died=rng.integers(2, size=600), ward=rng.choice(["N", "S"], 600))

    def findings(frame):
        roles = {"site": "ward", "subgroups": ["ward"]}
        cohort = rp.Cohort.from_frame(frame, outcome="died", predictors=list("abc"), **roles)
        run = validate({"memory": KNeighborsClassifier(1)}, cohort, k_folds(cohort, 3)).predictions
        assert run["row"].tolist() == frame.index[run["position"]].tolist()
        return [
            rp.score(run, "auroc"),
            rp.score_subgroups(run, cohort, "auroc", resamples=10),
            rp.score_hospitals(run, cohort, "auroc", resamples=10),
            rp.describe(cohort),
            pd.DataFrame(rp.leave_sites_out(cohort)[0].test),
        ]

    repeated, unique = findings(noise.set_axis(labels)), findings(noise)
    assert repeated[0]["value"].item() == pytest.approx(0.5, abs=0.06)
    for ours, theirs in zip(repeated, unique, strict=True):
        pd.testing.assert_frame_equal(ours, theirs)


class Witness(BaseEstimator):
    def fit(self, X, y, groups=None):
        self.groups_ = groups
        return self


def test_a_pipeline_and_a_search_are_told_the_patients(patients, cohort_of):
    cohort = cohort_of(patients)
    nested = rp.fit(make_pipeline(Design(), make_pipeline("passthrough", Witness())), cohort)
    assert nested[-1][-1].groups_.tolist() == cohort.patient.tolist()
    search = GridSearchCV(LogisticRegression(), {"C": [1]}, cv=GroupKFold(2))
    assert rp.fit(make_pipeline(Design(), search), cohort)[-1].n_splits_ == 2
    with pytest.raises(rp.Refusal, match="sampler"):
        rp.fit(imblearn_pipeline(Design(), RandomOverSampler(), Witness()), cohort)


@pytest.mark.parametrize("share", [0.04, 0.15, 0.25, 1 / 3, 0.5, 0.97])
def test_a_holdout_is_the_share_that_was_asked_for(share, patients, cohort_of):
    cohort = cohort_of(patients.assign(id=range(600)))
    train, test = map(cohort.at, rp.holdout(cohort, share, seed=3))
    assert (len(test), len(train)) == (round(600 * share), 600 - round(600 * share))
    assert test.y.sum() == pytest.approx(share * cohort.y.sum(), abs=1)


def test_changes_in_risk_are_those_of_switching_everyone(patients, cohort_of):
    cohort = cohort_of(patients)
    X = cohort.X
    model = make_pipeline(Design(), LogisticRegression()).fit(X, cohort.y)
    changes = risk_changes(model, None, X, between=contrasts(cohort))
    commonest, second = X["aid"].value_counts().index[:2]
    for key, values in [
        (("binary", "smoker", ""), [0.0, 1.0]),
        (("continuous", "age", ""), [X["age"].min(), X["age"].max()]),
        (("categorical", "aid", second), [commonest, second]),
    ]:
        start, end = (model.predict_proba(X.assign(**{key[1]: v}))[:, 1].mean() for v in values)
        assert changes[key] == pytest.approx(end - start)


def test_variables_reaching_a_share():
    assert variables_reaching(pd.Series({"c": 0.05, "a": 0.6, "b": 0.35}), 0.95) == ["a", "b"]
    assert variables_reaching(pd.Series({"c": 0.06, "a": 0.6, "b": 0.34}), 0.95) == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("rows", "one_in", "deals"),
    [(12_000, 5, 5), (20_000, 5, 3), (200_000, 5, 2), (200_001, 5, 1), (200_001, 100, 2)],
)
def test_a_cohort_is_dealt_less_often_the_more_it_has_to_tell(rows, one_in, deals):
    patient = pd.Series(np.arange(rows))
    died = (patient % one_in == 0).astype(float).to_frame("died")
    cohort = rp.Cohort(patient.to_frame("age"), died, patient)
    assert len(k_folds(cohort, 5, repeats=None)) == 5 * deals
