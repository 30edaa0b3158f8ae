"""The batch section of the `report` chapter, and what batches do to the verdicts of the others."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from salmonlib.analysis import stages
from salmonlib.analysis.labels import input_names
from salmonlib.analysis.prose import Prose, count, escape, interval, listing, p_value, sentences
from salmonlib.analysis.run import Run, stage
from salmonlib.analysis.wording import CLINICAL, SALMON, read_row
from salmonlib.evaluation import batches
from salmonlib.evaluation.comparison import Pair, compare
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
def _scored(run: Run) -> pd.DataFrame:
    cohort, batch, result = run.cohort, run.cohort.annotations["batch"], stages.salmon_folds(run)
    predictions = {
        SALMON: result.predictions,
        CLINICAL: stages.clinical_folds(run).predictions,
        BATCH_ONLY: batches.batch_predictions(cohort, batch, result.splits),
    }
    table = batches.batch_scores(cohort, predictions, batch)
    trivial = (table["model"] == BATCH_ONLY) & (table["pairs"] != "all")
    return table[~trivial]


def scores(run: Run) -> pd.DataFrame:
    """Return the concordance of SALMON, the clinic and the batch alone, over all pairs and within batches."""
    return pd.DataFrame() if batch_of(run) is None else _scored(run)


def read_scores(run: Run) -> Prose:
    """Say how much the batch alone predicts, and what SALMON keeps within batches."""
    if (checked := within(run)) is None:
        return Prose("Without batches, there are no such scores to show.")
    found, gain = _scored(run).set_index(["model", "pairs"]).T, checked.gain
    alone = found[BATCH_ONLY, "all"]
    held_out = run.parameters.split == "batch"
    inside = "Too few patients share a batch and a test fold to compare the models within batches."
    if checked.state != batches.TOO_FEW:
        verdict = (
            "is inconclusive" if gain.verdict == "inconclusive" else f"shows SALMON to be {gain.verdict}"
        )
        inside = (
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
        inside,
        warning(run),
        ""
        if held_out
        else "The strictest test is to hold out whole batches, so that every test patient comes from one that the "
        "model has never seen: set the parameter `split` to `batch`.",
    )


def within(run: Run, pair: Pair | None = None) -> batches.WithinBatches | None:
    """Check a result against its baseline within batches, if there are any: by default SALMON against the clinic."""
    if batch_of(run) is None:
        return None
    result, baseline = pair or (stages.salmon_folds(run), stages.clinical_folds(run))
    return batches.within_batches(replace(result, cohort=run.cohort), baseline)


def record(run: Run) -> pd.DataFrame:
    """Return the primary comparison within batches as one row, for ``within-batches.csv``."""
    checked = within(run)
    return pd.DataFrame() if checked is None else pd.DataFrame([checked.gain]).assign(gain=checked.state)


def proviso(run: Run, pair: Pair, overall: Difference) -> str:
    """Continue the verdict on an ``overall`` gain with what becomes of it within batches."""
    if not overall.mean > 0 or (checked := within(run, pair)) is None:
        return ""
    if overall.verdict != "better":
        return ", and the apparent gain does not hold within batches" if checked.state == batches.LOST else ""
    if checked.state == batches.TOO_FEW:
        return ", though too few patients share a batch to check that within batches"
    clause = {
        batches.HOLDS: ", and the gain holds within batches",
        batches.LOST: " over all pairs of patients, but the gain does not hold within batches",
        batches.UNCONFIRMED: " over all pairs of patients, but the gain is not confirmed within batches",
    }[checked.state]
    return f"{clause}, where the difference in concordance is {interval(*checked.gain[:3])}"


def warning(run: Run) -> str:
    """Warn, beside another finding of SALMON's, if its gain over the clinical model is lost within batches."""
    checked = within(run)
    if checked is None or checked.state != batches.LOST:
        return ""
    if not compare(stages.salmon_folds(run), stages.clinical_folds(run)).mean > 0:
        return ""
    return "SALMON's gain in concordance does not hold within batches, so it may be recognising the batch."


def with_states(run: Run, table: pd.DataFrame, pairs: Mapping[str, Pair]) -> pd.DataFrame:
    """Add ``within batches`` to a table of verdicts, for each ``model`` that is better."""
    better = table["model"][table["verdict"] == "better"]
    states = {name: checked.state for name in better if (checked := within(run, pairs[name]))}
    return table.assign(**{"within batches": table["model"].map(states)}) if states else table


def read_states(table: pd.DataFrame) -> Prose:
    """Read the column that `with_states` adds."""
    if "within batches" not in table:
        return Prose("")
    readings = {
        batches.LOST: "The gain does not hold within batches for {}.",
        batches.UNCONFIRMED: "The gain is not confirmed within batches for {}.",
        batches.TOO_FEW: "Too few patients share a batch to check the gain within batches for {}.",
        batches.HOLDS: "The gain holds within batches for {}.",
    }
    names = table.groupby("within batches")["model"].agg(listing)
    return sentences(*(text.format(names[state]) for state, text in readings.items() if state in names))
