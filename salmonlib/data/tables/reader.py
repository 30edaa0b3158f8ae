"""The one table reader. ``matrices.py`` builds on it for tables that are all numbers."""

import itertools
import warnings
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from salmonlib.core.errors import InputError, some, suggest
from salmonlib.data.tables import geo_records
from salmonlib.data.tables.files import unpacked
from salmonlib.data.tables.layout import Layout, find_layout
from salmonlib.data.tables.limits import check_limit
from salmonlib.data.tables.r_tables import Stored, read_r
from salmonlib.data.tables.rows import CELL, SERIES, SOFT, Row, damage_reported, open_rows
from salmonlib.data.tables.values import name_key, to_numbers, to_text

#: Given a table's header, it returns the names of the columns to read.
Keep = Callable[[list[str]], Collection[str]]


@dataclass
class Table:
    """A file's cells as they were written, indexed by their row numbers in the file."""

    cells: pd.DataFrame
    #: The file's name, for messages.
    source: str
    #: The decimal mark, or None where the file leaves it open.
    mark: str | None = "."
    notes: list[str] = field(default_factory=list)
    #: The lines above the header.
    preamble: list[str] = field(default_factory=list)
    #: For the table of one of GEO's platforms, its accession.
    platform: str | None = None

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
    path: Path,
    sheet: str | None = None,
    expect: Collection[str] = (),
    matrix: bool = False,
    may_be_empty: bool = False,
    platform: str | None = None,
) -> Iterator[Layout | Stored]:
    """Yield the rows of a text file or a workbook, or the frame in any other format.

    Where a file has both, ``matrix`` asks for the measurements instead of the table of samples.
    """
    with unpacked(path) as (plain, form):
        if form == "parquet":
            yield Stored(_read_parquet(plain, path.name))
        elif form == "h5ad":
            yield Stored(_read_h5ad(plain, path.name, matrix))
        elif form == "r":
            yield read_r(plain, path.name, sheet, expect, matrix)
        else:
            with open_rows(plain, form, path.name, sheet, expect) as (rows, delimiter):
                top = list(itertools.islice(rows, 1))
                first, rows = top[0][1] if top else "", itertools.chain(top, rows)
                if SERIES.match(first):
                    yield _in_series(rows, delimiter, path.name, matrix)
                elif SOFT.match(first):
                    yield _in_soft(rows, path.name, sheet or platform, matrix)
                else:
                    yield find_layout(rows, delimiter, path.name, expect, not matrix, may_be_empty)


def _in_series(rows: Iterator[Row], delimiter: str, source: str, matrix: bool) -> Layout | Stored:
    header = geo_records.series_header(rows, source)
    if not matrix:
        return Stored(geo_records.series_samples(header, source))
    layout = find_layout(geo_records.series_values(rows, source), delimiter, source, ["ID_REF"], ragged=False)
    layout.platform = "".join(geo_records.field(header, "!Sample_platform_id")[:1]) or "probe"
    return layout


def _in_soft(rows: Iterator[Row], source: str, platform: str | None, matrix: bool) -> Layout:
    if matrix:
        raise InputError(
            f"{source} is a SOFT file, of which only the platform's table is read. Name it under `platform:`, and "
            "the series matrix under `path:`."
        )
    accession, rows = geo_records.platform_rows(rows, source, platform and platform.upper())
    layout = find_layout(rows, "\t", source, ["ID"], ragged=True)
    layout.platform = accession
    return layout


def read_table(
    path: str | Path,
    sheet: str | None = None,
    expect: Collection[str] = (),
    keep: Keep | None = None,
    decimal: str | None = None,
    rows: int | None = None,
    may_be_empty: bool = False,
    platform: str | None = None,
) -> Table:
    """Read a table in any format, compressed or not, leaving every cell as text.

    ``expect`` holds column names that mark the header and the sheet. ``keep`` chooses columns, which saves
    memory in a large table. ``decimal`` settles the decimal mark, and ``rows`` stops early.
    ``platform`` chooses among the tables of a SOFT file.
    """
    path = Path(path)
    with open_table(path, sheet, expect, may_be_empty=may_be_empty, platform=platform) as content:
        if isinstance(content, Stored):
            frame = with_index_as_column(content.frame.iloc[:rows])
            frame = frame.iloc[:, _kept(list(frame.columns), keep)]
            check_limit(path.name, "cells of text in one table", frame.size)
            return Table(frame.astype(object), path.name, decimal or ".")
        kept = _kept(content.header, keep)
        numbers, body = [], []
        for number, row in itertools.islice(content.body, rows):
            cells = row.split(CELL)
            numbers.append(number)
            body.append(cells if keep is None else [cells[i] for i in kept])
            check_limit(path.name, "cells of text in one table", len(body) * len(kept))
    frame = pd.DataFrame(body, pd.Index(numbers, int), [content.header[i] for i in kept], dtype=object)
    return Table(frame, path.name, decimal or content.mark, content.notes, content.preamble, content.platform)


def _kept(header: list[str], keep: Keep | None) -> list[int]:
    names = set(keep(header) if keep else header)
    return [position for position, name in enumerate(header) if name in names]


def columns_among(names: Collection[str]) -> Keep:
    """Keep the columns that have one of these names, which are given as `name_key` writes them."""
    return lambda header: [name for name in header if name_key(name) in names]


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
