import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans

from salmonlib.stats.thresholds import LINEAR, kmeans_threshold, linearity, thresholds, waterfall_threshold


@pytest.mark.parametrize("seed", range(5))
def test_two_means_equals_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    values = np.r_[rng.normal(size=30), rng.normal(seed, 2, 10)]
    centres = KMeans(2, n_init=40, tol=0, random_state=0).fit(values[:, None]).cluster_centers_
    assert kmeans_threshold(np.r_[values, np.nan]) == pytest.approx(centres.mean())


def test_a_straight_waterfall_is_cut_at_its_median():
    values = np.random.default_rng(0).uniform(size=41)
    assert linearity(values) > LINEAR
    assert waterfall_threshold(values) == np.median(values)


@pytest.mark.parametrize("sensitive", [8, 15, 40])
def test_a_bent_waterfall_is_cut_in_its_gap(sensitive):
    values = np.random.default_rng(0).normal(0, 0.3, 50) - 6 * (np.arange(50) < sensitive)
    assert linearity(values) < LINEAR
    assert (values <= waterfall_threshold(values)).sum() == sensitive


@pytest.mark.parametrize("method", ["kmeans", "waterfall"])
def test_a_threshold_follows_the_units_and_needs_two_values(method):
    values = np.random.default_rng(1).exponential(size=30) ** 2
    table = pd.DataFrame({"a": values, "b": 3 * values[::-1] + 1, "constant": 1.0, "empty": np.nan})
    cuts = thresholds(table, method)
    assert cuts["b"] == pytest.approx(3 * cuts["a"] + 1)
    assert cuts[["constant", "empty"]].isna().all()
    assert thresholds(pd.DataFrame({"two": [1.0, 2.0]}), method)["two"] == 1.5
