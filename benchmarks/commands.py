"""Each command as a whole process: its seconds, and the peak memory of all that it starts.

python -m benchmarks.commands [CASE]...    A case is a key of CASES, or one with `:STUDY` after it.
"""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

from benchmarks.inputs import write_extract, write_risks, write_tenfold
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
    print(f"{label:<36}{arguments[0]:<9}{seconds:8.2f} s{peak / 1e9:6.2f} GB  {fault}", flush=True)


def alone(folder: Path, _: list[str]) -> None:
    measure("", folder, "--help")
    measure(
        "1 million rows", folder, "extract", "nis", str(write_core(folder, 10**6)), "--out", "n.csv"
    )


def builds(folder: Path, _: list[str], profile: str) -> None:
    measure(profile, folder, "build", "--profile", profile)


def studies(
    folder: Path,
    names: list[str],
    rows: int,
    predictors: int = 20,
    levels: int = 8,
    fit: bool = True,
) -> None:
    for study in names:
        label = f"{study} {rows:,} × {predictors}, {levels:,} levels"
        files = write_extract(folder, study, rows, predictors, levels)
        measure(label, folder, "init", study, *files[:2])
        measure(label, folder, "check", study, *files)
        if fit:
            measure(label, folder, "run", study, *files, "--out", study)
            measure(label, folder, "predict", study, *files[:2], "--out", f"{study}.csv")


def tenfold(folder: Path, names: list[str]) -> None:
    for study in names:
        measure(
            f"{study} × 10", folder, "run", study, *write_tenfold(folder, study), "--out", study
        )


def validation(folder: Path, _: list[str]) -> None:
    measure("100,000 × 20", folder, "validate", *write_risks(folder, 100_000), "--out", "validated")


CASES = {
    "alone": alone,
    "small": partial(studies, rows=500),
    "usual": partial(studies, rows=2000),
    "wide": partial(studies, rows=2000, predictors=200),
    "levels": partial(studies, rows=10_000, levels=1000),
    "long": partial(studies, rows=100_000, fit=False),
    "validate": validation,
    "quick": partial(builds, profile="quick"),
    "paper": partial(builds, profile="paper"),
    "tenfold": tenfold,
    "huge": partial(studies, rows=500_000),
}

if __name__ == "__main__":
    for case, _, study in (name.partition(":") for name in sys.argv[1:] or CASES):
        with tempfile.TemporaryDirectory() as temporary:
            CASES[case](Path(temporary), [study] if study else study_names())
