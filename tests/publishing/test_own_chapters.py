import json

import nbformat
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_notebook

from salmonlib.analysis.contents import CHAPTERS
from salmonlib.core.errors import InputError
from salmonlib.publishing.build import build
from salmonlib.publishing.output import replacing, write
from salmonlib.publishing.own_chapters import copy_chapter, study_chapters


@pytest.fixture
def mine(tmp_path, write_study, cohort):
    return write_study(tmp_path / "mine", cohort, preset="quick", folds=3, epochs=10, components=4)


def add(study, name, *cells):
    notebook = new_notebook(cells=[new_code_cell(cell) for cell in cells])
    write(study.parent / "notebooks" / name, nbformat.writes(notebook))


def test_a_copy_is_set_to_the_study_and_is_never_replaced(mine):
    path = copy_chapter("leakage", mine)
    assert "study = '../study.yml'" in nbformat.read(path, 4).cells[1].source
    chapters = study_chapters(mine)
    assert (list(chapters), chapters["leakage"].own, chapters["leakage"].opt_in) == (
        list(CHAPTERS),
        path,
        False,
    )
    with pytest.raises(InputError, match="a copy already"):
        copy_chapter("leakage", mine)
    with pytest.raises(InputError, match="Did you mean 'training'"):
        copy_chapter("traning", mine)


def test_a_named_cohort_keeps_its_copies_in_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = copy_chapter("cohort", "scan-b")
    assert path == tmp_path.resolve() / "notebooks" / "cohort.ipynb" == study_chapters("scan-b")["cohort"].own
    assert "study = 'scan-b'" in nbformat.read(path, 4).cells[1].source


def test_what_a_build_wrote_beside_the_study_is_not_the_analyst_s(mine):
    with replacing(mine.parent, "build", print) as folder:
        write(folder / "notebooks" / "cohort.ipynb", "{}")
    add(mine, "cohort.edited-1.ipynb")
    assert study_chapters(mine) == CHAPTERS
    with pytest.raises(InputError, match="that a build executed"):
        copy_chapter("training", mine)


@pytest.mark.parametrize(
    ("names", "message"),
    [(["Index"], "another page"), (["a b", "a-b"], "another page"), (["broken"], "not a notebook")],
)
def test_a_notebook_that_cannot_be_a_chapter_is_named(mine, names, message):
    for name in names:
        write(mine.parent / "notebooks" / f"{name}.ipynb", "{")
    with pytest.raises(InputError, match=rf"(?=.*{names[-1]}\.ipynb).*{message}"):
        build(mine, mine.parent / "out")


@pytest.mark.book
def test_a_build_uses_an_edited_chapter_and_adds_a_new_one(mine, snapshot):
    path = copy_chapter("training", mine)
    subset = "sl.load_cohort(study)\\ncohort = cohort.subset(cohort.patients[:110])"
    path.write_text(
        path.read_text(encoding="utf-8").replace("sl.load_cohort(study)", subset), encoding="utf-8"
    )
    write(mine.parent / "notebooks" / "helper.py", "ANSWER = 4242")
    add(
        mine,
        "My idea (v2).ipynb",
        "import helper, salmonlib as sl\ncohort = sl.load_cohort(study)\nhelper.ANSWER",
        "sl.plot.kaplan_meier(sl.cross_validate(sl.ClinicalCox(), cohort))",
        *("cohort.clinical.head()", "cohort.time", "print(cohort.patients[3])"),
        "from salmonlib.analysis.page import Page\nPage().download(cohort.clinical.describe(), 'scores')",
    )
    out = mine.parent / "out"
    build(mine, out, chapters=["training", "my-idea-v2"], strict=True)

    assert len(pd.read_csv(out / "results" / "predictions.csv")) == 110
    assert "concordance" in pd.read_csv(out / "results" / "scores.csv")
    assert "age" in pd.read_csv(out / "results" / "my-idea-v2" / "scores.csv")
    page = BeautifulSoup((out / "html" / "my-idea-v2.html").read_bytes(), "html.parser")
    assert page.article.h1.text.startswith("My idea (v2)") and "Added for this study" in page.text
    assert "4242" in page.article.text and len(page.article.select("img")) == 1
    assert page.text.count("This output names patients") == 3
    assert not [name for name, content in snapshot(out / "html").items() if b"P0003" in content]
    front = BeautifulSoup((out / "html" / "index.html").read_bytes(), "html.parser")
    assert "As edited for this study" in front.select_one(".findings").text
    assert json.loads((out / "provenance.json").read_bytes())["chapters"]["training"]["notebook"]

    write(mine.parent / "notebooks" / "helper.py", "ANSWER = 434343")
    build(mine, out, chapters=["my-idea-v2"], html=False)
    assert "434343" in (out / "notebooks" / "my-idea-v2.ipynb").read_text(encoding="utf-8")
