"""Executed chapters, kept under their notebook, code, data and the parameters that they really read."""

import dataclasses
import functools
import os
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

from salmonlib.core.cache import Cache, digest
from salmonlib.core.paths import PACKAGE
from salmonlib.publishing.job import Executed, Job
from salmonlib.publishing.settings import EXECUTION


def recall(job: Job) -> Executed | None:
    """Return an earlier execution of this job, if nothing that it depended on has changed."""
    cache = Cache()
    for reads in cache.load("chapter-reads", _key(job)) or ():
        if done := cache.load(f"chapter-{job.name}", _key(job, reads)):
            return dataclasses.replace(done, cached=True)
    return None


def remember(job: Job, done: Executed) -> None:
    """Keep an execution, unless it lacked a download or read files that cannot be listed from here."""
    folders_or_studies = [p for p in _paths(job, done.reads) if p.is_dir() or p.suffix in (".yml", ".yaml")]
    if not done.unavailable and not folders_or_studies:
        cache = Cache()
        cache.update(f"chapter-{job.name}", _key(job, done.reads), lambda _: done)
        cache.update("chapter-reads", _key(job), lambda known: {*(known or ()), done.reads})


def _key(job: Job, reads: Iterable[str] = ()) -> list[object]:
    names = sorted({"preset", *reads} - {*EXECUTION})
    values = [(name, job.given.get(name), job.inherited.get(name)) for name in names]
    return [job.name, job.notebook, job.data, _drawing(), values, digest(_paths(job, names))]


def _paths(job: Job, names: Iterable[str]) -> list[Path]:
    """Find the files that these parameters name, such as a GMT file."""
    values = [(job.inherited | job.given).get(name) or [] for name in names]
    items = [
        item.strip()
        for value in values
        for item in (value.split(",") if isinstance(value, str) else value if isinstance(value, list) else ())
        if isinstance(item, str) and item.strip()
    ]
    paths = [Path(job.folder, Path(item).expanduser()) for item in items]
    return list(filter(os.path.exists, paths))


@functools.cache
def _drawing() -> str:
    """Hash the code that shapes a chapter's figures, which the cache's own version leaves out."""
    return digest(PACKAGE.glob("plots/**/*.py"), version("matplotlib"), version("seaborn"))
