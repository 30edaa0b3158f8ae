"""Finding the header and the body among a table's rows."""

import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import pandas as pd

from salmonlib.core.errors import InputError
from salmonlib.data.tables.limits import check_limit
from salmonlib.data.tables.rows import CELL, TOP_ROWS, Row
from salmonlib.data.tables.values import MISSING, choose_mark, name_key, tidy

_NUMBER = re.compile(r"[-+−]?[\d.,]*\d[\d.,]*([eE][-+]?\d+)?")
_SUMMARY = re.compile(rf"[\s{CELL}]*((grand )?totals?|sum|mean|average|median):? *{CELL}", re.IGNORECASE)
_SECOND_HEADERS = ("gene_id", "gene", "composite_element_ref", "mirna_id")
#: The cells of a row that are looked at, so that a wide table costs no more than a narrow one.
_WIDTH = 200


@dataclass
class Layout:
    """A table cut into its parts. Every row of ``body`` has one cell for each name in ``header``."""

    header: list[str]
    #: Further header rows, such as Firehose's names of measures.
    subheaders: list[list[str]]
    #: The first rows of the body, which ``body`` yields too.
    first_rows: list[Row]
    body: Iterator[Row]
    mark: str | None
    #: What was passed over. It is complete once ``body`` has been read.
    notes: list[str]
    #: The rows above the header.
    preamble: list[str]
    #: GEO's accession of the platform, for a series matrix or a platform's table.
    platform: str | None = None


def is_text(cell: str) -> bool:
    """Tell whether a cell is neither a number nor missing."""
    return not _is_number(cell) and cell.strip().casefold() not in MISSING


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.strip()))


def find_layout(
    rows: Iterator[Row],
    delimiter: str,
    source: str,
    expect: Collection[str],
    ragged: bool,
    may_be_empty: bool = False,
) -> Layout:
    """Find the header: the row with the ``expect``-ed names, or else the first full one.

    With ``ragged``, a row may stop early, and its other cells are empty.
    """
    top = list(itertools.islice(rows, TOP_ROWS))
    if not top:
        raise InputError(f"{source} is empty. Save or download it again.")
    check_limit(source, "features", max(row.count(CELL) for _, row in top))
    cells = [row.split(CELL, _WIDTH)[:_WIDTH] for _, row in top]
    at = _named_header(cells, expect)
    if at is None:
        at = _first_full_row(cells)
    header_row = top[at][1]
    header = _column_names(header_row, [row for _, row in top[at + 1 :]])
    notes = []
    start = at + 1
    while start < min(at + 4, len(top) - 1) and _is_subheader(cells[start], header, cells[start + 1 :]):
        start += 1
    if subheaders := [row.split(CELL) for _, row in top[at + 1 : start]]:
        notes.append(f"{source}: the header was read as going on to row {top[start - 1][0]}.")
    rows = itertools.chain(top[start:], rows)
    body = _body(rows, header, header_row, source, ragged or not delimiter, notes)
    first_rows = list(itertools.islice(body, TOP_ROWS))
    if not (first_rows or may_be_empty):
        raise InputError(f"{source} has a header and no rows. Save or download it again.")
    seen = [row.split(CELL, _WIDTH)[1:_WIDTH] for _, row in first_rows]
    mark = choose_mark(pd.DataFrame(seen, dtype=object), delimiter)
    preamble = [row.replace(CELL, " ") for _, row in top[:at]]
    return Layout(header, subheaders, first_rows, itertools.chain(first_rows, body), mark, notes, preamble)


def _column_names(header_row: str, rows: list[str]) -> list[str]:
    names = [tidy(name) for name in header_row.split(CELL)]
    names[0] = names[0].lstrip("# ") or names[0]
    rows = [row for row in rows if CELL in row and not _is_comment(row)]
    longer = [row for row in rows if row.count(CELL) == len(names)]
    if len(longer) > 0.75 * len(rows) and any(not row.rstrip(" ").endswith(CELL) for row in longer):
        return ["", *names]  # R writes no name over its row names
    return names


