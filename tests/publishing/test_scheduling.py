import threading
from types import SimpleNamespace

import nbformat
import pytest

from salmonlib.publishing import kernel, scheduling
from salmonlib.publishing.job import Executed, Job


def job(name, cost, *after, point=""):
    return Job(
        name, nbformat.writes(nbformat.v4.new_notebook()), "tcga-brca", {}, {}, "", ".", cost, after, point
    )


def test_the_longest_chain_starts_first_and_followers_wait():
    jobs = [
        job("short", 1),
        job("long", 50),
        job("base", 10),
        job("follower", 45, "base"),
        job("free", 2, "x"),
    ]
    assert [j.name for j in scheduling.startable(jobs, [])] == ["base", "long", "free", "short"]
    assert scheduling.startable([jobs[3]], [jobs[2]]) == []
    assert scheduling.startable([jobs[3]], [job("base", 10, point="gamma=1")]) == [jobs[3]]
    assert scheduling.startable([job("both", 1, "done", "base")], [jobs[2]]) == []


@pytest.mark.parametrize("cores", [1, 2, 5, 64])
def test_kernels_share_the_cores_and_never_exceed_them(monkeypatch, stand_in, cores):
    slots = min(cores, scheduling.MOST_KERNELS)
    together, shares = threading.Barrier(slots, timeout=60), []

    def run(job, share):
        shares.append(share)
        together.wait()
        return Executed(job.name, nbformat.v4.new_notebook(), 0)

    monkeypatch.setattr(kernel, "Kernels", lambda: SimpleNamespace(run=run, close=together.abort))
    jobs = [job(f"c{i}", i) for i in range(slots)]
    assert [done.name for done in scheduling.run_jobs(jobs, cores, print)] == [j.name for j in jobs]
    assert sum(shares) == cores
    assert max(shares) - min(shares) <= 1
