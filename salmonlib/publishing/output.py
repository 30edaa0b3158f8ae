"""The output folder. New files replace the old only when all of them are ready, and others' files stay.

Its hidden folder holds a lock, a manifest of the files written with their hashes, and the work in
progress. Work that is complete is renamed ``ready`` before any file moves, so if the process is killed
during the moves, the next command finishes them.
"""

import itertools
import json
import shutil
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from salmonlib.core.cache import digest
from salmonlib.core.errors import InputError, some

HIDDEN = ".salmonlib"


@contextmanager
def replacing(
    out: Path, command: str, report: Callable[[str], None], expected: Iterable[str] = ()
) -> Iterator[Path]:
    """Yield an empty folder, whose files replace what ``command`` last wrote in ``out`` if all goes well.

    ``expected`` names files that will be written, so that one which is in the way is found before the work.
    """
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Give a folder to write in.")
    state = out / HIDDEN / command
    state.mkdir(parents=True, exist_ok=True)
    with _locked(out, report):
        _move_in(out, state, report)
        _refuse_clashes(out, state, expected)
        work = state / "work"
        shutil.rmtree(work, ignore_errors=True)
        (work / "files").mkdir(parents=True)
        try:
            with _noticing_interrupts():
                yield work / "files"
            files = filter(Path.is_file, (work / "files").rglob("*"))
            manifest = {path.relative_to(work / "files").as_posix(): digest([path]) for path in files}
            _refuse_clashes(out, state, manifest)
            # An edited file stays on the list, so that a later command can keep it aside to write its own.
            manifest |= {
                name: written_as
                for name, written_as in _manifest(state).items()
                if name not in manifest and (out / name).is_file() and digest([out / name]) != written_as
            }
            (work / "manifest.json").write_text(json.dumps(manifest, indent=0), encoding="utf-8")
            with _on_interrupt(signal.SIG_IGN):
                shutil.rmtree(state / "ready", ignore_errors=True)
                work.rename(state / "ready")
                _move_in(out, state, report)
        finally:
            shutil.rmtree(work, ignore_errors=True)


def written(out: Path, command: str) -> set[str]:
    """Return the relative paths of the files that ``command`` last wrote in ``out``."""
    return set(_manifest(out / HIDDEN / command))


def write(path: Path, content: str | bytes) -> None:
    """Write a file, and make its folder."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)


@contextmanager
def _locked(out: Path, report: Callable[[str], None]) -> Iterator[None]:
    lock = FileLock(out / HIDDEN / "lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        report(f"Waiting for another command that is writing in {out}")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _noticing_interrupts() -> Iterator[None]:
    """End in `KeyboardInterrupt` after Ctrl-C, even if a finaliser or a library's bare `except` swallowed it."""
    interrupted = threading.Event()

    def interrupt(*_: object) -> None:
        interrupted.set()
        raise KeyboardInterrupt

    def report_unraisable(failure: Any) -> None:
        if failure.exc_type is not KeyboardInterrupt:
            usual_report(failure)

    usual_report, sys.unraisablehook = sys.unraisablehook, report_unraisable
    try:
        with _on_interrupt(interrupt):
            yield
    finally:
        sys.unraisablehook = usual_report
        if interrupted.is_set():
            raise KeyboardInterrupt


@contextmanager
def _on_interrupt(action: Any) -> Iterator[None]:
    """Replace the handling of Ctrl-C and SIGTERM, unless they are ignored. Only the main thread gets them."""
    handlers = {}
    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGINT, signal.SIGTERM):
            if signal.getsignal(number) != signal.SIG_IGN:
                handlers[number] = signal.signal(number, action)
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _manifest(folder: Path) -> dict[str, str]:
    """Read a manifest. A missing or damaged one claims no file, and none can claim one elsewhere."""
    try:
        listed = dict(json.loads((folder / "manifest.json").read_bytes()))
    except FileNotFoundError, NotADirectoryError, ValueError, TypeError:
        return {}
    return {
        name: each for name, each in listed.items() if not (Path(name).anchor or ".." in Path(name).parts)
    }


def _refuse_clashes(out: Path, state: Path, names: Iterable[str]) -> None:
    ours = _manifest(state)
    clashes = {
        name for name in names if (out / name).is_dir() or (name not in ours and (out / name).exists())
    }
    clashes |= {p.as_posix() for name in names for p in Path(name).parents if (out / p).is_file()}
    if clashes:
        raise InputError(
            f"{out} already holds {some(sorted(clashes))}, which `salmonlib {state.name}` did not write "
            "and will not replace. Move them, or choose another folder."
        )


def _move_in(out: Path, state: Path, report: Callable[[str], None]) -> None:
    """Move the ready files to their places. Repeating this after an interruption completes it."""
    ready = state / "ready"
    old, new = _manifest(state), _manifest(ready)
    if not new:
        return
    moving = [name for name in new if (ready / "files" / name).exists()]
    stale = sorted(old.keys() - new.keys())
    present = [name for name in (*moving, *stale) if (out / name).is_file()]
    edited = {name for name in present if digest([out / name]) != old.get(name)}
    for name in edited & {*moving}:
        path = out / name
        names = (path.with_stem(f"{path.stem}.edited-{n}") for n in itertools.count(1))
        kept = path.rename(next(each for each in names if not each.exists()))
        report(f"{name} had been edited, and is kept as {kept.name}")
    for name in moving:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (ready / "files" / name).replace(out / name)
    for name in stale:
        if name not in edited and not (out / name).is_dir():
            (out / name).unlink(missing_ok=True)
            with suppress(OSError):  # A folder that holds anything else stays.
                for folder in Path(name).parents[:-1]:
                    (out / folder).rmdir()
    (ready / "manifest.json").replace(state / "manifest.json")
    shutil.rmtree(ready)
