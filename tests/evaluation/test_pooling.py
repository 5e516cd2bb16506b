import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score
from statsmodels.stats.meta_analysis import combine_effects

import replication as rp
from replication.evaluation.hospitals import AVERAGE, NEW, SPREAD
from replication.evaluation.pooling import pool, pool_intercepts, pool_sources
from replication.report import sentences
from replication.report.results import Results


def hospitals(sizes, mean=0.0, sd=0.0, base=-1.0, days=False, seed=0):
    """Predictions that are right but for each hospital's shift, and those shifts."""
    rng = np.random.default_rng(seed)
    site, shifts = np.repeat(range(len(sizes)), sizes), rng.normal(mean, sd, len(sizes))
    linear = rng.normal(base, 1, len(site))
    if days:
        logs = 3 + linear / 4
        y, predicted = np.expm1(rng.normal(logs + shifts[site], 0.4)), np.expm1(logs)
    else:
        y, predicted = 1.0 * (rng.random(len(site)) < expit(linear + shifts[site])), expit(linear)
    rows = pd.DataFrame({"model": "m", "y": y, "prediction": predicted})
    rows = rows.assign(position=rows.index, patient=rows.index)
    site = pd.Series(site).map("Hospital {}".format).astype("category")
    return rows, rp.Cohort(rows[[]], rows[["y"]], rows["patient"], site), shifts


def summary_of(rows, cohort):
    return rp.pool_hospitals(rows, cohort).set_index(["metric", "subgroup"])


def test_pooling_gives_metafors_published_results_for_the_bcg_trials():
    # Colditz et al. (1994), pooled by Viechtbauer (2010) with rma(test="knha").
    cases = np.array([4, 6, 3, 62, 33, 180, 8, 505, 29, 17, 186, 5, 27])
    well = np.array([119, 300, 228, 13536, 5036, 1361, 2537, 87886, 7470, 1699, 50448, 2493, 16886])
    control_cases = np.array([11, 29, 11, 248, 47, 372, 10, 499, 45, 65, 141, 3, 29])
    control_well = [128, 274, 209, 12619, 5761, 1079, 619, 87892, 7232, 1600, 27197, 2338, 17825]
    treated, controls = cases + well, control_cases + control_well
    found = pool(
        np.log(cases / treated * controls / control_cases),
        np.sqrt(1 / cases - 1 / treated + 1 / control_cases - 1 / controls),
    )
    assert [*found.average, found.sd**2] == pytest.approx(
        [-0.7145, -1.1084, -0.3207, 0.3132], abs=1e-4
    )


def test_pooling_agrees_with_statsmodels_where_reml_is_the_method_of_moments():
    values = np.array([0.1, 0.9, 0.4, -0.3, 0.6])
    theirs = combine_effects(values, np.full(5, 0.04), method_re="dl", use_t=True)
    found = pool([*values, np.nan], np.full(6, 0.2))
    assert [found.sd**2, *found.average[1:]] == pytest.approx(
        [theirs.tau2, *theirs.conf_int(use_t=True)[3]], abs=1e-5
    )


def test_estimates_that_agree_keep_an_interval_and_two_predict_nothing():
    found = pool([1, 1], [0.1, 0.1])
    assert found.average.high == pytest.approx(1 + stats.t.ppf(0.975, 1) * 0.1 / np.sqrt(2))
    assert np.isnan([*found.new, *pool([1], [0.1]).average]).all()


def test_the_prediction_interval_holds_a_new_group():
    rng, shares = np.random.default_rng(0), []
    for _ in range(200):
        errors = rng.uniform(0.05, 0.4, 10)
        new = pool(rng.normal(0, np.hypot(0.5, errors)), errors).new
        shares.append(np.diff(stats.norm.cdf([new.low, new.high], scale=0.5)))
    assert np.mean(shares) == pytest.approx(0.95, abs=0.02)


def test_the_random_intercept_is_that_of_a_likelihood_integrated_on_a_grid():
    rng, grid = np.random.default_rng(0), np.linspace(-8, 8, 801)
    y = 1.0 * (rng.random((200, 15)) < expit(rng.normal(-2, 1, (200, 1))))
    chances = stats.binom.pmf(y.sum(axis=1)[:, None], 15, expit(grid - 1.5))
    best = optimize.minimize(
        lambda p: -np.log(chances @ stats.norm.pdf(grid, p[0], np.exp(p[1]))).sum(), [0, 0]
    )
    group, patient = np.repeat(range(200), 15), np.arange(3000)
    found = pool_intercepts(y.ravel(), np.full(3000, -1.5), group, patient)
    assert (y.sum(axis=1) == 0).sum() > 30
    assert [found.average.value, found.sd] == pytest.approx(
        [best.x[0], np.exp(best.x[1])], abs=0.01
    )
    copies = (np.tile(part, 3) for part in (y.ravel(), np.full(3000, -1.5), group, patient))
    assert pool_intercepts(*copies).new == pytest.approx(found.new, abs=1e-3)


