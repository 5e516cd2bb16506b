import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright
from scipy.special import expit

from replication.extracts.cohort import build_cohort
from replication.extracts.mapping import Mapping
from replication.extracts.reading import as_text
from replication.paths import NOTEBOOKS, ROOT
from replication.runner.pages import SOLUTION, SYNTHETIC_ONLY

NO_NETWORK = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


@pytest.fixture
def patients():
    """A small made-up extract with a real signal."""
    rng = np.random.default_rng(1)
    n = 600
    frame = pd.DataFrame(
        {
            "id": rng.integers(0, 400, n),
            "age": rng.integers(30, 90, n),
            "weight": rng.normal(80, 12, n).round(1),
            "aid": rng.choice(["None", "Cane", "Déambulateur"], n),
            "smoker": rng.choice(["Yes", "No"], n),
            "unit": rng.choice(["North", "South", "West"], n),
        }
    )
    risk = expit((frame["age"] - 70) / 15 + 0.7 * (frame["smoker"] == "Yes") - 0.5)
    return frame.assign(stay=np.where(rng.random(n) < risk, 3, 0) + rng.integers(0, 3, n))


@pytest.fixture
def mapping():
    predictors = ["age", "weight", "aid", "smoker"]
    return {"outcome": {"column": "stay", "above": 2}, "predictors": predictors, "patient": "id"}


@pytest.fixture
def cohort_of(mapping):
    def build(frame, target="event", **changes):
        return build_cohort(as_text(frame), Mapping.model_validate(mapping | changes), target)

    return build


@pytest.fixture
def exhibits(monkeypatch):
    """All that a report shows."""
    monkeypatch.setattr("replication.report.display.display", (pieces := []).append)
    return pieces


@pytest.fixture
def shown(monkeypatch):
    """The markup of all that a report shows."""
    pieces = []
    monkeypatch.setattr(
        "replication.report.display.display", lambda piece: pieces.append(piece.markup)
    )
    return pieces


@pytest.fixture(scope="session")
def open_data():
    folder = Path(os.environ.get("OPEN_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the open data sets are not here: set OPEN_DATA to their folder")
    return folder


@pytest.fixture(scope="session")
def frozen():
    """R's answers, from `python -m benchmarks.freeze`."""
    return json.loads((ROOT / "tests" / "reference.json").read_text())


@pytest.fixture
def command_with(tmp_path_factory):
    """The start of a command line on which a study runs these cells in place of its own."""

    def command(study, cells):
        folder = tmp_path_factory.mktemp("notebooks")
        notebook = nbformat.read(NOTEBOOKS / f"{study}.ipynb", 4)
        notebook.cells = cells
        nbformat.write(notebook, folder / f"{study}.ipynb")
        launch = (
            "import pathlib, runpy; from replication import paths; "
            f"paths.NOTEBOOKS = pathlib.Path({str(folder)!r}); "
            "runpy.run_module('replication', run_name='__main__')"
        )
        return [sys.executable, "-c", launch]

    return command


@pytest.fixture
def run_every_cell(command_with, tmp_path):
    """`run`, but like plain papermill it also executes the cells about the synthetic cohort.

    Those must show nothing on a user's file.
    """

    def run(study, *arguments, out):
        cells = nbformat.read(NOTEBOOKS / f"{study}.ipynb", 4).cells
        silent = []
        for cell in cells:
            tags = cell.metadata.get("tags", [])
            if cell.cell_type == "code" and {SYNTHETIC_ONLY, SOLUTION}.intersection(tags):
                cell.metadata["tags"] = ["remove-cell"]
                silent.append(cell.source)
        verb = [study] if study == "validate" else ["run", study]
        command = [*command_with(study, cells), *verb, *arguments, "--out", out]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        executed = nbformat.read(tmp_path / out / "private" / study / "notebook.ipynb", 4)
        outputs = [cell.outputs for cell in executed.cells if cell.source in silent]
        assert len(outputs) == len(silent)
        assert not any(outputs)

    return run


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=NO_NETWORK)
