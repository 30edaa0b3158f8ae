"""Columns of dates. The order of day and month is never guessed."""

import re
from collections.abc import Mapping
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
from dateutil import parser

from salmonlib.core.errors import InputError

#: Excel counts days from here. A date that loses its format shows that count.
EXCEL_EPOCH = date(1899, 12, 30)
_CLOCK = r"(?:[ T,]+\d\d?:\d\d.*)?"
_YEAR_LAST = re.compile(rf"(\d\d?)[-./ ]+(\d\d?)[-./ ]+(\d{{4}}|\d\d)\.?{_CLOCK}")
_YEAR_FIRST = re.compile(
    rf"(\d{{4}})(?:[-./ ]+|年)(\d\d?)(?:[-./ ]+|月)(\d\d?)[.日]?{_CLOCK}|(\d{{4}})(\d\d)(\d\d)"
)
_SERIAL = re.compile(r"([1-5]\d{4})([.,]\d+)?")
_NAMED_MONTH = re.compile(r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
_ASK = "Under `time:`, add `order: day first` or `order: month first`"
_FEWEST_TO_SHOW_A_PATTERN = 5


def looks_like_dates(text: pd.Series) -> bool:
    """Tell whether most of a column's cells are dates, and not just numbers."""
    cells = text.dropna().head(200)
    is_date = [bool(_day(cell, True) or _day(cell, False)) and not _SERIAL.fullmatch(cell) for cell in cells]
    return 2 * sum(is_date) > len(is_date)


def to_days(
    columns: Mapping[str, pd.Series], source: str, day_first: bool | None = None
) -> dict[str, pd.Series]:
    """Convert one table's columns of dates, as `to_text` gives them, to counts of days."""
    if day_first is None:
        day_first = _proven_order(columns, source)
    converted = {}
    for name, text in columns.items():
        days = text.map({cell: _day(cell, day_first) or np.nan for cell in text.dropna().unique()}).astype(
            float
        )
        if len(bad := text[days.isna() & text.notna()]):
            raise InputError(
                f"{source}, row {bad.index[0]}, column {name!r}: {bad.iloc[0]!r} is not a whole date, read with the "
                f"{'day' if day_first else 'month'} first. Write it as 2021-03-28, or list it under `missing:`."
            )
        converted[name] = days
    return converted


def _proven_order(columns: Mapping[str, pd.Series], source: str) -> bool:
    """Tell whether days come first, from a date in which a number is above 12."""
    cells = pd.concat(columns, names=["column", "row"]).dropna().astype(str)
    parts = cells.str.extract(f"^{_YEAR_LAST.pattern}$").dropna().astype(int)
    day_first, month_first = (
        parts[(parts[0] > 12) & (parts[1] <= 12)],
        parts[(parts[1] > 12) & (parts[0] <= 12)],
    )
    unclear = parts[(parts[0] <= 12) & (parts[1] <= 12) & (parts[0] != parts[1])]

    def first(dates: pd.DataFrame) -> str:
        column, row = dates.index[0]
        return f"{cells[column, row]!r} (row {row}, column {column!r})"

    if len(day_first) and len(month_first):
        raise InputError(
            f"{source}: {first(day_first)} has the day first, but {first(month_first)} has the month first. "
            "Write all the dates in one way, such as 2021-03-28."
        )
    if len(unclear) and day_first.empty and month_first.empty:
        raise InputError(
            f"{source}: in {first(unclear)}, is the day or the month first? No date settles it. {_ASK}."
        )
    days = cells.str.extract(f"^(?:{_YEAR_FIRST.pattern})$")[2].dropna().astype(int)
    if len(parts) and unclear.empty and len(days) >= _FEWEST_TO_SHOW_A_PATTERN and days.max() <= 12:
        raise InputError(
            f"{source}: dates such as {first(parts)} stand among others whose day is never above 12. A spreadsheet "
            "seems to have swapped the day and month of those. Import the original again, with the dates as text."
        )
    return month_first.empty


def _day(cell: str, day_first: bool) -> int | None:
    try:
        if found := _YEAR_FIRST.fullmatch(cell):
            return date(*map(int, filter(None, found.groups()))).toordinal()
        if found := _SERIAL.fullmatch(cell):
            return (EXCEL_EPOCH + timedelta(int(found[1]))).toordinal()
        if found := _YEAR_LAST.fullmatch(cell):
            day, month = (found[1], found[2]) if day_first else (found[2], found[1])
            year = int(found[3]) + (2000 if len(found[3]) == 2 else 0)
            return _in_the_past(date(year, int(month), int(day)), cell)
        if _NAMED_MONTH.search(cell):
            # Whatever a cell leaves out is taken from the default, so two defaults show it.
            defaults = datetime(2000, 1, 1), datetime(2004, 3, 2)
            one, other = (parser.parse(cell, default=each, ignoretz=True).date() for each in defaults)
            return _in_the_past(one, cell) if one == other else None
    except ValueError, OverflowError:
        return None
    return None


def _in_the_past(day: date, cell: str) -> int:
    """Take a year of two digits for the latest such year that has begun."""
    if day.year > date.today().year and str(day.year) not in cell:
        day = day.replace(year=day.year - 100)
    return day.toordinal()
