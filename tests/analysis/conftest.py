import atexit
import sys
from types import SimpleNamespace

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest
import sklearn
from IPython.core.interactiveshell import InteractiveShell
from IPython.display import display
from IPython.utils.capture import capture_output
from traitlets.config import Config

import salmonlib as sl
from salmonlib.core.parallel import use_workers
from salmonlib.core.paths import asset
from salmonlib.publishing.job import assignments, tags


@pytest.fixture
def shell(monkeypatch, tmp_path):
    """An IPython shell in this process. What a chapter's set-up changes is put back afterwards."""
    monkeypatch.setenv("SALMONLIB_RESULTS", str(tmp_path / "results"))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    plt.close("all")  # A figure that another test left open would be shown after the first cell.
    with np.printoptions(), sklearn.config_context():
        shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
        yield shell
    atexit.unregister(shell.atexit_operations)  # It would keep every chapter's variables until the last test.
    InteractiveShell.clear_instance()
    sl.use_cache(False)
    use_workers(-1, None)
    plt.close("all")


@pytest.fixture
def run_cells(shell, tmp_path):
    """Run cells of code. Returns their `variables`, `outputs`, the `text` shown, and the folder of `results`."""

    def run(*cells):
        with capture_output() as captured:
            for cell in cells:
                shell.run_cell(cell, store_history=True).raise_error()
                for number in plt.get_fignums():
                    display(plt.figure(number))
        shown = [each.data.get("text/markdown", each.data.get("text/plain", "")) for each in captured.outputs]
        text = "\n".join([*shown, captured.stdout]).replace("\\", "")
        return SimpleNamespace(
            variables=shell.user_ns, outputs=captured.outputs, text=text, results=tmp_path / "results"
        )

    return run


@pytest.fixture
def run_chapter(run_cells, monkeypatch):
    """Run a chapter under the quick preset, as `run_cells` does, and check that its solutions pass.

    `cohort` is what `sl.load_cohort(study)` gives. `then` maps a piece of a cell's code to a cell to run after it.
    """

    # Each figure is drawn, as a PNG. The tests of `Page` and of the built book cover its SVG and its PDF.
    monkeypatch.setattr("salmonlib.analysis.page.save_as_laid_out", lambda figure, path, **_: path.touch())

    def run(name, cohort=None, then=(), **parameters):
        if cohort is not None:
            load = sl.load_cohort
            replaced = lambda source="tcga-brca": cohort if source == "tcga-brca" else load(source)  # noqa: E731
            monkeypatch.setitem(vars(sl), "load_cohort", replaced)
        then, cells = dict(then), []
        for cell in nbformat.read(asset("notebooks", f"{name}.ipynb"), 4).cells:
            if cell.cell_type == "code":
                cells.append(cell.source)
                if "parameters" in tags(cell):
                    cells.append("# Parameters\n" + assignments({"preset": "quick"} | parameters))
                cells += [then.pop(piece) for piece in list(then) if piece in cell.source]
        assert not then, f"No cell holds {list(then)}."
        done = run_cells(*cells)
        assert "Not yet" not in done.text
        return done

    return run


@pytest.fixture(scope="session")
def confounded(make_cohort):
    """The batch shifts fifteen genes and multiplies the hazard. Nothing else in the layer matters."""
    cohort, second = make_cohort(200, effect=0), np.arange(200) % 2
    return cohort.replace(
        layers={"mrna": cohort.layers["mrna"].iloc[:, :15].add(12 * second, axis=0)},
        clinical=None,
        time=cohort.time / (1 + 19 * second),
        annotations=pd.DataFrame({"batch": second.astype(str)}, cohort.patients),
    )
