"""The contest's regression, against scikit-learn at the same penalties and a simulated truth."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score

from replication.models import PenalisedDaysRegression, PenalisedRegression
from replication.models.equation import CurveTerm, encode_terms, multiply
from replication.models.terms import level_positions
from replication.models.training_rows import TrainingRows


def patients(n, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({name: rng.normal(size=n) for name in "abcdefghij"})
    X["flag"] = (rng.random(n) < 0.4).astype(float)
    X["ward"] = pd.Categorical(rng.choice(list("PQRSTU"), n))
    return X, rng


def straight(X):
    return -1.2 + 0.6 * X.a - 0.5 * X.b + 0.5 * X.flag + 0.5 * (X.ward == "Q")


def draw(log_odds, rng):
    return (rng.random(len(log_odds)) < expit(np.asarray(log_odds))).astype(float)


def risk(model, X):
    return model.predict_proba(X)[:, 1]


def penalised_columns(model, X):
    """Columns on which a penalty of 1 is the model's own."""
    equation = model.equation_
    columns = multiply(encode_terms(equation.terms, X), np.array(equation.products)).T
    if label := equation.long_label:
        position = level_positions(X[label.name], label.levels)
        columns = np.hstack([columns, np.eye(len(label.levels))[position]])
    return columns[:, 1:] / np.sqrt(model.ridge_.penalty[1:])


@pytest.fixture(scope="module")
def messy():
    X, rng = patients(1200)
    X["surgeon"] = pd.Categorical(rng.integers(120, size=len(X)))
    truth = straight(X) + X.c * X.d + np.abs(X.e) + rng.normal(0, 0.5, 120)[X.surgeon.cat.codes]
    X.loc[::7, "a"], X.loc[::11, "ward"] = np.nan, np.nan
    return X, truth.to_numpy(), rng.uniform(0.5, 2, len(X))


def test_risks_are_scikit_learns_at_the_same_penalties(messy):
    X, truth, weight = messy
    y = draw(truth, np.random.default_rng(1))
    for model in PenalisedRegression().fit(X, y, sample_weight=weight).rungs_.values():
        columns = penalised_columns(model, X)
        reference = LogisticRegression(solver="newton-cholesky", tol=1e-8)
        reference.fit(columns, y, weight / weight.mean())
        assert risk(model, X) == pytest.approx(risk(reference, columns), abs=2e-3)


@pytest.mark.parametrize("log", [True, False])
def test_days_are_scikit_learns_at_the_same_penalties(messy, log):
    X, truth, weight = messy
    days = np.exp(1 + 0.3 * truth + np.random.default_rng(1).normal(0, 0.4, len(X)))
    target = np.log1p(days) if log else days
    model = PenalisedDaysRegression("interactions", log).fit(X, days, sample_weight=weight)
    columns = penalised_columns(model, X)
    fitted = Ridge().fit(columns, target, weight / weight.mean()).predict(columns)
    fitted = fitted.clip(0 if log else target.min())
    assert model.predict(X) == pytest.approx(np.expm1(fitted) if log else fitted, abs=1e-3)


@pytest.mark.parametrize("spread", [0.2, 1, 5])
def test_a_labels_penalty_is_the_ratio_of_the_true_variances(spread):
    rng = np.random.default_rng(0)
    level = rng.integers(1000, size=10_000)
    y = 50 + rng.normal(0, spread, 1000)[level] + rng.normal(size=len(level))
    model = PenalisedDaysRegression(log=False).fit(pd.DataFrame({"code": level.astype(str)}), y)
    assert model.ridge_.penalty[-1] == pytest.approx(1 / spread**2, rel=0.25)


PLANTED = {
    "number by number": lambda X: X.a * X.b,
    "flag by number": lambda X: 1.5 * X.flag * X.g,
    "label by flag": lambda X: 2 * (X.ward.isin(list("PRT")) - 0.5) * (2 * X.flag - 1),
    "two thresholds": lambda X: 2.5 * ((X.a > 0.3) & (X.g > -0.2)),
    "no main effects": lambda X: X.i * X.j,
}


