import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline

import replication as rp
from benchmarks.freeze import regression_tables
from replication.evaluation import sample_size
from replication.evaluation.calibration import smooth_calibration, smooth_calibration_of_days
from replication.evaluation.splits import forward_in_time, leave_sites_out
from replication.evaluation.subgroups import auroc_within_hospitals
from replication.extracts.cohort import Cohort
from replication.models import Design, StayScales
from replication.models.terms import place_knots, spline_basis


@pytest.fixture
def predictions():
    risks = regression_tables()["risks"].rename(columns={"risk": "prediction"})
    return risks.assign(model="m", fold=risks.index % 2, position=risks.index, patient=risks.index)


def test_calibration_is_that_of_rms(predictions, frozen):
    ours = rp.score(predictions, ["ici", "calibration_slope"]).set_index("metric")["value"]
    assert ours[["ici", "calibration_slope"]].tolist() == pytest.approx(
        [frozen["regression"][k] for k in ("ici", "slope")], abs=1e-5
    )


def test_the_aurocs_interval_is_close_to_delongs(predictions, frozen):
    ours = rp.score(predictions, "auroc", "bootstrap", 2000)[["low", "value", "high"]].iloc[0]
    assert ours.tolist() == pytest.approx(frozen["regression"]["auroc"], abs=0.003)


def test_sample_sizes_are_pmsampsizes(frozen):
    r = frozen["regression"]
    ours = [
        sample_size.for_event(*case) for case in [(24, 0.174, 0.08), (30, 0.3, 0.4), (3, 0.5, 0.3)]
    ]
    assert ours == r["riley_event"]
    assert [sample_size.for_number(25, 0.2), sample_size.for_number(8, 0.7)] == r["riley_number"]
    # pmsampsize simulates this one.
    assert sample_size.cox_snell(0.75, 0.12) == pytest.approx(r["riley_auroc"], rel=0.02)


def test_net_benefit_by_its_definition(predictions):
    curve = rp.net_benefit(predictions, [0.1, 0.2, 0.4]).set_index("threshold")["value"]
    assert len(curve) == 3
    for threshold, benefit in curve.items():
        acted = predictions["y"][predictions["prediction"] >= threshold]
        assert benefit == pytest.approx(
            (acted.sum() - (1 - acted).sum() * threshold / (1 - threshold)) / 2000
        )


def test_auroc_within_hospitals_counts_their_pairs_alone(predictions):
    few = predictions.head(200)
    site = pd.Series(np.digitize(few["prediction"], [0.2, 0.35]))
    parts = [part for _, part in few.groupby([few["fold"], site])]
    areas = [roc_auc_score(part["y"], part["prediction"]) for part in parts]
    cohort = Cohort(few[[]], few[["y"]], few["patient"], site)
    assert auroc_within_hospitals(few, cohort)["value"].item() == pytest.approx(
        np.average(areas, weights=list(map(len, parts)))
    )


def test_recalibration_mends_what_it_is_allowed_to(predictions):
    rows = rp.score(rp.recalibrate(predictions), ["calibration_intercept", "calibration_slope"])
    _, shift, line = (own.set_index("metric")["value"] for _, own in rows.groupby("model"))
    assert abs(shift["calibration_intercept"]) < 0.02 < 0.2 < 1 - shift["calibration_slope"]
    assert line["calibration_slope"] == pytest.approx(1, abs=0.06)


def test_optimism_takes_noise_back_towards_chance():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(600, 25))).add_prefix("x")
    cohort = Cohort(X, pd.DataFrame({"y": 1.0 * (rng.random(600) < expit(0))}), X.index.to_series())
    auroc = rp.optimism(
        make_pipeline(Design(), LogisticRegression()).fit(X, cohort.y), cohort, 30, 0
    ).scores.loc["auroc"]
    assert auroc["apparent"] > 0.59
    assert auroc["corrected"] == pytest.approx(0.5, abs=0.07)
    assert auroc["optimism"] > 0.05


def test_new_hospitals_and_later_dates_hold_no_patient_of_the_training_part(patients, cohort_of):
    dated = patients.assign(id=patients.index // 2, day=pd.date_range("2020-01-01", periods=600))
    cohort = cohort_of(dated, site="unit", date="day")
    by_site, (by_date,) = leave_sites_out(cohort, 0), forward_in_time(cohort)
    assert sorted(row for split in by_site for row in split.test) == list(range(len(cohort)))
    *sites, (early, late) = parts = [list(map(cohort.at, split)) for split in [*by_site, by_date]]
    assert all(not set(train.site) & set(test.site) for train, test in sites)
    assert early.date.max() < late.date.min()
    assert all(not set(train.patient) & set(test.patient) for train, test in parts)


def test_bed_days_and_conformal_intervals_hold_on_new_stays():
    rng = np.random.default_rng(0)
    typical = rng.uniform(2, 12, 40_000)
    days = np.expm1(np.log1p(typical) + 0.5 * rng.gumbel(-0.577, size=40_000)).clip(0)
    scales = StayScales.fit(days[:20_000], typical[:20_000])
    low, high = scales.interval(typical[20_000:])
    assert ((low <= days[20_000:]) & (days[20_000:] <= high)).mean() == pytest.approx(0.9, abs=0.01)
    assert scales.expected(typical[20_000:]).sum() == pytest.approx(days[20_000:].sum(), rel=0.03)
    assert typical.sum() < 0.8 * days.sum()


def test_the_smooth_band_is_statsmodels(predictions):
    y, risk, at = (
        predictions["y"].to_numpy(),
        predictions["prediction"].to_numpy(),
        np.array([0.1, 0.3, 0.6]),
    )
    knots = place_knots(logit(risk), 4)
    fit = sm.GLM(y, sm.add_constant(spline_basis(logit(risk), knots)), sm.families.Binomial()).fit(
        cov_type="HC0"
    )
    band = fit.get_prediction(sm.add_constant(spline_basis(logit(at), knots))).conf_int().T
    assert smooth_calibration(y, risk, np.arange(len(y)), at)[1:] == pytest.approx(band, abs=1e-5)


def test_the_band_of_days_holds_the_true_typical_stay_though_patients_repeat():
    rng, at, held = np.random.default_rng(0), np.array([3.0, 8.0, 20.0]), []
    for _ in range(300):
        logs, own_error = rng.uniform(1, 3.5, 200).repeat(3), rng.normal(0, 0.5, 200).repeat(3)
        days = np.expm1(0.6 + 0.7 * logs + own_error + rng.normal(0, 0.2, 600))
        patient = np.arange(200).repeat(3)
        _, low, high = smooth_calibration_of_days(days, np.expm1(logs), patient, at)
        truth = np.expm1(0.6 + 0.7 * np.log1p(at))
        held.append((low < truth) & (truth < high))
    assert np.mean(held, axis=0) == pytest.approx(0.95, abs=0.04)
