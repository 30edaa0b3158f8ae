import numpy as np
import pytest

from salmonlib.stats.exponential import expm1


@pytest.mark.parametrize(("largest", "error"), [(1e-4, 1e-6), (1, 1e-6), (15, 1e-5), (60, 1e-4)])
def test_it_equals_numpys_in_single_precision(largest, error):
    x = np.linspace(-largest, largest, 1001, dtype=np.float32)
    np.testing.assert_allclose([expm1(each) for each in x], np.expm1(x.astype(float)), error)


def test_it_never_overflows():
    assert expm1(np.float32(1e30)) == expm1(np.float32(60)) < np.inf
