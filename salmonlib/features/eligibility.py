"""Which new patients a model can score, and why not the others."""

import warnings
from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from salmonlib.core.errors import InputError
from salmonlib.data.cohort import Cohort


class Eligible(NamedTuple):
    """A cohort as a model reads it, and each patient's reason for getting no score, which is mostly empty."""

    cohort: Cohort
    reasons: pd.Series

    def failing(self, reasons: dict[int, str]) -> Eligible:
        """Add reasons, by position, for patients who have none yet."""
        added = pd.Series([reasons.get(k, "") for k in range(len(self.reasons))], self.reasons.index)
        return self._replace(reasons=self.reasons.mask(self.reasons == "", added))

    def passing(self) -> Cohort:
        """Return the patients who can be scored. Raises if there is none."""
        passed = self.reasons == ""
        if not passed.any():
            nobody = f"None of the {len(passed):,} patients can be scored. " if len(passed) > 1 else ""
            raise InputError(nobody + (commonest(self.reasons) or "The cohort has no patients."))
        return self.cohort if passed.all() else self.cohort.subset(passed)

    def scored(self) -> Cohort:
        """Return `passing`, with a warning if that leaves anybody out."""
        cohort = self.passing()
        if failed := len(self.reasons) - len(cohort):
            warnings.warn(
                f"No score for {failed:,} of the {len(self.reasons):,} patients. {commonest(self.reasons)} "
                "`model.reasons(cohort)` gives each patient's reason.",
                stacklevel=4,
            )
        return cohort


def marked(failing: ArrayLike, reason: str) -> dict[int, str]:
    """Give one reason, by position, to every patient for whom ``failing`` is true."""
    return dict.fromkeys(np.flatnonzero(failing).tolist(), reason)


def commonest(reasons: pd.Series) -> str:
    """Return the reason that most patients have."""
    return next((reason for reason, _ in Counter(filter(None, reasons)).most_common(1)), "")
