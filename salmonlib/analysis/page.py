"""What a chapter's hidden cells do: give its answer, caption its figures, save its tables and check exercises."""

import os
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, Literal

import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure

from salmonlib.analysis.display import save_as_laid_out
from salmonlib.analysis.exercises import agrees
from salmonlib.analysis.prose import escape
from salmonlib.core.export import flattened, write_csv
from salmonlib.interpret.labels import with_module_names


class Page:
    """One chapter's output. Files are written only in a build, which sets the environment variables below.

    What the build needs to know of an output is in its metadata, under ``salmonlib``.
    """

    def __init__(self) -> None:
        self.chapter = os.environ.get("SALMONLIB_CHAPTER", "chapter")
        folder = os.environ.get("SALMONLIB_RESULTS")
        self.results = Path(folder) if folder else None
        #: The last figure that was shown, until it gets its caption.
        self.figure: Figure | None = None

    def answer(self, headline: str, detail: str = "") -> None:
        """Give this run's answer to the chapter's question. The site shows it at the top of the page."""
        show(f"**In this run.** {headline} {detail}".strip(), headline=headline)

    def signal(self, finding: str) -> None:
        """Give this run's answer to whether there is a signal, which the front page repeats."""
        show(finding, signal=finding)

    def front(self, place: Literal["answer", "models", "caveat", "finding"], text: str) -> None:
        """Give the front page a sentence for one of its places. Empty text gives nothing."""
        if text:
            show("", front=[place, text])

    def methods(self, sections: Mapping[str, str]) -> None:
        """Describe what the chapter did, in Markdown by heading. A build gathers these for the manuscript."""
        show("", methods=list(sections.items()))

    def caption(self, name: str, text: str, alt: str) -> None:
        """Give the figure above its caption (Markdown) and alternative text, and keep it as SVG and PDF.

        If the cell above drew nothing, as it may not for some cohorts, this does nothing.
        """
        figure, self.figure = self.figure, None
        if figure is not None:
            name = f"{self.chapter}-{name}"
            self.write(f"figures/{name}.svg", partial(save_as_laid_out, figure, metadata={"Date": None}))
            self.write(
                f"figures/{name}.pdf", partial(save_as_laid_out, figure, metadata={"CreationDate": None})
            )
            show(text, caption=name, alt=alt)

    def download(self, table: pd.DataFrame, name: str, title: str = "") -> None:
        """`save` a table that holds no patient's row, and offer it on the site under a title in plain text."""
        self.offer(f"{name}.csv", partial(_write_table, table), title)

    def offer(self, name: str, writer: Callable[[Path], object], title: str = "") -> None:
        """`write` any other file that holds no patient's row, and offer it on the site."""
        if self.results:
            self.write(name, writer)
            show(f"*Saved as `results/{name}`.*", download=name, title=title)

    def save(self, table: pd.DataFrame, name: str) -> None:
        """Write ``results/NAME.csv``, which the site leaves out: the place for tables of patients."""
        self.write(f"{name}.csv", partial(_write_table, table))

    def write(self, name: str, writer: Callable[[Path], object]) -> None:
        """Let ``writer`` make the file or folder ``results/NAME``."""
        if self.results:
            (self.results / name).parent.mkdir(parents=True, exist_ok=True)
            writer(self.results / name)

    def check(
        self, answer: Any, right: Callable[[], Any], hint: str, of: Callable[[Any], Any] | None = None
    ) -> None:
        """Tell a student whether their answer `agrees` with what ``right`` computes. None is no attempt.

        If the answer is a model or a result, ``of`` takes from it the values to compare.
        """
        if answer is None:
            show("*Not attempted yet.*", check="open")
            return
        expected = right()
        try:
            passed = agrees(of(answer) if of else answer, expected)
        except TypeError, ValueError, LookupError, AttributeError:
            passed, hint = False, f"Your {type(answer).__name__} is not in the form asked for. {hint}"
        if passed:
            show("✓ That is right.", check="passed")
        else:
            show(f"✗ Not yet. {escape(hint)}", check="failed")


def _write_table(table: pd.DataFrame, path: Path) -> None:
    write_csv(with_module_names(flattened(table)), path)


def show(markdown: str, **facts: object) -> None:
    """Display Markdown, with facts about it for the build."""
    display({"text/markdown": markdown, "text/plain": markdown}, raw=True, metadata={"salmonlib": facts})
