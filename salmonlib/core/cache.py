"""A disk cache that several processes can share, keyed by data, parameters and code."""

import functools
import hashlib
import inspect
import os
import pickle
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from importlib.metadata import distributions
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from filelock import FileLock
from xxhash import xxh3_64

from salmonlib.core.cache_keys import COMPUTING, cache_key
from salmonlib.core.paths import PACKAGE, asset, cache_folder, using_cache

#: The libraries whose versions can move a result. scikit-survival may be absent.
LIBRARIES = (
    "gseapy",
    "imbalanced-learn",
    "lifelines",
    "numba",
    "numpy",
    "optuna",
    "pandas",
    "scikit-learn",
    "scikit-survival",
    "scipy",
    "torch",
)
#: How `pickle` fails on a lambda, a class that is defined inside a function, or an open file.
_UNSTORABLE = (pickle.PicklingError, AttributeError, TypeError, RecursionError)
_ABSENT = object()
_DAY = 24 * 3600


def digest(paths: Iterable[Path], *facts: object) -> str:
    """Hash the names and contents of the files among ``paths``, with any other facts."""
    total = hashlib.sha256(repr(facts).encode())
    for path in sorted(filter(Path.is_file, paths)):
        total.update(path.name.encode() + path.read_bytes())
    return total.hexdigest()[:16]


def installed_version(package: str) -> str | None:
    """Return a package's version, or None if it is absent."""
    return next((found.version for found in distributions(name=package)), None)


@functools.cache
def code_version() -> str:
    """Hash everything that computes: the source, the bundled data and the numerical libraries' versions."""
    source = [path for layer in COMPUTING for path in (PACKAGE / layer).rglob("*.py")]
    data = [p for p in asset("data").rglob("*") if p.suffix not in (".md", ".py", ".pyc")]
    return digest(source + data, sys.version_info[:2], *map(installed_version, LIBRARIES))


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Return `numba.njit` with these options, keeping the machine code on disk where that is possible."""
    from numba import njit

    def decorate(function: Callable[..., Any]) -> Any:
        try:
            return njit(cache=True, **options)(function)
        except RuntimeError:  # numba can write neither beside the source nor in the home folder.
            return njit(**options)(function)

    return decorate


class Cache:
    """Computes each value once, however many notebooks or builds ask for it at the same time."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = (folder or cache_folder() / "stages") / code_version()

    def get[T](self, name: str, key: object, compute: Callable[[], T]) -> T:
        """Return the stored value for ``name`` and ``key``; a missing or damaged one is computed.

        So is one that cannot be pickled, every time.
        """
        with self._locked(name, key) as path:
            value = _read(path, _ABSENT)
            if value is _ABSENT:
                value = compute()
                try:
                    _write(path, value)
                except _UNSTORABLE:
                    path.with_suffix(".partial").unlink()
            return value

    def load(self, name: str, key: object) -> Any:
        """Return the stored value, or None if it is missing or damaged."""
        with self._locked(name, key) as path:
            return _read(path, None)

    def store(self, name: str, key: object, value: object) -> None:
        """Keep a value, in place of any other."""
        with self._locked(name, key) as path:
            _write(path, value)

    def prune(self, keep: int = 2) -> None:
        """Delete what other versions of the code left, but for the latest few and any used within a day."""
        others = [p for p in self.folder.parent.glob("[0-9a-f]" * 16) if p != self.folder]
        used = {path: path.stat().st_mtime for path in others if path.is_dir()}
        for path in sorted(used, key=used.__getitem__, reverse=True)[keep:]:
            if time.time() - used[path] > _DAY:
                shutil.rmtree(path, ignore_errors=True)

    @contextmanager
    def _locked(self, name: str, key: object) -> Iterator[Path]:
        path = self.folder / f"{name}-{cache_key(key)}"
        with ExitStack() as held:
            with using_cache():
                self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
                os.utime(self.folder)  # Marks this version as in use, for `prune`.
                held.enter_context(FileLock(path.with_suffix(".lock")))
            yield path


_in_use: Cache | None = None


def use_cache(on: bool = True) -> None:
    """Let `fit` and `cross_validate` recall results that were computed before, in any process.

    A result is recalled only if the data, the model's settings and the code that computes it are all the
    same, a class of your own included. Files that such a class reads by itself are not watched. The cache
    holds patients' data. It is in your user cache folder, or where ``SALMONLIB_CACHE`` says.

    Parameters
    ----------
    on : bool
        False turns it off again, as it is at the start.

    Returns
    -------
    None

    Examples
    --------
    >>> sl.use_cache()
    >>> first = sl.cross_validate(sl.ClinicalCox(), cohort)
    >>> recalled = sl.cross_validate(sl.ClinicalCox(), cohort)
    >>> sl.use_cache(False)
    """
    global _in_use
    _in_use = Cache() if on else None


def cache_in_use(given: Cache | None = None) -> Cache | None:
    """Return the cache that was given, or else the one that `use_cache` turned on, if any."""
    return given or _in_use


def recalled[T](name: str, key: object, compute: Callable[[], T], cache: Cache | None = None) -> T:
    """Return ``compute()``, through the `cache_in_use` if there is one.

    ``key`` holds everything that the result depends on: cohorts, models, functions and plain values.
    """
    cache = cache_in_use(cache)
    if cache is None:
        return compute()
    try:
        key = cache_key(key)
    except _UNSTORABLE:
        return compute()
    return cache.get(name, key, compute)


def cached[**P, T](function: Callable[P, T]) -> Callable[P, T]:
    """Let a slow function of your own recall its results while the cache is on. Use it as a decorator.

    Parameters
    ----------
    function : callable
        Its result must follow from its code and its arguments alone.

    Returns
    -------
    callable
        It takes the same arguments. With the cache off, it computes every time.

    Examples
    --------
    >>> @sl.cached
    ... def events(cohort):
    ...     return int(cohort.event.sum())
    >>> events(cohort)
    101
    """

    @functools.wraps(function)
    def recalling(*args: P.args, **kwargs: P.kwargs) -> T:
        call = inspect.signature(function).bind(*args, **kwargs)
        call.apply_defaults()
        return recalled(function.__name__, [function, call.arguments], lambda: function(*args, **kwargs))

    return recalling


@using_cache()
def _read(path: Path, default: object) -> Any:
    stored = memoryview(path.read_bytes() if path.exists() else b"")
    payload = stored[:-8]
    return pickle.loads(payload) if payload and stored[-8:] == xxh3_64(payload).digest() else default


@using_cache()
def _write(path: Path, value: object) -> None:
    """Write the pickle and then its checksum. Large arrays go straight to the file, without a copy."""
    partial, checksum = path.with_suffix(".partial"), xxh3_64()

    def write(chunk: bytes) -> None:
        checksum.update(raw := pickle.PickleBuffer(chunk).raw())
        file.write(raw)

    with partial.open("wb") as file:
        pickle.dump(value, SimpleNamespace(write=write), pickle.HIGHEST_PROTOCOL)
        file.write(checksum.digest())
    partial.replace(path)
