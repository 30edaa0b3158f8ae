"""GEO's series matrices and SOFT files, which wrap a table in lines that describe it."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError, some
from salmonlib.data.tables.limits import check_limit
from salmonlib.data.tables.rows import CELL, Row
from salmonlib.data.tables.values import name_key, to_text

ACCESSION = "geo_accession"
_PLATFORM = re.compile(r"(?:\^PLATFORM|!Annotation_platform) *= *(GPL\d+)", re.IGNORECASE)
_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")


def series_header(rows: Iterator[Row], source: str) -> list[list[str]]:
    """Read the lines above a series matrix's table. Each is a field's name, followed by its values."""
    lines: list[list[str]] = []
    cells = 0
    for _, row in rows:
        if row.startswith("!series_matrix_table_begin"):
            return lines
        lines.append([cell.strip() for cell in row.split(CELL)])
        cells += len(lines[-1])
        check_limit(source, "cells of text in one table", cells)
    raise _cut_off_error(source)


def field(header: list[list[str]], name: str) -> list[str]:
    """Return the distinct values of a field of the header, such as ``!Series_type``."""
    return list(dict.fromkeys(cell for line in header if line[0] == name for cell in line[1:] if cell))


def series_values(rows: Iterator[Row], source: str) -> Iterator[Row]:
    """Return the rows of the table that follows the header."""
    table = _until(rows, "!series_matrix_table_end", source)
    top = list(itertools.islice(table, 2))
    if len(top) < 2:
        raise InputError(
            f"{source} describes the samples, but has no measurements. A sequencing series keeps those in a "
            "supplementary file: download it, and name that as the layer."
        )
    return itertools.chain(top, table)


def series_samples(header: list[list[str]], source: str) -> pd.DataFrame:
    """Return a row for each sample, with a column for each of the characteristics' keys."""
    accessions = field(header, f"!Sample_{ACCESSION}")
    if not accessions:
        raise InputError(f"{source} names no samples. Download the series matrix again.")
    check_limit(source, "patients", len(accessions))
    described = [line for line in header if line[0].startswith("!Sample_")]
    lines = pd.DataFrame([line[1:] for line in described], [line[0][8:] for line in described], dtype=object)
    fields = lines.reindex(columns=range(len(accessions))).T.fillna("")
    # Of two channels, one holds a reference that is much the same for every sample.
    channels = [fields.filter(regex=f"^(source_name|characteristics)_ch{number}$") for number in (1, 2)]
    channels.sort(key=lambda cells: -len(set(cells.to_numpy().ravel())))
    samples = pd.DataFrame({ACCESSION: accessions})
    plain = fields.filter(regex="^(title|description|platform_id)$")
    samples = _with_columns(samples, plain.loc[:, ~plain.columns.duplicated()], "")
    for cells in channels:
        channel = "".join(cells.columns[:1])[-3:]
        tissue = cells.filter(like="source_name").rename(columns=lambda name: name[:-4])
        samples = _with_columns(samples, tissue, channel)
        samples = _with_columns(samples, _by_key(cells.filter(like="characteristics")), channel)
    return samples


def with_characteristics(cells: pd.DataFrame) -> pd.DataFrame:
    """Add a column for each key, where a table made by GEOquery has cells such as ``age: 61``."""
    if not any(name.startswith("characteristics_ch") for name in cells.columns):
        return cells
    texts = [to_text(column).dropna().astype(str) for _, column in cells.items()]
    is_keyed = np.array([len(text) and text.str.contains(": ").mean() > 0.9 for text in texts], bool)
    keyed, cells = _by_key(cells.loc[:, is_keyed]), cells.copy()
    for position in np.flatnonzero(is_keyed):
        parts = texts[position].str.partition(": ")
        if parts[0].nunique() == 1:  # A column of one key may have been named after it.
            cells.isetitem(position, parts[2].reindex(cells.index))
    is_replaced = cells.columns.map(name_key).isin(keyed.columns.map(name_key)) & is_keyed
    return _with_columns(cells.loc[:, ~is_replaced], keyed, "characteristic")


def _with_columns(table: pd.DataFrame, more: pd.DataFrame, suffix: str) -> pd.DataFrame:
    """Append columns. One whose name is taken gets the suffix."""
    taken = set(map(name_key, table.columns))
    more = more.rename(columns=lambda name: f"{name} ({suffix})" if name_key(name) in taken else name)
    return pd.concat([table, more], axis=1)


def _by_key(cells: pd.DataFrame) -> pd.DataFrame:
    """Sort each sample's characteristics by key: where one is left out, the later ones move up a line."""
    spellings: dict[str, str] = {}
    samples = []
    for row in cells.fillna("").astype(str).itertuples(index=False):
        sample: dict[str, str] = {}
        pairs = list(_characteristics(row))
        uses = Counter(key for key, _ in pairs)
        for key, value in pairs:
            if uses[key] > 1 and ": " in value:  # A heading, as in "Clinical info: Stage: 2".
                key, _, value = value.partition(": ")
            first = spellings.setdefault(name_key(key), key)
            names = itertools.chain([first], (f"{first} ({number})" for number in itertools.count(2)))
            sample[next(name for name in names if sample.get(name, value) == value)] = value
        samples.append(sample)
    return pd.DataFrame(samples, cells.index, dtype=object)


def _characteristics(cells: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Cut cells into keys and values. Old series put several in a cell, and a key may explain its codes in brackets."""
    for cell in filter(None, cells):
        outside = _BRACKETED.sub(lambda found: "_" * len(found[0]), cell)
        sign = ":" if ":" in outside else "="
        starts = [found.end() for found in re.finditer(rf"[;,] *(?=[A-Za-z][^;,{sign}]*{sign})", outside)]
        starts = [0, *(start for start in starts if sign in outside[:start])]
        for start, end in zip(starts, [*starts[1:], len(cell)], strict=True):
            at = outside.find(sign, start, end)
            key, value = (
                (cell[start:at], cell[at + 1 : end]) if at > start else ("characteristics", cell[start:end])
            )
            yield " ".join(key.split()), value.strip(" ;,")


def platform_rows(rows: Iterator[Row], source: str, wanted: str | None) -> tuple[str | None, Iterator[Row]]:
    """Return the accession and the rows of a platform's table. Of several, it is the ``wanted`` one."""
    listed, accession = [], None
    for _, row in rows:
        if row.startswith("!Series_platform_id"):
            listed.append(row.rpartition("=")[2].strip())
        elif found := _PLATFORM.match(row):
            accession = found[1].upper()
        elif row.startswith("^SAMPLE"):  # The platforms come before the samples.
            break
        elif row.startswith("!platform_table_begin") and (len(listed) < 2 or accession == wanted):
            return accession, _until(rows, "!platform_table_end", source)
    if len(listed) > 1:
        raise InputError(
            f"{source} has the platforms {some(listed, 8)}, and no table for {wanted or 'this layer'}. "
            "Name one with `sheet:`, or download that platform's own table."
        )
    raise InputError(
        f"{source} has no table of a platform's probes, or is cut off. Download the platform's table."
    )


def _until(rows: Iterator[Row], end: str, source: str) -> Iterator[Row]:
    """Yield rows up to the line that ends a table. The last row of a file that lacks it may be half a row."""
    for row, following in itertools.pairwise(rows):
        if row[1].startswith(end):
            return
        yield row
        if following[1].startswith(end):
            return
    raise _cut_off_error(source)


def _cut_off_error(source: str) -> InputError:
    return InputError(f"{source} is cut off: it stops before the end of its table. Download it again.")
