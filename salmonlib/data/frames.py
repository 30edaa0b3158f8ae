"""What cohorts and drug screens both do with their tables: check, select, hash and display them."""

import hashlib
import html
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import is_dataclass
from typing import Any

import numpy as np
import pandas as pd
from xxhash import xxh3_128_digest

from salmonlib.core.errors import InputError, some, suggest
from salmonlib.core.matching import selected


def has_layer(layer: pd.DataFrame | np.ndarray) -> np.ndarray:
    """Tell which rows have any value. A patient or line that lacks a layer has a row of NaN."""
    values = np.asarray(layer)
    present = ~np.isnan(values[:, :8]).all(axis=1)  # The first few features settle nearly every row.
    present[~present] = ~np.isnan(values[~present]).all(axis=1)
    return present


def checked_labels(name: str, table: pd.DataFrame, rows: str) -> pd.DataFrame:
    """Return a table with its columns named by text, or refuse it if a label repeats.

    ``name`` is what messages call the table, and ``rows`` what they call its rows, such as "patients".
    """
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"{name} must be a DataFrame with {rows} in rows.")
    is_text = table.columns.inferred_type == "string" and table.columns.dtype == object
    table = table.copy(deep=False) if is_text else table.rename(columns=str, copy=False)
    for what, labels in ((rows, table.index), ("columns", table.columns)):
        if labels.has_duplicates:
            repeated = some(labels[labels.duplicated()].unique())
            raise InputError(f"{name} repeats these {what}: {repeated}. Keep one of each.")
    return table


def as_floats(name: str, table: pd.DataFrame) -> pd.DataFrame:
    """Return a table as one block of floats, or refuse it if it holds text or an infinite value."""
    dtypes = set(table.dtypes)
    if not all(map(pd.api.types.is_numeric_dtype, dtypes)):
        text = table.select_dtypes(exclude=["number", "bool"]).columns
        raise InputError(f"{name} has columns that are not numbers: {some(text)}.")
    values = table.to_numpy(np.float32 if dtypes == {np.dtype(np.float32)} else float, na_value=np.nan)
    if np.isinf(values).any():
        raise InputError(f"{name} has infinite values. Take log(x + 1) instead of log(x), or make them NaN.")
    return pd.DataFrame(values, table.index, table.columns, copy=False)


def positions_of(known: pd.Index, wanted: Iterable[Any], what: str) -> np.ndarray:
    """Return the positions of the ``wanted`` patients, lines or drugs, which are listed or marked True."""
    names = selected(known, wanted)
    positions = known.get_indexer(names)
    if len(absent := names[positions < 0]):
        raise InputError(f"There are no {what} {some(absent)}. {suggest(absent[0], known)}")
    if names.has_duplicates:
        raise InputError(f"The {what} {some(names[names.duplicated()])} are asked for more than once.")
    return positions


def content_hash(*parts: object) -> str:
    """Hash tables, dataclasses and plain values by their contents, alike in every process."""
    digest = hashlib.sha256()
    for piece in _pieces(parts):
        # A layer is hashed for every look-up in the cache, and xxHash reads it twenty times as fast.
        digest.update(xxh3_128_digest(piece.data) if isinstance(piece, np.ndarray) else repr(piece).encode())
    return digest.hexdigest()


def _pieces(value: Any) -> Iterator[object]:
    """Take a value apart into arrays, and values whose ``repr`` leaves nothing out."""
    if isinstance(value, pd.Series):
        value = value.to_frame()
    if isinstance(value, pd.DataFrame):
        yield value.index.to_list(), value.columns.to_list()
        dtypes = set(value.dtypes)
        if dtypes in ({np.dtype(np.float32)}, {np.dtype(float)}):
            yield dtypes
            yield np.ascontiguousarray(value.to_numpy().T)
            return
        for _, column in value.items():
            yield column.dtype.name, column.to_list()
            if column.dtype == "category":
                yield column.cat.categories.to_list(), column.cat.ordered
    elif is_dataclass(value):
        yield from _pieces(vars(value))
    elif isinstance(value, Mapping):
        yield list(value)
        yield from _pieces(tuple(value.values()))
    elif isinstance(value, tuple):
        yield (len(value),)
        for item in value:
            yield from _pieces(item)
    else:
        yield [sorted(value) if isinstance(value, frozenset) else value]


def layer_parts(
    layers: Mapping[str, pd.DataFrame], kinds: Mapping[str, str]
) -> list[tuple[str, str, str, int]]:
    """Describe each layer for `summary_html`."""
    parts = []
    for name, table in layers.items():
        kind = f" of kind {kinds[name]}" if name in kinds else ""
        parts.append((name, "layer", f"{table.shape[1]:,} features{kind}", int(has_layer(table).sum())))
    return parts


def summary_html(heading: str, parts: list[tuple[str, str, str, int]], rows: str) -> str:
    """Display each part's name, role, contents and number of ``rows``. No patient is named."""
    table = pd.DataFrame(parts, columns=["Name", "Role", "Holds", rows]).to_html(index=False, border=0)
    heading = html.escape(heading[:1].upper() + heading[1:])
    return f'<div class="tex2jax_ignore mathjax_ignore"><p><strong>{heading}</strong></p>{table}</div>'