def test_small_hospitals_without_events_count_and_shifts_do_not_lower_the_auroc():
    rows, cohort, shifts = hospitals([12] * 100 + [300] * 50, mean=-0.5, sd=1.1, base=-1.5)
    found = summary_of(rows, cohort)
    intercept = found.loc["calibration_intercept"]
    assert intercept["hospitals"].tolist() == [150] * 3
    assert intercept.loc[[AVERAGE, SPREAD], "value"].tolist() == pytest.approx(
        [shifts.mean(), shifts.std()], abs=0.12
    )
    assert 0.92 < np.mean((intercept.low[NEW] < shifts) & (shifts < intercept.high[NEW])) < 0.99
    areas = [
        roc_auc_score(own["y"], own["prediction"]) for _, own in rows[1200:].groupby(cohort.site)
    ]
    assert found.value["auroc", AVERAGE] == pytest.approx(np.mean(areas), abs=0.01)
    assert roc_auc_score(rows["y"], rows["prediction"]) < found.low["auroc", AVERAGE]


def test_many_small_hospitals_give_the_true_slope():
    rows, cohort, _ = hospitals([80] * 150, sd=1, base=-1.5)
    exaggerated = rows.assign(prediction=expit(2 * logit(rows["prediction"])))
    slope = summary_of(exaggerated, cohort).value["calibration_slope", AVERAGE]
    assert slope == pytest.approx(0.5, abs=0.03)


def test_days_get_their_rmsle_and_mean_error():
    rows, cohort, shifts = hospitals([1, 3] + [80] * 40, mean=0.1, sd=0.2, days=True)
    found = summary_of(rows, cohort)["value"]
    assert found["mean_log_error"][[AVERAGE, SPREAD]].tolist() == pytest.approx(
        [shifts.mean(), shifts.std()], abs=0.02
    )
    assert found["rmsle", AVERAGE] == pytest.approx(np.hypot(0.4, shifts).mean(), abs=0.02)
    assert "Where the model says 5 days" in sentences.new_hospital(rp.pool_hospitals(rows, cohort))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("days", [False, True])
@pytest.mark.parametrize("sizes", [[200, 200], [1, 2], [50]])
def test_under_three_hospitals_nothing_is_promised(sizes, days):
    rows, cohort, _ = hospitals(sizes, days=days)
    assert "too few hospitals" in sentences.new_hospital(rp.pool_hospitals(rows, cohort))


@pytest.mark.parametrize(("sd", "warned"), [(0, False), (1, True)])
def test_the_sentence_and_the_figure_give_the_prediction_interval(sd, warned):
    rows, cohort, _ = hospitals([1000] * 12, sd=sd)
    summary = rp.pool_hospitals(rows, cohort)
    new = summary.set_index(["metric", "subgroup"]).loc["calibration_intercept", NEW]
    low, high = (1 / (1 + 4 * np.exp(-new[limit])) for limit in ("low", "high"))
    assert f"from {low:.0%} to {high:.0%}" in sentences.new_hospital(summary)
    assert ("recalibrate" in sentences.new_hospital(summary)) == warned
    ax = rp.plots.by_hospital(
        rp.score_hospitals(rows, cohort, "calibration_intercept"), Results().record(summary)
    )
    band = ax.patches[-1].get_bbox()
    assert (band.y0, band.y1) == pytest.approx((new["low"], new["high"]))


def test_a_metric_that_few_hospitals_have_is_left_out_of_the_advice():
    summary = pd.DataFrame({"metric": ["auroc", "calibration_intercept"], "hospitals": [3, 12]})
    advice = sentences.new_hospital(summary.assign(subgroup=NEW, value=0.5, low=0.1, high=0.9))
    assert advice.startswith("Where the model says 20%")


def test_hospitals_that_are_all_hidden_are_not_counted_as_right():
    hidden = pd.DataFrame(np.nan, range(3), ["value", "low", "high"])
    assert sentences.hospitals_off(hidden).startswith("Every hospital has too few")


def test_cohorts_of_separate_sources_are_pooled_as_they_are():
    values, errors = [0.1, 0.5, 0.9, 0.2], [0.1, 0.2, 0.1, 0.3]
    assert pool_sources(values, errors, list("abcd")).new == pytest.approx(pool(values, errors).new)
    plain = pool_sources(values, errors, list("abcd"), equal=True).average
    assert plain[1:] == pytest.approx(tuple(stats.ttest_1samp(values, 0).confidence_interval()))


def test_an_interval_covers_the_truth_only_if_a_shared_source_counts_once():
    rng, source, covered = np.random.default_rng(0), np.r_[np.zeros(12, int), 1:7], []
    for _ in range(150):
        errors = rng.uniform(0.2, 0.6, len(source))
        values = rng.normal(0, 1, 7)[source] + rng.normal(0, errors)
        found = pool_sources(values, errors, source), pool(values, errors)
        covered.append([own.average.low < 0 < own.average.high for own in found])
    allowing, ignoring = np.mean(covered, axis=0)
    assert allowing > 0.9
    assert ignoring < 0.7
