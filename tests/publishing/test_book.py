"""The whole book, as files."""

import json
import os
import re
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from PIL import Image

import salmonlib
from salmonlib.analysis.contents import CHAPTERS
from salmonlib.core.paths import PACKAGE, cache_folder
from salmonlib.data.registry import registry
from salmonlib.data.study.parameters import Parameters
from salmonlib.publishing.job import Executed, tags

pytestmark = pytest.mark.book


@pytest.fixture(scope="module")
def executed(book):
    return [Executed(path.stem, nbformat.read(path, 4), 0) for path in sorted(book.glob("notebooks/*.ipynb"))]


@pytest.fixture(scope="module")
def pages(book):
    paths = [path.resolve() for path in book.glob("html/**/*.html") if "_static" not in path.parts]
    return {path: BeautifulSoup(path.read_bytes(), "html.parser") for path in paths}


@pytest.fixture(scope="module")
def article(book, pages):
    return lambda name: pages[(book / "html" / f"{name}.html").resolve()].article


def test_the_promised_files(book, article):
    for chapter in json.loads((book / "provenance.json").read_bytes())["chapters"]:
        assert article(chapter).h1
    for name in ("predictions.csv", "modules.gmt", "eigengenes.csv", "importance.csv", "enrichment.csv"):
        assert (book / "results" / name).stat().st_size > 100
    scores = pd.read_csv(book / "results" / "scores.csv")
    assert {"salmon", "clinical"} < {*scores["model"]}
    assert not scores.duplicated(["model", "inputs", "repeat", "fold"]).any()
    assert isinstance(salmonlib.load_model(book / "model"), salmonlib.Salmon)


def test_every_solution_passes_its_check(executed):
    for done in executed:
        checks = sum("check" in tags(cell) for cell in done.notebook.cells)
        assert [result for result, _ in done.marked("check")] == ["passed"] * checks, done.name
    assert sum(len([*done.marked("check")]) for done in executed) >= 20


def test_no_cell_warns(executed):
    outputs = [(d.name, o) for d in executed for cell in d.notebook.cells for o in cell.get("outputs", ())]
    assert len(outputs) > 100
    assert not [(name, o) for name, o in outputs if o.get("name") == "stderr" or o.output_type == "error"]
    assert not [name for name, o in outputs if "Warning:" in o.get("text", "")]


def test_no_path_of_this_machine_is_published(book):
    folders = {book.resolve(), PACKAGE.parent, Path(sys.prefix), cache_folder(), Path.home()}
    paths = re.compile(b"|".join(re.escape(str(folder).encode()) + rb"[/\\]\w" for folder in folders))
    assert not [path for path in book.glob("html/**/*") if path.is_file() and paths.search(path.read_bytes())]


def test_every_figure_has_alt_text_a_caption_and_a_vector_file(book, executed, article):
    for done in executed:
        outputs = [output for cell in done.notebook.cells for output in cell.get("outputs", ())]
        figures = article(done.name).select("figure")
        assert len(figures) == sum("image/png" in output.get("data", ()) for output in outputs) > 0, done.name
        assert all(len(each.img["alt"]) > 20 and len(each.figcaption.text) > 20 for each in figures), (
            done.name
        )
        assert "alt=" not in article(done.name).text
        names = [name for name, _ in done.marked("caption")]
        assert len({*names}) == len(names)
        for name in names:
            assert (book / "results" / "figures" / f"{name}.svg").exists()
            assert (book / "results" / "figures" / f"{name}.pdf").read_bytes().startswith(b"%PDF")


def test_only_the_tables_that_pages_show_can_be_downloaded(book, executed):
    shown = {name for done in executed for name, _ in done.marked("download")} - {"modules.gmt"}
    downloads = list(book.glob("html/**/*.csv"))
    assert {path.name for path in downloads} == shown != set()
    assert not [path.name for path in downloads if "patient" in pd.read_csv(path, nrows=1)]


def test_a_file_that_a_page_names_downloads_unless_it_lists_patients(executed, article):
    named = {each for done in executed for each in re.findall(r"results/[\w./-]*\w", article(done.name).text)}
    assert named <= {"results/dropped.csv", "results/drug-rankings.csv"}


def test_each_notebook_downloads_without_outputs(book, executed, article):
    for done in executed:
        notebook = nbformat.read(
            book / "html" / article(done.name).select_one("a[href$='.ipynb']")["href"], 4
        )
        nbformat.validate(notebook)
        code = [cell for cell in notebook.cells if cell.cell_type == "code"]
        assert [cell.source for cell in code] == [
            c.source for c in done.notebook.cells if c.cell_type == "code"
        ]
        assert not any(cell.outputs for cell in code)


