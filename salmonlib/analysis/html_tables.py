"""How tables look in a notebook, and so on the site."""

import re

import pandas as pd

from salmonlib.interpret.labels import with_module_names

_MOST_ROWS, _MOST_COLUMNS = 1000, 30
#: A table with more rows than this scrolls in a box, and on the site it can be filtered.
LONG = 15


def table_html(table: pd.DataFrame) -> str:
    """Write a table as HTML in which its text stays text. An index that only numbers the rows is left out."""
    if isinstance(table.columns, pd.MultiIndex):
        table = table.set_axis([": ".join(map(str, names)) for names in table.columns], axis=1)
    if any(table.index.names) or not pd.api.types.is_integer_dtype(table.index):
        names = [name or "name" for name in table.index.names]
        table = table.rename_axis(names).reset_index(allow_duplicates=True)
    table = with_module_names(table)
    html = table.rename_axis(columns=None).to_html(index=False, na_rep="", border=0, float_format=_number)
    html = re.sub(r"<td>(?=[^\s<]{1,14}</td>)", '<td class="unbroken">', html)  # Such as 1.0e-09 or 26-50.
    return re.sub(r"(?<=[A-Z0-9]);(?=\w)", ";<wbr>", html)  # A list of genes may wrap.


def table_start(table: pd.DataFrame) -> str:
    """Write as much of a table as a notebook should show."""
    start = table.iloc[:_MOST_ROWS, :_MOST_COLUMNS]
    html = table_html(start) if len(table) else "<p><em>This table has no rows.</em></p>"
    if start.shape != table.shape:
        html += f"<p><em>The start of {len(table):,} rows and {table.shape[1]:,} columns.</em></p>"
    box = ' style="max-height: 30em; overflow: auto"' if len(table) > LONG else ""
    return f'<div class="tex2jax_ignore mathjax_ignore"{box}>{html}</div>'


def series_start(series: pd.Series) -> str:
    """Do `table_start` for one column."""
    return table_start(series.to_frame("value" if series.name is None else series.name))


def _number(value: float) -> str:
    if 0 < abs(value) < 0.0005:
        return f"{value:.1e}"
    return f"{value:z,.3f}" if abs(value) < 10 else f"{value:,.1f}"
