"""What `check` passes, a study's notebook finishes, and its model then scores the same file.

SMALL_COHORTS=20 tries twenty cohorts a study in place of one.
"""

import json
import os

import nbformat
import numpy as np
import pandas as pd
import pytest
import yaml
from matplotlib import pyplot

from replication.errors import Refusal
from replication.paths import NOTEBOOKS, study_names
from replication.runner.checking import check_extract
from replication.runner.predicting import predict_file
from replication.studies.study import find_study


def awkward_extract(target, rng):
    """Barely enough patients, with a random few of the columns that trouble models."""
    n = int(rng.integers(100, 170))
    columns = {
        "score": rng.normal(size=n).round(2),
        "count": rng.poisson(0.15, n),
        "rare_flag": rng.random(n) < 0.02,
        "gappy": np.where(rng.random(n) < 0.7, np.nan, rng.gamma(2, size=n).round(1)),
        "ward": rng.choice([*"ABCDEFGH", None], n, p=[0.6, 0.3, *[0.1 / 7] * 7]),
        "hospital": rng.choice(["North", "South", "Annexe"], n, p=[0.6, 0.37, 0.03]),
    }
    predictors = rng.choice(list(columns), rng.integers(1, 4), replace=False).tolist()
    signal = rng.choice([0, 1]) * columns["score"] + rng.logistic(size=n)
    days = rng.poisson(rng.choice([0.3, 2, 9]) * np.exp(signal / 4))
    frame = pd.DataFrame(columns).assign(
        event=signal > np.quantile(signal, rng.choice([0.25, 0.5, 0.75])),
        days=days,
        day_in=pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(400, size=n), "D"),
        person=np.minimum(np.arange(n), rng.choice([100, n])),
    )
    mapping = {"outcome": {"column": "event" if target == "event" else "days"}}
    optional = {"site": "hospital", "date": "day_in", "subgroups": ["ward", "score"]}
    mapping |= {key: value for key, value in optional.items() if rng.random() < 0.5}
    if target == "stays":
        frame, mapping = frame.reset_index(names="episode"), mapping | {"stay": "episode"}
    return frame, mapping | {"predictors": predictors, "patient": "person"}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("SMALL_COHORTS", "1"))))
@pytest.mark.parametrize("study", ["question", *study_names()])
def test_what_check_passes_runs(study, seed, tmp_path, shown):
    data, mapping = tmp_path / "export.csv", tmp_path / "mapping.yml"
    rng = np.random.default_rng([seed, *study.encode()])
    named = None if study == "question" else study
    target = find_study(study).target if named else ["event", "days", "stays"][seed % 3]
    for _ in range(200):
        frame, keys = awkward_extract(target, rng)
        frame.to_csv(data, index=False)
        mapping.write_text(yaml.safe_dump(keys))
        try:
            check_extract(named, data, mapping)
            break
        except Refusal:
            continue
    else:
        pytest.fail("No random cohort passed its check.")

    names = {}
    for cell in nbformat.read(NOTEBOOKS / f"{study}.ipynb", 4).cells:
        if cell.cell_type == "code":
            exec(cell.source, names)
        if "parameters" in cell.metadata.get("tags", []):
            names |= {"data": data, "mapping": mapping, "out": tmp_path / "run", "lstm": False}
    pyplot.close("all")

    # NaN would be no JSON, and no answer.
    (answer,) = json.loads((tmp_path / "run" / "answer.json").read_text("utf-8"))
    assert answer["low"] <= answer["gain"] <= answer["high"]
    predict_file(tmp_path / "run", data, None, tmp_path / "scored.csv")
    scored = pd.read_csv(tmp_path / "scored.csv")["prediction"]
    assert scored.tolist() == pytest.approx(
        names["contest"].model.predict(frame).tolist(), abs=1e-5
    )
