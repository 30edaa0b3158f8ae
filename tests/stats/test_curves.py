import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lifelines import KaplanMeierFitter
from lifelines.statistics import multivariate_logrank_test

from salmonlib import InputError, kaplan_meier, logrank_test
from salmonlib.stats.curves import horizon_labels, survival_at, usable_horizon


def outcomes(seed, patients=90):
    rng = np.random.default_rng(seed)
    return (
        rng.integers(1, 40, patients).astype(float),
        rng.random(patients) < 0.5,
        rng.integers(0, 3, patients),
    )


@pytest.mark.parametrize("seed", range(3))
def test_curves_and_log_rank_equal_lifelines(seed):
    time, event, group = outcomes(seed)
    for name, curve in kaplan_meier(time, event, group).groupby("group"):
        theirs = KaplanMeierFitter().fit(time[group == name], event[group == name])
        np.testing.assert_allclose(curve["survival"], theirs.survival_function_.iloc[:, 0], atol=1e-12)
        np.testing.assert_allclose(curve[["low", "high"]], theirs.confidence_interval_, atol=1e-9)
        assert curve["at_risk"].tolist() == theirs.event_table["at_risk"].tolist()
    test = multivariate_logrank_test(time, group, event)
    assert logrank_test(time, event, group) == pytest.approx((test.test_statistic, test.p_value))


@pytest.mark.parametrize(("event", "group"), [([0, 0, 0], [0, 1, 1]), ([1, 1, 0], [0, 0, 0])])
def test_log_rank_with_nothing_to_compare(event, group):
    assert logrank_test([1, 2, 3], event, group) == (0, 1)


@given(st.integers(0, 10**6), st.integers(5, 30))
def test_weighted_labels_give_the_kaplan_meier_estimate(seed, horizon):
    time, event, _ = outcomes(seed)
    died, weight = horizon_labels(time, event, horizon)
    assert weight.mean() == pytest.approx(1)
    assert (died * weight).mean() == pytest.approx(1 - survival_at(time, event, horizon))


def test_horizon_follows_the_follow_up():
    time, event = np.arange(1.0, 101), np.arange(100) % 2 == 0
    assert usable_horizon(time, event) == 60
    assert usable_horizon(time / 2, event) == 36
    with pytest.raises(InputError, match=r"longest usable horizon is 94\.9 months"):
        usable_horizon(time, event, 120)
    assert usable_horizon(time, event, 94.9) == 94.9
