import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from salmonlib.analysis import sweep
from salmonlib.plots.sweep import concordance_by_point, difference_by_point

NOISE = np.array([-0.02, -0.01, 0, 0.01, 0.02])


def summarise(gains, *within_batches):
    def rows(model, inputs, values):
        return pd.DataFrame(
            {"model": model, "inputs": inputs, "repeat": 0, "fold": range(5), "concordance": values}
        )

    points = pd.DataFrame({"seed": range(len(gains))})
    others = [rows("clinical", "clinical", 0.6), rows("salmon", "mrna", 0.99), rows("ridge", "all", 0.01)]
    tables = [pd.concat([rows("salmon", "all", 0.6 + gain + NOISE), *others]) for gain in gains]
    return sweep.conclusions(points, sweep.stack(points, tables), *within_batches)


def test_the_primary_comparison_uses_the_corrected_test():
    first = summarise([0.05, 0]).iloc[0]
    error = np.sqrt((1 / 5 + 1 / 4) * NOISE.var(ddof=1))
    assert [*first[["salmon", "clinical", "difference"]]] == pytest.approx([0.65, 0.6, 0.05])
    assert (first["low"], first["high"]) == pytest.approx(stats.t.interval(0.95, 4, 0.05, error))
    assert first["p_holm"] == pytest.approx(2 * 2 * stats.t.sf(0.05 / error, 4))


@pytest.mark.parametrize(
    ("gains", "words"),
    [
        ([0.1, 0.2], "the same at every setting: SALMON against the clinical model is **better**"),
        ([0.1, 0, 0], "**inconclusive** at 2 settings, **better** at 1 setting"),
        ([-0.1], "There is one setting"),
        ([0.032, 0, 0], "At 1 setting the interval excludes zero, but the difference does not survive"),
    ],
)
def test_the_answer_follows_the_verdicts(gains, words):
    assert words in sweep.answer(summarise(gains))


def test_a_verdict_must_survive_the_adjustment():
    first = summarise([0.032, 0, 0]).iloc[0]
    assert first["low"] > 0 and first["p_holm"] > 0.05
    assert first["verdict"] == "inconclusive"


def test_the_answer_says_where_a_gain_is_lost_within_batches():
    summary = summarise([0.1, 0.1, 0], ["does not hold", "holds", "does not hold"])
    assert "**does not hold within batches** at 1 of the 2 settings" in sweep.answer(summary)


def test_labels_keep_whole_numbers_whole():
    assert sweep.labels(pd.DataFrame({"gamma": [0.5], "folds": [3]})) == ["gamma=0.5, folds=3"]


@pytest.mark.parametrize("plot", [concordance_by_point, difference_by_point])
def test_a_figure_of_a_large_grid_keeps_the_extremes(plot):
    one = summarise([0.1]).assign(label="x")
    summary = one.loc[[0] * 99].assign(point=range(99), difference=np.linspace(0.09, 0.11, 99))
    labels = [each.get_text() for each in plot(summary).get_yticklabels()]
    plt.close()
    assert len(labels) == 60
    assert {"0. x", "98. x"} <= {*labels}
