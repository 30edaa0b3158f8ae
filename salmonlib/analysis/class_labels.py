"""The sentence on who has which label, which both chapters on NCA open with."""

import pandas as pd

from salmonlib.analysis.prose import Prose, count
from salmonlib.analysis.wording import events
from salmonlib.data.cohort import Cohort


def label_finding(labels: pd.DataFrame, cohort: Cohort, horizon: float) -> Prose:
    """Count the patients in the table of `class_labels`."""
    known = labels["weight"] > 0
    return Prose(
        f"The horizon is {horizon:g} months. By then there were {events(cohort, labels['label'].sum())}, and "
        f"{count((known & ~labels['label']).sum(), 'patient')} had been followed beyond it without one. "
        f"That leaves {(~known).sum():,} of the {len(labels):,} patients with no label."
    )
