import os
import sys

import nbformat
import pytest

from salmonlib.publishing.job import Job


@pytest.mark.book
@pytest.mark.skipif(sys.platform == "win32", reason="every user of Windows has a home")
def test_a_kernel_starts_for_a_user_without_a_home(tmp_path, monkeypatch, kernels):
    (tmp_path / "sitecustomize.py").write_text("import pwd; pwd.getpwuid = {}.__getitem__")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.delenv("HOME", raising=False)
    notebook = nbformat.v4.new_notebook(metadata={"language_info": {"name": "python"}})
    job = Job("empty", nbformat.writes(notebook), "tcga-brca", {}, {}, "", str(tmp_path))
    assert kernels.run(job, 1).ran
