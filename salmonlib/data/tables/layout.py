"""Finding the header and the body among a table's rows."""

import itertools
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import pandas as pd

from salmonlib.core.errors import InputError
from salmonlib.data.tables.limits import check_limit
from salmonlib.data.tables.rows import CELL, SAMPLE, Row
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
    sample: list[Row]
    body: Iterator[Row]
    mark: str | None
    #: What was passed over. It is complete once ``body`` has been read.
    notes: list[str]


def is_text(cell: str) -> bool:
    """Tell whether a cell is neither a number nor missing."""
    cell = cell.strip()
    return not _NUMBER.fullmatch(cell) and cell.casefold() not in MISSING


def find_layout(
    rows: Iterator[Row], delimiter: str, source: str, expect: Collection[str], ragged: bool
) -> Layout:
    """Find the header: the row with the ``expect``-ed names, or else the first full one.

    With ``ragged``, a row may stop early, and its other cells are empty.
    """
    top = list(itertools.islice(rows, SAMPLE))
    if not top:
        raise InputError(f"{source} is empty. Save or download it again.")
    check_limit(source, "features", max(row.count(CELL) for _, row in top))
    cells = [row.split(CELL, _WIDTH)[:_WIDTH] for _, row in top]
    at = _named_header(cells, expect) if expect else None
    at = _first_full_row(cells) if at is None else at
    header = [tidy(name) for name in top[at][1].split(CELL)]
    header[0] = header[0].lstrip("# ") or header[0]
    below = [row for _, row in top[at + 1 :] if CELL in row and not _is_comment(row)]
    longer = [row for row in below if row.count(CELL) == len(header)]
    if len(longer) > 0.75 * len(below) and any(not row.rstrip(" ").endswith(CELL) for row in longer):
        header.insert(0, "")  # R writes no name over its row names
    notes: list[str] = []
    start = at + 1
    while start < min(at + 4, len(top) - 1) and _is_subheader(cells[start], header, cells[start + 1 :]):
        start += 1
    if start > at + 1:
        notes.append(f"{source}: the header was read as going on to row {top[start - 1][0]}.")
    body = _body(
        itertools.chain(top[start:], rows), header, top[at][1], source, ragged or not delimiter, notes
    )
    sample = list(itertools.islice(body, SAMPLE))
    if not sample:
        raise InputError(f"{source} has a header and no rows. Save or download it again.")
    seen = pd.Series([cell for _, row in sample for cell in row.split(CELL, _WIDTH)[1:_WIDTH]], dtype=object)
    subheaders = [row.split(CELL) for _, row in top[at + 1 : start]]
    return Layout(
        header, subheaders, sample, itertools.chain(sample, body), choose_mark(seen, delimiter), notes
    )


def _is_comment(row: str) -> bool:
    """Below the header, ``#12`` and ``#N/A`` can begin a row of data."""
    return row.startswith(("# ", "##", "```")) or (row.startswith("#") and CELL not in row.rstrip(CELL))


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _named_header(cells: list[list[str]], expect: Collection[str]) -> int | None:
    wanted = set(map(name_key, expect)) - {""}
    scores = [
        (len(wanted & set(map(name_key, row))), not row[0].startswith("#"), 2 * _filled(row) > len(row))
        for row in cells[:30]
    ]
    return scores.index(max(scores)) if max(scores)[0] >= min(2, len(wanted)) > 0 else None


def _first_full_row(cells: list[list[str]]) -> int:
    rows = [i for i, row in enumerate(cells) if not row[0].startswith("#")] or [0]
    counts = sorted(_filled(cells[i]) for i in rows)
    width = counts[len(counts) * 3 // 4]
    # A header may leave its corner empty, or, in R, leave it out.
    at = next(
        i for i in rows if _filled(cells[i]) + (not cells[i][0].strip()) >= width - (width > 2) - width // 10
    )
    is_data = any(_NUMBER.fullmatch(cell.strip()) for cell in cells[at][1:2])
    if at and is_data:
        above = cells[at - 1]
        if len(above) == width - 1 or (
            above[0].startswith("#") and _filled(above) >= width and above[1:] != cells[at][1:]
        ):
            return at - 1
    following = cells[at + 1 : at + 2]
    if following and _filled(cells[at]) < min(width, 4) and len(cells[at]) <= len(following[0]):
        # In a narrow table a title can be nearly full. A header is followed by data, not by names.
        names = following[0]
        if cells[at][0].strip() and all(map(is_text, names[1:])) and not all(map(is_text, cells[-1][1:])):
            return at + 1
    return at


def _is_subheader(row: list[str], header: list[str], later: list[list[str]]) -> bool:
    if any(_NUMBER.fullmatch(cell.strip()) for cell in row):
        return False
    if any(cell.startswith("CDE_ID:") for cell in row + later[0]) or name_key(row[0]) in _SECOND_HEADERS:
        return True
    if sum(cell.strip() == name != "" for cell, name in zip(row, header, strict=False)) > 1:
        return True
    over_numbers = [
        cell
        for i, cell in enumerate(row[1:], 1)
        if 2 * sum(bool(_NUMBER.fullmatch(other[i].strip())) for other in later[:20] if i < len(other))
        > len(later[:20])
    ]
    # One word where a number belongs is a mistake to report. Words above all the numbers are units.
    words = sum(map(is_text, over_numbers))
    return words == len(over_numbers) > 2 or (
        words > 0 and (not row[0].strip() or row[0].strip() == header[0])
    )


def _body(
    rows: Iterator[Row], header: list[str], header_row: str, source: str, ragged: bool, notes: list[str]
) -> Iterator[Row]:
    named = len(header) - len(list(itertools.takewhile(lambda name: not name, reversed(header))))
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
            complete = not _filled(beyond)
        else:
            complete = ragged or len(header) + extra >= named
            row += CELL * -extra
        if not complete:
            cause = (
                "A delimiter or decimal comma is inside a cell" if extra > 0 else "The file may be cut off"
            )
            raise InputError(
                f"{source}, row {number} has {len(header) + extra:,} cells where the header has {named:,}. "
                f"{cause}: mend that row, or save the file again."
            )
        yield number, row
