import os
import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import pytest
import yaml
from nbformat.v4 import new_code_cell, new_markdown_cell
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_info

from replication.errors import Refusal
from replication.evaluation import parallel
from replication.evaluation.parallel import SCHEDULER, spread

pytestmark = pytest.mark.slow


def start(workers, **options):
    distributed = pytest.importorskip("distributed", reason="needs the `cluster` extra")
    return distributed.LocalCluster(
        n_workers=workers, host="127.0.0.1", dashboard_address="127.0.0.1:0", **options
    )


@pytest.fixture(scope="module")
def cluster():
    with start(2, threads_per_worker=2, scheduler_kwargs={"allowed_failures": 1}) as cluster:
        yield cluster


@pytest.fixture
def on_cluster(cluster, monkeypatch):
    def run(function, tasks):
        with monkeypatch.context() as patch:
            patch.setenv(SCHEDULER, cluster.scheduler_address)
            return spread(function, tasks)

    return run


def test_results_are_the_same_also_when_a_worker_dies(on_cluster, tmp_path):
    X = np.random.default_rng(0).normal(size=(5000, 30))
    here, died = os.getpid(), tmp_path / "died"

    def fit(X, seed, fatal):
        if fatal and os.getpid() != here and not died.exists():
            died.touch()
            os._exit(1)
        y = X[:, seed] + np.random.default_rng(seed).normal(size=len(X)) > 0
        return LogisticRegression().fit(X, y).coef_

    expected = spread(fit, [(X, seed, False) for seed in range(12)])
    np.testing.assert_array_equal(on_cluster(fit, ((X, s, False) for s in range(12))), expected)
    np.testing.assert_array_equal(on_cluster(fit, ((X, s, s == 5) for s in range(12))), expected)
    assert died.exists()


def test_a_task_stays_on_one_thread_of_its_worker(on_cluster, cluster):
    address = cluster.scheduler_address

    def look():
        os.environ[SCHEDULER] = address
        inner = spread(lambda: (os.getpid(), threading.get_ident()), [(), ()])
        threads = {pool["num_threads"] for pool in threadpool_info()}
        return os.getpid(), set(inner) == {(os.getpid(), threading.get_ident())}, threads

    for process, nested_in_place, threads in on_cluster(look, [()] * 4):
        assert (process != os.getpid(), nested_in_place, threads) == (True, True, {1})


def test_a_refusal_comes_back_as_itself(on_cluster):
    def refuse():
        raise Refusal("Too few events.")

    with pytest.raises(Refusal, match="Too few events"):
        on_cluster(refuse, [()])


def test_a_task_that_kills_every_worker_is_refused(on_cluster):
    with pytest.raises(Refusal, match="killed every worker"):
        on_cluster(lambda: os._exit(1), [()])


def test_a_cluster_that_is_empty_or_gone_is_refused(monkeypatch):
    monkeypatch.setattr(parallel, "PATIENCE_SECONDS", 0.5)
    with start(0) as empty:
        monkeypatch.setenv(SCHEDULER, empty.scheduler_address)
        with pytest.raises(Refusal, match="has no worker"):
            spread(abs, [(1,)])
    with pytest.raises(Refusal, match="No Dask scheduler answers"):
        spread(abs, [(1,)])


def test_a_scheduler_that_stops_midway_is_refused(monkeypatch):
    monkeypatch.setattr(parallel, "PATIENCE_SECONDS", 1)
    with start(1, processes=False, protocol="tcp://") as cluster:
        monkeypatch.setenv(SCHEDULER, cluster.scheduler_address)

        def tasks():
            yield (1,)
            cluster.close()
            yield (2,)

        with pytest.raises(Refusal, match="stopped"):
            spread(abs, tasks())


def test_without_dask_the_refusal_names_the_extra(monkeypatch):
    monkeypatch.setenv(SCHEDULER, "unused")
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(Refusal, match=r"\[cluster\]"):
        spread(abs, [(1,)])


ANALYSIS = """
import replication as rp
from replication.studies.lumbar import STUDY

report = STUDY.open(data, mapping)
models = {"logistic": rp.models.spline_logistic(), "xgboost": rp.models.boosted_trees([2], 0.3)}
predictions = rp.validate(models, report.cohort, rp.k_folds(report.cohort, 3)).predictions
report.record(rp.score(predictions, "auroc"), "recommended")
report.save(out, recommended=predictions)
"""


def test_a_run_on_the_cluster_predicts_as_one_here(
    cluster, command_with, patients, mapping, tmp_path
):
    files = {"data": tmp_path / "export.csv", "mapping": tmp_path / "mapping.yml"}
    patients.to_csv(files["data"], index=False)
    files["mapping"].write_text(yaml.dump(mapping))
    parameters = new_code_cell("data = mapping = out = None", metadata={"tags": ["parameters"]})
    cells = [new_markdown_cell("# Title"), parameters, new_code_cell(ANALYSIS)]
    command = command_with("lumbar", cells)
    options = files | {"out": tmp_path / "there", "scheduler": cluster.scheduler_address}

    before = cluster.scheduler.n_tasks
    arguments = [f"--{name}={value}" for name, value in options.items()]
    subprocess.run([*command, "run", "lumbar", *arguments], check=True)
    assert cluster.scheduler.n_tasks >= before + 6

    exec(ANALYSIS, files | {"out": tmp_path / "here"})
    here, there = (
        pd.read_parquet(tmp_path / folder / "predictions-recommended.parquet")
        for folder in ("here", "there/private/lumbar")
    )
    pd.testing.assert_frame_equal(here, there, check_exact=True)


@pytest.mark.parametrize("where", ["cores", "cluster"])
def test_results_come_before_a_later_task_fails(where, cluster, monkeypatch):
    if where == "cluster":
        monkeypatch.setenv(SCHEDULER, cluster.scheduler_address)

    def halved(number):
        if number == 99:
            raise ValueError("the last")
        return number / 2

    saved = []
    with pytest.raises(ValueError, match="the last"):
        saved.extend(parallel.as_finished(halved, ((number,) for number in range(100))))
    assert saved
    assert set(saved) <= {number / 2 for number in range(99)}
