"""The steps that several survival chapters share."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from salmonlib.analysis.run import Run, stage
from salmonlib.core.errors import InputError
from salmonlib.evaluation.cross_validation import cross_validate
from salmonlib.evaluation.result import MEASURES, CrossValidation
from salmonlib.features.design import fit_layer
from salmonlib.features.layer import LayerFeatures
from salmonlib.models.base import OmicsModel, SurvivalModel
from salmonlib.models.clinical import ClinicalCox
from salmonlib.stats.splits import Split, make_splits

if TYPE_CHECKING:
    from salmonlib.models.salmon.model import Salmon

# The parameters that each step depends on, for `stage`. SALMON's cover its folds and its measures too.
SPLITS = ("folds", "repeats", "seed", "split")
FEATURES = (
    "gamma",
    "beta",
    "min_size",
    "correlation",
    "components",
    "max_missing",
    "mean_filter",
    "variance_filter",
    "device",
)
_TUNING = (*FEATURES, "inner_folds", "seed")
_NETWORK = (*_TUNING, "hidden", "epochs", "ensemble")
SALMON = (*SPLITS, *_NETWORK, "horizon")


def settings(run: Run, names: Sequence[str] = _TUNING) -> dict[str, Any]:
    """Return some of the run's parameters as a model's arguments: by default those of any omics model."""
    return {name: getattr(run.parameters, name) for name in names}


def splits(run: Run) -> list[Split]:
    """Return the outer folds, which every model shares."""
    p, batches = run.parameters, None
    if p.split == "batch":
        if "batch" not in run.cohort.annotations:
            raise InputError("split=batch needs batches: name their column under `batch:` in the study file.")
        batches = run.cohort.annotations["batch"]
    return make_splits(run.cohort.outcome()[1], p.folds, p.repeats, p.seed, batches)


def salmon(run: Run, **changes: Any) -> "Salmon":
    """Return the run's SALMON, unfitted."""
    from salmonlib.models.salmon.model import Salmon

    return Salmon(**settings(run, _NETWORK) | changes)


@stage(*SPLITS, "horizon")
def validated(run: Run, model: SurvivalModel, keep_models: bool = False) -> CrossValidation:
    """Cross-validate a model on the run's folds, by every measure."""
    result = cross_validate(
        model, run.cohort, splits(run), measures=list(MEASURES), horizon=run.horizon, cache=run.cache
    )
    return result if keep_models else replace(result, models=[])


def salmon_folds(run: Run) -> CrossValidation:
    """Return the cross-validation of the full model, with each fold's fitted model."""
    return validated(run, salmon(run), keep_models=True)


def clinical_folds(run: Run) -> CrossValidation:
    """Return the cross-validation of the clinical-only model, with each fold's fitted model."""
    return validated(run, ClinicalCox(), keep_models=True)


@stage(*_NETWORK)
def final_model(run: Run) -> "Salmon":
    """Return SALMON fitted on all the patients."""
    return salmon(run).fit(run.cohort, run.cache)


@stage(*FEATURES)
def _cohort_layers(run: Run) -> dict[str, tuple[LayerFeatures, np.ndarray]]:
    recipe, everybody = OmicsModel(**settings(run, FEATURES)).recipe(run.cohort), [np.arange(len(run.cohort))]
    return {
        name: fit_layer(features, run.cohort, name, everybody, recipe.device, run.cache)[0]
        for name, features in recipe.layers.items()
    }


def cohort_features(run: Run) -> dict[str, LayerFeatures]:
    """Return each layer's filters and modules, fitted on everybody. They describe; no score rests on them."""
    return {name: features for name, (features, _) in _cohort_layers(run).items()}


def eigengenes(run: Run) -> pd.DataFrame:
    """Return the whole cohort's eigengenes, with (layer, module) columns; NaN where a patient lacks the layer."""
    columns = {}
    for name, (features, outputs) in _cohort_layers(run).items():
        present = run.cohort.layers[name].notna().any(axis=1)
        for k, module in enumerate(features.modules_):
            columns[name, module] = np.where(present, outputs[:, k], np.nan)
    names = pd.MultiIndex.from_tuples(list(columns), names=["layer", "module"])
    return pd.DataFrame(
        np.reshape(list(columns.values()), (-1, len(run.cohort))).T, run.cohort.patients, names
    )


@stage(*FEATURES)
def cohort_modules(run: Run) -> pd.DataFrame:
    """Describe the whole cohort's modules: ``layer``, ``module``, ``size``, ``hub``, ``explained`` and ``genes``.

    The hub is the gene that correlates most with the eigengene, and ``explained`` is the share of the
    standardised genes' variance that the eigengene keeps. Both are missing for a layer of eigengenes.
    """
    rows, summaries = [], eigengenes(run)
    for layer, features in cohort_features(run).items():
        for module, genes in features.genes().items():
            if features.kind == "eigengenes":
                genes = list(run.cohort.origin.members.get(layer, {}).get(module, []))
                rows.append((layer, module, len(genes), None, np.nan, genes))
            else:
                r = run.cohort.layers[layer][genes].corrwith(summaries[layer, module])
                rows.append((layer, module, len(genes), r.abs().idxmax(), (r**2).mean(), genes))
    return pd.DataFrame(rows, columns=["layer", "module", "size", "hub", "explained", "genes"])
