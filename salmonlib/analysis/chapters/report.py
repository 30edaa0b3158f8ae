"""The `report` chapter: patient flow, hazard ratios, their assumption, and a decision curve."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from salmonlib.analysis import batches, stages
from salmonlib.analysis.chapters import cohort as patients
from salmonlib.analysis.prose import Prose, count, escape, listing, p_value, sentences
from salmonlib.analysis.run import Run, stage
from salmonlib.analysis.wording import CLINICAL, SALMON, cause_specific_note, estimate, events
from salmonlib.data.cohort import Cohort
from salmonlib.features.standardiser import measured
from salmonlib.interpret.hazards import CoxFit, cox_fit, log_hazard, univariable
from salmonlib.interpret.subgroups import column_of, make_groups
from salmonlib.models.case_mix import is_continuous
from salmonlib.stats import decision
from salmonlib.stats.curves import kaplan_meier

FULL, MOLECULAR = "SALMON score, per SD", "molecular score, per SD"
#: Fewer events than this for each term make a Cox model's estimates unsteady.
_EVENTS_PER_TERM = 10


@stage(*stages.SALMON)
def _scores(run: Run) -> pd.DataFrame:
    """Return each patient's two out-of-fold scores, in standard deviations."""
    full, clinical = (
        log_hazard(folds(run).predictions) for folds in (stages.salmon_folds, stages.clinical_folds)
    )
    scores = pd.DataFrame({FULL: full, MOLECULAR: full - clinical}).reindex(run.cohort.patients)
    return scores / scores.std().where(scores.std() > 1e-6, np.inf)


def _strata(run: Run, names: Sequence[str]) -> list[pd.Series]:
    columns = [column_of(run.cohort, name, "strata") for name in names]
    return [make_groups(each) if is_continuous(each) and each.name != "batch" else each for each in columns]


def _too_sparse(run: Run) -> list[str]:
    missing = run.cohort.clinical.isna().mean()
    return missing.index[missing > run.parameters.max_missing].tolist()


@stage(*stages.SALMON)
def adjusted(run: Run, strata: Sequence[str]) -> CoxFit:
    """Fit the covariates and the molecular score together, stratified by some columns."""
    cohort, layers = run.cohort, _strata(run, strata)
    covariates = cohort.clinical.drop(
        columns=[*_too_sparse(run), *(each.name for each in layers)], errors="ignore"
    )
    return cox_fit(covariates.join(_scores(run)[MOLECULAR]), cohort.time, cohort.event, layers)


@stage(*stages.SALMON)
def _alone(run: Run) -> pd.DataFrame:
    return univariable(
        run.cohort.clinical.join(_scores(run)[[MOLECULAR, FULL]]), run.cohort.time, run.cohort.event
    )


def _fit(run: Run) -> CoxFit:
    return adjusted(run, run.parameters.strata)


def _score_row(fit: CoxFit) -> pd.Series:
    return fit.ratios.set_index("variable").loc[MOLECULAR]


def _ratio(row: pd.Series) -> str:
    return estimate(*row[["ratio", "low", "high"]])


def answer(run: Run) -> tuple[str, str]:
    """Give the molecular score's adjusted hazard ratio, and say whether its model's assumption holds."""
    row, failing = _score_row(_fit(run)), _failing(run)
    if np.isnan(row["ratio"]):
        return "The hazard ratio of the molecular score could not be estimated in this cohort.", ""
    adjustment = "Adjusted for the clinic" if _adjusted_for(run) else "With no covariate to adjust for"
    return (
        f"{adjustment}, the hazard ratio for {escape(run.cohort.endpoint.event)} is {_ratio(row)} per standard "
        f"deviation of the out-of-fold molecular score{_within_batches(run) if row['low'] > 1 else ''}."
    ), sentences(
        "The interval includes 1, so that is inconclusive." if row["low"] <= 1 <= row["high"] else "",
        "A ratio below 1 shows no protection: it is what fitted noise can give out of fold."
        if row["high"] < 1
        else "",
        f"The check of proportional hazards fails for {listing(map(_short, failing))}."
        if failing
        else "No term fails the check of proportional hazards.",
    )


def _within_batches(run: Run) -> str:
    """Continue a ratio above 1 with what becomes of it when each batch has its own baseline hazard."""
    if batches.batch_of(run) is None or "batch" in run.parameters.strata:
        return ""
    row = _score_row(adjusted(run, [*run.parameters.strata, "batch"]))
    if np.isnan(row["ratio"]):
        return ", but it cannot be estimated within batches"
    if row["low"] > 1:
        return f", and {_ratio(row)} within batches"
    return f", but that is not confirmed within batches, where it is {_ratio(row)}"


