"""Executed chapters, kept under their notebook, code, data and the parameters that they really read."""

import dataclasses
import functools
from collections.abc import Collection
from importlib.metadata import version
from pathlib import Path

from salmonlib.analysis.readiness import named_files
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
    """Keep an execution, unless it lacked a download or read a folder, whose files are not hashed."""
    if not done.unavailable and not any(map(Path.is_dir, _paths(job, done.reads))):
        cache = Cache()
        cache.update(f"chapter-{job.name}", _key(job, done.reads), lambda _: done)
        cache.update("chapter-reads", _key(job), lambda known: {*(known or ()), done.reads})


def _key(job: Job, reads: Collection[str] = ()) -> list[object]:
    names = sorted({"preset", *reads} - {*EXECUTION})
    values = [(name, job.given.get(name), job.inherited.get(name)) for name in names]
    return [job.name, job.notebook, job.data, _drawing(), values, digest(_paths(job, names))]


def _paths(job: Job, names: Collection[str]) -> list[Path]:
    values = {name: value for name, value in (job.inherited | job.given).items() if name in names}
    return [path for paths in named_files(values, Path(job.folder)).values() for path in paths]


@functools.cache
def _drawing() -> str:
    """Hash the code that shapes a chapter's figures, which the cache's own version leaves out."""
    return digest(PACKAGE.glob("plots/**/*.py"), version("matplotlib"), version("seaborn"))
