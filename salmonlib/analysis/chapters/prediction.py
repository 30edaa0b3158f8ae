"""The `prediction` chapter: one constructed patient, and the model's test on another cohort."""

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from salmonlib.analysis import stages
from salmonlib.analysis.labels import input_names
from salmonlib.analysis.prose import Prose, count, escape, interval, listing, sentences, signed
from salmonlib.analysis.run import Run, stage
from salmonlib.analysis.validation import read_patients
from salmonlib.analysis.wording import CLINICAL, SALMON, cause_specific_note
from salmonlib.core.errors import InputError, UnavailableError
from salmonlib.data.cohort import Cohort
from salmonlib.data.loading import load_cohort
from salmonlib.evaluation.external import Validation, validate
from salmonlib.evaluation.scoring import score_patients
from salmonlib.models.case_mix import level_name

#: The built-in cohorts that share a disease and gene-level expression with SCAN-B.
VALIDATED = ("tcga-brca", "tcga-brca-full")
_DRIVERS, _MOST_DRAWS = 10, 50
_CASE = ["constructed"]


@stage(*stages.SALMON)
def profile(run: Run, number: int = 0) -> Cohort:
    """Construct a patient who is nobody in the cohort. Each ``number`` gives other omics.

    Now and then a draw is too unusual for the model to score, and is made again.
    """
    rng, model = np.random.default_rng([run.parameters.seed, number]), stages.final_model(run)
    for _ in range(_MOST_DRAWS):
        patient = draw_patient(run.cohort, rng)
        if not model.reasons(patient).item():
            break
    return patient


def draw_patient(cohort: Cohort, rng: np.random.Generator) -> Cohort:
    """Draw omics with the cohort's correlations, in which each feature keeps its own distribution.

    Ordered covariates are at their upper quartile, and the others at their commonest value.
    """
    weights, layers = rng.normal(size=len(cohort)), {}
    for name, table in cohort.layers.items():
        known = table.count().to_numpy()
        normal_scores = np.nan_to_num(ndtri(table.rank().to_numpy() / (known + 1)))
        drawn = weights @ normal_scores / np.maximum(np.linalg.norm(normal_scores, axis=0), 1e-9)
        places = np.rint(ndtr(drawn) * np.maximum(known - 1, 0)).astype(int)
        values = np.take_along_axis(np.sort(table.to_numpy(), axis=0), places[None], axis=0)
        layers[name] = pd.DataFrame(values, _CASE, table.columns)
    clinical, burdens = (
        pd.DataFrame({name: _typical(column) for name, column in table.items()}, _CASE)
        for table in (cohort.clinical, cohort.burdens)
    )
    return Cohort(
        layers,
        clinical,
        kinds=cohort.kinds,
        burdens=burdens,
        endpoint=cohort.endpoint,
        categorical=cohort.categorical,
    )


