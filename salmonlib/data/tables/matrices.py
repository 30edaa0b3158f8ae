"""Reading a large table of numbers, quickly and in little memory.

Arrow splits and converts blocks of rows as one long array. The CSV readers of pandas and Arrow work column
by column instead, which takes over ten times as long when the columns are 60,000 genes.
"""

import itertools
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from salmonlib.core.errors import InputError
from salmonlib.core.parallel import parallel_map
from salmonlib.data.tables.layout import Layout, is_text
from salmonlib.data.tables.limits import check_limit
from salmonlib.data.tables.r_tables import Stored
from salmonlib.data.tables.reader import Keep, Table, from_frame, open_table, with_index_as_column
from salmonlib.data.tables.rows import CELL, Row
from salmonlib.data.tables.values import (
    MISSING,
    name_key,
    not_a_number_error,
    parse_numbers,
    tidy,
    to_numbers,
    to_text,
)

#: Columns that describe a row, even when they hold numbers.
_LABEL = re.compile(
    r"(entrez|ncbi)(_?gene)?(_?id)?|(gene|locus|probe|cosmic)_?id|(patient|sample|case|subject)(_?id)?|id"
    r"|((hugo|gene)_)?symbol|gene(_name|_type)?|description|cytoband|chr|chrom(osome)?|start|end|strand|length"
    r"|entity_stable_id|name|transcript_id"
)
_NAMES = re.compile(r"(gene|probe|feature|mirna|patient|sample|hugo)_?(id|symbol|name)?|id|symbol")
#: Of the several columns that Firehose gives each sample, the one to take.
_COUNTS = ("raw_count", "raw_counts", "read_count")
_MEASURES = ("normalized_count", *_COUNTS, "beta_value")
_MISSING = pa.array([spell(word) for word in MISSING for spell in (str.lower, str.upper, str.title)])
_BLOCK_CELLS, _BLOCKS_AT_ONCE, _SAMPLING_STEP = 100_000, 64, 97


@dataclass
class Matrix:
    """A table of numbers as it lies in its file, whichever way round that is."""

    #: Shape (rows, columns), with NaN where missing.
    values: np.ndarray
    columns: list[str]
    #: The columns of text that name or describe the rows. There is at least one.
    labels: pd.DataFrame
    source: str
    notes: list[str] = field(default_factory=list)
    #: What any further header rows call the columns.
    other_names: list[list[str]] = field(default_factory=list)
    #: Whether the name of the values' column says that they are read counts.
    holds_counts: bool = False
    #: For a series matrix, GEO's accession of the platform whose probes the rows are.
    platform: str | None = None
    #: What a Bioconductor object says of each row, such as its gene.
    annotation: Table | None = None
    #: False where the source documents that every number is a measurement.
    may_hold_codes: bool = True

    def to_frame(self) -> pd.DataFrame:
        """Return the numbers, indexed by the first column of labels."""
        return pd.DataFrame(self.values, pd.Index(self.labels.iloc[:, 0]), self.columns, copy=False)


def read_matrix(
    path: str | Path,
    sheet: str | None = None,
    decimal: str | None = None,
    dtype: type = np.float32,
    keep: Keep | None = None,
) -> Matrix:
    """Read numbers under one header, with names for the rows, in any form that ``read_table`` reads.

    ``keep`` chooses the columns of numbers. The others are not looked at, unless they label the rows.
    """
    path = Path(path)
    with open_table(path, sheet, matrix=True) as content:
        if not isinstance(content, Stored):
            content.mark = decimal or content.mark
            return _from_rows(content, path.name, dtype, keep)
        matrix = matrix_from_frame(content.frame, path.name, dtype, keep)
    annotation = None if content.annotation is None else from_frame(content.annotation, path.name)
    return replace(matrix, notes=content.notes, holds_counts=content.holds_counts, annotation=annotation)


def matrix_from_frame(
    frame: pd.DataFrame, source: str, dtype: type = np.float32, keep: Keep | None = None
) -> Matrix:
    """Make a matrix of a DataFrame whose rows are named by its index or its first column."""
    frame = with_index_as_column(frame)
    is_textual = np.array([not pd.api.types.is_numeric_dtype(each) for each in frame.dtypes])
    cells: list[list[str]] = [[] for _ in frame]
    for position in np.flatnonzero(is_textual):
        cells[position] = frame.iloc[:, position].astype(str).to_list()
    is_label = _label_columns(list(frame), cells)
    is_value = ~is_label & _is_kept(list(frame), keep)
    _require_values(is_value, source)
    for i in np.flatnonzero(is_textual & is_value):
        frame.isetitem(i, to_numbers(frame.iloc[:, i], source))
    numbers = frame.loc[:, is_value]
    with np.errstate(invalid="ignore", over="ignore"):  # R's NA is a signalling NaN
        values = numbers.to_numpy(dtype, na_value=np.nan, copy=True)
    _refuse_infinite(values, frame.index, numbers.columns, source)
    return Matrix(values, list(numbers), frame.loc[:, is_label].apply(to_text), source)


