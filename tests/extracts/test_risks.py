import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

import replication as rp
from replication.errors import Refusal
from replication.evaluation.final import FinalModel
from replication.extracts.expressions import parse_expression
from replication.extracts.mapping import keyword_mapping, load_mapping
from replication.extracts.reading import as_text
from replication.extracts.risks import LINEAR, given_cohort
from replication.extracts.rules import ReadingRules
from replication.report.formula import formula_of
from replication.report.sql import equation_sql


@pytest.fixture(scope="module")
def rows():
    patients = rp.example_patients(800)
    return patients.assign(p=expit((patients["age"] - 68) / 20 - 1.2), days=patients["age"] / 15)


def read(frame, **keys):
    keys = {"outcome": "died", "risk": "p", "patient": "id"} | keys
    return given_cohort(as_text(frame), keyword_mapping(keys))


@pytest.mark.parametrize(
    ("write", "scale"),
    [
        (lambda p: p, None),
        (lambda p: (100 * p).map("{:.6f}%".format), None),
        (lambda p: 100 * p, "percent"),
        (logit, "log odds"),
    ],
)
def test_every_scale_gives_the_same_risks(rows, write, scale):
    cohort = read(rows.assign(p=write(rows["p"])), risk={"column": "p", "scale": scale})
    np.testing.assert_allclose(cohort.extras["p"], rows["p"], atol=1e-7)
    np.testing.assert_allclose(cohort.X[LINEAR], logit(rows["p"]), atol=1e-6)


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda t: 100 * t["p"], "If they are percent, say so with `risk: {column: p, scale: perc"),
        (lambda t: logit(t["p"]), "If they are log odds, say so"),
        (lambda t: t["age"] // 10, "Points, or a score that lacks its intercept"),
        (lambda t: 1 - t["p"], "points the wrong way"),
        (lambda t: t["p"].mask(t.index == 5, -1), "holds -1 in row 7.*List a code under `missing`"),
        (lambda t: t["p"].mask(t.index % 3 == 0, 99), "holds 99 in row 2.*List a code"),
        (lambda t: (t["p"] > 0.3).astype(int), "yes/no calls"),
        (lambda t: 0.2, "same for everyone"),
        (lambda t: t["sex"], "holds numbers, but also"),
        (lambda t: np.nan, "rows have no value of p"),
        (lambda t: t["died"] * 0.8 + t["p"] / 10, "nearly a copy of the outcome"),
    ],
)
def test_a_doubtful_risk_is_refused_with_its_fix(rows, write, cause):
    with pytest.raises(Refusal, match=cause):
        read(rows.assign(p=write(rows)))


def test_percentages_under_one_are_not_taken_for_probabilities():
    rng = np.random.default_rng(0)
    percent = rng.uniform(0.1, 0.9, 20_000)
    died = rng.random(20_000) < percent / 100
    with pytest.raises(Refusal, match="If it is in percent"):
        rp.validate_risks(died, percent)
    ratio = rp.validate_risks(died, percent, scale="percent").set_index("metric")
    assert ratio.loc["observed_to_expected", "low"] < 1 < ratio.loc["observed_to_expected", "high"]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"risk": "pp"}, "no column 'pp'. Did you mean 'p'"),
        ({"risk": ["p", "P"]}, "names a column twice"),
        ({"risk": {"column": "p", "scale": "odds"}}, "'probability', 'percent'"),
        ({"risk": {"column": "p", "scale": "days"}}, "The outcome is an event"),
        ({"outcome": ["died", "frail"]}, "one outcome"),
        ({"outcome": "stay"}, "If it is in hours, a log or a risk"),
        ({"outcome": "stay", "risk": "h", "derive": {"h": "24 * days"}}, "in hours"),
        ({"outcome": "stay", "risk": "d", "derive": {"d": "days - 3"}}, "0 or more"),
        ({"risk": "q", "derive": {"q": "p / 2 + died / 100"}}, "made from it"),
    ],
)
def test_a_mapping_that_cannot_be_validated_is_refused(rows, keys, cause):
    with pytest.raises(Refusal, match=cause):
        read(rows, **keys)


def test_a_reversed_risk_can_be_vouched_for_and_a_missing_one_is_counted(rows):
    cohort = read(rows.assign(p=(1 - rows["p"]).mask(rows.index < 30)), allow="p")
    assert cohort.excluded == {"Given prediction missing": 30}


def test_a_coarse_risk_does_not_make_strangers_one_patient(rows):
    frame = rows.drop(columns="id")
    assert read(frame, patient=None, predictors=["age", "sex"]).patient.is_unique


def test_a_mapping_with_a_risk_alone_is_not_for_developing_a_model(rows):
    with pytest.raises(Refusal, match="replication validate"):
        rp.Cohort.from_frame(rows, outcome="died", risk="p", patient="id")


