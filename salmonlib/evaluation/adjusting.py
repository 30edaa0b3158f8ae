"""What a cohort's covariates explain of its outcome, and what one more score adds to them."""

import numpy as np

from salmonlib.data.cohort import Cohort
from salmonlib.features.design import fit_designs
from salmonlib.models.clinical import NEARLY_FREE, ClinicalCox
from salmonlib.models.cox import newton
from salmonlib.models.solvers.risk_sets import risk_sets


def covariate_matrix(cohort: Cohort) -> np.ndarray:
    """Return the covariates as the clinical model takes them: standardised, and with their gaps filled."""
    return fit_designs(ClinicalCox().recipe(cohort), cohort, [np.arange(len(cohort))])[0][1]


def adjusted_log_ratios(cohort: Cohort, scores: np.ndarray) -> np.ndarray:
    """Add each column of ``scores`` in turn to the clinical model.

    Returns a row for each: its log hazard ratio per standard deviation, and the standard error of that. Both
    are NaN for a score that does not vary.
    """
    covariates, sets = covariate_matrix(cohort), risk_sets(*cohort.outcome())
    ridge = np.r_[np.full(covariates.shape[1], NEARLY_FREE), 0]
    found = np.full((scores.shape[1], 2), np.nan)
    for k in np.flatnonzero(scores.std(axis=0) > 1e-12):
        fit = newton(np.c_[covariates, scores[:, k] / scores[:, k].std()], sets, ridge)
        found[k] = fit.coefficients[-1], np.sqrt(np.linalg.pinv(fit.information)[-1, -1])
    return found
