import numpy as np
import pandas as pd
import pytest
from scipy.stats import bootstrap

import salmonlib as sl
from salmonlib.evaluation.drug_scores import by_drug, calls, gain, overall


@pytest.fixture
def tables(screen):
    noise = np.random.default_rng(0).normal(size=screen.response.shape)
    return screen.response, screen.response.fillna(1000) + noise


def test_scores_equal_pandas_and_skip_the_gaps(tables):
    observed, predicted = tables
    scores = by_drug(observed, predicted)
    np.testing.assert_allclose(scores["r"], observed.corrwith(predicted))
    np.testing.assert_allclose(scores["mse"], ((observed - predicted) ** 2).mean())
    assert scores["lines"].to_list() == observed.count().to_list()
    flat = [pd.Series(table.to_numpy().ravel()) for table in tables]
    expected = ((flat[0] - flat[1]) ** 2).mean(), scores["r"].median(), flat[0].corr(flat[1])
    assert tuple(overall(observed, predicted).values()) == pytest.approx(expected)


def test_a_constant_prediction_scores_zero_and_is_not_dropped():
    observed = pd.DataFrame({"a": np.arange(6.0), "few": [1, 2, 3] + [np.nan] * 3, "none": np.nan})
    scores = by_drug(observed, observed.assign(a=0.1))
    np.testing.assert_array_equal(scores[["r", "mse"]].isna(), [[0, 0], [1, 0], [1, 1]])
    assert scores["r"][0] == 0


def test_intervals_agree_with_scipys_bootstrap_of_whole_lines(tables):
    observed, predicted = (table.to_numpy() for table in tables)
    baseline = tables[1] + np.random.default_rng(1).normal(size=(len(observed), 1))
    change = (observed - baseline.to_numpy()) ** 2 - (observed - predicted) ** 2
    rows = (np.arange(len(change)),)
    theirs = bootstrap(rows, lambda kept: np.nanmean(change[kept]), method="percentile", random_state=0)
    fall, rise = (gain(*tables, baseline, measure, 4000, 0) for measure in ("mse", "median_r"))
    assert fall[:3] == pytest.approx((np.nanmean(change), *theirs.confidence_interval), abs=0.03)
    assert (fall.verdict, rise.verdict) == ("better", "better")
    assert gain(*tables, tables[1], "mse", 1000, 0) == (0, 0, 0, 1)


def test_calls_count_low_values_as_sensitive():
    observed = pd.DataFrame({"a": [-1, -1, 1, 1, 1, np.nan], "b": 1.0})
    predicted = pd.DataFrame({"a": [-1, 1, 1, 1, -1, -1], "b": 1.0})
    per_drug = calls(observed, predicted, observed * 0, "drug")
    assert per_drug.iloc[0].to_list() == ["a", 5, 2, 2, 0.6, 0.5, pytest.approx(2 / 3)]
    assert np.isnan(per_drug["sensitivity"][1])
    assert calls(observed, predicted, observed * 0, "line")["accuracy"].to_list() == [1, 0.5, 1, 1, 0.5, 1]


def test_thresholds_agree_where_there_is_a_gap():
    gap = np.random.default_rng(0).normal(0, 0.1, 40) + 5 * (np.arange(40) > 9)
    table = sl.drug_thresholds(pd.DataFrame({"gap": gap, "even": np.arange(40.0), "constant": 1.0}))
    assert table[["drug", "shape", "agree"]].to_numpy().tolist() == [
        ["gap", "not linear", 1],
        ["even", "linear", 1],
    ]
