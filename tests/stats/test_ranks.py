import numpy as np
import pandas as pd
import pytest

from salmonlib.stats.ranks import feature_ranks


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("patients", [1, 7, 300])
def test_ranks_equal_pandas_with_ties_and_gaps(patients, dtype):
    rng = np.random.default_rng(patients)
    values = rng.normal(size=(patients, 9)).round(1).astype(dtype)
    values[rng.random(values.shape) < np.linspace(0, 1, 9)] = np.nan
    given = values.copy()
    np.testing.assert_array_equal(feature_ranks(values).T, pd.DataFrame(given).rank())
    np.testing.assert_array_equal(values, given)
