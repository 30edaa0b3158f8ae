"""The type of each clinical column: a number, an ordered stage or a category."""

import re

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError
from salmonlib.data.assembly.usual_columns import without_legend
from salmonlib.data.tables.quantities import in_unit, named_unit, parse_quantities
from salmonlib.data.tables.values import is_unread, name_key, refuse_text, to_categories, to_text

#: Above any age in years or months.
OLDEST = 1500
#: Above any age in years.
OLDEST_IN_YEARS = 150
DAYS_PER_YEAR = 365.25
#: Fixed for all cohorts, so that a category's code is the same number in training and in prediction.
ORDERS = {
    "stage": ["0", "I", "II", "III", "IV"],
    "t": ["T0", "T1", "T2", "T3", "T4"],
    "n": ["N0", "N1", "N2", "N3"],
    "m": ["M0", "M1"],
    "grade": ["G0", "G1", "G2", "G3", "G4"],
}
_PREFIXES = {"stage": "stage", "grade": "grade|g"} | {letter: f"y?[cpr]?{letter}" for letter in "tnm"}
_LEVELS = {"0": 0, "1": 1, "2": 2, "3": 3, "4": 4, "i": 1, "ii": 2, "iii": 3, "iv": 4}
_LEVEL = r"(?P<level>x|iv|i{1,3}|[0-4])(?:\.0)?\s?(?:[a-es]\d?(?:i{1,2})?|mic?|is)?\s?(?:\(.*\)|nos)?"
_UNSTAGED = re.compile(r"(stage )?(i/ii|i or ii) \(?nos\)?|gb|not staged|unstaged")


def _spellings(text: pd.Series) -> list[str]:
    return [spelling for spelling in text.dropna().unique() if not _UNSTAGED.fullmatch(spelling)]


def _ranks(spellings: list[str], order: str, bare: bool) -> dict[str, int]:
    """Return the rank of each spelling that fits the order: -1 for X, which is "not assessed".

    With ``bare``, a level needs no word or letter before it.
    """
    prefix = f"(?:(?:{_PREFIXES[order]})[ _-]?){'?' if bare else ''}"
    early = {"t": r"(?:is|a)(?: ?\(.*\))?|", "stage": "tis|"}.get(order, "")
    pattern = re.compile(f"{prefix}(?:{early}{_LEVEL})")
    ranks = {}
    for spelling in spellings:
        if found := pattern.fullmatch(spelling):
            rank = _LEVELS.get(found["level"] or "0", -1)
            if rank < len(ORDERS[order]):
                ranks[spelling] = rank
    return ranks


def _named_order(name: object) -> str | None:
    words = name_key(without_legend(str(name))).replace("stageall", "stage").split("_")
    staged = {"stage", "ajcc", "pathologic", "pathological", "clinical", "path", "category"} & set(words)
    for letter in "tnm":
        if (letter in words and staged) or words in ([f"{letter}stage"], [f"p{letter}"]):
            return letter
    return next((order for order in ("stage", "grade") if any(word.endswith(order) for word in words)), None)


def _ordered(text: pd.Series, source: str, lenient: bool) -> pd.Series | None:
    """Read a stage, a T, N or M category or a grade. Return None for any other column."""
    spellings = _spellings(text)
    named = _named_order(text.name)
    # Without the name's word for it, G1 and T2 could as well be groups or time points.
    candidates = [named, *ORDERS] if named else ["stage"]
    if not named and name_key(text.name) in ORDERS:
        candidates.append(name_key(text.name))
    fits = {order: _ranks(spellings, order, bare=order == named) for order in candidates}
    order = max(fits, key=lambda each: len(fits[each]))
    misfits = text[text.isin([spelling for spelling in spellings if spelling not in fits[order]])]
    if not (named or fits[order]) or 2 * len(misfits) > text.count():
        return None
    if len(misfits):
        if lenient or order == "grade":  # grades have other systems, such as Gleason's
            return None
        raise InputError(
            f"{source}, row {misfits.index[0]}, column {text.name!r}: {misfits.iloc[0]!r} is not one of "
            f"{', '.join(ORDERS[order])} or a substage. Correct it, or list the column under `categorical:`."
        )
    codes = text.map(fits[order]).fillna(-1).astype(int)
    levels = pd.Categorical.from_codes(codes, ORDERS[order], ordered=True)
    return pd.Series(levels, text.index, name=text.name)


def ranks_among(text: pd.Series, value: str) -> tuple[pd.Series, int, pd.Series] | None:
    """Set a stage or a grade beside a column of them. Return None if either is something else.

    The result is the column's ranks, the value's rank, and which cells have the value's substage, if it has one.
    """
    cells, value, order = _lower(text), value.casefold(), _named_order(text.name)
    ranks = _ranks(_spellings(cells), order or "stage", bare=order is not None)
    rank = _ranks([value], order or "stage", bare=True).get(value, -1)
    if rank < 0 or 2 * cells.isin(ranks).sum() <= cells.count():
        return None
    level = f"^(?:(?:{_PREFIXES[order or 'stage']})[ _-]?)?(?:iv|i{{1,3}}|[0-4])(?:\\.0)? ?"
    has_substage = (
        cells.fillna("").str.replace(level, "", regex=True).str.startswith(re.sub(level, "", value))
    )
    return cells.map(ranks).where(lambda each: each >= 0), rank, has_substage


def is_age(name: object) -> bool:
    """Tell from its name whether a column is the patient's age."""
    return "age" in name_key(name).split("_")


