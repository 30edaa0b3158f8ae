"""Writing result tables."""

from pathlib import Path

import pandas as pd

from salmonlib.core.matching import ROW_NUMBER

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def _as_text(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS) else value


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Write a CSV file in which no text is a formula to a spreadsheet. A named index becomes a column."""
    table = table.reset_index(drop=not any(table.index.names) or table.index.name == ROW_NUMBER)
    for column in table.select_dtypes(exclude=["number", "bool"]):
        table[column] = table[column].astype(object).map(_as_text)
    path.parent.mkdir(parents=True, exist_ok=True)
    table.rename(columns=_as_text).to_csv(path, index=False, lineterminator="\n")
