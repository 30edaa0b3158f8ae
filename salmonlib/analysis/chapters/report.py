"""The findings of `report`: hazard ratios, their assumption, batches, the decision curve and the patients."""

from importlib.metadata import version

import numpy as np
import pandas as pd

from salmonlib.analysis.prose import Prose, count, escape, interval, listing, p_value, sentences
from salmonlib.analysis.verdicts import baseline_name, batch_warning, detectable_ratio, verdict
from salmonlib.analysis.wording import cause_specific_note, estimate, events
from salmonlib.data.cohort import Cohort
from salmonlib.data.study.parameters import Parameters
from salmonlib.evaluation.batches import BATCH_ONLY, FEWEST_PATIENTS, TOO_FEW, BatchEffects, within_batches
from salmonlib.evaluation.result import CrossValidation
from salmonlib.interpret.hazards import CoxRegression
from salmonlib.interpret.subgroups import column_of
from salmonlib.models.case_mix import median_follow_up
from salmonlib.stats.curves import survival_at

#: What the notebook calls the score's column.
MOLECULAR = "molecular score, per SD"
#: Fewer events than this for each term make a Cox model's estimates unsteady.
_EVENTS_PER_TERM = 10


def check(cohort: Cohort, parameters: Parameters) -> None:
    """Refuse ``strata`` that name no column of the cohort."""
    for name in parameters.strata:
        column_of(cohort, name, "strata")


def answer(cohort: Cohort, adjusted: CoxRegression, by_batch: CoxRegression | None) -> tuple[str, str]:
    """Give the molecular score's adjusted hazard ratio, and say whether its model's assumption holds."""
    row, failing = _score_row(adjusted), _failing(adjusted)
    if np.isnan(row["ratio"]):
        return "The hazard ratio of the molecular score could not be estimated in this cohort.", ""
    adjustment = "Adjusted for the clinic" if _adjusted_for(adjusted) else "With no covariate to adjust for"
    within, caution = "", ""
    if row["high"] < 1:
        caution = "A ratio below 1 shows no protection: it is what fitted noise can give out of fold."
    elif row["low"] <= 1:
        caution = (
            f"The interval includes 1, so that is inconclusive{detectable_ratio(row['low'], row['high'])}."
        )
    elif by_batch is not None and "batch" not in adjusted.strata:
        within = _batch_clause(_score_row(by_batch))
    assumption = "No term fails the check of proportional hazards."
    if failing:
        assumption = f"The check of proportional hazards fails for {listing(failing)}."
    return (
        f"{adjustment}, the hazard ratio for {escape(cohort.endpoint.event)} is {_ratio(row)} per standard "
        f"deviation of the out-of-fold molecular score{within}."
    ), sentences(caution, assumption)


def _batch_clause(row: pd.Series) -> str:
    """Continue a ratio above 1 with what becomes of it when each batch has its own baseline hazard."""
    if np.isnan(row["ratio"]):
        return ", but it cannot be estimated within batches"
    if row["low"] > 1:
        return f", and {_ratio(row)} within batches"
    return f", but that is not confirmed within batches, where it is {_ratio(row)}"


def _score_row(fit: CoxRegression) -> pd.Series:
    return fit.ratios.set_index("variable").loc[MOLECULAR]


def _ratio(row: pd.Series) -> str:
    return estimate(*row[["ratio", "low", "high"]])


def _adjusted_for(fit: CoxRegression) -> list[str]:
    fitted = fit.ratios.dropna(subset="ratio")["variable"]
    return [*fitted[fitted != MOLECULAR].unique(), *fit.strata]


def _failing(fit: CoxRegression) -> list[str]:
    failing = fit.proportionality.query("p < 0.05")["variable"].unique()
    return ["the molecular score" if name == MOLECULAR else name for name in failing]


