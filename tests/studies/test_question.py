"""With no study, a mapping's outcome decides what is predicted, or the user is asked."""

import pytest
import yaml

import replication as rp
from replication.studies.question import read_question, target_of


@pytest.fixture
def read(tmp_path):
    frame = rp.example_patients(400).reset_index(names="episode")
    stay = frame["stay"]
    frame.assign(
        rankin=stay.clip(0, 6), futime=stay, stay_hours=24 * stay, bill=900 * stay, y=stay
    ).to_csv(tmp_path / "a.csv", index=False)

    def with_keys(*outcomes, **keys):
        outcome = [{"column": o} if isinstance(o, str) else o for o in outcomes]
        keys |= {"outcome": outcome, "predictors": ["age", "sex"], "patient": "id"}
        (tmp_path / "m.yml").write_text(yaml.safe_dump(keys))
        return read_question(tmp_path / "a.csv", tmp_path / "m.yml")

    return with_keys


def test_the_outcome_decides(read):
    assert target_of(read("died", {"column": "stay", "above": 4})) == "event"
    assert target_of(read("stay")) == target_of(read("y")) == "days"
    assert target_of(read("stay", stay="episode")) == "stays"


@pytest.mark.parametrize(
    ("column", "doubt"),
    [
        ("rankin", "codes or a scale"),
        ("futime", "a follow-up"),
        ("stay_hours", "measures something else"),
        ("bill", "with a median of"),
    ],
)
def test_numbers_that_may_not_be_days_get_a_question(read, column, doubt):
    with pytest.raises(rp.Refusal, match=f"a number of days\\? .*{doubt}"):
        read(column)
    assert target_of(read(column, labels={column: {"unit": "days"}})) == "days"


def test_another_unit_or_a_mixture_is_refused(read):
    with pytest.raises(rp.Refusal, match="Its unit is mmol/L"):
        read("y", labels={"y": {"unit": "mmol/L"}})
    with pytest.raises(rp.Refusal, match="'died' is an event and 'stay' is a number"):
        read("stay", "died")
    with pytest.raises(rp.Refusal, match="The days left take one outcome"):
        read("stay", "y", stay="episode")
    with pytest.raises(rp.Refusal, match="Give a --mapping"):
        read_question("a.csv", None)
