"""What the filters do to every feature of a whole cohort."""

import pandas as pd

from salmonlib.data.cohort import Cohort, check_cohort
from salmonlib.data.study import defaults
from salmonlib.features.filters import feature_status


def filter_features(
    cohort: Cohort,
    max_missing: float = defaults.MAX_MISSING,
    mean_filter: float = defaults.MEAN_FILTER,
    variance_filter: float = defaults.VARIANCE_FILTER,
) -> pd.DataFrame:
    """Apply a model's filters to all of a cohort's patients, and say what becomes of each feature.

    Parameters
    ----------
    cohort : Cohort
        The patients. Their outcomes are not used, and a layer is filtered on those who have it.
    max_missing : float
        A feature goes if it is missing in a larger share of them.
    mean_filter, variance_filter : float
        The share of features that go for a low mean, and the share of the rest that go for a low variance.

    Returns
    -------
    DataFrame
        A row for each ``layer`` and ``feature``: its ``mean``, its standard ``deviation`` and its ``status``,
        which is ``kept`` or the reason for dropping it. Where the mean and variance filters do not suit a
        layer, ``skipped`` says why.

    Examples
    --------
    >>> features = sl.filter_features(cohort)
    >>> len(features.query("layer == 'mirna' and status == 'kept'"))
    323
    """
    check_cohort(cohort)
    shares, present, rows = (max_missing, mean_filter, variance_filter), cohort.coverage(), []
    for layer, table in cohort.layers.items():
        values = table[present[layer]].to_numpy()
        *found, skipped = feature_status(values, cohort.kinds[layer], layer in cohort.filtered, *shares)
        rows += [(layer, *each, skipped) for each in zip(table.columns, *found, strict=True)]
    return pd.DataFrame(rows, columns=["layer", "feature", "status", "mean", "deviation", "skipped"])
