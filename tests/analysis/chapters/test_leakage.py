import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from salmonlib.analysis.chapters import leakage


def test_each_leak_flatters_noise_and_each_remedy_does_not(run_chapter):
    done = run_chapter("leakage", noise_sets=4)
    saved = pd.read_csv(done.results / "leakage.csv")
    assert list(saved) == ["experiment", "data_set", "leaky", "mended"]
    means = saved.groupby("experiment", sort=False).mean()
    assert means.index.tolist() == ["selection", "SMOTE", "tuning"]
    assert (means["leaky"] > [0.85, 0.85, 0.62]).all()
    assert means["mended"].tolist() == pytest.approx([0.5] * 3, abs=0.1)
    assert f"selecting before the split gives an AUC of {means['leaky']['selection']:.2f}" in done.text

    cells = done.variables
    interval = stats.ttest_1samp(saved.query("experiment == 'SMOTE'")["mended"], 0).confidence_interval()
    assert cells["summary"].loc["SMOTE", ["mended_low", "mended_high"]].tolist() == pytest.approx(interval)

    x, y = cells["noise"](0, genes=10)
    assert cells["tune_inside"](x + 1.5 * y[:, None], y).mean() > 0.9, "nested tuning finds a real signal"
    tying = cells["KNeighborsClassifier"](3).fit(x, y)
    assert cells["auc"](tying, x, y) == pytest.approx(roc_auc_score(y, tying.predict_proba(x)[:, 1]))


@pytest.mark.parametrize(("low", "said"), [(0.45, "holds 0.5"), (0.55, "misses 0.5 for SMOTE")])
def test_the_verdict_follows_the_interval(low, said):
    repeated = pd.DataFrame({"leaky": 0.9, "mended": np.linspace(0.5, 0.7, 3)})
    summary = pd.DataFrame({"mended_low": low, "mended_high": 0.7}, ["SMOTE"])
    assert said in leakage.summary_finding(repeated, summary)
