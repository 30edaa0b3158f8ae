"""Gene names: every style of identifier becomes the current human symbol."""

import functools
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
        return {
            key: s for keys, s in zip(table[column].to_list(), symbols, strict=True) for key in keys.split()
        }

    return _Names({s.upper(): s for s in symbols}, lookup("aliases") | _FORMER, lookup("ids"))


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


def to_symbols(names: Iterable[object]) -> list[str]:
    """Return each name's current human symbol, or the name itself where no single gene fits.

    Understands symbols in any case, former symbols and other aliases, Entrez and Ensembl ids, pairs such
    as ``TP53|7157``, and dates made by a spreadsheet. Names are judged as a list, so that row numbers,
    probes or mouse symbols that happen to spell a human gene stay as they are.
    """
    given = [str(name).strip() for name in names]
    known = _names()
    numbers = [name for name in given if name.isdecimal()]
    words = [name for name in given if not (name.isdecimal() or "|" in name or name[:4].upper() == "ENSG")]
    use_numbers, use_words = _are_entrez_ids(numbers), _are_human_symbols(words)

    def word(name: str) -> str | None:
        key = name.upper()
        if symbol := known.symbols.get(key) or known.aliases.get(key):
            return symbol
        restored = date_genes(name) or []
        return restored[0] if len(restored) == 1 else None

    def identified(name: str) -> str | None:
        ensembl = _ENSEMBL.fullmatch(name.upper())
        return known.ids.get(ensembl[1] if ensembl else name)

    def symbol(name: str) -> str:
        if "|" in name:
            parts = [part.strip() for part in name.split("|") if part.strip() not in ("", "?")] or [name]
            labels = [part for part in parts if not (part.isdecimal() or _ENSEMBL.fullmatch(part))]
            found = [*map(identified, parts), *map(word, labels), *labels]
            return next(filter(None, found), f"LOC{parts[0]}" if parts[0].isdecimal() else parts[0])
        if ensembl := _ENSEMBL.fullmatch(name.upper()):
            return identified(name) or ensembl[1]
        if name.isdecimal():
            among_symbols = use_words and len(words) > len(numbers)
            found_id = known.ids.get(name) if use_numbers else None
            return found_id or (word(from_serial(name)) if among_symbols and len(name) == 5 else None) or name
        return (word(name) if use_words else None) or name

    return [symbol(name) for name in given]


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
    numbered_series = len(keys) > 3 and len(stems) == 1
    return not numbered_series and 2 * sum(k in _names().aliases or bool(date_genes(k)) for k in keys) >= len(
        keys
    )


def feature_names(names: Iterable[object]) -> list[str]:
    """Name a gene-level layer's features by symbol.

    An alias keeps its own name where another of the names claims the same symbol: the file tells those
    features apart, and aliases are too loose to overrule it.
    """
    given = [str(name).strip() for name in names]
    symbols = to_symbols(given)
    claims = Counter(symbol for symbol, _ in set(zip(symbols, map(str.upper, given), strict=True)))
    return [
        name
        if claims[symbol] > 1 and name.upper() != symbol.upper() and name.upper() in _names().aliases
        else symbol
        for name, symbol in zip(given, symbols, strict=True)
    ]
