"""The outer folds of a cohort's patients or of a screen's lines."""

from collections.abc import Iterable, Sized
from typing import TypeGuard

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError, suggest
from salmonlib.data.cohort import Cohort
from salmonlib.data.screen import DrugScreen
from salmonlib.stats.splits import Split, make_splits

#: With fewer lines than this, a correlation within a drug says nothing.
MIN_HELD_OUT = 10


def patient_splits(
    cohort: Cohort, cv: int | Iterable[Split], repeats: int, seed: int, split: str
) -> list[Split]:
    """Deal the patients into folds, or check the splits that were given."""
    if _is_list(cv):
        return _checked(cv, len(cohort))
    if split not in (ways := ("stratified", "batch")):
        raise InputError(f"`split` cannot be {split!r}. {suggest(split, ways)}")
    if split == "batch" and "batch" not in cohort.annotations:
        raise InputError("split=batch needs batches: name their column under `batch:` in the study file.")
    batches = cohort.annotations["batch"] if split == "batch" else None
    return make_splits(cohort.outcome()[1], _whole("cv", cv), _whole("repeats", repeats), seed, batches)


def scorable_lines(screen: DrugScreen, tissue: str) -> pd.Index:
    """Return the tissue's lines that have a measured response and a layer."""
    usable = screen.lines[screen.profiled(screen.layers) & screen.response.notna().any(axis=1).to_numpy()]
    return screen.lines_of(tissue).intersection(usable, sort=False)


def line_splits(
    screen: DrugScreen, cv: int | Iterable[Split], seed: int, tissue: str, other_tissues: bool
) -> list[Split]:
    """Deal the lines of a tissue into test folds, or check the splits that were given."""
    from sklearn.model_selection import KFold

    if _is_list(cv):
        splits = _checked(cv, len(screen))
        if np.bincount(np.concatenate([test for _, test in splits])).max() > 1:
            raise InputError("These splits test a line twice. Give splits that hold each line out once.")
        return splits
    folds, lines = _whole("cv", cv), screen.lines.get_indexer(scorable_lines(screen, tissue))
    if folds < 2:
        raise InputError(f"Cross-validation needs at least 2 folds, not {folds}.")
    if len(lines) < (needed := max(MIN_HELD_OUT, folds)):
        raise InputError(
            f"{folds} folds need {needed} lines, and the tissue {tissue!r} has {len(lines)} with a response "
            "and a layer. Choose a larger tissue, or tissue=all."
        )
    available = np.arange(len(screen)) if other_tissues else lines
    tests = [lines[test] for _, test in KFold(folds, shuffle=True, random_state=seed).split(lines)]
    return [(np.setdiff1d(available, test), test) for test in tests]


def _is_list(cv: object) -> TypeGuard[Iterable[Split]]:
    return isinstance(cv, Iterable) and not isinstance(cv, str)


def _whole(name: str, value: object) -> int:
    if not (isinstance(value, int | float | np.number) and value >= 1 and float(value).is_integer()):
        splits = ", or a list of (train, test) positions" if name == "cv" else ""
        raise InputError(f"`{name}` cannot be {value!r}. Give a whole number above zero{splits}.")
    return int(value)


def _checked(cv: Iterable[Split], patients: int) -> list[Split]:
    pairs = list(cv)
    if not pairs or not all(isinstance(pair, Sized) and len(pair) == 2 for pair in pairs):
        raise InputError(
            "`cv` holds no splits. Give a number of folds, or a list of (train, test) positions."
        )
    splits = [(np.asarray(train), np.asarray(test)) for train, test in pairs]
    for number, (train, test) in enumerate(splits):
        for part in (train, test):
            if part.dtype.kind not in "iu" or not len(part) or part.min() < 0 or part.max() >= patients:
                raise InputError(f"Split {number} must be two arrays of positions from 0 to {patients - 1}.")
        if np.bincount(train, minlength=patients)[test].any():
            raise InputError(f"Split {number} has patients in both its training and its test set.")
    return splits
