"""Laying out what the chapters wrote: notebooks, result tables and the model."""

import io
from collections.abc import Sequence
from pathlib import Path

import nbformat
import pandas as pd

from salmonlib.publishing.job import Executed
from salmonlib.publishing.output import write

_MORE = ".more.csv"


def write_results(chapters: Sequence[Executed], folder: Path) -> None:
    """Write ``notebooks/``, ``results/`` and ``model/``. Rows of ``NAME.more.csv`` join ``NAME.csv``."""
    files: dict[str, bytes] = {}
    for done in chapters:
        if done.ran:
            write(folder / "notebooks" / f"{done.name}.ipynb", nbformat.writes(done.notebook))
        files |= {name: content for name, content in done.files.items() if not name.endswith(_MORE)}
    for done in chapters:
        for name in done.files.keys() - files.keys():
            table = name.removesuffix(_MORE) + ".csv"
            files[table] = _stacked(files[table], done.files[name]) if table in files else done.files[name]
    for name, content in files.items():
        write((folder if name.startswith("model/") else folder / "results") / name, content)


def _stacked(*tables: bytes) -> bytes:
    """Join CSV files by column name, leaving every value as it was written."""
    parts = [pd.read_csv(io.BytesIO(table), dtype=str, keep_default_na=False) for table in tables]
    return pd.concat(parts).to_csv(index=False, lineterminator="\n").encode()
