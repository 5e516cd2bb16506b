import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import BayesianRidge, Ridge, RidgeClassifier, RidgeCV
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from replication.models import (
    CubicSVM,
    Design,
    LogDays,
    LogNormalAFT,
    StayForest,
    StayScales,
    SurvivalForest,
    Tuned,
    boosted_trees,
    calibrated_forest,
    spline_logistic,
)
from replication.models.design import held_out_fold
from replication.models.trees import boosted_days, days_forest
from replication.models.tuning import HeldOut, tune

PENALTIES = (0.1, 1, 10, 100, 1000)


def linear_data(seed, n, columns):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, columns))
    return X, 3 + X @ rng.normal(0, 10 ** rng.uniform(-2, -0.8), columns) + rng.normal(0, 0.3, n)


@pytest.mark.parametrize("seed", range(4))
def test_the_tuner_chooses_and_predicts_as_scikit_learns_search_does(seed):
    X, y = linear_data(seed, 60, 10)
    fold, grid = np.arange(60) // 20, {"alpha": PENALTIES}
    parts = (
        HeldOut(np.flatnonzero(t), lambda model, t=t: model.fit(X[~t], y[~t]).predict(X[t]))
        for t in (fold == number for number in range(3))
    )
    choice = tune(Ridge(), grid, parts, lambda rows, guess: np.mean((guess - y[rows]) ** 2))
    cv = PredefinedSplit(fold)
    search = GridSearchCV(Ridge(), grid, scoring="neg_mean_squared_error", cv=cv).fit(X, y)
    assert choice.params == search.best_params_
    assert choice.predictions == pytest.approx(
        cross_val_predict(search.best_estimator_, X, y, cv=cv)
    )


def test_a_setting_that_cannot_be_scored_loses_and_the_first_wins_a_tie():
    part = HeldOut(np.arange(1), lambda model: np.array([model.constant]))
    grid = {"constant": [np.nan, 3, -2, 2]}
    assert tune(DummyRegressor(), grid, [part], lambda _, p: abs(p[0])).params == {"constant": -2}


@pytest.mark.parametrize("learner", [boosted_days(), days_forest(trees=10)])
def test_a_setting_predicts_the_same_after_another_has_binned_the_fold(learner):
    X, y = linear_data(0, 300, 4)
    rows = np.arange(len(y))
    used, fresh = (
        held_out_fold(Design(), pd.DataFrame(X), y, rows, rows % 3 == 0, lambda m, X: m.predict(X))
        for _ in range(2)
    )
    other = used.predict(clone(learner.model).set_params(max_depth=1))
    after, alone = (fold.predict(clone(learner.model)) for fold in (used, fresh))
    assert after.tolist() == alone.tolist() != other.tolist()


def test_a_single_setting_is_not_tried():
    part = HeldOut(np.arange(1), lambda model: pytest.fail("a trial was run"))
    assert tune(Ridge(), {"alpha": [7]}, [part], np.dot).params == {"alpha": 7}


@pytest.mark.parametrize(("n", "columns"), [(200, 5), (40, 12), (15, 25)])
def test_the_afts_penalty_is_scikit_learns_leave_one_out_choice(n, columns):
    chosen = set()
    for seed in range(8):
        X, log_days = linear_data(seed, n, columns)
        reference = RidgeCV(PENALTIES).fit(Design().fit_transform(X), log_days).alpha_
        assert LogNormalAFT(penalties=PENALTIES).fit(X, np.expm1(log_days)).penalty_ == reference
        chosen.add(reference)
    assert len(chosen) > 1


@pytest.fixture
def wards():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.normal(size=300), "ward": rng.choice([*"abc"], 300)})
    return X, X["x"] + rng.normal(0, 0.5, 300) > 0.5


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "classifier",
    [
        SVC(),
        CubicSVM(),
        RidgeClassifier(),
        GaussianNB(),
        HistGradientBoostingClassifier(max_iter=5),
        MLPClassifier([4], learning_rate_init=0.1, max_iter=20),
    ],
    ids=lambda classifier: type(classifier).__name__,
)
def test_any_classifier_gives_repeatable_risks_even_on_a_sparse_design(classifier, wards):
    X, y = wards
    model = Tuned(Design(sparse_above=0), classifier)
    risk, again = (model.fit(X, y).predict_proba(X)[:, 1] for _ in range(2))
    assert (risk == again).all()
    assert roc_auc_score(y, risk) > 0.85
    assert risk.mean() == pytest.approx(y.mean(), abs=0.05)


def test_a_regressor_that_needs_a_dense_matrix_gets_one(wards):
    X, y = wards
    sparse, dense = (
        LogDays(Design(sparse_above=limit), BayesianRidge(), {"tol": [0.1, 0.01]}).fit(X, 5 * y)
        for limit in (0, 300)
    )
    assert sparse.predict(X) == pytest.approx(dense.predict(X))


@pytest.mark.parametrize(
    "model", [spline_logistic(), boosted_trees([1], 0.5), calibrated_forest([5], 5)]
)
@pytest.mark.parametrize("with_events", [1, 2])
def test_inner_folds_may_lack_events(model, with_events):
    # All 25 events belong to one or two patients, and only their rows have a high x.
    patient = np.r_[np.arange(25) % with_events, np.arange(2, 177)]
    y = np.arange(200) < 25
    X = pd.DataFrame({"x": np.random.default_rng(0).random(200) + y})
    risk = model.fit(X, y, groups=patient).predict_proba(X)[:, 1]
    assert risk[y].min() >= risk[~y].mean() > 0


def test_leaves_are_not_tuned_if_only_the_held_out_patient_has_left():
    for patient in range(5):
        model = StayForest(SurvivalForest(2, random_state=0), leaves=(2, 1))
        model.fit(np.arange(5.0)[:, None], [3] * 5, event=np.arange(5) == patient)
        assert model.forest_.min_samples_leaf == 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("days", [[0, 0, 0, 0], [0, 0, 1, 5]])
def test_a_constant_prediction_expects_the_mean_stay(days):
    scales = StayScales.fit(days, [0.5] * 4)
    assert scales.expected([0.5]) == pytest.approx(max(np.mean(days), 0.5), abs=1e-6)
