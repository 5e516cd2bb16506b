"""The days left and the census, in each report and in `predict`'s own file."""

import numpy as np
import pandas as pd
import pytest

import replication as rp
from replication.evaluation import survival
from replication.evaluation.entrants import entrants_for
from replication.evaluation.final import FinalModel
from replication.report.exhibits import Report
from replication.report.findings import RESULTS
from replication.report.methods import contest_methods
from replication.report.record import YOUR_DATA
from replication.report.results import COLUMNS
from replication.report.settings import Settings
from replication.report.stays import draw_scores, negative_r2, show_backtest
from replication.runner.aggregates import Aggregates
from replication.runner.forecasting import score_stays
from replication.studies.open_data import open_data_sets


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    on = pd.date_range("2024-01-01", periods=200)
    return pd.DataFrame({"on": on, "days": rng.geometric(0.3, 200), "x": rng.normal(size=200)})


@pytest.fixture(scope="module")
def stays(frame):
    return rp.Cohort.from_frame(frame, target="stays", outcome="days", date="on", predictors=["x"])


def test_a_day_that_few_patients_reach_is_drawn_in_the_whole_report_only(stays, exhibits):
    rows = pd.DataFrame({"landmark": [0, 1, 2], "support": [200, 40, 4], "value": 0.3})
    rows, drawn = rows.assign(model="forest", metric="r2", low=0.2, high=0.4), []

    def plot(own):
        drawn.append(own["landmark"].tolist())
        return rp.plots.by_day(own)

    draw_scores(Report("nicu", YOUR_DATA, stays, Settings()), plot, rows, "By day.")
    assert sorted(drawn) == [[0, 1], [0, 1, 2]]
    assert "<img" in exhibits[0].shared != exhibits[0].markup


def test_step_curves_and_the_daily_census_are_never_shared(stays, exhibits):
    report = Report("nicu", YOUR_DATA, stays, Settings())
    lengths = survival.departures(stays.y, 10)
    course = pd.DataFrame({"landmark": [0, 1], "horizon": 7, "value": 30, "low": 25, "high": 35})
    course = pd.concat(course.assign(metric=name) for name in ("census", "census_observed"))
    for axes in (
        rp.plots.stay_lengths(lengths),
        rp.plots.survival_curves({"Everyone": lengths}),
        rp.plots.census(course),
    ):
        assert not report.gate.passes_figure(axes)
    assert report.gate.scores(course)["value"].isna().all()


def test_every_r2_below_zero_is_remarked():
    scores = pd.DataFrame({"model": ["forest", "aft", "aft"], "value": [-0.1, 0.2, -0.3]})
    assert negative_r2(scores.assign(metric="r2")).startswith(
        "R² is below zero for “random forest” and “AFT regression” on 1 of 2\u00a0days."
    )
    assert negative_r2(scores.assign(metric="r2", value=0.1)) == ""


def test_the_real_backtest_is_shown_from_stored_aggregates(stays, exhibits):
    stored = Aggregates.read(open_data_sets()["duke_infants"].stored, stored=True)
    rows = stored.results.query("split == 'time'")
    by_evening = rows["landmark"].notna()
    said = show_backtest(
        Report("nicu", YOUR_DATA, stays, Settings()), rows[~by_evening], rows[by_evening]
    )
    assert said in stored.summary["answer"]
    # So the census's figure and tables are cited here, and not by the finding before.
    assert f'class="{RESULTS}"' in exhibits[0].markup
    assert "<img" in exhibits[1].markup
    assert "same as today" in exhibits[2].markup


def test_the_page_says_what_was_done_with_stays(stays, exhibits):
    Report("nicu", YOUR_DATA, stays, Settings()).provenance()
    assert "It predicts the days left of a stay." in exhibits[0].shared

    learners = {"xgboost": None, "forest": rp.models.pooled_forest([30], 4)}
    contest = rp.compare_models(stays, learners, folds=rp.k_folds(stays, 2), keep="lines")
    backtested = pd.DataFrame([{"metric": "crps", "value": 1.0}], columns=COLUMNS)
    text = " ".join(contest_methods(contest, stays, backtested, "Days").values())
    assert "last known one was carried forward" in text
    assert "given a year of them, by season" in text


def test_the_census_file_says_what_its_backtest_found(frame, stays, tmp_path):
    entrants = entrants_for(stays)
    fitted = rp.fit(entrants.for_use(entrants.regression), entrants.rows)
    final = FinalModel.of("regression", fitted, stays, pd.DataFrame())
    tonight = frame.tail(3).assign(days=[2, 1, 0])

    def remarks(new):
        return score_stays(final, new, tmp_path)[1]["backtest"]

    assert remarks(tonight).str.startswith("Not backtested: nothing shows").all()
    final.extras["backtest"] = [{"days_ahead": 1, "backtest": "The forecast lost"}]
    assert remarks(tonight)[1] == "The forecast lost"
    assert remarks(tonight[["x"]]).str.contains("leaves out new admissions").all()


@pytest.mark.parametrize(("low", "label"), [(-0.2, "R²"), (-3, "R², cut off below −0.5")])
def test_an_axis_that_cuts_a_band_off_says_so(low, label):
    rows = pd.DataFrame({"landmark": [0, 1, 2], "value": 0.3, "low": [0.2, 0.1, low], "high": 0.4})
    (ax,) = rp.plots.by_day(rows.assign(model="forest", metric="r2"))
    assert ax.get_ylabel() == label
