"""An executed notebook as a page of the book."""

import ast
import base64
import itertools
import re
from collections.abc import Mapping
from typing import Any

from nbformat import NotebookNode

from salmonlib.analysis.prose import escape
from salmonlib.publishing import myst
from salmonlib.publishing.job import Executed, assignments, facts, tags

_FOLDED = {"parameters", "injected-parameters", "setup", "answer"}
_SOLVED = {"solution", "check"}


def title_and_question(notebook: NotebookNode) -> tuple[str, str]:
    """Read a chapter's title and its question from its first cell, as Markdown."""
    title, question, *_ = notebook.cells[0].source.split("\n\n")
    return title.removeprefix("# "), " ".join(question.strip("*").split())


def figure_block(done: Executed, name: str) -> str:
    """Return one of a chapter's figures with its caption, or nothing if the chapter did not draw it."""
    image = dict(done.marked("figure")).get(name)
    if image is None:
        return ""
    caption = dict(done.marked("caption"))[name].data["text/markdown"]
    return myst.figure(f"figures/{name}.png", image.metadata["image/png"]["alt"], caption)


def table_block(html: str, *downloads: str) -> str:
    """Return a table that scrolls sideways if it must, with links to these files under ``tables/``."""
    files = " ".join(f"{{download}}`{name}.csv <tables/{name}.csv>`" for name in downloads)
    return myst.blocks(
        myst.directive("raw", "html", f'<div class="result-table" tabindex="0">{html}</div>'),
        myst.directive("div", "table-download", files) if files else "",
    )


def page_files(done: Executed) -> dict[str, bytes]:
    """Return the figures and the downloads of a chapter's page. No other file of its results is published."""
    if not done.ran:
        return {}
    figures = {f"figures/{n}.png": base64.b64decode(o.data["image/png"]) for n, o in done.marked("figure")}
    return figures | {f"tables/{name}.csv": done.files[f"{name}.csv"] for name, _ in done.marked("table")}


def chapter_page(done: Executed, shown: Mapping[str, Any]) -> str:
    """Write the page. ``shown`` stands in for the injected parameters, which may hold paths."""
    if not done.ran:
        return myst.blocks(done.notebook.cells[0].source, _not_run(done.unavailable))
    parts = []
    for kind, group in itertools.groupby(done.notebook.cells, _kind):
        cells = list(group)
        if kind == "folded":
            sources = [
                f"# Given for this build.\n{assignments(shown)}"
                if "injected-parameters" in tags(c)
                else c.source
                for c in cells
            ]
            parts.append(myst.directive("dropdown", "Parameters and set-up", _code(myst.blocks(*sources))))
            parts += [_output(done, output) for cell in cells for output in cell.get("outputs", ())]
        elif kind == "solution":
            body = myst.blocks(*(_cell(done, cell) for cell in cells))
            parts.append(myst.directive("dropdown", "Solution", body, class_container="solution"))
        else:
            parts += [_cell(done, cell) for cell in cells]
    return myst.blocks(*parts)


def _kind(cell: NotebookNode) -> str:
    if tags(cell) & _FOLDED and cell.cell_type == "code":
        return "folded"
    return "solution" if tags(cell) & _SOLVED else "plain"


def _code(source: str) -> str:
    return myst.fenced("python", source)


def _cell(done: Executed, cell: NotebookNode) -> str:
    if cell.cell_type != "code":
        return cell.source
    source = _without_captions(cell.source)
    return myst.blocks(_code(source), *(_output(done, output) for output in cell.outputs))


def _without_captions(source: str) -> str:
    """Cut each ``page.figure`` call down to what it draws, since the caption follows the figure."""
    shown = source
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Call(ast.Attribute(ast.Name("page"), "figure"), [drawn, *_]):
                call, plot = (str(ast.get_source_segment(source, each)) for each in (node, drawn))
                shown = shown.replace(call, "page.figure({}, ...)".format(plot.replace("\n    ", "\n")))
    return shown


def _output(done: Executed, output: NotebookNode) -> str:
    data, noted = output.get("data", {}), facts(output)
    if "figure" in noted:
        return figure_block(done, noted["figure"])
    if "caption" in noted:
        return ""
    if "headline" in noted:
        answer = data["text/markdown"].removeprefix("**In this run.** ")
        return myst.directive("admonition", "In this run", answer, class_="answer")
    if "text/markdown" in data:
        return myst.directive("div", "computed", data["text/markdown"])
    if "text/html" in data:
        return table_block(data["text/html"], *filter(None, [noted.get("table")]))
    # Warnings are for whoever runs the chapter. They stay in the executed notebook.
    text = "" if output.get("name") == "stderr" else output.get("text") or data.get("text/plain", "")
    return myst.directive("div", "printed", myst.fenced("text", text.rstrip())) if text else ""


def _not_run(reason: str) -> str:
    pieces = re.split(r"(\s*`[^`]+`\s*)", reason)
    why = "".join(piece if place % 2 else escape(piece) for place, piece in enumerate(pieces))
    body = f"This chapter was not run, because it needs data that could not be downloaded.\n\n{why}"
    return myst.directive("admonition", "Not run", f"{body}\n\nThen build the book again.", class_="warning")
