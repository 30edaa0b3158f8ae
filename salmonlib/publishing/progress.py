"""Telling the user which chapters have started and ended, and how long the rest will take."""

import time
from collections.abc import Callable, Sequence

from salmonlib.publishing.job import Executed, Job


class Progress:
    """It learns from the jobs that have ended how long a unit of `Job.cost` takes, for this cohort on this machine."""

    def __init__(
        self, report: Callable[[str], None], total: int, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._report, self._total, self._clock = report, total, clock
        self._ended, self._cost, self._seconds = 0, 0, 0.0
        self._left: dict[str, int] = {}
        self._running: dict[str, float] = {}

    def expect(self, jobs: Sequence[Job]) -> None:
        """Start the clock on the jobs that the cache could not give."""
        self._left, self._began = {job.label: job.cost for job in jobs}, self._clock()

    def start(self, job: Job) -> None:
        """Report that a job has started."""
        self._running[job.label] = self._clock()
        self._report(f"Running {job.label}")

    def finish(self, job: Job, done: Executed) -> None:
        """Report how a job ended, and the time left once a job has run."""
        self._ended += 1
        self._running.pop(job.label, None)
        cost = self._left.pop(job.label, 0)
        if done.status == "run":
            self._cost, self._seconds = self._cost + cost, self._seconds + done.seconds
        outcome = {"run": f"{done.seconds:.0f} s", "cached": "unchanged"}.get(done.status)
        line = f"[{self._ended}/{self._total}] {job.label}: {outcome or f'{done.status}. {done.unavailable}'}"
        self._report(
            f"{line} (about {_rounded(self._time_left())} left)" if self._left and self._cost else line
        )

    def _time_left(self) -> float:
        now, pace = self._clock(), self._seconds / self._cost
        spent = {label: now - started for label, started in self._running.items()}
        needs = [max(cost * pace - spent.get(label, 0), 0) for label, cost in self._left.items()]
        at_once = max((self._seconds + sum(spent.values())) / max(now - self._began, 1e-3), 1)
        return max(sum(needs) / at_once, *needs)


def _rounded(seconds: float) -> str:
    return f"{max(round(seconds / 10), 1) * 10} s" if seconds < 115 else f"{seconds / 60:.0f} min"
