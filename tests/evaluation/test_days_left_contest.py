"""The contest for the days left, on stays whose truth is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.neighbors import KNeighborsRegressor

import replication as rp
from replication.errors import Refusal
from replication.evaluation import landmarks, survival
from replication.evaluation.resampling import beside
from replication.models import hazards
from replication.report.stored_models import store_models
from replication.runner.predicting import predict_file

LIMIT = 8
QUICK = {"xgboost": rp.models.pooled_boosting([2], 0.5), "forest": rp.models.pooled_forest([30], 8)}
MODELS = {
    "regression": hazards.HazardRegression(),
    "xgboost": rp.models.pooled_boosting([2], 0.3),
    "forest": rp.models.pooled_forest([100], 20),
}


def daily_chance(frame):
    return expit(-1.5 + frame["well"])


def chance_of_home(frame):
    return np.where(frame["frail"] == 1, 0.4, 0.95)


def true_days_left(frame):
    return (1 - (1 - daily_chance(frame)) ** LIMIT) / daily_chance(frame)


def simulated(n, seed=0):
    """Each stay has one chance of ending on any day. About a third are still open on export."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {"id": range(n), "well": rng.uniform(-1.5, 1.5, n), "frail": rng.integers(2, size=n)}
    )
    days, seen = rng.geometric(daily_chance(frame)), rng.integers(0, 18, n)
    end = np.where(rng.random(n) < chance_of_home(frame), "home", "died")
    return frame.assign(days=np.minimum(days, seen), end=np.where(days > seen, "open", end))


def stays_of(frame, predictors=("well", "frail"), **keys):
    ending = {"column": "end", "home": ["home"], "not_yet": ["open"]}
    return rp.Cohort.from_frame(
        frame, stay="id", outcome="days", ending=ending, predictors=list(predictors), **keys
    )


def fitted_on(frame, name):
    event = frame["end"].map({"open": 0, "home": 1, "died": 2})
    model = clone(MODELS[name]).set_params(limit=LIMIT)
    return model.fit(frame[["well", "frail"]], frame["days"], event, frame["id"])


@pytest.mark.parametrize("name", MODELS)
def test_each_model_finds_the_true_days_left_and_chances_despite_open_stays(name):
    model, new = fitted_on(simulated(6000), name), simulated(1000, seed=1)
    error = model.predict(new) - true_days_left(new)
    # Leaving the open stays out, or taking them as ended, is 0.4 days too short or more.
    assert abs(error.mean()) < 0.12
    assert error.abs().mean() < 0.25

    staying, home = model.predict_curves(new, [0, 3, LIMIT])
    true_staying = (1 - daily_chance(new).to_numpy()[:, None]) ** [0, 3, LIMIT]
    assert np.abs(staying - true_staying).mean() < 0.035
    true_home = (1 - true_staying) * chance_of_home(new)[:, None]
    # The frail leave as soon as the others, but seldom for home.
    for frail in (0, 1):
        assert np.abs(home - true_home)[new["frail"] == frail].mean() < 0.04


def test_thinning_the_days_biases_nothing(monkeypatch):
    monkeypatch.setattr(hazards, "_MOST_PERIODS", 12_000)
    model, new = fitted_on(simulated(20_000), "regression"), simulated(1000, seed=1)
    assert model.predict(new).mean() == pytest.approx(true_days_left(new).mean(), abs=0.12)


