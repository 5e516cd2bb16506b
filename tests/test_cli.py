"""The commands, as whole processes."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import psutil
import pytest
import yaml

from replication.paths import BOOK
from replication.runner.output import staged

pytestmark = pytest.mark.slow

MARKUP = "<script>alert(1)</script>{glue}`x`$x$"


def replication(*arguments, cwd):
    command = [sys.executable, "-m", "replication", *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


def has_workers(process):
    try:
        return any(
            "LokyProcess" in str(child.cmdline()) for child in process.children(recursive=True)
        )
    except psutil.NoSuchProcess:
        return False


def heed_signals():
    """A process inherits ignored signals: SIGINT if started with `&`, and SIGHUP under `nohup`."""
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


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


@pytest.mark.parametrize("study", ["arthroplasty", "lumbar", "tripod"])
def test_a_report_on_shuffled_outcomes_finds_nothing_and_gives_nothing_away(
    study, patients, mapping, run_every_cell, tmp_path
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

    run_every_cell(study, "--data", "PLANTED.csv", "--mapping", "m.yml", out="{out}")
    report = tmp_path / "{out}" / "report"
    results = pd.read_csv(report / "results.csv").query("split == 'cv' and subgroup.isna()")
    aurocs = results.loc[results["metric"] == "auroc", "value"]
    assert len(aurocs) >= 3
    # Three standard errors: 0.014 for one AUROC here, times √2 since folds train one another.
    assert aurocs.between(0.44, 0.56).all()

    everything = text_of(report)
    assert "planted" not in everything.lower()
    assert str(tmp_path) not in everything
    page = (report / "index.html").read_text("utf-8")
    assert "x-ipynb" not in page
    assert "<script>alert" not in page
    assert "&lt;script&gt;alert(1)&lt;/script&gt;{glue}`x`$x$" in page
    assert "synthetic" not in page.lower()
    assert "simulat" not in page.lower()
    (run,) = json.loads((report / "manifest.json").read_text())["runs"]
    assert run["answer"].partition(". ")[0] in page
    assert "is better" not in run["answer"]

    frame.head(30).drop(columns="stay").iloc[::-1, ::-1].assign(unit="New").to_csv(
        tmp_path / "new.csv", index=False
    )
    assert (
        replication(
            "predict", "{out}", "--data", "new.csv", "--out", "scored.csv", cwd=tmp_path
        ).returncode
        == 0
    )
    scored = pd.read_csv(tmp_path / "scored.csv")
    assert scored["id"].tolist() == frame["id"][29::-1].tolist()
    assert scored["prediction"].between(0.1, 0.7).all()
    assert scored["flags"].str.contains("unit has a level unseen in training").all()


def test_the_manuals_walk_through_works(tmp_path):
    commands = re.findall(r"```sh\n(.*?)```", (BOOK / "your-data.md").read_text("utf-8"), re.DOTALL)
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    }
    for command in commands:
        subprocess.run(command, shell=True, cwd=tmp_path, env=environment, check=True)
    scored = pd.read_csv(tmp_path / "scored.csv")
    assert len(scored) == len(pd.read_csv(tmp_path / "export.csv"))
    assert scored["prediction"].mean() == pytest.approx(scored["died"].mean(), abs=0.01)
    for report in ("report", "private/report"):
        assert (tmp_path / "results" / report / "report.docx").is_file()


@pytest.mark.parametrize("stop", ["SIGINT", "SIGHUP", "dead kernel"])
def test_an_interrupted_run_leaves_no_process_and_the_earlier_report(stop, command_with, tmp_path):
    with staged(tmp_path) as stage:
        (stage / "report").mkdir()
        (stage / "report" / "index.html").write_text("earlier")
    busy = nbformat.v4.new_code_cell(
        "from time import sleep\n"
        "from replication.evaluation.parallel import spread\n"
        "spread(sleep, [(300,)] * 2)"
    )
    command = [*command_with("lumbar", [busy]), "run", "lumbar", "--jobs", "2", "--out", tmp_path]
    run = psutil.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed_signals)
    while not has_workers(run):
        assert run.poll() is None
        time.sleep(0.2)
    family = run.children(recursive=True)
    if stop == "dead kernel":
        next(own for own in run.children() if "ipykernel_launcher" in own.cmdline()).kill()
    else:
        run.send_signal(getattr(signal, stop))
    messages = run.communicate(timeout=60)[1]
    assert "Traceback" not in messages, messages
    assert run.returncode != 0
    assert not [
        p for p in psutil.wait_procs(family, timeout=5)[1] if p.status() != psutil.STATUS_ZOMBIE
    ]
    assert [path.read_text() for path in tmp_path.rglob("*.html")] == ["earlier"]
    assert not (tmp_path / ".replication" / "staging").exists()