def ratio_finding(result: CrossValidation, alone: pd.DataFrame, adjusted: CoxRegression) -> Prose:
    """Give the two scores' ratios, and warn of terms that the data cannot support. The full score comes last."""
    full, row, fitted = alone.iloc[-1], _score_row(adjusted), adjusted.ratios.dropna(subset="ratio")
    parts = []
    if not np.isnan(full["ratio"]):
        parts.append(f"Alone, the {escape(result.name)} score has a ratio of {_ratio(full)}.")
    if not np.isnan(row["ratio"]):
        others = _adjusted_for(adjusted)
        how = f" when adjusted for {listing(others)}" if others else ", with no covariate to adjust for"
        parts.append(f"The molecular score has {_ratio(row)}{how}.")
    if clear := [name for name in fitted.query("p < 0.05")["variable"].unique() if name != MOLECULAR]:
        parts.append(f"Among the covariates, the adjusted interval excludes 1 for {listing(clear)}.")
    if len(blank := pd.concat([alone, adjusted.ratios]).query("ratio.isna()")["term"].unique()):
        parts.append(
            f"A blank marks a term that could not be estimated ({listing(blank)}): it does not vary, repeats "
            "other terms, or has too few events."
        )
    if row["events"] < _EVENTS_PER_TERM * len(fitted):
        support = f"{events(result.cohort, row['events'])} for {count(len(fitted), 'term')}"
        parts.append(f"With {support}, the adjusted model is unsteady.")
    if result.cohort.endpoint.cause_specific:
        parts.append("These ratios are of cause-specific hazards.")
    return sentences(*parts)


def proportionality_finding(fit: CoxRegression) -> Prose:
    """Name the terms that fail, and say which way the worst one moves."""
    tests = fit.proportionality
    if tests.empty:
        return Prose("No adjusted ratio could be estimated, so there is nothing to check.")
    term, p = tests.loc[tests["p"].idxmin(), ["term", "p"]]
    if not _failing(fit):
        return Prose(
            f"No term shows a clear trend (smallest {p_value(p)}). That does not prove the assumption: the test "
            "can miss a real trend when events are few."
        )
    worst = fit.residuals[fit.residuals["term"] == term]
    trend = "rises" if worst["effect"].corr(worst["time"].rank()) > 0 else "falls"
    return Prose(
        f"The assumption fails for {listing(_failing(fit))}, at the 5% level with no adjustment for "
        f"{count(len(tests), 'test')}. The ratio for “{escape(term)}” {trend} with time ({p_value(p)})."
    )


def remedy_finding(adjusted: CoxRegression, stratified: CoxRegression) -> Prose:
    """Say what becomes of the molecular score's ratio when the covariates that fail are strata."""
    parts = (
        [f"The adjusted model above is stratified by {listing(adjusted.strata)}."] if adjusted.strata else []
    )
    if stratified.strata != adjusted.strata:
        row = _score_row(stratified)
        outcome = "cannot be estimated" if np.isnan(row["ratio"]) else f"becomes {_ratio(row)}"
        parts.append(f"Stratified by {listing(stratified.strata)}, the molecular score's ratio {outcome}.")
    if "the molecular score" in _failing(adjusted):
        parts.append(
            "Stratifying cannot mend the molecular score itself: report its ratio as an average over follow-up."
        )
    return sentences(*parts, "" if _failing(adjusted) else "No term calls for that remedy now.")


def link_finding(cohort: Cohort, links: BatchEffects | None) -> Prose:
    """Say whether the batch is tied to the measurements, and to the outcome."""
    if links is None:
        return Prose(
            "This study does not distinguish any batches, so neither link can be checked. If the samples came from "
            "several sites or runs, name that column under `batch:` in the study file."
        )
    sizes = cohort.annotations["batch"].astype(object).value_counts()
    (marks, p), parts = links, [f"The study has {count(len(sizes), 'batch', 'batches')}."]
    if sizes.max() < FEWEST_PATIENTS:
        return sentences(*parts, f"All have under {FEWEST_PATIENTS} patients, too few to test either link.")
    if sizes.min() < FEWEST_PATIENTS:
        parts.append(f"Those with under {FEWEST_PATIENTS} patients are pooled for these two tests.")
    if marks.empty:
        parts.append("There is no eigengene to test.")
    else:
        parts.append(
            f"The batch is associated with {(marks['q'] < 0.05).sum()} of {count(len(marks), 'eigengene')} "
            f"(q < 0.05), and explains up to {marks['explained'].max():.0%} of one's variance."
        )
    differ = "differ" if p < 0.05 else "do not clearly differ"
    return sentences(
        *parts, f"The batches {differ} in {escape(cohort.endpoint.name)} (log-rank {p_value(p)})."
    )


