import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

import replication as rp
from benchmarks.freeze import made_up_risks, support2_risks
from replication.errors import Refusal
from replication.evaluation import given, given_advice
from replication.evaluation.influence import INFLUENCES, estimate
from replication.evaluation.intervals import Z
from replication.evaluation.metrics import METRICS
from replication.evaluation.updating import update_model
from replication.extracts.mapping import keyword_mapping
from replication.extracts.risks import given_cohort


def assert_as_in_r(risks, frozen):
    scores = rp.validate_risks(risks["y"], risks[["first", "second"]]).set_index(
        ["model", "metric"]
    )
    for model, column in [("given", "first"), ("given:second", "second")]:
        ours, theirs = scores.loc[model], frozen[column]
        same = {
            "brier": "Brier",
            "calibration_slope": "Slope",
            "intercept_at_that_slope": "Intercept",
            "calibration_intercept": "in_the_large",
            "auroc": "auroc",
        }
        for metric, name in same.items():
            assert ours.loc[metric, "value"] == pytest.approx(theirs[name], abs=1e-5), metric
        area, low, high = ours.loc["auroc", ["value", "low", "high"]]
        error = (logit(high) - logit(low)) / (2 * Z) * area * (1 - area)
        assert error == pytest.approx(theirs["auroc_error"], rel=2e-3)
        slope = ours.loc["calibration_slope"]
        assert (slope["high"] - slope["value"]) / Z == pytest.approx(
            theirs["slope_error"], rel=1e-3
        )
        # val.prob also leaves risks of 0 and 1 out of its C, which pROC and we do not.
        inner = risks[risks[column].between(0, 1, "neither")]
        without = rp.validate_risks(inner["y"], inner[column]).set_index("metric")
        assert without.loc["auroc", "value"] == pytest.approx(theirs["C (ROC)"], abs=1e-6)
        assert slope["rows"] == len(inner)
    paired = scores.loc[("given:second", "auroc_difference"), ["low", "high"]]
    assert paired.tolist() == pytest.approx(frozen["difference"], abs=3e-5)


def test_scores_match_val_prob_and_delongs_test(frozen):
    assert_as_in_r(made_up_risks(), frozen["validation"]["made_up"])


def test_supports_estimate_and_the_physicians_match_val_prob(frozen, open_data):
    assert_as_in_r(support2_risks(open_data), frozen["validation"]["support2"])


