"""Who is at risk at each death: the bookkeeping that every Cox likelihood here shares."""

from typing import NamedTuple

import numpy as np


class RiskSets(NamedTuple):
    """Patients in an ``order`` that makes each risk set a leading run of rows.

    With ``c`` the running sum of hazards in that order, the denominator of the death in row ``deaths[k]`` is
    ``(1 - tied[k]) * c[last[k]] + tied[k] * c[before[k]]``. ``last`` ends the risk set and ``before`` is the row
    before the deaths at that time. ``tied`` is the share of those deaths that Efron's method takes out; it is
    zero for Breslow's. ``before`` is -1, where ``c`` is 0, if no row precedes them.
    """

    order: np.ndarray
    deaths: np.ndarray
    last: np.ndarray
    before: np.ndarray
    tied: np.ndarray


def risk_sets(time: np.ndarray, event: np.ndarray, ties: str = "efron") -> RiskSets:
    """Sort patients from the latest to the earliest, the censored first at equal times."""
    order = np.lexsort((event, -time))
    deaths = np.flatnonzero(event[order])
    when = -time[order[deaths]]
    first, last = deaths[when.searchsorted(when)], deaths[when.searchsorted(when, "right") - 1]
    tied = (deaths - first) / (last - first + 1) if ties == "efron" else np.zeros(len(deaths))
    return RiskSets(order, deaths, last, first - 1, tied)
