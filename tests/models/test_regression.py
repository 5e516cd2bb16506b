import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit

from benchmarks.freeze import regression_tables
from replication.evaluation.coefficients import equation
from replication.models import ChainedImputer, Design, ProtocolLogistic
from replication.models.imputation import Pooled
from replication.models.logistic import (
    deviance,
    fit_logistic,
    lasso_path,
    log_odds,
    stepwise,
    with_intercept,
)
from replication.models.terms import spline_basis

TABLES = regression_tables()


@pytest.fixture
def r(frozen):
    return frozen["regression"]


def pooled(sets, y):
    fits = [
        fit_logistic(
            with_intercept(pd.get_dummies(X, drop_first=True).to_numpy(float)), np.asarray(y)
        )
        for X in sets
    ]
    return Pooled(np.array([fit.coef for fit in fits]), np.array([fit.covariance for fit in fits]))


def test_the_lasso_is_glmnets(r):
    data = TABLES["numbers"]
    path = lasso_path(
        data.iloc[:, 1:].to_numpy(), data["y"].to_numpy(), TABLES["folds"]["fold"].to_numpy()
    )
    assert path.penalties[path.best] == pytest.approx(r["penalty"])
    assert path.coef[path.best] == pytest.approx(r["lasso"], abs=1e-4)
    assert [path.deviance.min(), path.error[path.best]] == pytest.approx(
        [r["lasso_deviance"], r["lasso_error"]], abs=1e-4
    )


@pytest.mark.parametrize("start", [0, 1])
def test_stepwise_is_step_aics(start, r):
    X, y = TABLES["factors"].drop(columns="y"), TABLES["factors"]["y"].to_numpy()
    design = Design("reference").fit(X)
    found = stepwise(
        [with_intercept(design.transform(X))], y, design.variables_, start_full=not start
    )
    assert set(found.terms) == set(r["step_terms"][start])
    assert found.aic == pytest.approx(r["step_aic"][start], abs=1e-4)


@pytest.mark.parametrize("seed", range(8))
def test_no_single_move_improves_on_stepwise_in_a_small_sample(seed):
    rng = np.random.default_rng(seed)
    X = with_intercept(np.c_[rng.normal(size=(120, 4)), rng.random((120, 4)) < 0.1])
    y, terms = 1.0 * (rng.random(120) < expit(X @ rng.normal(0, 0.8, 9))), [*"abcdefgh"]
    found = stepwise([X], y, terms, start_full=seed % 2 == 0)
    for moved in terms:
        used = [True, *((term in found.terms) != (term == moved) for term in terms)]
        assert fit_logistic(X[:, used], y).deviance + 2 * sum(used) > found.aic - 1e-4


def test_rubins_rules_are_mices(r):
    sets = [part[["x0", "x1", "x2"]] for _, part in TABLES["imputed"].groupby("set")]
    ours = pooled(sets, TABLES["imputed"]["y"].head(400))
    assert ours.coef == pytest.approx(r["pooled"], abs=1e-5)
    assert ours.limits() == pytest.approx(np.array([r["pooled_low"], r["pooled_high"]]), abs=1e-4)
    assert ours.joint_p(np.array([2, 3])) == pytest.approx(r["joint_p"], rel=1e-3)


@pytest.mark.slow
def test_imputation_gives_mices_inference_within_monte_carlo_error(r):
    data = TABLES["gappy"]
    sets = ChainedImputer(300).fit(data.drop(columns="y"), data["y"]).sets_
    ours = pooled(
        [X.assign(level=X["level"].cat.reorder_categories([*"abc"])) for X in sets], data["y"]
    )
    assert np.abs((ours.coef - r["mice"]) / r["mice_error"]).max() < 0.5
    assert ours.error == pytest.approx(r["mice_error"], rel=0.2)


@pytest.mark.slow
def test_pooled_intervals_cover_the_truth_only_with_the_outcome():
    covered = []
    for seed in range(100):
        rng = np.random.default_rng(seed)
        a = rng.normal(size=1500)
        b = 0.5 * a + rng.normal(size=1500)
        y = 1.0 * (rng.random(1500) < expit(0.4 * a + 0.7 * b - 1))
        X = pd.DataFrame({"a": a, "b": np.where(rng.random(1500) < expit(a - 0.5), np.nan, b)})
        limits = [
            pooled(ChainedImputer(5, 2, seed).fit(X, given).sets_, y).limits()[:, 2]
            for given in (y, None)
        ]
        covered.append([low < 0.7 < high for low, high in limits])
    with_outcome, without = np.mean(covered, axis=0)
    assert with_outcome >= 0.89 > 0.5 > without


