from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from replication.errors import Refusal
from replication.extracts.cohort import Cohort, build_cohort
from replication.extracts.mapping import Mapping
from replication.extracts.reading import as_text


def test_every_row_is_analysed_or_counted_once(patients, cohort_of):
    frame = patients.astype({"stay": float, "age": float})
    frame.loc[:4, "unit"] = None
    frame.loc[3:9, "stay"] = np.nan
    frame.loc[10:11, "stay"] = -1
    frame.loc[11:14, "age"] = 300
    cohort = cohort_of(frame, where="unit <> 'East'", ranges={"age": [18, 110]})
    assert cohort.excluded == {
        "Outside the mapping's filter": 5,
        "Outcome missing": 5,
        "Negative stay": 2,
        "age out of range": 3,
    }
    assert cohort.y.tolist() == (patients["stay"][15:] > 2).tolist()


def test_a_stay_of_no_days_is_valid(patients, cohort_of):
    cohort = cohort_of(patients, "days", outcome={"column": "stay"})
    assert (cohort.y == 0).sum() == (patients["stay"] == 0).sum() > 0


def test_missing_values_and_types_come_before_derive_and_where(patients, cohort_of):
    frame = patients.assign(kind=np.tile([1, 2, 11], 200), admitted="2024-01-30")
    frame["left"] = pd.Timestamp("2024-01-30") + pd.to_timedelta(frame.pop("stay"), unit="D")
    frame.loc[0, "weight"] = -99
    cohort = cohort_of(
        frame,
        missing=["-99"],
        categorical=["kind"],
        derive={"stay": '"left" - admitted', "pounds": "CAST(weight * 2 AS DECIMAL(9, 1))"},
        where="kind < 11 AND pounds IS NOT NULL AND smoker IN ('Yes', 'No')",
        predictors=["pounds", "kind"],
    )
    kept = patients[(frame["kind"] < 11) & (frame.index > 0)]
    assert cohort.X["pounds"].tolist() == pytest.approx((2 * kept["weight"]).tolist())
    assert cohort.X["kind"].cat.categories.tolist() == ["1", "2"]
    assert cohort.y.tolist() == (kept["stay"] > 2).tolist()


def test_an_outcome_coded_one_and_two_is_never_guessed(patients, cohort_of):
    frame = patients.assign(long=1 + (patients["stay"] > 2))
    with pytest.raises(Refusal, match=r"it holds 1, 2\. Say which"):
        cohort_of(frame, outcome={"column": "long"})
    with pytest.raises(Refusal, match="never holds '3'"):
        cohort_of(frame, outcome={"column": "long", "positive": ["3"]})
    cohort = cohort_of(frame, outcome={"column": "long", "positive": ["2"]})
    assert cohort.y.tolist() == (patients["stay"] > 2).tolist()


@pytest.mark.parametrize(
    ("predictor", "cause"),
    [
        ("stay", "is the outcome"),
        ("hours", "is the outcome"),
        ("cost", "nearly a copy"),
        ("review_score", "nearly a copy"),
        ("record", "identifier"),
        ("id", "identifier"),
    ],
)
def test_a_leak_is_refused_unless_allowed(predictor, cause, patients, cohort_of):
    noise = np.random.default_rng(0).random(len(patients))
    frame = patients.assign(
        cost=1000 * (patients["stay"] + noise),
        review_score=np.where(patients["stay"] > 2, noise, np.nan),
        record=np.arange(len(patients)) + 70_000,
    )
    changes = {"predictors": ["age", predictor], "derive": {"hours": "stay * 24"}}
    with pytest.raises(Refusal, match=f"Predictor '{predictor}' .*{cause}"):
        cohort_of(frame, **changes)
    assert predictor in cohort_of(frame, **changes, allow=[predictor]).X


@pytest.mark.parametrize(("column", "value"), [("age", 300), ("weight", -99), ("stay", 999)])
def test_an_impossible_value_is_never_modelled(column, value, patients, cohort_of):
    patients.loc[5, column] = value
    with pytest.raises(Refusal, match=f"'{column}' holds {value} in row 7"):
        cohort_of(patients)


def test_all_problems_come_at_once(patients, cohort_of):
    frame = patients.astype({"age": "str"})
    frame.loc[3, "age"] = "old"
    with pytest.raises(Refusal) as refusal:
        cohort_of(frame, predictors=["age", "wieght"], where="max(age) > 1")
    assert len(refusal.value.args) == 3
    assert "Did you mean 'weight'?" in str(refusal.value)


def test_too_few_events_are_refused_before_fitting(patients, cohort_of):
    with pytest.raises(Refusal, match="has 0 events among 600 rows"):
        cohort_of(patients, outcome={"column": "stay", "above": 9})