def batch_finding(result: CrossValidation, baseline: CrossValidation, scores: pd.DataFrame | None) -> Prose:
    """Say how much the batch alone predicts, and what the model keeps within batches."""
    if scores is None or (checked := within_batches(result, baseline)) is None:
        return Prose("Without batches, there are no such scores to show.")
    written = {
        (row.model, row.pairs): estimate(row.mean, row.low, row.high, 3) for row in scores.itertuples()
    }
    inside = "Too few patients share a batch and a test fold to compare the models within batches."
    if checked.state != TOO_FEW:
        name, theirs = escape(result.name), baseline_name(baseline)
        inside = (
            f"{name} scores {scores['mean'].iloc[0]:.3f} over all pairs and "
            f"{written[result.name, 'same batch']} within batches. There its difference "
            f"from {theirs} is {interval(*checked.gain[:3])}, so {verdict(checked.gain, name, theirs)}."
        )
    inside = sentences(inside, batch_warning(result, baseline))
    folds_of_batch = (
        result.held_out["fold"].groupby(result.cohort.annotations["batch"], observed=True).nunique()
    )
    if folds_of_batch.max() == 1:
        return Prose(
            "These folds hold out whole batches, so no model has seen a test patient's batch, and batch alone is a "
            f"guess. {inside}"
        )
    better = "better" if scores["low"].iloc[-1] > 0.5 else "not clearly better"
    return Prose(
        f"The batch alone scores {written[BATCH_ONLY, 'all']}, which is {better} than a guess. {inside} The "
        "strictest test is to hold out whole batches, so that every test patient comes from one that the model has "
        "never seen: set the parameter `split` to `batch`."
    )


def decision_finding(result: CrossValidation, baseline: CrossValidation, benefit: pd.DataFrame) -> Prose:
    """Compare the net benefits at the threshold nearest to the cohort's own risk."""
    cohort, thresholds = result.cohort, benefit["threshold"]
    assert result.horizon is not None
    risk = 1 - float(survival_at(cohort.time, cohort.event, result.horizon))
    threshold = thresholds[(thresholds - risk).abs().idxmin()]
    at = benefit[thresholds == threshold].set_index("strategy")["net_benefit"]
    own, base, everybody = (f"{100 * each:.1f}".replace("-", "−") for each in (*at.iloc[:2], at["everybody"]))
    return sentences(
        f"The cohort's risk of {escape(cohort.endpoint.event)} by {result.horizon:g} months is {risk:.0%}. At a "
        f"threshold of {threshold:.0%}, the net benefit per 100 patients is {own} for {escape(result.name)}, {base} "
        f"for {baseline_name(baseline)} and {everybody} for acting on everybody. These curves have no intervals, so "
        "a small gap between them shows nothing.",
        batch_warning(result, baseline),
        cause_specific_note(cohort.endpoint),
    )


def missing_finding(cohort: Cohort, adjusted: CoxRegression, max_missing: float) -> Prose:
    """Say what the gaps mean for the two kinds of model."""
    row, missing = _score_row(adjusted), cohort.clinical.isna().mean()
    kept = "The adjusted model keeps them all."
    if row["patients"] < len(cohort):
        kept = (
            f"It fills in missing covariates, whereas the adjusted model takes the {row['patients']:,} complete "
            f"cases, with {events(cohort, row['events'])}."
        )
    used = {*adjusted.ratios["variable"], *adjusted.strata}
    if sparse := [name for name in missing.index[missing > max_missing] if name not in used]:
        kept += f" It leaves out {listing(sparse)}, missing in over {max_missing:.0%} of the patients."
    return Prose(f"Cross-validation uses {count(len(cohort), 'patient')}. {kept}")


def follow_up_finding(cohort: Cohort) -> Prose:
    """Set the median follow-up beside the median of the observed times."""
    median = median_follow_up(*cohort.outcome())
    reverse = f"The median follow-up is {median:.1f} months, by the reverse Kaplan-Meier method."
    if np.isnan(median):
        reverse = "Too few patients were censored for this curve to give a median follow-up."
    return Prose(f"{reverse} The median of the observed times is {cohort.time.median():.1f} months.")


def methods(result: CrossValidation, strata: list[str]) -> dict[str, str]:
    """Describe this chapter's analyses."""
    stratified = f", the adjusted one stratified by {listing(strata)}" if strata else ""
    return {
        "Hazard ratios": f"The molecular score was the out-of-fold log cumulative hazard of {escape(result.name)} at "
        f"{result.horizon:g} months less that of the baseline model, averaged over the repeats. Hazard ratios came "
        f"from Cox models ([Cox, 1972](cite:cox1972)) of complete cases{stratified}, fitted with lifelines "
        f"{version('lifelines')}. Proportional hazards were tested with scaled Schoenfeld residuals against "
        "Kaplan-Meier time ([Grambsch and Therneau, 1994](cite:grambsch1994)). Net benefit was assessed at the same "
        "time ([Vickers and Elkin, 2006](cite:vickers2006)), and follow-up by the reverse Kaplan-Meier method "
        "([Schemper and Smith, 1996](cite:schemper1996))."
    }