def test_a_module_has_one_name_which_leads_to_its_card(book, executed, article):
    modules, mentions = pd.read_csv(book / "results" / "modules.csv", index_col="module"), 0
    for name in ("index", *(done.name for done in executed if not CHAPTERS[done.name].opt_in)):
        for text in article(name).find_all(
            string=re.compile(r"module_\d|(rna|methylation) (module )?\d+\b(?!,\d)")
        ):
            assert text.parent.get("href") == f"module/{text.replace(' ', '-')}.html", (name, text)
            mentions += 1
    assert mentions > 3 * len(modules)
    assert not modules["label"].str.contains("…|HCMV").any()
    assert not [
        path.name for path in book.glob("results/*.*") if re.search(r"module_\d", path.read_text("utf-8"))
    ]


def test_no_heading_is_a_raw_column_name(executed, article):
    headings = {each.text for done in executed for each in article(done.name).select("thead th")}
    assert "95% interval" in headings and not {each for each in headings if "_" in each}


def test_no_link_is_broken(pages):
    anchors = {path: {each["id"] for each in page.select("[id]")} for path, page in pages.items()}
    broken = []
    for path, page in pages.items():
        for element in page.select("[href], [src]"):
            address = urlsplit(element.get("href") or element.get("src") or "")
            if address.scheme in ("http", "https") and element.name == "a":
                continue
            target = (path.parent / unquote(address.path)).resolve() if address.path else path
            found = target.is_file() and (not address.fragment or address.fragment in anchors.get(target, ()))
            if address.scheme or not found:
                broken.append((path.name, address.geturl()))
    assert not broken


def test_no_markup_is_left_unrendered(pages):
    for path, page in pages.items():
        prose = "".join(
            t for t in page.select_one("article, main").strings if not t.find_parent(["pre", "code", "dt"])
        )
        if path.name == "api.html":  # There, these are the names of arguments.
            prose = re.sub(r"\*\*(settings|changes)\b", "", prose)
        assert not re.findall(r"\]\(\w+[:.]|\*\*\w|\{[a-z:]+\}`|```", prose), path.name


def test_the_front_page(executed, article, pages):
    front = article("index")
    questions = ["Is there a signal?", "How much does it help?", "Does it hold elsewhere?"]
    assert [each.text for each in front.select(".findings li strong")] == questions
    assert "Not tested" not in front.text or not os.environ.get("SALMONLIB_MIRROR")
    assert front.select_one(".admonition, h2, figure").text.split()[:2] == ["In", "short"]
    caveats = front.select_one(".caveats").text
    assert "101 deaths" in caveats and ("SCAN-B" in caveats or not os.environ.get("SALMONLIB_MIRROR"))
    assert "clinical model" in front.figure.img["alt"]
    assert len(front.select("figure")) == 1
    assert len(front.select(".chapter-list li")) >= len(executed)
    assert "quick preset is on" in front.text
    assert front.text.count("for research and teaching") == 1


def test_the_answer_comes_first_solutions_are_folded_and_findings_code_is_hidden(executed, article):
    for done in executed:
        page = article(done.name)
        assert len(page.select("details.solution")) == len([*done.marked("check")])
        assert not page.select("details[open]")
        assert "preset = 'quick'" in page.details.text
        assert not re.search(r"open_chapter|page\.(caption|answer|save|download|check)", page.text)
        assert page.select_one(".answer, details, h2, pre")["class"][0] == "answer"
        assert "names patients" not in page.text


def test_the_reference_pages_are_complete(article):
    assert {each.text for each in article("parameters").select("dt")} == {*Parameters.model_fields}
    names = {*salmonlib.__all__, "Salmon.fit", *(f"plot.{name}" for name in salmonlib.plot.__all__)}
    described = {each["id"].removeprefix("salmonlib.") for each in article("api").select("dt[id]")}
    assert names - described == {"plot", "RIVALS"}
    cited = set(re.findall(r"\b(?:[A-Z][a-z]+){2,}\b", article("api").text)) - {
        "DataFrame",
        "NaNs",
        "PlainRidge",
    }
    assert cited <= {name.rpartition(".")[2] for name in described}
    assert (
        "save" not in article("api").select_one("[id='salmonlib.SurvivalForest'] + dd").select("p")[-1].text
    )
    assert article("parameters").select_one("#parameter-gamma").text.count("0.7, or 0.4") == 1
    assert all(sha256 in article("data").text for sha256 in registry()["sha256"])


def test_no_figure_is_cut_off_at_its_edge(book):
    inked = {
        path.name: np.asarray(Image.open(path).convert("L")) < 200 for path in book.glob("html/_images/*.png")
    }
    assert len(inked) > 50
    assert not [name for name, ink in inked.items() if ink.sum() > ink[1:-1, 1:-1].sum()]
