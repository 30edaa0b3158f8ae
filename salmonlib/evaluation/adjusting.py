"""What a cohort's covariates explain of its outcome, and what one more score adds to them."""

import numpy as np

from salmonlib.data.cohort import Cohort
from salmonlib.features.design import fit_designs
from salmonlib.models.clinical import ClinicalCox


def covariate_matrix(cohort: Cohort) -> np.ndarray:
    """Return the covariates as the clinical model takes them: standardised, and with their gaps filled."""
    return fit_designs(ClinicalCox().recipe(cohort), cohort, [np.arange(len(cohort))])[0][1]


def adjusted_log_ratios(cohort: Cohort, scores: np.ndarray) -> np.ndarray:
    """Add each column of ``scores`` in turn to the clinical model.

    Returns a row for each: its log hazard ratio per standard deviation, and the standard error of that. Both
    are NaN if the data cannot give them.
    """
    from salmonlib.models.solvers.marker_cox import marker_log_ratios  # This imports numba.

    found = marker_log_ratios(scores, covariate_matrix(cohort), *cohort.outcome())
    return found * scores.std(axis=0, ddof=1)[:, None]
