import numpy as np
import pytest

from salmonlib.stats.exponential import exp


@pytest.mark.parametrize(
    ("kind", "largest", "error"), [(np.float32, 1, 3e-7), (np.float32, 60, 1e-5), (np.float64, 60, 2e-11)]
)
def test_it_equals_numpys(kind, largest, error):
    x = np.linspace(-largest, largest, 1001, dtype=kind)
    np.testing.assert_allclose([exp(each) for each in x], np.exp(x.astype(float)), error)


def test_it_neither_overflows_nor_reaches_zero():
    assert 0 < exp(np.float32(-1e30)) == exp(np.float32(-60)) < exp(np.float32(60)) == exp(np.float32(1e30))