def test_a_constant_or_empty_predictor_is_set_aside_with_a_note(patients, cohort_of):
    cohort = cohort_of(patients.assign(year=2024, blank=None), predictors=["age", "year", "blank"])
    assert list(cohort.X) == ["age"]
    assert [note.text.split()[0] for note in cohort.notes] == ["year", "blank"]


def test_hospitals_lose_their_names(patients, cohort_of):
    cohort = cohort_of(patients, site="unit", predictors=["age", "unit"], subgroups=["unit"])
    labels = {"Hospital 1", "Hospital 2", "Hospital 3"}
    assert set(cohort.site) == set(cohort.X["unit"]) == set(cohort.subgroups["unit"]) == labels
    assert cohort.site.tolist() == patients["unit"].map(cohort.site_key).tolist()


def test_copied_rows_share_a_fold_but_chance_matches_do_not(patients, cohort_of):
    assert cohort_of(pd.concat([patients] * 2), patient=None).patient.nunique() == len(patients)
    coarse = patients[["aid", "smoker", "stay"]]
    assert cohort_of(coarse, patient=None, predictors=["aid"]).patient.nunique() == len(patients)


def test_events_must_come_from_enough_patients(patients, cohort_of):
    with pytest.raises(Refusal, match="needs 25 patients with the event"):
        cohort_of(patients.assign(id=patients["id"].mask(patients["stay"] > 2, 1)))


def test_an_unknown_outcome_is_never_no(patients, cohort_of):
    frame = patients.assign(died=np.tile(["Yes", "No", "Unknown"], 200))
    outcome = {"column": "died", "positive": ["Yes"]}
    with pytest.raises(Refusal, match="'Unknown', which would count as no event"):
        cohort_of(frame, outcome=outcome)
    assert cohort_of(frame, outcome=outcome, missing=["unknown"]).excluded == {
        "Outcome missing": 200
    }


def test_a_bound_in_the_outcome_lands_on_its_own_side(patients, cohort_of):
    def written(bound):
        return patients.assign(stay=patients["stay"].astype(str).mask(patients["stay"] > 2, bound))

    assert cohort_of(written(">2")).y.tolist() == (patients["stay"] > 2).tolist()
    with pytest.raises(Refusal, match="may or may not be above 2"):
        cohort_of(written("2+"))


def test_a_filter_matches_every_spelling_of_a_level(patients, cohort_of):
    frame = patients.assign(sex=np.tile(["female", "female", "Female", "Male", "Male"], 120))
    assert len(cohort_of(frame, where="sex != 'Female'")) == 240
    assert len(cohort_of(frame, where="sex IN ('FEMALE', 'x')")) == 360


def test_an_external_file_takes_the_training_spellings_and_none_of_its_patients(
    patients, mapping, cohort_of
):
    other = patients.assign(
        id=patients["id"].where(patients["id"] < 5, patients["id"] + 400),
        aid=patients["aid"].str.upper().mask(patients.index < 30, "Frame"),
    )
    external = build_cohort(
        as_text(other), Mapping.model_validate(mapping), "event", like=cohort_of(patients)
    )
    assert set(external.X["aid"]) == {"None", "Cane", "Déambulateur", "Frame"}
    assert sum(external.excluded.values()) == other["id"].isin(patients["id"]).sum() > 0
    assert external.notes[0].rows == (external.X["aid"] == "Frame").sum()


def test_a_hospital_that_also_numbers_from_one_is_told_from_a_true_overlap(patients, mapping):
    first = patients.assign(id=range(600))
    training = Cohort.from_frame(first.head(400), **mapping)
    later = first.tail(300).assign(age=lambda f: f["age"] + 1, weight=lambda f: f["weight"] - 2)
    external = Cohort.from_frame(later, **mapping, like=training)
    assert external.excluded == {"Identifier also in the training file": 100}
    with pytest.raises(Refusal, match=r"200 values of 'id' .* no more alike than strangers"):
        Cohort.from_frame(first.tail(200).assign(id=range(200)), **mapping, like=training)


def test_short_padded_numbers_are_a_question(patients, cohort_of):
    frame = patients.assign(months=np.tile(["05", "12", "09"], 200))
    with pytest.raises(Refusal, match="'09', which may be numbers or codes"):
        cohort_of(frame, predictors=["months"])
    assert (
        cohort_of(frame, predictors=["months"], ranges={"months": [0, None]}).X["months"].max()
        == 12
    )
    coded = cohort_of(frame, predictors=["months"], categorical=["months"], where="months < 10")
    assert coded.X["months"].cat.categories.tolist() == ["05", "09"]


INDEXES = {
    "repeated": lambda n: pd.Index(np.arange(n) % 7),
    "falling": lambda n: pd.Index(np.arange(n)[::-1], name="row"),
    "text": lambda n: pd.Index([f"p{row % 500}" for row in range(n)]),
    "levels": lambda n: pd.MultiIndex.from_arrays([np.arange(n) % 3, np.arange(n) % 5]),
}


