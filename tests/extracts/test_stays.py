import numpy as np
import pandas as pd
import pytest

from replication.errors import Refusal
from replication.extracts.cohort import Cohort
from replication.extracts.mapping import Mapping
from replication.extracts.reading import as_text
from replication.extracts.rules import ReadingRules
from replication.extracts.stays import days_to_score, read_stays

DAILY = pd.DataFrame(
    {
        "id": ["b", "a", "a", "a", "b", "c"],
        "day": [1, 0, 3, 1, 0, 0],
        "weight": [21, 10, 13, None, 20, 30],
        "end": ["Died", None, "Home", None, None, "open"],
    }
)
ENDING = {"column": "end", "home": ["home"], "not_yet": ["open"]}


def read(frame, folder=None, **mapping):
    return read_stays(as_text(frame), Mapping.model_validate({"stay": "id"} | mapping), folder)


def test_days_are_put_in_order_and_gaps_take_the_last_known_value():
    stays = read(DAILY, day="day", predictors=["weight"], ending=ENDING)
    assert stays.days["weight"].tolist() == [10, 10, 10, 13, 20, 21, 30]
    assert stays.y.tolist() == [3, 1, 0]
    assert stays.ending.tolist() == [1, 2, 0]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"day": [0, 0, 3, 1, 0, 0]}, "Row 6 repeats"),
        ({"day": [2, 1, 4, 2, 1, 1]}, "never is 0"),
        ({"day": [1.5, 0, 3, 1, 0, 0]}, "whole day"),
    ],
)
def test_faulty_days_are_refused(changes, cause):
    with pytest.raises(Refusal, match=cause):
        read(DAILY.assign(**changes), day="day", predictors=["weight"])


@pytest.mark.parametrize(
    ("times", "unit"),
    [
        ([-7, 1, 21.9, 46, 22, 98, -1], "hours"),
        (
            [
                "2024-01-30 19:00",
                "2024-01-31 03:00",
                "2024-01-31 23:54",
                "2024-02-02 00:00",
                "2024-02-01 00:00",
                "2024-02-04 04:00",
                "2024-01-31 01:00",
            ],
            None,
        ),
    ],
)
def test_events_roll_up_into_the_day_on_which_they_happened(times, unit, tmp_path):
    events = pd.DataFrame({"of": [*"aaaaaa", "z"], "at": times, "dose": [1, 2, 4, 8, None, 32, 64]})
    events.to_csv(tmp_path / "events.csv", index=False)
    rolled = {
        "file": "events.csv", "stay": "of", "time": "at", "unit": unit,
        "derive": {"latest": "dose"}, "columns": {"dose": "sum", "latest": "last"},
    }  # fmt: skip
    table = pd.DataFrame({"id": ["a", "b"], "days": [3.5, 0], "admitted": "2024-01-31 02:00"})
    stays = read(
        table, tmp_path, outcome={"column": "days"}, date="admitted", events=[rolled],
        derive={"double": "2 * dose"}, predictors=["dose", "latest", "double"],
    )  # fmt: skip
    assert stays.days.fillna(-1).to_numpy().tolist() == [
        [7, 4, 14],
        [0, 4, 0],
        [8, 8, 16],
        [0, 8, 0],
        [0, -1, 0],
    ]
    assert stays.notes[-1].rows == 2


@pytest.mark.parametrize("file", ["../other.csv", "/etc/other.csv", "C:\\other.csv"])
def test_a_mapping_cannot_reach_outside_the_datas_folder(file):
    with pytest.raises(ValueError, match="data file's folder"):
        read(
            DAILY, day="day", predictors=["x"], events=[{"file": file, "stay": "id", "columns": {}}]
        )


@pytest.mark.parametrize("leak", ["left", "total", "ending", "discharge_weight"])
def test_what_is_known_only_afterwards_is_refused(leak):
    rng = np.random.default_rng(0)
    total = pd.Series(rng.integers(1, 30, 150))
    extract = total.repeat(total + 1).rename_axis("id").reset_index(name="total")
    extract = extract.assign(
        day=extract.groupby("id").cumcount(),
        left=lambda rows: rows["total"] - rows["day"],
        ending=np.where(extract["id"] % 5, "home", "died"),
        weight=rng.normal(2, 0.3, len(extract)),
        discharge_weight=extract.index % 7,
    )
    ending = {"column": "ending", "home": "home"}
    with pytest.raises(Refusal, match=f"Predictor '{leak}'"):
        Cohort.from_frame(extract, stay="id", day="day", ending=ending, predictors=["weight", leak])


