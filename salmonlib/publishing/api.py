"""The page of the Python interface, which Sphinx's autodoc fills from the docstrings."""

import inspect
import pkgutil
import re

import salmonlib

#: The first of each family of models shows the methods that the others share.
_FIRST = ("Cohort", "Salmon", "OmicsModel", "RiskClassifier", "DrugScreen", "DrugResponse")
#: Classes that the public ones take or return, and that nobody makes by hand.
_RETURNED = (
    "evaluation.batches.BatchEffects",
    "core.cache.Cache",
    "models.risk.inputs.ClassDesign",
    "features.design.Design",
    "evaluation.drug_patients.DrugValidation",
    "features.eligibility.Eligible",
    "data.cohort.Endpoint",
    "evaluation.inputs.InputSet",
    "features.layer.LayerFeatures",
    "features.selection.late_integration.LayerSelection",
    "data.cohort.Origin",
    "stats.pooling.Pooled",
    "features.prior.Prior",
    "evaluation.classes.RiskClasses",
    "interpret.subgroups.SubgroupScores",
    "models.base.Training",
    "evaluation.batches.WithinBatches",
)
#: Inherited methods that only refuse.
_REFUSED = {("SurvivalForest", "save")}
_OPENING = (
    "These names come with ``import salmonlib as sl``. The examples assume that line, numpy as ``np``, pandas as "
    '``pd``, and ``cohort = sl.load_cohort("tcga-brca")``.'
)


def api_page() -> str:
    """List the public names, in reStructuredText."""
    members = {name: getattr(salmonlib, name) for name in (*_FIRST, *sorted(salmonlib.__all__))}
    lines = ["Python interface", "=" * 16, "", _OPENING, ""]
    lines += [".. currentmodule:: salmonlib", "", "Functions", "---------", ""]
    lines += [f".. autofunction:: {name}" for name, each in members.items() if inspect.isfunction(each)]
    lines += ["", "Classes", "-------", ""]
    homes: dict[object, str] = {}
    for name, each in members.items():
        if inspect.isclass(each):
            lines += _class(name, each, homes)
    lines += ["What they return", "-" * 16, ""]
    for path in _RETURNED:
        lines += _class(f"salmonlib.{path}", pkgutil.resolve_name(f"salmonlib.{path}"), homes)
    lines += ["Figures", "-------", "", salmonlib.plot.__doc__, ""]
    lines += [f".. autofunction:: salmonlib.plot.{name}" for name in sorted(salmonlib.plot.__all__)]
    return "\n".join(lines) + "\n"


def public_methods(kind: type) -> dict[str, object]:
    """Return the methods that are for users. The library's hooks have no section in their docstrings."""
    return {
        name: method
        for name, method in inspect.getmembers(kind, inspect.isroutine)
        if not name.startswith("_")
        and str(getattr(method, "__module__", "")).startswith("salmonlib")
        and re.search(r"^(Parameters|Returns)\n---", inspect.getdoc(method) or "", re.MULTILINE)
    }


def _class(name: str, kind: type, homes: dict[object, str]) -> list[str]:
    """Describe a class. ``homes`` says where each method has been described, so that none is twice."""
    lines, shared = [f".. autoclass:: {name}", ""], []
    for method_name, method in public_methods(kind).items():
        if (name, method_name) in _REFUSED:
            continue
        home = homes.setdefault((method_name, inspect.getdoc(method)), name)
        if home == name:
            lines += [f"   .. automethod:: {method_name}", ""]
        else:
            shared.append(f":py:meth:`~{home}.{method_name}`")
    return [*lines, f"   It also has {', '.join(shared)}.", ""] if shared else lines
