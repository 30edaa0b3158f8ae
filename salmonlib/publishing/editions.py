"""A chapter in its other two forms: the report without its lessons, and the notebook without its outputs."""

import copy
import dataclasses
import itertools
import re
from collections.abc import Mapping
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from salmonlib.analysis.contents import CHAPTERS
from salmonlib.publishing import links
from salmonlib.publishing.job import Executed, facts, inject, tags
from salmonlib.publishing.pages import title_and_question

_TEACHING = {"exercise", "solution", "check", "lesson"}


def as_report(done: Executed) -> Executed:
    """Keep a chapter's question, headings, findings, figures and titled tables, and whatever the analyst wrote."""
    book = nbformat.reads(CHAPTERS[done.name].source(), 4).cells if done.name in CHAPTERS else []
    unchanged = {cell.source for cell in book}
    opening, *cells = done.notebook.cells
    if opening.source in unchanged:
        opening = new_markdown_cell("# {}\n\n**{}**".format(*title_and_question(done.notebook)))
    kept = [opening]
    heading: list[NotebookNode] = []
    for cell, following in itertools.zip_longest(cells, cells[1:], fillvalue=opening):
        if tags(cell) & _TEACHING:
            continue
        if cell.cell_type == "markdown" and cell.source in unchanged:
            # A heading waits for something to stand under it.
            heading = [
                new_markdown_cell(line) for line in re.findall(r"(?m)^## .+", cell.source)[-1:]
            ] or heading
            continue
        if cell.cell_type == "code":
            whole = cell.source not in unchanged or "finding" in tags(cell)
            if not (outputs := _results(cell, following, whole)):
                continue
            cell = new_code_cell(outputs=outputs)
        if cell.cell_type == "markdown" or any(map(_is_seen, cell.get("outputs", ()))):
            kept, heading = [*kept, *heading], []
        kept.append(cell)
    return dataclasses.replace(done, notebook=new_notebook(cells=kept))


def _results(cell: NotebookNode, following: NotebookNode, whole: bool) -> list[NotebookNode]:
    """A table is a result if the next cell offers it as a download. Any other only shows what a call returns."""
    titled = any("download" in facts(output) for output in following.get("outputs", ()))
    forms = {"image/png", "text/markdown", *(["text/html"] if titled else [])}
    outputs = [output for output in cell.outputs if whole or forms & output.get("data", {}).keys()]
    return [output for output in outputs if "parameters" not in facts(output)]


def _is_seen(output: NotebookNode) -> bool:
    return "headline" not in facts(output) and output.get("data", {}).get("text/markdown") != ""


def without_outputs(done: Executed, given: Mapping[str, Any]) -> str:
    """Return the notebook as a reader downloads it, with the ``given`` parameters of this build."""
    notebook = copy.deepcopy(done.notebook)
    inject(notebook, given)
    for cell in notebook.cells:
        cell.metadata = nbformat.from_dict(
            {k: v for k, v in cell.metadata.items() if k in ("tags", "jupyter")}
        )
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
        else:
            cell.source = links.for_workshop(cell.source, {}, done.name)
    return nbformat.writes(notebook)
