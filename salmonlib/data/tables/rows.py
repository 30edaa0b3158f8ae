"""Splitting text files and workbooks into rows.

A row is its number in the file and its cells joined by ``CELL``. It stays one string, because a
Python object for each of a large table's cells would cost more than all the rest of the reading.
"""

import csv
import itertools
import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, TextIO

from salmonlib.core.cache import Cache
from salmonlib.core.errors import InputError, some, suggest
from salmonlib.data.tables.files import CACHED_FROM_BYTES, open_text, sha256
from salmonlib.data.tables.limits import LIMITS, check_limit
from salmonlib.data.tables.values import name_key

CELL = "\x1f"
#: How many rows from the top decide the delimiter, the header and the types of the columns.
TOP_ROWS = 100
Row = tuple[int, str]

#: How GEO's series matrices and SOFT files begin.
SERIES = re.compile(r'"?!Series_')
SOFT = re.compile(r"\^(DATABASE|SERIES|PLATFORM|Annotation)")

_QUOTED = re.compile(r'"[^"]*"')
_FILLED = re.compile(rf"[^\s{CELL}\x1a]")


@contextmanager
def open_rows(
    plain: Path, form: str, source: str, sheet: str | None, expect: Collection[str]
) -> Iterator[tuple[Iterator[Row], str]]:
    """Yield the rows that are not blank, and the delimiter, which is empty for a workbook."""
    if form == "xlsx":
        with _workbook(plain, source) as book:
            chosen = _choose_sheet(book, source, sheet, expect)
            rows = _checked(_sheet_rows(chosen), source)
            if plain.stat().st_size >= CACHED_FROM_BYTES:
                rows = _remembered(rows, [sha256(plain), chosen.title])
            yield rows, ""
    else:
        with open_text(plain, source) as file:
            lines = _lines(file, source)
            top = list(itertools.islice(lines, TOP_ROWS))
            first = top[0][1] if top else ""
            lines = itertools.chain(top, lines)
            if SOFT.match(first) or (SERIES.match(first) and "\t" in first):
                # GEO does not escape the quotation marks in what submitters wrote, and no cell holds a tab.
                rows = ((number, line.replace('"', "").replace("\t", CELL)) for number, line in lines)
                yield _checked(rows, source), "\t"
            else:
                delimiter = _delimiter([line for _, line in top])
                yield _checked(_text_rows(lines, delimiter, source), source), delimiter


def _checked(rows: Iterator[Row], source: str) -> Iterator[Row]:
    for number, row in rows:
        check_limit(source, "rows", number)
        if _FILLED.search(row):
            yield number, row


def _lines(file: TextIO, source: str) -> Iterator[Row]:
    for number, line in enumerate(iter(lambda: file.readline(LIMITS["characters in one line"] + 1), ""), 1):
        check_limit(source, "characters in one line", len(line))
        yield number, line.rstrip("\n")


def _delimiter(lines: list[str]) -> str:
    """Choose the character that cuts the most lines into the same number of cells."""
    lines = [_QUOTED.sub("x", line) for line in lines if not line.startswith("# ")]
    present, agreeing = {}, {}
    for delimiter in "\t;,|":
        counts = Counter(filter(None, (line.count(delimiter) for line in lines)))
        present[delimiter], agreeing[delimiter] = counts.total(), max(counts.values(), default=0)
    most = max(present.values())
    if present["\t"] and 2 * present["\t"] >= most:
        return "\t"
    filled = [line.strip() for line in lines if line.strip()]
    spaced = len(filled) > 1 and all(" " in line for line in filled)
    # A bar in every row but the header is part of names such as TP53|7157.
    if spaced and most == present["|"] and not re.search("[;,|]", filled[0]):
        return " "
    if 3 * most < len(filled) or not most:
        return " " if spaced else ","
    usable = [delimiter for delimiter in ";," if 2 * present[delimiter] >= most]
    return max(usable, key=lambda delimiter: agreeing[delimiter], default="|")


def _text_rows(lines: Iterator[Row], delimiter: str, source: str) -> Iterator[Row]:
    """Give `csv` only the part of a line that has quotation marks: on a line of numbers it is slow."""
    dialect: dict[str, Any] = {"delimiter": delimiter, "skipinitialspace": True}
    for number, line in lines:
        quoted, quote, rest = line.rpartition('"')
        try:
            if delimiter == " ":
                row = CELL.join(next(csv.reader([line.strip()], **dialect)))
            elif not quote or line.startswith("# "):
                row = line.replace(delimiter, CELL)
            elif quoted.count('"') % 2:
                row = CELL.join(next(csv.reader([quoted + quote], **dialect))) + rest.replace(delimiter, CELL)
            else:  # a cell may go on over the next lines
                following = (f" {text}" for _, text in lines)
                row = CELL.join(next(csv.reader(itertools.chain([line], following), strict=True, **dialect)))
        except csv.Error:
            raise InputError(
                f"{source}, row {number}: a quotation mark is not closed. Close or remove it."
            ) from None
        yield number, row


@contextmanager
def _workbook(plain: Path, source: str) -> Iterator[Any]:
    import openpyxl

    # openpyxl warns of styles and extensions that it skips, which hold no values.
    with warnings.catch_warnings(action="ignore", category=UserWarning), plain.open("rb") as file:
        with damage_reported(source, "Excel workbook"):
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        with closing(book), damage_reported(source, "Excel workbook", SyntaxError):
            yield book


@contextmanager
def damage_reported(source: str, form: str, errors: type[Exception] = Exception) -> Iterator[None]:
    """Turn whatever another library raises on a broken file into a message for the user."""
    try:
        yield
    except InputError:
        raise
    except errors as error:
        raise InputError(f"{source} is not a whole {form} ({error}). Save or download it again.") from None


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs record a wrong size
    for number, cells in enumerate(sheet.iter_rows(values_only=True), 1):
        yield number, CELL.join("" if cell is None else str(cell) for cell in cells)


def _remembered(rows: Iterator[Row], key: list[str]) -> Iterator[Row]:
    """Cache a sheet that is read to its end, so that a change to the study file does not parse it again."""
    if (known := Cache().load("sheet", key)) is not None:
        yield from known
    else:
        rows, again = itertools.tee(rows)
        yield from rows
        Cache().store("sheet", key, list(again))


def _choose_sheet(book: Any, source: str, name: str | None, expect: Collection[str]) -> Any:
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    if name is not None:
        named = [sheet for title, sheet in sheets.items() if name_key(title) == name_key(name)]
        if not named:
            raise InputError(f"{source} has no sheet {name!r}. {suggest(name, sheets)}")
        return sheets.get(name, named[0])
    scores = {}
    for title, sheet in sheets.items():
        top = [row.split(CELL) for _, row in itertools.islice(_sheet_rows(sheet), TOP_ROWS)]
        found = {name_key(cell) for cells in top for cell in cells} & set(map(name_key, expect))
        rows_of_a_table = [cells for cells in top if len(cells) - cells.count("") > 1]
        scores[title] = (len(found), len(rows_of_a_table) > 1)
    best = [title for title, score in scores.items() if score == max(scores.values())]
    if len(best) > 1 and any(scores[best[0]]):
        raise InputError(f"{source} has several tables, on sheets {some(best, 8)}. Choose one with `sheet:`.")
    return sheets[best[0]]


def sheet_names(plain: Path, source: str) -> list[str]:
    """Return the titles of a workbook's sheets."""
    with _workbook(plain, source) as book:
        return [sheet.title for sheet in book.worksheets]