def test_an_equation_that_expects_other_levels_is_refused(rows):
    equation = "1 / (1 + exp(4 - age / 25 - 0.2 * (sex = 'Male')::INT))"
    assert list(read(rows, risk="r", derive={"r": equation}).X) == [LINEAR, "age", "sex"]
    with pytest.raises(Refusal, match="No value of 'sex' changes 'r'"):
        read(rows.assign(sex=rows["sex"].str[0]), risk="r", derive={"r": equation})


@pytest.mark.parametrize("outcome", ["died", "stay"])
def test_another_hospitals_equation_gives_what_its_model_does(rows, outcome, tmp_path):
    """Also where that hospital wrote decimals with a comma, and for names that its lambdas use."""

    def written(frame):
        x = (frame["albumin"] / 7).round(3)
        return frame.rename(columns={"urgency": "text"}).assign(x=x, t=frame["sex"].str[0])

    theirs = written(rp.example_patients(900, seed=1))
    cohort = rp.Cohort.from_frame(
        as_text(theirs).assign(x=lambda t: t["x"].str.replace(".", ",")),
        outcome=outcome,
        predictors=["age", "text", "x", "frail", "woman", "winter"],
        derive={"woman": "t = 'f'", "winter": "month(admitted) < 3"},
        patient="id",
        decimal=",",
    )
    kind = rp.models.PenalisedRegression if outcome == "died" else rp.models.PenalisedDaysRegression
    fitted = rp.fit(kind(), cohort)
    final = FinalModel("regression", outcome, fitted, ReadingRules.of(cohort))
    sql = equation_sql(formula_of(fitted.equation_, final.rules, outcome))
    (tmp_path / "equation.sql").write_text(sql, "utf-8")
    (tmp_path / "m.yml").write_text(
        f"outcome: {{column: {outcome}}}\npatient: id\nrisk: r\nderive: {{r: equation.sql}}"
    )
    ours = written(rows)
    found = given_cohort(as_text(ours), load_mapping(tmp_path / "m.yml"))
    np.testing.assert_allclose(found.extras["r"], final.predict(ours), rtol=1e-9)
    assert set(found.X) == {LINEAR, "age", "text", "x", "frail", "t"}


def test_an_equation_takes_other_columns_in_place_of_its_own(rows, tmp_path):
    (tmp_path / "e.sql").write_text("(age + 2 * albumin + 9 * (sex = 'M')::INT) / 300;\n")

    def risks(columns):
        (tmp_path / "m.yml").write_text(
            "outcome: {column: died}\npatient: id\nrisk: r\nallow: [r]\n"
            f"derive:\n  letter: sex[1]\n  r: {{equation: e.sql, {columns}}}"
        )
        return given_cohort(as_text(rows), load_mapping(tmp_path / "m.yml")).extras["r"]

    swapped = (rows["albumin"] + 2 * rows["age"] + 9 * (rows["sex"] == "Male")) / 300
    found = risks("columns: {Sex: letter, age: albumin, albumin: age}")
    np.testing.assert_allclose(found, swapped.dropna())
    with pytest.raises(Refusal, match=r"No value of 'sex'.*columns: \{sex: DERIVED\}"):
        risks("columns: {}")
    with pytest.raises(Refusal, match=r"reads no column 'sexx'\. Did you mean 'sex'"):
        risks("columns: {sexx: letter}")
    with pytest.raises(Refusal, match="Did you mean 'columns'"):
        risks("column: {sex: letter}")


@pytest.mark.parametrize(
    ("name", "cause"),
    [("absent.sql", "Cannot read the equation"), ("../equation.sql", "into the mapping's folder")],
)
def test_an_equation_is_read_from_the_mappings_folder_alone(name, cause, tmp_path):
    (tmp_path / "m.yml").write_text(f"outcome: {{column: y}}\nrisk: r\nderive: {{r: {name}}}")
    with pytest.raises(Refusal, match=cause):
        load_mapping(tmp_path / "m.yml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["", "\r\n", ";\r\n", "  -- The end."])
def test_an_equation_is_read_as_an_editor_saves_it(encoding, ending, rows, tmp_path):
    (tmp_path / "e.sql").write_bytes(f"-- Âge\r\nage\r\n/ 300{ending}".encode(encoding))
    (tmp_path / "m.yml").write_text(
        "outcome: {column: died}\npatient: id\nrisk: r\nderive: {r: e.sql}"
    )
    cohort = given_cohort(as_text(rows), load_mapping(tmp_path / "m.yml"))
    np.testing.assert_allclose(cohort.extras["r"], rows["age"] / 300)


def test_a_lambda_sees_one_row_too():
    expression = parse_expression("list_transform([a], lambda x: x + b)[1]", "derive.r")
    assert expression.evaluate(pd.DataFrame({"a": [1.0], "b": [2.0]})).tolist() == [3]
    assert expression.columns == ("a", "b")
    with pytest.raises(Refusal, match="no subquery"):
        parse_expression("list_transform([a], lambda x: (SELECT 1))[1]", "derive.r")