def clustered(rng, days, patients=300):
    """Each patient has three rows, which share much of their risk and of their luck."""
    x, luck = rng.normal(size=(2, patients)).repeat(3, axis=1)
    x = x + rng.normal(0, 0.3, len(x))
    if days:
        y, predicted = np.exp(1.5 + 0.4 * x + 0.4 * luck).round(), np.exp(1.4 + 0.5 * x)
    else:
        y, predicted = rng.binomial(1, expit(1.5 * x + 2 * luck - 1)), expit(x - 0.5)
    return pd.DataFrame({"y": y * 1.0, "prediction": predicted, "patient": np.arange(len(x)) // 3})


@pytest.mark.parametrize("metric", sorted(INFLUENCES.keys() & METRICS.keys()))
def test_an_interval_covers_the_truth_where_patients_repeat(metric):
    rng, days = np.random.default_rng(3), metric not in ("auroc", "brier")
    everyone = clustered(rng, days, 100_000)
    truth = METRICS[metric](everyone["y"], everyone["prediction"])
    assert estimate(metric, everyone).value == pytest.approx(truth)
    found = [estimate(metric, clustered(rng, days)) for _ in range(400)]
    assert 0.9 < np.mean([own.low < truth < own.high for own in found]) < 0.98


def test_series_are_matched_by_index_and_rows_with_gaps_left_out():
    risks = made_up_risks()
    outcome, risk = risks["y"].map({0: "No", 1: "Yes"}), risks["first"].mask(risks.index < 10)
    expected = rp.validate_risks(risks["y"][10:].to_numpy(), list(risk[10:]))
    pd.testing.assert_frame_equal(rp.validate_risks(outcome, risk[::-1]), expected)
    assert set(expected["rows"]) == {len(risks) - 10}
    with pytest.raises(Refusal, match="different indexes"):
        rp.validate_risks(outcome, risk.set_axis(risks.index + 1))
    with pytest.raises(Refusal, match="for each of its rows"):
        rp.validate_risks(outcome, risk[1:])


def simulated(truth, n=4000, seed=0, days=False, **keys):
    """The given model's linear predictor is `x`. `truth` makes the true one from the columns."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"x": rng.normal(size=n), "z": rng.normal(size=n), "years": rng.random(n)})
    linear = truth(frame)
    if days:
        y = np.expm1(2.5 + 0.3 * linear + rng.normal(0, 0.3, n)).round().clip(0)
        risk = np.expm1(2.5 + 0.3 * frame["x"])
    else:
        y, risk = rng.binomial(1, expit(linear - 1)), expit(frame["x"] - 1)
    date = pd.Timestamp("2020-01-01") + pd.to_timedelta((frame["years"] * 365.25).round(), "D")
    mapping = {"outcome": "y", "risk": "risk", "predictors": ["z"], "date": "date"} | keys
    return given_cohort(frame.assign(y=y, risk=risk, date=date), keyword_mapping(mapping))


@pytest.mark.parametrize("days", [False, True])
@pytest.mark.parametrize(
    ("truth", "step", "verdict"),
    [
        (lambda t: t["x"], "given", "use as given"),
        (lambda t: t["x"] - 0.6, "intercept", "update"),
        (lambda t: 0.5 * t["x"], "slope", "update"),
        (lambda t: t["x"] + 0.6 * t["z"], "refitted", "update"),
        (lambda t: 0 * t["x"], "slope", "no useful model"),
    ],
)
def test_the_advice_is_the_least_that_mends_the_model(truth, step, verdict, days):
    found = update_model(simulated(truth, days=days))
    assert (found.advised, found.step, found.verdict) == (step, step, verdict)
    assert found.model.is_useful == (verdict != "no useful model")


@pytest.mark.slow
def test_a_right_model_is_seldom_changed_on_a_small_sample():
    advice = [update_model(simulated(lambda t: t["x"], 500, seed)).advised for seed in range(30)]
    assert advice.count("given") >= 27
    assert "refitted" not in advice


def test_risks_of_0_and_1_do_not_bend_the_calibration_curve():
    rng = np.random.default_rng(0)
    risk = np.r_[rng.uniform(0.05, 0.9, 18_000), np.ones(2000)]
    died = rng.random(len(risk)) < np.minimum(risk, 0.9)
    found = rp.validate_risks(died, risk).set_index("metric")["value"]
    # A tenth of the risks are out by a tenth, and the others are right but for noise.
    assert 0.009 < found["ici"] < 0.018


def test_a_model_of_the_mean_stay_is_not_just_called_too_high():
    rng = np.random.default_rng(0)
    mean = rng.uniform(3, 12, 2000)
    frame = pd.DataFrame({"y": rng.exponential(mean).round(), "mean": mean})
    found = update_model(given_cohort(frame, keyword_mapping({"outcome": "y", "risk": "mean"})))
    assert "they fit the mean stay" in " ".join(found.sentences)


def test_no_update_is_scored_on_the_patients_it_learned_from():
    cohort = simulated(lambda t: t["x"], n=300)
    found = update_model(cohort, step="refitted")
    rows = found.held_out.set_index("position")
    for _, fold in rows.groupby("fold"):
        others = cohort.at(rows.index.difference(fold.index))
        refit = rp.fit(found.model.estimator, others)
        np.testing.assert_allclose(fold["prediction"], refit.predict(cohort.at(fold.index).X))
    assert len(rows) == len(cohort)


@pytest.mark.parametrize("days", [False, True])
def test_drift_is_measured_in_a_year(days):
    for yearly in (0, -0.9):
        cohort = simulated(lambda t, yearly=yearly: t["x"] + yearly * t["years"], 8000, days=days)
        trend = given.drift(given.given_predictions(cohort), cohort).iloc[0]
        truth = yearly * (0.3 if days else 1)
        assert trend["low"] < truth < trend["high"] < truth + 0.5
    period = given.periods(cohort)
    assert cohort.date.groupby(period).min().is_monotonic_increasing
    assert period.value_counts().between(950, 1050).all()


def test_the_patients_needed_are_those_of_rileys_formulas_for_a_right_model():
    cohort = simulated(lambda t: t["x"], 30_000)
    scores = given.score_given(given.given_predictions(cohort), given.OF_RISKS)
    needed = given.patients_needed(scores, len(cohort)).set_index("measure")["value"]

    risk, area = cohort.extras["risk"].to_numpy(), scores["value"].iloc[0]
    line, rate = np.column_stack([np.ones(len(risk)), logit(risk)]), risk.mean()
    information = line.T @ (line * (risk * (1 - risk))[:, None]) / len(risk)
    for_slope = np.linalg.inv(information)[1, 1] / 0.051**2
    spread = area * (1 - area) * ((1 - area) / (2 - area) + area / (1 + area)) / 2
    assert needed["calibration_slope"] == pytest.approx(for_slope, rel=0.06)
    assert needed["auroc"] == pytest.approx(spread / (rate * (1 - rate) * 0.0255**2), rel=0.1)
    # Riley's formula takes the expected count for fixed, and so asks for somewhat more.
    assert 0.75 < needed["observed_to_expected"] / ((1 - rate) / (rate * 0.051**2)) < 1


@pytest.mark.parametrize(("patients", "needed"), [(3000, 3040), (3098, 3099), (62, 63), (80, 1234)])
def test_more_patients_are_asked_for_than_there_are(patients, needed):
    rows = pd.DataFrame({"measure": ["auroc"], "value": [float(needed)]})
    asked = int(given_advice.sample_size(rows, patients).split()[-2].replace(",", ""))
    assert max(needed, patients + 5) <= asked <= 1.15 * needed


def test_no_interval_passes_what_is_possible():
    rng = np.random.default_rng(0)
    risk = np.r_[rng.uniform(0.97, 0.999, 58), 0.05, 0.5]
    found = rp.validate_risks(risk > 0.6, risk).set_index("metric")
    assert (found.loc[["mean_observed", "mean_predicted"], "high"] < 1).all()
    days = np.arange(1.0, 61)
    found = rp.validate_risks(days, np.r_[days[:-1], 30]).set_index("metric")
    assert found.loc["r2", "low"] < found.loc["r2", "value"] < found.loc["r2", "high"] < 1


def test_the_order_of_a_file_does_not_divide_equal_predictions():
    days = np.sort(np.random.default_rng(0).integers(1, 20, 600)).astype(float)
    rows = pd.DataFrame(
        {"y": days, "prediction": np.resize([5.0, 9.0], 600), "patient": range(600)}
    )
    groups = given.calibration_groups(rows).query("metric == 'mean_observed'")
    assert groups["subgroup"].tolist() == ["group 1 of 2", "group 2 of 2"]
    assert groups["value"].tolist() == pytest.approx([days[::2].mean(), days[1::2].mean()])


def test_a_reversed_model_is_not_called_too_extreme():
    found = update_model(simulated(lambda t: -t["x"], 500, days=True, allow=["risk"]))
    assert "They are reversed" in " ".join(found.sentences)


def test_a_model_that_beats_chance_as_given_is_not_called_useless():
    """With tied risks, each fold's own intercept lowers the cross-validated AUROC."""
    y = np.repeat([1, 0, 1, 0], [30, 62, 65, 243])
    frame = pd.DataFrame({"y": y, "risk": np.repeat([0.7, 0.55], [92, 308])})
    cohort = given_cohort(frame, keyword_mapping({"outcome": "y", "risk": "risk"}))
    found = update_model(cohort)
    lows = found.scores.query("metric == 'auroc'").set_index("model")["low"]
    assert lows[found.model.name] < 0.5 < lows["given"]
    assert found.verdict == "update"
