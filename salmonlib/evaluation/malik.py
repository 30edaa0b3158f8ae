"""The protocol of Malik et al. on plain matrices, and the same with its leak closed."""

from collections.abc import Iterable
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.preprocessing import StandardScaler

from salmonlib.core.parallel import parallel_map
from salmonlib.models.risk.network import ClassNetwork
from salmonlib.models.solvers.regressor import NetworkRegressor
from salmonlib.stats.splits import Split, make_splits

CLASS_FOLDS, DRUG_FOLDS = 10, 5


def class_outputs(x: np.ndarray, label: np.ndarray, smote_inside: bool, seed: int) -> pd.DataFrame:
    """Cross-validate the unpenalised 7-7 network. Return each row's ``fold``, ``label`` and held-out ``score``.

    With ``smote_inside``, each training set is balanced by itself. Otherwise the rows are taken as they come,
    so synthetic ones among them leak. Inputs are standardised on the training rows.
    """
    splits = make_splits(label, CLASS_FOLDS, seed=seed)
    network = ClassNetwork(smote=smote_inside, seed=seed)
    return pd.concat(parallel_map(partial(_class_fold, network, x, label), enumerate(splits, 1))).sort_index()


def _class_fold(
    network: ClassNetwork, x: np.ndarray, label: np.ndarray, task: tuple[int, Split]
) -> pd.DataFrame:
    fold, (train, test) = task
    scaled = StandardScaler().fit(x[train]).transform(x)
    fitted = ClassNetwork(**network.get_params()).fit(scaled[train], label[train])
    return pd.DataFrame(
        {"fold": fold, "label": label[test], "score": expit(fitted.log_odds(scaled[test]))}, test
    )


def distance_to_segments(rows: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Return each row's distance to the nearest straight segment between two of ``ends``: 0 for SMOTE's rows."""
    first, second = np.triu_indices(len(ends), 1)
    start, along = ends[first], ends[second] - ends[first]
    distances = []
    for row in rows:
        share = ((row - start) * along).sum(axis=1) / np.maximum((along**2).sum(axis=1), 1e-300)
        distances.append(np.linalg.norm(row - start - share.clip(0, 1)[:, None] * along, axis=1).min())
    return np.array(distances)


def drug_outputs(
    x: np.ndarray, y: np.ndarray, splits: Iterable[Split], network: NetworkRegressor
) -> tuple[np.ndarray, np.ndarray]:
    """Predict each line when it is held out: by each drug's training mean, and by a fresh copy of ``network``."""
    tests, means, outputs = zip(*parallel_map(partial(_drug_fold, network, x, y), splits), strict=True)
    order = np.argsort(np.concatenate(tests))
    return np.vstack(means)[order], np.vstack(outputs)[order]


def _drug_fold(
    network: NetworkRegressor, x: np.ndarray, y: np.ndarray, split: Split
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    train, test = split
    fitted = NetworkRegressor(**network.get_params()).fit(x[train], y[train])
    return test, np.tile(fitted.means_, (len(test), 1)), fitted.predict(x[test])
