"""A manuscript's methods paragraph, written from the results that it describes."""

from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version

import numpy as np

from salmonlib import __version__
from salmonlib.analysis.prose import Prose, count, escape, listing, sentences
from salmonlib.analysis.wording import events, scope_note
from salmonlib.core.errors import InputError
from salmonlib.evaluation.batches import batch_of
from salmonlib.evaluation.folds import patient_splits
from salmonlib.evaluation.result import CrossValidation
from salmonlib.features.layer import LayerFeatures
from salmonlib.models.clinical import ClinicalCox
from salmonlib.models.salmon.candidates import PAN_CANCER_MEAN, PAN_CANCER_SD
from salmonlib.models.salmon.model import Salmon


def paragraph(
    result: CrossValidation, baseline: CrossValidation, strata: Sequence[str], seed: int, preset: str
) -> Prose:
    """Describe the patients, the features, the model and how it was judged."""
    cohort, layers = result.cohort, result.models[0].design_.layers
    parts = [
        f"We analysed {escape(cohort.endpoint.name)} in {count(len(cohort), 'patient')} ({events(cohort)}).",
        scope_note(cohort),
    ]
    if cohort.endpoint.cause_specific:
        parts.append("Deaths from other causes were censored.")
    if layers:
        parts.append(
            f"Features that were constant, or missing in over {next(iter(layers.values())).max_missing:.0%} of the "
            "patients, were removed, and other missing values were set to the feature's mean."
        )
        if clip := next(iter(layers.values())).clip:
            parts.append(
                f"Each feature was clipped at its {clip:.0%} and {1 - clip:.0%} quantiles, and standardised."
            )
    parts += [_layer(name, features) for name, features in layers.items()]
    if prior := result.prior:
        without = f", leaving out {listing(prior.left_out)}" if prior.left_out else ""
        parts.append(
            f"A prior score weighted the genes by their mean standardised Cox z-score in {len(prior.cancers)} TCGA "
            f"cancers (Anaya 2016){without}; its log hazard ratio per standard deviation had a normal prior with "
            f"mean {PAN_CANCER_MEAN} and standard deviation {PAN_CANCER_SD}."
        )
    steps = (
        "filtering, imputation, module finding, scaling and tuning" if layers else "imputation and scaling"
    )
    parts.append(
        f"Risk was modelled with {_model(result)}. Performance was estimated by {_folds(result, seed)}; {steps} "
        f"used the training patients only. The primary comparison was Harrell's concordance against "
        f"{_model(baseline)} on the same folds, by the corrected resampled t-test (Nadeau and Bengio 2003)."
    )
    if batch_of(cohort) is not None:
        parts.append("Concordance was also computed among patients of the same batch.")
    stratified = f", the adjusted one stratified by {listing(strata)}" if strata else ""
    reduced = ", with the reduced settings of the quick preset" if preset == "quick" else ""
    return sentences(
        *parts,
        f"Absolute risks and net benefit were assessed at {result.horizon:g} months, and follow-up by the reverse "
        f"Kaplan-Meier method. The molecular score was the out-of-fold log cumulative hazard of {escape(result.name)} "
        f"less that of the baseline model. Hazard ratios came from Cox models of complete cases{stratified}, and "
        "proportional hazards were tested with scaled Schoenfeld residuals against Kaplan-Meier time.",
        f"We used salmonlib {__version__} and lifelines {version('lifelines')}{reduced}.",
    )


def _layer(name: str, features: LayerFeatures) -> str:
    if features.kind == "eigengenes":
        return (
            f"The layer {escape(name)} was supplied as eigengenes, computed before the patients were split."
        )
    shares = {"low mean": features.mean_filter, "low variance": features.variance_filter}
    steps = [
        f"{share:.0%} for a {reason}" for reason, share in shares.items() if reason in features.filter_counts_
    ]
    filters = f"features were dropped ({', then '.join(steps)}), and " if steps else ""
    components = (
        f", alongside up to {features.components} principal components" if features.components else ""
    )
    return (
        f"For {escape(name)}, {filters}modules were sought with lmQCM "
        f"({features.correlation.capitalize()} correlation, γ = {features.gamma:g}, β = {features.beta:g}, at least "
        f"{features.min_size} features) and summarised by their eigengenes{components}."
    )


def _model(result: CrossValidation) -> str:
    """Describe the two models that the book knows in words, and any other by its name and settings."""
    model = result.model
    recipe = model.recipe(result.cohort)
    burdens = [f"log-transformed {name}" if name in recipe.logged else name for name in recipe.burdens]
    direct = [*recipe.clinical, *burdens]
    if type(model) is ClinicalCox and model.ridge == ClinicalCox.ridge:
        return f"a Cox model of {listing(direct)}" if direct else "a constant score"
    if type(model) is not Salmon or model.published or model.select:
        inputs = [*recipe.layers, *direct]
        return f"{escape(result.name)}, as {escape(repr(model))}, given {listing(inputs or ['no inputs'])}"
    head = f", in which {listing(direct)} entered the output directly" if direct else ""
    return (
        f"SALMON (Huang et al. 2019), a Cox network with a branch for each layer{head}. Candidates of differing "
        "shrinkage were fitted on Efron's partial likelihood and averaged according to their evidence: Laplace's "
        f"approximation for linear ones, and up to {model.inner_folds} inner folds for those with hidden units, "
        f"which were trained for {count(model.epochs, 'epoch')}"
    )


def _folds(result: CrossValidation, seed: int) -> str:
    """Say how the patients were dealt, if dealing them so again gives the result's own splits."""
    folds, repeats = result.scores[["fold", "repeat"]].nunique()
    for split, words in {"stratified": "stratified by event", "batch": "that held out whole batches"}.items():
        with suppress(InputError):
            dealt = patient_splits(result.cohort, folds, repeats, seed, split)
            if len(dealt) == len(result.splits) and all(map(_same_split, dealt, result.splits)):
                return f"{folds}-fold cross-validation with folds {words} ({count(repeats, 'repeat')}, seed {seed})"
    return f"cross-validation over {count(len(result.splits), 'split')}"


def _same_split(one: Sequence[np.ndarray], other: Sequence[np.ndarray]) -> bool:
    return all(map(np.array_equal, one, other))
