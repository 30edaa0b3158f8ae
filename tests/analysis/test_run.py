import pytest

from salmonlib import InputError
from salmonlib.analysis.run import Run, stage
from salmonlib.core.cache import Cache
from salmonlib.data.study.parameters import resolve


def test_a_stage_is_computed_again_only_when_what_it_declares_changes(tmp_path):
    calls = []

    @stage("folds", cohort=False)
    def scaled(run, factor=2):
        calls.append(factor)
        return run.parameters.folds * factor

    def run(**parameters):
        made = Run(**parameters)
        made.cache = Cache(tmp_path)
        return made

    assert [
        scaled(run()),
        scaled(run(seed=1, n_jobs=1), factor=2),
        scaled(run(folds=3)),
        scaled(run(), 3),
    ] == [10, 10, 6, 15]
    assert calls == [2, 2, 3]


def test_a_stage_cannot_read_what_it_has_not_declared():
    @stage("folds", cohort=False)
    def careless(run):
        return run.parameters.seed

    with pytest.raises(AttributeError, match="'seed' without declaring"):
        careless(Run())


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
