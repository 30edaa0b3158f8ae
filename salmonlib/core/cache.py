"""A disk cache that several processes can share, keyed by data, parameters and code."""

import functools
import hashlib
import pickle
import sys
import zlib
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

import joblib
from filelock import FileLock

from salmonlib.core.paths import PACKAGE, cache_folder

T = TypeVar("T")

_PRESENTATION = {"plots", "publishing", "cli", "_assets"}
_LIBRARIES = ("numpy", "pandas", "scipy", "scikit-learn", "scikit-survival", "torch", "gseapy", "optuna")


@functools.cache
def code_version() -> str:
    """Hash everything that computes: this package's source and its numerical libraries' versions."""
    digest = hashlib.sha256(repr([sys.version_info[:2], *map(version, _LIBRARIES)]).encode())
    for path in sorted(PACKAGE.rglob("*.py")):
        if path.relative_to(PACKAGE).parts[0] not in _PRESENTATION:
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


class Cache:
    """Computes each value once, however many notebooks or builds ask for it at the same time."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = (folder or cache_folder() / "stages") / code_version()

    def get(self, name: str, key: object, compute: Callable[[], T]) -> T:
        """Return the stored value for ``name`` and ``key``; a missing or damaged one is computed."""
        self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        path = self.folder / f"{name}-{joblib.hash(_canonical(key), hash_name='sha1')}"
        with FileLock(path.with_suffix(".lock")):
            stored = path.read_bytes() if path.exists() else b""
            if stored[4:] and stored[:4] == _checksum(stored[4:]):
                return pickle.loads(stored[4:])
            value = compute()
            payload = pickle.dumps(value, protocol=pickle.HIGHEST_PROTOCOL)
            partial = path.with_suffix(".partial")
            partial.write_bytes(_checksum(payload) + payload)
            partial.replace(path)
            return value


def _checksum(payload: bytes) -> bytes:
    return zlib.crc32(payload).to_bytes(4)


def _canonical(key: object) -> object:
    """Copy containers, because a pickle's bytes, and so its hash, depend on which of them are shared."""
    if hasattr(key, "get_params"):
        return [type(key).__name__, _canonical(key.get_params(deep=False))]
    if isinstance(key, dict):
        return [[name, _canonical(value)] for name, value in key.items()]
    if isinstance(key, list | tuple):
        return [_canonical(item) for item in key]
    return key
