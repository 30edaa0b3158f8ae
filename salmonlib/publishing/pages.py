"""An executed notebook as a page of the book."""

import base64
import itertools
import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from nbformat import NotebookNode

from salmonlib.analysis.prose import escape
from salmonlib.publishing import myst
from salmonlib.publishing.job import Executed, facts, tags
from salmonlib.publishing.privacy import names_patients
from salmonlib.publishing.tables import readable_html

_SETUP = {"parameters", "injected-parameters", "setup"}
_SOLVED = {"solution", "check"}
_HIDDEN = {"finding", "check", "answer"}
_WITHHELD = "*This output names patients, so the site leaves it out. It is in the executed notebook.*"


class Figure(NamedTuple):
    """An image among a chapter's outputs, with what `Page.caption` said of it."""

    output: NotebookNode
    name: str
    caption: str = ""
    alt: str = "A figure that the code above draws."

    @property
    def png(self) -> bytes:
        """The image."""
        return base64.b64decode(self.output.data["image/png"])

    def block(self) -> str:
        """Write it for a page. One with a caption has been kept as PDF too."""
        link = f" {{download}}`PDF <figures/{self.name}.pdf>`" if self.caption else ""
        return myst.figure(f"figures/{self.name}.png", self.alt, self.caption + link)


def title_and_question(notebook: NotebookNode) -> tuple[str, str]:
    """Read a chapter's title and its question, if it asks one, from its first cell, as Markdown."""
    title, _, rest = notebook.cells[0].source.strip().partition("\n")
    question = re.match(r"\s*\*\*([^*]+)\*\*", rest)
    return title.removeprefix("# "), " ".join(question[1].split()) if question else ""


def figures(done: Executed) -> list[Figure]:
    """Return a chapter's images. A caption belongs to the last image before it."""
    found: list[Figure] = []
    for output in done.outputs():
        if "image/png" in output.get("data", {}):
            found.append(Figure(output, f"{done.name}-{len(found) + 1}"))
        elif name := facts(output).get("caption"):
            found[-1] = Figure(found[-1].output, name, output.data["text/markdown"], facts(output)["alt"])
    return found


def table_block(table: str, *downloads: str) -> str:
    """Return a table for a reader, with links to these files under ``tables/``."""
    return myst.blocks(
        myst.directive("raw", "html", f'<div class="result-table">{readable_html(table)}</div>'),
        *map(download_line, downloads),
    )


def download_line(path: str, title: str = "") -> str:
    """Link to a file under ``tables/``, after its title in plain text."""
    link = f"{{download}}`{path.rpartition('/')[2]} </tables/{path}>`"
    return myst.directive("div", "table-download", f"{escape(title)}: {link}" if title else link)


def page_files(done: Executed) -> dict[str, bytes]:
    """Return the figures and the downloads of a chapter's page. No other file of its results is published."""
    if not done.ran:
        return {}
    files = {f"tables/{done.name}/{name}": done.files[name] for name, _ in done.marked("download")}
    for each in figures(done):
        files[f"figures/{each.name}.png"] = each.png
        if each.caption:
            files[f"figures/{each.name}.pdf"] = done.files[f"figures/{each.name}.pdf"]
    return files


def chapter_page(done: Executed, patients: Collection[str]) -> str:
    """Write the page, with its answer at the top. An output that names any of the ``patients`` is left out."""
    opening, *cells = done.notebook.cells
    if not done.ran:
        what = "This chapter was not run, because it needs data that could not be downloaded."
        return myst.blocks(opening.source, download_notice("Not run", what, done.unavailable))

    def blocks(group: Iterable[NotebookNode]) -> Iterator[str]:
        for cell in group:
            if cell.cell_type == "markdown":
                yield cell.source
            elif cell.cell_type == "code":
                if cell.source.strip() and not tags(cell) & (_HIDDEN | _SETUP):
                    yield myst.fenced("python", cell.source)
                yield from (_output(done, output, patients) for output in cell.outputs)

    parts = [opening.source]
    for _, output in done.marked("headline"):
        answer = output.data["text/markdown"].removeprefix("**In this run.** ")
        parts.append(myst.directive("admonition", "In this run", answer, class_="answer"))
    if done.unavailable:
        parts.append(
            download_notice("Partly run", "This chapter went on without a download.", done.unavailable)
        )
    for solved, group in itertools.groupby(cells, lambda cell: bool(tags(cell) & _SOLVED)):
        body = myst.blocks(*blocks(group))
        parts.append(
            myst.directive("dropdown", "Solution", body, class_container="solution") if solved else body
        )
    page = myst.blocks(*parts)
    for name, _ in done.marked("download"):
        page = page.replace(f" `results/{name}`", f" {{download}}`{name} <tables/{done.name}/{name}>`")
    return page


def _output(done: Executed, output: NotebookNode, patients: Collection[str]) -> str:
    data, noted = output.get("data", {}), facts(output)
    # Warnings are for whoever runs the chapter. They stay in the executed notebook.
    if noted.keys() & {"caption", "headline"} or output.get("name") == "stderr":
        return ""
    if "parameters" in noted:
        code = myst.fenced("python", "\n".join(noted["parameters"]))
        return myst.directive("dropdown", "The parameters that the code below uses", code)
    if "image/png" in data:
        return next(figure for figure in figures(done) if figure.output is output).block()
    if noted.get("download"):
        return download_line(f"{done.name}/{noted['download']}", noted["title"])
    text = (
        data.get("text/markdown", data.get("text/html")) or output.get("text") or data.get("text/plain", "")
    )
    if not text.strip() or data.get("text/markdown") == "":
        return ""
    if names_patients(text, patients):
        return myst.directive("div", "computed", _WITHHELD)
    if "text/markdown" in data:
        return myst.directive("div", "computed", text)
    if "text/html" in data:
        return table_block(text)
    return myst.directive("div", "printed", myst.fenced("text", text.rstrip()))


def download_notice(title: str, what: str, reason: str) -> str:
    """Warn of ``what`` a failed download has cost, and give its ``reason``."""
    pieces = re.split(r"(\s*`[^`]+`\s*)", reason)
    why = "".join(piece if place % 2 else escape(piece) for place, piece in enumerate(pieces))
    body = myst.blocks(what, why, "Then build the book again.")
    return myst.directive("admonition", title, body, class_="warning")
