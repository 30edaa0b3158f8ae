"""Reading a large table of numbers, quickly and in little memory."""

import itertools
import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from salmonlib.core.errors import InputError
from salmonlib.data.layout import Layout, is_text
from salmonlib.data.limits import check_limit
from salmonlib.data.rows import CELL, Row
from salmonlib.data.tables import open_table, with_index_as_column
from salmonlib.data.values import MISSING, name_key, not_a_number, parse_numbers, to_numbers, to_text

#: Columns that describe a row, even when they hold numbers.
_LABEL = re.compile(
    r"(entrez|ncbi)(_?gene)?(_?id)?|(gene|locus|probe|patient|sample|case|cosmic)_?id|patient|sample|id"
    r"|(hugo|gene)_symbol|gene_(name|type)|description|cytoband|chr|chrom(osome)?|start|end|strand|length"
)
#: Of the several columns that Firehose gives each sample, the one to take.
_MEASURES = ("normalized_count", "raw_count", "raw_counts", "read_count", "beta_value")
_MISSING = pa.array(
    sorted({spell(token) for token in MISSING for spell in (str.lower, str.upper, str.title)})
)
_BLOCK_CELLS = 250_000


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


def _is_label(name: str, cells: list[str]) -> bool:
    if _LABEL.fullmatch(name_key(name)):
        return True
    present = (cell for cell in cells if cell.strip().casefold() not in MISSING)
    first = list(itertools.islice(itertools.takewhile(is_text, present), 20))
    return len(first) > 1 and parse_numbers(to_text(pd.Series(cells)), ".").isna().all()


def matrix_from_frame(frame: pd.DataFrame, source: str, dtype: type = np.float32) -> Matrix:
    """Make a matrix of a DataFrame whose rows are named by its index or its first column."""
    frame = with_index_as_column(frame)
    frame.index = pd.RangeIndex(1, len(frame) + 1)
    is_label = np.array([i == 0 or bool(_LABEL.fullmatch(name_key(name))) for i, name in enumerate(frame)])
    for i in np.flatnonzero([not pd.api.types.is_numeric_dtype(each) for each in frame.dtypes] & ~is_label):
        is_label[i] = _is_label(frame.columns[i], frame.iloc[:, i].astype(str).to_list())
        if not is_label[i]:
            frame.isetitem(i, to_numbers(frame.iloc[:, i], source))
    numbers = frame.loc[:, ~is_label]
    with np.errstate(invalid="ignore", over="ignore"):  # R's NA is a signalling NaN
        values = numbers.to_numpy(dtype, na_value=np.nan, copy=True)
    _refuse_infinite(values, list(frame.index), list(numbers), source)
    return Matrix(values, list(numbers), frame.loc[:, is_label].apply(to_text), source)


def _from_rows(layout: Layout, source: str, dtype: type) -> Matrix:
    header = layout.header
    check_limit(source, "features", len(header) - 1)
    sample = list(
        zip(*(row.split(CELL) for _, row in layout.sample[: 2 + 10**6 // len(header)]), strict=True)
    )
    labels = [i for i, name in enumerate(header) if i == 0 or _is_label(name, list(sample[i]))]
    measures = [name_key(cell) for cell in layout.subheaders[0]] if layout.subheaders else []
    measure = next((each for each in _MEASURES if each in measures), None)
    wanted = np.array([measure is None or measures[i : i + 1] == [measure] for i in range(len(header))])
    wanted[labels] = False
    columns = [name for name, keep in zip(header, wanted, strict=True) if keep]
    if not columns:
        raise InputError(f"{source} has no column of numbers. A layer needs one for each patient or feature.")
    parser = _BlockParser(columns, layout.mark, source, dtype)
    blocks, names, numbers = [], [], []
    size = max(1, _BLOCK_CELLS // len(header))
    while rows := list(itertools.islice(layout.body, size)):
        numbers += [number for number, _ in rows]
        check_limit(source, "features", len(numbers))
        check_limit(source, "values in one table", len(numbers) * len(columns))
        names += [
            [cells[i] for i in labels] for cells in (row.split(CELL, labels[-1] + 1) for _, row in rows)
        ]
        if wanted[len(labels) :].all():
            blocks.append(parser.parse(rows, _cells([row.split(CELL, len(labels))[-1] for _, row in rows])))
        else:
            blocks.append(
                parser.parse(rows, _cells([row for _, row in rows]).filter(np.tile(wanted, len(rows))))
            )
    text = pd.DataFrame(names, numbers, [header[i] for i in labels], dtype=object).apply(to_text)
    return Matrix(np.concatenate(blocks), columns, text, source, layout.notes)


def _cells(rows: list[str]) -> pa.Array:
    return pc.split_pattern(pa.array(rows, pa.string()), CELL).flatten()


@dataclass
class _BlockParser:
    """Converts cells with Arrow, and hands only the ones that Arrow cannot take to the full rules."""

    columns: list[str]
    mark: str | None
    source: str
    dtype: type
    clean: bool = True

    def parse(self, rows: list[Row], cells: pa.Array) -> np.ndarray:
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


def _refuse_infinite(values: np.ndarray, rows: list[int], columns: list[str], source: str) -> None:
    if np.isinf(values).any():
        row, column = np.argwhere(np.isinf(values))[0]
        raise InputError(
            f"{source}, row {rows[row]}, column {columns[column]!r} is infinite. "
            "If these are logarithms, take log(x + 1) instead of log(x), or give the raw values."
        )
