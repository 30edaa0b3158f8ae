"""Phrases about outcomes and estimates, in the words of the cohort's own endpoint."""

import re

from salmonlib.analysis.prose import count, escape
from salmonlib.data.cohort import Cohort, Endpoint


def events(cohort: Cohort, number: int | None = None) -> str:
    """Write a number of events, by default the cohort's."""
    total = int(cohort.event.sum() if number is None else number)
    return count(total, escape(cohort.endpoint.event), escape(cohort.endpoint.events))


def cause_specific_note(endpoint: Endpoint) -> str:
    """Warn that risks are cause-specific, where they are."""
    if not endpoint.cause_specific:
        return ""
    return (
        "This endpoint censors deaths from other causes, so its curves and risks are cause-specific: they "
        "leave those deaths out of account, and overstate the share of patients who really have the event."
    )


def estimate(value: float, low: float, high: float, digits: int = 2) -> str:
    """Write a ratio or a score with its 95% interval."""
    return f"{value:.{digits}f} (95% interval {low:.{digits}f} to {high:.{digits}f})".replace("-", "−")


def direction(ratio: float, endpoint: Endpoint) -> str:
    """Say what a hazard ratio goes with: ``earlier death``, or ``later death``."""
    return f"{'earlier' if ratio > 1 else 'later'} {escape(endpoint.event)}"


def plain(markdown: str) -> str:
    """Undo `escape`, and leave only the text of a citation, for a terminal or a text file."""
    return re.sub(r"\\(.)|\[([^][\\]+)\]\(cite:\w+\)", r"\1\2", markdown)


def scope_note(cohort: Cohort) -> str:
    """Say which of the patients in the files the study is about, if not all."""
    if not cohort.origin.scope:
        return ""
    (_, everybody), *steps = cohort.origin.scope
    conditions = " and whose ".join(escape(condition) for condition, _ in steps)
    return f"The study's scope is the patients whose {conditions}: {steps[-1][1]:,} of the {everybody:,} in the files."
