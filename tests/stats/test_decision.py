import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lifelines import KaplanMeierFitter

from salmonlib.core.errors import InputError
from salmonlib.stats.decision import decision_curve, net_benefit


def test_without_censoring_it_counts_true_and_false_positives():
    time, risk = [1, 2, 3, 20, 20, 20, 20, 20], [0.9, 0.6, 0.1, 0.5, 0.3, 0.2, 0.1, 0.1]
    benefit = net_benefit(time, [1] * 8, risk, 10, [0.2, 0.5, 0.95])
    assert benefit == pytest.approx([(2 - 3 / 4) / 8, (2 - 1) / 8, 0])


@given(st.integers(0, 10_000))
def test_acting_on_everybody_follows_from_the_kaplan_meier_risk(seed):
    rng = np.random.default_rng(seed)
    time, event = np.r_[rng.integers(1, 30, 60), 40], rng.random(61) < 0.6
    risk = 1 - KaplanMeierFitter().fit(time, event).predict(15)
    assert net_benefit(time, event, np.ones(61), 15, [0.3]) == pytest.approx([risk - (1 - risk) * 3 / 7])


def test_the_true_risk_beats_every_other_strategy():
    rng = np.random.default_rng(0)
    hazard = np.exp(rng.normal(size=20_000)) / 100
    death, leaving = rng.exponential(1 / hazard), rng.uniform(0, 90, 20_000)
    true = 1 - np.exp(-hazard * 30)
    models = {"true": true[None], "shuffled": np.array([rng.permutation(true) for _ in range(2)])}
    table = decision_curve(np.minimum(death, leaving), death < leaving, models, 30)
    wide = table.pivot(index="threshold", columns="strategy", values="net_benefit").loc[0.15:0.7]
    assert (wide.idxmax(axis=1) == "true").all()
    assert (wide["nobody"] == 0).all()


def test_a_threshold_of_one_is_refused():
    with pytest.raises(InputError, match="below 1"):
        net_benefit([1, 2], [1, 0], [0.5, 0.5], 1, [1])
