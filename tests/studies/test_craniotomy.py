import numpy as np
import pytest
from sklearn.linear_model import ElasticNet, LinearRegression
from sklearn.naive_bayes import BernoulliNB
from sklearn.tree import DecisionTreeRegressor

from replication.evaluation.resampling import fit, validate
from replication.evaluation.splits import holdout, k_folds
from replication.models import Design, LogDays, OnBins, RuleFit, StayScales
from replication.report.cohort_tables import shown_levels
from replication.report.published import published
from replication.studies.craniotomy import STUDY, analysis
from replication.studies.craniotomy.audit import arithmetic
from replication.studies.craniotomy.ensemble import blend_best, permutation_importance


def test_the_cohorts_have_the_papers_counts_and_mean_stays():
    chapter = STUDY.open(None, None, seed=3)
    cohort = chapter.cohort
    assert (len(cohort), cohort.excluded, len(chapter.external)) == (
        41_221,
        {"Outcome missing": 1},
        4_592,
    )
    assert chapter.external.y.mean() == pytest.approx(6.5, abs=0.35)
    for name, levels in published("craniotomy")["table1"]["groups"].items():
        if name in ("pregnant", "any_comorbidity", "comorbidities"):
            continue
        found = cohort.y.groupby(shown_levels(cohort.X[name], 1, None)).agg(["size", "mean"])
        for level, (count, *stay) in levels.items():
            assert found["size"].get(level, 0) == count
            if stay and count > 100:
                assert found["mean"][level] == pytest.approx(
                    stay[0], abs=0.05 + 4 * stay[1] / np.sqrt(count)
                )


def test_the_papers_interval_is_too_narrow_for_its_sample():
    *sums, width = arithmetic()
    assert {entry.verdict for entry in sums} == {"agrees"}
    assert (round(width.ours.value, 3), width.verdict) == (0.004, "differs")


@pytest.fixture
def stays(patients, cohort_of):
    rng = np.random.default_rng(0)
    log_days = (
        1
        + 0.02 * patients["age"]
        + 0.8 * ((patients["weight"] > 80) & (patients["smoker"] == "Yes"))
    )
    return cohort_of(
        patients.assign(stay=np.expm1(log_days + rng.normal(0, 0.3, 600))),
        "days",
        outcome={"column": "stay"},
        site="unit",
    )


MODELS = {
    "line": LogDays(Design(), LinearRegression()),
    "rules": LogDays(Design(), RuleFit()),
    "bayes": LogDays(Design(), OnBins(BernoulliNB())),
    "tree": LogDays(Design("random"), DecisionTreeRegressor(), {"min_samples_leaf": [1, 20]}),
}


def test_a_folds_blend_does_not_see_its_outcomes(stays):
    board = validate(MODELS, stays, k_folds(stays, 5, 0))
    _, members, before = blend_best(MODELS, board, ElasticNet(alpha=1e-4), size=4)
    assert set(members[:2]) == {"rules", "tree"}
    board.predictions.loc[board.predictions["fold"] == 0, "y"] += 0.5
    after = blend_best(MODELS, board, ElasticNet(alpha=1e-4), size=4)[2]
    same = np.isclose(before["prediction"], after["prediction"], rtol=1e-3)
    assert same[before["fold"] == 0].all()
    assert not same[before["fold"] != 0].all()


@pytest.mark.parametrize("retrain", [False, True])
def test_importance_finds_what_matters(retrain, stays):
    split = holdout(stays, 0.2, 0)
    ensemble = blend_best(
        MODELS,
        validate(MODELS, stays, k_folds(stays.at(split.train), 5, 0)),
        ElasticNet(alpha=1e-4),
    )[0]
    importance = permutation_importance(
        fit(ensemble, stays.at(split.train)), stays, split, retrain, 0
    )
    assert importance.max() == 1
    assert abs(importance["aid"]) < 0.1 < importance.drop("aid").min()


def test_the_funnel_finds_the_one_slow_hospital(stays):
    predictions = validate({"m": MODELS["rules"]}, stays, k_folds(stays, 5, 0)).predictions
    scales = StayScales.fit(predictions["y"], predictions["prediction"])
    predictions["y"] *= 1 + 0.4 * (stays.site[predictions["row"]] == "Hospital 2").to_numpy()
    rows, _ = analysis.by_hospital(predictions, stays.site, scales)
    assert rows.loc[rows["low"] > 1, "subgroup"].tolist() == ["Hospital 2"]
