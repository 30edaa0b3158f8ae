"""A manuscript's methods for the patients and the main model, written from the results that they describe."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from salmonlib.analysis.prose import count, escape, listing, sentences
from salmonlib.analysis.wording import events, scope_note
from salmonlib.core.errors import InputError
from salmonlib.data.cohort import Cohort
from salmonlib.evaluation.batches import batch_of
from salmonlib.evaluation.folds import patient_splits
from salmonlib.evaluation.result import CrossValidation
from salmonlib.features.layer import LayerFeatures
from salmonlib.interpret.cohort import patient_flow
from salmonlib.models.clinical import ClinicalCox
from salmonlib.models.salmon.candidates import PAN_CANCER_MEAN, PAN_CANCER_SD
from salmonlib.models.salmon.model import Salmon


def sections(result: CrossValidation, baseline: CrossValidation, seed: int, preset: str) -> dict[str, str]:
    """Describe the patients, the features, the model and how it was judged, by heading."""
    return {
        "Patients": _patients(result.cohort),
        "Predictors": _predictors(result),
        "Models": _models(result, baseline),
        "Cross-validation": _validation(result, seed, preset),
    }


def _patients(cohort: Cohort) -> str:
    lost = patient_flow(cohort).query("lost")["patients"].sum()
    return sentences(
        escape(cohort.origin.description),
        f"We analysed {escape(cohort.endpoint.name)} in {count(len(cohort), 'patient')} ({events(cohort)}).",
        scope_note(cohort),
        f"Another {count(lost, 'patient')} could not be used." if lost else "",
        "Deaths from other causes were censored." if cohort.endpoint.cause_specific else "",
        *(f"Layer {escape(name)}: {escape(scale)}" for name, scale in cohort.origin.scales.items()),
    )


def _predictors(result: CrossValidation) -> str:
    cohort, design, parts = result.cohort, result.models[0].design_, []
    if design.covariates.names_:
        parts.append(
            "Numeric covariates entered linearly, ordered categories by rank, and other categories as indicators. "
            "A missing number or rank was set to the training patients' median, and a missing category's indicators "
            "to their shares."
        )
    if design.layers:
        first = next(iter(design.layers.values()))
        parts.append(
            f"Molecular features that were constant, or missing in over {first.max_missing:.0%} of the patients, "
            "were removed, and other missing values were set to the feature's training mean."
        )
        lacking = (~cohort.coverage()[list(design.layers)]).sum()
        if lacking.any():
            each = listing(f"{number:,} for {name}" for name, number in lacking.items() if number)
            parts.append(
                f"Patients who lacked a whole layer ({each}) were kept, and taken to be average in it."
            )
        if first.clip:
            parts.append(
                f"Each feature was clipped at its {first.clip:.0%} and {1 - first.clip:.0%} quantiles, and "
                "standardised."
            )
    return sentences(*parts, *(_layer(name, features) for name, features in design.layers.items()))


def _models(result: CrossValidation, baseline: CrossValidation) -> str:
    parts = [f"Risk was modelled with {_model(result)}."]
    if prior := result.prior:
        without = f", leaving out {listing(prior.left_out)}" if prior.left_out else ""
        parts.append(
            f"A prior score weighted the genes by their mean standardised Cox z-score in {len(prior.cancers)} TCGA "
            f"cancers ([Anaya, 2016](cite:anaya2016)){without}; its log hazard ratio per standard deviation had a "
            f"normal prior with mean {PAN_CANCER_MEAN} and standard deviation {PAN_CANCER_SD}."
        )
    return sentences(*parts, f"The baseline for comparison was {_model(baseline)}.")


def _validation(result: CrossValidation, seed: int, preset: str) -> str:
    steps = "imputation and scaling"
    if result.models[0].design_.layers:
        steps = "filtering, imputation, module finding, scaling and tuning"
    return sentences(
        f"Performance was estimated by {_folds(result, seed)}; {steps} used the training patients only. The primary "
        "comparison was of the mean concordance ([Harrell et al., 1982](cite:harrell1982)) with the baseline's on "
        "the same folds, by the corrected resampled t-test ([Nadeau and Bengio, 2003](cite:nadeau2003)). Tests were "
        "two-sided at the 5% level unless stated.",
        "Concordance was also computed among patients of the same batch."
        if batch_of(result.cohort) is not None
        else "",
        "Risk groups were divided at the training patients' median score. They, and calibration at "
        f"{result.horizon:g} months with Breslow's baseline hazard ([Breslow, 1974](cite:breslow1974)), were assessed "
        "on the first repeat's held-out predictions.",
        "The run had the reduced settings of the quick preset." if preset == "quick" else "",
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
        f"([Zhang and Huang, 2014](cite:zhang2014); "
        f"{features.correlation.capitalize()} correlation, γ = {features.gamma:g}, β = {features.beta:g}, at least "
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
        f"SALMON ([Huang et al., 2019](cite:huang2019)), a Cox network with a branch for each layer{head}. "
        "Candidates of differing shrinkage were fitted on the partial likelihood ([Efron, 1977](cite:efron1977)) "
        "and averaged according to their evidence: Laplace's "
        f"approximation for linear ones, and up to {model.inner_folds} inner folds for those with hidden units, "
        f"which were trained for {count(model.epochs, 'epoch')}"
    )


def _folds(result: CrossValidation, seed: int) -> str:
    """Say how the patients were dealt, if dealing them so again gives the result's own splits."""
    folds, repeats = result.scores[["fold", "repeat"]].nunique()
    for split, words in {"stratified": "stratified by event", "batch": "that held out whole batches"}.items():
        with suppress(InputError):
            dealt = patient_splits(result.cohort, folds, repeats, seed, split)
            if len(dealt) == len(result.splits) and all(map(_same_split, dealt, result.splits, strict=True)):
                return f"{folds}-fold cross-validation with folds {words} ({count(repeats, 'repeat')}, seed {seed})"
    return f"cross-validation over {count(len(result.splits), 'split')}"


def _same_split(one: Sequence[np.ndarray], other: Sequence[np.ndarray]) -> bool:
    return all(map(np.array_equal, one, other, strict=True))
