import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from xgboost import XGBRegressor

from replication.errors import Refusal
from replication.evaluation.final import FinalModel
from replication.evaluation.resampling import fit, predict
from replication.evaluation.trajectories import kinds_of, trajectories
from replication.extracts.cohort import Cohort
from replication.extracts.reading import read_cells
from replication.extracts.rules import ReadingRules
from replication.models import (
    Design,
    LogDays,
    PenalisedDaysRegression,
    PenalisedRegression,
    StayForest,
    SurvivalForest,
    boosted_trees,
    calibrated_forest,
    days_forest,
)
from replication.report.stored_models import load_models, store_models
from replication.runner.predicting import predict_file
from tests.storing import store_fitted

STORED = Path(__file__).parents[1] / "stored_models"
MODELS = {
    "logistic": ("event", PenalisedRegression()),
    "boosted risk": ("event", boosted_trees([2], 0.3, 0)),
    "linear": ("days", PenalisedDaysRegression()),
    "boosted days": ("days", LogDays(Design("random"), XGBRegressor(n_estimators=10, n_jobs=1))),
    "forest of risks": ("event", calibrated_forest([10], 5)),
    "forest of days": ("days", days_forest([10], 5)),
}


def scored(frame, folder, model=None):
    frame.to_csv(folder / "new.csv", index=False)
    (folder / "out.csv").unlink(missing_ok=True)
    predict_file(model or folder, folder / "new.csv", None, folder / "out.csv")
    return pd.read_csv(folder / "out.csv", keep_default_na=False)


@pytest.mark.parametrize("name", MODELS)
def test_a_stored_model_predicts_as_the_fitted_one(name, patients, cohort_of, tmp_path):
    target, model = MODELS[name]
    changes = {
        "derive": {"pounds": "2.2 * weight"},
        "predictors": ["age", "pounds", "aid", "smoker", "unit"],
        "site": "unit",
    }
    cohort = cohort_of(
        patients, target, **changes, **({"outcome": {"column": "stay"}} if target == "days" else {})
    )
    store_fitted(tmp_path, cohort, fit(model, cohort))
    respelt = patients.drop(columns=["stay", "id"]).assign(
        smoker=(patients["smoker"] == "Yes").astype(int),
        aid=patients["aid"].str.upper(),
        unit=patients["unit"].str.lower(),
    )
    result = scored(respelt.iloc[:, ::-1], tmp_path)
    assert result["prediction"].to_numpy() == pytest.approx(
        predict(fit(model, cohort), cohort.X), abs=1e-5
    )
    assert set(result["flags"]) == {""}


def test_a_model_that_the_run_advised_against_says_so(patients, cohort_of, tmp_path):
    cohort = cohort_of(patients)
    fitted, rules = fit(MODELS["logistic"][1], cohort), ReadingRules.of(cohort)
    good = FinalModel("regression", "death", fitted, rules)
    poor = replace(good, outcome="a fall", is_useful=False)
    store_models(tmp_path, [(good, cohort.X), (poor, cohort.X)])
    patients.head(2).assign(aid=["Cane", "Skates"]).to_csv(tmp_path / "new.csv", index=False)
    said = predict_file(tmp_path, tmp_path / "new.csv", None, tmp_path / "out.csv")
    assert "no useful model of “a fall”, and advises using none" in said
    assert "death" not in said
    plain, odd = pd.read_csv(tmp_path / "out.csv")["flags"]
    assert plain == "not for use: no useful model of a fall"
    assert odd.startswith(f"{plain}; aid")


def test_odd_rows_are_scored_and_flagged_by_name(patients, cohort_of, tmp_path):
    cohort = cohort_of(patients, ranges={"weight": [20, 300]}, where="age < 85")
    store_fitted(tmp_path, cohort, fit(MODELS["logistic"][1], cohort))
    new = patients.head(4).assign(
        age=[50, 99, 50, None], weight=[80, 80, -99, 80], aid=["Frame", "Cane", "Cane", "Cane"]
    )
    result = scored(new, tmp_path)
    assert result["prediction"].between(0, 1).all()
    assert result["flags"].tolist() == [
        "aid has a level unseen in training",
        "age outside the range of training",
        "weight out of range, read as missing",
        "age missing",
    ]


@pytest.mark.parametrize(
    "stored", sorted(STORED.glob("*/*")), ids=lambda path: f"{path.parent.name}/{path.name}"
)
def test_a_model_of_each_format_still_scores_as_it_did(stored, tmp_path):
    expected = json.loads((stored / "expected.json").read_text())
    result = scored(pd.DataFrame(expected["rows"]), tmp_path, stored)
    for column, values in expected["columns"].items():
        assert result[column].tolist() == pytest.approx(values, abs=1e-4)


