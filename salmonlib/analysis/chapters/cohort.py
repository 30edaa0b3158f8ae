"""The findings of `cohort`: who the patients are, what was measured, and who was left out."""

import numpy as np
import pandas as pd

from salmonlib.analysis.availability import outcome_finding
from salmonlib.analysis.prose import Prose, count, escape, listing, sentences
from salmonlib.analysis.wording import cause_specific_note, events, scope_note
from salmonlib.data.cohort import Cohort
from salmonlib.interpret.cohort import patient_flow
from salmonlib.models.case_mix import case_mix, median_follow_up

#: A category with a smaller share of the patients is pointed out as rare.
_RARE = 0.05


def answer(cohort: Cohort) -> tuple[str, str]:
    """Say how large the study is."""
    headline = (
        f"The study follows {count(len(cohort), 'patient')}, with {events(cohort)} and "
        f"{count(len(cohort.layers), 'molecular layer')} ({listing(cohort.layers)})."
    )
    median, lost = median_follow_up(*cohort.outcome()), _lost(cohort)
    return headline, sentences(
        "Too few patients were censored for the reverse Kaplan-Meier method to give a median follow-up."
        if np.isnan(median)
        else f"The median follow-up is {median:.1f} months, by the reverse Kaplan-Meier method.",
        scope_note(cohort),
        f"{count(lost, 'more patient')} {_among(cohort)} could not be used."
        if lost
        else f"Nobody {_among(cohort)} was left out.",
    )


def _among(cohort: Cohort) -> str:
    return "in its scope" if cohort.origin.scope else "in the files"


def _lost(cohort: Cohort) -> int:
    return int(patient_flow(cohort).query("lost")["patients"].sum())


def source_finding(cohort: Cohort) -> Prose:
    """Say where the cohort comes from, and what its outcome is."""
    origin, endpoint = cohort.origin, cohort.endpoint
    outcome = f"The endpoint is {escape(endpoint.name)}, and the event is {escape(endpoint.event)}."
    return sentences(escape(origin.description), outcome, *map(escape, origin.notes))


def covariate_finding(cohort: Cohort) -> Prose:
    """Point out the covariates, their gaps and their rare categories."""
    if cohort.clinical.columns.empty:
        return Prose(
            "This study has no clinical covariates. Its clinical-only model gives everybody the same risk, so "
            "beating it shows that the omics predict something, but not that they add to what a clinician knows."
        )
    mix = case_mix(cohort)
    rare = mix[(mix["level"] != "") & (mix["count"] < _RARE * mix["known"])]
    names = [f"{row.characteristic} {row.level}" for row in rare.itertuples()]
    gaps = int(cohort.clinical.isna().any(axis=1).sum())
    return sentences(
        f"The models are given {listing(cohort.clinical)}.",
        f"A value is missing for {count(gaps, 'patient')}, and is filled in from the training patients."
        if gaps
        else "No value is missing.",
        f"Predictions rest on little for categories that hold under {_RARE:.0%} of the patients, such as "
        f"{listing(names[:4])}."
        if names
        else "",
    )


def layer_finding(cohort: Cohort, layers: pd.DataFrame, months: float) -> Prose:
    """Set the features against the events, and say what was done to each layer's scale."""
    lacking = len(cohort) - int(cohort.coverage().all(axis=1).sum())
    given = layers["Layer"][layers["Kind"] == "eigengenes"]
    summary = sentences(
        f"There are {count(layers['Features'].sum(), 'feature')} and {count(layers['Modules'].sum(), 'module')}, "
        f"against {events(cohort)} to learn from.",
        f"The features of {listing(given)} are modules already." if len(given) else "",
        f"At least one whole layer is absent for {count(lacking, 'patient')}; the survival models keep them, and "
        "take them to be average in it."
        if lacking
        else "Every patient has every layer.",
        outcome_finding(cohort, months),
    )
    scales = [f"- **{escape(layer)}**: {escape(text)}" for layer, text in cohort.origin.scales.items()]
    return Prose("\n".join([summary, "", *scales]).strip())


def time_finding(cohort: Cohort) -> Prose:
    """Say how much of the cohort is censored."""
    censored = int((~cohort.event).sum())
    return sentences(
        f"The study saw {events(cohort)}, and censored {count(censored, 'patient')} ({censored / len(cohort):.0%}).",
        f"Half of the patients were observed for {cohort.time.median():.1f} months or less, and the longest "
        f"for {cohort.time.max():.0f}.",
    )


def curve_finding(cohort: Cohort, curve: pd.DataFrame, months: float) -> Prose:
    """Read the curve at the horizon and at its median."""
    survival, halved = curve["survival"][curve["time"] <= months].iloc[-1], curve[curve["survival"] <= 0.5]
    return sentences(
        f"At {months:g} months the curve stands at {survival:.0%}, and "
        f"{count((cohort.time >= months).sum(), 'patient')} had been observed for that long.",
        f"It reaches one half at {halved['time'].iloc[0]:.0f} months, with "
        f"{count(halved['at_risk'].iloc[0], 'patient')} still at risk."
        if len(halved)
        else "It stays above one half, so the median time to the event is unknown.",
        cause_specific_note(cohort.endpoint),
    )


def shortcut_finding(cohort: Cohort, risks: pd.Series, months: float) -> Prose:
    """Measure the errors of the two shortcuts, which ``risks`` has on either side of the right estimate."""
    early = int((~cohort.event & (cohort.time < months)).sum())
    if not early:
        return Prose(f"Nobody was censored before {months:g} months, so here the three methods agree.")
    low, right, high = risks
    return Prose(
        f"With {count(early, 'patient')} censored before {months:g} months, the shortcuts put the risk of "
        f"{escape(cohort.endpoint.event)} at {low:.1%} and {high:.1%}. The Kaplan-Meier estimate is {right:.1%}."
    )


def dropped_finding(cohort: Cohort) -> Prose:
    """Total what was left out."""
    dropped, lost = cohort.origin.dropped, _lost(cohort)
    if dropped.empty:
        return Prose("Nothing was left out when the files were read.")
    others = [count(n, str(what)) for what, n in dropped["what"].value_counts().items() if what != "patient"]
    return sentences(
        f"The analysis leaves out {count(lost, 'patient')}, which is {lost / (lost + len(cohort)):.1%} of those "
        f"{_among(cohort)}."
        if lost
        else "No patient was left out.",
        f"Reading the files also set aside {' and '.join(others)}." if others else "",
        "The filters that a model applies later, inside each training fold, are not counted here.",
    )
