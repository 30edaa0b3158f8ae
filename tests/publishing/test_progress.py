import pytest

from salmonlib.publishing.job import Executed, Job
from salmonlib.publishing.progress import Progress


def job(name, cost):
    return Job(name, "", "tcga-brca", {}, {}, "", ".", cost)


@pytest.mark.parametrize(("pace", "left"), [(1, "40 s"), (30, "20 min")])
def test_the_time_left_follows_the_pace_so_far_and_the_jobs_that_run_at_once(pace, left):
    said, now = [], [0]
    kept, short, long, *rest = job("kept", 500), job("short", 10), job("long", 30), job("c", 30), job("d", 30)
    progress = Progress(said.append, 5, lambda: now[0])
    progress.finish(kept, Executed("kept", None, 900, cached=True))
    progress.expect([short, long, *rest])
    progress.start(short)
    progress.start(long)
    now[0] = 10 * pace
    progress.finish(short, Executed("short", None, 10 * pace))
    assert said[:3] == ["[1/5] kept: unchanged", "Running short", "Running long"]
    assert said[3] == f"[2/5] short: {10 * pace} s (about {left} left)"
    for each in (long, *rest):
        progress.finish(each, Executed(each.name, None, 30))
    assert said[-1] == "[5/5] d: 30 s"
