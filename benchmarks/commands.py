"""Each command as a whole process: its seconds, and the peak memory of all that it starts.

python -m benchmarks.commands [CASE]...    A case is a key of CASES, or one with `:STUDY` after it.

Under each run go its slowest cells. What the commands wrote stays in `_bench/CASE`.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import nbformat
import psutil

from benchmarks.inputs import QUESTIONS, write_extract, write_risks
from benchmarks.screening import write_core
from replication.paths import study_names


def measure(label: str, folder: Path, *arguments: str) -> None:
    peak, start = 0, time.perf_counter()
    with tempfile.TemporaryFile("w+") as errors:
        command = [sys.executable, "-m", "replication", *arguments]
        process = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=errors)
        while process.poll() is None:
            with suppress(psutil.Error):
                tree = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in tree))
            # Often enough to time `--help`, and then seldom enough to cost nothing.
            time.sleep(min(0.25, 0.01 + (time.perf_counter() - start) / 100))
        seconds = time.perf_counter() - start
        errors.seek(0)
        fault = "Error" + errors.read().rpartition("Error")[2][:200] if process.returncode else ""
    print(f"{label:<40}{arguments[0]:<9}{seconds:8.2f} s{peak / 1e9:6.2f} GB  {fault}", flush=True)


def profile(out: Path) -> None:
    """Each executed notebook's seconds, and those of its cells that took a tenth of them or more."""
    for path in sorted(out.glob("private/*/notebook.ipynb")):
        cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
        seconds = [cell.metadata.papermill.duration for cell in cells]
        print(f"    {sum(seconds):7.1f} s  {path.parent.name}")
        for cell, own in zip(cells, seconds, strict=True):
            if own >= max(sum(seconds) / 10, 3):
                step = "the contest" if "compare_models(" in cell.source else cell.source
                print(f"      {own:7.1f} s  {' '.join(step.split())[:70]}", flush=True)


def alone(folder: Path, _: list[str]) -> None:
    measure("", folder, "--help")
    core = write_core(folder, 10**6)
    measure("1 million rows", folder, "extract", "nis", str(core), "--out", "n.csv")
    core.unlink()


def builds(folder: Path, _: list[str], name: str) -> None:
    measure(name, folder, "build", "--profile", name)
    profile(folder / "_build")


def studies(
    folder: Path,
    names: list[str],
    rows: int,
    predictors: int = 20,
    levels: int = 8,
    commands: tuple[str, ...] = ("run",),
) -> None:
    for name in names:
        label = f"{name} {rows:,} × {predictors}, {levels:,} levels"
        files = write_extract(folder, name, rows, predictors, levels)
        study = [] if name in QUESTIONS else [name]
        arguments = {
            "init": [*study, *files[:2], *([] if study else ["--outcome", "days"])],
            "check": [*study, *files],
            "run": [*study, *files, "--out", name],
            "predict": [name, *files[:2], "--out", f"{name}.csv"],
        }
        # The other commands hardly differ from one study to the next.
        for command in commands if name == names[0] else {"run"}.intersection(commands):
            measure(label, folder, command, *arguments[command])
            if command == "run":
                profile(folder / name)


def validation(folder: Path, _: list[str]) -> None:
    measure("100,000 × 20", folder, "validate", *write_risks(folder, 100_000), "--out", "validated")


EVERY_COMMAND, FIVE = ("init", "check", "run", "predict"), study_names()
# Each case, and what it is run on. `event`, `days` and `stays` are runs with no study.
CASES: dict[str, tuple[Callable[[Path, list[str]], None], list[str]]] = {
    "alone": (alone, []),
    # First, so that no other run waits for numba to compile.
    "first": (partial(studies, rows=500), ["stays", "tripod"]),
    "small": (partial(studies, rows=500, commands=EVERY_COMMAND), ["event"]),
    "usual": (partial(studies, rows=2000, commands=EVERY_COMMAND), [*QUESTIONS, *FIVE]),
    "validate": (validation, []),
    "quick": (partial(builds, name="quick"), []),
    "paper": (partial(builds, name="paper"), []),
    "wide": (partial(studies, rows=2000, predictors=200, commands=EVERY_COMMAND), ["event", *FIVE]),
    "levels": (partial(studies, rows=10_000, levels=1000), ["event"]),
    "long": (partial(studies, rows=100_000, commands=EVERY_COMMAND), ["nicu"]),
    "huge": (partial(studies, rows=500_000), FIVE),
}

if __name__ == "__main__":
    for case, _, study in (name.partition(":") for name in sys.argv[1:] or CASES):
        run, usual = CASES[case]
        folder = Path("_bench", case).resolve()
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        run(folder, [study] if study else usual)
