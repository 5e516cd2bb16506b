"""The notebook that runs with no study named, read as its two reports."""

import json
import re
from html import unescape

import nbformat
import numpy as np
import pandas as pd
import pytest
import yaml
from matplotlib import pyplot

import replication as rp
from replication.paths import NOTEBOOKS
from replication.report.findings import in_sentence
from replication.report.gate_words import WITHHELD
from replication.runner.predicting import predict_file

KEYS = {"predictors": ["age", "sex", "urgency"], "patient": "id", "subgroups": ["sex"]}
OF_A_PAPER = re.compile("paper|published|ledger|arthroplasty|craniotomy|lumbar", re.IGNORECASE)


@pytest.fixture
def reports(tmp_path, exhibits):
    """The whole text and the shared one, from three folds in place of twenty-five."""

    def run(frame, mapping, learners="{}", **parameters):
        frame.to_csv(tmp_path / "export.csv", index=False)
        (tmp_path / "mapping.yml").write_text(yaml.safe_dump(KEYS | mapping))
        files = {"data": "export.csv", "mapping": "mapping.yml", "out": "run"}
        names = {}
        for cell in nbformat.read(NOTEBOOKS / "question.ipynb", 4).cells:
            if cell.cell_type == "code":
                source = cell.source.replace("learners = {}", f"learners = {learners}")
                exec(source.replace("keep=", "folds=rp.k_folds(part.cohort, 3), keep="), names)
            if "parameters" in cell.metadata.get("tags", []):
                names |= {name: tmp_path / file for name, file in files.items()} | parameters
        pyplot.close("all")
        markups = [
            " ".join(getattr(own, part) for own in exhibits) for part in ("markup", "shared")
        ]
        return [" ".join(unescape(re.sub("<[^>]*>", " ", own)).split()) for own in markups]

    return run


@pytest.mark.slow
def test_events_get_every_check_that_the_file_allows(reports, tmp_path):
    patients, others = rp.example_patients(900), rp.example_patients(400, seed=1)
    patients.loc[0, "sex"] = None
    others.assign(id=others["id"] + 10_000).to_csv(tmp_path / "others.csv", index=False)
    mapping = {
        "outcome": [{"column": "died"}, {"column": "stay", "above": 5}],
        "site": "hospital",
        "date": "admitted",
        "labels": {"died": "Death in hospital"},
    }
    whole, shared = reports(patients, mapping, external=tmp_path / "others.csv")
    assert f"occurred in {patients['died'].sum()} records" in whole
    for sex in patients["sex"].dropna().unique():
        assert re.search(rf"{sex} \d+[05] \(", shared)
        assert len(re.findall(rf"Sex: {sex} 0\.\d\d \(", shared)) == 2
    for part in ("calibration of the final", "Clinical usefulness", "In the external cohort"):
        assert shared.count(part) == 2
    assert re.search(r"Development \(n = 900\) External \(n = 400\)", whole)
    assert shared.count("calibration in the external cohort, before") == 2
    assert "patients, by death in hospital" in shared
    assert "A new hospital's is a prediction interval." in shared
    assert "Disclosure control" in shared
    assert "Disclosure control" not in whole
    assert not re.search("was not tested|We did not", whole)
    assert WITHHELD not in shared
    assert not OF_A_PAPER.search(whole)
    assert len(json.loads((tmp_path / "run" / "answer.json").read_text("utf-8"))) == 2


@pytest.mark.slow
def test_a_users_own_model_of_days_reaches_the_table_and_the_methods(reports, tmp_path):
    own = "{'mine': __import__('sklearn.svm').svm.SVR(), 'forest': None}"
    mapping = {"outcome": {"column": "stay"}, "labels": {"stay": {"name": "Stay", "unit": "days"}}}
    others = rp.example_patients(300, seed=1)
    others.assign(id=others["id"] + 10_000).to_csv(external := tmp_path / "others.csv", index=False)
    whole, shared = reports(rp.example_patients(), mapping, own, model="xgboost", external=external)
    assert "Calibration in the external cohort" in shared
    assert re.search(r"Mine 0\.\d{3} \(", shared)
    for part in ("“mine” (SVR)", "gradient-boosted trees.", "patients, by “Stay”", "typical days"):
        assert part in shared
    assert "not tested in a new hospital (the data named no hospitals)" in shared
    assert not re.search(f"random forest|AUROC|{WITHHELD}|In the whole report only:", shared)
    assert not OF_A_PAPER.search(whole)


@pytest.mark.slow
def test_the_days_left_end_in_a_model_that_forecasts(reports, tmp_path):
    stays = rp.example_patients(400).reset_index(names="episode")
    stays["ending"] = np.where(stays["died"], "died", "home")
    ending = {"column": "ending", "home": ["home"], "otherwise": ["died"]}
    mapping = {"outcome": {"column": "stay"}, "stay": "episode", "ending": ending}
    whole, shared = reports(stays, mapping, "{'forest': None}")
    assert f"{stays['died'].sum()} stays ({stays['died'].mean():.1%}) ended otherwise" in whole
    for part in ("chance of going home", "not backtested: no date is mapped", "hazard regression"):
        assert part in shared
    assert not OF_A_PAPER.search(whole)
    predict_file(tmp_path / "run", tmp_path / "export.csv", None, tmp_path / "scored.csv")
    assert "prediction" in pd.read_csv(tmp_path / "scored.csv")


@pytest.mark.parametrize(
    "expected", ["heart rate", "Apgar score", "Glasgow coma scale", "COPD", "PaO₂", "New York", ""]
)
def test_only_a_name_keeps_its_capital_within_a_sentence(expected):
    assert in_sentence(expected[:1].upper() + expected[1:]) == expected