def test_lengths_and_events_share_one_clock_and_untimed_events_last(tmp_path):
    (tmp_path / "e.csv").write_text("of,hours,dose\na,3,5\n")
    events = [
        {
            "file": "e.csv",
            "stay": "of",
            "time": "hours",
            "unit": "hours",
            "columns": {"dose": "sum"},
        },
        {"file": "e.csv", "stay": "of", "columns": {"hours": "any"}},
    ]
    table = pd.DataFrame({"id": ["a", "b"], "days": [0.5, 0.01], "admitted": "2024-01-31 22:00"})
    stays = read(
        table,
        tmp_path,
        outcome={"column": "days"},
        date="admitted",
        events=events,
        predictors=["dose", "hours"],
    )
    assert stays.days.to_numpy().tolist() == [[0, 1], [5, 1], [0, 0]]


def test_an_open_stay_without_a_length_is_not_dropped():
    table = pd.DataFrame(
        {"id": ["a", "b"], "days": [3, None], "end": ["home", "open"], "x": [1, 2]}
    )
    with pytest.raises(Refusal, match="row 3 has not ended"):
        read(table, outcome={"column": "days"}, ending=ENDING, predictors=["x"])


def test_a_stay_with_no_events_yet_can_be_scored(tmp_path):
    (tmp_path / "e.csv").write_text("of,hours,support\na,3,CPAP\na,30,2\nb,1,None\n")
    events = {
        "file": "e.csv",
        "stay": "of",
        "time": "hours",
        "unit": "hours",
        "columns": {"support": "last"},
    }
    table = pd.DataFrame({"id": ["a", "b"], "days": [2, 1]})
    trained = read(
        table, tmp_path, outcome={"column": "days"}, events=[events], predictors=["support"]
    )
    for rows, expected in [("b,2,2\n", ["", "", "", "2", "2"]), ("", [""] * 5)]:
        (tmp_path / "e.csv").write_text("of,hours,support\n" + rows)
        places, _, days, _ = days_to_score(
            as_text(table), trained.mapping, trained.formats, tmp_path
        )
        assert places.tolist() == [(2, 2), (3, 1)]
        assert days["support"].astype("str").fillna("").tolist() == expected


@pytest.mark.parametrize("repeated", [False, True])
def test_a_frame_of_stays_keeps_the_labels_that_can_name_a_stay(repeated, patients):
    labels = [f"s{number % 7 if repeated else 999 - number}" for number in patients.index]
    frame = patients.assign(id=patients.index).set_axis(labels)
    stays = Cohort.from_frame(frame, stay="id", outcome="stay", predictors=["age"])
    assert stays.X.index.tolist() == (list(range(600)) if repeated else labels)
    assert stays.days["age"].tolist() == frame["age"].repeat(frame["stay"] + 1).tolist()
    assert stays.X["age"].reindex(stays.days.index, level="stay").equals(stays.days["age"])


def test_a_value_out_of_range_is_flagged_and_nothing_is_derived_from_it(tmp_path):
    (tmp_path / "e.csv").write_text("of,day,support,pulse\na,0,CPAP,90\nb,0,None,120\n")
    events = {
        "file": "e.csv", "stay": "of", "time": "day", "unit": "days",
        "derive": {"helped": "support = 'CPAP'"}, "columns": {"helped": "any", "pulse": "last"},
    }  # fmt: skip
    trained = read(
        DAILY, tmp_path, day="day", events=[events], derive={"double": "2 * weight"},
        predictors=["double", "helped", "pulse"], ranges={"weight": [5, 50], "pulse": [20, 250]},
    )  # fmt: skip
    (tmp_path / "e.csv").write_text("of,day,support,pulse\nn,0,None,99\nn,2,BiPAP,0\nn,3,None,95\n")
    new = pd.DataFrame({"id": "n", "day": [0, 1, 2, 3], "weight": [12, 900, 14, 15]})
    rules = ReadingRules.of(trained)
    days, flags = rules.conform(*rules.read_days(new, tmp_path)[2:])
    assert days[["double", "pulse"]].to_numpy().T.tolist() == [[24, 24, 28, 30], [99, 99, 99, 95]]
    assert flags.tolist() == [
        "",
        "weight out of range, read as missing",
        "support has a level unseen in training; pulse out of range, read as missing",
        "",
    ]


def test_a_new_level_is_flagged_where_derive_joins_a_stay_with_its_events(tmp_path):
    (tmp_path / "e.csv").write_text("of,feed\na,Tube\nb,Oral\n")
    events = {"file": "e.csv", "stay": "of", "columns": {"feed": "last"}}
    table = pd.DataFrame({"id": ["a", "b"], "days": [1, 0], "birth": ["Early", "Term"]})
    keys = {"derive": {"frail": "feed = 'Tube' AND birth = 'Early'"}, "predictors": ["frail"]}
    rules = ReadingRules.of(
        read(table, tmp_path, outcome={"column": "days"}, events=[events], **keys)
    )
    (tmp_path / "e.csv").write_text("of,feed\na,Drip\nb,Oral\n")
    _, flags = rules.conform(*rules.read_days(table.assign(birth=["Early", "Late"]), tmp_path)[2:])
    assert [flag.removesuffix(" has a level unseen in training") for flag in flags] == [
        "feed",
        "feed",
        "birth",
    ]


