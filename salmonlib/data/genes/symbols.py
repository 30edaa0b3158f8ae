"""Gene names: every style of identifier becomes the current human symbol."""

import functools
import itertools
import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from salmonlib.core.paths import asset
from salmonlib.data.genes.dates import former_symbols, from_serial

_ENSEMBL = re.compile(r"(ENSG\d{11})(\.\d+)?(_\d+)?(_PAR_Y)?")
_MOUSE = re.compile(r"[A-Z][a-z][a-z\d.-]*")
#: Former symbols that are also another gene's alias, and SEP15, which a date spells like a septin.
_FORMER = {"DEC1": "DELEC1", "SEPT2": "SEPTIN2", "SEPT15": "SELENOF", "OCT4": "POU5F1"}


class _Names(NamedTuple):
    """Current symbols, by upper-case key."""

    symbols: dict[str, str]
    aliases: dict[str, str]
    ids: dict[str, str]


@functools.cache
def _names() -> _Names:
    table = pd.read_csv(asset("data", "genes.tsv.xz"), sep="\t", dtype=str, na_filter=False)
    symbols = table["symbol"].to_list()

    def lookup(column: str) -> dict[str, str]:
        rows = zip(table[column].to_list(), symbols, strict=True)
        return {key: symbol for keys, symbol in rows for key in keys.split()}

    return _Names({symbol.upper(): symbol for symbol in symbols}, lookup("aliases") | _FORMER, lookup("ids"))


def date_genes(name: str) -> list[str] | None:
    """Return the genes that a spreadsheet could have turned into this date, or None if it is no date."""
    if (spellings := former_symbols(name)) is None:
        return None
    return sorted({gene for spelling in spellings if (gene := _names().aliases.get(spelling))})


def is_gene(name: str) -> bool:
    """Tell whether a name is a human gene's symbol or alias, or holds a symbol, as ``EFS|10278`` does."""
    known = _names()
    has_symbol = any(part in known.symbols for part in re.split(r"[\W_]", name))
    return has_symbol or name.upper() in known.symbols or name.upper() in known.aliases


def are_genes(names: Iterable[object]) -> bool:
    """Tell whether most of a layer's names are human genes, in any style but bare numbers, which probes can be."""
    sample = [str(name) for name in itertools.islice(names, 2000)]
    found = [name.upper().startswith("ENSG") or "|" in name or is_gene(name) for name in sample]
    return 2 * sum(found) > len(found)


def to_symbols(names: Iterable[object]) -> list[str]:
    """Return each name's current human symbol, or the name itself where no single gene fits.

    Understands symbols in any case, former symbols and other aliases, Entrez and Ensembl ids, pairs such
    as ``TP53|7157``, and dates made by a spreadsheet. Names are looked at together, so that row numbers,
    probes or mouse symbols that happen to spell a human gene stay as they are.

    Parameters
    ----------
    names : list
        The names of all of a layer's features, or of a set's.

    Returns
    -------
    list of str
        One for each name, in the same order.

    Examples
    --------
    >>> sl.to_symbols(["HER2", "TP53|7157", "ESR1"])
    ['ERBB2', 'TP53', 'ESR1']
    """
    given = [str(name).strip() for name in names]
    numbers = [name for name in given if name.isdecimal()]
    words = [name for name in given if not (name.isdecimal() or "|" in name or name[:4].upper() == "ENSG")]
    are_ids, are_symbols = _are_entrez_ids(numbers), _are_human_symbols(words)
    numbers_may_be_dates = are_symbols and len(words) > len(numbers)

    def symbol(name: str) -> str | None:
        if "|" in name:
            return _from_parts(name)
        if ensembl := _ENSEMBL.fullmatch(name.upper()):
            return _from_id(name) or ensembl[1]
        if not name.isdecimal():
            return _from_word(name) if are_symbols else None
        if are_ids and (found := _from_id(name)):
            return found
        return _from_word(from_serial(name)) if numbers_may_be_dates and len(name) == 5 else None

    return [symbol(name) or name for name in given]


def _from_word(name: str) -> str | None:
    if symbol := _names().symbols.get(name.upper()) or _names().aliases.get(name.upper()):
        return symbol
    restored = date_genes(name) or []
    return restored[0] if len(restored) == 1 else None


def _from_id(name: str) -> str | None:
    ensembl = _ENSEMBL.fullmatch(name.upper())
    return _names().ids.get(ensembl[1] if ensembl else name)


def _from_parts(name: str) -> str:
    """In a name such as ``TP53|7157``, an id counts before a word."""
    parts = [part.strip() for part in name.split("|") if part.strip() not in ("", "?")] or [name]
    words = [part for part in parts if not (part.isdecimal() or _ENSEMBL.fullmatch(part))]
    found = [*map(_from_id, parts), *map(_from_word, words), *words]
    return next(filter(None, found), f"LOC{parts[0]}" if parts[0].isdecimal() else parts[0])


def _are_entrez_ids(numbers: list[str]) -> bool:
    row_numbers = len(numbers) > 3 and {str(n) for n in range(1, len(numbers))} <= set(numbers)
    return not row_numbers and 2 * sum(number in _names().ids for number in numbers) >= len(numbers)


def _are_human_symbols(words: list[str]) -> bool:
    if 2 * sum(bool(_MOUSE.fullmatch(word)) and date_genes(word) is None for word in words) > len(words):
        return False
    keys = [word.upper() for word in words]
    if 10 * sum(key in _names().symbols for key in keys) >= len(keys):
        return True
    stems = {key.rstrip("0123456789") for key in keys}
    if len(keys) > 3 and len(stems) == 1:  # a numbered series, such as P1, P2 and so on
        return False
    return 2 * sum(key in _names().aliases or bool(date_genes(key)) for key in keys) >= len(keys)


def feature_names(names: Iterable[object]) -> list[str]:
    """Name a gene-level layer's features by symbol.

    An alias keeps its own name where another of the names claims the same symbol: the file tells those
    features apart, and aliases are too loose to overrule it.
    """
    given = [str(name).strip() for name in names]
    symbols = to_symbols(given)
    claims = Counter(symbol for symbol, _ in set(zip(symbols, map(str.upper, given), strict=True)))
    for position, (name, symbol) in enumerate(zip(given, symbols, strict=True)):
        if claims[symbol] > 1 and name.upper() != symbol.upper() and name.upper() in _names().aliases:
            symbols[position] = name
    return symbols
