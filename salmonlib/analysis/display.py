"""How a notebook shows figures and tables."""

import io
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

from salmonlib.analysis.html_tables import series_start, table_start
from salmonlib.plots.theme import use_theme

_DPI = 144


def use_display(shell: InteractiveShell, shown: Callable[[Figure], None]) -> None:
    """Show figures and tables in the book's style. ``shown`` is told of each figure."""

    def show_figure(figure: Figure) -> None:
        size = {"image/png": {"width": round(figure.get_figwidth() * 96)}}
        display({"image/png": png(figure), "text/plain": "A figure"}, raw=True, metadata=size)
        shown(figure)

    use_theme()
    # Loading the backend installs a hook. Left to the first figure, that would come after its removal.
    plt.switch_backend(plt.get_backend())
    plt.uninstall_repl_displayhook()  # After each cell, it would draw the figure for a window that is not there.
    np.set_printoptions(legacy="1.25")  # Shows 0.5, and not np.float64(0.5).
    formatter = shell.display_formatter
    assert formatter is not None
    formatter.ipython_display_formatter.for_type(Figure, show_figure)
    formatter.ipython_display_formatter.for_type(Axes, lambda axes: None)  # Its figure says it all.
    formatter.formatters["text/html"].for_type(pd.DataFrame, table_start)
    formatter.formatters["text/html"].for_type(pd.Series, series_start)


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
