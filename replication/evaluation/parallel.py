"""The one place where work is spread over cores, or over a Dask cluster."""

import os
import pickle
import sys
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from functools import lru_cache
from importlib import import_module
from typing import Any
from uuid import uuid4

from joblib import Parallel, delayed, effective_n_jobs, parallel_config
from threadpoolctl import ThreadpoolController, threadpool_limits

from replication.errors import Refusal
from replication.garbage import collect_seldom

# An environment variable, so that it reaches the notebooks' kernels.
SCHEDULER = "REPLICATION_SCHEDULER"
PATIENCE_SECONDS = 30.0

_in_task = ContextVar("in_task", default=False)
_loading: list[Iterator[None]] = []


def spread[Result](
    function: Callable[..., Result], tasks: Iterable[tuple[Any, ...]]
) -> list[Result]:
    """`function(*task)` for each task, in order: on the cluster if one is named, else on cores."""
    if (address := os.environ.get(SCHEDULER)) and not _in_task.get():
        results = dict(_on_cluster(address, function, tasks))
        return [results[position] for position in sorted(results)]
    return Parallel(n_jobs=-1, max_nbytes=None)(
        delayed(_on_one_thread)(function, task) for task in tasks
    )


def as_finished[Result](
    function: Callable[..., Result], tasks: Iterable[tuple[Any, ...]]
) -> Iterator[Result]:
    """As `spread`, but each result comes as soon as it is ready, so that it can be saved."""
    if (address := os.environ.get(SCHEDULER)) and not _in_task.get():
        return (result for _, result in _on_cluster(address, function, tasks))
    return Parallel(n_jobs=-1, max_nbytes=None, batch_size=1, return_as="generator_unordered")(
        delayed(_on_one_thread)(function, task) for task in tasks
    )


def start_workers(*modules: str) -> None:
    """Has the cores' workers load these modules, once, while this process gets on with its work."""
    if not (_loading or os.environ.get(SCHEDULER)) and (cores := effective_n_jobs(-1)) > 1:
        # Dropping the results unread would stop the workers.
        _loading.append(as_finished(_load, [modules] * cores))


def _load(*modules: str) -> None:
    collect_seldom()
    for module in modules:
        import_module(module)


def _on_one_thread[Result](function: Callable[..., Result], task: tuple[Any, ...]) -> Result:
    # Sums then add up in the same order, so results do not depend on the number of cores.
    with _thread_pools(len(sys.modules)).limit(limits=1), parallel_config(backend="sequential"):
        return function(*task)


@lru_cache(maxsize=1)
def _thread_pools(modules_loaded: int) -> ThreadpoolController:
    """Finding them takes longer than a small task, and only an import can add one."""
    return ThreadpoolController()


def _on_worker(job: bytes) -> Any:
    function, task = pickle.loads(job)
    # Never lifted: a worker's threads share one BLAS, and the first to finish would free the rest.
    threadpool_limits(1)
    token = _in_task.set(True)
    try:
        return _on_one_thread(function, task)
    finally:
        _in_task.reset(token)


def _on_cluster[Result](
    address: str, function: Callable[..., Result], tasks: Iterable[tuple[Any, ...]]
) -> Iterator[tuple[int, Result]]:
    """Each job carries its own data, so the scheduler can rerun it when its worker dies.

    Dask's client is used directly: joblib's backend for it does not report a job that the
    scheduler gives up on.
    """
    try:
        import cloudpickle
        import distributed
    except ImportError:
        raise Refusal("A cluster needs Dask: in a clone, run pip install '.[cluster]'.") from None
    try:
        client = distributed.Client(address, timeout=PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise Refusal(
            f"No Dask scheduler answers at {address}: {error}. Check the address, or run without it."
        ) from None

    running: dict[distributed.Future, int] = {}

    def collect(down_to: int) -> Iterator[tuple[int, Result]]:
        while len(running) > down_to:
            try:
                distributed.wait(list(running), timeout=1, return_when="FIRST_COMPLETED")
            except TimeoutError:
                _threads(client, address)
            for future in [future for future in running if future.done()]:
                yield running.pop(future), future.result()

    with client, client.as_current():
        # Only a few jobs wait at a time, because each holds a copy of its patients.
        waiting = 2 * _threads(client, address)
        try:
            for position, task in enumerate(tasks):
                # Arrays that Dask sends itself arrive unaligned, which changes a sum's last bit.
                job = cloudpickle.dumps((function, task))
                running[client.submit(_on_worker, job, key=f"replication-{uuid4().hex}")] = position
                yield from collect(waiting)
            yield from collect(0)
        except distributed.KilledWorker:
            raise Refusal(
                "One task killed every worker that tried it, most often for lack of memory. "
                "Give the workers more, or use fewer rows."
            ) from None
        except distributed.CancelledError:
            raise Refusal(f"The scheduler at {address} stopped. Restart it and rerun.") from None


def _threads(client: Any, address: str) -> int:
    try:
        client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
        return sum(client.nthreads().values())
    except OSError:
        raise Refusal(
            f"The cluster at {address} has no worker, or has stopped. Start one and rerun."
        ) from None
