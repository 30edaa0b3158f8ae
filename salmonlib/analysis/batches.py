"""The batch section of the `report` chapter."""

import pandas as pd

from salmonlib.analysis import stages
from salmonlib.analysis.labels import input_names
from salmonlib.analysis.prose import Prose, count, escape, interval, p_value, sentences
from salmonlib.analysis.run import Run, stage
from salmonlib.analysis.wording import CLINICAL, SALMON, read_row
from salmonlib.evaluation import batches
from salmonlib.evaluation.within import fold_scores, over_folds
from salmonlib.stats.difference import Difference

BATCH_ONLY = "Batch only"


def batch_of(run: Run) -> pd.Series | None:
    """Return each patient's batch, or None unless the study has two or more."""
    batch = run.cohort.annotations.get("batch")
    return batch if batch is not None and batch.nunique() > 1 else None


def eigengenes(run: Run) -> pd.DataFrame:
    """Return how much of each eigengene the batch explains, the most affected first."""
    if (batch := batch_of(run)) is None:
        return pd.DataFrame()
    values = stages.eigengenes(run)
    names = input_names(run, values.columns.get_level_values(0), values.columns.get_level_values(1))
    table = batches.feature_association(values.set_axis(names, axis=1), batch)
    return table.rename(columns={"feature": "eigengene", "explained": "share explained by batch"})


def read_links(run: Run) -> Prose:
    """Say whether the batch is tied to the measurements, and to the outcome."""
    if (batch := batch_of(run)) is None:
        return Prose(
            "This study does not distinguish any batches, so neither link can be checked. If the samples came from "
            "several sites or runs, name that column under `batch:` in the study file."
        )
    opening = f"The study has {count(batch.nunique(), 'batch', 'batches')}."
    if batches.pooled(batch).nunique() < 2:
        return sentences(
            opening, f"All have under {batches.FEWEST_PATIENTS} patients, too few to test either link."
        )
    marks, p = eigengenes(run), batches.outcome_association(run.cohort, batch)
    small = (batches.pooled(batch) == -1).any()
    return sentences(
        opening,
        f"Those with under {batches.FEWEST_PATIENTS} patients are pooled for these two tests."
        if small
        else "",
        f"The batch is associated with {(marks['q'] < 0.05).sum()} of {count(len(marks), 'eigengene')} (q < 0.05), "
        f"and explains up to {marks.iloc[0, 1]:.0%} of one's variance."
        if len(marks)
        else "There is no eigengene to test.",
        f"The batches {'differ' if p < 0.05 else 'do not clearly differ'} in {escape(run.cohort.endpoint.name)} "
        f"(log-rank {p_value(p)}).",
    )


@stage(*stages.SALMON)
def _scored(run: Run) -> tuple[pd.DataFrame, Difference]:
    cohort, batch, result = run.cohort, run.cohort.annotations["batch"], stages.salmon_folds(run)
    predictions = {
        SALMON: result.predictions,
        CLINICAL: stages.clinical_folds(run).predictions,
        BATCH_ONLY: batches.batch_predictions(cohort, batch, result.splits),
    }
    own, base = (fold_scores(cohort, predictions[name], batch) for name in (SALMON, CLINICAL))
    table = batches.batch_scores(cohort, predictions, batch)
    trivial = (table["model"] == BATCH_ONLY) & (table["pairs"] != "all")
    return table[~trivial], over_folds(own - base, cohort, result.predictions)


def scores(run: Run) -> pd.DataFrame:
    """Return the concordance of SALMON, the clinic and the batch alone, over all pairs and within batches."""
    return pd.DataFrame() if batch_of(run) is None else _scored(run)[0]


def read_scores(run: Run) -> Prose:
    """Say how much the batch alone predicts, and what SALMON keeps within batches."""
    if batch_of(run) is None:
        return Prose("Without batches, there are no such scores to show.")
    table, gain = _scored(run)
    found = table.set_index(["model", "pairs"]).T
    alone = found[BATCH_ONLY, "all"]
    held_out = run.parameters.split == "batch"
    within = "No two patients of one batch can be compared within a test fold."
    if (SALMON, "same batch") in found:
        verdict = (
            "is inconclusive" if gain.verdict == "inconclusive" else f"shows SALMON to be {gain.verdict}"
        )
        within = (
            f"SALMON scores {found[SALMON, 'all']['mean']:.3f} over all pairs and "
            f"{read_row(found[SALMON, 'same batch'], 3)} within batches. There its difference from the "
            f"clinical-only model is {interval(*gain[:3])}, which {verdict}."
        )
    return sentences(
        "These folds hold out whole batches, so no model has seen a test patient's batch, and batch alone is a guess."
        if held_out
        else f"The batch alone scores {read_row(alone, 3)}, "
        + (
            "which is better than a guess."
            if alone["low"] > 0.5
            else "which is not clearly better than a guess."
        ),
        within,
        ""
        if held_out
        else "The strictest test is to hold out whole batches, so that every test patient comes from one that the "
        "model has never seen: set the parameter `split` to `batch`.",
    )
