"""Cross-validation folds."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from salmonlib.core.errors import InputError

Split = tuple[np.ndarray, np.ndarray]

#: With fewer events than this in a test fold, its concordance is close to a coin's toss.
EVENTS_PER_FOLD = 2


def make_splits(
    labels: ArrayLike, folds: int, repeats: int = 1, seed: int = 0, groups: ArrayLike | None = None
) -> list[Split]:
    """Return ``folds * repeats`` pairs of (train, test) positions, one repeat after another.

    Every fold gets its share of the patients whose label is true. With ``groups``, a group is never
    divided, and the shares are as even as that allows; patients without a group form one.
    """
    from sklearn.model_selection import RepeatedStratifiedKFold

    events = np.asarray(labels, dtype=bool)
    if folds < 2:
        raise InputError(f"Cross-validation needs at least 2 folds, not {folds}.")
    if (total := int(events.sum())) < EVENTS_PER_FOLD * folds:
        most = total // EVENTS_PER_FOLD
        remedy = f"Use folds={most} or fewer." if most >= 2 else "That is too few to cross-validate."
        raise InputError(
            f"{folds} folds need at least {EVENTS_PER_FOLD * folds} events, "
            f"and there are {total} among {len(events)} patients. {remedy}"
        )
    if groups is not None:
        codes = pd.factorize(pd.Series(groups), use_na_sentinel=False)[0]
        rng = np.random.default_rng(seed)
        return [split for _ in range(repeats) for split in _by_group(events, codes, folds, rng)]
    strata = events if (~events).sum() >= folds else np.zeros_like(events)
    splitter = RepeatedStratifiedKFold(n_splits=folds, n_repeats=repeats, random_state=seed)
    return list(splitter.split(events, strata))


def _by_group(events: np.ndarray, codes: np.ndarray, folds: int, rng: np.random.Generator) -> list[Split]:
    """Deal the groups out, roughly largest first, each to the fold that has least so far."""
    deaths, sizes = np.bincount(codes, events), np.bincount(codes)
    if (with_events := int((deaths > 0).sum())) < folds:
        fewer = f"folds={with_events}, or " if with_events >= 2 else ""
        raise InputError(
            f"{folds} folds of whole batches need {folds} batches with an event, and there are "
            f"{with_events}. Use {fewer}split=stratified."
        )
    load, fold_of = np.zeros((2, folds)), np.empty(len(sizes), int)
    for group in np.lexsort((-sizes, -deaths * rng.uniform(0.5, 1, len(sizes)))):
        fold_of[group] = fold = load[0 if deaths[group] else 1].argmin()
        load[:, fold] += deaths[group], sizes[group]
    return [(np.flatnonzero(fold_of[codes] != k), np.flatnonzero(fold_of[codes] == k)) for k in range(folds)]


def inner_splits(event: np.ndarray, folds: int, seed: int) -> list[Split]:
    """Return folds for tuning: as many as the events allow, and none if they are too few to tune on."""
    folds = min(folds, int(event.sum()) // EVENTS_PER_FOLD)
    return make_splits(event, folds, seed=seed) if folds >= 2 else []
