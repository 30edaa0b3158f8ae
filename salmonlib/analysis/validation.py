"""What an external validation found, in words: for `salmonlib validate` and the `prediction` chapter."""

import numpy as np
import pandas as pd

from salmonlib.analysis.prose import Prose, escape, interval, p_value, sentences
from salmonlib.analysis.wording import CLINICAL, cause_specific_note, plain, read_row
from salmonlib.evaluation.external import Validation

_NAMES = {"model": "Full model", "clinical": CLINICAL}


def measures(result: Validation) -> pd.DataFrame:
    """Return the measures that could be computed, with the models named for a reader."""
    return result.measures.dropna(subset="mean").replace({"model": _NAMES})


def concordances(result: Validation) -> pd.DataFrame:
    """Return the two models' concordances and their intervals."""
    return measures(result).query("measure == 'concordance'")


def read_ranking(result: Validation) -> Prose:
    """Compare the two models' concordances."""
    gain = result.difference
    return sentences(
        f"On the new patients the model's concordance is {read_row(result.measure('concordance'), 3)}, and the "
        f"clinical-only model's is {read_row(result.measure('concordance', 'clinical'), 3)}.",
        f"The difference is {interval(*gain[:3])}, so",
        "the comparison is inconclusive."
        if gain.verdict == "inconclusive"
        else f"the model is {gain.verdict} than the clinical-only one.",
    )


def read_calibration(result: Validation) -> Prose:
    """Read the calibration slope, and observed over expected events."""
    slope, ratio = result.measure("calibration slope"), result.measure("observed / expected")
    spread = _against_one(slope, "the scores spread too far", "the scores do not spread far enough")
    level = _against_one(ratio, "the predicted risks are too high", "the predicted risks are too low")
    return sentences(
        "The scores do not vary, so they have no calibration slope."
        if np.isnan(slope["mean"])
        else f"The calibration slope is {read_row(slope)}: {spread}.",
        ""
        if np.isnan(ratio["mean"])
        else f"The ratio of observed to expected {escape(result.endpoint.events)} is {read_row(ratio)}: {level}.",
        "The genes were standardised on the new cohort, which erases any real difference in their average. The "
        "model therefore only ranks these patients, and gives absolute risks only after recalibration."
        if result.standardised
        else "",
    )


def read_groups(result: Validation) -> Prose:
    """Read the survival curves of the groups at the frozen cut."""
    groups = result.curves.groupby("group")
    if len(groups) < 2:
        return Prose(f"The frozen cut puts every new patient in the {result.curves['group'].iloc[0]} group.")
    high, low = groups["at_risk"].first()[["high risk", "low risk"]]
    differ = (
        "The two curves differ" if result.logrank_p < 0.05 else "The two curves are not clearly different"
    )
    reading = ""
    if groups["time"].max().min() >= result.horizon:
        at = result.curves[result.curves["time"] <= result.horizon].groupby("group")["survival"].last()
        reading = (
            f"At {result.horizon:g} months they stand at {at['high risk']:.0%} and {at['low risk']:.0%}."
        )
    return sentences(
        f"The frozen cut calls {high:,} of the new patients high risk and {low:,} low risk.",
        f"{differ} (log-rank {p_value(result.logrank_p)}).",
        reading,
        cause_specific_note(result.endpoint),
    )


def plain_summary(result: Validation) -> str:
    """Return the findings for a terminal, without Markdown's backslashes."""
    return plain("\n\n".join(read(result) for read in (read_ranking, read_calibration, read_groups)))


def _against_one(row: pd.Series, below: str, above: str) -> str:
    return below if row["high"] < 1 else above if row["low"] > 1 else "the ideal of 1 is within the interval"
