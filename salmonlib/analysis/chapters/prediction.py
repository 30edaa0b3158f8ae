"""The findings of `prediction`: one constructed patient, and the model's test on another cohort."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from salmonlib.analysis.prose import Prose, count, escape, interval, listing, sentences, signed
from salmonlib.analysis.validation import calibration_finding, patient_finding
from salmonlib.analysis.verdicts import verdict
from salmonlib.analysis.wording import cause_specific_note
from salmonlib.data.cohort import Cohort
from salmonlib.evaluation.external import Validation
from salmonlib.models.base import SurvivalModel
from salmonlib.models.case_mix import level_name


def answer(
    model: SurvivalModel, scored: pd.Series, other: Cohort | None, found: Validation | None
) -> tuple[str, str]:
    """Give the constructed patient's risk, and the frozen model's test elsewhere if there was one."""
    patient = (
        f"For a constructed patient, the model puts the risk of {escape(model.endpoint_['event'])} within "
        f"{scored['horizon']:g} months at {scored['probability']:.0%}, where the clinical-only model says "
        f"{scored['clinical_probability']:.0%}."
    )
    if other is None or found is None:
        return patient, "This run does not test the model on another cohort."
    own, clinical = (found.measure("concordance", each)["mean"] for each in ("model", "clinical"))
    name, gain = escape(model.name), found.difference
    ranking = (
        f"Frozen and carried to one other cohort ({escape(other.origin.name)}), {name} trained on the shared inputs "
        f"has a concordance of {own:.3f}, against {clinical:.3f} for the clinical-only model. The difference is "
        f"{interval(*gain[:3])}, so there {verdict(gain, name, 'the clinical-only model')}."
    )
    return patient, sentences(ranking, calibration_finding(found))


def profile_finding(patient: Cohort) -> Prose:
    """List the constructed patient's covariates."""
    known = patient.clinical.astype(object).iloc[0].dropna()
    values = [f"{name} {level_name(value)}" for name, value in known.items()] or ["no covariates"]
    size = count(sum(table.shape[1] for table in patient.layers.values()), "molecular value")
    return Prose(f"The constructed patient has {listing(values)}. The profile holds {size}.")


def score_finding(model: SurvivalModel, scored: pd.Series, ratio: float) -> Prose:
    """Turn the score into a group and a hazard ratio."""
    return Prose(
        f"The score is {signed(scored['risk'], 2)} and the training median is {signed(model.cut_, 2)}, so this "
        f"patient is in the {'high' if scored['high_risk'] else 'low'}-risk group, with {ratio:.2f} times the "
        "hazard of the median patient."
    )


def risk_finding(model: SurvivalModel, patient: Cohort, scored: pd.Series, by_fold: Sequence[float]) -> Prose:
    """Give the risk at the horizon, and how far it moves with the training patients."""
    return sentences(
        f"The risk within {scored['horizon']:g} months is {scored['probability']:.0%} by {escape(model.name)} and "
        f"{scored['clinical_probability']:.0%} by the clinic alone. The {len(by_fold)} cross-validation models give "
        f"this patient from {min(by_fold):.0%} to {max(by_fold):.0%}. They share most of their training patients, "
        "so that range understates the uncertainty.",
        cause_specific_note(patient.endpoint),
    )


def driver_finding(drivers: pd.Series) -> Prose:
    """Name the inputs that raise and lower the hazard most."""
    parts = [
        f"The hazard is {verb} most by {escape(part.index[0])}, which multiplies it by {np.exp(part.iloc[0]):.2f}."
        for verb, part in (("raised", drivers[drivers > 0]), ("lowered", drivers[drivers < 0]))
        if len(part)
    ]
    return sentences(
        *parts or ["No input moves this patient's score: the model gives everybody the same risk."]
    )


def refusal_finding(reason: str) -> Prose:
    """Say whether the model refuses a patient whom it should not score."""
    if reason:
        return Prose(f"The model refuses:\n\n> {escape(reason)}")
    return Prose(
        "The model accepts this patient: its checks catch gross differences only, in the layers that it uses, "
        "and none on mutations."
    )


def external_finding(cohort: Cohort, shared: Cohort, other: Cohort, found: Validation) -> Prose:
    """Say what was validated on the second cohort."""
    parts = [f"The second cohort is {escape(other.origin.name)}."]
    if other.origin.name.startswith("SCAN-B"):
        parts = [
            "The second cohort is a sample of SCAN-B, a population-based study of breast cancer in Sweden "
            "([Brueffer et al., 2018](cite:brueffer2018)). It played no part in designing or tuning the model."
        ]
    parts.append(
        f"The two cohorts share {count(shared.layers['mrna'].shape[1], 'gene')} and "
        f"{listing(list(shared.clinical) or ['no covariate'])}, so the model was trained here on just those, frozen, "
        f"and applied there{', with each gene standardised on that cohort' if found.standardised else ''}."
    )
    if absent := [name for name in cohort.clinical if name not in shared.clinical]:
        parts.append(f"Both models lack {listing(absent)}, so neither is the model of the other chapters.")
    return sentences(*parts, patient_finding(found))


def not_validated(wanted: bool) -> Prose:
    """Say how to get the second cohort that was ``wanted``, or else how to validate on one's own."""
    if wanted:
        return Prose(
            "**The test on SCAN-B was not run**, because that cohort could not be downloaded. With a network, "
            "run `salmonlib fetch scan-b`, and then this chapter again."
        )
    return Prose(
        "This run has no second cohort, so **the model has not been validated externally**. When you have one, "
        "describe it in a study file, with the same layers and covariates under the same names, and run:\n\n"
        "```text\nsalmonlib validate BUILD/model other-study.yml --out validation\n```\n\n"
        "`BUILD` is the folder that `salmonlib build` wrote. The command reports these three things, with both "
        "cohorts' case mix. Add `--standardise` if the cohort was measured on another scale."
    )


def caveat(other: Cohort, found: Validation) -> str:
    """Give the front page the frozen model's test on another cohort, unless it was clearly better there."""
    if found.difference.verdict == "better":
        return ""
    own, clinical = (100 * found.measure("concordance", each)["mean"] for each in ("model", "clinical"))
    doubt = ", though that difference could be chance" if found.difference.verdict == "inconclusive" else ""
    return (
        f"Carried unchanged to another cohort ({escape(other.origin.name)}), a model of the inputs that both have "
        f"was right {own:.1f} times in 100, against {clinical:.1f} for the clinical model{doubt}."
    )


def methods(shared: Cohort, other: Cohort, bootstraps: int) -> dict[str, str]:
    """Describe the test of the frozen model."""
    return {
        "External validation": f"A model of the genes and covariates ({listing(shared.clinical)}) that are shared "
        f"with {escape(other.origin.name)} was fitted on all the study's patients and frozen. The genes were "
        "standardised within that cohort. Concordance, the calibration slope and observed over expected events were "
        f"assessed there ([Royston and Altman, 2013](cite:royston2013)), with {bootstraps:,} bootstrap resamples."
    }
