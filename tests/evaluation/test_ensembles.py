"""Blending, what an ensemble leans on, and whether its stays add up to the bed-days."""

import numpy as np
import pandas as pd
import pytest
from sklearn.inspection import partial_dependence
from sklearn.linear_model import ElasticNet, LinearRegression
from sklearn.naive_bayes import BernoulliNB
from sklearn.tree import DecisionTreeRegressor

import replication as rp
from replication.evaluation import bed_days, importance, stay_intervals
from replication.evaluation.blending import blend, without_tuning
from replication.evaluation.description import MISSING
from replication.evaluation.importance import dependence_by_level, permutation_importance
from replication.evaluation.resampling import beside
from replication.models import Blend, Design, LogDays, OnBins, RuleFit, StayScales

MODELS = {
    "line": LogDays(Design(), LinearRegression()),
    "rules": LogDays(Design(), RuleFit()),
    "bayes": LogDays(Design(), OnBins(BernoulliNB())),
    "tree": LogDays(Design("random"), DecisionTreeRegressor(), {"min_samples_leaf": [1, 20]}),
}
PAIR = Blend([MODELS["line"], MODELS["tree"]], [0.4, 0.6], 0.0)


@pytest.fixture
def frame(patients):
    """Everything but `aid` matters. The index repeats, as a user's may."""
    heavy_smoker = (patients["weight"] > 80) & (patients["smoker"] == "Yes")
    noise = np.random.default_rng(0).normal(0, 0.3, 600)
    stay = np.expm1(1 + 0.02 * patients["age"] + 0.8 * heavy_smoker + noise)
    return patients.assign(stay=stay).set_axis(np.arange(600) % 7)


def cohort_from(frame, predictors=("age", "weight", "aid", "smoker")):
    return rp.Cohort.from_frame(
        frame, outcome="stay", predictors=list(predictors), patient="id", site="unit"
    )


@pytest.fixture
def stays(frame):
    return cohort_from(frame)


def test_a_folds_blend_does_not_see_its_outcomes(stays):
    board = rp.validate(MODELS, stays, rp.k_folds(stays, 5, 0))
    ranking = rp.score(board.predictions, "rmsle").nsmallest(2, "value")
    assert set(ranking["model"]) == {"rules", "tree"}
    _, before = blend(MODELS, board, ElasticNet(alpha=1e-4))
    board.predictions.loc[board.predictions["fold"] == 0, "y"] += 0.5
    _, after = blend(MODELS, board, ElasticNet(alpha=1e-4))
    same = np.isclose(before["prediction"], after["prediction"], rtol=1e-3)
    assert same[before["fold"] == 0].all()
    assert not same[before["fold"] != 0].all()


def test_an_ensemble_can_keep_the_settings_that_it_chose(stays):
    fitted = rp.fit(PAIR, stays)
    settled = without_tuning(fitted)
    assert settled.members[1].grid == {"min_samples_leaf": [20]}
    assert fitted.members[1].grid == {"min_samples_leaf": [1, 20]}
    assert rp.fit(settled, stays).predict(stays.X) == pytest.approx(fitted.predict(stays.X))


@pytest.mark.parametrize(("metric", "retrain"), [("rmsle", False), ("rmsle", True), ("r2", False)])
def test_importance_finds_what_matters(metric, retrain, stays):
    train, test = map(stays.at, rp.holdout(stays, 0.2, 0))
    found = permutation_importance(rp.fit(PAIR, train), test, metric, train if retrain else None)
    found /= found.abs().max()
    assert found.max() == 1
    assert abs(found["aid"]) < 0.1 < found.drop("aid").min()


