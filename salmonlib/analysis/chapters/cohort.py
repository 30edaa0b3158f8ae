"""The `cohort` chapter: who the patients are, what was measured, and who was left out."""

import numpy as np
import pandas as pd

from salmonlib.analysis import availability, stages
from salmonlib.analysis.case_mix import readable
from salmonlib.analysis.prose import Prose, count, escape, listing, sentences
from salmonlib.analysis.run import Run
from salmonlib.analysis.wording import cause_specific_note, events
from salmonlib.data.cohort import Cohort
from salmonlib.features.standardiser import measured
from salmonlib.models.case_mix import case_mix, median_follow_up
from salmonlib.stats.curves import survival_at

#: A category with a smaller share of the patients is pointed out as rare.
_RARE = 0.05


def follow_up(cohort: Cohort) -> str:
    """State the median follow-up."""
    median = median_follow_up(*cohort.outcome())
    if np.isnan(median):
        return (
            "Too few patients were censored for the reverse Kaplan-Meier method to give a median follow-up."
        )
    return f"The median follow-up is {median:.1f} months, by the reverse Kaplan-Meier method."


def answer(run: Run) -> tuple[str, str]:
    """Say how large the study is."""
    cohort = run.cohort
    lost = len(dropped_patients(cohort))
    headline = (
        f"The study follows {count(len(cohort), 'patient')}, with {events(cohort)} and "
        f"{count(len(cohort.layers), 'molecular layer')} ({listing(cohort.layers)})."
    )
    left_out = (
        f"{count(lost, 'more patient')} in the files could not be used." if lost else "Nobody was left out."
    )
    return headline, sentences(follow_up(cohort), left_out)


def describe_source(run: Run) -> Prose:
    """Say where the cohort comes from, and what its outcome is."""
    origin, endpoint = run.cohort.origin, run.cohort.endpoint
    outcome = f"The endpoint is {escape(endpoint.name)}, and the event is {escape(endpoint.event)}."
    return sentences(escape(origin.description), outcome, *map(escape, origin.notes))


def table_one(cohort: Cohort) -> pd.DataFrame:
    """Tabulate the patients as a clinical paper does."""
    return readable(case_mix(cohort), cohort.endpoint)


def read_table_one(cohort: Cohort) -> Prose:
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


def layers(run: Run) -> pd.DataFrame:
    """Count each layer's features, modules, patients and gaps."""
    rows = []
    for name, features in stages.cohort_features(run).items():
        values = run.cohort.layers[name].to_numpy()
        present = measured(values)
        gaps = 100 * np.isnan(values[present]).sum() / max(1, values[present].size)
        rows.append((name, features.kind, values.shape[1], len(features.modules_), present.sum(), gaps))
    return pd.DataFrame(
        rows, columns=["Layer", "Kind", "Features", "Modules", "Patients", "Missing values (%)"]
    )


def read_layers(run: Run) -> Prose:
    """Set the features against the events, and say what was done to each layer's scale."""
    cohort, table = run.cohort, layers(run)
    lacking = len(cohort) - int(has_every_layer(cohort).sum())
    given = table["Layer"][table["Kind"] == "eigengenes"]
    summary = sentences(
        f"There are {count(table['Features'].sum(), 'feature')} and {count(table['Modules'].sum(), 'module')}, "
        f"against {events(cohort)} to learn from.",
        f"The features of {listing(given)} are modules already." if len(given) else "",
        f"At least one whole layer is absent for {count(lacking, 'patient')}; the survival models keep them, and "
        "take them to be average in it."
        if lacking
        else "Every patient has every layer.",
        availability.read_outcomes(cohort, run.horizon),
    )
    scales = [f"- **{escape(layer)}**: {escape(text)}" for layer, text in cohort.origin.scales.items()]
    return Prose("\n".join([summary, "", *scales]).strip())


def has_every_layer(cohort: Cohort) -> np.ndarray:
    """Return, per patient, whether all the layers were measured."""
    return np.all([np.ones(len(cohort)), *(measured(t.to_numpy()) for t in cohort.layers.values())], axis=0)


