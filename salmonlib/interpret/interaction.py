"""Whether a score's hazard ratio differs between groups of patients."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from salmonlib.core.errors import InputError
from salmonlib.data.cohort import Cohort
from salmonlib.evaluation.adjusting import covariate_matrix
from salmonlib.evaluation.within import FEWEST_EVENTS
from salmonlib.interpret.marker_values import marker_values
from salmonlib.models.cox import newton
from salmonlib.models.solvers.risk_sets import risk_sets
from salmonlib.stats.pooling import ratio_and_p

#: A penalty that changes no ratio, and lets a covariate repeat the groups.
_RIDGE = 1e-4


class Interaction(NamedTuple):
    """What `interaction_test` found.

    Attributes
    ----------
    ratios : DataFrame
        For each ``group``: its ``patients`` and ``events``, and the score's adjusted hazard ``ratio`` with its 95%
        interval from ``low`` to ``high``, per standard deviation in the whole cohort.
    p : float
        Of the likelihood ratio test that all the groups have one ratio. NaN if under two groups can be used.

    Examples
    --------
    >>> ratios, p = sl.interaction_test(cohort.layers["mrna"]["ESR1"], sl.make_subgroups(cohort), cohort)
    >>> len(ratios)
    3
    """

    ratios: pd.DataFrame
    p: float


def interaction_test(score: pd.Series, groups: pd.Series, cohort: Cohort) -> Interaction:
    """Test whether a score has the same hazard ratio in every group, in a Cox model with the covariates.

    Parameters
    ----------
    score : Series
        By patient. One that was learnt from these patients must be out of fold, as `molecular_score` gives it.
    groups : Series
        Each patient's group, such as `make_subgroups` gives. A group is left out if it has under ten events, or
        if the score does not vary in it.
    cohort : Cohort

    Returns
    -------
    Interaction
        The ``ratios`` in each group, and ``p``.

    Examples
    --------
    >>> found = sl.interaction_test(cohort.layers["mrna"]["MKI67"], sl.make_subgroups(cohort, "ESR1"), cohort)
    >>> found.ratios["group"].tolist()
    ['low', 'high']
    """
    if not (isinstance(score, pd.Series) and isinstance(groups, pd.Series)):
        raise InputError(
            "`interaction_test` takes a score and groups, each a Series by patient, then the cohort."
        )
    values = marker_values(cohort, score).iloc[:, 0]
    groups = groups.reindex(cohort.patients).where(values.notna()).rename("group")
    sizes = cohort.event.groupby(groups, observed=True).agg(patients="size", events="sum")
    sizes = sizes[(sizes["events"] >= FEWEST_EVENTS) & (values.groupby(groups, observed=True).std() > 1e-6)]
    table = sizes.reset_index().astype({"group": str}).assign(ratio=np.nan, low=np.nan, high=np.nan)
    if sizes.empty:
        return Interaction(table, np.nan)

    kept = groups.isin(sizes.index).to_numpy()
    member = np.array([groups[kept].astype(object) == name for name in sizes.index], float).T
    z = ((values - values.mean()) / values.std()).to_numpy()[kept, None]
    shared = np.c_[covariate_matrix(cohort)[kept], member[:, 1:]]
    sets = risk_sets(*(each[kept] for each in cohort.outcome()))
    one, several = (newton(np.c_[shared, slopes], sets, _RIDGE) for slopes in (z, z * member))
    errors = np.sqrt(np.linalg.inv(several.information).diagonal())
    slopes = np.c_[several.coefficients, errors][-len(table) :]
    table[["ratio", "low", "high"]] = [ratio_and_p(*each)[:3] for each in slopes]
    statistic = max(0, 2 * (several.objective - one.objective))
    return Interaction(table, float(special.chdtrc(len(table) - 1, statistic)) if len(table) > 1 else np.nan)