def _from_rows(layout: Layout, source: str, dtype: type, keep: Keep | None) -> Matrix:
    header = np.array(layout.header, dtype=object)
    first_rows = [row.split(CELL) for _, row in layout.first_rows[: 2 + 10**6 // len(header)]]
    cells = list(zip(*first_rows, strict=True))
    # A spreadsheet's margins, and a delimiter at the end of each row, make columns with nothing in them.
    is_filled = (header != "") | np.array([bool("".join(column).strip()) for column in cells])
    is_label = _label_columns(layout.header, cells, first=int(is_filled.argmax()))
    is_value = is_filled & ~is_label & _is_kept(layout.header, keep)
    measures = dict(enumerate(map(name_key, layout.subheaders[0]))) if layout.subheaders else {}
    measure = next((each for each in _MEASURES if each in measures.values()), None)
    if measure:
        is_value &= [measures.get(i) == measure for i in range(len(header))]
    _require_values(is_value, source)
    values, labels = _read_body(layout, is_value, is_label, source, dtype)
    columns = header[is_value].tolist()
    other_names = [list(map(tidy, itertools.compress(row, is_value))) for row in layout.subheaders]
    other_names = [names for names in other_names if len(names) == len(columns)]
    return Matrix(
        values, columns, labels, source, layout.notes, other_names, measure in _COUNTS, layout.platform
    )


def _is_kept(header: list[str], keep: Keep | None) -> np.ndarray:
    return pd.Index(header).isin(keep(header) if keep else header)


def _require_values(is_value: np.ndarray, source: str) -> None:
    if not is_value.any():
        raise InputError(f"{source} has no column of numbers. A layer needs one for each patient or feature.")


def _label_columns(header: list[str], cells: Sequence[Sequence[str]], first: int = 0) -> np.ndarray:
    """Mark the columns that name or describe the rows, given the first ``cells`` of each."""
    is_label = np.array([_is_label(name, column) for name, column in zip(header, cells, strict=True)])
    # The first column names the rows, even by numbers, unless the last is headed as their names.
    if not (header[first] and is_label[-1] and _NAMES.fullmatch(name_key(header[-1]))):
        is_label[first] = True
    return is_label


def _is_label(name: str, cells: Sequence[str]) -> bool:
    if _LABEL.fullmatch(name_key(name)):
        return True
    present = (cell for cell in cells if cell.strip().casefold() not in MISSING)
    first = list(itertools.islice(itertools.takewhile(is_text, present), 2))
    return len(first) > 1 and parse_numbers(to_text(pd.Series(cells, dtype=object)), ".").isna().all()


def _read_body(
    layout: Layout, is_value: np.ndarray, is_label: np.ndarray, source: str, dtype: type
) -> tuple[np.ndarray, pd.DataFrame]:
    """Convert blocks while the next are being read, into one growing buffer, so nothing is held twice."""
    header = np.array(layout.header, dtype=object)
    columns = header[is_value]

    def split(block: list[Row]) -> tuple[list[int], list[str], np.ndarray | pa.Array]:
        """Return the rows' numbers, labels and values. Values that Arrow cannot convert stay text."""
        rows = pa.array([row for _, row in block], pa.large_string())
        cells = pc.split_pattern(rows, CELL).flatten()
        labels, text = (cells.filter(np.tile(wanted, len(block))) for wanted in (is_label, is_value))
        return [number for number, _ in block], labels.to_pylist(), _cast(text, layout.mark, dtype)

    blocks = iter(lambda: list(itertools.islice(layout.body, 1 + _BLOCK_CELLS // len(header))), [])
    buffer, row_numbers, names = bytearray(), [], []
    while batch := parallel_map(split, itertools.islice(blocks, _BLOCKS_AT_ONCE)):
        for numbers, labels, values in batch:
            if isinstance(values, pa.Array):
                values = _parse(values, numbers, columns, layout.mark, source)
            with np.errstate(over="ignore"):
                values = values.astype(dtype, copy=False).reshape(len(numbers), -1)
            _refuse_infinite(values, numbers, columns, source)
            buffer += values.data
            row_numbers += numbers
            names += labels
        check_limit(source, "features", len(row_numbers))
        check_limit(source, "values in one table", len(row_numbers) * len(columns))
    table = pd.DataFrame(np.array(names, object).reshape(len(row_numbers), -1), row_numbers, header[is_label])
    return np.frombuffer(buffer, dtype).reshape(-1, len(columns)), table.apply(to_text)


def _cast(text: pa.Array, mark: str | None, dtype: type) -> np.ndarray | pa.Array:
    """Convert with Arrow if every cell is a plain number or missing, and else return the text."""
    floats = pa.from_numpy_dtype(dtype)
    # Finding the gaps costs as much as converting, so it is put off if a sample of the cells has none.
    if mark == "." and not pc.is_in(text[::_SAMPLING_STEP], _MISSING).true_count:
        with suppress(pa.ArrowInvalid):
            return text.cast(floats).to_numpy()
    known = pc.if_else(pc.is_in(text, _MISSING), None, text)
    with suppress(pa.ArrowInvalid):
        if mark == ".":
            return known.cast(floats).to_numpy(zero_copy_only=False)
        if mark == "," and not pc.match_substring(known, ".").true_count:
            return pc.replace_substring(known, ",", ".").cast(floats).to_numpy(zero_copy_only=False)
    return text


def _parse(text: pa.Array, rows: list[int], columns: np.ndarray, mark: str | None, source: str) -> np.ndarray:
    """Convert by the full rules for numbers, or name the first cell that is none."""
    cells = to_text(text.to_pandas())
    numbers = parse_numbers(cells, mark)
    if len(bad := cells[numbers.isna() & cells.notna()]):
        row, column = divmod(bad.index[0], len(columns))
        raise not_a_number_error(source, rows[row], columns[column], bad.iloc[0])
    return numbers.to_numpy()


def _refuse_infinite(values: np.ndarray, rows: Any, columns: Any, source: str) -> None:
    if np.isinf(values).any():
        row, column = np.argwhere(np.isinf(values))[0]
        raise InputError(
            f"{source}, row {rows[row]}, column {columns[column]!r} is infinite. "
            "If these are logarithms, take log(x + 1) instead of log(x), or give the raw values."
        )
