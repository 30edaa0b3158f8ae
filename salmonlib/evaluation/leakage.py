"""Three ways to make noise look predictive, each beside its remedy. Every score is a cross-validated AUC."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from sklearn.base import clone
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

from salmonlib.stats.classification import auc
from salmonlib.stats.splits import make_splits


def noise(seed: int, patients: int = 100, genes: int = 1000) -> tuple[np.ndarray, np.ndarray]:
    """Return random measurements, and labels that have nothing to do with them: a quarter are True."""
    return np.random.default_rng(seed).normal(size=(patients, genes)), np.arange(patients) % 4 == 0


def candidates() -> list[KNeighborsClassifier]:
    """Return twelve settings of a nearest-neighbour classifier to choose from."""
    metrics = "euclidean", "manhattan", "chebyshev", "correlation"
    return [
        KNeighborsClassifier(k, metric=metric, algorithm="brute") for k in (2, 6, 18) for metric in metrics
    ]


def fold_aucs(model: Any, x: np.ndarray, y: np.ndarray, folds: int = 5) -> np.ndarray:
    """Fit a copy of a scikit-learn model on each training set, and return its AUC on each test fold."""
    return np.array([_fit_and_score(model, x, y, *split) for split in make_splits(y, folds)])


def tuned_aucs(models: Sequence[Any], x: np.ndarray, y: np.ndarray, folds: int = 5) -> np.ndarray:
    """In each training set, choose a model by three inner folds. Return its AUC on each test fold."""
    scores = []
    for train, test in make_splits(y, folds):
        inner = [fold_aucs(model, x[train], y[train], 3).mean() for model in models]
        scores.append(_fit_and_score(models[int(np.argmax(inner))], x, y, train, test))
    return np.array(scores)


def _fit_and_score(model: Any, x: np.ndarray, y: np.ndarray, train: np.ndarray, test: np.ndarray) -> float:
    return auc(y[test], clone(model).fit(x[train], y[train]).predict_proba(x[test])[:, 1])


def experiments(seed: int) -> dict[str, tuple[float, float]]:
    """Return the leaky and the mended score of each experiment, on one data set of noise."""
    x, y = noise(seed)
    select, smote, model = SelectKBest(k=20), SMOTE(random_state=seed), LogisticRegression()
    on_test = np.array([fold_aucs(candidate, x, y) for candidate in candidates()])
    scores = {
        "selection": (
            fold_aucs(model, select.fit_transform(x, y), y),
            fold_aucs(make_pipeline(select, model), x, y),
        ),
        "SMOTE": (fold_aucs(model, *smote.fit_resample(x, y)), fold_aucs(make_pipeline(smote, model), x, y)),
        "tuning": (on_test.max(axis=0), tuned_aucs(candidates(), x, y)),
    }
    return {name: (leaky.mean(), mended.mean()) for name, (leaky, mended) in scores.items()}
