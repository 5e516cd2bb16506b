import os
import subprocess
import sys
import zipfile

import nbformat
import pytest

from replication.paths import ROOT
from replication.runner.downloads import for_jupyter


@pytest.fixture
def wheel(tmp_path):
    command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(*tmp_path.glob("*.whl")) as packed:
        yield packed


def test_the_wheel_holds_all_that_a_build_reads(wheel):
    packed = set(wheel.namelist())
    patterns = ["_*.yml", "book/*.*", "notebooks/*.ipynb", "data/**/*.yml", "data/stored/*/*"]
    patterns.append("data/codes/*")
    needed = [path.relative_to(ROOT) for pattern in patterns for path in ROOT.glob(pattern)]
    assert len(needed) > 50
    assert {f"replication/bundled/{path.as_posix()}" for path in needed} <= packed
    assert "replication/py.typed" in packed


@pytest.mark.slow
@pytest.mark.parametrize("solutions", [True, False])
def test_a_downloaded_lesson_runs_on_the_wheel_outside_the_checkout(solutions, wheel, tmp_path):
    wheel.extractall(tmp_path / "site")
    lesson = for_jupyter("lessons/accuracy", solutions)
    lesson.cells.append(nbformat.v4.new_code_cell("print(rp.__file__)"))
    nbformat.write(lesson, tmp_path / "lesson.ipynb")
    run = [sys.executable, "-m", "papermill", "lesson.ipynb", "done.ipynb"]
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    subprocess.run(run, cwd=tmp_path, env=environment, check=True, capture_output=True)
    (used,) = nbformat.read(tmp_path / "done.ipynb", 4).cells[-1].outputs
    assert used.text.startswith(str(tmp_path / "site"))
