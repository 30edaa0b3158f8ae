"""The steps that the selection and risk-classes chapters share."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from salmonlib.analysis.run import Run, stage
from salmonlib.analysis.stages import SPLITS, splits
from salmonlib.core.parallel import parallel_map
from salmonlib.evaluation.classes import Variant, predict_fold
from salmonlib.models.risk.classifier import RiskClassifier
from salmonlib.models.risk.inputs import ClassTraining
from salmonlib.stats.curves import horizon_labels

SELECTION = ("horizon", "nca_features", "nca_alpha", "nca_candidates", "max_missing", "inner_folds", "seed")
NETWORK, SMOTE, BAYESIAN, UNPENALISED = "network", "with SMOTE", "Bayesian search", "no penalty"
#: How the variants are named that are retrained on some layers, and those that are only denied some.
ONLY, WITHOUT, GIVEN, LACKING = "only: ", "without: ", "given only: ", "lacking: "


def selecting(run: Run) -> RiskClassifier:
    """Return a classifier with the run's settings for labels and selection, and no others."""
    p = run.parameters
    return RiskClassifier(
        horizon=run.horizon,
        n_features=p.nca_features,
        alpha=p.nca_alpha,
        max_features=p.nca_candidates,
        max_missing=p.max_missing,
        inner_folds=p.inner_folds,
        seed=p.seed,
    )


def classifier(run: Run, **changes: Any) -> RiskClassifier:
    """Return the run's classifier, unfitted."""
    p = run.parameters
    return selecting(run).set_params(**{"hidden": p.class_hidden, "trials": p.class_trials} | changes)


def labels(run: Run) -> pd.DataFrame:
    """Return each patient's ``label`` at the horizon and its ``weight``, which is zero if it is unknown."""
    label, weight = horizon_labels(*run.cohort.outcome(), run.horizon)
    return pd.DataFrame({"label": label, "weight": weight}, run.cohort.patients)


@stage(*SELECTION)
def whole_training(run: Run) -> ClassTraining:
    """Select features on all the patients. They describe and make the final model; no score rests on them."""
    return selecting(run).prepare(run.cohort, run.horizon)


@stage(*SPLITS, *SELECTION)
def fold_trainings(run: Run) -> list[ClassTraining]:
    """Select features in each outer training fold, and in each of its inner folds."""
    prepare = partial(selecting(run).prepare, run.cohort, run.horizon)
    return parallel_map(prepare, [train for train, _ in splits(run)])


def variants(run: Run) -> dict[str, Variant]:
    """Return the classifiers to compare. Of two layers, leaving one out would repeat the other alone."""
    full, layers = classifier(run), list(run.cohort.layers)
    chosen = {
        NETWORK: Variant(full),
        BAYESIAN: Variant(classifier(run, search="bayesian")),
        SMOTE: Variant(classifier(run, smote=True)),
        UNPENALISED: Variant(classifier(run, penalty=0.0)),
    }
    for name in layers:
        others = [other for other in layers if other != name]
        chosen[LACKING + name] = Variant(full, [name])
        if others:
            chosen[ONLY + name] = Variant(classifier(run, layers=[name]))
        if len(others) > 1:
            chosen[WITHOUT + name] = Variant(classifier(run, layers=others))
            chosen[GIVEN + name] = Variant(full, others)
    return chosen


@stage(*SPLITS, *SELECTION, "class_hidden", "class_trials")
def predictions(run: Run) -> pd.DataFrame:
    """Return every variant's held-out probabilities, with each patient's ``label`` and ``weight``."""
    tests: list[np.ndarray] = [test for _, test in splits(run)]
    folds = zip(range(len(tests)), fold_trainings(run), tests, strict=True)
    tables = parallel_map(partial(predict_fold, variants(run), run.cohort), folds)
    return pd.concat(tables, ignore_index=True).join(labels(run), on="patient")
