"""equation.sql in DuckDB and the calculator in a browser, against `predict` on the same file."""

import duckdb
import numpy as np
import pandas as pd
import pyreadstat
import pytest
import yaml
from scipy.special import expit

from replication import Cohort, read_table
from replication.extracts.mapping import load_mapping
from replication.extracts.plausibility import Spread, impossible_beside
from replication.models import PenalisedDaysRegression, PenalisedRegression
from replication.report.calculator import calculator_html
from replication.report.formula import formula_of
from replication.report.sql import equation_sql
from replication.report.sql_reading import fenced
from replication.report.stored_models import load_models
from replication.studies.open_data import open_data_sets
from tests.storing import store_fitted

ODD_NAME = 'it\'s "x" </script>'
ODD_LEVEL = "O'Neil</script><b>--"
MAPPING = {
    "predictors": ["age", "body mass", "smoker", "aid", ODD_NAME, "grade", "t", "hospital"],
    "categorical": ["grade"],
    "missing": ["?", "-99"],
    "ranges": {"body mass": [30, 200]},
}


def extract(n=600, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": rng.integers(30, 90, n),
            "Body_Mass": rng.normal(80, 12, n).round(1),
            "smoker": rng.choice(["Yes", "No"], n),
            "aid": rng.choice(["None", "Walking-frame", "Déambulateur", "?"], n),
            ODD_NAME: rng.choice([ODD_LEVEL, "plain"], n),
            "grade": rng.choice(["1", "2", "3"], n),
            "t": rng.choice(["T", "F"], n),
            "hospital": rng.choice(["North", "South", "West"], n),
            "seen": pd.Timestamp("2019-01-13") + pd.to_timedelta(rng.integers(0, 700, n), unit="D"),
            "operated": "2021-06-01 08:30",
        }
    )
    effects = sum(0.4 * pd.factorize(frame[name])[0] for name in frame.columns[2:8])
    effects += (frame["age"] - 60) / 15 * np.where(frame["smoker"] == "Yes", 1, -1)
    effects += np.abs(frame["Body_Mass"] - 80) / 10 + frame["seen"].dt.month / 6 - 3.5
    frame.loc[::9, "Body_Mass"] = np.nan
    stay = np.exp(1.5 + 0.3 * effects + rng.normal(0, 0.3, n)).round()
    return frame.assign(died=(rng.random(n) < expit(effects)).astype(int), stay=stay)


def messy(frame):
    """Each odd value on a row of its own."""
    odd = {
        "age": [
            "90+",
            " 45 ",
            "\uff14\uff15",
            "NA",
            "-99.0",
            "999",
            "130",
            "95",
            "-1",
            "4,5",
            "4.5e1",
        ],
        "Body_Mass": ["250", "199", "<50", "80,5", "", "."],
        "smoker": ["y", "FALSE", "1", "0.0", "?", "9"],
        "aid": ["NONE", "walking frame", "De\u0301ambulateur", "none.", "Crutch", "n/a"],
        ODD_NAME: [ODD_LEVEL.upper(), ""],
        "grade": ["2.0", "4", ""],
        "hospital": [" north", "Elsewhere", "Hospital 1", ""],
    }
    new = frame.head(60).astype("str")
    changes = [(name, value) for name, values in odd.items() for value in values]
    for row, (name, value) in enumerate(changes):
        new.loc[row, name] = value
    return new


def stored_and_described(cohort, folder):
    kind = PenalisedRegression if cohort.y.max() == 1 else PenalisedDaysRegression
    store_fitted(folder, cohort, kind("interactions").fit(cohort.X, cohort.y))
    stored = load_models(folder)[0]
    return stored, formula_of(stored.estimator, stored.rules, "death</script>")


def by_sql(formula, path, as_text):
    query = f"SELECT {equation_sql(formula)} FROM read_csv(?, all_varchar = {as_text})"
    return duckdb.execute(query, [str(path)]).df().iloc[:, 0].to_numpy()