def outcomes(cohort: Cohort) -> pd.DataFrame:
    """Return ``time`` and ``event`` side by side."""
    return pd.concat([cohort.time, cohort.event], axis=1)


def read_times(cohort: Cohort) -> Prose:
    """Say how much of the cohort is censored."""
    censored = int((~cohort.event).sum())
    return sentences(
        f"The study saw {events(cohort)}, and censored {count(censored, 'patient')} ({censored / len(cohort):.0%}).",
        f"Half of the patients were observed for {cohort.time.median():.1f} months or less, and the longest "
        f"for {cohort.time.max():.0f}.",
    )


def risk_by(cohort: Cohort, months: float) -> float:
    """Return the Kaplan-Meier risk of the event by some month."""
    return float(1 - survival_at(*cohort.outcome(), months))


def read_curve(run: Run) -> Prose:
    """Read the curve at the horizon and at its median."""
    cohort = run.cohort
    months = np.unique(cohort.time)
    halved = months[survival_at(*cohort.outcome(), months) <= 0.5]
    median = (
        f"It reaches one half at {halved[0]:.0f} months, with {count((cohort.time >= halved[0]).sum(), 'patient')} "
        "still at risk."
        if len(halved)
        else "It stays above one half, so the median time to the event is unknown."
    )
    return sentences(
        f"At {run.horizon:g} months the curve stands at {1 - risk_by(cohort, run.horizon):.0%}, and "
        f"{count((cohort.time >= run.horizon).sum(), 'patient')} had been observed for that long.",
        median,
        cause_specific_note(cohort.endpoint),
    )


def shortcuts(run: Run) -> pd.DataFrame:
    """Estimate the risk by the horizon rightly, and in the two wrong ways."""
    time, event = run.cohort.outcome()
    died = (event & (time <= run.horizon)).sum()
    risks = {
        "Count the censored as free of the event": died / len(time),
        "Kaplan-Meier": risk_by(run.cohort, run.horizon),
        "Drop those censored before the horizon": died / (event | (time >= run.horizon)).sum(),
    }
    return pd.DataFrame(
        {"Method": list(risks), "Risk by the horizon (%)": 100 * np.array(list(risks.values()))}
    )


def read_shortcuts(run: Run) -> Prose:
    """Measure the shortcuts' errors."""
    early = int((~run.cohort.event & (run.cohort.time < run.horizon)).sum())
    if not early:
        return Prose(f"Nobody was censored before {run.horizon:g} months, so here the three methods agree.")
    low, right, high = shortcuts(run).iloc[:, 1]
    return Prose(
        f"With {count(early, 'patient')} censored before {run.horizon:g} months, the shortcuts put the risk of "
        f"{escape(run.cohort.endpoint.event)} at {low:.1f}% and {high:.1f}%. The Kaplan-Meier estimate is {right:.1f}%."
    )


def dropped_patients(cohort: Cohort) -> pd.DataFrame:
    """Return the patients who are in the files and not in the cohort, each under their first reason."""
    dropped = cohort.origin.dropped
    absent = (dropped["what"] == "patient") & ~dropped["id"].isin(cohort.patients)
    return dropped[absent].drop_duplicates("id")


def dropped_counts(cohort: Cohort) -> pd.DataFrame:
    """Count what was left out, by kind, table and reason. No id is shown."""
    counts = cohort.origin.dropped.groupby(["what", "source", "reason"], sort=False).size()
    return counts.reset_index().set_axis(["What", "From", "Reason", "Count"], axis=1)


def read_dropped(cohort: Cohort) -> Prose:
    """Total what was left out."""
    dropped, lost = cohort.origin.dropped, len(dropped_patients(cohort))
    if dropped.empty:
        return Prose("Nothing was left out when the files were read.")
    others = [count(n, str(what)) for what, n in dropped["what"].value_counts().items() if what != "patient"]
    return sentences(
        f"The analysis leaves out {count(lost, 'patient')}, which is {lost / (lost + len(cohort)):.1%} of those in "
        "the files."
        if lost
        else "No patient was left out.",
        f"Reading the files also set aside {' and '.join(others)}." if others else "",
        "The filters that a model applies later, inside each training fold, are not counted here.",
    )