@pytest.mark.parametrize("kind", PLANTED)
def test_a_planted_interaction_is_captured(kind):
    X, rng = patients(15_000)
    truth = straight(X) + PLANTED[kind](X)
    y = draw(truth, rng)
    model = PenalisedRegression().fit(X[:5000], y[:5000])
    ours, best = (roc_auc_score(y[5000:], s) for s in (risk(model, X[5000:]), truth[5000:]))
    assert model.rung_ == "interactions"
    assert best - ours < 0.015


@pytest.mark.parametrize(("bend", "rung"), [(0, "lines"), (0.5, "splines")])
def test_the_simplest_true_rung_is_chosen(bend, rung):
    chosen = []
    for seed in range(10):
        X, rng = patients(1000, seed)
        chosen.append(PenalisedRegression().fit(X, draw(straight(X) + bend * X.c**2, rng)).rung_)
    assert chosen.count(rung) >= 9


def test_a_rung_is_the_same_alone_or_on_the_ladder_and_nothing_is_random():
    X, rng = patients(500)
    y = draw(straight(X) + X.a * X.b, rng)
    ladder = pickle.loads(pickle.dumps(PenalisedRegression().fit(X, y)))
    for rung, model in ladder.rungs_.items():
        assert np.array_equal(risk(clone(model).fit(X, y), X), risk(model, X))
        assert model.rung_ == rung
    assert np.array_equal(risk(ladder, X), risk(ladder.rungs_[ladder.rung_], X))


@pytest.mark.slow
def test_small_samples_are_calibrated_on_average():
    new, _ = patients(2000, seed=99)
    slopes = []
    for seed in range(30):
        X, rng = patients(400, seed)
        linear = PenalisedRegression().fit(X, draw(straight(X), rng)).equation_.linear(new)
        slopes.append(np.polyfit(linear, straight(new), 1)[0])
    assert np.mean(slopes) == pytest.approx(1, abs=0.1)


def test_most_noise_is_shrunk_away():
    kept = []
    for seed in range(10):
        X, rng = patients(1000, seed)
        y, columns = rng.random(1000) < 0.2, pd.get_dummies(X, drop_first=True)
        unpenalised = risk(LogisticRegression(C=np.inf).fit(columns, y), columns)
        kept.append(risk(PenalisedRegression().fit(X, y), X).var() / unpenalised.var())
    assert np.mean(kept) < 1 / 3


def test_one_real_predictor_is_not_shrunk_with_the_idle_ones():
    slopes = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        X = pd.DataFrame(rng.normal(size=(1000, 20))).add_prefix("x")
        truth = -2 + 0.45 * X["x0"]
        linear = PenalisedRegression("lines").fit(X, draw(truth, rng)).equation_.linear(X)
        slopes.append(np.polyfit(linear, truth, 1)[0])
    assert np.mean(slopes) == pytest.approx(1, abs=0.1)


def test_a_patients_copies_are_no_further_evidence():
    X, rng = patients(400)
    y, rows = draw(straight(X), rng), np.tile(np.arange(400), 10)
    for model in (PenalisedRegression(), PenalisedDaysRegression()):
        once = clone(model).fit(X, y).equation_.predict(X)
        grouped = clone(model).fit(X.iloc[rows], y[rows], groups=rows)
        ungrouped = clone(model).fit(X.iloc[rows], y[rows])
        assert grouped.rung_ == "lines"
        assert grouped.equation_.predict(X) == pytest.approx(once, abs=0.02)
        assert np.abs(ungrouped.equation_.predict(X) - once).max() > 0.1


def test_rows_without_weight_are_left_out():
    X, rng = patients(400)
    y = draw(straight(X), rng)
    weighted = PenalisedRegression().fit(X, y, sample_weight=3.0 * (X.index < 300))
    assert risk(weighted, X) == pytest.approx(risk(PenalisedRegression().fit(X[:300], y[:300]), X))


def test_thousands_of_idle_levels_do_not_shrink_a_number():
    X, rng = patients(4000)
    y = draw(straight(X), rng)
    coded = X.assign(code=pd.Categorical(rng.integers(2000, size=len(X))))
    without = risk(PenalisedRegression().fit(X, y), X)
    assert np.abs(risk(PenalisedRegression().fit(coded, y), coded) - without).mean() < 0.01