def _typical(column: pd.Series) -> pd.Series:
    known = column.dropna()
    ordered = pd.api.types.is_numeric_dtype(known) or (known.dtype == "category" and known.cat.ordered)
    chosen = known.sort_values().iloc[3 * len(known) // 4 :] if ordered else known.mode()
    return (chosen if len(known) else column).iloc[:1].set_axis(_CASE)


def _scored(run: Run) -> pd.Series:
    return score_patients(stages.final_model(run), profile(run), run.horizon).iloc[0]


def answer(run: Run) -> tuple[str, str]:
    """Give the external result where there is one, and the constructed patient's risk."""
    found, scored = external(run), _scored(run)
    patient = (
        f"For a constructed patient, the model puts the risk of {escape(run.cohort.endpoint.event)} within "
        f"{run.horizon:g} months at {scored['probability']:.0%}, where the clinical-only model says "
        f"{scored['clinical_probability']:.0%}."
    )
    if found is None:
        return patient, "This run does not test the model on another cohort."
    gain = found.difference
    verdict = (
        "which is inconclusive" if gain.verdict == "inconclusive" else f"so SALMON is {gain.verdict} there"
    )
    return (
        f"In the independent SCAN-B cohort, SALMON trained on the shared inputs has a concordance of "
        f"{found.measure('concordance')['mean']:.3f}, against {found.measure('concordance', 'clinical')['mean']:.3f} "
        f"for the clinical-only model: a difference of {interval(*gain[:3])}, {verdict}."
    ), patient


def describe(patient: Cohort) -> Prose:
    """List the constructed patient's covariates."""
    values = [
        f"{name} {level_name(value)}"
        for name, value in patient.clinical.astype(object).iloc[0].dropna().items()
    ]
    return sentences(
        f"The constructed patient has {listing(values)}."
        if values
        else "The constructed patient has no covariates.",
        f"The profile holds {count(sum(t.shape[1] for t in patient.layers.values()), 'molecular value')}.",
    )


def read_score(run: Run) -> Prose:
    """Turn the score into a hazard ratio, a group and a probability."""
    scored, model = _scored(run), stages.final_model(run)
    return Prose(
        f"The score is {signed(scored['risk'], 2)} and the training median is {signed(model.cut_, 2)}, so this patient "
        f"is in the {'high' if scored['high_risk'] else 'low'}-risk group, with "
        f"{np.exp(scored['risk'] - model.cut_):.2f} times the hazard of the median patient."
    )


def curves(run: Run, patient: Cohort) -> pd.DataFrame:
    """Return a patient's survival by both models, and the median patient's, while a tenth are still followed."""
    model = stages.final_model(run)
    months = np.linspace(0, max(run.horizon, run.cohort.time.quantile(0.9)), 200)
    own = model.predict_survival(patient, months).iloc[0].to_numpy()
    wide = {
        "time": months,
        f"This patient: {SALMON}": own,
        f"This patient: {CLINICAL.lower()}": model.clinical_.predict_survival(patient, months)
        .iloc[0]
        .to_numpy(),
        "The median patient": own ** np.exp(model.cut_ - model.predict(patient).iloc[0]),
    }
    return pd.DataFrame(wide).melt("time", var_name="profile", value_name="survival")


def read_curves(run: Run) -> Prose:
    """Give the risk at the horizon, and how far it moves with the training patients."""
    scored, patient, horizon = _scored(run), profile(run), np.array([run.horizon])
    models = stages.salmon_folds(run).models
    risks = [1 - model.survival(model.design_.matrix(patient), horizon).item() for model in models]
    return sentences(
        f"The risk within {run.horizon:g} months is {scored['probability']:.0%} by SALMON and "
        f"{scored['clinical_probability']:.0%} by the clinic alone.",
        f"The {len(models)} cross-validation models give this patient from {min(risks):.0%} to {max(risks):.0%}. "
        "They share most of their training patients, so that range understates the uncertainty.",
        cause_specific_note(run.cohort.endpoint),
    )


def drivers(run: Run, patient: Cohort) -> pd.DataFrame:
    """Return the inputs that move a patient's score most, each with its ``effect``."""
    effects = stages.final_model(run).contributions(patient).iloc[0]
    effects = effects[effects.abs() > 1e-6].sort_values(key=abs, ascending=False).head(_DRIVERS)
    names = input_names(run, effects.index.get_level_values(0), effects.index.get_level_values(1))
    return pd.DataFrame({"input": names, "effect": effects.to_numpy()})


def read_drivers(table: pd.DataFrame) -> Prose:
    """Name the inputs that raise and lower the hazard most."""
    if table.empty:
        return Prose("No input moves this patient's score: the model gives everybody the same risk.")
    return sentences(
        *(
            f"The hazard is {verb} most by {escape(rows['input'].iloc[0])}, which multiplies it by "
            f"{np.exp(rows['effect'].iloc[0]):.2f}."
            for verb, rows in (
                ("raised", table[table["effect"] > 0]),
                ("lowered", table[table["effect"] < 0]),
            )
            if len(rows)
        )
    )


def refusal(run: Run, patient: Cohort) -> Prose:
    """Quote what the model says of a patient whom it should not score."""
    try:
        stages.final_model(run).predict(patient)
    except InputError as error:
        return Prose(f"The model refuses:\n\n> {escape(error)}")
    return Prose(
        "The model accepts this patient: its checks catch gross differences only, and none on mutations."
    )


def shared_inputs(training: Cohort, other: Cohort) -> Cohort:
    """Cut a cohort down to the mRNA genes and the covariates that another cohort has too."""
    genes = training.layers["mrna"].columns.intersection(other.layers["mrna"].columns, sort=False)
    covariates = training.clinical.columns.intersection(other.clinical.columns, sort=False)
    return training.replace(
        layers={"mrna": training.layers["mrna"][genes]}, clinical=training.clinical[covariates], burdens=None
    )


@stage(*stages.SALMON, "bootstraps")
def _on_scan_b(run: Run) -> tuple[Validation, int, list[str]]:
    other = load_cohort("scan-b")
    training = shared_inputs(run.cohort, other)
    by_layer = {
        name: {layer: each for layer, each in value.items() if layer == "mrna"}
        for name, value in stages.salmon(run).get_params().items()
        if isinstance(value, dict)
    }
    model = stages.salmon(run, **by_layer).fit(training, run.cache)
    found = validate(
        model, other, standardise=True, bootstraps=run.parameters.bootstraps, seed=run.parameters.seed
    )
    return found, training.layers["mrna"].shape[1], list(training.clinical)


def external(run: Run) -> Validation | None:
    """Return the validation on SCAN-B, or None if that does not suit the cohort or cannot be downloaded."""
    try:
        return _on_scan_b(run)[0] if run.study.builtin in VALIDATED else None
    except UnavailableError:
        return None


def describe_external(run: Run) -> Prose:
    """Say what was validated on SCAN-B, or how to validate on a cohort of one's own."""
    if run.study.builtin not in VALIDATED:
        return Prose(
            "This run has no second cohort, so **the model has not been validated externally**. When you have one, "
            "describe it in a study file, with the same layers and covariates under the same names, and run:\n\n"
            "```text\nsalmonlib validate BUILD/model other-study.yml --out validation\n```\n\n"
            "`BUILD` is the folder that `salmonlib build` wrote. The command reports these three things, with both "
            "cohorts' case mix. Add `--standardise` if the cohort was measured on another scale."
        )
    try:
        found, genes, covariates = _on_scan_b(run)
    except UnavailableError:
        return Prose(
            "**The test on SCAN-B was not run**, because that cohort could not be downloaded. With a network, "
            "run `salmonlib fetch scan-b`, and then this chapter again."
        )
    absent = run.cohort.clinical.columns.difference(covariates, sort=False)
    return sentences(
        "The second cohort is a sample of SCAN-B, a population-based study of breast cancer in Sweden "
        "([Brueffer et al., 2018](cite:brueffer2018)). It played no part in designing or tuning the model.",
        f"The two cohorts share {count(genes, 'gene')} and {listing(covariates)}, so a SALMON was trained here on just "
        "those, frozen, and applied there, with each gene standardised on SCAN-B.",
        f"Both models lack {listing(absent)}, so neither is the model of the other chapters."
        if len(absent)
        else "",
        read_patients(found),
    )
