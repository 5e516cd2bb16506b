import numpy as np
import pandas as pd
import pytest
from scipy import stats

from replication.evaluation.census import Arrivals, quantile, staying
from replication.evaluation.survival import censoring_weights, kaplan_meier


def test_todays_patients_follow_scipys_poisson_binomial():
    chances = np.random.default_rng(0).random((25, 3))
    assert staying(chances)[1] == pytest.approx(
        stats.poisson_binom.pmf(np.arange(26), chances[:, 1])
    )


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


def test_censored_stays_are_allowed_for():
    rng = np.random.default_rng(0)
    days, follow_up = rng.geometric(0.15, 40_000), rng.integers(0, 25, 40_000)
    seen, ended = np.minimum(days, follow_up), days <= follow_up
    reference = stats.ecdf(stats.CensoredData.right_censored(seen, ~ended)).sf.evaluate(
        np.arange(11)
    )
    assert kaplan_meier(seen, ended, 10) == pytest.approx(reference)
    weights = censoring_weights(seen, ended, 10)
    assert weights.mean() == pytest.approx(1)
    assert np.average(np.minimum(seen, 10), weights=weights) == pytest.approx(reference[:10].sum())