def test_a_skewed_value_is_learned_and_an_outlier_counts_as_the_limit():
    X, rng = patients(3000)
    y, truth = draw(X.a - 1, rng), expit(X.a - 1)
    X["a"] = np.exp(1.5 * X.a)
    model = PenalisedRegression().fit(X, y)
    assert np.abs(risk(model, X) - truth).mean() < 0.03
    at_limit = risk(model, X.assign(a=X.a.max()))
    assert risk(model, X.assign(a=1e12)) == pytest.approx(at_limit)


def test_a_new_level_gets_the_average_effect():
    X, rng = patients(1000)
    equation = PenalisedRegression("lines").fit(X, draw(straight(X), rng)).equation_
    assert equation.linear(X.assign(ward="new")).mean() == pytest.approx(equation.linear(X).mean())


AWKWARD = {
    "separation": lambda X, y: X.assign(leak=y),
    "one number": lambda X, y: X[["a"]],
    "one label": lambda X, y: X[["ward"]],
    "copies": lambda X, y: X.assign(again=X.a, also=X.ward, leak=y, twice=y),
    "constant and empty": lambda X, y: X.assign(same=3.0, none=np.nan, one="x"),
    "only a constant": lambda X, y: X.assign(same=3.0)[["same"]],
    "an identifier": lambda X, y: X.assign(number=X.index.astype(str)),
    "a rare count": lambda X, y: X.assign(count=np.r_[5.0, 2, np.zeros(len(X) - 2)]),
    "huge and tiny units": lambda X, y: X.assign(a=X.a * 1e9 + 1e12, b=X.b * 1e-9),
}


@pytest.mark.parametrize("kind", AWKWARD)
def test_awkward_predictors_with_few_events_still_give_the_mean(kind):
    X, rng = patients(300)
    y = (np.argsort(np.argsort(X.a + rng.normal(size=300))) >= 275).to_numpy(float)
    X = AWKWARD[kind](X, y)
    for model in PenalisedRegression().fit(X, y).rungs_.values():
        assert 0 < risk(model, X).min() <= risk(model, X).max() < 1
        assert risk(model, X).mean() == pytest.approx(y.mean(), abs=1e-3)
    for model in PenalisedDaysRegression(log=False).fit(X, y).rungs_.values():
        assert model.equation_.linear(X).mean() == pytest.approx(y.mean(), abs=1e-3)


@pytest.mark.parametrize(
    ("model", "y", "words"),
    [
        (PenalisedRegression(), [0, 0, 0], "one class"),
        (PenalisedRegression(), [0, 1, np.nan], "NaN"),
        (PenalisedRegression(), [0, 1], "inconsistent"),
        (PenalisedRegression("cubic"), [0, 1, 1], "must be one of"),
        (PenalisedDaysRegression(), [-2, 1, 1], "negative"),
    ],
)
def test_bad_input_is_named(model, y, words):
    with pytest.raises(ValueError, match=words):
        model.fit(pd.DataFrame({"a": [1.0, 2, 3]}), y)


def test_a_scores_variance_between_patients_is_that_of_their_sums():
    rng = np.random.default_rng(0)
    X, patient = (
        pd.DataFrame(rng.normal(size=(300, 2)), columns=["a", "b"]),
        np.sort(rng.integers(90, size=300)),
    )
    terms = [CurveTerm.learn(X[name], 3) for name in X]
    weight, residual = rng.uniform(0.5, 2, 300), rng.normal(size=300)
    products = np.array([[0, 0], [1, 0], [2, 3]])
    rows = TrainingRows(X, terms, None, residual, weight, patient, False)
    between, within = rows.score_variances(products, residual)

    columns = pd.DataFrame(multiply(encode_terms(terms, X), products).T)
    sums = columns.mul(weight * residual, axis=0).groupby(patient).sum()
    assert between == pytest.approx((sums**2).sum().to_numpy(), rel=1e-5)
    assert within == pytest.approx(weight * residual**2 @ columns.to_numpy() ** 2, rel=1e-5)
