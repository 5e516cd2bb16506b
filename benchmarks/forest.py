"""The survival forest at its defaults, beside randomForestSRC and scikit-survival.

All have 100 trees and the same number of candidate variables, and the peers have leaves of 3.
Give the folder of open data to add the real cohorts.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score

import replication as rp
from benchmarks.peers import in_r, timed
from replication.extracts.stays import NOT_YET
from replication.models import Design, SurvivalForest
from replication.models.survival_forest import concordance
from replication.studies.nicu import STUDY
from replication.studies.open_data import open_data_sets

# Both peers average Kaplan-Meier leaves too, so the area under their curves is their expected days.
RANDOM_FOREST_SRC = """
suppressMessages(library(randomForestSRC))
seconds <- cpu({{
  fit <- rfsrc(Surv(days, event) ~ ., train, ntree = 100, mtry = {candidates}, nodesize = 3,
               nsplit = 10, samptype = "swr", perf.type = "none", seed = -1)
  curves <- predict(fit, test[, !names(test) %in% c("days", "event")], perf.type = "none")
}})
times <- curves$time.interest
days <- as.vector(times[1] + curves$survival[, -length(times)] %*% diff(times))
result <- list(seconds = seconds, days = days)
"""
# A name, the rows to train on and to test on, and the number of candidate variables.
Trial = tuple[str, pd.DataFrame, pd.DataFrame, int]


def stays(n: int, seed: int, censored: bool = False) -> pd.DataFrame:
    """Skewed stays from 40 numbers and 40 flags, of which 8 matter."""
    rng = np.random.default_rng(seed)
    x = np.c_[rng.normal(size=(n, 40)), rng.random((n, 40)) < 0.2]
    log_days = (
        2.3 + 0.6 * x[:, 0] + 0.3 * np.abs(x[:, 1]) + 0.4 * x[:, 2] * x[:, 40] + 0.2 * x[:, 3]
    )
    log_days += 0.5 * x[:, 41] - 0.4 * x[:, 42] * (x[:, 4] > 0)
    days = np.ceil(np.exp(log_days + 0.45 * rng.normal(size=n)))
    follow_up = np.ceil(rng.exponential(60, n)) if censored else days
    return _table(x, np.minimum(days, follow_up), days <= follow_up)


def dense_stays(n: int, seed: int, noise: float) -> pd.DataFrame:
    """Stays from 16 correlated numbers, each of which matters a little."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, 16)) + 0.5 * rng.normal(size=(n, 1))
    days = np.ceil(np.exp(2 + 0.05 * x.sum(axis=1) + noise * rng.normal(size=n)))
    return _table(x, days, np.ones(n))


def _table(x: Any, days: Any, ended: Any) -> pd.DataFrame:
    return pd.DataFrame(x).add_prefix("x").assign(days=days, event=np.asarray(ended, int))


def simulated() -> Iterator[Trial]:
    test = stays(924, 100)
    for seed in range(2):
        yield "8 of 80 matter", stays(3700, seed), test, 9
        for name, noise in {"all 16 matter": 0.3, "all 16 matter, noisy": 0.8}.items():
            yield name, dense_stays(1500, seed, noise), dense_stays(2000, 100, noise), 4
    yield "8 of 80 matter, censored", stays(3700, 0, censored=True), test, 9


def real(folder: Path) -> Iterator[Trial]:
    """Each whole stay from its first day, in five folds. Only stays that ended are tested."""
    for data in (own for own in open_data_sets().values() if own.study == STUDY.name):
        cohort = STUDY.read(folder / data.file, data.mapping)
        x = Design(sparse_above=np.inf).fit_transform(cohort.X)
        # randomForestSRC takes no stay of zero days.
        table = _table(x, cohort.y.to_numpy() + 1, cohort.ending != NOT_YET)
        for train, test in rp.k_folds(cohort, 5):
            ended = table.iloc[test].query("event == 1")
            yield data.name, table.iloc[train], ended, int(np.ceil(np.sqrt(x.shape[1])))


def ours(train: pd.DataFrame, test: pd.DataFrame, candidates: int, **settings: Any) -> Any:
    forest = SurvivalForest(100, candidates, random_state=0, **settings)
    X, new = train.filter(like="x"), test.filter(like="x")
    return timed(lambda: forest.fit(X, train["days"], train["event"]).predict(new))


def random_forest_src(train: pd.DataFrame, test: pd.DataFrame, candidates: int) -> Any:
    result = in_r(RANDOM_FOREST_SRC.format(candidates=candidates), train=train, test=test)
    return result["seconds"], result["days"]


def scikit_survival(train: pd.DataFrame, test: pd.DataFrame, candidates: int) -> Any:
    from sksurv.ensemble import RandomSurvivalForest
    from sksurv.util import Surv

    forest = RandomSurvivalForest(100, max_features=candidates, min_samples_leaf=3, random_state=0)
    X, y = train.filter(like="x"), Surv.from_arrays(train["event"] == 1, train["days"])
    seconds, curves = timed(
        lambda: forest.fit(X, y).predict_survival_function(test[X.columns], return_array=True)
    )
    return seconds, forest.unique_times_[0] + curves[:, :-1] @ np.diff(forest.unique_times_)


def measure(trials: list[Trial], forests: dict[str, Any]) -> pd.DataFrame:
    ours(*trials[0][1:])  # Compiles, or loads the compiled code.
    rows = []
    for name, train, test, candidates in trials:
        for forest, run in forests.items():
            seconds, days = run(train, test, candidates)
            scores = r2_score(test["days"], days), concordance(test["days"], test["event"], days)
            rows.append((name, forest, seconds, *scores))
    found = pd.DataFrame(rows, columns=["data", "forest", "seconds", "R²", "C"])
    return found.groupby(["data", "forest"], sort=False).mean()


if __name__ == "__main__":
    trials = [*simulated(), *(trial for folder in sys.argv[1:] for trial in real(Path(folder)))]
    forests = {run.__name__: run for run in (ours, random_forest_src, scikit_survival)}
    print(measure(trials, forests).round(3).to_string())
