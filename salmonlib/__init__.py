"""Relate multi-omics data to survival and drug response.

The public names load on first use, so that importing the package does not import torch.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "ClinicalCox": "models.clinical",
    "Cohort": "data.cohort",
    "CrossValidation": "evaluation.result",
    "Difference": "stats.difference",
    "DrugKernelRidge": "models.drug_kernels",
    "DrugMean": "models.drug_base",
    "DrugResult": "evaluation.drug_result",
    "DrugSVM": "models.drug_network",
    "MOLI": "models.drug_moli",
    "usable_horizon": "stats.curves",
    "use_cache": "core.cache",
    "within_batches": "evaluation.batches",
    "CoxNnet": "models.rivals",
    "DeepSurv": "models.rivals",
    "DrugNetwork": "models.drug_network",
    "DrugResponse": "models.drug_response",
    "DrugScreen": "data.screen",
    "ElasticNetCox": "models.rivals",
    "InputError": "core.errors",
    "LmQCM": "features.modules.lmqcm",
    "NCASelector": "features.selection.nca",
    "OmicsModel": "models.base",
    "RidgeCox": "models.rivals",
    "RiskClassifier": "models.risk.classifier",
    "Salmon": "models.salmon.model",
    "SurvivalForest": "models.rivals",
    "compare": "evaluation.comparison",
    "concordance_index": "stats.concordance",
    "cross_validate": "evaluation.cross_validation",
    "cross_validate_drugs": "evaluation.drug_validation",
    "importance": "interpret.importance",
    "kaplan_meier": "stats.curves",
    "load_cohort": "data.loading",
    "load_drug_screen": "data.screen_loading",
    "load_model": "models.saving",
    "logrank_test": "stats.curves",
    "validate": "evaluation.external",
}
__all__ = [*_HOMES, "plot"]


def __getattr__(name: str) -> Any:
    if name == "plot":
        return import_module("salmonlib.plot")
    if name not in _HOMES:
        raise AttributeError(f"module 'salmonlib' has no attribute {name!r}")
    return getattr(import_module(f"salmonlib.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
