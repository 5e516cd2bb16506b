"""What surrounds a command: its signals, its output's encoding, and a machine with no home."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import duckdb
import pandas as pd
import pytest

from replication.cli import run_app
from replication.paths import ROOT
from replication.runner import files

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGHUP")


@pytest.fixture(autouse=True)
def own_process(monkeypatch):
    """`run_app` sets signal handlers and the environment, which other tests must not inherit."""
    monkeypatch.setattr(os, "environ", dict(os.environ))
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    handlers = {number: signal.signal(number, lambda *_: None) for number in numbers}
    yield
    for number, handler in handlers.items():
        signal.signal(number, handler)


def write_until(name, out, monkeypatch):
    """Runs a command that gets a signal once it has drafted its rows."""

    def draft(table, path, **options):
        table.to_csv(path)
        signal.raise_signal(getattr(signal, name))

    monkeypatch.setattr(files, "write_csv", draft)
    run_app(lambda: files.write_new({out: pd.DataFrame({"age": [71]})}))


@posix_only
@pytest.mark.parametrize("name", ["SIGHUP", "SIGTERM"])
def test_a_stopped_command_leaves_no_row(name, tmp_path, monkeypatch):
    with pytest.raises(KeyboardInterrupt):
        write_until(name, tmp_path / "scored.csv", monkeypatch)
    assert not list(tmp_path.iterdir())


@posix_only
def test_a_second_hang_up_does_not_stop_the_clean_up():
    steps = []

    def command():
        try:
            signal.raise_signal(signal.SIGHUP)
        finally:
            signal.raise_signal(signal.SIGHUP)
            steps.append("cleaned up")

    with pytest.raises(KeyboardInterrupt):
        run_app(command)
    assert steps == ["cleaned up"]


@posix_only
def test_a_command_under_nohup_carries_on(tmp_path, monkeypatch):
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    write_until("SIGHUP", tmp_path / "scored.csv", monkeypatch)
    assert "71" in (tmp_path / "scored.csv").read_text()


@posix_only
def test_a_command_stopped_during_a_query_gives_no_traceback():
    def command():
        with duckdb.connect(config={"threads": 1}) as connection:
            connection.sql("SELECT 1").fetchall()
            threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGTERM]).start()
            connection.sql("SELECT sum(hash(range)) FROM range(5_000_000_000)").fetchall()

    # On a busy machine the signal may come before the query starts.
    with pytest.raises((SystemExit, KeyboardInterrupt)) as stopped:
        run_app(command)
    assert getattr(stopped.value, "code", 130) == 130


def test_redirected_output_is_utf8_whatever_the_code_page():
    script = (
        "from replication.cli import Refusal, run_app\n"
        "def command(): print('\\u22120.5'); raise Refusal('age \\u2265 65')\n"
        "run_app(command)"
    )
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True)
    assert done.stdout.decode().strip() == "−0.5"
    assert done.stderr.decode().strip() == "Error: age ≥ 65"


@pytest.mark.parametrize("home", ["absent", "unknown"])
def test_with_no_home_the_libraries_get_a_folder_that_is_then_removed(home, tmp_path, monkeypatch):
    def find_home():
        if home == "unknown":
            raise RuntimeError("Could not determine home directory.")
        return tmp_path / "absent"

    def command():
        folders.update({name: Path(os.environ[name]) for name in names})
        (folders["JUPYTER_RUNTIME_DIR"] / "kernel.json").touch()

    monkeypatch.setattr(Path, "home", find_home)
    names, folders = ["JUPYTER_RUNTIME_DIR", "MPLCONFIGDIR"], {}
    os.environ.pop("JUPYTER_RUNTIME_DIR", None)
    os.environ["MPLCONFIGDIR"] = str(tmp_path)
    run_app(command)
    assert not folders["JUPYTER_RUNTIME_DIR"].exists()
    assert folders["MPLCONFIGDIR"] == tmp_path


IMPORT_AND_USE = """
import ast, importlib, logging, os, pathlib, random, signal, sys, warnings
import matplotlib.pyplot, numpy, pandas, sklearn, threadpoolctl
import scipy.linalg, xgboost

paths = [path for path in pathlib.Path("replication").rglob("*.py") if path.stem != "__main__"]
# What other libraries do as they load is theirs, so they go first.
for path in paths:
    for node in ast.parse(path.read_text("utf-8")).body:
        if isinstance(node, ast.Import | ast.ImportFrom) and "replication" not in ast.unparse(node):
            exec(ast.unparse(node), {})

# So is what matplotlib does for its first figure.
matplotlib.pyplot.close(matplotlib.pyplot.figure())
threadpoolctl.threadpool_limits(3)

def state():
    return {
        "threads": {pool["num_threads"] for pool in threadpoolctl.threadpool_info()},
        "random": random.getstate(),
        "environment": dict(os.environ),
        "signals": [signal.getsignal(number) for number in signal.valid_signals()],
        "warnings": list(warnings.filters),
        "logging": (logging.root.level, list(logging.root.handlers)),
        "encoding": sys.stdout.encoding,
        "matplotlib": repr(dict.copy(matplotlib.rcParams)),
        "numpy": (numpy.geterr(), repr(numpy.random.get_state()[1:])),
        "pandas": pandas.describe_option(_print_desc=False),
        "sklearn": sklearn.get_config(),
    }

before = state()
for path in paths:
    importlib.import_module(".".join(path.with_suffix("").parts).removesuffix(".__init__"))

import replication as rp
cohort = rp.Cohort.from_frame(
    rp.example_patients(), outcome="died", predictors=["age", "sex", "albumin"], patient="id"
)
rp.describe(cohort), rp.sample_size(cohort)
models = {"logistic": rp.models.spline_logistic(), "xgboost": rp.models.boosted_trees([2], 0.3)}
predictions = rp.validate(models, cohort, rp.k_folds(cohort, 2)).predictions
rp.score(predictions, ["auroc", "ici"], "bootstrap", 20)
rp.optimism(rp.fit(models["logistic"], cohort), cohort, 2)
rp.plots.calibration(predictions), rp.plots.differences(rp.compare(predictions, "logistic", "auroc"))
print([name for name, value in state().items() if value != before[name]])
"""


@pytest.mark.slow
def test_importing_and_using_the_library_changes_no_global_state():
    command = [sys.executable, "-c", IMPORT_AND_USE]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.stdout.strip() == "[]", done.stderr
