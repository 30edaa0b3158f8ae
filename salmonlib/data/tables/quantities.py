"""Numbers as clinicians write them: with a unit, as in ``2.5 cm``, or as a bound, as in ``>89``."""

import re

import numpy as np
import pandas as pd

from salmonlib.core.outcome_check import DAYS_PER_MONTH
from salmonlib.data.tables.values import decimal_mark, name_key, parse_numbers

MONTHS_PER = {"days": 1 / DAYS_PER_MONTH, "weeks": 7 / DAYS_PER_MONTH, "months": 1.0, "years": 12.0}
#: Units that convert into each other.
_SIZES = (MONTHS_PER, {"mm": 1.0, "cm": 10.0}, {"mg": 1e-3, "g": 1.0, "kg": 1e3})
_TIME_WORDS = {
    "days": "days?|d",
    "weeks": "weeks?|wks?",
    "months": "months?|mos?|mths?",
    "years": "years?|yrs?",
}
_UNIT_WORDS = _TIME_WORDS | {"years": "(?:years?|yrs?|y)(?: old)?|yo|y/o"}
_UNITS = "|".join([*_UNIT_WORDS.values(), "mm|cm|mg|g|kg|gy|ml|%", r"[a-zμ]{1,4}/[a-zμ]{1,3}2?"])
_QUANTITY = re.compile(
    r"(?P<before>[<>]=?|[≤≥]|over|above|under|below)? ?(?P<number>[+−-]?[\d.,]*\d)(?P<plus> ?\+)? ?"
    rf"(?P<unit>{_UNITS})?\.?(?P<after> (?:or|and) (?:older|over|above|more))?"
)
_BOUNDS = {">": ">", "over": ">", "above": ">", ">=": "≥", "≥": "≥"}
_BOUNDS |= {"<": "<", "under": "<", "below": "<", "<=": "≤", "≤": "≤"}


def named_time_unit(name: object) -> str | None:
    """Return the unit of time in a column's name."""
    key = name_key(name)
    for unit, words in _TIME_WORDS.items():
        if unit in key or re.search(f"(^|_)({words})($|_)", key):
            return unit
    return None


def named_unit(name: object) -> str | None:
    """Return the unit of time, length or weight in a column's name, such as ``Size (cm)``."""
    last = name_key(name).rpartition("_")[2]
    return named_time_unit(name) or next((last for sizes in _SIZES if last in sizes), None)


def parse_quantities(text: pd.Series, mark: str | None = ".") -> pd.DataFrame:
    """Split the output of `to_text` into ``number``, ``unit`` and ``bound``, which is one of < ≤ ≥ >.

    Each is NaN where a cell has none. A column's own evidence of its decimal mark wins over ``mark``.
    """
    plain = parse_numbers(text, decimal_mark(text) or mark)
    numbers, (units, bounds) = plain.to_numpy(copy=True), np.full((2, len(text)), np.nan, object)
    cells = text.to_numpy()
    rest = np.flatnonzero(np.isnan(numbers) & pd.notna(cells))
    matches = {cell: _QUANTITY.fullmatch(cell.casefold()) for cell in set(cells[rest])}
    if found := {row: match for row in rest if (match := matches[cells[row]])}:
        written = pd.Series([match["number"] for match in found.values()])
        numbers[list(found)] = parse_numbers(
            written, decimal_mark(pd.concat([text, written], ignore_index=True)) or mark
        )
    for row, match in found.items():
        if not np.isnan(numbers[row]):
            units[row] = _usual_spelling(match["unit"]) if match["unit"] else np.nan
            bounds[row] = "≥" if match["plus"] or match["after"] else _BOUNDS.get(match["before"], np.nan)
    return pd.DataFrame({"number": numbers, "unit": units, "bound": bounds}, text.index)


def _usual_spelling(unit: str) -> str:
    return next((name for name, words in _UNIT_WORDS.items() if re.fullmatch(words, unit)), unit)


def in_unit(quantities: pd.DataFrame, unit: str | None) -> pd.Series:
    """Convert to a unit, which bare numbers are taken to be in. What measures something else becomes NaN."""
    sizes = next((sizes for sizes in _SIZES if unit in sizes), {str(unit): 1.0})
    factors = quantities["unit"].map(sizes).astype(float) / sizes[str(unit)]
    return quantities["number"] * np.where(quantities["unit"].isna(), 1, factors)
