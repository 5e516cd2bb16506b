import numpy as np
import pandas as pd
import pytest

from replication.errors import Refusal
from replication.runner.drafting import draft_mapping, open_questions
from replication.studies.question import read_question


@pytest.fixture
def stays():
    rng = np.random.default_rng(0)
    admitted = pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(300, size=200), "D")
    columns = {"los": rng.geometric(0.2, 200), "age": rng.integers(20, 90, 200)}
    return pd.DataFrame(columns).assign(episode=[f"E{n}" for n in range(200)], admitted=admitted)


def drafted(folder, stays, tests=None):
    stays.to_csv(folder / "stays.csv", index=False)
    events = [] if tests is None else [folder / "tests.csv"]
    for path in events:
        tests.to_csv(path, index=False)
    draft = draft_mapping(None, folder / "stays.csv", None, days_left=True, events=events)
    (folder / "m.yml").write_text(draft, "utf-8")
    return draft


def read(folder):
    return read_question(folder / "stays.csv", folder / "m.yml")


def test_a_row_for_each_test_becomes_a_column_for_each(stays, tmp_path):
    tests = pd.concat(
        pd.DataFrame(
            {"case": stays["episode"], "test": name, "result": level + stays.index % 9}
        ).assign(taken=stays["admitted"] + pd.Timedelta(hours=hours))
        for name, level, hours in [("CRP", 50, 2), ("CRP", 20, 26), ("O'Hara's test", 3, 2)]
    )
    drafted(tmp_path, stays, tests)
    first = read(tmp_path).days.groupby("stay").head(2).head(2)
    assert first.iloc[:, 1:].to_numpy().tolist() == [[50, 3], [20, 3]]
    assert first.columns[1] == "crp_result"


def test_a_column_for_each_test_is_kept_and_an_unknown_unit_is_asked_for(stays, tmp_path):
    tests = stays[["episode"]].assign(hours=30, pulse=60 + stays.index % 40, age=stays.index % 7)
    drafted(tmp_path, stays, tests)
    days = read(tmp_path).days
    assert list(days) == ["age", "pulse", "age_daily"]
    assert days["pulse"].head(2).fillna(0).tolist() == [0, 60]
    draft = drafted(tmp_path, stays, tests.rename(columns={"hours": "offset"}))
    assert open_questions(draft) == ["unit: CHOOSE"]


def test_events_of_other_stays_are_refused(stays, tmp_path):
    with pytest.raises(Refusal, match=r"tests\.csv.*identifiers of the stays"):
        drafted(tmp_path, stays, pd.DataFrame({"case": ["x", "y"], "hours": 1, "pulse": [60, 70]}))


def test_one_row_a_stay_needs_no_identifier(stays, tmp_path):
    drafted(tmp_path, stays.drop(columns="episode"))
    assert read(tmp_path).days.index.get_level_values("day").max() == stays["los"].max()


def test_an_identifier_on_first_rows_only_is_drafted_to_fill_down(stays, tmp_path):
    daily = stays.loc[stays.index.repeat(stays["los"] + 1), ["episode", "age"]]
    day = daily.groupby("episode").cumcount()
    sheet = daily[["age"]].assign(day=day, stay_id=daily["episode"].where(day == 0))
    drafted(tmp_path, sheet)
    assert read(tmp_path).y.tolist() == stays["los"].tolist()


def test_so_is_one_in_a_table_of_events(stays, tmp_path):
    tests = stays.loc[stays.index.repeat(3), ["episode"]].rename(columns={"episode": "case"})
    number = tests.groupby("case").cumcount()
    tests = tests.assign(case=tests["case"].where(number == 0), hours=1 + number)
    drafted(tmp_path, stays, tests.assign(pulse=60 + tests.index % 40 + number))
    assert read(tmp_path).X["pulse"].tolist() == (62 + stays.index % 40).tolist()


@pytest.mark.parametrize("name", ["Days on ward", "days_in_unit"])
def test_the_length_of_a_stay_is_drafted_as_the_outcome(name, stays, tmp_path):
    drafted(tmp_path, stays.rename(columns={"los": name}))
    found = read(tmp_path)
    assert (found.y.tolist(), list(found.X)) == (stays["los"].tolist(), ["age"])
