"""How a chapter shows its figures, tables and findings, and hands them to the build."""

import io
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import display
from matplotlib.axes import Axes

from salmonlib.analysis.contents import QUICK_NOTICE
from salmonlib.analysis.prose import Prose, escape
from salmonlib.analysis.run import Run
from salmonlib.core.export import write_csv
from salmonlib.data.study.parameters import Parameters
from salmonlib.plots.theme import use_theme

_DPI = 144


def open_chapter(name: str, namespace: Mapping[str, Any]) -> tuple[Run, "Page"]:
    """Start a notebook from its ``globals()``: ``study``, and each parameter that is not None."""
    given = {key: namespace[key] for key in Parameters.model_fields if namespace.get(key) is not None}
    run = Run(namespace["study"], **given)
    use_theme()
    np.set_printoptions(legacy="1.25")  # Shows 0.5, and not np.float64(0.5).
    if run.parameters.preset == "quick":
        display(Prose(QUICK_NOTICE))
    return run, Page(name)


class Page:
    """One chapter's output. Files are written only in a build, which sets ``SALMONLIB_RESULTS``.

    What the build needs to know of an output is in its metadata, under ``salmonlib``.
    """

    def __init__(self, chapter: str) -> None:
        self.chapter = chapter
        folder = os.environ.get("SALMONLIB_RESULTS")
        self.results = Path(folder) if folder else None

    def answer(self, headline: str, detail: str = "") -> None:
        """Show this run's answer to the chapter's question. The front page may quote the headline."""
        _show(f"**In this run.** {headline} {detail}".strip(), headline=headline)

    def figure(self, axes: Axes, name: str, caption: str, alt: str) -> None:
        """Show a figure with its caption (Markdown) and alternative text, and keep it as a vector file."""
        figure = axes.get_figure(root=True)
        assert figure is not None
        name = f"{self.chapter}-{name}"
        if self.results:
            (self.results / "figures").mkdir(parents=True, exist_ok=True)
            figure.savefig(self.results / "figures" / f"{name}.svg", metadata={"Date": None})
        display(
            {"image/png": png(axes), "text/plain": alt},
            raw=True,
            metadata={
                "image/png": {"alt": alt, "width": round(figure.get_figwidth() * 96)},
                "salmonlib": {"figure": name},
            },
        )
        _show(caption, caption=name, alt=alt)

    def table(self, table: pd.DataFrame, name: str | None = None, rows: int = 20, digits: int = 3) -> None:
        """Show a table that holds no patient's row. A named one is saved whole, and can be downloaded."""
        shown = table.head(rows)
        if name:
            self.save(table, name)
        display(
            {"text/html": table_html(shown, digits), "text/plain": shown.to_string()},
            raw=True,
            metadata={"salmonlib": {"table": name}},
        )
        if len(table) > rows:
            _show(f"*The first {rows} of {len(table):,} rows.*")

    def save(self, table: pd.DataFrame, name: str) -> None:
        """Write ``results/NAME.csv`` and show nothing: the place for patient-level tables."""
        if self.results:
            write_csv(table, self.results / f"{name}.csv")

    def write(self, name: str, writer: Callable[[Path], object]) -> None:
        """Let ``writer`` make the file or folder ``results/NAME``."""
        if self.results:
            self.results.mkdir(parents=True, exist_ok=True)
            writer(self.results / name)

    def check(self, answer: Any, test: Callable[[Any], object], hint: str) -> None:
        """Tell a student whether an exercise's answer passes. None means not yet attempted."""
        if answer is None:
            _show("*Not attempted yet.*", check="open")
            return
        try:
            passed = bool(test(answer))
        except (TypeError, ValueError, LookupError, AttributeError):
            passed, hint = False, f"Your {type(answer).__name__} is not in the form asked for. {hint}"
        if passed:
            _show("✓ That is right.", check="passed")
        else:
            _show(f"✗ Not yet. {escape(hint)}", check="failed")


def png(axes: Axes) -> bytes:
    """Draw the figure that holds these axes, and close it."""
    figure, image = axes.get_figure(root=True), io.BytesIO()
    assert figure is not None
    figure.savefig(image, format="png", dpi=_DPI)
    plt.close(figure)
    return image.getvalue()


def table_html(table: pd.DataFrame, digits: int = 3) -> str:
    """Write a table as HTML in which its text stays text. An index is shown only if it has a name."""
    shown = table.reset_index(drop=not any(table.index.names), allow_duplicates=True).rename_axis(
        columns=None
    )
    html = shown.to_html(index=False, na_rep="", border=0, float_format=lambda x: _number(x, digits))
    html = re.sub(r"<td>(?=[^\s<]{1,14}</td>)", '<td class="unbroken">', html)  # Such as 1.0e-09 or 26-50.
    return re.sub(r"(?<=[A-Z0-9]);(?=\w)", ";<wbr>", html)  # A list of genes may wrap.


def _show(markdown: str, **facts: object) -> None:
    display({"text/markdown": markdown, "text/plain": markdown}, raw=True, metadata={"salmonlib": facts})


def _number(value: float, digits: int) -> str:
    return f"{value:.1e}" if 0 < abs(value) < 10**-digits / 2 else f"{value:z,.{digits}f}"
