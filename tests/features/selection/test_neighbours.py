import numpy as np
import pytest

from salmonlib.features.selection.neighbours import impute, well_measured


def test_a_fifth_missing_is_kept_and_more_is_dropped():
    values = np.ones((15, 6))
    values[10:] = np.nan  # These lack the layer, and count against no feature.
    values[:3, 0] = values[:2, 1] = values[0, 2] = np.nan
    rows, columns = well_measured(values)
    assert list(np.flatnonzero(~columns)) == [0]
    assert list(np.flatnonzero(rows)) == list(range(1, 10))


def test_an_empty_layer_keeps_nothing():
    assert not np.concatenate(well_measured(np.full((3, 2), np.nan))).any()


def test_gaps_are_filled_from_the_nearest_donors():
    donors = np.array([[0, 1], [1, 3], [10, 50], [11, 70.0]])
    values = np.array([[0.4, np.nan], [12, np.nan], [np.nan, np.nan], [5, 5]])
    assert impute(values, donors, 2) == pytest.approx(np.array([[0.4, 2], [12, 60], [5.5, 31], [5, 5]]))
