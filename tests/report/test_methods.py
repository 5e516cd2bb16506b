"""The methods and the checklist say what was run, and nothing else."""

import re
from dataclasses import replace
from importlib.metadata import version

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from sklearn.linear_model import LogisticRegression

import replication as rp
from replication.evaluation.splits import Split
from replication.report.checklist import checklist
from replication.report.methods import contest_methods
from replication.report.results import COLUMNS

KEYS = {"predictors": ["age", "sex"], "patient": "id"}


@pytest.fixture(scope="module")
def contest():
    cohort = rp.Cohort.from_frame(rp.example_patients(), outcome="died", **KEYS)
    models = {"xgboost": None, "forest": rp.models.calibrated_forest([7, 42], 12)}
    return rp.compare_models(cohort, models, folds=rp.k_folds(cohort, 2, repeats=3), margin=0.03)


def methods(contest, *checks, **facts):
    rows = [{"method": "recommended", "metric": "auroc", "value": 0.5} | check for check in checks]
    recorded = pd.DataFrame(rows, columns=[*COLUMNS, "level"])
    return " ".join(contest_methods(contest, contest.cohort, recorded, "Death", **facts).values())


def test_the_methods_give_the_settings_that_were_used(contest):
    text = methods(contest)
    for expected in [
        "540 patients",
        "two-fold cross-validation, stratified by the outcome and repeated three times",
        "random forest of 12 trees, with a minimum leaf size of seven or forty-two",
        "reached 0.03",
        "No resampling or class weighting",
        f"scikit-learn {version('scikit-learn')}",
    ]:
        assert expected in text
    assert "boosted" not in text


@pytest.mark.parametrize(
    ("check", "done", "not_done"),
    [
        ({"split": "site"}, "held out in turn", "validate across hospitals"),
        ({"split": "time"}, "temporal validation", "validate in later patients"),
        ({"split": "external"}, "without refitting", "validate in an external cohort"),
        ({"metric": "auroc_optimism"}, "with 35 resamples", "estimate optimism"),
        ({"subgroup": "Sex: a: b", "level": "a: b"}, "separately by “Sex”", "assess subgroups"),
    ],
)
def test_a_check_is_described_only_if_it_gave_a_result(contest, check, done, not_done):
    changes = [{}, {"value": np.nan}, {"method": "published"}]
    texts = [methods(contest, check | change, refits=35) for change in changes]
    assert [done in text for text in texts] == [True, False, False]
    assert [not_done in text for text in texts] == [False, True, True]


def test_a_users_own_split_and_learner_are_described_as_they_are(contest):
    rows = np.arange(len(contest.cohort))
    weighted = rp.models.Tuned(None, LogisticRegression(class_weight="balanced"), {"C": [0.1, 10]})
    own = replace(contest, folds=[Split(rows[:400], rows[400:])], learners={"forest": weighted})
    text = methods(own)
    for expected in [
        "single split",
        "paired bootstrap",
        "Some patients were in both",
        "“forest” (LogisticRegression), with C set to 0.1 or ten",
        "class weights were used only by “forest”",
        "received the missing values as they were",
    ]:
        assert expected in text
    assert not re.search("Nadeau|-fold|random forest", text)


@pytest.mark.slow
def test_the_methods_follow_the_kind_of_outcome_and_the_final_model():
    cohort = rp.Cohort.from_frame(rp.example_patients(), outcome="stay", **KEYS)
    days = rp.compare_models(cohort, {"xgboost": None}, folds=rp.k_folds(cohort, 2), keep="forest")
    text = methods(days)
    assert "chosen by the analyst. It was the random forest" in text
    assert "gain in RMSLE" in text
    assert not re.search("logistic|AUROC|Platt|stratified|repeated (twice|one)", text)


def test_every_whole_number_has_its_unit(contest):
    checks = [{"metric": "ppv:0.125"}, {"metric": "auroc_optimism"}, {"split": "site"}]
    text = methods(contest, *checks, refits=20, drawn=["roc", "smooth_calibration"])
    assert "risk of 12.5%" in text
    units = re.findall(r"(?<![\d.])\d[\d,]*(?![\d.%]) ?(\w*)", text)
    assert sorted(units) == ["patients", "resamples", "trees"]


def where(evidence, **options):
    rows = BeautifulSoup(checklist(evidence, **options).markup, "html.parser").select("tr")
    return {row.th.text.split(".")[0]: row.td for row in rows if row.select("th.level")}


def test_the_checklist_has_each_item_of_the_statement_once():
    parts = {3: 3, 5: 2, 6: 3, 8: 3, 9: 3, 12: 7, 18: 6, 20: 3, 23: 2, 27: 3}
    letters = {n: "abcdefg"[: parts[n]] if n in parts else [""] for n in range(1, 28)}
    assert list(where({})) == [f"{n}{letter}" for n, own in letters.items() for letter in own]


def test_the_checklist_points_only_to_what_the_run_gave():
    new = where({"methods": "m", "subgroups": "s", "performance": "p"})
    assert [link["href"] for link in new["23a"].select("a")] == ["#p", "#s"]
    assert [new[item].text for item in ("12c", "17", "23b", "24")] == [
        "Methods", "For the authors", "Not examined", "Not applicable",
    ]  # fmt: skip
    given = where({"methods": "m"}, developed=False)
    assert [given[item].text for item in ("12c", "12g", "24")] == [
        "Not applicable", "Methods", "Not done",
    ]  # fmt: skip
