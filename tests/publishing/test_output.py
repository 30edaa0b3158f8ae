import json
import signal
import subprocess
import sys
import threading
from contextlib import suppress

import pytest

from salmonlib.core.errors import InputError
from salmonlib.publishing.output import replacing, write


def publish(out, files, command="build", report=print):
    with replacing(out, command, report) as folder:
        for name, text in files.items():
            write(folder / name, text)


def test_stale_files_go_and_other_files_stay(tmp_path, snapshot):
    publish(tmp_path, {"html/a.html": "1", "html/old/b.html": "1", "model/w": "1"})
    write(tmp_path / "html" / "CNAME", "mine")
    write(tmp_path / "model" / "notes.txt", "mine")
    publish(tmp_path, {"html/a.html": "2"})
    assert snapshot(tmp_path) == {"html/a.html": b"2", "html/CNAME": b"mine", "model/notes.txt": b"mine"}
    assert not (tmp_path / "html" / "old").exists()


@pytest.mark.parametrize("error", [ValueError, KeyboardInterrupt])
def test_a_failure_changes_nothing(tmp_path, snapshot, error):
    publish(tmp_path, {"a": "1"})
    with pytest.raises(error), replacing(tmp_path, "build", print) as folder:
        write(folder / "a", "2")
        raise error
    assert snapshot(tmp_path) == {"a": b"1"}
    assert not folder.exists()


@pytest.mark.parametrize("mine", ["results/scores.csv", "results", "results/scores.csv/inside"])
def test_a_file_in_the_way_is_not_replaced(tmp_path, snapshot, mine):
    write(tmp_path / mine, "mine")
    with pytest.raises(InputError, match=r"already holds results.*did not write"):
        publish(tmp_path, {"a": "new", "results/scores.csv": "new"})
    assert snapshot(tmp_path) == {mine: b"mine"}


def test_an_expected_clash_is_refused_before_the_work(tmp_path):
    write(tmp_path / "notebooks" / "cohort.ipynb", "a source")
    with (
        pytest.raises(InputError, match="cohort"),
        replacing(tmp_path, "build", print, ["notebooks/cohort.ipynb"]),
    ):
        pytest.fail("the work began")


def test_one_command_leaves_another_command_s_files(tmp_path, snapshot):
    publish(tmp_path, {"a": "book"})
    publish(tmp_path, {"b": "class"}, "workshop")
    assert snapshot(tmp_path) == {"a": b"book", "b": b"class"}


def test_edited_files_are_kept(tmp_path, snapshot):
    said = []
    publish(tmp_path, {"a.ipynb": "1", "gone.csv": "1"})
    for edit in ("first edit", "second edit"):
        write(tmp_path / "a.ipynb", edit)
        write(tmp_path / "gone.csv", "edit")
        publish(tmp_path, {"a.ipynb": "2"}, report=said.append)
    assert snapshot(tmp_path) == {
        "a.ipynb": b"2",
        "a.edited-1.ipynb": b"first edit",
        "a.edited-2.ipynb": b"second edit",
        "gone.csv": b"edit",
    }
    assert "a.edited-1.ipynb" in said[0]


def test_an_edit_outlives_builds_that_do_not_write_its_file_and_then_is_kept_aside(tmp_path, snapshot):
    publish(tmp_path, {"results/table-1.csv": "1"})
    write(tmp_path / "results" / "table-1.csv", "edit")
    for _ in range(2):
        publish(tmp_path, {"results/other.csv": "1"})
    publish(tmp_path, {"results/table-1.csv": "2"})
    assert snapshot(tmp_path) == {"results/table-1.csv": b"2", "results/table-1.edited-1.csv": b"edit"}


def test_a_manifest_cannot_claim_a_file_elsewhere(tmp_path):
    out = tmp_path / "out"
    publish(out, {"a": "same"})
    write(tmp_path / "a", "same")
    manifest = out / ".salmonlib" / "build" / "manifest.json"
    listed = json.loads(manifest.read_bytes())
    write(manifest, json.dumps(listed | {"../a": listed["a"], str(tmp_path / "a"): listed["a"]}))
    publish(out, {"b": "new"})
    assert (tmp_path / "a").exists()


KILLED = """
import os, pathlib, sys
from salmonlib.publishing.output import replacing, write
moves, replace = iter(range(int(sys.argv[2]), -1, -1)), pathlib.Path.replace
pathlib.Path.replace = lambda *paths: replace(*paths) if next(moves) else os._exit(9)
with replacing(pathlib.Path(sys.argv[1]), "build", print) as folder:
    for name in "abc":
        write(folder / name, "2")
"""


@pytest.mark.parametrize("moves", [0, 2, 3])
def test_a_kill_during_the_moves_is_finished_by_the_next_command(tmp_path, snapshot, moves):
    publish(tmp_path, {"a": "1", "b": "1", "stale": "1"})
    assert subprocess.run([sys.executable, "-c", KILLED, tmp_path, str(moves)], check=False).returncode == 9
    with pytest.raises(ValueError, match="fails too"), replacing(tmp_path, "build", print):
        raise ValueError("fails too")
    assert snapshot(tmp_path) == dict.fromkeys("abc", b"2")


def test_a_second_writer_waits_for_the_first(tmp_path, snapshot):
    waiting = threading.Event()
    second = threading.Thread(target=publish, args=(tmp_path, {"b": "2"}, "build", lambda _: waiting.set()))
    with replacing(tmp_path, "build", print) as folder:
        second.start()
        assert waiting.wait(60)
        write(folder / "a", "1")
    second.join()
    assert snapshot(tmp_path) == {"b": b"2"}


@pytest.mark.parametrize("swallower", ["finaliser", "bare except"])
def test_an_interrupt_that_is_swallowed_still_keeps_the_last_output(tmp_path, swallower):
    class Finalised:
        def __del__(self):
            signal.raise_signal(signal.SIGINT)

    with replacing(tmp_path, "build", print) as folder:
        (folder / "a.txt").write_text("first")
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    try:
        with pytest.raises(KeyboardInterrupt), replacing(tmp_path, "build", print) as folder:
            if swallower == "finaliser":
                Finalised()
            else:
                with suppress(BaseException):
                    signal.raise_signal(signal.SIGINT)
            (folder / "a.txt").write_text("second")
    finally:
        signal.signal(signal.SIGINT, usual)
    assert (tmp_path / "a.txt").read_text() == "first"
