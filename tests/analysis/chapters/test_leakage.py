import pandas as pd
import pytest

from salmonlib.analysis.chapters import leakage
from salmonlib.analysis.run import Run
from salmonlib.evaluation.leakage import candidates, noise, tuned_aucs


def test_each_leak_flatters_noise_and_each_remedy_does_not():
    table = leakage.summary(leakage.scores(Run(noise_sets=4, n_jobs=1)))
    assert table["experiment"].tolist() == ["selection", "SMOTE", "tuning"]
    assert (table["leaky"] > [0.85, 0.85, 0.62]).all()
    assert table["mended"].tolist() == pytest.approx([0.5] * 3, abs=0.1)


def test_nested_tuning_still_finds_a_real_signal():
    x, y = noise(0, genes=10)
    assert tuned_aucs(candidates()[::4], x + 1.5 * y[:, None], y).mean() > 0.9


@pytest.mark.parametrize(
    ("mended", "said"), [([0.45, 0.5, 0.55], "holds 0.5"), ([0.7, 0.71, 0.72], "misses 0.5")]
)
def test_the_verdict_follows_the_interval(mended, said):
    assert said in leakage.read_summary(pd.DataFrame({"experiment": "SMOTE", "leaky": 0.9, "mended": mended}))