def _is_comment(row: str) -> bool:
    """Below the header, ``#12`` and ``#N/A`` can begin a row of data."""
    return row.startswith(("# ", "##", "```")) or (row.startswith("#") and CELL not in row.rstrip(CELL))


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _named_header(cells: list[list[str]], expect: Collection[str]) -> int | None:
    if not (wanted := set(map(name_key, expect)) - {""}):
        return None
    # The most names; of equal rows, one that is no comment and is mostly filled.
    scores = [
        (len(wanted & set(map(name_key, row))), not row[0].startswith("#"), 2 * _filled(row) > len(row))
        for row in cells[:30]
    ]
    best = max(scores)
    return scores.index(best) if best[0] >= min(2, len(wanted)) else None


def _first_full_row(cells: list[list[str]]) -> int:
    rows = [i for i, row in enumerate(cells) if not row[0].startswith("#")] or [0]
    counts = sorted(_filled(cells[i]) for i in rows)
    width = counts[len(counts) * 3 // 4]
    # A header may leave its corner empty, or, in R, leave it out.
    enough = width - 1 - width // 10 if width > 2 else width
    at = next(i for i in rows if 1 + _filled(cells[i][1:]) >= enough)
    row = cells[at]
    if at and len(row) > 1 and _is_number(row[1]):  # That is data, so the header may be just above.
        above = cells[at - 1]
        is_commented_header = above[0].startswith("#") and _filled(above) >= width and above[1:] != row[1:]
        if len(above) == width - 1 or is_commented_header:
            return at - 1
    if at + 1 < len(cells) and row[0].strip() and _filled(row) < min(width, 4):
        # In a narrow table a title can be nearly full. A header is followed by data, not by names.
        below, last = cells[at + 1], cells[-1]
        if len(row) <= len(below) and all(map(is_text, below[1:])) and not all(map(is_text, last[1:])):
            return at + 1
    return at


def _is_subheader(row: list[str], header: list[str], later: list[list[str]]) -> bool:
    if any(map(_is_number, row)):
        return False
    if any(cell.startswith("CDE_ID:") for cell in row + later[0]) or name_key(row[0]) in _SECOND_HEADERS:
        return True
    if sum(cell.strip() == name for cell, name in zip(row, header, strict=False) if name) > 1:
        return True
    later = later[:20]
    numbers = Counter(i for other in later for i, cell in enumerate(other) if _is_number(cell))
    over_numbers = [cell for i, cell in enumerate(row[1:], 1) if 2 * numbers[i] > len(later)]
    # One word where a number belongs is a mistake to report. Words above all the numbers are units.
    words = sum(map(is_text, over_numbers))
    return words == len(over_numbers) > 2 or (words > 0 and row[0].strip() in ("", header[0]))


def _body(
    rows: Iterator[Row], header: list[str], header_row: str, source: str, ragged: bool, notes: list[str]
) -> Iterator[Row]:
    named = max((i for i, name in enumerate(header, 1) if name), default=0)
    for number, row in rows:
        if _is_comment(row) or row == header_row:
            continue
        lone_remark = len(header) > 1 and " " in row.strip() and CELL not in row.rstrip(CELL + " ")
        if lone_remark or _SUMMARY.match(row):
            notes.append(f"{source}: row {number} is a remark or a total, and was skipped.")
            continue
        extra = row.count(CELL) + 1 - len(header)
        if extra > 0:
            row, *beyond = row.rsplit(CELL, extra)
            fault = "A delimiter or decimal comma is inside a cell" if _filled(beyond) else None
        else:
            row += CELL * -extra
            fault = None if ragged or len(header) + extra >= named else "The file may be cut off"
        if fault:
            raise InputError(
                f"{source}, row {number} has {len(header) + extra:,} cells where the header has {named:,}. "
                f"{fault}: mend that row, or save the file again."
            )
        yield number, row
