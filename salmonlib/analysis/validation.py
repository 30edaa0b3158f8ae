"""What an external validation found, in words: for `salmonlib validate` and the `prediction` chapter."""

import numpy as np
import pandas as pd

from salmonlib.analysis.prose import Prose, count, escape, interval, p_value, sentences
from salmonlib.analysis.verdicts import verdict
from salmonlib.analysis.wording import cause_specific_note, estimate, plain
from salmonlib.evaluation.external import Validation
from salmonlib.evaluation.overlap import IN_TRAINING, MAYBE_IN_TRAINING


def patient_finding(result: Validation) -> Prose:
    """Say who was judged, and who was left out."""
    trained = int(result.left_out.isin([IN_TRAINING, MAYBE_IN_TRAINING]).sum())
    unscored = len(result.left_out) - trained
    return sentences(
        f"The model is judged on {count(len(result.predictions), 'patient')}.",
        f"Another {trained:,} are left out, because it was trained on them or cannot tell them from those."
        if trained
        else "",
        f"Another {unscored:,} are left out, because it cannot score them." if unscored else "",
        ""
        if result.overlap_checked
        else "This model cannot recognise single training patients here, so make sure that none is among these.",
    )


def ranking_finding(result: Validation) -> Prose:
    """Compare the two models' concordances."""
    rows = (result.measure("concordance", name) for name in ("model", "clinical"))
    own, clinical = (estimate(row["mean"], row["low"], row["high"], 3) for row in rows)
    gain = result.difference
    return Prose(
        f"On the new patients the model's concordance is {own}, and the clinical-only model's is {clinical}. The "
        f"difference is {interval(*gain[:3])}, so {verdict(gain, 'the model', 'the clinical-only one')}."
    )


def calibration_finding(result: Validation) -> Prose:
    """Say what the calibration slope, and observed over expected events, mean."""
    if result.recalibrated is None:
        return Prose(
            f"The model was trained on {escape(result.trained_endpoint.name)}, and this cohort's endpoint is "
            f"{escape(result.endpoint.name)}. Its risks are not those of this event, so only its ranking is judged."
        )
    slope, ratio = result.measure("calibration slope"), result.measure("observed / expected")
    spread = _against_one(slope, "the scores spread too far", "the scores do not spread far enough")
    level = _against_one(ratio, "the predicted risks are too high", "the predicted risks are too low")
    return sentences(
        "The scores do not vary, so they have no calibration slope."
        if np.isnan(slope["mean"])
        else f"The calibration slope is {estimate(*slope)}: {spread}.",
        ""
        if np.isnan(ratio["mean"])
        else f"The ratio of observed to expected {escape(result.endpoint.events)} is {estimate(*ratio)}: {level}.",
        "The genes were standardised on the new cohort, which erases any real difference in their average. The "
        "model therefore only ranks these patients, and gives absolute risks only after recalibration."
        if result.standardised
        else "",
    )


def group_finding(result: Validation) -> Prose:
    """Compare the survival of the groups at the frozen cut."""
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
    findings = (patient_finding, ranking_finding, calibration_finding, group_finding)
    return plain("\n\n".join(finding(result) for finding in findings))


def _against_one(row: pd.Series, below: str, above: str) -> str:
    return below if row["high"] < 1 else above if row["low"] > 1 else "the ideal of 1 is within the interval"
