"""Would other patients have given NCA the same features?"""

from collections.abc import Sequence
from functools import partial
from itertools import permutations
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

from salmonlib.core.cache import cached
from salmonlib.core.errors import InputError
from salmonlib.core.parallel import parallel_map
from salmonlib.data.cohort import Cohort
from salmonlib.evaluation.classes import class_labels
from salmonlib.evaluation.result import CrossValidation
from salmonlib.features.selection.late_integration import LateIntegration
from salmonlib.models.risk.classifier import RiskClassifier


class Stability(NamedTuple):
    """What `selection_stability` found."""

    frequencies: pd.DataFrame
    overlap: pd.DataFrame


def selection_stability(result: CrossValidation) -> Stability:
    """Count how often the training folds choose each feature, and whether they agree more than by chance.

    Only real choices count: a feature of weight zero merely fills the list, and a layer with few candidates
    is kept whole. Folds share most of their patients, so the control is the same selection, on the first
    repeat's folds, after one shuffle of the labels.

    Parameters
    ----------
    result : CrossValidation
        Of a `RiskClassifier`, whose seed shuffles the labels.

    Returns
    -------
    Stability
        ``frequencies`` has the ``share`` of the folds that chose each ``feature`` of each ``layer``, highest
        first. ``overlap`` has, for each layer with any choice, the share of a fold's choices that another fold
        of its repeat makes too: with the ``true labels``, with ``shuffled labels`` and for ``random lists``.

    Examples
    --------
    >>> model = sl.RiskClassifier(60, ["mirna"], n_features=5, max_features=50, penalty=10, inner_folds=2)
    >>> stability = sl.selection_stability(sl.cross_validate(model, cohort, cv=2))
    >>> list(stability.overlap)
    ['true labels', 'shuffled labels', 'random lists']
    """
    if not isinstance(getattr(result, "model", None), RiskClassifier):
        raise InputError("`selection_stability` takes what `cross_validate` gives for a RiskClassifier.")
    selections = [model.design_.selection for model in result.models]
    repeats = result.scores["repeat"].tolist()
    trains = [train for train, _ in result.splits[: repeats.count(0)]]
    layers, horizon = list(selections[0].layers_), result.models[0].horizon_
    shuffled = _shuffled_selections(result.cohort, layers, horizon, clone(selections[0]), trains)

    shares, overlaps = [], {}
    for name in layers:
        chosen = [selection.layers_[name].choices() for selection in selections]
        counts = pd.Series([feature for fold in chosen for feature in fold], dtype=object).value_counts()
        counts = counts.sort_index().sort_values(ascending=False, kind="stable")
        shares += [(name, feature, count / len(chosen)) for feature, count in counts.items()]
        if len(counts):
            control = [selection.layers_[name].choices() for selection in shuffled]
            candidates = sum(len(selection.layers_[name].weights) for selection in selections)
            overlaps[name] = (
                overlap(chosen, repeats),
                overlap(control, [0] * len(control)),
                counts.sum() / candidates,
            )
    columns = ["true labels", "shuffled labels", "random lists"]
    return Stability(
        pd.DataFrame(shares, columns=["layer", "feature", "share"]),
        pd.DataFrame.from_dict(overlaps, "index", columns=columns).rename_axis("layer"),
    )


def overlap(chosen: Sequence[Sequence[str]], repeats: Sequence[int]) -> float:
    """Return the share of a fold's choices that another fold of its repeat makes too; 0 if there are none."""
    made = shared = 0
    for first, second in permutations(range(len(chosen)), 2):
        if repeats[first] == repeats[second]:
            made += len(chosen[first])
            shared += len(set(chosen[first]) & set(chosen[second]))
    return shared / made if made else 0.0


@cached
def _shuffled_selections(
    cohort: Cohort, layers: list[str], horizon: float, selector: LateIntegration, trains: list[np.ndarray]
) -> list[LateIntegration]:
    labels = class_labels(cohort, horizon)
    known, y = labels["weight"].to_numpy() > 0, np.full(len(labels), np.nan)
    y[known] = np.random.default_rng(selector.seed).permutation(labels["label"][known])
    return parallel_map(partial(_select, {name: cohort.layers[name] for name in layers}, y, selector), trains)


def _select(
    layers: dict[str, pd.DataFrame], y: np.ndarray, selector: LateIntegration, rows: np.ndarray
) -> LateIntegration:
    return clone(selector).fit({name: table.iloc[rows] for name, table in layers.items()}, y[rows])