@pytest.fixture(scope="module")
def contest():
    frame = simulated(900).assign(person=np.arange(900) // 2)
    stays = stays_of(frame.set_axis([7] * len(frame)), patient="person")
    learners = QUICK | {"ridge": Ridge()}
    return rp.compare_models(stays, learners, folds=rp.k_folds(stays, 4), limit=LIMIT)


def test_the_regression_scores_as_the_truth_would_and_is_kept(contest):
    held_out, rows = contest.held_out, contest.cohort
    truth = held_out.assign(prediction=beside(held_out, rows, true_days_left(rows.X)))
    r2 = contest.scores.query("metric == 'r2'").set_index("model")["value"]
    assert r2["regression"] == pytest.approx(rp.score(truth, "r2")["value"].item(), abs=0.02)
    assert r2["constant"] < 0.1 < r2["regression"]
    assert (contest.metric, contest.margin, contest.model.name) == ("r2", 0.02, "regression")
    assert f"counted up to {LIMIT}" in contest.answer
    assert contest.model.is_useful


def test_a_patient_is_tested_in_one_fold_on_weighted_days(contest):
    held_out = contest.held_out
    assert held_out.groupby("patient")["fold"].nunique().max() == 1
    assert held_out["y"].between(1, LIMIT).all()
    assert held_out["weight"].sum() == pytest.approx(len(contest.cohort))
    assert len(held_out) < 0.8 * len(contest.cohort)


def test_no_model_gains_by_recognising_a_patient(tmp_path):
    rng = np.random.default_rng(0)
    people = pd.DataFrame(rng.normal(size=(150, 3)), columns=list("abc"))
    people = people.assign(person=range(150), days=rng.geometric(0.1, 150), end="home")
    # Each patient comes twice, for equally long, and noise alone tells one from another.
    twice = pd.concat([people, people]).assign(id=range(300))
    stays = stays_of(twice, "abc", patient="person")
    learners = QUICK | {"neighbours": KNeighborsRegressor(3)}
    result = rp.compare_models(stays, learners, folds=rp.k_folds(stays, 3), limit=LIMIT)
    assert result.verdict == "no useful model"
    assert result.scores.query("metric == 'r2'")["value"].max() < 0.05
    # Inner folds that shared a patient would favour the model that learns by heart.
    assert "neighbours" not in set(result.choices["machine_learning"])

    store_models(tmp_path, [(result.model, result.cohort.X)])
    twice.tail(5).to_csv(tmp_path / "new.csv", index=False)
    assert "advises using none" in predict_file(
        tmp_path, tmp_path / "new.csv", None, tmp_path / "out.csv"
    )
    assert set(pd.read_csv(tmp_path / "out.csv")["flags"]) == {
        "not for use: no useful model of days left"
    }


@pytest.mark.parametrize("keep", ["lines", "xgboost", "forest"])
def test_the_stored_model_gives_the_days_that_were_scored(keep, tmp_path):
    stays = stays_of(simulated(300))
    result = rp.compare_models(stays, QUICK, folds=rp.k_folds(stays, 2), limit=LIMIT, keep=keep)
    final = result.model
    store_models(tmp_path, [(final, result.cohort.X)])
    new = simulated(40, seed=1).assign(end="open")
    new.to_csv(tmp_path / "new.csv", index=False)
    predict_file(tmp_path, tmp_path / "new.csv", None, tmp_path / "out.csv")

    X = new.assign(day=new["days"])
    horizon = final.extras["horizons"][-1]
    staying, home = final.estimator.predict_curves(X, [horizon])[..., 0]
    for scored in (pd.read_csv(tmp_path / "out.csv"), final.score(new)):
        assert scored["prediction"].tolist() == pytest.approx(final.estimator.predict(X), abs=1e-4)
        assert scored[f"home_within_{horizon}"].tolist() == pytest.approx(home, abs=1e-4)
        assert scored["prediction"].max() <= LIMIT
    census = pd.read_csv(tmp_path / "out-census.csv")
    assert census["current_mean"][horizon] == pytest.approx(staying.sum(), abs=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("keep", ["regression", "xgboost", "forest"])
def test_predicts_columns_on_held_out_patients_give_the_contests_figures(keep, tmp_path):
    frame = simulated(500).query("end != 'open'")
    daily = frame.loc[frame.index.repeat(frame["days"] + 1)].reset_index(drop=True)
    daily["day"] = daily.groupby("id").cumcount()
    stays = stays_of(daily, day="day")
    result = rp.compare_models(stays, QUICK, folds=rp.k_folds(stays, 2), limit=LIMIT, keep=keep)
    final, rows, parts = result.model, result.cohort, []
    for number, fold in enumerate(result.folds):
        train, test = fold.parts(rows)
        (folder := tmp_path / str(number)).mkdir()
        store_models(folder, [(replace(final, estimator=rp.fit(final.estimator, train)), train.X)])
        # Each held-out stay on each day in the unit, with no word of how or when it ends.
        new = daily[daily["id"].isin(daily["id"][test.extras["stay"]]) & daily.eval("day < days")]
        new.drop(columns=["days", "end"]).to_csv(folder / "new.csv", index=False)
        predict_file(folder, folder / "new.csv", None, folder / "out.csv")
        known = {"left": new.eval("days - day").to_numpy(), "end": new["end"].to_numpy()}
        parts.append(pd.read_csv(folder / "out.csv").assign(**known))

    r2 = [r2_score(part["left"].clip(upper=LIMIT), part["prediction"]) for part in parts]
    reported = result.scores.query("model == @keep and metric == 'r2'")["value"].item()
    assert np.mean(r2) == pytest.approx(reported, abs=1e-4)

    scored, curves = pd.concat(parts), survival.held_out_curves(final.recipe, rows, result.folds)
    capped, horizon = scored["left"].clip(upper=LIMIT), final.extras["horizons"][0]
    low, high = scored["prediction_low"], scored["prediction_high"]
    by_hand = [(capped - scored["median_days"]).abs(), capped.between(low, high), high - low]
    assert survival.score_intervals(curves, rows)["value"].tolist() == pytest.approx(
        [own.mean() for own in by_hand], abs=1e-4
    )
    went = (scored["left"] <= horizon) & (scored["end"] == "home")
    brier = rp.score(survival.home_within(curves, rows, horizon), "brier", "bootstrap", 2)
    assert ((went - scored[f"home_within_{horizon}"]) ** 2).mean() == pytest.approx(
        brier["value"].item(), abs=1e-4
    )


@pytest.mark.slow
def test_stays_with_dates_meet_forward_in_time():
    frame = simulated(700).query("end != 'open'")
    dated = frame.assign(on=pd.Timestamp("2022-01-01") + pd.to_timedelta(frame["id"], "D"))
    result = rp.compare_models(stays_of(dated, date="on"), QUICK | {"forest": None}, limit=LIMIT)
    assert len(result.folds) >= 4
    assert all(isinstance(fold, landmarks.ForwardSplit) for fold in result.folds)
    assert "patients who came after" in result.answer


def test_a_limit_that_cannot_serve_is_refused():
    frame = simulated(300)
    with pytest.raises(Refusal, match="whole number of days, 2 or more"):
        rp.compare_models(stays_of(frame), limit=1)
    whole_stays = rp.Cohort.from_frame(frame, outcome="days", predictors=["well"])
    with pytest.raises(Refusal, match="needs a cohort with a `stay`"):
        rp.compare_models(whole_stays, limit=7)
