"""What leaves a build: result tables, and parameters without their folders."""

import io
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from salmonlib.core.matching import ROW_NUMBER

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
#: Columns that are text even if they hold only digits, as probes can.
_NAMES = dict.fromkeys(("gene", "label", "layer", "marker", "signature", "source"), str)


def _as_text(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS) else value


def flattened(table: pd.DataFrame) -> pd.DataFrame:
    """Return a copy in which a named index is a column."""
    return table.reset_index(drop=not any(table.index.names) or table.index.name == ROW_NUMBER)


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Write a CSV file in which no text is a formula to a spreadsheet. A named index becomes a column."""
    table = flattened(table)
    for column in table.select_dtypes(exclude=["number", "bool"]):
        table[column] = table[column].astype(object).map(_as_text)
    path.parent.mkdir(parents=True, exist_ok=True)
    table.rename(columns=_as_text).to_csv(path, index=False, lineterminator="\n")


def read_csv(content: bytes) -> pd.DataFrame:
    """Read what `write_csv` wrote. Only an empty cell is missing, since a gene or a level may be called NA."""
    read = partial(pd.read_csv, keep_default_na=False, na_values=[""])
    table, text = read(io.BytesIO(content), dtype=_NAMES), read(io.BytesIO(content), dtype=str)
    for name in table.select_dtypes(float):  # Counts with gaps would otherwise get decimals.
        if text[name].count() and text[name].dropna().str.isdecimal().all():
            table[name] = text[name]
    return table.replace(r"^'(?= *[-=+@\t\r])", "", regex=True)


def published(value: Any) -> Any:
    """Return parameters' values as a page or a record may show them: a file by its name, without its folder."""
    if isinstance(value, Mapping):
        return {name: published(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [published(item) for item in value]
    is_path = isinstance(value, str) and (value.startswith("~/") or Path(value).is_absolute())
    return Path(value).name if is_path else value
