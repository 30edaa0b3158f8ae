"""The screen, models and cached fits that the two drug chapters share."""

import functools
from pathlib import Path

import pandas as pd

from salmonlib.analysis.run import Run, stage
from salmonlib.data.screen import DrugScreen
from salmonlib.data.screen_loading import load_drug_screen
from salmonlib.evaluation.drug_result import DrugResult
from salmonlib.evaluation.drug_validation import cross_validate_drugs
from salmonlib.evaluation.folds import scorable_lines
from salmonlib.models.drug_base import DrugMean, DrugModel
from salmonlib.models.drug_kernels import DrugKernelRidge
from salmonlib.models.drug_network import DrugNetwork, DrugSVM
from salmonlib.models.drug_response import DrugResponse

MEAN, NETWORK, RIDGE, DEFAULT = "drug's mean", "network", "kernel ridge", "default"
#: The tissue of Malik et al., by its TCGA label.
PAPERS_TISSUE = "BRCA"


@functools.lru_cache(maxsize=1)
def _loaded(source: str, stamps: tuple[object, ...]) -> tuple[DrugScreen, str]:
    loaded = load_drug_screen(source)
    return loaded, loaded.fingerprint()


def _with_fingerprint(run: Run) -> tuple[DrugScreen, str]:
    source = run.parameters.screen
    stamps = [(file.resolve(), file.stat().st_mtime_ns) for file in Path(source).expanduser().glob("*")]
    return _loaded(source, tuple(stamps))


def screen(run: Run) -> DrugScreen:
    """Return the run's screen, read once per session unless its files change."""
    return _with_fingerprint(run)[0]


def fingerprint(run: Run) -> str:
    """Return the hash of the screen: an argument of every stage that reads it."""
    return _with_fingerprint(run)[1]


def tissue(run: Run) -> str:
    """Return the tissue in focus, or ``all``."""
    papers = (screen(run).tissue == PAPERS_TISSUE).any()
    return run.parameters.tissue or (PAPERS_TISSUE if papers else "all")


def focus(run: Run) -> DrugScreen:
    """Return the paper's scale: the lines of the tissue in focus, and the drugs best covered in them."""
    lines = screen(run).subset(scorable_lines(screen(run), tissue(run)))
    panel = lines.best_covered(run.parameters.drug_panel)
    return lines.subset(drugs=panel[lines.response[panel].count() > 0])


def network(run: Run) -> DrugNetwork:
    """Return the paper's model under the run's parameters, unfitted."""
    p = run.parameters
    return DrugNetwork(None, p.drug_features, p.drug_candidates, trials=p.drug_trials, seed=p.seed)


def small_models(run: Run) -> dict[str, DrugModel]:
    """Return, by name, the models that are trained at the paper's scale."""
    p, layers = run.parameters, list(screen(run).layers)
    models: dict[str, DrugModel] = {MEAN: DrugMean(), NETWORK: network(run)}
    if "early" in p.drug_rivals and len(layers) > 1:
        models["network, early integration"] = network(run).set_params(integration="early")
    if "single" in p.drug_rivals and len(layers) > 1:
        models |= {f"network, {name} alone": network(run).set_params(layers=[name]) for name in layers}
    if "svm" in p.drug_rivals:
        models["SVM"] = DrugSVM(None, p.drug_features, p.drug_candidates, seed=p.seed)
    if "moli" in p.drug_rivals:
        from salmonlib.models.drug_moli import MOLI

        models["MOLI"] = MOLI(threshold=p.drug_threshold, seed=p.seed)
    if len(screen(run).lines_of(tissue(run))) < len(screen(run)):
        models |= {f"{RIDGE}, one tissue": DrugKernelRidge(), f"{DEFAULT}, one tissue": DrugResponse()}
    return models


@stage("screen", "tissue", "drug_panel", "folds", "seed", cohort=False)
def _validated(run: Run, fingerprint: str, model: DrugModel, small: bool) -> DrugResult:
    lines = focus(run) if small else screen(run)
    return cross_validate_drugs(model, lines, tissue(run), run.parameters.folds, run.parameters.seed)


def validated(run: Run, model: DrugModel, small: bool = False) -> DrugResult:
    """Cross-validate on the run's folds, training on the whole screen or, if ``small``, on its `focus`."""
    return _validated(run, fingerprint(run), model, small)


def baseline(run: Run) -> DrugResult:
    """Return each drug's mean over the training lines of the tissue in focus, for all drugs."""
    p = run.parameters
    return cross_validate_drugs(DrugMean(), screen(run), tissue(run), p.folds, p.seed, other_tissues=False)


def screen_results(run: Run) -> dict[str, DrugResult]:
    """Return the baseline and the models that are trained on the whole screen, for all drugs."""
    models = {RIDGE: DrugKernelRidge(), DEFAULT: DrugResponse()}
    return {MEAN: baseline(run)} | {name: validated(run, model) for name, model in models.items()}


def panel_results(run: Run) -> dict[str, DrugResult]:
    """Return every model's result for the panel's drugs, on the same lines and folds."""
    whole, panel = screen_results(run), focus(run).drugs
    small = {name: validated(run, model, small=True) for name, model in small_models(run).items()}
    return small | {name: whole[name].of(panel) for name in (RIDGE, DEFAULT)}


@stage("screen", "tissue", "drug_panel", cohort=False)
def _fitted_small(run: Run, fingerprint: str, model: DrugModel) -> DrugModel:
    return model.fit(focus(run))


def fitted_network(run: Run) -> DrugNetwork:
    """Return the paper's model fitted on every line in focus. Nothing is scored with it."""
    fitted = _fitted_small(run, fingerprint(run), network(run))
    assert isinstance(fitted, DrugNetwork)
    return fitted


@stage("screen", cohort=False)
def _explained(run: Run, fingerprint: str) -> tuple[pd.Series, pd.DataFrame]:
    model = DrugResponse().fit(screen(run))
    return model.layer_weights_, model.biomarkers_.drop_duplicates("drug", ignore_index=True)


def default_explained(run: Run) -> tuple[pd.Series, pd.DataFrame]:
    """Return the layer weights and each drug's likeliest biomarker, from the default fitted on all lines."""
    return _explained(run, fingerprint(run))
