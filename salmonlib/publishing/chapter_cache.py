"""Executed chapters, kept under their notebook, the code, the data and the parameters that they declare."""

import dataclasses
import functools
from importlib.metadata import version
from pathlib import Path

from salmonlib.analysis.readiness import named_files
from salmonlib.core.cache import Cache, digest
from salmonlib.core.paths import PACKAGE
from salmonlib.publishing.job import Executed, Job


def recall(job: Job) -> Executed | None:
    """Return an earlier execution of this job, if nothing that it depends on has changed."""
    if (key := _key(job)) and (done := Cache().load(f"chapter-{job.name}", key)):
        return dataclasses.replace(done, cached=True)
    return None


def remember(job: Job, done: Executed) -> None:
    """Keep an execution, unless it lacked a download."""
    if not done.unavailable and (key := _key(job)):
        Cache().store(f"chapter-{job.name}", key, done)


def _key(job: Job) -> list[object] | None:
    """Return None if the chapter may read files that are not hashed: the analyst's, a folder's or a study's."""
    values = job.inherited | job.given
    values = {name: values.get(name) for name in ("preset", *job.declared())}
    named = named_files(values, Path(job.folder))
    paths = [path for paths in named.values() for path in paths]
    if job.own or named.get("replicate") or any(map(Path.is_dir, paths)):
        return None
    return [job.name, job.notebook, job.data, _presentation(), values, digest(paths)]


@functools.cache
def _presentation() -> str:
    """Hash the code that words and draws a chapter's results, which the cache's own version leaves out."""
    code = [*PACKAGE.glob("analysis/**/*.py"), *PACKAGE.glob("plots/**/*.py")]
    return digest(code, version("matplotlib"), version("seaborn"))
