import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import sparse
from scipy.special import expit
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from replication.models import CubicSVM, Design, Tuned, trees
from replication.models.logistic import fit_logistic, with_intercept


@pytest.fixture
def flags():
    rng = np.random.default_rng(0)
    X = (rng.random((1500, 8)) < 0.4).astype(float)
    return X, (rng.random(1500) < expit(X @ np.linspace(-2, 2, 8))).astype(int)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_collapsing_duplicate_rows_gives_scikit_learns_machine(form, flags):
    X, y = flags
    # Both fits stop at libsvm's tolerance, which moves margins by about 0.01.
    reference = SVC(kernel="poly", degree=3, coef0=0).fit(X, y).decision_function(X)
    assert CubicSVM().fit(form(X), y).decision_function(form(X)) == pytest.approx(
        reference, abs=0.02
    )


def test_the_approximate_kernel_ranks_like_the_exact_one(flags):
    X, y = flags
    exact, rough = CubicSVM().fit(X, y), CubicSVM(exact_up_to=10, landmarks=100).fit(X, y)
    assert (exact.exact_, rough.exact_) == (True, False)
    assert (
        roc_auc_score(y, rough.decision_function(X))
        > roc_auc_score(y, exact.decision_function(X)) - 0.01
    )


def test_newtons_method_agrees_with_statsmodels(flags):
    X, y = with_intercept(flags[0]), flags[1]
    ours, reference = fit_logistic(X, y), sm.Logit(y, X).fit(disp=False)
    assert ours.coef == pytest.approx(reference.params, abs=1e-5)
    assert ours.covariance == pytest.approx(reference.cov_params(), abs=1e-6)
    assert ours.deviance == pytest.approx(-2 * reference.llf)


def test_separation_leaves_estimates_finite():
    x = np.linspace(-1, 1, 40)
    assert np.isfinite(fit_logistic(with_intercept(x), (x > 0) * 1.0).coef).all()


def test_calibration_repairs_an_overconfident_model():
    rng = np.random.default_rng(0)
    x = rng.normal(size=8000)
    X, y = pd.DataFrame({"a": x, "b": x, "c": x}), rng.random(8000) < expit(x - 1)
    error = {
        calibrate: Tuned(Design(), GaussianNB(), {}, calibrate).fit(X, y).predict_proba(X)[:, 1]
        - expit(x - 1)
        for calibrate in (True, False)
    }
    assert np.abs(error[True]).mean() < 0.02 < 0.08 < np.abs(error[False]).mean()


def test_tuning_is_not_fooled_by_a_patients_other_rows():
    rng = np.random.default_rng(0)
    patient = np.repeat(np.arange(200), 5)
    X, y = pd.DataFrame({"x": rng.random(200)[patient]}), rng.integers(0, 2, 200)[patient]
    model = Tuned(Design(), KNeighborsClassifier(), {"n_neighbors": [1, 200]}, calibrate=False)
    assert model.fit(X, y).best_params_ == {"n_neighbors": 1}
    assert model.fit(X, y, groups=patient).best_params_ == {"n_neighbors": 200}


def test_a_large_cohorts_forest_finds_the_true_risks_from_draws_of_its_rows(monkeypatch):
    monkeypatch.setattr(trees, "MOST_ROWS_IN_A_TREE", 1500)
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(12_000, 3)).astype(float)
    risk = 0.1 + 0.5 * X[:, 0] * X[:, 1]
    y = (rng.random(len(X)) < risk).astype(float)
    forest = trees.calibrated_forest().model.set_params(colsample_bynode=1).fit(X, y)
    assert forest.predict(X) == pytest.approx(risk, abs=0.03)
    roots = forest.get_booster().trees_to_dataframe().query("Node == 0")
    assert roots["Cover"].tolist() == [1500] * 100
    # A stored forest is read by its margin.
    margin = forest.get_booster().inplace_predict(X, predict_type="margin")
    assert margin == pytest.approx(forest.predict(X))
