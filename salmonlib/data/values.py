"""What a cell's text means: missing, a number or a category."""

import re

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError

#: Compared in lower case. "None" is left out, because it is an answer: no treatment, no nodes.
MISSING = frozenset(
    {
        "",
        "na",
        "n/a",
        "n.a.",
        "nan",
        "<na>",
        "null",
        "-",
        "--",
        "'--",
        ".",
        "?",
        "–",
        "—",
        "missing",
        "unknown",
    }
    | {"#n/a", "#na", "#nv", "#null!", "#value!", "#div/0!", "#num!", "not available", "not reported"}
    | {f"[{text}]" for text in ("not available", "unknown", "not applicable", "not evaluated")}
    | {"[discrepancy]", "[completed]", "[pending]", "[not reported]", "not applicable"}
)
_POINT = r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?"
_COMMA = _POINT.replace(r"\.", ",")
_GROUPED = {".": r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", ",": r"[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"}


def name_key(name: object) -> str:
    """Reduce a column's name to lower-case words joined by ``_``, for matching."""
    return "_".join(re.findall(r"[^\W_]+", str(name).casefold()))


def to_text(values: pd.Series) -> pd.Series:
    """Return trimmed text, with NaN for every way of writing "missing"."""

    def text(value: object) -> object:
        whole = isinstance(value, float | np.floating) and float(value).is_integer() and abs(value) < 1e15
        written = " ".join((f"{value:.0f}" if whole else str(value)).split())
        return np.nan if written.casefold() in MISSING else written

    codes, distinct = pd.factorize(values)
    cleaned = np.array([*map(text, distinct), np.nan], dtype=object)
    return pd.Series(cleaned[codes], values.index, name=values.name, dtype=object)


def decimal_mark(cells: pd.Series) -> str | None:
    """Return the decimal mark that these cells prove, or None where all could be thousands marks."""
    distinct = pd.Series(cells.dropna().unique(), dtype=object).astype(str).str.strip().str.lstrip("−")
    votes = {}
    for mark, plain, other in ((".", _POINT, ","), (",", _COMMA, ".")):
        marked = distinct[distinct.str.contains(mark, regex=False)]
        fits = marked.str.fullmatch(plain) | marked.str.fullmatch(_GROUPED[mark])
        votes[mark] = (fits & ~marked.str.fullmatch(_GROUPED[other])).sum()
    return max(votes, key=lambda mark: votes[mark]) if any(votes.values()) else None


def parse_numbers(text: pd.Series, mark: str | None = ".") -> pd.Series:
    """Convert the output of ``to_text`` to floats, with NaN wherever a cell is not surely a number."""
    plain = text.dropna().astype(str).str.replace("−", "-").str.removeprefix("'")
    plain = plain.str.replace(r"(?<=\d)[ '’](?=\d{3}(\D|$))", "", regex=True)
    if mark:
        grouped = plain.str.fullmatch(_GROUPED[mark])
        plain = plain.mask(grouped, plain.str.replace("," if mark == "." else ".", ""))
    valid = plain.str.fullmatch(_COMMA if mark == "," else _POINT)
    numbers = np.full(len(text), np.nan)
    numbers[np.flatnonzero(text.notna())[valid.to_numpy(bool)]] = (
        plain[valid].str.replace(",", ".").astype(float)
    )
    return pd.Series(np.where(np.isfinite(numbers), numbers, np.nan), text.index, name=text.name)


def to_numbers(values: pd.Series, source: str, mark: str | None = ".", remedy: str = "") -> pd.Series:
    """Convert a column to floats, or name the first row whose text is neither a number nor missing."""
    if pd.api.types.is_numeric_dtype(values):
        return values.astype(float)
    text = to_text(values)
    # A column's own evidence wins, since one file can hold columns pasted from several.
    numbers = parse_numbers(text, decimal_mark(text) or mark)
    bad = text[numbers.isna() & text.notna() & (text.astype(str).str.casefold() != "none")]
    if len(bad):
        cause = "is not a number. Correct it, or leave the cell empty if the value is missing"
        if re.fullmatch(_GROUPED["."], bad.iloc[0]):
            cause = "could hold a decimal comma or a thousands separator. Save numbers without separators"
        raise InputError(
            f"{source}, row {bad.index[0]}, column {values.name!r}: {bad.iloc[0]!r} {cause}.{remedy}"
        )
    return numbers


def to_categories(text: pd.Series) -> pd.Series:
    """Merge spellings that differ only in case or spaces, under the commonest of them."""
    spellings: dict[str, str] = {}
    merged = {
        spelling: spellings.setdefault(spelling.casefold().replace(" ", ""), spelling)
        for spelling in text.value_counts().sort_index().sort_values(ascending=False, kind="stable").index
    }
    return text.map(merged).astype(pd.CategoricalDtype(sorted(spellings.values())))
