"""The craniotomy ensemble beside FLAML, on one split of the Seoul operations.

python -m benchmarks.ensemble OPEN_DATA    FLAML runs for a given time: a half, once and twice ours.
"""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
from flaml import AutoML
from nbformat.v4 import new_code_cell

from benchmarks.peers import timed
from replication.evaluation.metrics import METRICS
from replication.evaluation.scoring import compare
from replication.evaluation.splits import holdout
from replication.runner.execution import execute
from replication.runner.notebooks import read_notebook
from replication.studies.craniotomy import STUDY
from replication.studies.open_data import open_data_sets
from replication.wording import interval


def ours(data: Path, mapping: Path) -> tuple[float, pd.DataFrame]:
    """The notebook's own cells, on one core: ranking every algorithm, then blending and testing."""
    os.environ["LOKY_MAX_CPU_COUNT"] = "1"
    notebook, steps = read_notebook("craniotomy"), ("board = ", "blending.blend(", "tested = ")
    last = next(n for n, cell in enumerate(notebook.cells) if steps[-1] in cell.source)
    notebook.cells[last + 1 :] = [new_code_cell('tested["test"].to_parquet("tested.parquet")')]
    with tempfile.TemporaryDirectory() as folder:
        nbformat.write(notebook, copy := Path(folder, "ensemble.ipynb"))
        files = {"data": str(data), "mapping": str(mapping)}
        cells = execute(copy, files, Path(folder), "ours").cells
        tested = pd.read_parquet(Path(folder, "tested.parquet"))
    fitting = [cell for cell in cells if any(step in cell.source for step in steps)]
    return sum(cell.metadata.papermill.duration for cell in fitting), tested


def main() -> None:
    vitaldb = open_data_sets()["vitaldb"]
    data = Path(sys.argv[1], vitaldb.file).resolve()
    cohort = STUDY.read(data, vitaldb.mapping)
    train, test = map(cohort.at, holdout(cohort, 0.2, seed=0))
    seconds, ensemble = ours(data, vitaldb.mapping)
    ensemble = ensemble.assign(patient=test.patient.to_numpy())
    y = test.y.to_numpy()
    print(
        f"ours  {seconds:6.1f} s  RMSLE {METRICS['rmsle'](y, ensemble['prediction'].to_numpy()):.4f}"
    )
    for factor in (0.5, 1, 2):
        for seed in range(3):
            search = AutoML(task="regression", metric="rmse", n_jobs=1, verbose=0)
            options = {"time_budget": factor * seconds, "seed": seed}
            used, _ = timed(partial(search.fit, train.X, np.log1p(train.y), **options))
            days = np.expm1(search.predict(test.X)).clip(0)
            both = pd.concat([ensemble, ensemble.assign(model="flaml", prediction=days)])
            found = compare(both, "flaml", "rmsle", interval="bootstrap").iloc[0]
            print(
                f"FLAML {used:6.1f} s  RMSLE {METRICS['rmsle'](y, days):.4f}  "
                f"ours minus FLAML {interval(found, signed=True)}",
                flush=True,
            )


if __name__ == "__main__":
    main()
