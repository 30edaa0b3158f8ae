"""Builds in processes of their own, which are interrupted, killed or run two at a time."""

import json
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from salmonlib.analysis import contents as chapters
from salmonlib.publishing.build import build

pytestmark = pytest.mark.book

COMMAND = """
import signal, sys
from salmonlib.analysis import contents as chapters
from salmonlib.cli import main
signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background job would ignore it.
chapters.NOTEBOOKS = sys.argv.pop(1)
main()
"""
SLOW = """
from salmonlib.core.cache import Cache
def compute():
    pathlib.Path({flag!r}).touch()
    time.sleep(600)
save("a.csv", parameters.seed)
if parameters.seed and not pathlib.Path({flag!r}).exists():
    Cache().get("slow", 1, compute)
"""


def start(*arguments):
    command = [sys.executable, "-c", COMMAND, chapters.NOTEBOOKS, "build", "--chapters", "cohort", *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def until(condition):
    deadline = time.monotonic() + 240
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def kernels(build):
    found = []
    for child in psutil.Process(build.pid).children(True):
        with suppress(psutil.NoSuchProcess):
            found += [child] * ("ipykernel_launcher" in child.cmdline())
    return found


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send these signals to one process")
@pytest.mark.parametrize(
    ("stage", "name"),
    [
        *((stage, name) for stage in ("starting", "running", "compiling") for name in ("SIGINT", "SIGKILL")),
        ("running", "SIGTERM"),
    ],
)
def test_an_interrupted_build_leaves_the_last_one_and_no_kernel(
    stand_in, study, tmp_path, snapshot, stage, name
):
    out, flag = tmp_path / "out", tmp_path / "flag"
    stand_in("cohort", SLOW.format(flag=str(flag)))
    build(study, out, chapters=["cohort"], html=False)
    before = snapshot(out)
    if stage == "compiling":
        flag.touch()
    with start(study, "--out", out, "-p", "seed=1") as process:
        try:
            reached = {
                "starting": lambda: kernels(process),
                "running": flag.exists,
                "compiling": lambda: any(out.glob(".salmonlib/build/work/files/*/source/_toc.yml")),
            }
            until(lambda: process.poll() is not None or reached[stage]())
            started = kernels(process)
            process.send_signal(getattr(signal, name))
            said = process.communicate(timeout=120)[0]
        finally:
            process.kill()
    assert bool(started) == (stage != "compiling")
    assert process.returncode == (-9 if name == "SIGKILL" else 130)
    assert "Traceback" not in said
    until(lambda: all(map(ended, started)))
    assert snapshot(out) == before
    assert not [path for path in (tmp_path / "cache").rglob("slow-*") if path.suffix != ".lock"]
    if name == "SIGKILL":  # Its locks and its half-made folder must not hold up the next build.
        flag.touch()
        build(study, out, {"seed": 1}, ["cohort"], html=False)
        assert snapshot(out).keys() == before.keys()
        assert snapshot(out)["results/a.csv"] == b"1"


def test_two_builds_share_a_cache_and_compute_a_stage_once(stand_in, study, tmp_path):
    stand_in(
        "cohort",
        f"""
from salmonlib.core.cache import Cache
folder = pathlib.Path({str(tmp_path)!r})
(folder / f"arrived-{{parameters.seed}}").touch()
while len(list(folder.glob("arrived-*"))) < 2:
    time.sleep(0.05)
save("first.csv", Cache().get("shared", 1, lambda: time.sleep(0.5) or parameters.seed))
""",
    )
    builds = [start(study, "--out", tmp_path / seed, "-p", f"seed={seed}", "--no-html") for seed in "12"]
    try:
        said = [process.communicate(timeout=240)[0] for process in builds]
    finally:
        for process in builds:
            process.kill()
    assert [process.returncode for process in builds] == [0, 0], said
    assert len({(tmp_path / seed / "results" / "first.csv").read_text() for seed in "12"}) == 1
    assert [
        json.loads((tmp_path / s / "provenance.json").read_bytes())["parameters"]["seed"] for s in "12"
    ] == [1, 2]
