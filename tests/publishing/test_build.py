import json
import sys

import nbformat
import pytest
from bs4 import BeautifulSoup

from salmonlib.core.cache import Cache
from salmonlib.publishing.build import build
from salmonlib.publishing.errors import BuildError

pytestmark = pytest.mark.book

UNAVAILABLE = """
from salmonlib.core.errors import UnavailableError
raise UnavailableError("Could not get a_b_c.csv. Run `salmonlib fetch gdsc` first.")
"""


@pytest.fixture
def run(study, tmp_path):
    def run(chapters, study=study, html=False, strict=False, **settings):
        done = build(study, tmp_path / "out", settings, chapters.split(), html, strict)
        return {each.name: each.status for each in done}

    return run


def test_the_output_folder(stand_in, run, tmp_path, snapshot, monkeypatch):
    # A user's own `python3` kernel, and a module in their folder, must not get in the way.
    spec = tmp_path / "jupyter" / "kernels" / "python3" / "kernel.json"
    spec.parent.mkdir(parents=True)
    spec.write_text(json.dumps({"argv": ["no-such-python"], "display_name": "x", "language": "python"}))
    (tmp_path / "pydantic.py").write_text("raise SystemError")
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))
    monkeypatch.chdir(tmp_path)
    stand_in(
        "training",
        r'save("scores.csv", "model,folds\nsalmon,%d\n" % parameters.folds); save("model/model.json", "{}")',
        'import sys; save("python.txt", sys.executable)',
    )
    stand_in(
        "comparisons", r'save("scores.more.csv", "extra,model\nNA,007\n"); save("lone.more.csv", "a\n1\n")'
    )
    run("comparisons training", folds="3")

    files = snapshot(tmp_path / "out")
    assert {*files} == {
        *("notebooks/training.ipynb", "notebooks/comparisons.ipynb", "model/model.json", "provenance.json"),
        *("results/scores.csv", "results/lone.csv", "results/python.txt", "results/methods.txt"),
        "manuscript.docx",
    }
    assert files["results/scores.csv"] == b"model,folds,extra\nsalmon,3,\n007,,NA\n"
    assert files["results/python.txt"].decode() == sys.executable
    notebook = nbformat.reads(files["notebooks/training.ipynb"].decode(), 4)
    assert notebook.cells[2].source.splitlines()[2:] == ["folds = 3"]
    provenance = json.loads(files["provenance.json"])
    assert provenance["parameters"]["folds"] == 3
    assert [len(each) for each in provenance["inputs"].values()] == [64] * 3
    assert provenance["versions"]["torch"].startswith("2.")
    assert provenance["chapters"]["training"]["seconds"] > 0


def test_only_what_a_change_touches_is_run_again(stand_in, run, tmp_path, write_study, make_cohort):
    sets = tmp_path / "mine.gmt"
    sets.write_text("a\t\tg1\tg2\n")
    stand_in("training", 'save("folds.txt", parameters.folds)', declared=["folds"])
    stand_in("enrichment", 'save("sets.txt", parameters.gene_sets)', declared=["gene_sets", "min_set_size"])
    both = "training enrichment"
    assert run(both) == {"training": "run", "enrichment": "run"}
    assert run(both, trees="30", n_jobs="1") == {"training": "cached", "enrichment": "cached"}
    assert "trees = 30" in (tmp_path / "out" / "notebooks" / "training.ipynb").read_text()
    settings = {"gene_sets": str(sets), "min_set_size": "2"}
    assert run(both, **settings) == {"training": "cached", "enrichment": "run"}
    assert (tmp_path / "out" / "results" / "folds.txt").read_text() == "5"
    assert run("enrichment", **settings) == {"enrichment": "cached"}
    sets.write_text("a\t\tg1\tg3\n")
    assert run("enrichment", **settings) == {"enrichment": "run"}
    assert run("training", study=write_study(tmp_path / "other", make_cohort(seed=1))) == {"training": "run"}
    for entry in Cache().folder.glob("chapter-training-*"):
        entry.write_bytes(entry.read_bytes()[:-20])
    assert run("training") == {"training": "run"}


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (
            "rate = 1 / 0",
            r"Chapter modules failed in cell 5: ZeroDivisionError: division by zero\n +rate = 1 / 0",
        ),
        ("resolve({'folds': 0})", "Chapter modules failed: Parameter folds cannot be 0"),
        ("os._exit(3)", "Chapter modules failed: its kernel died"),
    ],
    ids=["a bug", "bad input", "a crash"],
)
def test_a_failure_names_the_chapter_and_keeps_the_last_build(
    stand_in, run, tmp_path, snapshot, cell, message
):
    stand_in("modules", 'save("a.csv", 1)')
    run("modules")
    before = snapshot(tmp_path / "out")
    stand_in("modules", 'save("a.csv", 2)', cell)
    with pytest.raises(BuildError, match=message):
        run("modules")
    assert snapshot(tmp_path / "out") == before


def test_an_unreachable_download_becomes_a_page_unless_strict(stand_in, run, tmp_path):
    stand_in("drug-response", 'save("half.csv", 1)', UNAVAILABLE)
    assert run("drug-response", html=True) == {"drug-response": "not run"}
    page = BeautifulSoup((tmp_path / "out" / "html" / "drug-response.html").read_bytes(), "html.parser").text
    assert all(
        text in page for text in ("Not run", "not run", "a_b_c.csv", "salmonlib fetch gdsc", "What of drug")
    )
    assert [path.name for path in (tmp_path / "out" / "results").iterdir()] == ["methods.txt"]
    with pytest.raises(BuildError, match=r"drug-response lacks a download.*salmonlib fetch gdsc"):
        run("drug-response", strict=True)


def test_a_chapter_that_went_on_without_a_download_is_not_cached(stand_in, run):
    stand_in("prediction", f"try:\n    exec({UNAVAILABLE!r})\nexcept RuntimeError:\n    pass")
    assert run("prediction") == {"prediction": "partly run"}
    with pytest.raises(BuildError, match="lacks a download"):
        run("prediction", strict=True)


def test_a_missing_prior_is_on_the_pages_and_in_the_provenance(stand_in, run, tmp_path, monkeypatch):
    monkeypatch.setenv("SALMONLIB_MIRROR", str(tmp_path))
    stand_in(
        "training",
        "import salmonlib as sl\nfrom salmonlib.models.salmon.prior import pan_cancer_prior\n"
        "prior = pan_cancer_prior(sl.load_cohort(study), ['mrna'])",
    )
    assert run("training", "tcga-brca", html=True) == {"training": "partly run"}
    for name in ("index", "training"):
        page = BeautifulSoup((tmp_path / "out" / "html" / f"{name}.html").read_bytes(), "html.parser").text
        assert "without the pan-cancer prior" in page and "salmonlib fetch oncolnc" in page
    recorded = json.loads((tmp_path / "out" / "provenance.json").read_bytes())["prior"]
    assert not recorded["used"] and "oncolnc" in recorded["reason"]
    with pytest.raises(BuildError, match="without the pan-cancer prior"):
        run("training", "tcga-brca", strict=True)
