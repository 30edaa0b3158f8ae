"""The students' folder: the chapters without their solutions, the data, and a check of the set-up."""

import re
from collections.abc import Callable
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from salmonlib.analysis.contents import CHAPTERS
from salmonlib.core.paths import asset
from salmonlib.publishing import links
from salmonlib.publishing.job import tags
from salmonlib.publishing.output import replacing, write
from salmonlib.publishing.pages import title_and_question

START = "00-start-here.ipynb"


def write_workshop(out: Path, report: Callable[[str], None] = print) -> None:
    """Write the folder. A notebook that a student has edited is kept beside its fresh copy."""
    notebooks = {name: _unsolved(nbformat.reads(each.source(), 4)) for name, each in CHAPTERS.items()}
    contents = "\n".join(
        "1. [{}]({name}.ipynb): {}".format(*title_and_question(notebook), name=name)
        for name, notebook in notebooks.items()
    )
    kernel = notebooks["cohort"].metadata
    for name, path in (
        ("primer", asset("book", "primer.md")),
        ("glossary", asset("book", "glossary.md")),
        (Path(START).stem, asset("book", "workshop", "start-here.md")),
    ):
        cells = _cells(path.read_text(encoding="utf-8").replace("$chapters", contents))
        notebooks[name] = new_notebook(cells=cells, metadata=kernel)
    headings = {name: _headings(notebook) for name, notebook in notebooks.items()}
    with replacing(out, "workshop", report) as folder:
        for name, notebook in notebooks.items():
            for place, cell in enumerate(notebook.cells):
                cell.id = f"cell-{place}"
                if cell.cell_type == "markdown":
                    cell.source = links.for_workshop(cell.source, headings, name)
            write(folder / f"{name}.ipynb", nbformat.writes(notebook))
        for path in asset("data").iterdir():
            if path.is_file() and path.suffix != ".py":
                write(folder / "data" / path.name, path.read_bytes())


def _unsolved(notebook: NotebookNode) -> NotebookNode:
    notebook.cells = [cell for cell in notebook.cells if "solution" not in tags(cell)]
    for cell in notebook.cells:
        if "parameters" in tags(cell):
            cell.source = re.sub(r"^preset = None", 'preset = "quick"', cell.source, flags=re.MULTILINE)
    return notebook


def _headings(notebook: NotebookNode) -> list[str]:
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    return re.findall(r"^#+ (.+)", prose, re.MULTILINE)


def _cells(markdown: str) -> list[NotebookNode]:
    """Cut a prose page into cells, so that its Python examples can be run and a link can land on a section."""
    cells = []
    for place, piece in enumerate(
        re.split(r"^```python\n(.*?)^```$", markdown, flags=re.DOTALL | re.MULTILINE)
    ):
        if place % 2:
            cells.append(new_code_cell(piece.strip()))
        else:
            sections = re.split(r"^(?=## )", piece, flags=re.MULTILINE)
            cells += [new_markdown_cell(section.strip()) for section in sections if section.strip()]
    return cells
