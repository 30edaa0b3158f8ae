"""How figures and tables look in a notebook, and so on the site."""

import io
import re
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.core.interactiveshell import InteractiveShell
from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from salmonlib.interpret.labels import with_module_names
from salmonlib.plots.theme import use_theme

_DPI = 144
_MOST_ROWS, _MOST_COLUMNS = 1000, 30
#: A table with more rows than this scrolls in a box, and on the site it can be filtered.
LONG = 15


def use_display(shell: InteractiveShell, shown: Callable[[Figure], None]) -> None:
    """Show figures and tables in the book's style. ``shown`` is told of each figure."""

    def show_figure(figure: Figure) -> None:
        size = {"image/png": {"width": round(figure.get_figwidth() * 96)}}
        display({"image/png": png(figure), "text/plain": "A figure"}, raw=True, metadata=size)
        shown(figure)

    use_theme()
    plt.switch_backend(plt.get_backend())
    plt.uninstall_repl_displayhook()  # After each cell, it would draw the figure for a window that is not there.
    np.set_printoptions(legacy="1.25")  # Shows 0.5, and not np.float64(0.5).
    formatter = shell.display_formatter
    assert formatter is not None
    formatter.ipython_display_formatter.for_type(Figure, show_figure)
    formatter.ipython_display_formatter.for_type(Axes, lambda axes: None)  # Its figure says it all.
    formatter.formatters["text/html"].for_type(pd.DataFrame, _table_start)
    formatter.formatters["text/html"].for_type(pd.Series, _series_start)


def png(drawn: Figure | Axes) -> bytes:
    """Draw a figure, or the one that holds these axes, and close it."""
    figure, image = drawn.get_figure(root=True), io.BytesIO()
    assert figure is not None
    engine, dpi = figure.get_layout_engine(), figure.dpi
    if engine:
        figure.set_dpi(_DPI)
        engine.execute(figure)
        figure.set_dpi(dpi)
    save_as_laid_out(figure, image, format="png", dpi=_DPI)
    plt.close(figure)
    return image.getvalue()


def save_as_laid_out(figure: Figure, target: Path | IO[bytes], **options: Any) -> None:
    """Do `Figure.savefig`, without the trial drawing that it makes first of a figure with a layout engine."""
    engine = figure.get_layout_engine()
    with plt.rc_context({"figure.autolayout": False, "figure.constrained_layout.use": False}):
        figure.set_layout_engine(None)
    try:
        figure.savefig(target, **options)
    finally:
        figure.set_layout_engine(engine)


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


def _table_start(table: pd.DataFrame) -> str:
    start = table.iloc[:_MOST_ROWS, :_MOST_COLUMNS]
    html = table_html(start) if len(table) else "<p><em>This table has no rows.</em></p>"
    if start.shape != table.shape:
        html += f"<p><em>The start of {len(table):,} rows and {table.shape[1]:,} columns.</em></p>"
    box = ' style="max-height: 30em; overflow: auto"' if len(table) > LONG else ""
    return f'<div class="tex2jax_ignore mathjax_ignore"{box}>{html}</div>'


def _series_start(series: pd.Series) -> str:
    return _table_start(series.to_frame("value" if series.name is None else series.name))


def _number(value: float) -> str:
    if 0 < abs(value) < 0.0005:
        return f"{value:.1e}"
    return f"{value:z,.3f}" if abs(value) < 10 else f"{value:,.1f}"
