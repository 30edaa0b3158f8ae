import numpy as np
import pytest

pytest.importorskip("sksurv")
from sksurv import metrics
from sksurv.util import Surv

from salmonlib.stats.measures import auc_at, calibration, integrated_brier, uno_concordance


def exponential(seed, patients):
    rng = np.random.default_rng(seed)
    rate = np.exp(rng.normal(size=patients).round(1)) / 50
    death, censoring = rng.exponential(1 / rate), rng.uniform(1, 150, patients)
    return np.minimum(death, censoring), death < censoring, rate


@pytest.mark.parametrize("seed", range(3))
def test_equal_scikit_survival(seed):
    time, event, rate = exponential(seed, 200)
    y, months = Surv.from_arrays(event, time), np.linspace(5, 60, 12)
    survival = np.exp(-np.outer(rate, months))
    assert uno_concordance(time, event, rate, 60) == pytest.approx(
        metrics.concordance_index_ipcw(y, y, rate, 60)[0]
    )
    assert auc_at(time, event, rate, 60) == pytest.approx(
        metrics.cumulative_dynamic_auc(y, y, rate, [60])[0][0]
    )
    theirs = metrics.integrated_brier_score(y, y, survival, months)
    assert integrated_brier(time, event, survival, months) == pytest.approx(theirs)


def test_true_probabilities_are_calibrated_and_halved_ones_are_not():
    time, event, rate = exponential(0, 5000)
    truth = 1 - np.exp(-rate * 36)
    good, bad = (calibration(time, event, p, 36) for p in (truth, truth / 2))
    np.testing.assert_allclose(good["observed"], good["predicted"], atol=0.04)
    assert good["patients"].sum() == 5000
    assert (bad["predicted"] < bad["low"]).all()
