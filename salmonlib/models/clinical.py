"""The clinical-only Cox model, beside which every survival result stands."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from salmonlib.data.cohort import Cohort
from salmonlib.features.design import Recipe
from salmonlib.models.base import SurvivalModel, Training
from salmonlib.models.cox import fit_cox

#: The ridge penalty on a standardised covariate: enough to keep a rare category finite, and little else.
NEARLY_FREE = 0.25


@dataclass(kw_only=True, eq=False, repr=False)
class ClinicalCox(SurvivalModel):
    """A Cox model of the cohort's covariates, with Efron's ties. Without covariates all risks are equal.

    Parameters
    ----------
    ridge : float
        The penalty on a standardised coefficient: one over its prior variance.

    Examples
    --------
    >>> model = sl.ClinicalCox().fit(cohort)
    >>> model.predict_survival(cohort, [12, 60]).shape
    (767, 2)
    """

    label = "Clinical only"

    ridge: float = NEARLY_FREE

    def recipe(self, cohort: Cohort) -> Recipe:
        """Take the covariates and nothing else."""
        return Recipe(clinical=list(cohort.clinical))

    def learn(self, trainings: Sequence[Training]) -> list[np.ndarray]:
        """Return the coefficients of the standardised covariates."""
        return [fit_cox(each.x, each.time, each.event, self.ridge) for each in trainings]

    def risk(self, x: np.ndarray) -> np.ndarray:
        """Return the linear predictor, summed so that equal patients get exactly equal risks."""
        return (x * self.learnt_).sum(axis=1)
