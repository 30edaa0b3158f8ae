import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from salmonlib import InputError
from salmonlib.stats.splits import make_splits

EVENT = np.arange(120) % 5 == 0


@given(st.integers(2, 6), st.integers(0, 10**6), st.booleans())
def test_each_repeat_tests_everybody_once_with_events_in_every_fold(folds, seed, batched):
    batch = np.arange(120) // 9 if batched else None
    splits = make_splits(EVENT, folds, 2, seed, batch)
    for repeat in (splits[:folds], splits[folds:]):
        assert sorted(np.concatenate([test for _, test in repeat])) == list(range(120))
    for train, test in splits:
        assert sorted([*train, *test]) == list(range(120))
        if batched:
            assert EVENT[test].any()
            assert not set(batch[train]) & set(batch[test])
        else:
            assert abs(EVENT[test].sum() - 24 / folds) < 1


def test_too_few_events_or_batches_are_refused_with_the_numbers():
    with pytest.raises(InputError, match=r"at least 40 events, and there are 24 .* folds=12"):
        make_splits(EVENT, 20)
    with pytest.raises(InputError, match="there are 2"):
        make_splits(EVENT, 3, groups=np.arange(120) // 60)
