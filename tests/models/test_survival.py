import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

from benchmarks.freeze import survival_tables
from replication.models import LogNormalAFT, StayForest, StayLSTM, SurvivalForest
from replication.models.survival_forest import concordance

TABLES = survival_tables()
FEW, TEST = TABLES["few"], TABLES["test"]


def test_a_single_leaf_is_rs_aalen_johansen_estimate(frozen):
    stump = SurvivalForest(1, min_samples_leaf=400, max_samples=None)
    survival, incidence = stump.fit(FEW[["x0"]], FEW["days"], FEW["cause"]).predict_curves(
        FEW[["x0"]][:1], [3, 10, 30]
    )
    assert survival[0] == pytest.approx(frozen["survival"]["survival"], abs=1e-6)
    assert incidence[0] == pytest.approx(frozen["survival"]["incidence"], abs=1e-6)


def test_concordance_is_rs(frozen):
    assert concordance(FEW["days"], FEW["event"], FEW["x0"].round()) == pytest.approx(
        frozen["survival"]["concordance"]
    )


def test_the_regression_is_rs_survreg(frozen):
    X = FEW[["x0", "x1", "x41"]]
    model = LogNormalAFT(penalties=(1e-9,)).fit(X, FEW["days"], FEW["event"])
    mean = np.expm1(
        np.array(frozen["survival"]["aft_centre"]) + frozen["survival"]["aft_scale"] ** 2 / 2
    )
    assert model.predict(X[:5]) == pytest.approx(mean, rel=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize(("table", "key"), [("whole", "forest"), ("censored", "forest_censored")])
def test_the_forest_predicts_like_random_forest_src(table, key, frozen):
    train, theirs = TABLES[table], frozen["survival"][key]
    forest = SurvivalForest(500, 27, random_state=0).fit(
        train.iloc[:, :80], train["days"], train["event"]
    )
    ours, days = forest.predict(TEST.iloc[:, :80], horizon=30), TEST["days"].clip(upper=30)
    assert np.corrcoef(ours, theirs)[0, 1] > 0.98
    assert r2_score(days, ours) > r2_score(days, theirs) - 0.02


@pytest.mark.parametrize("criterion", ["balanced", "poisson"])
def test_a_stump_takes_the_cut_with_the_highest_statistic(criterion):
    rng = np.random.default_rng(0)
    x = rng.permutation(200)
    days = np.ceil(rng.exponential(np.exp(x / 50)))
    # Each row's expected events are Nelson and Aalen's cumulative hazard on its last day.
    expected = (days[:, None] >= days) @ (1 / (days[:, None] <= days).sum(axis=1))
    size, left = np.arange(1, 200), expected[x.argsort()].cumsum()[:-1]
    spread = left * (200 - left)
    if criterion == "balanced":
        spread = np.sqrt(spread * size * (200 - size))
    stump = SurvivalForest(1, None, 1, max_depth=1, n_cuts=255, max_samples=None)
    predicted = stump.set_params(criterion=criterion).fit(x[:, None], days).predict(x[:, None])
    assert (predicted == predicted.min()).sum() == size[np.argmax((size - left) ** 2 / spread)]


@pytest.mark.slow
@pytest.mark.parametrize("censored", [False, True])
def test_the_forest_recovers_a_known_truth_that_missingness_takes_part_in(censored):
    rng = np.random.default_rng(0)
    X = rng.random((15_000, 4))
    X[rng.random(15_000) < 0.3, 0] = np.nan
    hazard = np.where(np.isnan(X[:, 0]) | (X[:, 0] < 0.3), 0.05, 0.2)
    days = rng.geometric(hazard)
    follow_up = rng.integers(1, 60, 15_000) if censored else days
    forest = SurvivalForest(50, 2, 150, random_state=0).fit(
        X, np.minimum(days, follow_up), days <= follow_up
    )
    truth = (1 - hazard[:, None]) ** np.arange(30)
    assert np.abs(forest.predict_survival(X, np.arange(30)) - truth).mean() < 0.025
    assert forest.predict(X, horizon=30).mean() == pytest.approx(truth.sum(axis=1).mean(), rel=0.03)
    importance = forest.permutation_importance(X)
    assert importance[0] > 0.1 > 0.02 > np.abs(importance[1:]).max()


def test_small_leaves_are_not_biased_by_censoring():
    rng = np.random.default_rng(0)
    X, days, follow_up = rng.random((4000, 5)), rng.geometric(0.1, 4000), rng.integers(1, 40, 4000)
    forest = SurvivalForest(min_samples_leaf=3, random_state=0).fit(
        X, np.minimum(days, follow_up), days <= follow_up
    )
    assert forest.predict(rng.random((2000, 5)), 35).mean() == pytest.approx(
        np.minimum(days, 35).mean(), rel=0.04
    )


def test_out_of_bag_predictions_cannot_see_their_own_outcome():
    rng = np.random.default_rng(0)
    X, days = rng.random((1000, 5)), rng.exponential(10, 1000)
    forest = SurvivalForest(random_state=0).fit(X, days)
    assert (
        r2_score(days, forest.predict_out_of_bag(X))
        < 0.02
        < 0.3
        < r2_score(days, forest.predict(X))
    )


def test_threads_change_nothing():
    one, two = (
        SurvivalForest(20, n_jobs=n, random_state=0).fit(FEW[["x0", "x1"]], FEW["days"])
        for n in (1, 2)
    )
    assert (
        one.predict_survival(TEST[["x0", "x1"]]) == two.predict_survival(TEST[["x0", "x1"]])
    ).all()


@pytest.mark.parametrize(
    ("days", "event", "cause"),
    [
        ([1, 2], [0, 0], "No stay has ended"),
        ([1, -2], None, "negative"),
        ([1, 2], [1, 3], "0, 1 or 2"),
        ([1, np.nan], None, "NaN"),
    ],
)
def test_bad_outcomes_are_refused(days, event, cause):
    with pytest.raises(ValueError, match=cause):
        SurvivalForest().fit([[0], [1]], days, event)


def test_leaves_are_tuned_on_other_patients():
    rng = np.random.default_rng(0)
    patient = np.repeat(np.arange(300), 10)
    x = rng.random(300)
    X, days = pd.DataFrame({"x": x[patient]}), rng.geometric(0.05 + 0.3 * x)[patient]
    model = StayForest(SurvivalForest(10, random_state=0), leaves=(3, 400), tuning_trees=10)
    assert model.fit(X, days, groups=patient).forest_.min_samples_leaf == 400


@pytest.mark.slow
@pytest.mark.skipif(not StayLSTM.available(), reason="needs the lstm extra")
def test_the_lstm_remembers_the_past_and_cannot_see_the_future():
    rng = np.random.default_rng(0)
    length = rng.choice([4, 12], 800)
    day = np.concatenate([np.arange(n) for n in length])
    X = pd.DataFrame({"day": day, "hint": (day == 0) * np.repeat(length, length)}, dtype=float)
    left = np.repeat(length, length) - 1 - day
    model = StayLSTM(16, epochs=120).fit(X, left)
    assert r2_score(left, model.predict(X)) > 0.9
    changed = X.assign(hint=X["hint"].mask(day > 2, 9))
    assert model.predict(changed)[day <= 2] == pytest.approx(model.predict(X)[day <= 2], abs=1e-5)


@pytest.mark.slow
def test_the_lstm_leaves_pytorchs_seed_and_threads_alone():
    torch = pytest.importorskip("torch")
    torch.set_num_threads(2)
    state = torch.get_rng_state()
    StayLSTM(2, epochs=1).fit(pd.DataFrame({"day": [0, 1, 0]}), [1, 0, 0])
    assert torch.get_num_threads() == 2
    assert (torch.get_rng_state() == state).all()
