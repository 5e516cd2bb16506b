import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn import metrics as reference

import replication as rp
from replication.evaluation.calls import at_thresholds
from replication.report.tables import scores_table
from replication.wording import metric_name

LIMITS = ["value", "low", "high"]


@pytest.fixture
def risks():
    rng = np.random.default_rng(0)
    risk = rng.beta(1, 3, 1000).round(2)
    rows = pd.DataFrame({"y": 1.0 * (rng.random(1000) < risk), "prediction": risk})
    return rows.assign(model="m", patient=rows.index, fold=rows.index % 5)


def counted(*cells):
    """Rows from (risk, outcome, patients)."""
    rows = [(risk, y) for risk, y, n in cells for _ in range(n)]
    return pd.DataFrame(rows, columns=["prediction", "y"]).assign(patient=lambda t: t.index)


def test_measures_at_a_threshold_agree_with_scikit_learn(risks):
    y, call = risks["y"], risks["prediction"] >= 0.2
    assert (risks["prediction"] == 0.2).any()
    assert rp.score(risks, at_thresholds([0.2]))["value"].tolist() == pytest.approx(
        [
            call.mean(),
            reference.recall_score(y, call),
            reference.recall_score(y, call, pos_label=0),
            reference.precision_score(y, call),
            reference.precision_score(y, call, pos_label=0),
            (call * (y - (1 - y) / 4)).mean(),
        ]
    )


def test_intervals_are_wilsons_and_walds_and_repeats_do_not_narrow_them(risks):
    y, call = risks["y"], risks["prediction"] >= 0.2
    wilson = stats.binomtest(int(y[call].sum()), int(call.sum())).proportion_ci(method="wilson")
    benefit = call * (y - (1 - y) / 4)
    wald = stats.norm.interval(0.95, benefit.mean(), benefit.sem())
    for rows in (risks, pd.concat([risks] * 5)):
        found = rp.score(rows, ["ppv:0.2", "net_benefit:0.2"])
        assert found[["low", "high"]].to_numpy() == pytest.approx(
            np.array([wilson, wald]), abs=2e-4
        )
        assert rp.net_benefit(rows, [0.2])[["low", "high"]].iloc[0].tolist() == pytest.approx(wald)


@pytest.mark.parametrize("metric", ["sensitivity", "sensitivity:0.5"])
def test_an_empty_cell_leaves_an_interval(metric):
    rows = pd.concat([counted((0.9, 1, 15), (0.1, 0, 60))] * 3)
    wilson = stats.binomtest(15, 15).proportion_ci(method="wilson")
    assert rp.score(rows, metric)[LIMITS].iloc[0].tolist() == pytest.approx([1, *wilson])
    twins = pd.concat([rows.assign(model="a"), rows.assign(model="b")])
    assert rp.compare(twins, "a", metric)["verdict"].item() == "cannot tell"


def test_flagging_nobody_has_no_ppv_and_an_uncertain_benefit(risks):
    ppv, benefit = rp.score(risks, ["ppv:0.999", "net_benefit:0.999"])[LIMITS].to_numpy()
    assert np.isnan(ppv).all()
    assert benefit[1] < benefit[0] == 0 < benefit[2]


def test_support_counts_patients_and_not_their_repeats():
    rows = pd.concat([counted((0.9, 1, 3), (0.1, 1, 40), (0.1, 0, 60))] * 5)
    assert rp.score(rows, ["f1", "ppv:0.3"])["support"].tolist() == [3, 3]


def test_each_threshold_has_a_line(risks):
    shown = rp.score(risks, at_thresholds([0.1, 0.2, 0.3, 0.4]))
    lines = repr(scores_table(shown, "Calls", by="threshold")).splitlines()
    assert lines[1].startswith("Threshold\tShare flagged\tSensitivity")
    assert [line.split("\t")[0] for line in lines[2:]] == ["10%", "20%", "30%", "40%"]


@pytest.mark.parametrize("metric", ["net_benefit:0.3", "ppv:0.3"])
def test_a_model_beats_its_shuffled_self_at_a_threshold(risks, metric):
    shuffled = risks.assign(model="noise", prediction=risks["prediction"].to_numpy()[::-1])
    found = rp.compare(pd.concat([risks, shuffled]), "noise", metric).iloc[0]
    ours, theirs = (rp.score(rows, metric)["value"].item() for rows in (risks, shuffled))
    assert [found["value"], found["verdict"]] == [pytest.approx(ours - theirs), "worthwhile gain"]
    assert metric_name(found["metric"]).endswith("at a risk of 30%")


def test_a_decision_curve_shades_one_model(risks):
    both = pd.concat([risks, risks.assign(model="other")])
    assert len(rp.plots.decision_curves(both, band="m").collections) == 1


@pytest.mark.parametrize(
    ("metric", "cause"),
    [
        ("ppv", "as in 'ppv:0.2'"),
        ("ppv:20", "between 0 and 1"),
        ("ppv:high", "between 0 and 1"),
        ("sensitivty:0.2", "Did you mean 'sensitivity'"),
    ],
)
def test_a_bad_threshold_is_refused(risks, metric, cause):
    with pytest.raises(rp.Refusal, match=cause):
        rp.score(risks, metric)


def test_days_get_a_median_error_and_a_clustered_slope():
    rng = np.random.default_rng(0)
    typical, patient = rng.uniform(0.1, 1, 400), np.arange(400) // 2
    days = typical * rng.lognormal(0, 0.5, 400)
    rows = pd.DataFrame({"y": days, "prediction": typical, "patient": patient})
    median, slope = rp.score(rows, ["median_error", "calibration_slope"])[LIMITS].to_numpy()
    line = sm.OLS(np.log1p(days), sm.add_constant(np.log1p(typical))).fit(
        cov_type="cluster", cov_kwds={"groups": patient, "use_correction": False}
    )
    assert median[1] < median[0] == pytest.approx(np.median(np.abs(days - typical)))
    assert slope == pytest.approx([line.params[1], *line.conf_int()[1]])
    with pytest.raises(rp.Refusal, match="0 or 1"):
        rp.score(rows, "ppv:0.2")
