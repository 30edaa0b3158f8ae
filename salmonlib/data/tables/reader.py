"""The one table reader. ``matrices.py`` builds on it for tables that are all numbers."""

import itertools
import warnings
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from salmonlib.core.errors import InputError, some, suggest
from salmonlib.data.tables.files import unpacked
from salmonlib.data.tables.layout import Layout, find_layout
from salmonlib.data.tables.limits import check_limit
from salmonlib.data.tables.rows import CELL, damage_reported, open_rows
from salmonlib.data.tables.values import name_key, to_numbers, to_text


@dataclass
class Table:
    """A file's cells as they were written, indexed by their row numbers in the file."""

    cells: pd.DataFrame
    #: The file's name, for messages.
    source: str
    #: The decimal mark, or None where the file leaves it open.
    mark: str | None = "."
    notes: list[str] = field(default_factory=list)

    def find(self, *names: str) -> str | None:
        """Return the first of ``names`` that the table has, as the table spells it."""
        for name in names:
            if name in self.cells.columns:
                return name
            matches = {column for column in self.cells.columns if name_key(column) == name_key(name) != ""}
            if len(matches) > 1:
                raise InputError(f"{self.source} has the columns {some(sorted(matches))}. Name one exactly.")
            if matches:
                return matches.pop()
        return None

    def column(self, *names: str) -> pd.Series:
        """Return the first of these columns, whatever its case, spaces and punctuation."""
        found = self.find(*names)
        if found is None:
            raise InputError(
                f"{self.source} has no column {names[0]!r}. {suggest(names[0], self.cells.columns)}"
            )
        copies = self.cells.loc[:, self.cells.columns == found]
        if not all(copies.iloc[:, 0].equals(copy) for _, copy in copies.items()):
            raise InputError(
                f"{self.source} has different columns that are all named {found!r}. Rename them."
            )
        return copies.iloc[:, 0]

    def text(self, *names: str) -> pd.Series:
        """Return a column as trimmed text, with NaN where it is missing."""
        return to_text(self.column(*names))

    def numbers(self, *names: str) -> pd.Series:
        """Return a column as floats, with NaN where it is missing. Any other text is an error."""
        return to_numbers(self.column(*names), self.source, self.mark)


@contextmanager
def open_table(
    path: Path, sheet: str | None = None, expect: Collection[str] = (), matrix: bool = False
) -> Iterator[Layout | pd.DataFrame]:
    """Yield the rows of a text file or a workbook, or the frame in a Parquet or AnnData file."""
    with unpacked(path) as (plain, form):
        if form == "parquet":
            yield _read_parquet(plain, path.name)
        elif form == "h5ad":
            yield _read_h5ad(plain, path.name, matrix)
        else:
            with open_rows(plain, form, path.name, sheet, expect) as (rows, delimiter):
                yield find_layout(rows, delimiter, path.name, expect, ragged=not matrix)


def read_table(
    path: str | Path,
    sheet: str | None = None,
    expect: Collection[str] = (),
    keep: Callable[[str], bool] | None = None,
    decimal: str | None = None,
    rows: int | None = None,
) -> Table:
    """Read CSV, TSV, xlsx, Parquet or AnnData's ``obs``, compressed or not, leaving every cell as text.

    ``expect`` holds column names that mark the header and the sheet. ``keep`` chooses columns by name,
    which saves memory in a long table. ``decimal`` settles the decimal mark, and ``rows`` stops early.
    """
    path = Path(path)
    with open_table(path, sheet, expect) as content:
        if isinstance(content, pd.DataFrame):
            return from_frame(content.iloc[:rows], path.name)
        kept = [i for i, name in enumerate(content.header) if keep is None or keep(name)]
        numbers, body = [], []
        for number, row in itertools.islice(content.body, rows):
            cells = row.split(CELL)
            numbers.append(number)
            body.append(cells if keep is None else [cells[i] for i in kept])
            check_limit(path.name, "cells of text in one table", len(body) * len(kept))
    frame = pd.DataFrame(body, numbers, [content.header[i] for i in kept], dtype=object)
    return Table(frame, path.name, decimal or content.mark, content.notes)


def with_index_as_column(frame: pd.DataFrame) -> pd.DataFrame:
    """Number the rows from 1, as in a file. An index that says more becomes the first column."""
    if not (isinstance(frame.index, pd.RangeIndex) and frame.index.name is None):
        names = ["" if name is None else name for name in frame.index.names]
        frame = frame.reset_index(names=names, allow_duplicates=True)
    frame = frame.set_axis([str(name).strip() for name in frame.columns], axis=1, copy=False)
    return frame.set_axis(range(1, len(frame) + 1), copy=False)


def from_frame(frame: pd.DataFrame, source: str) -> Table:
    """Make a table of a DataFrame, so that the same rules apply to it as to a file."""
    return Table(with_index_as_column(frame).astype(object), source)


def _read_parquet(plain: Path, source: str) -> pd.DataFrame:
    import pyarrow.parquet as pq

    with damage_reported(source, "Parquet file"), pq.ParquetFile(plain) as file:
        check_limit(source, "rows", file.metadata.num_rows)
        check_limit(source, "values in one table", file.metadata.num_rows * file.metadata.num_columns)
        return file.read().to_pandas()


def _read_h5ad(plain: Path, source: str, matrix: bool) -> pd.DataFrame:
    import anndata

    # AnnData warns of repeated names and of older layouts. The first has its rule here, and both are read.
    with damage_reported(source, "AnnData file"), warnings.catch_warnings(action="ignore"):
        data = anndata.read_h5ad(plain, backed="r")
        try:
            check_limit(source, "values in one table", data.n_obs * data.n_vars)
            return data.to_memory().to_df() if matrix else data.obs
        finally:
            data.file.close()