def test_partial_dependence_is_the_mean_prediction_at_each_level(frame):
    place = np.arange(600)
    frame["aid"] = frame["aid"].mask(place < 40).mask(place == 50, "Sledge")
    frame["smoker"] = (frame["smoker"] == "Yes").astype(float).mask(place > 560)
    frame["floor"] = np.where(place == 0, 3, 1 + place % 2)
    cohort = cohort_from(frame, ["age", "aid", "smoker", "floor"])
    fitted = rp.fit(PAIR, cohort)
    fifths = cohort.X["age"].groupby(pd.qcut(cohort.X["age"], 5).array, observed=True).mean()
    expected = {
        "aid": {"Cane": "Cane", "Déambulateur": "Déambulateur", "None": "None", MISSING: None}
        | {"Sledge": "Sledge"},
        "smoker": {"Yes": 1, "No": 0, MISSING: np.nan},
        "floor": {"1": 1, "2": 2, "3": 3},
        "age": {f"{age:.3g}": age for age in fifths},
    }
    for name, values in expected.items():
        found = dependence_by_level(fitted, cohort, name).set_index("level")
        means = {
            level: fitted.predict(
                cohort.X.assign(**{name: pd.array([value] * 600, cohort.X[name].dtype)})
            ).mean()
            for level, value in values.items()
        }
        assert found["value"].dropna().to_dict() == pytest.approx(means)
        assert found["share"].sum() == pytest.approx(1)


def test_lift_averages_within_equal_groups_of_rising_prediction():
    predicted = np.random.default_rng(0).permutation(300) + 1.0
    held_out = pd.DataFrame({"prediction": predicted, "y": 2 * predicted})
    assert bed_days.lift_table(bed_days.lift(held_out))["predicted"].tolist() == pytest.approx(
        np.arange(15.5, 300, 30)
    )
    fewer = bed_days.lift_table(bed_days.lift(held_out[predicted <= 100]))
    assert fewer["observed"].to_dict() == pytest.approx({1: 26, 2: 76, 3: 126, 4: 176})


def test_each_scale_is_right_for_log_normal_stays():
    rng = np.random.default_rng(0)
    logs = rng.uniform(2.5, 3.5, 6000)
    stays = pd.DataFrame({"prediction": np.expm1(logs), "y": np.expm1(rng.normal(logs, 0.5))})
    scales = StayScales.fit(stays["y"][:3000], stays["prediction"][:3000], level=0.8)
    rows = stays.assign(position=stays.index)
    cohort = rp.Cohort(rows[[]], rows[["y"]], rows["position"])
    found = stay_intervals.score_stays(
        stay_intervals.with_scales(rows[3000:], cohort, scales)
    ).set_index("metric")["value"]
    truth = {
        "mean_log_error": 0,
        "observed_to_typical": np.exp(0.5**2 / 2),
        "observed_to_expected": 1,
        "coverage_80": 0.8,
    }
    assert found[list(truth)].to_dict() == pytest.approx(truth, abs=0.03)
    width = np.exp(logs).mean() * 2 * np.sinh(1.2816 * 0.5)
    assert found["interval_days"] == pytest.approx(width, rel=0.06)


def test_the_funnel_finds_the_one_slow_hospital(stays):
    held_out = rp.validate({"m": MODELS["rules"]}, stays, rp.k_folds(stays, 5, 0)).predictions
    scales = StayScales.fit(held_out["y"], held_out["prediction"])
    held_out["prediction"] = scales.expected(held_out["prediction"])
    held_out["y"] *= 1 + 0.4 * (beside(held_out, stays, stays.site) == "Hospital 2")
    rows = bed_days.hospital_ratios(held_out, stays)
    assert rows.loc[rows["low"] > 1, "subgroup"].tolist() == ["Hospital 2"]
    assert rows["admissions"].tolist() == stays.site.value_counts().tolist()


@pytest.mark.parametrize("cells", [1, 5000, 10**6])
def test_partial_dependence_in_batches_is_scikit_learns(cells, frame, monkeypatch):
    monkeypatch.setattr(importance, "_CELLS_AT_ONCE", cells)
    cohort = cohort_from(frame, ["age", "aid"])
    fitted, grids = rp.fit(PAIR, cohort), {"age": [40.5, 60, 80], "aid": ["Cane", "None"]}
    for name, found in importance.partial_dependence(fitted, cohort.X, grids).items():
        theirs = partial_dependence(fitted, cohort.X, [name], custom_values=grids, method="brute")
        assert found == pytest.approx(theirs["average"][0])
