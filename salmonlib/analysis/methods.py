"""A manuscript's methods paragraph, written from the parameters of a run."""

from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from salmonlib import __version__
from salmonlib.analysis import stages
from salmonlib.analysis.batches import batch_of
from salmonlib.analysis.prose import Prose, count, escape, listing, sentences
from salmonlib.analysis.run import Run
from salmonlib.analysis.wording import events, plain
from salmonlib.features.layer import LayerFeatures


def paragraph(run: Run) -> Prose:
    """Describe the patients, the features, the model and how it was judged."""
    cohort, p = run.cohort, run.parameters
    layers = stages.cohort_features(run)
    direct = [*cohort.clinical, *(f"log-transformed {name}" for name in cohort.burdens)]
    folds = "that held out whole batches" if p.split == "batch" else "stratified by event"
    baseline = (
        f"a Cox model of {listing(cohort.clinical)}" if len(cohort.clinical.columns) else "a constant score"
    )
    return sentences(
        f"We analysed {escape(cohort.endpoint.name)} in {count(len(cohort), 'patient')} ({events(cohort)}).",
        "Deaths from other causes were censored." if cohort.endpoint.cause_specific else "",
        f"Features that were constant, or missing in over {p.max_missing:.0%} of the patients, were removed, and other "
        "missing values were set to the feature's mean.",
        *(_layer(name, features) for name, features in layers.items()),
        "Risk was modelled with SALMON (Huang et al. 2019), a Cox network with a branch for each layer"
        + (f", in which {listing(direct)} entered the output directly." if direct else "."),
        f"Candidate networks of differing shrinkage were trained for {count(p.epochs, 'epoch')} on Efron's partial "
        f"likelihood, and averaged according to their likelihood on up to {p.inner_folds} inner folds.",
        f"Performance was estimated by {p.folds}-fold cross-validation with folds {folds} "
        f"({count(p.repeats, 'repeat')}, seed {p.seed}); filtering, imputation, module finding, scaling and tuning "
        "used the training patients only.",
        f"The primary comparison was Harrell's concordance against {baseline} on the same folds, by the corrected "
        "resampled t-test (Nadeau and Bengio 2003).",
        "Concordance was also computed among patients of the same batch."
        if batch_of(run) is not None
        else "",
        f"Absolute risks and net benefit were assessed at {run.horizon:g} months, and follow-up by the reverse "
        "Kaplan-Meier method.",
        "The molecular score was the out-of-fold log cumulative hazard of SALMON less that of the baseline model.",
        "Hazard ratios came from Cox models of complete cases"
        + (f", the adjusted one stratified by {listing(p.strata)}," if p.strata else ",")
        + " and proportional hazards were tested with scaled Schoenfeld residuals against Kaplan-Meier time.",
        f"We used salmonlib {__version__} and lifelines {version('lifelines')}"
        + (", with the reduced settings of the quick preset." if p.preset == "quick" else "."),
    )


def writer(text: str) -> Callable[[Path], object]:
    """Return a function that saves a paragraph as plain text."""
    return lambda path: path.write_text(plain(text) + "\n", encoding="utf-8")


def _layer(name: str, features: LayerFeatures) -> str:
    if features.kind == "eigengenes":
        return (
            f"The layer {escape(name)} was supplied as eigengenes, computed before the patients were split."
        )
    shares = {"low mean": features.mean_filter, "low variance": features.variance_filter}
    steps = [f"{share:.0%} for a {reason}" for reason, share in shares.items() if reason in features.fates_]
    filters = f"features were dropped ({', then '.join(steps)}), and " if steps else ""
    components = (
        f", alongside up to {features.components} principal components" if features.components else ""
    )
    return (
        f"For {escape(name)}, {filters}modules were sought with lmQCM "
        f"({features.correlation.capitalize()} correlation, γ = {features.gamma:g}, β = {features.beta:g}, at least "
        f"{features.min_size} features) and summarised by their eigengenes{components}."
    )