def assert_sql_agrees(stored, formula, frame, folder, as_texts=(False, True)):
    # The expression's own variables must not be confused with columns of these names.
    frame = frame.assign(x=1, v=2, text=3, cell=4, cells=5, total=6, day=7)
    frame.to_csv(path := folder / "new.csv", index=False)
    expected = stored.score(read_table(path))["prediction"].to_numpy()
    assert np.ptp(expected) > 0.1
    for as_text in as_texts:
        assert by_sql(formula, path, as_text) == pytest.approx(expected, abs=1e-7)


@pytest.fixture(scope="module", params=["died", "stay"])
def described(request, tmp_path_factory):
    cohort = Cohort.from_frame(extract(), outcome=request.param, **MAPPING)
    return stored_and_described(cohort, tmp_path_factory.mktemp("model"))


def test_sql_agrees_with_predict_on_clean_and_messy_files(described, tmp_path):
    for frame in (extract(60, seed=1), messy(extract())):
        assert_sql_agrees(*described, frame, tmp_path)


@pytest.mark.parametrize("value", ["old", "45 kg", "1,250"])
def test_sql_refuses_what_is_no_number(described, value, tmp_path):
    extract(5).assign(age=value).to_csv(tmp_path / "new.csv", index=False)
    with pytest.raises(duckdb.Error, match=f"'age' holds a value that is not a number.*{value}"):
        by_sql(described[1], tmp_path / "new.csv", True)


@pytest.mark.slow
@pytest.mark.parametrize("dates", ["%Y-%m-%d", "%d/%m/%y", "%m/%d/%Y %H:%M", "%d%b%Y"])
def test_sql_derives_as_predict_does(dates, tmp_path):
    derive = {
        "load": '"body mass" / (age - 30) -- infinite at 30',
        "heavy": "load > 3 AND smoker",
        "frame": "aid = 'walking-FRAME' OR grade IN (2, 3)",
        "band": "CASE WHEN age < 60 THEN 'Young' ELSE 'Old' END",
        "young": "band = 'young'",
        "month": "month(seen)",
        "wait": "operated - seen",
        "half": "grade // 2",
    }
    predictors = ["load", "heavy", "frame", "young", "month", "wait", "half", "band"]
    keys = MAPPING | {"derive": derive, "predictors": predictors, "categorical": ["grade", "half"]}
    frame = extract().assign(seen=lambda frame: frame["seen"].dt.strftime(dates))
    frame["Body_Mass"] = frame["Body_Mass"].astype("str").str.replace(".", ",") + " kg"
    stored, formula = stored_and_described(
        Cohort.from_frame(frame, outcome="died", **keys), tmp_path
    )
    # DuckDB takes 13/01/19 for a day in 2013.
    as_texts = [True] if dates == "%d/%m/%y" else [False, True]
    assert_sql_agrees(stored, formula, messy(frame).query("smoker != '9'"), tmp_path, as_texts)


def test_sql_reads_merged_spellings_missing_codes_and_impossible_dates(tmp_path):
    frame = extract()[["age", "seen", "died"]]
    frame = frame.assign(asked=np.where(frame["died"] == 1, "Y", "N"), dose=frame["age"] % 7 + 0.5)
    frame.loc[::3, "asked"], frame.loc[1::4, "asked"] = "U", "Y"
    derive = {"agreed": "asked = 'Y'", "month": "month(seen)"}
    keys = {"predictors": ["age", "dose", *derive], "derive": derive, "missing": ["2.5"]}
    stored, formula = stored_and_described(
        Cohort.from_frame(frame, outcome="died", **keys), tmp_path
    )
    new = frame.head(60).assign(dose="2,5", seen=["9999-12-31", "1900-01-01", "2040-06-01"] * 20)
    assert_sql_agrees(stored, formula, new, tmp_path)


