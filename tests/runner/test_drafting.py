import numpy as np
import pandas as pd
import pytest

from replication.errors import Refusal
from replication.extracts.mapping import load_mapping
from replication.runner.drafting import draft_mapping
from replication.studies.study import find_study


def drafted(study, frame, tmp_path, outcome=None):
    frame.to_csv(tmp_path / "a.csv", index=False)
    (tmp_path / "m.yml").write_text(draft_mapping(study, tmp_path / "a.csv", outcome), "utf-8")
    return load_mapping(tmp_path / "m.yml")


def test_a_draft_finds_the_roles_and_leaves_out_identifiers_and_leaks(patients, tmp_path):
    frame = patients.rename(
        columns={"id": "Patient ID", "unit": "Hospital", "stay": "LOS", "aid": "aid: #1"}
    ).assign(
        surgery_date=pd.date_range("2020-01-01", periods=600),
        note=[f"seen by {n}" for n in range(600)],
        NHSNumber=4_000_000_000 + 7 * patients["id"],
        SurgeonName=np.tile(["A", "B"], 300),
        DischDest=np.tile(["Home", "Rehab"], 300),
        hours=24 * patients["stay"] + patients.index % 20,
        lunches=2 * patients["stay"],
        preop_hb=patients.index % 7,
        ward_code=np.arange(600) % 5,
    )
    mapping = drafted("arthroplasty", frame, tmp_path)
    assert mapping.predictors == ["age", "weight", "aid: #1", "smoker", "preop_hb", "ward_code"]
    assert (mapping.patient, mapping.site, mapping.date) == (
        "Patient ID",
        "Hospital",
        "surgery_date",
    )
    assert (mapping.outcome[0].name, mapping.categorical) == ("LOS > 2", ["ward_code"])
    assert len(find_study("arthroplasty").read(tmp_path / "a.csv", tmp_path / "m.yml")) == 600


def test_a_draft_never_guesses_which_value_is_the_event(patients, tmp_path):
    with pytest.raises(Refusal, match="replace each CHOOSE"):
        drafted("lumbar", patients.assign(status=1 + (patients["stay"] > 2)), tmp_path, "status")
    assert (
        'positive: [CHOOSE]}  # Which of these are the event? "1", "2"'
        in (tmp_path / "m.yml").read_text()
    )


@pytest.mark.parametrize("study", ["craniotomy", "nicu"])
def test_the_draft_for_a_studys_own_sample_passes_its_check(study, tmp_path):
    drafted(study, find_study(study).simulate(0)[0].head(12_000), tmp_path)
    assert find_study(study).read(tmp_path / "a.csv", tmp_path / "m.yml").X.shape[1] > 15
