"""What the benchmarks share: one thread, and a way to run R beside Python on the same data."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RF_CORES", "MC_CORES"], "1")


def timed(job: Callable[[], Any]) -> tuple[float, Any]:
    """CPU seconds on one thread, and the job's result."""
    with threadpool_limits(1):
        start = time.process_time()
        result = job()
        return time.process_time() - start, result


def in_r(code: str, **tables: pd.DataFrame) -> dict[str, Any]:
    """Runs `code` with the tables as data frames, and returns the list that it calls `result`."""
    if not shutil.which("Rscript"):
        raise SystemExit("This needs Rscript on the PATH, with the packages in book/speed.md.")
    with tempfile.TemporaryDirectory() as folder:
        for name, table in tables.items():
            table.to_csv(Path(folder, f"{name}.csv"), index=False)
        script = [
            *(
                f'{name} <- read.csv("{name}.csv", stringsAsFactors = TRUE, na.strings = "")'
                for name in tables
            ),
            'cpu <- function(expr) sum(system.time(expr)[c("user.self", "sys.self")])',
            "versions <- function(...) sapply(c(...), function(p) list(format(packageVersion(p))))",
            code,
            'jsonlite::write_json(result, "result.json", auto_unbox = TRUE, digits = NA)',
        ]
        Path(folder, "job.R").write_text("\n".join(script))
        subprocess.run(["Rscript", "job.R"], cwd=folder, env=os.environ | ONE_THREAD, check=True)
        return json.loads(Path(folder, "result.json").read_text())
