"""Reading a large table of numbers, quickly and in little memory."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from salmonlib.core.errors import InputError
from salmonlib.core.parallel import parallel_map
from salmonlib.data.tables.layout import Layout, is_text
from salmonlib.data.tables.limits import check_limit
from salmonlib.data.tables.reader import open_table, with_index_as_column
from salmonlib.data.tables.rows import CELL, Row
from salmonlib.data.tables.values import (
    MISSING,
    name_key,
    not_a_number,
    parse_numbers,
    tidy,
    to_numbers,
    to_text,
)

#: Columns that describe a row, even when they hold numbers.
_LABEL = re.compile(
    r"(entrez|ncbi)(_?gene)?(_?id)?|(gene|locus|probe|cosmic)_?id|(patient|sample|case|subject)(_?id)?|id"
    r"|((hugo|gene)_)?symbol|gene(_name|_type)?|description|cytoband|chr|chrom(osome)?|start|end|strand|length"
)
_NAMES = re.compile(r"(gene|probe|feature|mirna|patient|sample|hugo)_?(id|symbol|name)?|id|symbol")
#: Of the several columns that Firehose gives each sample, the one to take.
_MEASURES = ("normalized_count", "raw_count", "raw_counts", "read_count", "beta_value")
_MISSING = pa.array(
    sorted({spell(token) for token in MISSING for spell in (str.lower, str.upper, str.title)})
)
_BLOCK_CELLS, _BLOCKS_AT_ONCE = 100_000, 64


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

    def to_frame(self) -> pd.DataFrame:
        """Return the numbers, indexed by the first column of labels."""
        return pd.DataFrame(self.values, pd.Index(self.labels.iloc[:, 0]), self.columns, copy=False)


def read_matrix(
    path: str | Path, sheet: str | None = None, decimal: str | None = None, dtype: type = np.float32
) -> Matrix:
    """Read numbers under one header, with names for the rows, in any form that ``read_table`` reads."""
    path = Path(path)
    with open_table(path, sheet, matrix=True) as content:
        if isinstance(content, pd.DataFrame):
            return matrix_from_frame(content, path.name, dtype)
        content.mark = decimal or content.mark
        return _from_rows(content, path.name, dtype)


def _is_label(name: str, cells: Sequence[str]) -> bool:
    if _LABEL.fullmatch(name_key(name)):
        return True
    present = (cell for cell in cells if cell.strip().casefold() not in MISSING)
    first = list(itertools.islice(itertools.takewhile(is_text, present), 2))
    return len(first) > 1 and parse_numbers(to_text(pd.Series(cells, dtype=object)), ".").isna().all()


def _with_first(labels: list[int], header: list[str], first: int = 0) -> list[int]:
    """The first column names the rows, even by numbers, unless a later one is headed as their names."""
    named_later = header[first] and any(
        _NAMES.fullmatch(name_key(header[i])) for i in labels if i == len(header) - 1
    )
    return labels if named_later else sorted({first, *labels})


def matrix_from_frame(frame: pd.DataFrame, source: str, dtype: type = np.float32) -> Matrix:
    """Make a matrix of a DataFrame whose rows are named by its index or its first column."""
    frame = with_index_as_column(frame)
    frame.index = pd.RangeIndex(1, len(frame) + 1)
    textual = np.array([not pd.api.types.is_numeric_dtype(each) for each in frame.dtypes])
    cells = {i: frame.iloc[:, i].astype(str).to_list() for i in map(int, np.flatnonzero(textual))}
    labels = _with_first(
        [i for i, name in enumerate(frame) if _is_label(name, cells.get(i, []))], list(frame)
    )
    is_label = np.isin(np.arange(frame.shape[1]), labels)
    for i in np.flatnonzero(textual & ~is_label):
        frame.isetitem(i, to_numbers(frame.iloc[:, i], source))
    numbers = frame.loc[:, ~is_label]
    with np.errstate(invalid="ignore", over="ignore"):  # R's NA is a signalling NaN
        values = numbers.to_numpy(dtype, na_value=np.nan, copy=True)
    _refuse_infinite(values, list(frame.index), list(numbers), source)
    return Matrix(values, list(numbers), frame.loc[:, is_label].apply(to_text), source)


def _from_rows(layout: Layout, source: str, dtype: type) -> Matrix:
    header = layout.header
    sample = list(
        zip(*(row.split(CELL) for _, row in layout.sample[: 2 + 10**6 // len(header)]), strict=True)
    )
    # A spreadsheet's margins, and a delimiter at the end of each row, make columns with nothing in them.
    filled = np.array(
        [bool(name or "".join(cells).strip()) for name, cells in zip(header, sample, strict=True)]
    )
    labels = [i for i, name in enumerate(header) if _is_label(name, sample[i])]
    labels = _with_first(labels, header, int(filled.argmax()))
    measures = [name_key(cell) for cell in layout.subheaders[0]] if layout.subheaders else []
    measure = next((each for each in _MEASURES if each in measures), None)
    wanted = np.array([measure is None or measures[i : i + 1] == [measure] for i in range(len(header))])
    wanted &= filled
    wanted[labels] = False
    columns = [name for name, keep in zip(header, wanted, strict=True) if keep]
    if not columns:
        raise InputError(f"{source} has no column of numbers. A layer needs one for each patient or feature.")
    parser = _BlockParser(columns, wanted, layout.mark, source, dtype)
    names: list[list[str]] = []
    numbers: list[int] = []

    def read_blocks() -> Iterator[list[Row]]:
        while rows := list(itertools.islice(layout.body, 1 + _BLOCK_CELLS // len(header))):
            numbers.extend(number for number, _ in rows)
            check_limit(source, "features", len(numbers))
            check_limit(source, "values in one table", len(numbers) * len(columns))
            names.extend(
                [cells[i] for i in labels] for cells in (row.split(CELL, labels[-1] + 1) for _, row in rows)
            )
            yield rows

    values = _parse_all(parser, read_blocks())
    text = pd.DataFrame(names, numbers, [header[i] for i in labels], dtype=object).apply(to_text)
    others = [list(map(tidy, itertools.compress(row, wanted))) for row in layout.subheaders]
    others = [names for names in others if len(names) == len(columns)]
    holds_counts = measure in ("raw_count", "raw_counts", "read_count")
    return Matrix(values, columns, text, source, layout.notes, others, holds_counts)


def _cells(rows: list[str]) -> pa.Array:
    """Split rows into one flat array of cells, by finding the offsets directly."""
    joined = CELL.join(["", *rows, ""]).encode()
    offsets = np.flatnonzero(np.frombuffer(joined, np.uint8) == ord(CELL))
    offsets -= np.arange(len(offsets))
    text = joined.translate(None, CELL.encode())
    return pa.LargeStringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(text))


@dataclass
class _BlockParser:
    """Converts cells with Arrow, and hands only the ones that Arrow cannot take to the full rules."""

    columns: list[str]
    #: For each of a row's cells, whether it is one of ``columns``.
    wanted: np.ndarray
    mark: str | None
    source: str
    dtype: type
    clean: bool = True

    def parse(self, rows: list[Row]) -> np.ndarray:
        if self.wanted[(first := int(self.wanted.argmax())) :].all():
            cells = _cells([row.split(CELL, first)[-1] for _, row in rows])
        else:
            cells = _cells([row for _, row in rows]).filter(np.tile(self.wanted, len(rows)))
        numbers = [number for number, _ in rows]
        values = self._plain(cells) if self.clean and self.mark == "." else None
        if values is None:
            self.clean = False
            cells = pc.if_else(pc.is_in(cells, _MISSING), None, cells)
            if self.mark == ".":
                values = self._plain(cells)
            elif self.mark == "," and not pc.any(pc.match_substring(cells, ".")).as_py():
                values = self._plain(pc.replace_substring(cells, ",", "."))
        if values is None:
            values = self._by_rule(cells, numbers)
        values = values.reshape(len(rows), -1)
        _refuse_infinite(values, numbers, self.columns, self.source)
        return values

    def _plain(self, cells: pa.Array) -> np.ndarray | None:
        try:
            return pc.cast(cells, pa.from_numpy_dtype(self.dtype)).to_numpy(zero_copy_only=False)
        except pa.ArrowInvalid:
            return None

    def _by_rule(self, cells: pa.Array, numbers: list[int]) -> np.ndarray:
        encoded = cells.fill_null("").dictionary_encode()
        text, codes = to_text(encoded.dictionary.to_pandas()), encoded.indices.to_numpy()
        parsed = parse_numbers(text, self.mark)
        bad = (parsed.isna() & text.notna()).to_numpy()[codes]
        if bad.any():
            row, column = divmod(int(bad.argmax()), len(self.columns))
            raise not_a_number(self.source, numbers[row], self.columns[column], text[codes[bad.argmax()]])
        with np.errstate(over="ignore"):
            return parsed.to_numpy().astype(self.dtype)[codes]


def _parse_all(parser: _BlockParser, blocks: Iterator[list[Row]]) -> np.ndarray:
    """Convert blocks while the next are being read, into one growing buffer, so nothing is held twice."""
    buffer = bytearray(parser.parse(next(blocks)).data)
    for block in blocks:
        batch = itertools.chain([block], itertools.islice(blocks, _BLOCKS_AT_ONCE))
        for values in parallel_map(parser.parse, batch):
            buffer += values.data
    return np.frombuffer(buffer, parser.dtype).reshape(-1, len(parser.columns))


def _refuse_infinite(values: np.ndarray, rows: list[int], columns: list[str], source: str) -> None:
    if np.isinf(values).any():
        row, column = np.argwhere(np.isinf(values))[0]
        raise InputError(
            f"{source}, row {rows[row]}, column {columns[column]!r} is infinite. "
            "If these are logarithms, take log(x + 1) instead of log(x), or give the raw values."
        )