def test_sql_reads_the_codes_behind_labels_and_a_label_of_many_levels(tmp_path):
    frame = extract()[["age", "smoker", "aid", "died"]]
    coded = frame.assign(
        smoker=np.where(frame["smoker"] == "Yes", 1, 2),
        aid=pd.factorize(frame["aid"])[0] + 1,
        code=[f"C{row % 110}" for row in frame.index],
    )
    labels = {"smoker": {1: "Yes", 2: "No"}, "aid": {1: "A", 2: "B", 3: "C", 4: "D"}}
    pyreadstat.write_sav(coded, str(tmp_path / "a.sav"), variable_value_labels=labels)
    keys = {"outcome": "died", "predictors": ["age", "smoker", "aid", "code"]}
    cohort = Cohort.from_frame(read_table(tmp_path / "a.sav"), **keys)
    stored, formula = stored_and_described(cohort, tmp_path)
    assert stored.estimator.long_label
    assert_sql_agrees(stored, formula, coded.replace({"C7": "new"}), tmp_path)


@pytest.mark.parametrize("name", ["age", "dose"])
def test_fences_reject_what_predict_finds_impossible(name):
    rng = np.random.default_rng(0)
    new = pd.DataFrame({"v": np.r_[np.arange(-1200, 1200, 0.5), 9999.9, -8888, 1e9]})
    for values in [[0, 1], rng.normal(50, 5, 300), rng.lognormal(0, 1, 300), rng.normal(0, 3, 300)]:
        spread = Spread.of(np.array(values))
        kept = duckdb.from_df(new).select(fenced("v", spread.fences(name))).df().iloc[:, 0]
        assert (kept.isna() == impossible_beside(new["v"].rename(name), spread)).all()


TYPE_IN = """rows => rows.map(row => {
    for (const control of document.querySelectorAll("input, select")) {
        const value = row[control.name] ?? "";
        if (control.tagName === "INPUT") control.value = value;
        else {
            const place = [...control.options].findIndex(option => option.text === value);
            control.selectedIndex = place < 0 ? control.length - 1 : place;
        }
    }
    document.dispatchEvent(new Event("input"));
    return Number(document.getElementById("result").dataset.value);
})"""


def opened(browser, formula):
    page = browser.new_page(viewport={"width": 360, "height": 740})
    page.set_content(calculator_html(formula))
    return page


def typed_in(page, frame):
    return page.evaluate(
        TYPE_IN, frame.astype(object).where(frame.notna(), None).to_dict("records")
    )


@pytest.mark.slow
def test_the_calculator_agrees_with_predict_and_notes_odd_values(described, browser):
    stored, formula = described
    new = extract(60, seed=1).rename(columns={"Body_Mass": "body mass"})[MAPPING["predictors"]]
    new.loc[:3, "age"], new.loc[4:5, "body mass"] = [95, 999, -1, 20], [250, 199]
    new.loc[6, "aid"], new.loc[7, "hospital"], new.loc[8, ["smoker", "t"]] = "Crutch", "East", None
    page = opened(browser, formula)
    assert page.inner_text("#result") == "–"
    expected = stored.score(new)["prediction"].tolist()
    assert typed_in(page, new.replace({"?": None})) == pytest.approx(expected, abs=1e-7)
    page.get_by_label("age", exact=True).fill("95")
    assert "Outside the training range" in page.inner_text("#fields")
    assert "not a medical device" in page.inner_text("body")
    assert ODD_LEVEL in page.get_by_label(ODD_NAME).inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.slow
def test_all_three_agree_on_every_row_of_support2(open_data, browser, tmp_path):
    about = open_data_sets()["support2"]
    path = open_data / about.file
    cohort = Cohort.from_frame(read_table(path), load_mapping(about.mapping))
    stored, formula = stored_and_described(cohort, tmp_path)
    expected = stored.score(read_table(path))["prediction"].to_numpy()
    for as_text in (False, True):
        assert by_sql(formula, path, as_text) == pytest.approx(expected, abs=1e-7)
    # The calculator offers each level by its label.
    labels = yaml.load(about.mapping.read_text("utf-8"), yaml.BaseLoader)["labels"]
    levels = {name: own["levels"] for name, own in labels.items() if "levels" in own}
    rows = pd.read_csv(path)[list(cohort.X)].replace(levels)
    assert typed_in(opened(browser, formula), rows) == pytest.approx(expected, abs=1e-7)