@pytest.mark.parametrize("index", INDEXES)
def test_a_frame_keeps_its_index_and_is_not_changed(index, patients, mapping):
    keys = mapping | {"where": "age > 40", "site": "unit", "subgroups": ["weight"]}
    frame = patients.set_axis(INDEXES[index](len(patients)))
    before = frame.copy()
    cohort, plain = Cohort.from_frame(frame, **keys), Cohort.from_frame(patients, **keys)
    pd.testing.assert_frame_equal(frame, before)
    kept = frame.index[frame["age"] > 40]
    for part in ("X", "outcomes", "patient", "site", "subgroups", "identifiers"):
        assert getattr(cohort, part).index.identical(kept)
        assert getattr(cohort, part).equals(getattr(plain, part).set_axis(kept))

    assert cohort.rows([5, 2, 2]).X["age"].tolist() == cohort.X["age"].iloc[[5, 2, 2]].tolist()
    old = cohort.rows((cohort.X["age"] > 80).reset_index(drop=True))
    assert old.y.tolist() == (patients["stay"][patients["age"] > 80] > 2).tolist()
    with pytest.raises(Refusal, match=r"'old' \(row 3\).* counted by position"):
        Cohort.from_frame(frame.assign(age=[50, 60, 70, "old"] * 150), **keys)


@pytest.mark.parametrize(
    "convert",
    [
        pd.DataFrame.convert_dtypes,
        lambda f: f.convert_dtypes(dtype_backend="pyarrow"),
        lambda f: f.astype(object),
        lambda f: f.astype(
            {"age": "float32", "weight": "Float32", "aid": "category", "died": "category"}
        ),
        lambda f: f.astype({"age": pd.SparseDtype(float), "id": "uint16", "died": int}),
        lambda f: f.assign(seen=f["seen"].dt.tz_localize("Asia/Tokyo"), age=f["age"].map(Decimal)),
        lambda f: f.assign(seen=f["seen"].dt.date, wait=f["wait"].astype("timedelta64[s]")),
        lambda f: f.assign(seen=f["seen"].dt.to_period("D")).set_index("id"),
    ],
)
def test_every_ordinary_dtype_gives_the_same_cohort(convert, patients):
    frame = patients.assign(
        died=patients["stay"] > 2,
        seen=pd.Timestamp("2024-01-01") + pd.to_timedelta(patients.index, unit="D"),
        wait=pd.to_timedelta(patients.index % 9, unit="h"),
    )
    frame.loc[:9, ["weight", "aid", "seen", "wait"]] = None
    keys = {"outcome": "died", "patient": "id", "date": "seen"}
    keys["predictors"] = frame.columns[[1, 2, 3, 4, -1]]
    cohort, expected = Cohort.from_frame(convert(frame), **keys), Cohort.from_frame(frame, **keys)
    for part in ("X", "outcomes", "patient", "date"):
        assert getattr(cohort, part).reset_index(drop=True).equals(getattr(expected, part))
    assert expected.X["wait"].max() == 8 / 24


def test_the_outcome_says_whether_it_is_an_event_or_days(patients):
    def outcome(given, **more):
        return Cohort.from_frame(frame, outcome=given, predictors=["age"], patient="id", **more).y

    frame = patients.assign(long=1 + (patients["stay"] > 2))
    assert outcome("stay").tolist() == patients["stay"].tolist()
    assert outcome({"column": "long", "positive": 2}).tolist() == (patients["stay"] > 2).tolist()
    assert outcome("long", target="days").max() == 2
    with pytest.raises(Refusal, match="Say which values are the event"):
        outcome("long")
    with pytest.raises(Refusal, match="Did you mean 'subgroups'"):
        outcome("stay", subgroup=["aid"])


def test_a_pandas_category_of_numbers_is_a_label(patients, mapping):
    frame = patients.assign(weight=pd.Categorical(patients.index % 3 + 1))
    assert Cohort.from_frame(frame, **mapping).X["weight"].cat.categories.tolist() == [
        "1",
        "2",
        "3",
    ]


def test_derived_text_that_is_blank_is_missing(patients, cohort_of):
    derive = {"bearing": "regexp_extract(unit, 'North|South')"}
    cohort = cohort_of(patients, derive=derive, predictors=["age", "bearing"])
    assert list(cohort.X["bearing"].cat.categories) == ["North", "South"]
    assert cohort.X["bearing"].isna().sum() == (patients["unit"] == "West").sum()


def test_an_outcome_may_be_just_a_name(patients, cohort_of):
    assert cohort_of(patients, "days", outcome="stay").y.tolist() == patients["stay"].tolist()