def are_ages_in_days(name: object, numbers: pd.Series) -> bool:
    """Tell whether a column holds ages in days, as GDC's do."""
    return is_age(name) and bool(2 * (numbers > OLDEST).sum() > numbers.count())


def _measured(quantities: pd.DataFrame, name: object, unit: str | None) -> pd.Series:
    """A bound counts as its limit. Ages are in whole years, so one of >89 is 90."""
    numbers = in_unit(quantities, unit)
    if is_age(name):
        steps = quantities["bound"].map({">": 1.0, "<": -1.0}).astype(float).fillna(0)
        numbers += steps.where(numbers >= 1, 0)
    return numbers.rename(name)


def _given_unit(name: object) -> str | None:
    return named_unit(name) or ("years" if is_age(name) else None)


def unit_of(quantities: pd.DataFrame, name: object) -> str | None:
    """Return a column's unit, if its cells give any: that in its name, or else the commonest."""
    units = quantities["unit"].dropna()
    return (_given_unit(name) or units.mode()[0]) if len(units) else None


def to_measurements(values: pd.Series, source: str, mark: str | None = ".", remedy: str = "") -> pd.Series:
    """Convert a column to numbers in one unit."""
    text = to_text(values)
    quantities = parse_quantities(text, mark)
    numbers = _measured(quantities, values.name, unit_of(quantities, values.name))
    refuse_text(text, numbers, source, remedy)
    units = quantities["unit"].dropna()
    bare = text[numbers.notna() & quantities["unit"].isna()]
    if units.nunique() > 1 and len(bare) and not _given_unit(values.name):
        raise InputError(
            f"{source}, row {bare.index[0]}, column {values.name!r}: {bare.iloc[0]!r} has no unit, and other "
            f"cells are in {' and '.join(units.unique())}. Add its unit."
        )
    return numbers


def _lower(text: pd.Series) -> pd.Series:
    return text.map(str.casefold, na_action="ignore").astype(object)


def _signs_as_words(values: pd.Series, expected: bool = False) -> pd.Series:
    """Beside a plus, or under a receptor's name, a minus is a result and not a missing value."""
    signs = values.astype(str).str.strip()
    if not (expected or (signs == "+").any() or re.match(r"(er|pg?r|her2)(_|$)", name_key(values.name))):
        return values
    return values.astype(object).mask(signs == "+", "positive").mask(signs.isin(["-", "–", "−"]), "negative")


def to_covariate(
    values: pd.Series, source: str, mark: str | None = ".", categorical: bool = False
) -> pd.Series:
    """Type a covariate. Categories are lower-cased, so that new patients' spelling cannot matter.

    Numbers and ordered categories that are typed already stay as they are. ``categorical`` makes
    unordered categories of what would be numbers, stages or refused, such as sites that are numbered.
    """
    given = values.dtype if isinstance(values.dtype, pd.CategoricalDtype) else None
    if not categorical and (pd.api.types.is_numeric_dtype(values) or (given is not None and given.ordered)):
        return values
    text = _lower(to_text(_signs_as_words(values)))
    lenient = categorical or given is not None
    if (ordered := _ordered(text, source, lenient)) is not None:
        return ordered.cat.as_unordered() if categorical else ordered
    quantities = parse_quantities(text, mark or ".")
    exact = quantities["number"][quantities["bound"].isna()]  # Bounds alone, as in <50 and ≥50, are groups.
    if not lenient and 2 * exact.count() >= text.count():
        remedy = " If these are categories, list the column under `categorical:`."
        return to_measurements(values, source, mark, remedy)
    categories = to_categories(text)
    already_clean = given is not None and set(categories.cat.categories) <= set(given.categories)
    return categories.astype(object).astype(given).cat.as_unordered() if already_clean else categories


def typed_like(cells: pd.Series, levels: list[str] | None, unit: str | None = None) -> pd.Series:
    """Type a covariate as in training, with these ``levels`` or as numbers in this ``unit``, each cell by itself.

    Text that is none of the levels stays a category of its own, and text among numbers becomes infinite.
    """
    if levels is None:
        text = to_text(cells)
        numbers = _measured(parse_quantities(text), cells.name, unit or _given_unit(cells.name))
        return numbers.mask(is_unread(text, numbers), np.inf)
    text = _lower(to_text(_signs_as_words(cells, {"positive", "negative"} <= set(levels))))
    for order, names in ORDERS.items():
        if levels and set(levels) <= set(names):
            spellings = _spellings(text)
            ranks = _ranks(spellings, order, bare=True)
            found = {spelling: names[rank] if rank >= 0 else None for spelling, rank in ranks.items()}
            text = text.map({spelling: found.get(spelling, spelling) for spelling in spellings})
    return text.astype("category")


def to_annotation(values: pd.Series, source: str, mark: str | None = ".") -> pd.Series:
    """Type a column that no model sees: like a covariate, but keeping its case and refusing nothing."""
    try:
        typed = to_covariate(values, source, mark)
    except InputError:
        return to_categories(to_text(values))
    return to_categories(to_text(values)) if typed.dtype == "category" and not typed.cat.ordered else typed


def describe(column: pd.Series) -> str:
    """Say what type a column was given, without showing any patient's value."""
    if pd.api.types.is_numeric_dtype(column):
        return "numbers"
    if column.dtype == "category" and column.cat.ordered:
        return " < ".join(map(str, column.cat.remove_unused_categories().cat.categories))
    return f"{column.nunique():,} categories"