def _short(variable: str) -> str:
    return "the molecular score" if variable == MOLECULAR else variable


def _adjusted_for(run: Run) -> list[str]:
    fitted = _fit(run).ratios.dropna(subset="ratio")["variable"]
    return [*dict.fromkeys([*fitted[fitted != MOLECULAR], *run.parameters.strata])]


def flow(run: Run) -> pd.DataFrame:
    """Count the ``patients`` at each ``step`` from the files to the adjusted model, and those ``lost``."""
    cohort, complete = run.cohort, int(_score_row(_fit(run))["patients"])
    reasons = patients.dropped_patients(cohort)["reason"].value_counts()
    rows = [("In the files", len(cohort) + reasons.sum(), False)]
    rows += [(reason, number, True) for reason, number in reasons.items()]
    rows += [("Cross-validated", len(cohort), False)]
    rows += [("a covariate is missing", len(cohort) - complete, True)] * (complete < len(cohort))
    return pd.DataFrame(
        [*rows, ("In the adjusted Cox model", complete, False)], columns=["step", "patients", "lost"]
    )


def missingness(cohort: Cohort) -> pd.DataFrame:
    """Count the patients who lack each covariate, burden and whole layer."""
    rows = [
        (name, kind, column.isna().sum())
        for kind, table in (("covariate", cohort.clinical), ("burden", cohort.burdens))
        for name, column in table.items()
    ]
    rows += [
        (name, "whole layer", (~measured(table.to_numpy())).sum()) for name, table in cohort.layers.items()
    ]
    counts = pd.DataFrame(rows, columns=["variable", "kind", "patients missing"])
    return counts.assign(**{"missing (%)": 100 * counts["patients missing"] / len(cohort)})


def read_missingness(run: Run) -> Prose:
    """Say what the gaps mean for the two kinds of model."""
    row, sparse = _score_row(_fit(run)), _too_sparse(run)
    return sentences(
        f"Cross-validation uses {count(len(run.cohort), 'patient')}.",
        f"It fills in missing covariates, whereas the adjusted model takes the {row['patients']:,} complete "
        f"cases, with {events(run.cohort, row['events'])}."
        if row["patients"] < len(run.cohort)
        else "The adjusted model keeps them all.",
        f"It leaves out {listing(sparse)}, missing in over {run.parameters.max_missing:.0%} of the patients."
        if sparse
        else "",
    )


def follow_up_curve(cohort: Cohort) -> pd.DataFrame:
    """Return the reverse Kaplan-Meier curve."""
    return kaplan_meier(cohort.time, ~cohort.event)


def read_follow_up(cohort: Cohort) -> Prose:
    """Set the median follow-up beside the median of the observed times."""
    return sentences(
        patients.follow_up(cohort), f"The median of the observed times is {cohort.time.median():.1f} months."
    )


def hazard_ratios(run: Run) -> pd.DataFrame:
    """Return every term's ratio under each ``model``: univariable, then adjusted."""
    tables = {"univariable": _alone(run), "adjusted": _fit(run).ratios}
    return pd.concat(tables, names=["model"]).reset_index("model").reset_index(drop=True)


def read_ratios(run: Run) -> Prose:
    """Read the two scores' ratios, and warn of terms that the data cannot support."""
    table, alone, row = hazard_ratios(run), _alone(run).set_index("variable"), _score_row(_fit(run))
    fitted = _fit(run).ratios.dropna(subset="ratio")
    clear = fitted["variable"][(fitted["p"] < 0.05) & (fitted["variable"] != MOLECULAR)].unique()
    blank, others = table["term"][table["ratio"].isna()].unique(), _adjusted_for(run)
    full = alone.loc[FULL]
    return sentences(
        "" if np.isnan(full["ratio"]) else f"Alone, the SALMON score has a ratio of {_ratio(full)}.",
        ""
        if np.isnan(row["ratio"])
        else f"The molecular score has {_ratio(row)}"
        + (f" when adjusted for {listing(others)}." if others else ", with no covariate to adjust for."),
        f"Among the covariates, the adjusted interval excludes 1 for {listing(clear)}." if len(clear) else "",
        f"A blank marks a term that could not be estimated ({listing(blank)}): it does not vary, repeats other "
        "terms, or has too few events."
        if len(blank)
        else "",
        f"With {events(run.cohort, row['events'])} for {count(len(fitted), 'term')}, the adjusted model is unsteady."
        if row["events"] < _EVENTS_PER_TERM * len(fitted)
        else "",
        "These ratios are of cause-specific hazards." if run.cohort.endpoint.cause_specific else "",
    )


