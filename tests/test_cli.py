"""The commands, as whole processes."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import yaml

MARKUP = "<script>alert(1)</script>{glue}`x`$x$"


def replication(*arguments, cwd):
    command = [sys.executable, "-m", "replication", *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


def text_of(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and "_static" not in path.parts]
    return "".join(path.read_text("utf-8", errors="ignore") for path in files)


def test_a_sample_passes_its_check_and_is_not_overwritten(tmp_path):
    assert replication("sample", "arthroplasty", "--out", "a.csv", cwd=tmp_path).returncode == 0
    checked = replication("check", "arthroplasty", "--data", "a.csv", cwd=tmp_path)
    assert "Rows to analyse: 10,576" in checked.stdout
    assert (
        "exists already" in replication("sample", "lumbar", "--out", "a.csv", cwd=tmp_path).stderr
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["lumber"], "Did you mean 'lumbar'?"),
        (["lumbar", "--data", "absent.csv"], "Cannot read absent.csv"),
        (["lumbar", "--set", "min_cell=2"], "greater than or equal to 11"),
    ],
)
def test_a_refusal_has_a_cause_and_no_traceback(arguments, cause, tmp_path):
    done = replication("run", *arguments, "--out", "out", cwd=tmp_path)
    assert done.returncode == 1
    assert cause in done.stderr
    assert "Traceback" not in done.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("study", ["arthroplasty", "lumbar"])
def test_a_report_on_shuffled_outcomes_finds_nothing_and_gives_nothing_away(
    study, patients, mapping, tmp_path
):
    frame = pd.concat([patients] * 3, ignore_index=True)
    frame["stay"] = np.random.default_rng(0).permutation(frame["stay"])
    frame["id"] = "PLANTED-" + frame["id"].astype(str)
    frame["unit"] = "PLANTED " + frame["unit"]
    frame["aid"] = frame["aid"].replace("Cane", MARKUP).mask(frame.index < 4, "PLANTED level")
    frame["=1+1 [<30]"] = frame.pop("weight").mask(frame.index % 50 == 0)
    frame.to_csv(tmp_path / "PLANTED.csv", index=False)
    predictors = ["age", "aid", "smoker", "unit", "=1+1 [<30]"]
    (tmp_path / "m.yml").write_text(yaml.dump(mapping | {"site": "unit", "predictors": predictors}))

    done = replication(
        "run", study, "--data", "PLANTED.csv", "--mapping", "m.yml", "--out", "{out}", cwd=tmp_path
    )
    assert done.returncode == 0, done.stderr
    report = tmp_path / "{out}" / "report"
    results = pd.read_csv(report / "results.csv").query("split == 'cv' and subgroup.isna()")
    aurocs = results.loc[results["metric"] == "auroc", "value"]
    assert len(aurocs) >= 8
    # Three standard errors: 0.014 for one AUROC here, times √2 since folds train one another.
    assert aurocs.between(0.44, 0.56).all()

    everything = text_of(report)
    assert "planted" not in everything.lower()
    assert str(tmp_path) not in everything
    page = (report / "index.html").read_text("utf-8")
    assert "<script>alert" not in page
    assert "&lt;script&gt;alert(1)&lt;/script&gt;{glue}`x`$x$" in page
    assert "synthetic" not in page.lower()
    assert "simulat" not in page.lower()
    (run,) = json.loads((report / "manifest.json").read_text())["runs"]
    assert run["answer"].partition(". ")[0] in page
    assert "is better" not in run["answer"]
