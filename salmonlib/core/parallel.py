"""Running independent tasks on threads or on a Dask cluster.

Every task gets one BLAS and OpenMP thread. That keeps the machine from being oversubscribed, and it makes the
rounding of each result the same whatever the number of workers.
"""

import pickle
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache, partial
from typing import Any

import joblib
from threadpoolctl import ThreadpoolController, threadpool_limits

from salmonlib.core.errors import InputError

_usual: list[Any] = [-1, None]
_settings: ContextVar[tuple[int, str | None]] = ContextVar("settings")
_inside_task = ContextVar("inside_task", default=False)


def use_workers(n_jobs: int, scheduler: str | None) -> None:
    """Set the workers for the whole process, as a notebook's set-up does."""
    _usual[:] = n_jobs, scheduler


@contextmanager
def workers(n_jobs: int | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Set how many cores (-1 for all), or which Dask scheduler, the enclosed work uses. None keeps a setting."""
    outer_jobs, outer_scheduler = _settings.get(_usual)
    token = _settings.set((n_jobs or outer_jobs, scheduler or outer_scheduler))
    try:
        yield
    finally:
        _settings.reset(token)


def parallel_map[A, R](function: Callable[[A], R], items: Iterable[A]) -> list[R]:
    """Apply a function to each item, on the workers that run the folds. Nested calls run serially.

    Parameters
    ----------
    function : callable
        It takes one item.
    items : iterable

    Returns
    -------
    list
        The results, in the order of the items.

    Examples
    --------
    >>> sl.parallel_map(lambda name: cohort.layers[name].shape[0], ["mrna", "mirna"])
    [767, 767]
    """
    if _inside_task.get():
        return [function(item) for item in items]
    n_jobs, scheduler = _settings.get(_usual)
    pools = _thread_pools(len(sys.modules))
    openmp = pools.select(user_api="openmp")

    def task(item: A) -> R:
        with openmp.limit(limits=1):  # OpenMP's limit, which torch follows, is each thread's own.
            return _run(function, item)

    with pools.limit(limits=1):
        if scheduler:
            return _on_cluster(scheduler, function, items)
        if len(items := list(items)) < 2 or (threads := core_count(n_jobs)) == 1:
            return list(map(task, items))
        pool = ThreadPoolExecutor(threads)
        try:
            return list(pool.map(task, items))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)  # After Ctrl-C or an error, no more tasks start.


@lru_cache(maxsize=1)
def _thread_pools(modules: int) -> ThreadpoolController:
    """Search the loaded libraries, which is slow, only when an import may have added one."""
    return ThreadpoolController()


@lru_cache
def core_count(n_jobs: int) -> int:
    """Count as joblib does: -1 is every core, and -2 all but one."""
    return n_jobs if n_jobs > 0 else max(joblib.cpu_count() + 1 + n_jobs, 1)


def thread_map[A, R](function: Callable[[A], R], items: Iterable[A]) -> list[R]:
    """Apply a function to each item on this machine's threads, never on a cluster: for files or short steps."""
    n_jobs, _ = _settings.get(_usual)
    token = _settings.set((n_jobs, None))
    try:
        return parallel_map(function, items)
    finally:
        _settings.reset(token)


def _run[A, R](function: Callable[[A], R], item: A) -> R:
    token = _inside_task.set(True)
    try:
        return function(item)
    finally:
        _inside_task.reset(token)


def connect(scheduler: str) -> Any:
    """Return a Dask client of the scheduler at this address."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError("A scheduler needs Dask: install salmonlib with its `dask` extra.") from None
    try:
        return Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler!r}: check its address.") from error


def _on_cluster[A, R](scheduler: str, function: Callable[[A], R], items: Iterable[A]) -> list[R]:
    """Send the data inside the tasks, so that the scheduler can repeat those of a worker that dies.

    joblib's Dask backend scatters arrays instead, and those are lost with their worker.
    """
    from cloudpickle import dumps

    with connect(scheduler) as client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        shared = client.submit(partial(bytes, dumps(function)), pure=False)
        return client.gather(
            [client.submit(_run_remotely, shared, dumps(item), pure=False) for item in items]
        )


def _run_remotely(function: bytes, item: bytes) -> Any:
    # Unpickling may load a BLAS library, so it comes before the limit, which then stays on this worker.
    task = pickle.loads(function), pickle.loads(item)
    threadpool_limits(1)
    return _run(*task)
