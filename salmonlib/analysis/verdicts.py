"""The one way from a difference between two models to words, with what becomes of a gain within batches."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from salmonlib.analysis.prose import Prose, count, escape, interval, listing, sentences
from salmonlib.evaluation.batches import HOLDS, LOST, TOO_FEW, UNCONFIRMED, within_batches
from salmonlib.evaluation.comparison import compare
from salmonlib.evaluation.result import CrossValidation
from salmonlib.models.clinical import ClinicalCox
from salmonlib.stats.difference import Difference, detectable


def baseline_name(baseline: CrossValidation) -> str:
    """Name what a model is compared with. Without covariates, the clinical model is a guess."""
    if not isinstance(baseline.model, ClinicalCox):
        return escape(baseline.name)
    return "the clinical model" if baseline.cohort.clinical.shape[1] else "chance"


def verdict(difference: Difference, model: str, baseline: str, adjusted: str | None = None) -> str:
    """Put a difference into a clause. ``adjusted`` is its verdict after Holm's adjustment, if it had one."""
    word = adjusted or difference.verdict
    if word != "inconclusive":
        return f"{model} is {word} than {baseline}"
    return f"the comparison is inconclusive{detectable_aside(difference.detectable)}"


def detectable_aside(size: float, what: str = "gain") -> str:
    """Follow an inconclusive comparison with what it could have shown."""
    return (
        f" (these data could have detected a {what} of about {_rounded(size)})" if 0 < size < np.inf else ""
    )


def detectable_ratio(low: float, high: float) -> str:
    """Do `detectable_aside` for a hazard ratio with this interval."""
    ratio = np.exp(detectable(np.log(low), np.log(high)))
    return f" (these data could have detected a ratio of about {ratio:.2f})"


def detectable_range(sizes: Iterable[float]) -> str:
    """Say in a sentence what some inconclusive comparisons could have shown."""
    known = sorted(size for size in sizes if 0 < size < np.inf)
    if not known:
        return ""
    ends = dict.fromkeys(map(_rounded, (known[0], known[-1])))
    return f"These data could have detected a gain of about {' to '.join(ends)}."


def _rounded(size: float) -> str:
    return np.format_float_positional(size, 2, unique=False, fractional=False, trim="-")


def checked_verdict(result: CrossValidation, baseline: CrossValidation, model: str | None = None) -> str:
    """Put the comparison of two results into a clause, with a gain checked within batches."""
    difference = compare(result, baseline)
    clause = verdict(difference, model or escape(result.name), baseline_name(baseline))
    return clause + batch_clause(result, baseline, difference)


def batch_clause(result: CrossValidation, baseline: CrossValidation, overall: Difference) -> str:
    """Continue the verdict on an ``overall`` gain with what becomes of it within batches."""
    if not overall.mean > 0 or (checked := within_batches(result, baseline)) is None:
        return ""
    if overall.verdict != "better":
        return ", and the apparent gain does not hold within batches" if checked.state == LOST else ""
    if checked.state == TOO_FEW:
        return ", though too few patients share a batch to check that within batches"
    clause = {
        HOLDS: ", and the gain holds within batches",
        LOST: " over all pairs of patients, but the gain does not hold within batches",
        UNCONFIRMED: " over all pairs of patients, but the gain is not confirmed within batches",
    }[checked.state]
    return f"{clause}, where the difference in concordance is {interval(*checked.gain[:3])}"


def batch_warning(result: CrossValidation, baseline: CrossValidation) -> str:
    """Warn, beside another finding, if the model's gain over its baseline is lost within batches."""
    checked = within_batches(result, baseline)
    if checked is None or checked.state != LOST or not compare(result, baseline).mean > 0:
        return ""
    name = escape(result.name)
    return f"{name}'s gain in concordance does not hold within batches, so it may be recognising the batch."


def with_batch_states(
    table: pd.DataFrame, results: Mapping[str, CrossValidation], baseline: Any
) -> pd.DataFrame:
    """Add ``within batches`` to `compare`'s table of these results and baseline, for each model that is better."""
    states = {}
    for name in table["model"][table["verdict"] == "better"]:
        if checked := within_batches(
            results[name], baseline[name] if isinstance(baseline, Mapping) else baseline
        ):
            states[name] = checked.state
    return table.assign(**{"within batches": table["model"].map(states)}) if states else table


def batch_states_finding(table: pd.DataFrame) -> Prose:
    """Put the column that `with_batch_states` adds into words."""
    if "within batches" not in table:
        return Prose("")
    words = {
        LOST: "The gain does not hold within batches for {}.",
        UNCONFIRMED: "The gain is not confirmed within batches for {}.",
        TOO_FEW: "Too few patients share a batch to check the gain within batches for {}.",
        HOLDS: "The gain holds within batches for {}.",
    }
    names = table.groupby("within batches")["model"].agg(listing)
    return sentences(*(text.format(names[state]) for state, text in words.items() if state in names))


def table_finding(table: pd.DataFrame, what: str, baseline: str) -> Prose:
    """Say which rows of `compare`'s table are better, and which worse, than the baseline."""
    if table.empty:
        return Prose(f"This run has no {what} to compare with {baseline}.")
    names = {word: part["model"].tolist() for word, part in table.groupby("verdict")}
    parts = [
        f"{word.capitalize()} than {baseline}: {listing(names[word])}."
        for word in ("better", "worse")
        if word in names
    ]
    if not parts:
        parts = [f"No {what} is clearly better or worse than {baseline}: every comparison is inconclusive."]
    elif "inconclusive" in names:
        parts.append(f"That leaves {count(len(names['inconclusive']), 'comparison')} inconclusive.")
    return sentences(*parts, detectable_range(table["detectable"]), batch_states_finding(table))
