"""`rp.compare_models` and the final model's `predict`, as a user calls them: on all cores, by the clock.

python -m benchmarks.library [ROWS]...
"""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

import replication as rp
from benchmarks.inputs import write_extract


def clocked(job: Callable[[], Any]) -> tuple[float, Any]:
    start, result = time.perf_counter(), job()
    return time.perf_counter() - start, result


def patients(rows: int) -> tuple[pd.DataFrame, dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        _, data, _, mapping = write_extract(Path(folder), "event", rows, predictors=20, levels=8)
        return pd.read_csv(Path(folder, data)), yaml.safe_load(Path(folder, mapping).read_text())


def main(sizes: list[int]) -> None:
    """The first contest also starts the workers."""
    for rows in sizes:
        frame, mapping = patients(rows)
        seconds, contest = clocked(
            partial(rp.compare_models, rp.Cohort.from_frame(frame, **mapping))
        )
        print(f"compare_models {rows:>8,} rows {seconds:7.2f} s", flush=True)
    new, _ = patients(500_000)
    for rows in (1, 2000, len(new)):
        seconds, _ = clocked(partial(contest.model.predict, new.head(rows)))
        print(f"predict        {rows:>8,} rows {seconds:7.2f} s", flush=True)


if __name__ == "__main__":
    main([int(rows) for rows in sys.argv[1:]] or [500, 2000, 20_000])
