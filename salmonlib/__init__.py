"""Relate multi-omics data to survival and drug response.

The public names load on first use, so that importing the package does not import torch.
"""

import warnings
from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# In a notebook, importing any library that has a progress bar would print this, with a path.
warnings.filterwarnings("ignore", "IProgress not found")

#: The public names, by the module that holds them.
_PUBLIC = {
    "core.cache": ["cached", "use_cache"],
    "core.errors": ["InputError", "UnavailableError"],
    "core.parallel": ["parallel_map"],
    "data.cohort": ["Cohort"],
    "data.datasets.malik": ["load_malik_session"],
    "data.genes.gene_sets": ["load_gene_sets"],
    "data.genes.signatures": ["load_signatures"],
    "data.genes.symbols": ["to_symbols"],
    "data.loading": ["load_cohort"],
    "data.screen": ["DrugScreen"],
    "data.screen_loading": ["load_drug_screen"],
    "stats.classification": ["class_measures"],
    "stats.concordance": ["concordance_index"],
    "stats.curves": ["kaplan_meier", "logrank_test", "usable_horizon"],
    "stats.difference": ["Difference"],
    "features.modules.lmqcm": ["LmQCM"],
    "features.selection.late_integration": ["LateIntegration"],
    "features.selection.nca": ["NCASelector"],
    "models.base": ["OmicsModel"],
    "models.clinical": ["ClinicalCox"],
    "models.drug_base": ["DrugMean"],
    "models.drug_kernels": ["DrugKernelRidge"],
    "models.drug_moli": ["MOLI"],
    "models.drug_network": ["DrugNetwork", "DrugSVM"],
    "models.drug_response": ["DrugResponse"],
    "models.risk.classifier": ["RiskClassifier"],
    "models.risk.network": ["ClassNetwork"],
    "models.rivals": [
        "CoxNnet",
        "DeepSurv",
        "ElasticNetCox",
        "RIVALS",
        "RidgeCox",
        "make_rivals",
    ],
    "models.salmon.model": ["Salmon"],
    "models.saving": ["load_model"],
    "models.signature": ["Signature"],
    "models.solvers.regressor": ["NetworkRegressor"],
    "models.survival_forest": ["SurvivalForest"],
    "evaluation.added_value": ["AddedValue", "added_value"],
    "evaluation.batches": ["batch_concordance", "batch_effects", "within_batches"],
    "evaluation.classes": ["class_labels", "risk_classes"],
    "evaluation.comparison": ["compare", "molecular_score"],
    "evaluation.cross_validation": ["cross_validate"],
    "evaluation.decision": ["decision_curve"],
    "evaluation.drug_patients": ["validate_drugs"],
    "evaluation.drug_result": ["DrugResult"],
    "evaluation.drug_scores": ["drug_thresholds"],
    "evaluation.drug_transfer": ["match_scale", "shared_genes"],
    "evaluation.drug_validation": ["cross_validate_drugs"],
    "evaluation.external": ["Validation", "validate"],
    "evaluation.inputs": ["input_sets"],
    "evaluation.replication": ["Replication", "replicate"],
    "evaluation.result": ["CrossValidation"],
    "evaluation.scoring": ["score_patients"],
    "interpret.cohort": ["patient_flow", "table_one"],
    "interpret.enrichment": ["enrich"],
    "interpret.filters": ["filter_features"],
    "interpret.hazards": ["CoxRegression", "cox_regression"],
    "interpret.importance": ["importance", "rank_inputs"],
    "interpret.interaction": ["Interaction", "interaction_test"],
    "interpret.markers": ["hazard_ratios"],
    "interpret.modules": ["Modules", "find_modules"],
    "interpret.random_signatures": ["random_signatures"],
    "interpret.ranked": ["ranked_enrichment"],
    "interpret.stability": ["selection_stability"],
    "interpret.subgroups": ["compare_subgroups", "make_subgroups"],
    "interpret.synthetic": ["synthetic_patient"],
}
_HOMES = {name: home for home, names in _PUBLIC.items() for name in names}
__all__ = [*_HOMES, "plot"]


def __getattr__(name: str) -> Any:
    if name == "plot":
        return import_module("salmonlib.plot")
    if name not in _HOMES:
        raise AttributeError(f"module 'salmonlib' has no attribute {name!r}")
    return getattr(import_module(f"salmonlib.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
