"""What a cell's text means: missing, a number or a category."""

import functools
import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError

#: Compared in lower case. "None" is left out, because it is an answer: no treatment, no nodes.
MISSING = (
    {"", "na", "n/a", "n.a.", "nan", "<na>", "null", "-", "--", "'--", ".", "?", "–", "—"}
    | {"missing", "unknown", "not available", "not reported", "not applicable"}
    | {"#n/a", "#na", "#nv", "#null!", "#value!", "#div/0!", "#num!"}
    | {"[not available]", "[unknown]", "[not applicable]", "[not evaluated]", "[not reported]"}
    | {"[discrepancy]", "[completed]", "[pending]"}
)
_FLOAT = float | np.floating
_INVISIBLE = dict.fromkeys((0xAD, 0x200B, 0x200E, 0x200F, 0x2060, 0xFEFF))
_POINT = r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?"
_PLAIN = {".": _POINT, ",": _POINT.replace(r"\.", ",")}
_THOUSANDS_SPACE = re.compile(r"(?<=\d)[ '’](?=\d{3}(\D|$))")
_GROUPED = {".": r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", ",": r"[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"}


def tidy(text: str) -> str:
    """Give one form to text that looks the same: spaces, accents, full-width and invisible characters."""
    if text.startswith('="') and text.endswith('"'):  # how exports stop Excel from reading 007 as 7
        text = text[2:-1]
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_INVISIBLE)
    return " ".join(text.split())


@functools.lru_cache(2**17, typed=True)
def name_key(name: object) -> str:
    """Reduce a column's name to lower-case words joined by ``_``, for matching."""
    return "_".join(re.findall(r"[^\W_]+", tidy(str(name)).casefold()))


def camel_case_key(name: str) -> str:
    """Return the `name_key` of a name whose words may be joined as in ``isAlive``."""
    return name_key(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", "_", name))


def has_name(names: Iterable[object], name: object) -> bool:
    """Tell whether ``name`` is among ``names``, whatever its case, spaces and punctuation."""
    return name_key(name) in map(name_key, names)


def to_text(values: pd.Series) -> pd.Series:
    """Return trimmed text, with NaN for every way of writing "missing"."""

    def text(value: object) -> object:
        if isinstance(value, _FLOAT) and float(value).is_integer() and abs(float(value)) < 1e15:
            return f"{value:.0f}"
        written = tidy(str(value))
        return np.nan if written.casefold() in MISSING else written

    codes, distinct = pd.factorize(values)
    cleaned = np.array([*map(text, distinct), np.nan], dtype=object)
    return pd.Series(cleaned[codes], values.index, name=values.name, dtype=object)


def decimal_mark(cells: pd.Series) -> str | None:
    """Return the decimal mark that these cells prove, or None where all could be thousands marks."""
    distinct = [str(cell).strip().lstrip("−") for cell in cells.unique()]
    votes = {}
    for mark, other in (".,", ",."):
        fits = re.compile(f"(?!{_GROUPED[other]}$)(?:{_PLAIN[mark]}|{_GROUPED[mark]})").fullmatch
        votes[mark] = sum(1 for cell in distinct if mark in cell and fits(cell))
    return max(votes, key=lambda mark: votes[mark]) if any(votes.values()) else None


def choose_mark(table: pd.DataFrame, delimiter: str) -> str | None:
    """Choose a file's decimal mark, or None if ``1,234`` or ``1.234`` in it could be read both ways."""
    cells = pd.Series(table.to_numpy().ravel(), dtype=object)
    if proven := decimal_mark(cells):
        return proven
    distinct = pd.Series(cells.unique(), dtype=object).str.strip()
    commas, points = (distinct.str.fullmatch(_GROUPED[mark]).any() for mark in ".,")
    # Beside 850, the 1,234 has a thousands mark. Among numbers that all have three decimals, it has not.
    hundreds = distinct.str.fullmatch(r"\d{3}").any()
    if delimiter == ";":
        if hundreds and (commas or points):
            return None
        return "," if commas else "."
    if commas and not (hundreds and delimiter == ","):
        return None
    if (
        points and hundreds and delimiter != ","
    ):  # Nothing that writes three decimals puts 1.234 in one column with 850.
        has = (
            table.apply(lambda column, form=form: column.str.strip().str.fullmatch(form)).any()
            for form in (_GROUPED[","], r"\d{3}")
        )
        return None if np.logical_and(*has).any() else "."
    return "."


def parse_numbers(text: pd.Series, mark: str | None = ".") -> pd.Series:
    """Convert the output of ``to_text`` to floats, with NaN wherever a cell is not surely a number."""
    codes, distinct = pd.factorize(text)
    is_plain, is_grouped = (re.compile(forms[mark or "."]).fullmatch for forms in (_PLAIN, _GROUPED))
    is_ambiguous = re.compile(_GROUPED[","]).fullmatch

    def number(cell: str) -> float:
        cell = _THOUSANDS_SPACE.sub("", cell.replace("−", "-").removeprefix("'"))
        if mark and is_grouped(cell):
            cell = cell.replace("," if mark == "." else ".", "")
        return (
            float(cell.replace(",", ".")) if is_plain(cell) and (mark or not is_ambiguous(cell)) else np.nan
        )

    numbers = np.array([*map(number, distinct), np.nan])
    return pd.Series(np.where(np.isfinite(numbers), numbers, np.nan)[codes], text.index, name=text.name)


def not_a_number_error(source: str, row: object, column: object, value: str, remedy: str = "") -> InputError:
    """Make the error for text in a column of numbers."""
    cause = f"is not a number. Correct it, or leave the cell empty if the value is missing.{remedy}"
    if any(re.fullmatch(pattern, value) for pattern in _GROUPED.values()):
        cause = "could hold a decimal mark or a thousands mark. Add `decimal: point` or `decimal: comma`."
    return InputError(f"{source}, row {row}, column {column!r}: {value!r} {cause}")


def to_numbers(values: pd.Series, source: str, mark: str | None = ".", remedy: str = "") -> pd.Series:
    """Convert a column to floats, or name the first row whose text is neither a number nor missing."""
    if pd.api.types.is_numeric_dtype(values):
        return values.astype(float)
    # R's and Parquet's numbers need no reading, unless there is an infinite one to name.
    is_stored = pd.api.types.infer_dtype(values, skipna=False) in ("floating", "integer")
    if is_stored and not np.isinf(numbers := values.astype(float)).any():
        return numbers
    text = to_text(values)
    # A column's own evidence wins, since one file can hold columns pasted from several.
    numbers = parse_numbers(text, decimal_mark(text) or mark)
    refuse_text(text, numbers, source, remedy)
    return numbers


def is_unread(text: pd.Series, numbers: pd.Series) -> pd.Series:
    """Mark the cells that gave no number, although they are not missing."""
    return numbers.isna() & text.notna() & (text != "None")


def refuse_text(text: pd.Series, numbers: pd.Series, source: str, remedy: str = "") -> None:
    """Name the first cell of a column that is neither a number nor missing."""
    if len(bad := text[is_unread(text, numbers)]):
        raise not_a_number_error(source, bad.index[0], text.name, bad.iloc[0], remedy)


def category_key(spelling: str) -> str:
    """Return the form in which two spellings of one category are equal."""
    return spelling.casefold().replace(" ", "").rstrip(".")


def to_categories(text: pd.Series) -> pd.Series:
    """Merge spellings that differ only in case, spaces or a full stop, under the commonest of them."""
    commonest_first = text.value_counts().sort_index().sort_values(ascending=False, kind="stable").index
    spellings: dict[str, str] = {}
    merged = {each: spellings.setdefault(category_key(each), each) for each in commonest_first}
    return text.map(merged).astype(pd.CategoricalDtype(sorted(spellings.values())))
