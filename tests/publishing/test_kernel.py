import os

import nbformat
import psutil
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from salmonlib.publishing.errors import BuildError
from salmonlib.publishing.job import Job

pytestmark = pytest.mark.book

STATE = """
import os, pathlib, sys, warnings
print(os.getpid(), os.environ["SALMONLIB_CHAPTER"], os.getcwd(), "left" in globals(), len(In))
left = True
"""


def run(kernels, folder, name, *cells, own=False):
    notebook = new_notebook(cells=[new_code_cell(cell) for cell in (STATE, *cells)])
    done = kernels.run(Job(name, nbformat.writes(notebook), "tcga-brca", {}, {}, "", str(folder), own=own), 1)
    process, *state = done.notebook.cells[0].outputs[0].text.split()
    return int(process), state, done


def test_a_kernel_takes_the_next_chapter_and_keeps_nothing_of_the_last(kernels, tmp_path):
    work = """
(folder := pathlib.Path(os.environ["SALMONLIB_RESULTS"])).mkdir()
(folder / os.environ["SALMONLIB_CHAPTER"]).touch()
warnings.warn_explicit("mind", UserWarning, "library.py", 1, registry=vars(sys).setdefault("seen", {}))
"""
    (other := tmp_path / "other").mkdir()
    first, _, _ = run(kernels, tmp_path, "a", work)
    second, state, done = run(kernels, other, "b", work)
    assert second == first != os.getpid()
    assert state == ["b", str(other), "False", "2"]
    assert [cell.execution_count for cell in done.notebook.cells] == [1, 2, 3]
    assert list(done.files) == ["b"]
    assert "mind" in done.notebook.cells[-1].outputs[0].text


def test_an_analysts_notebook_has_a_kernel_to_itself(kernels, tmp_path):
    processes = [run(kernels, tmp_path, "a", own=own)[0] for own in (False, True, False)]
    assert len(set(processes)) == 3
    assert [psutil.pid_exists(process) for process in processes] == [False, False, True]


def test_no_chapter_follows_one_that_failed_or_lacked_a_download(kernels, tmp_path):
    lack = "from salmonlib import UnavailableError; UnavailableError('offline');"
    first, _, done = run(kernels, tmp_path, "a", lack)
    second, _, later = run(kernels, tmp_path, "b")
    assert (done.status, later.status) == ("partly run", "run")
    with pytest.raises(BuildError, match="ZeroDivisionError"):
        run(kernels, tmp_path, "c", "1 / 0")
    assert len({first, second, run(kernels, tmp_path, "d")[0]}) == 3
