"""What acting on cross-validated models would gain."""

import pandas as pd

from salmonlib.core.errors import InputError
from salmonlib.evaluation.comparison import by_name
from salmonlib.evaluation.result import CrossValidation
from salmonlib.stats import decision


def decision_curve(*results: CrossValidation) -> pd.DataFrame:
    """Weigh the patients whom a model rightly flags against its false alarms (Vickers and Elkin 2006).

    Parameters
    ----------
    *results : CrossValidation
        Of the same patients, at one ``horizon``. Or one dict of them by name.

    Returns
    -------
    DataFrame
        The ``net_benefit`` per patient of acting at each ``threshold`` of held-out risk, up to three times the
        cohort's own risk. Higher is better. A ``strategy`` is a model, ``everybody`` or ``nobody``.

    Examples
    --------
    >>> benefit = sl.decision_curve(sl.cross_validate(sl.ClinicalCox(), cohort, horizon=60))
    >>> benefit["strategy"].unique().tolist()
    ['Clinical only', 'everybody', 'nobody']
    """
    named = by_name(*results)
    horizons = {getattr(result, "horizon", None) for result in named.values()}
    if len(horizons) != 1 or (horizon := horizons.pop()) is None:
        raise InputError("A decision curve is drawn at one horizon: give each `cross_validate` the same one.")
    first = next(iter(named.values()))
    patients, probabilities = first.cohort.patients.intersection(first.held_out.index, sort=False), {}
    for name, result in named.items():
        wide = result.predictions.pivot(index="repeat", columns="patient", values="probability")
        if set(wide) != set(patients) or wide.isna().any(axis=None):
            raise InputError("A decision curve needs the same patients held out in each result and repeat.")
        probabilities[name] = wide[patients].to_numpy()
    return decision.decision_curve(
        first.cohort.time[patients], first.cohort.event[patients], probabilities, horizon
    )
