"""Laying out what the chapters wrote: notebooks, result tables and the model."""

import io
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import nbformat
import pandas as pd
from nbformat import NotebookNode

from salmonlib.analysis.contents import CHAPTERS
from salmonlib.analysis.run import Run
from salmonlib.publishing.job import Executed, inject
from salmonlib.publishing.output import write

_MORE = ".more.csv"
#: The folders in front of ``file.py:12: UserWarning``.
_WARNING_FOLDERS = re.compile(r"^.*[/\\](?=[^/\\]+\.py:\d+: )", re.MULTILINE)


def write_results(run: Run, chapters: Sequence[Executed], folder: Path, out: Path) -> None:
    """Write ``notebooks/``, ``results/`` and ``model/`` in ``folder``, whose files will be moved to ``out``.

    Rows of ``NAME.more.csv`` join an earlier chapter's ``NAME.csv``. A chapter that the analyst added has a
    folder of its own in ``results/``, so that it cannot replace another's files.
    """
    files: dict[str, bytes] = {}
    values = {"study": run.study.source} | run.overrides
    given = {name: _seen_from(out / "notebooks", value) for name, value in values.items()}
    for done in chapters:
        if done.ran:
            inject(done.notebook, given)
            _shorten_warnings(done.notebook)
            write(folder / "notebooks" / f"{done.name}.ipynb", nbformat.writes(done.notebook))
        place = "" if done.name in CHAPTERS else f"{done.name}/"
        for name, content in done.files.items():
            file = place + name.replace(_MORE, ".csv")
            joins = name.endswith(_MORE) and file in files
            files[file] = _stacked(files[file], content) if joins else content
    for name, content in files.items():
        write((folder if name.startswith("model/") else folder / "results") / name, content)


def _seen_from(notebooks: Path, value: Any) -> Any:
    """Make an absolute path relative to the notebooks' folder, so that they can be run again there.

    If the way would name folders outside the working folder, only the file's name is kept.
    """
    if isinstance(value, list):
        return [_seen_from(notebooks, item) for item in value]
    if isinstance(value, dict):
        return {key: _seen_from(notebooks, item) for key, item in value.items()}
    if not isinstance(value, str) or not Path(value).is_absolute():
        return value
    path, start, working = Path(os.path.normpath(value)), notebooks.resolve(), Path.cwd()
    if start.is_relative_to(path.parent) or (start.is_relative_to(working) and path.is_relative_to(working)):
        return Path(os.path.relpath(path, start)).as_posix()
    return path.name


def _shorten_warnings(notebook: NotebookNode) -> None:
    for cell in notebook.cells:
        for output in cell.get("outputs", ()):
            if output.get("name") == "stderr":
                output.text = _WARNING_FOLDERS.sub("", output.text)


def _stacked(*tables: bytes) -> bytes:
    """Join CSV files by column name, leaving every value as it was written."""
    parts = [pd.read_csv(io.BytesIO(table), dtype=str, keep_default_na=False) for table in tables]
    return pd.concat(parts).to_csv(index=False, lineterminator="\n").encode()
