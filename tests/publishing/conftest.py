import json
import os
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import nbformat
import pandas as pd
import pytest
import yaml
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import sync_playwright

from salmonlib.analysis import contents as chapters
from salmonlib.publishing.kernel import Kernels

ROOT = Path(__file__).parents[2]
KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
#: Far cheaper to start than a real chapter, whose set-up imports pandas and matplotlib.
LIGHT = """
import os, pathlib, time
from salmonlib.data.study.parameters import Parameters, resolve
parameters = resolve({name: value for name, value in globals().items() if name in Parameters.model_fields})
def save(name, text):
    path = pathlib.Path(os.environ["SALMONLIB_RESULTS"], name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(str(text))
"""


def lacking(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def write_notebook(folder, name, *cells, setup=LIGHT, declared=()):
    """Write a stand-in for a chapter. A cell is code, or a node."""
    start = [
        new_markdown_cell(f"# About {name}\n\n**What of {name}?**\n\nReading time: about 1 minute."),
        new_code_cell(
            "\n".join(['study = "tcga-brca"', *(f"{n} = None" for n in ("preset", "seed", *declared))]),
            metadata={"tags": ["parameters"]},
        ),
        new_code_cell(setup, metadata={"tags": ["setup"]}),
    ]
    rest = [new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    nbformat.write(new_notebook(cells=start + rest, metadata=KERNEL), folder / f"{name}.ipynb")


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Return a function that writes a stand-in notebook, which builds then take for the real chapter."""
    folder = tmp_path / "stand-ins"
    folder.mkdir()
    monkeypatch.setattr(chapters, "NOTEBOOKS", folder)
    monkeypatch.setenv("SALMONLIB_CACHE", str(tmp_path / "cache"))
    return lambda name, *cells, **options: write_notebook(folder, name, *cells, **options)


@pytest.fixture(scope="session")
def write_study():
    def write(folder, cohort, title="A small study", rename=str, **parameters):
        folder.mkdir(exist_ok=True)
        outcome = pd.DataFrame({"os_months": cohort.time, "died": cohort.event.astype(int)})
        cohort.clinical.rename(columns=rename).join(outcome).to_csv(folder / "clinical.csv")
        for name, table in cohort.layers.items():
            table.round(3).rename(columns=rename).to_csv(folder / f"{name}.csv")
        clinical = {"path": "clinical.csv", "id": "patient", "time": "os_months", "time_unit": "months"}
        clinical |= {"event": "died", "covariates": [rename(name) for name in cohort.clinical]}
        layers = {name: {"path": f"{name}.csv"} for name in cohort.layers}
        content = {
            "title": title,
            "cohort": {"clinical": clinical, "layers": layers},
            "parameters": parameters,
        }
        (folder / "study.yml").write_text(yaml.safe_dump(content), encoding="utf-8")
        return folder / "study.yml"

    return write


@pytest.fixture(scope="session")
def study(tmp_path_factory, write_study, cohort):
    return write_study(tmp_path_factory.mktemp("study"), cohort)


@pytest.fixture(scope="session")
def snapshot():
    """Return a function that reads every file of an output folder, apart from its hidden state."""

    def read(folder):
        files = {p.relative_to(folder).as_posix(): p for p in folder.rglob("*") if p.is_file()}
        return {name: path.read_bytes() for name, path in files.items() if not name.startswith(".salmonlib")}

    return read


@pytest.fixture(scope="session")
def book(tmp_path_factory, private_cache):
    """The whole book under the quick preset: the one that SALMONLIB_BOOK names, or else a new one."""
    if named := os.environ.get("SALMONLIB_BOOK"):
        folder = ROOT / named
    else:
        folder = tmp_path_factory.mktemp("book")
        command = [sys.executable, "-m", "salmonlib", "build", "-p", "preset=quick", "--out", folder]
        subprocess.run(command, check=True)
    statuses = json.loads((folder / "provenance.json").read_bytes())["chapters"]
    if os.environ.get("CI"):
        assert {
            name: each["status"] in ("run", "cached") for name, each in statuses.items()
        } == dict.fromkeys(chapters.CHAPTERS, True)
    return folder


@pytest.fixture(scope="session")
def blank_figures():
    """Code after which a kernel makes and shows each figure, but spares its pixels. The build has drawn those."""
    return """
def _blank_figures():
    import IPython.display, matplotlib.pyplot as plt, salmonlib.analysis.display as ours
    plt.close(plt.figure())
    plt.uninstall_repl_displayhook()
    ours.png = lambda drawn: plt.close(drawn.get_figure(root=True)) or b"blank"
    show = lambda figure: IPython.display.display({"image/png": ours.png(figure)}, raw=True)
    get_ipython().display_formatter.ipython_display_formatter.for_type(plt.Figure, show)
_blank_figures()
"""


@pytest.fixture(scope="module")
def kernels():
    with closing(Kernels()) as kernels:
        yield kernels


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        names = (
            "chromium-headless-shell",
            "chromium",
            playwright.chromium.executable_path,
        )  # The quickest first.
        if not (executable := next(filter(None, map(shutil.which, names)), None)):
            lacking("Chromium: put it on the PATH, or run `playwright install chromium`")
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture(scope="session")
def axe():
    path = Path(os.environ.get("SALMONLIB_AXE") or ROOT / "_build/axe/node_modules/axe-core/axe.min.js")
    if not path.exists():
        lacking("axe-core: run `npm install --prefix _build/axe axe-core`")
    return path.read_text(encoding="utf-8")
