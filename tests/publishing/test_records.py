"""What a build records of how it was made names no folder of the machine."""

import json

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from salmonlib.core.cache import installed_version
from salmonlib.core.errors import InputError
from salmonlib.publishing import build as building
from salmonlib.publishing import provenance
from salmonlib.publishing import sweep as sweeping
from salmonlib.publishing.job import Executed, inject

SCORES = "model,inputs,repeat,fold,concordance\n" + "".join(
    f"{model},all,0,{fold},0.6{fold}\n" for model in ("salmon", "clinical") for fold in range(3)
)


@pytest.fixture
def private(tmp_path, write_study, cohort, monkeypatch):
    """A study beside two GMT files and a screen. Its chapters start no kernel, and each leaves a warning."""
    folder = tmp_path / "private"
    write_study(folder, cohort, pathway_sets=["a.gmt"], screen="lines")
    (folder / "lines").mkdir()
    for name in ("a.gmt", "b.gmt"):
        (folder / name).write_text("set\t\tg1\tg2\n")

    def run_jobs(jobs, *_):
        for job in jobs:
            warning = new_output("stream", name="stderr", text=f"{folder / 'lib.py'}:3: UserWarning: a/b\n")
            notebook = new_notebook(cells=[new_code_cell("", outputs=[warning])])
            inject(notebook, {"study": job.study} | job.given)
            yield Executed(job.name, notebook, 1, {"scores.csv": SCORES.encode()})

    for module in (building, sweeping):
        monkeypatch.setattr(module, "run_jobs", lambda *arguments: list(run_jobs(*arguments)))
    return folder


def test_neither_a_build_nor_a_sweep_names_a_folder(private, tmp_path, snapshot, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    sets, out = [str(private / "a.gmt"), "~/private/b.gmt"], tmp_path / "out"
    building.build(private / "study.yml", out / "book", {"gene_sets": sets}, ["cohort"], html=False)
    sweeping.sweep(private / "study.yml", out / "sweep", {"gene_sets": sets}, html=False)
    files = snapshot(out)
    assert [name for name, content in files.items() if b"private" in content] == []
    parameters = json.loads(files["book/provenance.json"])["parameters"]
    assert (parameters["gene_sets"], parameters["screen"]) == (["a.gmt", "b.gmt"], "lines")
    assert b"lib.py:3: UserWarning: a/b" in files["book/notebooks/cohort.ipynb"]


def test_a_notebook_built_in_the_study_s_folder_still_finds_its_files(private, monkeypatch):
    monkeypatch.chdir(private)
    building.build("study.yml", private / "book", {"gene_sets": "hallmark,b.gmt"}, ["cohort"], html=False)
    assert nbformat.read(private / "book" / "notebooks" / "cohort.ipynb", 4).cells[1].source.splitlines() == [
        "# Parameters",
        "study = '../../study.yml'",
        "gene_sets = ['hallmark', '../../b.gmt']",
    ]


def test_an_optional_library_that_is_absent_has_no_version(private, monkeypatch):
    def installed(name):
        return installed_version("not-installed" if name == "scikit-survival" else name)

    monkeypatch.setattr(provenance, "installed_version", installed)
    building.build(private / "study.yml", private / "book", chapters=["cohort"], html=False)
    assert (
        json.loads((private / "book" / "provenance.json").read_bytes())["versions"]["scikit-survival"] is None
    )


@pytest.mark.parametrize("command", [building.build, sweeping.sweep])
def test_a_study_without_layers_is_refused_before_any_chapter(private, write_study, cohort, command):
    study = write_study(private, cohort.replace(layers={}))
    with pytest.raises(InputError, match="layer"):
        command(study, private / "out", {"rivals": ["ridge"]}, html=False)
    assert not (private / "out").exists()
