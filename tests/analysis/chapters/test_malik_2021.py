"""The paper's figures, from the authors' own files."""

import numpy as np
import pandas as pd
import pytest


@pytest.mark.usefixtures("downloads")
def test_the_published_figures_come_back_and_each_leak_shows(run_chapter):
    done = run_chapter("malik-2021", label_shuffles=2)
    value = pd.read_csv(done.results / "malik-2021.csv").set_index(["protocol", "measure"])["value"]

    assert round(value["saved outputs", "mse"], 3) == 1.154
    assert round(value["saved outputs", "pooled_r"], 2) == 0.92
    accuracy = done.variables["saved_scores"].loc["accuracy"].round(3)
    assert accuracy.to_dict() == {"training": 0.935, "validation": 0.937, "test": 0.981, "all": 0.940}

    assert value["SMOTE first", "accuracy"] >= 0.94
    assert value["SMOTE first, labels shuffled", "auc"] > 0.85
    assert value["SMOTE inside, labels shuffled", "auc"] == pytest.approx(0.5, abs=0.12)

    assert value["drug's mean", "pooled_r"] == pytest.approx(0.858, abs=0.01)
    assert value["network, fitted to all, lines shuffled", "median_r"] > value["network", "median_r"] + 0.4
    assert f"On held-out lines our network has {value['network', 'mse']:.2f}" in done.text

    assert "218 lie exactly on a line between two of those 48. That is so for 0 of" in done.text
    ends = np.array([[0.0, 0], [2, 0]])
    between = [done.variables["is_blend"](np.array(row), ends) for row in ([1, 0], [1, 3], [5, 0])]
    assert between == [True, False, False], "a blend lies on the segment, and not just on its line"
    assert len(list(done.results.glob("figures/*.svg"))) == 9