def test_a_new_patient_is_completed_alone_and_keeps_what_is_known():
    X = TABLES["gappy"].drop(columns="y")
    imputer = ChainedImputer().fit(X[:300])
    for together, alone in zip(imputer.complete(X[300:]), imputer.complete(X[350:]), strict=True):
        pd.testing.assert_frame_equal(together[50:], alone)
        assert alone.notna().all(axis=None)
        assert alone["x1"][X["x1"].notna()].tolist() == X["x1"][350:].dropna().tolist()
    with pytest.raises(ValueError, match="saw the outcome"):
        ChainedImputer().fit(X, TABLES["gappy"]["y"]).complete(X)


def test_splines_are_harrells(r):
    knots = TABLES["knots"]["knot"].tolist()
    assert spline_basis(np.array([-3, -1, 0.5, 2]), knots) == pytest.approx(np.array(r["spline"]))
    assert knots == pytest.approx(r["knots"], abs=0.01 * log_odds(TABLES["risks"]["risk"]).std())


@pytest.fixture
def curved():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"bent": rng.normal(size=3000), "straight": rng.normal(size=3000)})
    X["level"] = pd.Categorical(rng.choice([*"abc"], 3000))
    return X, 1.0 * (
        rng.random(3000) < expit(0.5 * X["bent"] ** 2 + X["straight"] + (X["level"] == "c") - 2)
    )


def test_the_test_of_a_curve_is_statsmodels_wald_test(curved):
    X, y = curved
    matrix = with_intercept(Design("reference", 4, scale=False).fit_transform(X))
    reference = (
        sm.Logit(y, matrix).fit(disp=False).wald_test(np.eye(matrix.shape[1])[5:7], scalar=True)
    )
    curves = ProtocolLogistic().fit(X, y).curves_
    assert curves["straight"] == pytest.approx(reference.pvalue, rel=1e-3)
    assert curves["bent"] < 1e-6


@pytest.mark.parametrize("selection", ["backward", "lasso"])
def test_the_printed_equation_gives_the_models_risk(selection, curved):
    X, y = curved
    model, symbols = (
        ProtocolLogistic(selection).fit(X, y),
        str.maketrans({"−": "-", "×": "*", "÷": "/", "³": "**3"}),
    )
    for _, row in X.head(20).iterrows():
        known = {"Intercept": 1, **row, **{level: level for level in "abc"}}
        terms = [
            (term.translate(symbols).replace("=", "=="), value)
            for term, value in equation(model).to_numpy()
        ]
        by_hand = expit(sum(value * eval(term, dict(known)) for term, value in terms))
        assert by_hand == pytest.approx(model.predict_proba(X.loc[[row.name]])[0, 1], abs=1e-6)


@pytest.mark.parametrize("seed", range(30, 42))
def test_stepwise_skips_no_move_that_trying_them_all_would_take(seed):
    rng = np.random.default_rng(seed)
    X = with_intercept(np.c_[rng.lognormal(size=(250, 8)), rng.random((250, 8)) < 0.08])
    y = 1.0 * (rng.random(250) < expit(X @ rng.normal(0, 0.25, 17) - 1))

    def aic(inside):
        return fit_logistic(X[:, np.r_[True, inside]], y).deviance + 2 * (inside.sum() + 1)

    inside = np.full(16, start_full := seed % 2 == 0)
    while aic(best := min(inside ^ np.eye(16, dtype=bool), key=aic)) < aic(inside):
        inside = best
    assert stepwise([X], y, list(range(16)), start_full).terms == list(np.flatnonzero(inside))


def test_the_lassos_path_keeps_no_fit_that_ran_away():
    rng = np.random.default_rng(1)
    x = rng.lognormal(0, 1.2, 300)
    X, y = np.c_[x, x**2, x**3], 1.0 * (rng.random(300) < 1 / (1 + np.e / x))
    path = lasso_path(X, y, np.arange(300) % 3)
    fits = [deviance(y, with_intercept(X) @ coef) for coef in path.coef]
    assert len(fits) > 20
    assert max(fits) == pytest.approx(fits[0])