def proportionality(run: Run) -> pd.DataFrame:
    """Return each adjusted term's test for a trend in its effect over time."""
    return _fit(run).proportionality


def _failing(run: Run) -> list[str]:
    tests = proportionality(run)
    return tests["variable"][tests["p"] < 0.05].unique().tolist()


def least_proportional(run: Run) -> pd.DataFrame:
    """Return the residuals of the term with the smallest p-value."""
    tests, residuals = proportionality(run), _fit(run).residuals
    return residuals[residuals["term"] == tests["term"][tests["p"].idxmin()]]


def read_proportionality(run: Run) -> Prose:
    """Name the terms that fail, and say which way the worst one moves."""
    tests = proportionality(run)
    if tests.empty:
        return Prose("No adjusted ratio could be estimated, so there is nothing to check.")
    if not _failing(run):
        return Prose(
            f"No term shows a clear trend (smallest {p_value(tests['p'].min())}). That does not prove the assumption: "
            "the test can miss a real trend when events are few."
        )
    worst = least_proportional(run)
    rising = worst["effect"].corr(worst["time"].rank()) > 0
    return sentences(
        f"The assumption fails for {listing(map(_short, _failing(run)))}, at the 5% level with no adjustment for "
        f"{count(len(tests), 'test')}.",
        f"The ratio for “{escape(worst['term'].iloc[0])}” {'rises' if rising else 'falls'} with time "
        f"({p_value(tests['p'].min())}).",
    )


def read_remedy(run: Run) -> Prose:
    """Stratify by the covariates that fail, and show what becomes of the molecular score's ratio."""
    given, failing = run.parameters.strata, _failing(run)
    more = [name for name in failing if name != MOLECULAR]
    parts = [f"The adjusted model above is stratified by {listing(given)}." if given else ""]
    if more:
        row = _score_row(adjusted(run, [*given, *more]))
        outcome = "cannot be estimated" if np.isnan(row["ratio"]) else f"becomes {_ratio(row)}"
        parts.append(f"Stratified by {listing([*given, *more])}, the molecular score's ratio {outcome}.")
    if MOLECULAR in failing:
        parts.append(
            "Stratifying cannot mend the molecular score itself: report its ratio as an average over follow-up."
        )
    return sentences(*parts, "" if failing else "No term calls for that remedy now.")


@stage(*stages.SALMON)
def decision_curve(run: Run, months: float | None = None) -> pd.DataFrame:
    """Return both models' net benefit from their out-of-fold risks, at the horizon or another month."""
    cohort, probabilities = run.cohort, {}
    for name, result in ((SALMON, stages.salmon_folds(run)), (CLINICAL, stages.clinical_folds(run))):
        table = result.predictions
        if months is not None:
            risks = []
            for model, (_, test) in zip(result.models, result.splits, strict=True):
                x = model.design_.matrix(cohort.subset(cohort.patients[test]))
                risks.append(1 - model.survival(x, np.array([months]))[:, 0])
            table = table.assign(probability=np.concatenate(risks))
        wide = table.pivot(index="repeat", columns="patient", values="probability")
        probabilities[name] = wide[cohort.patients].to_numpy()
    return decision.decision_curve(
        *cohort.outcome(), probabilities, run.horizon if months is None else months
    )


def read_decision(run: Run) -> Prose:
    """Read the curve at the threshold nearest to the cohort's own risk."""
    wide = decision_curve(run).pivot(index="threshold", columns="strategy", values="net_benefit")
    risk = patients.risk_by(run.cohort, run.horizon)
    threshold = wide.index[np.abs(wide.index - risk).argmin()]
    own, base, everybody = (
        f"{100 * wide.loc[threshold, name]:.1f}".replace("-", "−") for name in (SALMON, CLINICAL, "everybody")
    )
    return sentences(
        f"The cohort's risk of {escape(run.cohort.endpoint.event)} by {run.horizon:g} months is {risk:.0%}.",
        f"At a threshold of {threshold:.0%}, the net benefit per 100 patients is {own} for SALMON, {base} for the "
        f"clinical-only model and {everybody} for acting on everybody.",
        "These curves have no intervals, so a small gap between them shows nothing.",
        batches.warning(run),
        cause_specific_note(run.cohort.endpoint),
    )
