import os
import re
import secrets
import socket
import subprocess
import sys
import time
from urllib.parse import unquote

import nbformat
import pytest
from playwright.sync_api import expect

from salmonlib.analysis.contents import CHAPTERS
from salmonlib.core.paths import asset
from salmonlib.publishing.job import Job, tags
from salmonlib.publishing.output import write
from salmonlib.publishing.workshop import START, write_workshop

SLOW = 240_000  # milliseconds
#: As in a student's JupyterLab, a chapter then writes no files.
OUTSIDE_A_BUILD = '__import__("os").environ.pop("SALMONLIB_RESULTS");'


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    write_workshop(folder := tmp_path_factory.mktemp("class"))
    return folder


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_copy_has_the_exercises_and_no_solution(folder, name):
    source, copy = nbformat.reads(CHAPTERS[name].source(), 4), nbformat.read(folder / f"{name}.ipynb", 4)
    nbformat.validate(copy)
    assert [tags(c) for c in copy.cells] == [tags(c) for c in source.cells if "solution" not in tags(c)]
    text = "\n".join(cell.source for cell in copy.cells)
    assert '\npreset = "quick"' in text
    assert "(cite:" not in text and "(term:" not in text
    assert f"({name}.ipynb)" in (folder / START).read_text(encoding="utf-8")


def test_a_glossary_link_names_a_cell_of_the_glossary(folder):
    entries = {cell.source.splitlines()[0] for cell in nbformat.read(folder / "glossary.ipynb", 4).cells}
    anchors = {entry.removeprefix("## ").replace(" ", "-") for entry in entries}
    for name in CHAPTERS:
        terms = sum(
            cell.source.count("(term:")
            for cell in nbformat.reads(CHAPTERS[name].source(), 4).cells
            if "solution" not in tags(cell)
        )
        linked = re.findall(
            r"\(glossary\.ipynb#([^)]+)\)", (folder / f"{name}.ipynb").read_text(encoding="utf-8")
        )
        assert len(linked) == terms
        assert {*map(unquote, linked)} <= anchors


def test_the_data_are_beside_the_notebooks(folder):
    name = "tcga-brca-clinical.csv"
    assert (folder / "data" / name).read_bytes() == asset("data", name).read_bytes()


@pytest.mark.book
def test_the_copies_run_unsolved(folder, book, kernels, blank_figures):
    shown = {}
    for name in ("primer", START[:-6], *(path.stem for path in book.glob("notebooks/*.ipynb"))):
        notebook = nbformat.read(folder / f"{name}.ipynb", 4)
        exercises = sum("check" in tags(cell) for cell in notebook.cells)
        notebook.cells.insert(0, nbformat.v4.new_code_cell(blank_figures + OUTSIDE_A_BUILD))
        done = kernels.run(Job(name, nbformat.writes(notebook), "tcga-brca", {}, {}, "", str(folder)), 1)
        assert done.ran
        assert [result for result, _ in done.marked("check")] == ["open"] * exercises
        shown[name] = nbformat.writes(done.notebook)
    assert any("scored 767 patients" in text for text in shown.values())


@pytest.fixture
def lab(folder, tmp_path):
    """Start a JupyterLab of our own on loopback, with none of the user's settings."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    token = secrets.token_hex()
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}", "--port-retries=0"]
    options += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    environment = os.environ | dict.fromkeys(homes, str(tmp_path)) | {"JUPYTER_TOKEN": token}
    # JupyterLab would otherwise draw only the cells in view.
    settings = tmp_path / "lab/user-settings/@jupyterlab/notebook-extension/tracker.jupyterlab-settings"
    write(settings, '{"windowingMode": "none"}')
    environment.pop("MPLBACKEND", None)
    with subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options], cwd=folder, env=environment
    ) as server:
        try:
            while not list(tmp_path.glob("jpserver-*.json")):
                assert server.poll() is None
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/lab/tree/{{}}?token={token}"
        finally:
            server.terminate()


def type_after(page, piece, text):
    """Add lines to the end of the first cell that holds this piece of code."""
    page.locator(".jp-CodeCell .cm-content", has_text=piece).first.click()
    page.keyboard.press("ControlOrMeta+End")
    page.keyboard.insert_text(f"\n{text}")


def run_all(page):
    """Run all the cells, and return the answer and the figures."""
    page.get_by_text("| Idle").wait_for(timeout=SLOW)
    page.locator(".lm-MenuBar-itemLabel").get_by_text("Run", exact=True).click()
    page.locator(".lm-Menu-itemLabel").get_by_text("Run All Cells", exact=True).click()
    page.get_by_text("| Busy").wait_for()
    page.locator(".jp-InputPrompt", has_text="*").last.wait_for(state="detached", timeout=SLOW)
    outputs = page.locator(".jp-OutputArea-output")
    expect(outputs.filter(has_text="Not attempted yet")).to_have_count(2, timeout=SLOW)
    assert page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0
    figures = {image.get_attribute("src") for image in outputs.locator("img").all()}
    return outputs.filter(has_text=re.compile("In this run")).text_content(), figures


@pytest.mark.book
def test_in_jupyterlab_everything_follows_a_parameter_a_subset_and_a_model(lab, browser):
    page = browser.new_page()
    page.goto(lab.format("training.ipynb"))
    page.get_by_text("| Idle").wait_for(timeout=SLOW)
    answer, figures = run_all(page)
    assert "SALMON ranks" in answer and "within 60 months" in answer and len(figures) == 7
    assert not page.locator(".cm-content", has_text="alt=").count()  # Findings' code is collapsed.

    type_after(page, "preset =", "horizon = 36")
    type_after(page, "sl.load_cohort(", "cohort = cohort.subset(cohort.patients[:500])\ncohort")
    type_after(page, "model = sl.Salmon(", "class Mine(sl.ClinicalCox): pass\nmodel = Mine(ridge=50)")
    answer, changed = run_all(page)
    assert "Mine ranks" in answer and "within 36 months" in answer
    assert len(changed) == 4 and not changed & figures
    expect(page.get_by_text("500 patients")).to_have_count(1)
    page.close()


@pytest.mark.book
def test_a_glossary_link_lands_on_its_entry_in_jupyterlab(lab, browser):
    page = browser.new_page()
    page.goto(lab.format("training.ipynb"))
    page.get_by_role("link", name="shrinkage", exact=True).click(timeout=SLOW)
    expect(page.locator("h2", has_text="Shrinkage")).to_be_in_viewport(timeout=SLOW)
    page.close()
