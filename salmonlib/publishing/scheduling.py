"""Running many chapters: from the cache, side by side on this machine, or on a Dask cluster."""

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from typing import TYPE_CHECKING

from salmonlib.core.memory import release_memory
from salmonlib.core.parallel import connect, core_count
from salmonlib.publishing.chapter_cache import recall, remember
from salmonlib.publishing.errors import BuildError
from salmonlib.publishing.job import Executed, Job
from salmonlib.publishing.progress import Progress

if TYPE_CHECKING:
    from salmonlib.publishing.kernel import Kernels

Report = Callable[[str], None]

#: A kernel takes about 1 GB. More cores go to each kernel's threads instead.
MOST_KERNELS = 3


def run_jobs(
    jobs: Sequence[Job], n_jobs: int, report: Report, strict: bool = False, scheduler: str | None = None
) -> list[Executed]:
    """Return each job's execution, in order. The first failure ends them all.

    With ``strict``, a download that cannot be reached is a failure. With ``scheduler``, whole notebooks
    run on that cluster's workers.
    """
    finished: dict[str, Executed] = {}
    progress = Progress(report, len(jobs))

    def finish(job: Job, done: Executed) -> None:
        if strict and done.unavailable:
            raise BuildError(f"Chapter {job.label} lacks a download. {done.unavailable}")
        finished[job.label] = done
        progress.finish(job, done)

    for job in jobs:
        if done := recall(job):
            finish(job, done)
    if waiting := [job for job in jobs if job.label not in finished]:
        cores = core_count(n_jobs)
        release_memory()
        progress.expect(waiting)
        if scheduler:
            report(f"Sending {len(waiting)} notebooks to the cluster")
        results = _on_cluster(waiting, scheduler) if scheduler else _side_by_side(waiting, cores, progress)
        with closing(results):  # type: ignore[type-var]
            for job, done in results:
                finish(job, done)
    return [finished[job.label] for job in jobs]


def startable(waiting: Sequence[Job], running: Sequence[Job]) -> list[Job]:
    """Return the jobs that wait for no other, first those with the longest work behind them."""
    unfinished = {(job.point, job.name) for job in (*waiting, *running)}

    def chain(job: Job) -> int:
        followers = (other for other in waiting if other.point == job.point and job.name in other.after)
        return job.cost + max(map(chain, followers), default=0)

    free = (job for job in waiting if unfinished.isdisjoint((job.point, name) for name in job.after))
    return sorted(free, key=chain, reverse=True)


def _side_by_side(waiting: list[Job], cores: int, progress: Progress) -> Iterator[tuple[Job, Executed]]:
    from salmonlib.publishing.kernel import Kernels

    kernels, slots = Kernels(), min(cores, MOST_KERNELS)
    running: dict[Future[Executed], tuple[Job, int]] = {}
    with ThreadPoolExecutor(slots) as pool:
        try:
            while waiting or running:
                free = cores - sum(share for _, share in running.values())
                ready = startable(waiting, [job for job, _ in running.values()])
                ready = ready[: min(slots - len(running), free)]
                for place, job in enumerate(ready):
                    share = free // len(ready) + (place < free % len(ready))
                    waiting.remove(job)
                    progress.start(job)
                    running[pool.submit(_execute, job, share, kernels)] = job, share
                # On Windows, Ctrl-C does not end a wait that has no timeout.
                for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                    yield running.pop(future)[0], future.result()
        finally:
            kernels.close()


def _execute(job: Job, cores: int, kernels: Kernels) -> Executed:
    done = kernels.run(job, cores)
    remember(job, done)
    return done


def _on_cluster(jobs: list[Job], scheduler: str) -> Iterator[tuple[Job, Executed]]:
    with connect(scheduler) as client:
        from distributed import as_completed

        # Not `parallel_map`: each notebook is reported and cached as it ends, so that a sweep can resume.
        futures = {client.submit(_on_worker, job, pure=False): job for job in jobs}
        for future in as_completed(futures, loop=client.loop):
            remember(futures[future], done := future.result())
            yield futures[future], done


def _on_worker(job: Job) -> Executed:
    from salmonlib.publishing.kernel import Kernels

    # A kernel that sent its folds back to the cluster could wait for ever on workers that all do the same.
    alone = dataclasses.replace(job, given=job.given | {"scheduler": ""})
    with closing(Kernels()) as kernels:
        return recall(alone) or _execute(alone, 1, kernels)