def test_the_census_counts_each_current_patient_once(tmp_path):
    stored = STORED / "format-1" / "forest"
    rows = pd.DataFrame(json.loads((stored / "expected.json").read_text())["rows"])
    result = scored(rows, tmp_path, stored)
    census = pd.read_csv(tmp_path / "out-census.csv")
    assert result["current"].sum() == census["current_mean"][0] == rows["stay_id"].nunique()
    assert (census["census_mean"] >= census["current_mean"]).all()


def test_a_model_that_has_changed_is_refused(tmp_path):
    path = (
        shutil.copytree(STORED / "format-1" / "logistic", tmp_path / "m") / "model" / "model.json"
    )
    content = json.loads(path.read_text())
    content["models"][0]["line"][0] += 0.01
    path.write_text(json.dumps(content))
    with pytest.raises(Refusal, match="no longer gives the predictions"):
        load_models(tmp_path / "m")
    path.write_text(json.dumps({"format": 99}))
    with pytest.raises(Refusal, match="newer release"):
        load_models(tmp_path / "m")


def test_a_damaged_forest_never_reaches_the_compiled_code(tmp_path):
    path = shutil.copytree(STORED / "format-1" / "forest", tmp_path / "m") / "model" / "trees-1.npz"
    arrays = dict(np.load(path))
    arrays["nodes"][0, 3] = 10**8
    np.savez(path, **arrays)
    with pytest.raises(Refusal, match="do not fit together"):
        load_models(tmp_path / "m")


def test_a_row_is_read_as_in_training_whatever_rows_come_with_it(patients, cohort_of, tmp_path):
    frame = patients.assign(
        smoker=np.tile(["Y", "N", "Former"], 200),
        asa=np.tile(["1", "3", "2E", "2"], 150),
        born=(pd.Timestamp("1950-04-03") + pd.to_timedelta(patients.index * 9, unit="D")).strftime(
            "%d/%m/%Y"
        ),
        weight=patients["weight"].astype(str) + " kg",
    )
    derive = {
        "smokes": "smoker = 'Yes'",
        "ill": "asa LIKE '3%'",
        "month": "month(born)",
        "heavy": "weight > 80",
    }
    cohort = cohort_of(
        frame,
        derive=derive,
        predictors=["age", *derive],
        categorical=["asa"],
        ranges={"weight": [20, 300]},
    )
    store_fitted(tmp_path, cohort, fit(MODELS["logistic"][1], cohort))
    assert (
        scored(frame.head(1), tmp_path)["prediction"][0] == scored(frame, tmp_path)["prediction"][0]
    )
    assert (
        scored(frame.head(1).assign(age=300), tmp_path)["flags"][0]
        == "age impossible, read as missing"
    )
    assert (
        "weight out of range" in scored(frame.head(1).assign(weight="999 kg"), tmp_path)["flags"][0]
    )
    with pytest.raises(Refusal, match="is in lb, and the model's was in kg"):
        scored(frame.head(1).assign(weight="140 lb"), tmp_path)
    with pytest.raises(Refusal, match="but also 'N'"):
        scored(frame.head(1).assign(age="N"), tmp_path)


def test_odd_stays_are_flagged(tmp_path):
    rows = pd.DataFrame(
        {
            "stay_id": [1, 2, 3, 4],
            "admission_date": ["2020-08-01", "2020-01-01", "2020-08-01", "2018-02-13"],
            "day": [0, 0, 0, 900],
            "ending": ["not yet", "not yet", "in unit", "not yet"],
            "gestation_days": 270,
            "respiratory_support": "Non-invasive ventilation",
        }
    )
    result = scored(rows, tmp_path, STORED / "format-1" / "forest")
    assert result["current"].tolist() == [True, False, False, True]
    expected = [
        "",
        "last seen days before",
        "an ending unseen",
        "the stay's first days are missing; beyond the longest",
    ]
    assert [
        flag[: len(start) or None] for flag, start in zip(result["flags"], expected, strict=True)
    ] == expected


def test_one_mistyped_length_does_not_empty_the_census(tmp_path):
    rows = pd.DataFrame(
        {
            "stay_id": [1, 2, 3, 4],
            "admission_date": ["2020-08-01", "2020-08-03", "2020-08-04", "2020-07-23"],
            "day": [3, 0, 0, 21],
            "ending": "not yet",
            "gestation_days": 270,
            "respiratory_support": "Non-invasive ventilation",
        }
    )
    result = scored(rows, tmp_path, STORED / "format-1" / "forest")
    assert result["flags"].str.contains("end later than most").tolist() == [False] * 3 + [True]
    assert pd.read_csv(tmp_path / "out-census.csv")["census_mean"][0] == 4


