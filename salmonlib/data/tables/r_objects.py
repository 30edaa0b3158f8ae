"""R's saved objects, looked into only as far as is needed. Functions and promises are never run."""

from collections.abc import Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from salmonlib.data.tables.limits import check_limit

_LATIN_1 = 1 << 2
_VECTORS = ("LGL", "INT", "REAL", "STR")


class RObject:
    """One node of the tree that `rdata` parses.

    `rdata`'s own conversion goes through the whole tree, and fails on the functions that an experiment may carry.
    """

    def __init__(self, node: Any) -> None:
        self._node = node.referenced_object or node
        self.type: str = self._node.info.type.name

    @cached_property
    def attributes(self) -> dict[str, RObject]:
        """The attributes, which are also an S4 object's slots."""
        return dict(_pairs(self._node.attributes))

    @property
    def classes(self) -> list[str]:
        """The names of the object's classes."""
        return self.names("class") or []

    def slot(self, *path: str) -> RObject | None:
        """Follow a path of slots, as ``x@a@b`` does."""
        found = self.attributes.get(path[0])
        return found.slot(*path[1:]) if found and path[1:] else found

    def names(self, *path: str) -> list[str] | None:
        """Return the text in a slot, or None if it holds none."""
        found = self.slot(*path)
        return list(found.values()) if found and found.type == "STR" else None

    def items(self) -> list[tuple[str, RObject]]:
        """Return the elements of a list or an environment, with their names."""
        if self.type == "VEC":
            names = self.names("names") or [""] * len(self._node.value)
            return list(zip(names, map(RObject, self._node.value), strict=True))
        if self.type == "ENV":
            lists = [self._node.value.frame, *(self._node.value.hash_table.value or [])]
            return sorted((pair for each in lists for pair in _pairs(each)), key=lambda pair: pair[0])
        return list(_pairs(self._node))

    @property
    def shape(self) -> tuple[int, ...] | None:
        """The dimensions of a vector or matrix, and None for anything else."""
        if self.type not in _VECTORS:
            return None
        dimensions = self.slot("dim")
        return tuple(map(int, dimensions.values())) if dimensions else (len(self._node.value),)

    def values(self) -> np.ndarray:
        """Return a vector's text or numbers. Whole and logical numbers become floats if any is NA."""
        values = self._node.value
        if self.type == "STR":
            return np.array(list(map(_text, values)), dtype=object)
        return values.astype(float).filled(np.nan) if np.ma.is_masked(values) else np.asarray(values)

    def column(self) -> Any:
        """Return a vector as R prints it: a factor's levels, dates, and durations with their unit."""
        values, classes = self.values(), self.classes
        if "factor" in classes:
            levels = np.array([None, *(self.names("levels") or [])], dtype=object)
            return levels[np.nan_to_num(values).astype(int)]
        if "integer64" in classes:
            whole = values.view(np.int64)
            return [None if value == np.iinfo(np.int64).min else str(value) for value in whole]
        if "Date" in classes or "POSIXct" in classes:
            seconds = np.where(np.isfinite(values), values, np.nan) * (86_400 if "Date" in classes else 1)
            zone = "".join((self.names("tzone") or [])[:1]) or "UTC"
            return pd.to_datetime(seconds, unit="s", utc=True).tz_convert(zone).strftime("%Y-%m-%d")
        if "difftime" in classes:
            unit = "".join(self.names("units") or [])
            return [None if np.isnan(value) else f"{value:.10g} {unit}" for value in values]
        return values


def _text(node: Any) -> str | None:
    encoding = "latin_1" if node.info.gp & _LATIN_1 else "utf_8"
    return None if node.value is None else node.value.decode(encoding, errors="replace")


def _pairs(node: Any) -> Iterator[tuple[str, RObject]]:
    while node is not None and node.info.type.name == "LIST":
        tag = node.tag and (node.tag.referenced_object or node.tag)
        yield (tag and _text(tag.value)) or "", RObject(node.value[0])
        node = node.value[1]


def parse(plain: Path, source: str) -> RObject:
    """Parse an unpacked file. An ``.rds`` holds one object, and an ``.rda`` a list of named ones."""
    from rdata import parser

    def expand(constructor: Any, state: Any) -> Any:
        check_limit(source, "rows", int(state.value[0]))  # R stores 1:n in a few bytes, whatever n is.
        return constructor(state)

    check_limit(source, "bytes of R data, unpacked", plain.stat().st_size)
    constructors = {
        name: partial(expand, constructor) if name.startswith(b"compact") else constructor
        for name, constructor in parser.DEFAULT_ALTREP_MAP.items()
    }
    data = plain.read_bytes()
    extension = ".rda" if data.startswith(b"RD") else ".rds"
    return RObject(parser.parse_data(data, altrep_constructor_dict=constructors, extension=extension).object)
