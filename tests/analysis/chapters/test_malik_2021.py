"""The paper's figures, from the authors' own files."""

import numpy as np
import pytest

from salmonlib.analysis import malik_classes, malik_drugs
from salmonlib.analysis.chapters import malik_2021 as malik
from salmonlib.analysis.run import Run
from salmonlib.data.datasets.downloads import fetch
from salmonlib.data.datasets.malik import FOLLOW_UP, drug_session, survival_session
from salmonlib.data.tables.reader import read_table
from salmonlib.evaluation.malik import distance_to_segments


@pytest.fixture(scope="module")
def run(downloads):
    return Run(preset="quick", n_jobs=1, label_shuffles=2)


@pytest.fixture(scope="module")
def value(run):
    return malik.results(run).set_index(["protocol", "measure"])["value"]


def test_saved_outputs_give_the_published_figures(value):
    assert round(value["saved outputs", "mse"], 3) == 1.154
    assert round(value["saved outputs", "pooled_r"], 2) == 0.92
    table = malik_classes.saved_scores(survival_session())
    assert table["accuracy"].round(3).tolist() == [0.940, 0.935, 0.937, 0.981]


def test_their_protocol_scores_well_even_on_shuffled_labels_and_ours_does_not(value):
    assert value["SMOTE first", "accuracy"] >= 0.94
    assert value["SMOTE first, labels shuffled", "auc"] > 0.85
    assert value["SMOTE inside, labels shuffled", "auc"] == pytest.approx(0.5, abs=0.12)


def test_the_drugs_mean_has_a_high_pooled_r_and_training_lines_flatter(value):
    assert value["drug's mean", "pooled_r"] == pytest.approx(0.858, abs=0.01)
    assert value[malik_drugs.SHUFFLED, "median_r"] > value["network", "median_r"] + 0.4


def test_the_files_are_as_the_chapter_describes_them(downloads):
    survival, response = survival_session(), drug_session()
    assert "218 lie exactly on a line between two of those 48" in malik_classes.describe(survival)
    assert survival.inputs[FOLLOW_UP].agg(["min", "max"]).tolist() == [21, 5176]
    assert (response.inputs.shape, response.best_epoch) == ((42, 72), 0)
    sheet = read_table(fetch("malik-2021/DR_100-screened_drugs_imputed.xlsx")).cells
    assert sheet.iloc[:, 1:].to_numpy(float) == pytest.approx(response.targets.to_numpy())


def test_distance_is_to_the_segment_and_not_to_its_line():
    ends = np.array([[0.0, 0], [2, 0], [0, 0]])
    assert distance_to_segments(np.array([[1.0, 0], [1, 3], [5, 4]]), ends) == pytest.approx([0, 3, 5])
