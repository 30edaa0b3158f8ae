"""Where a chapter's parameters come from."""

import pytest

from salmonlib import InputError

CELL = 'study = "tcga-brca"\npreset = None\nseed = None\nrepeats = None\n'
SETUP = "from salmonlib.analysis.notebook import open_chapter\npage = open_chapter()"


def values(done, *names):
    return [done.variables[name] for name in names]


def test_the_cell_wins_over_the_study_file_and_that_over_the_preset(run_cells, tmp_path):
    study = tmp_path / "study.yml"
    study.write_text("cohort: tcga-brca\nparameters: {preset: quick, seed: 4, folds: 4, epochs: 7}")
    cell = f"{CELL}study = {str(study)!r}\nfolds = 3\nepochs = None"
    done = run_cells(cell, SETUP)
    assert values(done, "folds", "seed", "epochs", "repeats") == [3, 4, 7, 1]
    assert (
        "repeats = 1" in done.text and "study = 'study.yml'" in done.text and str(tmp_path) not in done.text
    )


@pytest.mark.parametrize("injected", ["seed = '8'", "seed = 8\nstudy = 'tcga-brca'"])
def test_papermill_s_cell_wins_over_the_cell(run_cells, injected):
    done = run_cells(CELL + "seed = 2\nfolds = 4", f"# Parameters\n{injected}", SETUP)
    assert values(done, "seed", "folds", "repeats") == [8, 4, 3]


@pytest.mark.parametrize(
    "cells", [[CELL + "gama = 0.5"], [CELL + "gama = None"], [CELL, "# Parameters\ngama = 0.5"]]
)
def test_a_name_that_is_no_parameter_is_refused(run_cells, cells):
    with pytest.raises(InputError, match="Did you mean 'gamma'"):
        run_cells(*cells, SETUP)


def test_a_corrected_name_is_forgotten(run_cells):
    assert values(run_cells(CELL + "gama = 0.5", CELL + "gamma = 0.5", SETUP), "gamma") == [0.5]


@pytest.mark.parametrize("again", [[CELL, SETUP], [SETUP]], ids=["run all", "the set-up alone"])
def test_a_student_s_variable_is_no_parameter(run_cells, again):
    done = run_cells(CELL, SETUP, "seed = 99\nsplit = 'mine'\ncomponents = [1.5]", *again)
    assert values(done, "seed", "split", "components") == [0, "mine", [1.5]]


def test_set_up_without_the_cell_says_what_to_run(run_cells):
    with pytest.raises(InputError, match="Run the `parameters` cell first"):
        run_cells(SETUP)
