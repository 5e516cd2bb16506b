"""Ratios and curves, against a simulated truth, statsmodels and the model's own predictions."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from matplotlib import pyplot
from scipy.special import expit, logit
from sklearn.tree import DecisionTreeRegressor

from replication import Cohort, plots
from replication.evaluation.effects import effect_curves, effect_ratios
from replication.models import Design, LogDays, PenalisedDaysRegression, PenalisedRegression


def truth(X):
    return -1 + 0.6 * X.age + 0.5 * X.frail + 0.6 * (X.ward == "B")


def interacting(X):
    return truth(X) + 1.5 * X.age * X.frail


def cohort_of(n, seed=0, days=False, visits=1, linear=truth):
    rng, patient = np.random.default_rng(seed), np.arange(n) // visits
    X = pd.DataFrame({name: rng.normal(size=n)[patient] for name in ["age", "idle", "spare"]})
    X["frail"] = (rng.random(n) < 0.4).astype(float)
    X["ward"] = pd.Categorical(rng.choice(list("ABC"), n, p=[0.6, 0.25, 0.15]))
    if days:
        y = np.expm1(5 + linear(X) + rng.normal(0, 0.5, n) + rng.normal(0, 0.5, n)[patient]).clip(0)
    else:
        y = pd.Series(rng.random(n) < expit(linear(X)), dtype=float)
    return Cohort(X, y.to_frame("y"), pd.Series(patient))


def fitted(model, cohort):
    return model.fit(cohort.X, cohort.y, cohort.patient)


def mean_change(linear, X, row):
    at_start, at_end = (linear(X.assign(**{row.variable: v})) for v in (row.start, row.end))
    return np.mean(at_end - at_start)


@pytest.mark.slow
@pytest.mark.parametrize(("days", "visits"), [(False, 1), (True, 5)])
def test_each_interval_and_band_covers_the_truth(days, visits):
    hits, inside = [], []
    for seed in range(120):
        cohort = cohort_of(500, seed, days, visits)
        model = fitted(PenalisedDaysRegression() if days else PenalisedRegression(), cohort)
        rows = effect_ratios(model, cohort).itertuples()
        hits.append([r.low < np.exp(mean_change(truth, cohort.X, r)) < r.high for r in rows])
        curve = effect_curves(model, cohort, variables=["age"])
        totals = truth(cohort.X.assign(age=0)).to_numpy() + 0.6 * curve[["at"]].to_numpy()
        true = (np.expm1(5 + totals) if days else expit(totals)).mean(axis=1)
        inside.append(((curve["low"] < true) & (true < curve["high"])).mean())
    assert np.mean(hits, axis=0).min() > 0.89
    assert 0.93 < np.mean(hits) < 0.98
    assert 0.91 < np.mean(inside) < 0.99


def test_a_large_cohort_gives_the_unpenalised_ratios():
    cohort = cohort_of(8000)
    ratios = effect_ratios(fitted(PenalisedRegression("lines"), cohort), cohort).set_index("metric")
    X = pd.get_dummies(cohort.X, prefix_sep="=", drop_first=True, dtype=float)
    limits = sm.Logit(cohort.y, sm.add_constant(X)).fit(disp=0).conf_int()
    for name in ["age", "frail", "ward=B", "ward=C"]:
        step = np.ptp(X[name].quantile([0.25, 0.75])) if name == "age" else 1
        ours = ratios.loc[f"odds_ratio:{name}", ["low", "high"]].tolist()
        assert ours == pytest.approx(np.exp(step * limits.loc[name]).tolist(), rel=0.01)


@pytest.fixture(scope="module")
def complicated():
    cohort = cohort_of(2000, linear=interacting)
    cohort.X["surgeon"] = pd.Categorical(np.minimum(np.arange(2000) // 15, 120).astype(str))
    cohort.X.loc[::9, "age"] = np.nan
    cohort.X["admissions"] = np.where(np.arange(2000) % 10, 0, 1.0 + np.arange(2000) % 3)
    return cohort, fitted(PenalisedRegression("interactions"), cohort)


def test_with_interactions_a_ratio_is_the_mean_over_patients(complicated):
    cohort, model = complicated
    part = cohort.rows(cohort.X["frail"].eq(1) | (cohort.X.index % 2 == 0))
    ratios = effect_ratios(model, part, min_count=5).groupby("variable").head(2)
    assert set(ratios["variable"]) == set(cohort.X)
    for row in ratios.itertuples():
        change = mean_change(lambda X: logit(model.predict_proba(X)[:, 1]), part.X, row)
        assert row.value == pytest.approx(np.exp(change))
        assert row.low <= row.value <= row.high
    assert ratios.set_index("variable").loc["admissions", ["start", "end"]].tolist() == [0, 2]


def test_a_curve_is_the_mean_prediction(complicated):
    cohort, model = complicated
    curves = effect_curves(model, cohort)
    assert set(curves["variable"]) == {"age", "idle", "spare", "admissions"}
    for row in curves.iloc[::15].itertuples():
        risks = model.predict_proba(cohort.X.assign(**{row.variable: row.at}))[:, 1]
        assert row.value == pytest.approx(risks.mean())
        assert row.low < row.value < row.high


def test_what_rests_on_few_patients_is_left_out():
    cohort = cohort_of(600, days=True, visits=10)
    few = cohort.patient < 10
    cohort.X["ward"] = pd.Categorical(cohort.X["ward"].astype(str).mask(few, "Secret"))
    cohort.X["frail"] = few.astype(float)
    model = fitted(PenalisedDaysRegression(), cohort)
    names = {"age", "idle", "spare", "ward=B", "ward=C"}
    assert set(effect_ratios(model, cohort)["metric"]) == {f"days_ratio:{n}" for n in names}
    support = effect_ratios(model, cohort, min_count=10).set_index("metric")["support"]
    assert support["days_ratio:ward=Secret"] == support["days_ratio:frail"] == 10
    ages, curve = np.unique(cohort.X["age"]), effect_curves(model, cohort, variables=["age"])
    assert [curve["at"].min(), curve["at"].max()] == [ages[10], ages[-11]]


def test_any_other_model_has_curves_without_a_band():
    X = pd.DataFrame({"age": np.arange(200.0), "ward": pd.Categorical(["A", "B"] * 100)})
    cohort = Cohort(X, pd.DataFrame({"y": np.where(X.age < 100, 2.0, 6)}), X.index.to_series())
    curve = effect_curves(fitted(LogDays(Design(), DecisionTreeRegressor()), cohort), cohort)
    assert curve["value"].tolist() == pytest.approx(np.where(curve["at"] <= 99.5, 2, 6))
    assert curve["low"].isna().all()


def test_a_long_label_leaves_room_for_the_other_predictors():
    wards = pd.DataFrame({"variable": "ward", "kind": "level", "start": "A", "end": range(20)})
    age = pd.DataFrame({"variable": ["age"], "kind": "number", "start": 50, "end": 70})
    ratios = pd.concat(
        [wards.assign(value=9, low=8, high=10), age.assign(value=2, low=1.5, high=3)]
    )
    ax = plots.forest(ratios.assign(metric="odds_ratio:"), top=8)
    assert ax.get_yticklabels()[-1].get_text() == "age: 70 against 50"
    pyplot.close("all")


def test_a_labels_levels_share_a_heading_and_numbers_lose_idle_decimals():
    rows = [
        ("ward", "level", "A", "B"),
        ("ward", "level", "A", "C"),
        ("ph", "number", 7.3799, 7.4697),
    ]
    rows += [("age", "number", 52.76, 73.69), ("year", "number", 2014, 2017)]
    ratios = pd.DataFrame(rows, columns=["variable", "kind", "start", "end"])
    ax = plots.forest(ratios.assign(metric="odds_ratio:", value=range(2, 7), low=1, high=9))
    names = [text.get_text() for text in ax.get_yticklabels()]
    assert names[0] == "ward, against A:"
    assert {names[int(place)]: value for value, place in ax.lines[0].get_xydata()} == {
        "B": 2,
        "C": 3,
        "ph: 7.47 against 7.38": 4,
        "age: 74 against 53": 5,
        "year: 2017 against 2014": 6,
    }
    pyplot.close("all")


def test_plots_keep_to_the_clearest_of_many_effects(complicated):
    cohort, model = complicated
    ax = plots.forest(effect_ratios(model, cohort), {"frail": "Frailty $x$"}, top=5)
    names = [label.get_text() for label in ax.get_yticklabels()]
    assert len(names) == 5
    assert names[0].startswith("age: ")
    assert "Frailty $x$" in names
    axes = plots.effect_curves(effect_curves(model, cohort), top=3)
    assert [len(axes), axes[0].get_xlabel()] == [3, "age"]
    pyplot.close("all")
