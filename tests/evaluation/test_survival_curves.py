import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.duration.survfunc import SurvfuncRight

from replication.evaluation import survival
from replication.extracts.cohort import Cohort
from replication.extracts.stays import HOME, NOT_YET, OTHERWISE
from replication.models import StayForest, SurvivalForest
from replication.models.censoring import censoring_weights, kaplan_meier
from replication.models.stay_curves import median_and_interval


def test_censored_stays_are_allowed_for():
    rng = np.random.default_rng(0)
    days, follow_up = rng.geometric(0.15, 40_000), rng.integers(0, 25, 40_000)
    seen, ended = np.minimum(days, follow_up), days <= follow_up
    reference = np.r_[1, SurvfuncRight(seen, ended).surv_prob[:10]]
    assert kaplan_meier(seen, ended, 10) == pytest.approx(reference)
    weights = censoring_weights(seen, ended, 10)
    assert weights.mean() == pytest.approx(1)
    assert np.average(np.minimum(seen, 10), weights=weights) == pytest.approx(reference[:10].sum())


def test_departures_count_each_day_up_to_the_last():
    found = survival.departures([0, 2, 2, 9], 3)
    assert found.to_numpy().tolist() == [[0, 1, 0.75], [1, 0, 0.75], [2, 2, 0.25], [3, 0, 0.25]]


def test_the_median_and_the_interval_are_the_curves_quantiles():
    staying = 0.8 ** np.arange(21)
    (found,) = median_and_interval(staying[None]).to_numpy()
    assert found.tolist() == stats.geom.ppf([0.5, 0.05, 0.95], 0.2).tolist()
    assert median_and_interval(staying[None, :8])["prediction_high"].item() == 7


def test_curves_are_scored_by_position_and_by_how_each_stay_ended():
    def column(values):
        return pd.Series(values, ["same label"] * 4)

    rows = Cohort(
        column([0, 0, 0, 0]).to_frame("day"),
        column([1, 1, 1, 5]).to_frame("left"),
        column([0, 1, 2, 3]),
        ending=column([HOME, OTHERWISE, NOT_YET, HOME]),
    )
    staying = pd.DataFrame([[1, p, p / 2] for p in (0.8, 0.6, 0.4, 0.2)], [3, 2, 1, 0])
    curves = survival.Curves("model", staying, (1 - staying) / 2)

    predictions = pd.DataFrame({"position": range(4), "y": [1, 1, 1, 5]})
    days = survival.counted_up_to(2, predictions, rows)
    assert days[["position", "y", "weight"]].to_numpy() == pytest.approx(
        np.array([[0, 1, 1], [1, 1, 1], [3, 2, 2]])
    )
    home, left = survival.home_within(curves, rows, 2), survival.leaving_within(curves, rows, 2)
    assert (home["y"].tolist(), left["y"].tolist()) == ([1, 0, 0], [1, 1, 0])
    assert left["prediction"].tolist() == pytest.approx([0.9, 0.8, 0.6])
    assert home["prediction"].tolist() == pytest.approx([0.45, 0.4, 0.3])


def test_calibration_by_tenths_weighs_its_rows():
    chance = np.repeat(np.arange(10) / 10 + 0.05, 100)
    went = np.tile(np.arange(100) / 100, 10) + 0.005 < chance
    calls = pd.DataFrame({"y": went, "prediction": chance, "weight": np.where(went, 2.0, 1.0)})
    points = survival.calibration_by_tenths(calls)
    assert points["predicted"].tolist() == pytest.approx(np.unique(chance))
    assert points["value"].tolist() == pytest.approx(list(2 / (1 + 1 / points["predicted"])))
    # The shared report works each share out again from its cells, so they are weighted too.
    assert points["cells"].iloc[2].rows == (50, None, 75, None)


def test_a_trees_paths_hold_the_rows_that_it_predicts_alike():
    X = pd.DataFrame({"weight": np.arange(60.0)})
    tree = SurvivalForest(1, None, 5, max_depth=1, n_cuts=255, max_samples=None, random_state=0)
    model = StayForest(tree).fit(X, np.where(X["weight"] < 20, 9, 2))
    (light,), (heavy,) = survival.paths_to_leaves(model, X)
    assert (light.variable, light.below, heavy.below) == ("weight", True, False)
    assert light.members.tolist() == (model.predict(X) > 5).tolist() == (~heavy.members).tolist()
