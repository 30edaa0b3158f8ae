"""The cells that a reader sees are the analysis: alone, in an empty kernel, they give the book's numbers."""

import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from salmonlib.analysis.contents import CHAPTERS
from salmonlib.publishing.job import Executed, Job, tags

pytestmark = pytest.mark.book

#: This only saves time. `training` goes without it, and so computes everything again.
CACHE = '__import__("salmonlib").use_cache({})'


def visible(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code" and not tags(cell)]


def shown(cell):
    """Return a cell's number of figures, and every number that it printed."""
    images = [output for output in cell.outputs if "image/png" in output.get("data", ())]
    texts = [
        each.get("text") or each.data.get("text/plain", "") for each in cell.outputs if each not in images
    ]
    text = re.sub(r"np\.\w+", "", " ".join(each for each in texts if not each.startswith("<Axes")))
    return len(images), re.findall(r"-?\d+\.?\d*(?:e-?\d+)?", text)


@pytest.mark.parametrize("name", CHAPTERS)
def test_the_visible_cells_alone_give_the_chapter_s_numbers(
    book, name, tmp_path, request, kernels, blank_figures
):
    if not (path := book / "notebooks" / f"{name}.ipynb").exists():
        request.getfixturevalue("downloads")
    built = Executed(name, nbformat.read(path, 4), 0)
    ((values, _),) = built.marked("parameters")
    start = new_code_cell("\n".join([*values, blank_figures, CACHE.format(name != "training")]))
    cells = [new_code_cell(cell.source) for cell in visible(built.notebook)]
    alone = new_notebook(cells=[start, *cells], metadata=built.notebook.metadata)

    done = kernels.run(Job(name, nbformat.writes(alone), "tcga-brca", {}, {}, "", str(tmp_path)), 1)

    expected = [shown(cell) for cell in visible(built.notebook)]
    assert [shown(cell) for cell in visible(done.notebook)[1:]] == expected
    assert sum(figures for figures, _ in expected) > 0 and sum(len(numbers) for _, numbers in expected) > 10
