import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lifelines.utils import concordance_index as lifelines_concordance

from salmonlib import InputError, concordance_index


def tied(patients, seed):
    rng = np.random.default_rng(seed)
    event = rng.random(patients) < 0.4
    time = rng.integers(0, 15, patients).astype(float)
    event[0], time[:2] = True, (0, 20)
    return time, event, rng.integers(0, 12, (3, patients)).astype(float)


@pytest.mark.parametrize("patients", [2, 30, 500, 501, 1500])
def test_equals_lifelines_with_tied_times_and_risks(patients):
    time, event, risks = tied(patients, patients)
    expected = [lifelines_concordance(time, -risk, event) for risk in risks]
    assert concordance_index(time, event, risks) == pytest.approx(expected, abs=1e-12)
    assert concordance_index(time, event, risks[0]) == pytest.approx(expected[0], abs=1e-12)


@given(st.integers(2, 700), st.integers(0, 10**6))
def test_depends_on_ranks_only_and_reverses(patients, seed):
    time, event, (risk, *_) = tied(patients, seed)
    value, order = concordance_index(time, event, risk), np.random.default_rng(seed).permutation(patients)
    assert concordance_index(time[order] * 30.4, event[order], np.exp(risk[order])) == pytest.approx(value)
    assert concordance_index(time, event, -risk) == pytest.approx(1 - value)


def test_no_comparable_pair_gives_nan():
    assert np.isnan(concordance_index([1, 2], [False, True], [0.1, 0.2]))


@pytest.mark.parametrize(
    ("time", "event", "risk", "message"),
    [
        pytest.param([1, 2], [1, 2], [0, 1], "`event` must be", id="events coded 1/2"),
        pytest.param([1, -2], [1, 0], [0, 1], "negative", id="negative time"),
        pytest.param([1, 2], [1, 0], [0, np.nan], "missing", id="missing risk"),
        pytest.param([1, 2], [1, 0], [0, 1, 2], "last axis", id="too many risks"),
    ],
)
def test_refusals(time, event, risk, message):
    with pytest.raises(InputError, match=message):
        concordance_index(time, event, risk)
