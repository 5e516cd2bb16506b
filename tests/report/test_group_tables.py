"""Table 1 with each level's stay and P, and two cohorts side by side."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import replication as rp
from replication.evaluation.description import p_between_cohorts, p_between_levels
from replication.report import tables
from replication.report.exhibits import Report
from replication.report.patients import cuts_of_thirds
from replication.report.record import SYNTHETIC
from replication.report.settings import Settings


def cohort_from(frame, like=None):
    predictors = ["age", "aid", "smoker"]
    return rp.Cohort.from_frame(frame, outcome="stay", predictors=predictors, like=like)


def test_p_compares_the_stays_of_known_levels(patients):
    patients = patients.drop(columns="id")
    patients["aid"] = patients["aid"].mask(patients.index < 50)
    by = {n: [y for _, y in patients["stay"].groupby(patients[n])] for n in ("aid", "smoker")}
    found = p_between_levels(cohort_from(patients.set_axis(patients.index % 3)))
    assert found.to_dict() == pytest.approx(
        {
            "aid": stats.f_oneway(*by["aid"]).pvalue,
            "smoker": stats.mannwhitneyu(*by["smoker"]).pvalue,
        }
    )


def test_p_between_cohorts_counts_missing_as_a_level(patients):
    patients = patients.drop(columns="id")
    ours, theirs = patients[:300], patients[300:]
    theirs = theirs.assign(aid=theirs["aid"].mask(theirs.index < 310))
    cohort = cohort_from(ours)
    found = p_between_cohorts(cohort, cohort_from(theirs, like=cohort))
    counts = pd.crosstab(pd.concat([ours, theirs])["aid"].fillna("?"), np.arange(600) < 300)
    assert found["aid"] == pytest.approx(stats.chi2_contingency(counts).pvalue)
    assert found["age"] == pytest.approx(stats.mannwhitneyu(ours["age"], theirs["age"]).pvalue)


def test_each_level_has_its_mean_stay(patients):
    stays = tables.outcome_lines(rp.describe(cohort_from(patients.drop(columns="id"))))
    smokers = patients.loc[patients["smoker"] == "Yes", "stay"]
    assert stays["smoker", "Yes"] == f"{smokers.mean():.1f} ({smokers.std():.1f})"


def test_table_one_has_a_column_for_each_outcome(patients, cohort_of, capsys):
    cohort = cohort_of(patients)
    Report("question", SYNTHETIC, cohort, Settings()).table_one("The cohort")
    lines = [line.split("\t") for line in capsys.readouterr().out.splitlines()]
    long = patients["stay"] > 2
    assert lines[1][2:4] == [
        f"Without the event (n = {sum(~long)})",
        f"With the event (n = {sum(long)})",
    ]
    smokers = patients.loc[long, "smoker"] == "Yes"
    assert (
        next(line for line in lines if line[0] == "Smoker")[3]
        == f"{smokers.sum()} ({smokers.mean():.1%})"
    )
    ages = patients.loc[~long, "age"]
    assert (
        next(line for line in lines if line[0] == "Age")[2]
        == f"{ages.mean():.1f} ({ages.std():.1f})"
    )


def test_thirds_say_where_they_are_cut():
    frame = pd.DataFrame({"age": np.arange(300) // 10, "died": np.arange(300) % 2})
    cohort = rp.Cohort.from_frame(frame, outcome="died", predictors=["age"], subgroups=["age"])
    assert "cut above 9 and above 19" in cuts_of_thirds(cohort, str).markup
