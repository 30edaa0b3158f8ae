import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import salmonlib as sl
from salmonlib.features.clipping import Clipping


@given(st.integers(0, 10_000), st.integers(8, 60), st.sampled_from([0.01, 0.05, 0.2]))
def test_the_limits_and_moments_are_numpy_s(seed, patients, share):
    rng = np.random.default_rng(seed)
    values = rng.standard_cauchy((patients, 6))
    values[3:][rng.random((patients - 3, 6)) < 0.2] = np.nan
    found, (low, high) = Clipping.of(values, share), np.nanquantile(values, [share, 1 - share], axis=0)
    clipped = values.clip(low, high)
    np.testing.assert_allclose([found.low, found.high], [low, high])
    np.testing.assert_allclose(
        [found.mean, found.scale], [np.nanmean(clipped, 0), np.nanstd(clipped, 0, ddof=1)]
    )


def test_a_rare_call_is_kept():
    found = Clipping.of(1.0 * (np.arange(100) < 3)[:, None], 0.05)
    assert (found.low[0], found.high[0], found.mean[0]) == (0, 1, pytest.approx(0.03))


@pytest.mark.parametrize("make", [sl.Salmon, sl.RidgeCox, sl.CoxNnet])
def test_how_far_out_an_outlier_lies_changes_no_risk(make, cohort):
    def risks(size, **settings):
        mrna = cohort.layers["mrna"].copy()
        mrna.iloc[[0, 150], :20] = size
        changed = cohort.replace(layers={"mrna": mrna})
        split = [(np.arange(120), np.arange(120, 160))]
        return sl.cross_validate(make(inner_folds=2, **settings), changed, split).predictions["risk"]

    np.testing.assert_allclose(risks(30), risks(3000), atol=1e-3)
    assert (risks(30, clip=0) - risks(3000, clip=0)).abs().max() > 0.1
