"""The one table between the names in a saved model and the classes that they stand for."""

from importlib import import_module
from typing import Any

import pandas as pd

from salmonlib.core.errors import InputError

#: By stored name, where the class is now. A stored name never changes: when a class moves, change its value.
HOMES = {
    "data.readings.Reading": "data.assembly.readings.Reading",
    "features.clipping.Clipping": "features.clipping.Clipping",
    "features.covariates.CovariateEncoder": "features.covariates.CovariateEncoder",
    "features.design.Design": "features.design.Design",
    "features.fingerprints.CallHashes": "features.fingerprints.CallHashes",
    "features.fingerprints.ProfileHashes": "features.fingerprints.ProfileHashes",
    "features.layer.LayerFeatures": "features.layer.LayerFeatures",
    "features.nca.NCASelector": "features.selection.nca.NCASelector",
    "features.prior.Prior": "features.prior.Prior",
    "features.rereading.Readings": "features.rereading.Readings",
    "features.selection.LateIntegration": "features.selection.late_integration.LateIntegration",
    "features.selection.LayerSelection": "features.selection.late_integration.LayerSelection",
    "features.signature.SignatureFeatures": "features.signature.SignatureFeatures",
    "features.standardiser.Standardiser": "features.standardiser.Standardiser",
    "features.usual_range.UsualRange": "features.usual_range.UsualRange",
    "models.class_inputs.ClassDesign": "models.risk.inputs.ClassDesign",
    "models.class_network.ClassNetwork": "models.risk.network.ClassNetwork",
    "models.clinical.ClinicalCox": "models.clinical.ClinicalCox",
    "models.drug_base.DrugMean": "models.drug_base.DrugMean",
    "models.drug_kernels.DrugKernelRidge": "models.drug_kernels.DrugKernelRidge",
    "models.drug_kernels.LayerKernel": "models.drug_kernels.LayerKernel",
    "models.drug_moli.MOLI": "models.drug_moli.MOLI",
    "models.drug_network.DrugNetwork": "models.drug_network.DrugNetwork",
    "models.drug_network.DrugSVM": "models.drug_network.DrugSVM",
    "models.drug_regressor.NetworkRegressor": "models.solvers.regressor.NetworkRegressor",
    "models.drug_response.DrugResponse": "models.drug_response.DrugResponse",
    "models.network.Network": "models.solvers.network.Network",
    "models.perceptron.Perceptron": "models.solvers.perceptron.Perceptron",
    "models.risk_classifier.RiskClassifier": "models.risk.classifier.RiskClassifier",
    "models.rivals.CoxNnet": "models.rivals.CoxNnet",
    "models.rivals.DeepSurv": "models.rivals.DeepSurv",
    "models.rivals.ElasticNetCox": "models.rivals.ElasticNetCox",
    "models.rivals.Linear": "models.rivals.Linear",
    "models.rivals.RidgeCox": "models.rivals.RidgeCox",
    "models.rivals.SurvivalForest": "models.survival_forest.SurvivalForest",
    "models.salmon.Salmon": "models.salmon.model.Salmon",
    "models.signature.Signature": "models.signature.Signature",
    "models.tuning.Ensemble": "models.solvers.tuning.Ensemble",
}
_STORED = {f"salmonlib.{home}": name for name, home in HOMES.items()}


def stored_name(kind: type) -> str:
    """Return the name under which a class is saved."""
    name = _STORED.get(f"{kind.__module__}.{kind.__name__}")
    if name is None:
        raise InputError(f"Only salmonlib's own models can be saved, and not {kind.__name__}.")
    return name


def stored_class(name: str) -> type:
    """Return the class of a stored name. Only that class's module is imported."""
    if name not in HOMES:
        raise ValueError(f"{name!r} is not part of a model")
    module, _, class_name = HOMES[name].rpartition(".")
    return getattr(import_module(f"salmonlib.{module}"), class_name)


def renamed(name: str, attributes: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """Return the present name and attributes of a stored object whose class has been merged or reworded."""
    if "fates_" in attributes:
        attributes["filter_counts_"] = attributes.pop("fates_")
    if name == "models.drug_base.LayerScale":
        return "features.standardiser.Standardiser", {
            "columns": pd.Index(attributes["features"]),
            "mean": attributes["mean"],
            "scale": attributes["sd"],
            "calls": attributes["calls"],
        }
    return name, attributes
