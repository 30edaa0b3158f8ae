"""Getting the registry's files into the cache: from a mirror, their address or their package."""

import errno
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlparse
from urllib.request import url2pathname

import pandas as pd
from filelock import FileLock
from tenacity import retry, retry_if_exception, stop_after_attempt, wait_exponential
from urllib3.exceptions import ProtocolError

from salmonlib.core.errors import InputError, UnavailableError, suggest
from salmonlib.core.paths import cache_folder, using_cache
from salmonlib.data.datasets.cohorts import COHORTS, files_named
from salmonlib.data.registry import DOWNLOADS, registry
from salmonlib.data.tables.files import sha256

#: Seconds to wait for a connection, and then for each piece of a file.
_TIMEOUTS = (4, 30)
_PACKAGE = "PyPI: "
#: The statuses with which a server says that it may answer in a moment.
_BUSY = (408, 429, 500, 502, 503, 504)
#: Every fit asks for the prior's files. So a host that let a connection time out is not tried for this many seconds.
_PAUSE = 300
_paused_until: dict[str, float] = {}


def fetch(name: str, to: Path | None = None) -> Path:
    """Return the local path of a file such as ``scan-b/exprBC.rda``, or of a whole data set's folder.

    A file that is absent or damaged comes from ``SALMONLIB_MIRROR`` if that is set, and else from its
    source. ``to`` names a folder to fill instead of the cache, which can then serve as a mirror.
    Raises ``UnavailableError`` if a file cannot be had.
    """
    cache = cache_folder() / "downloads"
    for entry in files_of(name).itertuples():
        _fetch_file(entry, cache / entry.file)
        if to is not None and not _intact(to / entry.file, entry):
            (to / entry.file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(cache / entry.file, to / entry.file)
    is_cohort = name in COHORTS and name not in DOWNLOADS
    return (to or cache) / (entry.data_set if is_cohort else name)


def files_of(name: str) -> pd.DataFrame:
    """Return the registry's rows for a data set, a named cohort or a file."""
    files = registry().query("data_set != 'bundled'")
    named = files_named(name) if name in COHORTS else [name]
    wanted = files[files["file"].isin(named) | (files["data_set"] == name)]
    if wanted.empty:
        advice = (
            "It is bundled, and needs no download."
            if name == "tcga-brca"
            else suggest(name, [*DOWNLOADS, *COHORTS])
        )
        raise InputError(f"There is no data set {name!r} to fetch. {advice}")
    return wanted


def _intact(path: Path, entry: Any) -> bool:
    return path.is_file() and path.stat().st_size == entry.bytes and sha256(path) == entry.sha256


@using_cache()
def _fetch_file(entry: Any, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{path}.lock"):
        if _intact(path, entry):
            return
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".partial-") as folder:
            partial = Path(folder, path.name)
            try:
                _download(entry, partial)
            except OSError as error:
                if error.errno in (errno.ENOSPC, errno.EDQUOT):
                    raise  # The cache is full, and another source would not help.
                raise _unavailable_error(entry, _cause(error)) from error
            except subprocess.CalledProcessError as error:
                cause = f"`pip download {error.cmd[-1]}` failed (PIP_INDEX_URL tells pip of another index)"
                raise _unavailable_error(entry, cause) from error
            if not _intact(partial, entry):
                raise _unavailable_error(entry, "what arrived does not have the recorded SHA-256")
            partial.replace(path)


def _download(entry: Any, target: Path) -> None:
    mirror = os.environ.get("SALMONLIB_MIRROR")
    is_package = entry.source.startswith(_PACKAGE)
    if mirror:
        try:
            return _from_mirror(mirror, entry.file, target)
        except OSError:
            if not is_package:  # A mirror need not hold packages: pip has its own index, and its own mirrors.
                raise
    if is_package:
        return _from_package(entry.source.removeprefix(_PACKAGE), target)
    return _from_address(entry.source, target)


def _from_mirror(mirror: str, file: str, target: Path) -> None:
    address = urlparse(mirror)
    if address.scheme in ("http", "https"):
        _from_address(f"{mirror.rstrip('/')}/{quote(file)}", target)
    else:
        folder = Path(url2pathname(address.path) if address.scheme == "file" else mirror).expanduser()
        shutil.copyfile(folder / file, target)


def _is_temporary(error: BaseException) -> bool:
    """Say whether a server was there, but was busy or hung up. One that cannot be reached is tried once."""
    if isinstance(error, subprocess.CalledProcessError):
        return b"Collecting" in error.stdout  # pip prints this once the index has answered.
    if (response := getattr(error, "response", None)) is not None:
        return response.status_code in _BUSY
    return any(isinstance(cause, ProtocolError) for cause in error.args)


_retried = retry(
    retry=retry_if_exception(_is_temporary),
    stop=stop_after_attempt(4),
    wait=wait_exponential(0.5),
    reraise=True,
)


@_retried
def _from_address(url: str, target: Path) -> None:
    import pooch
    from requests import ConnectTimeout

    host = urlparse(url).netloc
    if time.monotonic() < _paused_until.get(host, 0):
        raise ConnectTimeout
    with ExitStack() as responses:  # pooch leaves a refused response open
        hooks = {"response": lambda response, **_: responses.enter_context(response)}
        try:
            pooch.HTTPDownloader(timeout=_TIMEOUTS, hooks=hooks)(url, str(target), None)
        except ConnectTimeout:
            _paused_until[host] = time.monotonic() + _PAUSE
            raise


@_retried
def _from_package(requirement: str, target: Path) -> None:
    options = ["--no-deps", "--only-binary", ":all:", "--no-input", "--disable-pip-version-check"]
    options += ["--retries", "1", "--timeout", "10", "--dest", str(target.parent)]
    command = [sys.executable, "-m", "pip", "download", *options, requirement]
    subprocess.run(command, capture_output=True, check=True)


def _cause(error: OSError) -> str:
    """Say why, without the address or path: the message can end up on a published page."""
    place = "the mirror in SALMONLIB_MIRROR" if os.environ.get("SALMONLIB_MIRROR") else "its source"
    if (response := getattr(error, "response", None)) is not None:
        return f"{place} answered with status {response.status_code}"
    if isinstance(error, FileNotFoundError):
        return f"{place} does not hold it"
    if _is_temporary(error):
        return f"{place} kept dropping the connection"
    return error.strerror or f"{place} cannot be reached"


def _unavailable_error(entry: Any, cause: str) -> UnavailableError:
    return UnavailableError(
        f"Could not get {entry.file}: {cause}. With a network, run `salmonlib fetch {entry.data_set}`. "
        "Without one, set SALMONLIB_MIRROR to a folder made elsewhere by `salmonlib fetch --to DIR`."
    )
