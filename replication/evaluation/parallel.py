"""The one place where work is spread over cores."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from joblib import Parallel, delayed, parallel_config
from threadpoolctl import threadpool_limits

Result = TypeVar("Result")


def spread(function: Callable[..., Result], tasks: Iterable[tuple[Any, ...]]) -> list[Result]:
    """`function(*task)` for each task, in order, on every core that joblib may use."""
    return Parallel(n_jobs=-1, max_nbytes=None)(
        delayed(_on_one_thread)(function, task) for task in tasks
    )


def _on_one_thread(function: Callable[..., Result], task: tuple[Any, ...]) -> Result:
    # Sums then add up in the same order, so results do not depend on the number of cores.
    with threadpool_limits(1), parallel_config(backend="sequential"):
        return function(*task)
