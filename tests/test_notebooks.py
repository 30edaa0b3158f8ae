"""Every chapter keeps to the template. These tests read the notebooks and run none."""

import ast
import dis
import pkgutil
import re

import nbformat
import pytest
import yaml

import salmonlib as sl
from salmonlib.analysis import chapters
from salmonlib.analysis.contents import CHAPTERS, NOTEBOOKS
from salmonlib.core.paths import asset
from salmonlib.data.study.parameters import Parameters
from salmonlib.publishing.job import tags

TAGS = {"parameters", "setup", "finding", "lesson", "exercise", "solution", "check"}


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


def read(source):
    return {node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)}


def library_calls(cells):
    return set(re.findall(r"\bsl\.(?:plot\.)?\w+", "\n".join(cell.source for cell in code(cells))))


def test_the_folder_and_the_contents_agree():
    assert {path.stem for path in NOTEBOOKS.glob("*.ipynb")} == {*CHAPTERS}
    toc = yaml.safe_load(asset("book", "_toc.yml").read_bytes())
    listed = [entry["file"] for part in toc["parts"] for entry in part["chapters"]]
    assert all(asset("docs", f"{n[7:]}.md").exists() for n in listed if n.startswith("manual/"))
    assert {name for chapter in CHAPTERS.values() for name in chapter.after} <= {*CHAPTERS}
    modules = {module.name for module in pkgutil.iter_modules(chapters.__path__)}
    assert modules <= {name.replace("-", "_") for name in CHAPTERS}


def test_the_opening_and_the_ending(cells):
    opening = r"# [^\n]+\n\n\*\*[^*]+\?\*\*\n\n.*You will learn.*\n- .+\n\nReading time: about \d+ minutes\."
    assert re.match(opening, cells[0].source, re.DOTALL)
    assert [tags(cell) for cell in code(cells)[:3]] == [{"parameters"}, {"setup"}, set()]
    assert "page = open_chapter()" in code(cells)[1].source
    assert "page.answer(" in [cell for cell in cells if "finding" in tags(cell)][-1].source
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    assert re.findall(r"^## (.+)", prose, re.MULTILINE)[-2:] == ["What to take away", "Exercises"]
    assert not re.search(r"```\{|:::|\{[a-z:]+\}`", prose), "JupyterLab cannot show MyST"


def test_outputs_are_stripped_and_hidden_code_is_collapsed(cells):
    assert [(cell.outputs, cell.execution_count) for cell in code(cells)] == [([], None)] * len(code(cells))
    for cell in cells:
        assert cell.metadata.keys() <= {"tags", "jupyter"} and tags(cell) <= TAGS
        assert cell.metadata.get("jupyter") == (
            {"source_hidden": True} if tags(cell) & {"finding", "check"} else None
        )


def test_the_parameters_cell_declares_what_the_chapter_uses(cells):
    source = code(cells)[0].source
    values = {line.targets[0].id: ast.literal_eval(line.value) for line in ast.parse(source).body}
    assert values.pop("study") == "tcga-brca"
    assert values.keys() >= {"preset"} and set(values.values()) == {None}
    comments = " ".join(re.findall(r"# (.*)", source))
    assert all(Parameters.model_fields[parameter].description in comments for parameter in values)
    assert "Default:" not in comments, "The preset may override a default."
    assert values.keys() - {"preset"} <= {name for cell in code(cells)[1:] for name in read(cell.source)}


def test_no_other_cell_assigns_one_of_the_chapter_s_parameters(cells):
    parameters, *others = code(cells)
    assert not bound(parameters.source) & {name for cell in others for name in bound(cell.source)}


def test_what_a_student_sees_uses_the_public_library_alone(cells):
    hidden = set()
    for cell in code(cells):
        if tags(cell) & {"setup", "finding", "check"}:
            hidden |= bound(cell.source)
        else:
            hidden -= bound(cell.source)
            assert not read(cell.source) & hidden, cell.source
            assert not re.search(r"salmonlib\.|from salmonlib|\w\._[a-z]", re.sub(r"#.*", "", cell.source))
    public = {f"sl.{name}" for name in sl.__all__} | {f"sl.plot.{name}" for name in sl.plot.__all__}
    assert library_calls(cells) <= public


def test_a_finding_fits_and_loads_nothing(cells):
    for cell in cells:
        if "finding" in tags(cell):
            assert not re.search(r"\.fit\(|cross_validate\(|sl\.load_|sl\.plot\.", cell.source)


def test_an_exercise_needs_only_calls_that_its_chapter_shows(cells):
    solutions = [cell for cell in cells if "solution" in tags(cell)]
    assert library_calls(solutions) <= library_calls(cell for cell in cells if tags(cell) <= {"exercise"})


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
