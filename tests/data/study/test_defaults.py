"""A parameter of the book and the argument that it feeds have one default."""

import inspect

import pytest

import salmonlib as sl
from salmonlib.data.study.parameters import Parameters
from salmonlib.interpret.enrichment import enrich, enriched
from salmonlib.interpret.ranked import ranked_enrichment
from salmonlib.models.drug_moli import MOLI
from salmonlib.models.drug_network import DrugSVM
from salmonlib.models.solvers.regressor import NetworkRegressor
from salmonlib.stats.thresholds import thresholds

OMICS = [
    "gamma",
    "beta",
    "min_size",
    "correlation",
    "components",
    "max_missing",
    "mean_filter",
    "variance_filter",
    "inner_folds",
    "seed",
    "device",
]
#: A parameter, a class or function, and its argument.
FEEDS = [
    *((name, sl.OmicsModel, name) for name in OMICS),
    ("correlation", sl.LmQCM, "correlation"),
    ("hidden", sl.Salmon, "hidden"),
    ("ensemble", sl.Salmon, "ensemble"),
    *(("epochs", model, "epochs") for model in (sl.Salmon, sl.CoxNnet, sl.DeepSurv)),
    ("trees", sl.SurvivalForest, "trees"),
    ("folds", sl.cross_validate, "cv"),
    *(("bootstraps", function, "bootstraps") for function in (sl.compare, sl.validate)),
    ("importance_method", sl.importance, "method"),
    ("permutations", sl.importance, "permutations"),
    ("fdr", enriched, "fdr"),
    *(("min_set_size", function, "min_size") for function in (enrich, ranked_enrichment)),
    *(("max_set_size", function, "max_size") for function in (enrich, ranked_enrichment)),
    ("gsea_permutations", ranked_enrichment, "permutations"),
    *(("nca_features", model, "n_features") for model in (sl.RiskClassifier, sl.NCASelector)),
    *(("nca_alpha", model, "alpha") for model in (sl.RiskClassifier, sl.NCASelector)),
    ("nca_candidates", sl.RiskClassifier, "max_features"),
    ("class_hidden", sl.RiskClassifier, "hidden"),
    ("class_trials", sl.RiskClassifier, "trials"),
    *((name, sl.RiskClassifier, name) for name in ("horizon", "max_missing", "inner_folds", "seed")),
    *(("drug_features", model, "n_features") for model in (sl.DrugNetwork, DrugSVM)),
    *(("drug_candidates", model, "max_features") for model in (sl.DrugNetwork, DrugSVM)),
    *(("drug_trials", model, "trials") for model in (sl.DrugNetwork, NetworkRegressor)),
    ("drug_threshold", MOLI, "threshold"),
    ("drug_threshold", thresholds, "method"),
]


@pytest.mark.parametrize(("parameter", "taker", "argument"), FEEDS)
def test_a_parameter_has_the_default_of_the_argument_that_it_feeds(parameter, taker, argument):
    default = inspect.signature(taker).parameters[argument].default
    assert getattr(Parameters(), parameter) == (list(default) if isinstance(default, tuple) else default)
