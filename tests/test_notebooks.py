"""Every chapter keeps to the template. These tests read the notebooks and run none."""

import ast
import dis
import re

import nbformat
import pytest
import yaml

from salmonlib.analysis.contents import CHAPTERS, NOTEBOOKS
from salmonlib.core.paths import asset
from salmonlib.data.study.parameters import Parameters
from salmonlib.publishing.job import tags

TAGS = {"parameters", "setup", "answer", "exercise", "solution", "check"}


@pytest.fixture(params=CHAPTERS)
def name(request):
    return request.param


@pytest.fixture
def cells(name):
    notebook = nbformat.reads(CHAPTERS[name].source(), 4)
    nbformat.validate(notebook)
    return notebook.cells


def code(cells):
    return [cell for cell in cells if cell.cell_type == "code"]


def bound(source):
    """Find the global names that a cell binds."""
    instructions = dis.get_instructions(compile(source, "cell", "exec"))
    return {each.argval for each in instructions if each.opname in ("STORE_NAME", "STORE_GLOBAL")}


def test_the_catalogue_the_folder_and_the_contents_agree():
    assert {path.stem for path in NOTEBOOKS.glob("*.ipynb")} == {*CHAPTERS}
    toc = yaml.safe_load(asset("book", "_toc.yml").read_bytes())
    listed = [entry["file"] for part in toc["parts"] for entry in part["chapters"]]
    assert [name for name in listed if name in CHAPTERS] == [*CHAPTERS]
    assert all(asset("docs", f"{n[7:]}.md").exists() for n in listed if n.startswith("manual/"))
    assert {chapter.after for chapter in CHAPTERS.values()} <= {None, *CHAPTERS}


def test_the_opening_and_the_ending(name, cells):
    opening = r"# [^\n]+\n\n\*\*[^*]+\?\*\*\n\n.*You will learn.*\n- .+\n\nReading time: about \d+ minutes\."
    assert re.match(opening, cells[0].source, re.DOTALL)
    assert [tags(cell) for cell in code(cells)[:3]] == [{"parameters"}, {"setup"}, {"answer"}]
    assert f'open_chapter("{name}", globals())' in code(cells)[1].source
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    assert re.findall(r"^## (.+)", prose, re.MULTILINE)[-2:] == ["What to take away", "Exercises"]
    assert not re.search(r"```\{|:::|\{[a-z:]+\}`", prose), "JupyterLab cannot show MyST"


def test_outputs_are_stripped(cells):
    assert [(cell.outputs, cell.execution_count) for cell in code(cells)] == [([], None)] * len(code(cells))
    assert all(cell.metadata.keys() <= {"tags"} and tags(cell) <= TAGS for cell in cells)


def test_the_parameters_cell_matches_the_model(cells):
    source = code(cells)[0].source
    values = {line.targets[0].id: ast.literal_eval(line.value) for line in ast.parse(source).body}
    assert values.pop("study") == "tcga-brca"
    assert values.keys() >= {"preset"} and set(values.values()) == {None}
    comments = " ".join(re.findall(r"# (.*)", source))
    for parameter in values:
        field = Parameters.model_fields[parameter]
        assert (
            field.description + ("" if field.default is None else f" Default: {field.default}.") in comments
        )


def test_no_other_cell_assigns_a_parameter(cells):
    """On a second run of all the cells, such a name would silently become that parameter."""
    assert set() == {name for cell in code(cells)[1:] for name in bound(cell.source)} & {
        "study",
        *Parameters.model_fields,
    }


def test_each_exercise_has_a_starter_a_solution_and_a_check(cells):
    steps = [tag for cell in code(cells) for tag in tags(cell) & {"exercise", "solution", "check"}]
    assert len(steps) >= 6
    assert steps == ["exercise", "solution", "check"] * (len(steps) // 3)
    assert all("page.check(" in cell.source for cell in cells if "check" in tags(cell))


def test_no_cell_needs_a_name_that_only_a_solution_defines(cells):
    known, solved = set(), set()
    for cell in code(cells):
        if "solution" in tags(cell):
            solved |= bound(cell.source)
            continue
        known |= bound(cell.source)
        nodes = list(ast.walk(ast.parse(cell.source)))
        local = {n.arg for n in nodes if isinstance(n, ast.arg)}
        local |= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        assert not {n.id for n in nodes if isinstance(n, ast.Name)} & (solved - known - local)
