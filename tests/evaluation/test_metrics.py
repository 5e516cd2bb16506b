import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.special import expit, logit
from sklearn import metrics as reference

import replication as rp
from replication.evaluation.calibration import calibration_intercept, calibration_slope
from replication.evaluation.curves import (
    calibration_points,
    counts_by_risk,
    ranking_curve,
    smooth_net_benefit,
)
from replication.evaluation.intervals import fold_interval
from replication.evaluation.metrics import METRICS
from replication.evaluation.scoring import complete_predictions


@pytest.fixture
def risks():
    rng = np.random.default_rng(0)
    risk = expit(rng.normal(-1, 1.2, 2000)).round(2).clip(0.01, 0.99)
    return (rng.random(2000) < risk**1.3).astype(float), risk


def test_metrics_agree_with_scikit_learn(risks):
    y, risk = risks
    call = risk > 0.5
    expected = {
        "auroc": reference.roc_auc_score(y, risk),
        "brier": reference.brier_score_loss(y, risk),
        "accuracy": reference.accuracy_score(y, call),
        "sensitivity": reference.recall_score(y, call),
        "specificity": reference.recall_score(y, call, pos_label=0),
        "f1": reference.f1_score(y, call),
        "f1_macro": reference.f1_score(y, call, average="macro"),
    }
    assert {name: METRICS[name](y, risk) for name in expected} == pytest.approx(expected)


def test_calibration_agrees_with_statsmodels_for_repeated_patients(risks):
    y, risk = risks
    patient = np.arange(len(y)) // 2
    robust = {"cov_type": "cluster", "cov_kwds": {"groups": patient, "use_correction": False}}
    binomial = sm.families.Binomial()
    shift = sm.GLM(y, np.ones(len(y)), binomial, offset=logit(risk)).fit(**robust)
    line = sm.GLM(y, sm.add_constant(logit(risk)), binomial).fit(**robust)
    assert calibration_intercept(y, risk, patient) == pytest.approx(
        (shift.params[0], *shift.conf_int()[0]), abs=1e-5
    )
    assert calibration_slope(y, risk, patient) == pytest.approx(
        (line.params[1], *line.conf_int()[1]), abs=1e-5
    )


def test_risks_of_exactly_zero_or_one_count(risks):
    y, risk = risks
    wrong = np.r_[1 - y[:20], risk[20:]]
    patient = np.arange(len(y))
    assert 0 < calibration_slope(y, wrong, patient).value < calibration_slope(y, risk, patient).low


def test_fold_intervals():
    scores = [0.70, 0.72, 0.69, 0.74, 0.71]
    plain = fold_interval(scores, overlap=False)
    assert plain[1:] == pytest.approx(stats.ttest_1samp(scores, 0).confidence_interval())
    # With five folds, sqrt((1/5 + 1/4) / (1/5)) is 1.5.
    assert fold_interval(scores).high - plain.value == pytest.approx(
        1.5 * (plain.high - plain.value)
    )


@pytest.mark.parametrize(
    ("metric", "low", "high", "verdict"),
    [
        ("mean_predicted", 0.002, 0.009, "small gain"),
        ("mean_predicted", 0.002, 0.019, "worthwhile gain"),
        ("mean_predicted", -0.011, -0.002, "no worthwhile gain"),
        ("mean_predicted", -0.002, 0.011, "cannot tell"),
        ("mae", -0.03, -0.02, "worthwhile gain"),
    ],
)
def test_verdicts(metric, low, high, verdict):
    # Two folds whose differences give exactly this interval.
    half = (high - low) / 2 / stats.t.ppf(0.975, 1) / np.sqrt(3)
    errors = 1 + (low + high) / 2 + np.array([-half, half])
    ours = pd.DataFrame({"model": "a", "fold": [0, 1], "y": 0.0, "prediction": errors})
    found = rp.compare(pd.concat([ours, ours.assign(model="b", prediction=1)]), "b", metric).iloc[0]
    assert found[["low", "high", "verdict"]].tolist() == pytest.approx([low, high, verdict])


@pytest.mark.parametrize("seed", range(10))
def test_smooth_curves_follow_the_exact_ones(seed):
    rng = np.random.default_rng(seed)
    risk = rng.beta(1, rng.integers(2, 9), 4000).round(rng.integers(2, 4))
    predictions = pd.DataFrame({"prediction": risk, "y": 1.0 * (rng.random(len(risk)) < risk**1.2)})
    curve = ranking_curve(predictions)
    area = np.trapezoid(curve["sensitivity"], curve["false_positive_rate"])
    assert area == pytest.approx(reference.roc_auc_score(predictions["y"], risk), abs=0.01)

    thresholds = np.linspace(0.025, 0.425, 9)
    exact = rp.net_benefit(predictions, thresholds)
    smooth = smooth_net_benefit(complete_predictions(predictions), thresholds)
    assert smooth["value"].between(exact["low"], exact["high"]).all()
    widths = [(own["high"] - own["low"]).to_numpy() for own in (smooth, exact)]
    assert widths[0] == pytest.approx(widths[1], rel=0.25)


def test_a_smooth_curve_has_no_step_for_one_patient():
    rng = np.random.default_rng(0)
    risk = np.r_[0.95, rng.beta(2, 12, 149)]
    y = np.r_[1.0, rng.random(149) < risk[1:]]
    predictions = pd.DataFrame({"prediction": risk, "y": y})
    found = counts_by_risk(predictions, np.linspace(0.01, 0.99, 99))
    assert np.abs(np.diff(150 * found.tp, 3)).max() < 0.2
    assert 150 * found.tp[80] < 0.01


def test_calibration_by_tenths_has_wilsons_interval(risks):
    y, risk = risks
    points = calibration_points(pd.DataFrame({"prediction": risk, "y": y}))
    for group in points.itertuples():
        wilson = stats.binomtest(int(group.events), group.rows).proportion_ci(method="wilson")
        assert (group.low, group.high) == pytest.approx(wilson)


def test_a_negative_mean_error_stays_negative():
    rows = pd.DataFrame({"fold": [0, 0, 1, 1], "y": [1, 2, 2, 1], "prediction": [3, 5, 5, 3]})
    found = rp.score(rows, "mean_log_error").iloc[0]
    assert found[["value", "low", "high"]].tolist() == pytest.approx([-np.log(2)] * 3)


def test_weights_count_in_folds_as_copies_would(risks):
    y, risk = risks
    rows = pd.DataFrame({"y": y, "prediction": risk, "fold": np.arange(2000) % 3})
    weight = 1 + np.arange(2000) % 4
    names = ["auroc", "auprc", "brier", "sensitivity", "r2"]
    weighted, copied = rows.assign(weight=1.0 * weight), rows.loc[rows.index.repeat(weight)]
    assert rp.score(weighted, names)["value"].tolist() == pytest.approx(
        rp.score(copied, names)["value"].tolist()
    )


@pytest.mark.parametrize(
    ("change", "arguments", "cause"),
    [
        ({}, ["auc"], "Did you mean 'auroc'"),
        ({}, ["auroc", "fold"], "Did you mean 'folds'"),
        ({"prediction": np.nan}, ["auroc"], "each with its"),
    ],
)
def test_what_cannot_be_scored_is_refused(change, arguments, cause, risks):
    rows = pd.DataFrame({"y": risks[0], "prediction": risks[1]}).assign(**change)
    with pytest.raises(rp.Refusal, match=cause):
        rp.score(rows, *arguments)