def awkward_export(seed, n=240):
    """Text whose reading depends on the whole column, unless training's rules are applied."""
    rng = np.random.default_rng(seed)

    def some(*values):
        return rng.choice(values, n)

    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, n), unit="D")
    frame = pd.DataFrame(
        {
            "payer": some("Self pay", "Self-pay", "self pay", "Insured", "insured.", ""),
            "stage": some("0", "N", "II"),
            "icd": some("250.0", "250.00", "250.01", "V58"),
            "smoker": some("Y", "yes", "N", "0", "Former"),
            "asa": some("1", "2", "2E", "3"),
            "ward": some("1.0", "2", "3,0"),
            "kg": some("1,250", "2,500", "0,8", "3", ""),
            "cost": some("1,250", "980", "2,310.50"),
            "burned": some("25%", "45%", "0.5%"),
            "seen": days.strftime("%d/%m/%Y"),
            "id": range(n),
        }
    )
    return frame.assign(days=rng.poisson(2 + 2 * (frame["payer"] == "Self pay")))


AWKWARD = {
    "derive": {
        "month": "month(seen)",
        "grade": "left(asa, 1)",
        "ill": "grade >= 2 OR asa LIKE '%E'",
    },
    "predictors": [
        "payer",
        "stage",
        "icd",
        "smoker",
        "ward",
        "kg",
        "cost",
        "burned",
        "month",
        "ill",
    ],
    "categorical": ["icd", "ward", "stage", "asa"],
    "patient": "id",
}


@pytest.mark.parametrize(
    ("seed", "name"), [*enumerate(MODELS), pytest.param(4, "forest", marks=pytest.mark.slow)]
)
def test_scoring_the_training_file_gives_the_fitted_models_predictions(seed, name, tmp_path):
    frame = awkward_export(seed)
    if name == "forest":
        cohort = Cohort.from_frame(frame, **AWKWARD, outcome="days", stay="id")
        fitted, extras = fit_on_days(cohort)
        expected = fitted.predict(trajectories(cohort.days, extras["trajectories"]))
        expected = expected[np.cumsum(frame["days"] + 1) - 1]
    else:
        target, model = MODELS[name]
        outcome = {"column": "days", "above": 2 if target == "event" else None}
        cohort, extras = Cohort.from_frame(frame, **AWKWARD, outcome=outcome), {}
        fitted = fit(model, cohort)
        expected = predict(fitted, cohort.X)
    rows = extras.pop("rows", cohort)
    store_fitted(tmp_path, cohort, fitted, rows, extras)
    result = scored(frame, tmp_path)
    assert result["prediction"].to_numpy() == pytest.approx(expected, abs=1e-5)
    assert np.ptp(expected) > 0.01
    assert set(result["flags"]) == {""}
    assert read_cells(tmp_path / "out.csv")[frame.columns].equals(read_cells(tmp_path / "new.csv"))


def fit_on_days(stays):
    kinds = kinds_of(stays.days)
    X = trajectories(stays.days, kinds)
    left = stays.y.reindex(X.index, level="stay") - X.index.get_level_values("day")
    fitted = StayForest(SurvivalForest(n_estimators=5, random_state=0)).fit(X, left)
    rows = Cohort(X, left.to_frame("days left"), left)
    needs = {"horizons": [7], "arrivals": None, "beds": None, "longest": int(stays.y.max())}
    return fitted, needs | {"trajectories": kinds, "rows": rows}


def test_a_rows_reading_depends_on_no_other_row_or_column():
    rules = ReadingRules.of(Cohort.from_frame(awkward_export(0), **AWKWARD, outcome="days"))
    new = awkward_export(1, 12).set_axis(["a", "b"] * 6)
    new.iloc[0, [0, 2, 4, 5]] = "SELF PAY", "250", "X", "4.0"
    new.iloc[1, [3, 6, 9]] = "TRUE", "9999", "03/04/2021"
    X, flags = rules.read(new)
    assert X.index.equals(new.index)
    for row in [0, 1, *np.random.default_rng(0).choice(12, 2)]:
        alone, flag = rules.read(new.iloc[[row]].assign(note="1.5"))
        assert alone.astype(str).equals(X.iloc[[row]].astype(str))
        assert flag.iloc[0] == flags.iloc[row]


