"""The contest's final model beside FLAML's, on each open cohort whose outcome is an event or days.

python -m benchmarks.automl OPEN_DATA [COHORT]...

Both learn from the same 70% of the patients, on one core, and are scored on the rest. The contest
runs at its defaults, and FLAML then searches for as long as that took. It minimises the log loss,
or the squared error of log(1 + days), as the contest's learners do.
"""

import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from flaml import AutoML

import replication as rp
from replication.evaluation.intervals import fold_interval
from replication.evaluation.parallel import spread
from replication.evaluation.splits import random_patients
from replication.studies.open_data import named_cohorts
from replication.studies.question import target_of
from replication.wording import interval

MOST_ROWS = 10_000
METRICS = {
    "event": ["auroc", "brier", "ici", "calibration_slope"],
    "days": ["rmsle", "calibration_slope"],
}


def searched(train: rp.Cohort, test: rp.Cohort, seconds: float) -> np.ndarray:
    # LightGBM refuses many characters in a column's name.
    X, new = (
        own.X.set_axis(range(own.X.shape[1]), axis=1).add_prefix("x") for own in (train, test)
    )
    options: dict[str, Any] = {"time_budget": seconds, "seed": 0, "n_jobs": 1, "verbose": 0}
    if target_of(train) == "event":
        search = AutoML(task="classification", metric="log_loss", **options)
        search.fit(X, train.y.astype(int))
        return search.predict_proba(new)[:, 1]
    search = AutoML(task="regression", metric="rmse", **options)
    search.fit(X, np.log1p(train.y))
    return np.expm1(search.predict(new)).clip(0)


def trial(name: str, whole: rp.Cohort) -> pd.DataFrame:
    cohort = whole.rows(random_patients(whole, MOST_ROWS))
    train, test = rp.holdout(cohort, 0.3).parts(cohort)
    start = time.perf_counter()
    final = rp.compare_models(train).model
    seconds = time.perf_counter() - start
    ours = final.tested_on(test).assign(model="ours")
    theirs = ours.assign(model="flaml", prediction=searched(train, test, seconds))
    kind, used = target_of(cohort), time.perf_counter() - start - seconds
    scores = rp.score(pd.concat([ours, theirs]), METRICS[kind], resamples=1)
    return scores.assign(
        cohort=name, kind=kind, seconds=np.where(scores["model"] == "ours", seconds, used)
    )


def main(folder: Path, names: list[str]) -> None:
    found = [data for data in named_cohorts(names) if (folder / data.file).is_file()]
    cohorts = ((data.name, data.questions[0].read(folder)) for data in found)
    rows = pd.concat(spread(trial, (own for own in cohorts if target_of(own[1]) != "stays")))
    table = rows.pivot_table("value", ["kind", "metric", "cohort"], "model")
    print(table.round(3).to_string(), rows.groupby("model")["seconds"].median(), sep="\n")
    is_slope = table.index.get_level_values("metric") == "calibration_slope"
    table[is_slope] = (table[is_slope] - 1).abs()
    for (kind, metric), own in table.dropna().groupby(level=["kind", "metric"]):
        difference = own["ours"] - own["flaml"]
        better = (difference > 0 if metric == "auroc" else difference < 0).sum()
        print(
            f"{kind} {metric.replace('calibration_slope', 'slope, from 1')}: "
            f"ours {own['ours'].mean():.4f}, FLAML {own['flaml'].mean():.4f}, difference "
            f"{interval(fold_interval(difference, overlap=False), 4, signed=True)}, "
            f"ours better in {better} of {len(own)}"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
