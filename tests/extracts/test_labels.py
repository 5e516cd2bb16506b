"""Names and units for a reader, and names for a coded column's levels."""

import duckdb
import numpy as np
import pandas as pd
import pyreadstat
import pytest

import replication as rp
from replication.evaluation.final import FinalModel
from replication.models.penalised import PenalisedRegression
from replication.report.calculator import calculator_html
from replication.report.formula import formula_of
from replication.report.sql import equation_sql
from replication.report.stored_models import load_models, store_models

GRADES = {3: "Worst", 1: "Best"}
LABELS = {
    "Age": {"name": "Age\nat entry", "unit": "years"},
    "grade": {"name": "Grade", "levels": GRADES},
    "sex": {"levels": {"f": "Woman", "M": "Man's"}},
}


@pytest.fixture
def ward():
    frame = rp.example_patients(500)
    grade = frame["urgency"].map({"Planned": 1, "Urgent": 2, "Emergency": 3})
    return frame.assign(grade=grade, sex=frame["sex"].str[0])


def cohort_of(frame, **changes):
    keys = {"outcome": "died", "predictors": ["age", "sex", "grade"], "labels": LABELS}
    return rp.Cohort.from_frame(frame, patient="id", **keys | changes)


def test_names_units_and_levels_in_the_mappings_order(ward):
    cohort = cohort_of(ward, subgroups=["sex"], where="grade < 4 AND sex IN ('F', 'M')")
    assert cohort.labels == {"age": "Age at entry (years)", "grade": "Grade"}
    assert list(cohort.X["grade"].cat.categories) == ["Worst", "Best", "2"]
    assert (cohort.X["grade"] == "Worst").equals(ward["grade"] == 3)
    assert (cohort.subgroups["sex"] == "Woman").equals(ward["sex"] == "F")


@pytest.mark.parametrize(
    ("outcome", "labels", "title"),
    [
        ({"column": "stay", "above": 4}, {"stay": {"unit": "days"}}, "Stay over 4 days"),
        ({"column": "stay", "above": 4}, {"stay > 4": "A long stay"}, "A long stay"),
        ({"column": "grade", "positive": 3}, {"grade": {"levels": GRADES}}, "Grade: Worst"),
        ("died", {"died": {"name": "Death", "levels": {0: "Alive", 1: "Dead"}}}, "Death"),
    ],
)
def test_an_outcome_is_worded_from_its_label(ward, outcome, labels, title):
    cohort = cohort_of(ward, outcome=outcome, predictors=["age"], labels=labels)
    assert cohort.labels[cohort.y.name] == title


def test_the_flow_says_who_was_left_out(ward):
    labels = LABELS | {"where": "Under 50"}
    cohort = cohort_of(ward, where="age >= 50", ranges={"age": [0, 90]}, labels=labels)
    assert cohort.excluded == {
        "Under 50": (ward["age"] < 50).sum(),
        "Age at entry (years) out of range": (ward["age"] > 90).sum(),
    }


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ({"agee": "Age"}, "Did you mean 'age'"),
        ({"sex": {"levels": {"Woman": "F2"}}}, "none of its levels.*F, M"),
        ({"age": {"units": "years"}}, "Did you mean 'unit'"),
    ],
)
def test_a_label_that_would_do_nothing_is_refused(ward, labels, cause):
    with pytest.raises(rp.Refusal, match=cause):
        cohort_of(ward, labels=labels)


def test_a_files_own_labels_serve_unless_the_mapping_has_others(ward, tmp_path):
    titles = {"age": "Age in years", "albumin": "Score", "stay": "Score", "died": "died"}
    pyreadstat.write_dta(
        ward.drop(columns=["frail", "admitted"]),
        tmp_path / "ward.dta",
        column_labels=titles | {"grade": "From the file"},
        variable_value_labels={"grade": {1: "low", 2: "middle", 3: "high"}},
    )
    cohort = cohort_of(
        rp.read_table(tmp_path / "ward.dta"),
        predictors=["age", "albumin", "stay", "grade"],
        labels={"grade": LABELS["grade"]},
    )
    assert cohort.labels == {
        "age": "Age in years",
        "albumin": "Score [albumin]",
        "stay": "Score [stay]",
        "grade": "Grade",
    }
    assert list(cohort.X["grade"].cat.categories) == ["Worst", "Best", "middle"]


def test_predict_the_equation_and_an_external_file_still_take_the_codes(ward, tmp_path):
    # Each name is another level's code, so naming twice, or not at all, would show.
    labels = LABELS | {"grade": {"levels": {1: "2", 2: "3", 3: "1"}}}
    cohort = cohort_of(ward, labels=labels)
    fitted = PenalisedRegression("lines").fit(cohort.X, cohort.y)
    store_models(tmp_path, [(FinalModel.of("lines", fitted, cohort, pd.DataFrame()), cohort.X)])
    (stored,) = load_models(tmp_path)
    expected = fitted.predict_proba(cohort.X)[:, 1]
    scored = stored.score(ward)
    np.testing.assert_allclose(scored["prediction"], expected)
    assert not scored["flags"].any()

    formula = formula_of(stored.estimator, stored.rules, "Death", cohort.labels)
    sql = equation_sql(formula)
    np.testing.assert_allclose(duckdb.sql(f"SELECT {sql} FROM ward").df().iloc[:, 0], expected)
    assert "--   age: Age at entry (years)\n" in sql
    assert '["Woman", "Woman"]' in calculator_html(formula)

    other = cohort_of(ward.assign(id=ward["id"] + 1000), labels=labels, like=cohort)
    assert other.X.astype("str").equals(cohort.X.astype("str"))


def test_levels_are_named_on_every_day_of_a_stay(ward):
    stays = cohort_of(ward.reset_index(names="episode"), outcome="stay", stay="episode")
    assert set(stays.X["grade"]) == set(stays.days["grade"]) == {"Worst", "Best", "2"}
    assert stays.labels["age"] == "Age at entry (years)"