def rules_for(patients, values, **keys):
    frame = patients.assign(x=np.resize(values, len(patients)))
    keys = {"predictors": ["x"], "patient": "id"} | keys
    return ReadingRules.of(Cohort.from_frame(frame, outcome="stay", **keys))


@pytest.mark.parametrize(
    ("trained", "new", "cause"),
    [
        ([60, 70, 80], ["176 lb"], "is in lb, and the model's had no unit"),
        (["60 kg", "70 kg"], ["80 kg", "176 lb"], "is in lb, and the model's was in kg"),
        (["5%", "45%"], [0.45, 0.05], "may be fractions"),
        (["1.250", "2.5"], ["1.250", "2,5"], "could be a decimal or thousands"),
        ([980, 1250], ["1.250"], "could be a decimal or thousands"),
    ],
)
def test_what_the_stored_rules_cannot_read_is_refused(trained, new, cause, patients):
    with pytest.raises(Refusal, match=cause):
        rules_for(patients, trained).read(pd.DataFrame({"x": new}))


def test_a_mapping_says_how_the_new_file_is_written(patients, tmp_path):
    (tmp_path / "m.yml").write_text("decimal: ','\nmissing: ['?']")
    rules = rules_for(patients, ["1.250", "2.5"]).respelt_by(tmp_path / "m.yml")
    X, _ = rules.read(pd.DataFrame({"x": ["1,250", "?"]}))
    assert X["x"].fillna(0).tolist() == [1.25, 0]


def test_a_cell_formatted_as_a_percentage_is_on_trainings_scale(patients, tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A2"] = "x", 0.45
    book.active["A2"].number_format = "0%"
    book.save(tmp_path / "new.xlsx")
    new = read_cells(tmp_path / "new.xlsx")
    assert rules_for(patients, ["5%", "70%"]).read(new)[0]["x"].tolist() == [45]
    assert rules_for(patients, [0.05, 0.7]).read(new)[0]["x"].tolist() == [0.45]
    with pytest.raises(Refusal, match="had no unit"):
        rules_for(patients, [5, 70]).read(new)


def test_what_derive_reads_is_flagged_like_a_predictor(patients):
    derive = {"smokes": "x = 'Current'", "heavy": "weight > 80"}
    rules = rules_for(patients, ["Current", "Never"], derive=derive, predictors=list(derive))
    new = pd.DataFrame(
        {"x": ["Current smoker", None, "never", "Never"], "weight": [70, 70, 9999, 70]}
    )
    X, flags = rules.read(new)
    assert [flag.split("; ")[0] for flag in flags] == [
        "x has a level unseen in training",
        "x missing",
        "weight impossible, read as missing",
        "",
    ]
    assert X["heavy"].isna().tolist() == [False, False, True, False]


def test_a_model_of_labels_reads_their_codes_and_the_other_way_round(patients, tmp_path):
    codes = patients.assign(grade=1 + patients.index % 3, smokes=1 + patients.index % 2)
    labels = {"grade": {1: "Mild", 2: "Moderate", 3: "Grave"}, "smokes": {1: "No", 2: "Yes"}}
    pyreadstat.write_dta(codes, tmp_path / "a.dta", variable_value_labels=labels)
    labelled = read_cells(tmp_path / "a.dta")
    keys = {"outcome": "stay", "patient": "id", "derive": {"ill": "grade > 1"}}
    for training, new in [(codes, labelled), (labelled, codes)]:
        cohort = Cohort.from_frame(training, **keys, predictors=["grade", "smokes", "ill"])
        X, flags = ReadingRules.of(cohort).read(new)
        assert X.to_numpy().tolist() == cohort.X.to_numpy().tolist()
        assert set(flags) == {""}
    with pytest.raises(Refusal, match="is coded 1 for No, 2 for Yes, but holds '0'"):
        ReadingRules.of(cohort).read(codes.assign(smokes=codes["smokes"] - 1))


def test_a_model_of_one_predictor_scores_a_file_of_one_column(patients, cohort_of, tmp_path):
    cohort = cohort_of(patients, "days", outcome={"column": "stay"}, predictors=["age"])
    fitted = fit(MODELS["linear"][1], cohort)
    store_fitted(tmp_path, cohort, fitted)
    expected = predict(fitted, cohort.X)[:3]
    assert scored(patients[["age"]].head(3), tmp_path)["prediction"].tolist() == pytest.approx(
        expected, abs=1e-5
    )
    own = load_models(tmp_path)[0].score(patients.head(3).set_axis(["b", "a", "b"]))
    assert list(own["prediction"].items()) == list(
        zip("bab", map(pytest.approx, expected), strict=True)
    )
