import pytest

from salmonlib import InputError
from salmonlib.data.study.parameters import resolve


def test_given_values_win_over_the_preset_and_later_sources_over_earlier():
    parameters = resolve(
        {"repeats": 2, "folds": 4}, {"preset": "quick", "folds": "3", "rivals": "ridge, forest"}
    )
    assert (parameters.repeats, parameters.folds, parameters.ensemble) == (2, 3, 1)
    assert parameters.rivals == ["ridge", "forest"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"gama": 0.5}, "Did you mean 'gamma'"),
        ({"gamma": 1.5}, "less than or equal to 1"),
        ({"gamma": {"mrna": 0}}, "greater than 0"),
        ({"folds": 1}, "greater than or equal to 2"),
        ({"n_jobs": 0}, "cannot be 0"),
    ],
)
def test_bad_parameters_are_refused(given, message):
    with pytest.raises(InputError, match=message):
        resolve(given)
