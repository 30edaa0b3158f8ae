"""Running independent tasks on threads or on a Dask cluster.

Every task gets one BLAS thread. That keeps the machine from being oversubscribed, and it makes the
rounding of each result the same whatever the number of workers.
"""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from typing import TypeVar

import joblib
from threadpoolctl import threadpool_limits

from salmonlib.core.errors import InputError

A = TypeVar("A")
R = TypeVar("R")

_n_jobs = ContextVar("n_jobs", default=-1)
_task = threading.local()


@contextmanager
def workers(n_jobs: int | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Set how many cores (-1 for all), or which Dask scheduler, the enclosed work uses."""
    token = _n_jobs.set(n_jobs or _n_jobs.get())
    try:
        with _cluster(scheduler) if scheduler else nullcontext():
            yield
    finally:
        _n_jobs.reset(token)


@contextmanager
def _cluster(scheduler: str) -> Iterator[None]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("A scheduler needs Dask: install salmonlib with its `dask` extra.") from None
    try:
        client = Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler!r}: check its address.") from error
    with client, joblib.parallel_config(backend="dask"), workers(-1):
        yield


def parallel_map(function: Callable[[A], R], items: Iterable[A]) -> list[R]:
    """Apply ``function`` to each item on the current workers, in order. Nested calls run serially."""
    if getattr(_task, "running", False):
        return [function(item) for item in items]
    with threadpool_limits(1):
        tasks = (joblib.delayed(_run)(function, item, os.getpid()) for item in items)
        return list(joblib.Parallel(n_jobs=_n_jobs.get(), prefer="threads", batch_size=1)(tasks))


def _run(function: Callable[[A], R], item: A, parent: int) -> R:
    _task.running = True
    try:
        with nullcontext() if os.getpid() == parent else threadpool_limits(1):
            return function(item)
    finally:
        _task.running = False