@pytest.mark.parametrize("daily", [True, False])
def test_a_stays_admission_does_not_depend_on_the_other_stays_to_score(daily, tmp_path):
    admitted = pd.Timestamp("2022-05-01")
    frame = DAILY.assign(on=admitted + pd.to_timedelta(daily * DAILY["day"], "D"))
    trained = read(frame, day="day", date="on", predictors=["weight"])
    for rows in (frame, frame.query("day == 3")):
        _, stays, _, _ = days_to_score(as_text(rows), trained.mapping, trained.formats, tmp_path)
        assert set(stays["admitted"]) == {admitted}


def admissions(n_days, seed=0):
    rng, days = np.random.default_rng(seed), pd.date_range("2024-01-01", periods=n_days)
    on = days.repeat(rng.poisson(6, n_days))
    frame = pd.DataFrame({"on": on, "days": rng.geometric(0.12, len(on))})
    return frame.assign(x=rng.normal(size=len(on)), out=on + pd.to_timedelta(frame["days"], "D"))


def dated(frame, **keys):
    keys = {"outcome": "days", "date": "on", "predictors": ["x"]} | keys
    return Cohort.from_frame(frame, target="stays", **keys)


@pytest.mark.parametrize("seed", range(5))
def test_a_complete_five_week_export_loses_no_stay(seed):
    frame = admissions(35, seed)
    assert len(dated(frame)) == len(frame)


def test_a_short_export_that_may_lack_its_open_stays_is_asked_about():
    frame = admissions(35).query("out <= '2024-02-04'")
    with pytest.raises(Refusal, match=r"the \d+ stays admitted after \d+ Jan 2024.*`exported`"):
        dated(frame)
    with pytest.raises(Refusal, match=r"\d+ stays admitted after \d+ Jan 2024 were left out"):
        dated(frame, exported="2024-02-04")
    assert len(dated(frame, exported="2024-06-01")) == len(frame)
    with pytest.raises(Refusal, match=r"row \d+ lasts until .* after `exported`"):
        dated(frame, exported="2024-02-01")


def test_a_long_export_without_open_stays_loses_its_last_weeks_and_says_that_it_guessed():
    stays = dated(admissions(500).query("out <= '2025-05-14'"))
    assert pd.Timestamp("2025-04-05") < stays.date.max() < pd.Timestamp("2025-04-22")
    assert any("This is a guess" in note.text for note in stays.notes)


def test_open_stays_need_no_length_once_the_export_is_dated():
    frame = admissions(60)
    is_open = frame["out"] > "2024-02-29"
    frame = frame.assign(days=frame["days"].mask(is_open), end=np.where(is_open, "open", "home"))
    stays = dated(frame, ending=ENDING, exported="2024-02-29")
    assert (stays.y == (pd.Timestamp("2024-02-29") - frame["on"]).dt.days)[is_open].all()


@pytest.mark.parametrize("fix", [{"ranges": {"days": [0, 400]}}, {"where": "days < 400"}])
def test_a_mistyped_stay_is_named_and_can_be_left_out(fix):
    frame = admissions(40)
    frame.loc[7, "days"] = 3668
    with pytest.raises(Refusal, match=r"row 7\b"):
        dated(frame, date=None)
    assert len(dated(frame, date=None, **fix)) == len(frame) - 1


def test_an_identifier_on_a_first_row_only_is_filled_down_if_asked():
    frame = pd.DataFrame({"id": ["a", None, "b", None], "day": [0, 1, 0, 1], "weight": range(4)})
    with pytest.raises(Refusal, match=r"Row 3 needs a stay.*fill_down"):
        read(frame, day="day", predictors=["weight"])
    assert read(frame, day="day", predictors=["weight"], fill_down=True).y.tolist() == [1, 1]


def test_new_admissions_are_scored_without_an_outcome():
    stays = dated(admissions(40))
    new = as_text(pd.DataFrame({"x": [0.5, -1]}))
    places, facts, days, _ = days_to_score(new, stays.mapping, stays.formats, None)
    assert places.get_level_values("day").tolist() == [0, 0]
    assert facts["no_length"].all()
    assert days["x"].tolist() == [0.5, -1]


def test_a_hospitals_name_is_gone_from_every_day_however_it_is_spelt():
    frame = admissions(40).assign(hospital=lambda f: np.where(f.index % 2, "Royal", "Northside"))
    stays = dated(frame, site="Hospital", predictors=["x", "hospital"])
    assert set(stays.days["hospital"]) == set(stays.site_key.values()) != {"Royal", "Northside"}


def test_a_file_whose_stays_are_all_excluded_is_told_why():
    frame = pd.DataFrame({"days": [1, 2, 3] * 40, "age": range(120)})
    with pytest.raises(Refusal, match=r"Every stay is excluded.*filter: 120"):
        Cohort.from_frame(
            frame, target="stays", outcome="days", predictors=["age"], where="age < 0"
        )
