from functools import reduce

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.base import BaseEstimator

import replication as rp
from replication.evaluation import backtests
from replication.evaluation.census import Arrivals, crps, daily_census, quantile, staying


@pytest.mark.parametrize("patients", [0, 1, 64, 150])
def test_todays_patients_are_a_sum_of_coin_tosses(patients):
    chances = np.random.default_rng(0).random((patients, 3))
    chances[:, 0] = 1 + 1e-7
    found = staying(chances)
    assert found[1] == pytest.approx(reduce(np.convolve, ([1 - p, p] for p in chances[:, 1]), [1]))
    assert found[0, patients] == pytest.approx(1)


def test_a_whole_hospital_has_the_binomial_where_all_are_alike():
    found = staying(np.tile([1, 0.7, 0], (5000, 1)))
    assert found[1] == pytest.approx(stats.binom.pmf(range(5001), 5000, 0.7), abs=1e-11)
    assert np.flatnonzero(found[0]).tolist() == [5000]
    assert np.flatnonzero(found[2]).tolist() == [0]


def test_the_whole_census_is_that_of_a_simulated_unit():
    rng = np.random.default_rng(0)
    days = pd.date_range("2020-01-01", periods=1095 + 15)
    rate = np.where(days.day_of_week >= 5, 4, 8) * np.exp(
        0.3 * np.sin(2 * np.pi * days.day_of_year.to_numpy() / 365.25)
    )
    admitted = pd.Series(days[:1095].repeat(rng.poisson(rate[:1095])))
    survival = 0.85 ** np.arange(1, 16)
    chances = Arrivals.fit(admitted, days[1094], survival).census(
        days[1094], np.tile(0.9 ** np.arange(15), (30, 1))
    )

    arrivals = rng.poisson(rate[1095:1105], (20_000, 10))
    census = rng.binomial(30, 0.9**10, 20_000) + rng.binomial(arrivals, survival[9::-1]).sum(axis=1)
    assert chances.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert chances[0, 30] == pytest.approx(1, abs=1e-5)
    assert [quantile(chances[10], q) for q in (0.05, 0.5, 0.95)] == pytest.approx(
        np.quantile(census, [0.05, 0.5, 0.95]), abs=1
    )


def test_crps_is_the_expected_error_less_half_the_spread():
    chances, counts = np.random.default_rng(0).dirichlet(np.ones(6), 3), np.arange(6)
    happened = np.array([0, 4, 9])
    error = (chances * np.abs(counts - happened[:, None])).sum(axis=1)
    spread = np.einsum("di,dj,ij->d", chances, chances, np.abs(counts - counts[:, None]))
    assert crps(chances, happened) == pytest.approx(error - spread / 2)


def test_the_simple_rules_are_what_their_names_say():
    week = np.array([10, 12, 14, 16, 18, 4, 6])
    rules = backtests.simple_rules(np.tile(week, 60)[:-2], 9)
    assert quantile(rules["same_as_today"], 0.5).tolist() == [18] * 10
    assert quantile(rules["weekday_average"], 0.5).tolist() == [*np.tile(week, 2)[4:]]


class Geometric(BaseEstimator):
    """Everyone has this chance of leaving on any day."""

    def __init__(self, chance):
        self.chance = chance

    def fit(self, X, y):
        return self

    def predict(self, X):
        return np.full(len(X), 1 / self.chance)

    def predict_curves(self, X, times):
        staying = np.tile((1 - self.chance) ** times, (len(X), 1))
        return np.stack([staying, 1 - staying])


def unit(n_days=900):
    rng, days = np.random.default_rng(0), pd.date_range("2020-01-01", periods=n_days)
    admitted = days.repeat(rng.poisson(5, len(days)))
    n = len(admitted)
    return pd.DataFrame({"on": admitted, "days": rng.geometric(0.2, n), "x": rng.normal(size=n)})


def replayed(frame, chance):
    stays = rp.Cohort.from_frame(frame, target="stays", outcome="days", date="on", predictors=["x"])
    return backtests.backtest({"m": Geometric(chance)}, stays, 7)


def test_the_daily_census_counts_those_who_are_there_each_evening():
    frame = unit(200)
    stays = rp.Cohort.from_frame(frame, target="stays", outcome="days", date="on", predictors=["x"])
    gone, census = frame["on"] + pd.to_timedelta(frame["days"], "D"), daily_census(stays)
    assert census.tolist() == [((frame["on"] <= day) & (gone > day)).sum() for day in census.index]


@pytest.mark.slow
def test_a_backtest_passes_the_true_model_and_fails_a_wrong_one():
    replay = replayed(unit(), 0.2)
    scores = backtests.score_backtest(replay, [0, 7])
    own = scores.query("model == 'forecast'").set_index(["horizon", "metric"])["value"]
    assert own[0, "census_mae"] == pytest.approx(0, abs=1e-4)
    assert own[7, "band_coverage"] == pytest.approx(0.92, abs=0.06)
    assert own[7, "chance_over_beds"] == pytest.approx(own[7, "share_over_beds"], abs=0.1)
    assert "lost" not in backtests.finding(scores, 7)
    assert scores.query("horizon == 7 and metric == 'crps_difference'")["low"].max() > 0

    (*_, last) = backtests.evidence(replayed(unit(), 0.04))["backtest"]
    assert last["backtest"] == (
        "The forecast lost to “the same as today” and the weekday average, and its band was too narrow"
    )


@pytest.mark.slow
def test_a_very_large_unit_is_replayed_on_fewer_evenings_of_every_weekday(monkeypatch):
    # The unit holds about 25 patients, so this is room for about 100 evenings.
    monkeypatch.setattr(backtests, "MOST_DAYS", 2500)
    evenings = replayed(unit(), 0.2)["date"].drop_duplicates()
    assert 80 <= len(evenings) <= 105
    assert evenings.dt.day_of_week.nunique() == 7


@pytest.mark.slow
def test_a_backtests_forecasts_use_nothing_from_later_dates():
    frame, change = unit(300), pd.Timestamp("2020-09-01")
    # Those who leave after the change stay a day longer.
    later = frame["on"] + pd.to_timedelta(frame["days"], "D") > change
    first, second = (
        replayed(own, 0.2).loc[lambda rows: rows["date"] <= change]
        for own in (frame, frame.assign(days=frame["days"] + later))
    )
    assert len(first) > 100
    pd.testing.assert_frame_equal(first[["mean", "low", "high"]], second[["mean", "low", "high"]])
