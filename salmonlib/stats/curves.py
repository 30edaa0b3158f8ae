"""Kaplan-Meier curves, the log-rank test, and weights that make up for censoring."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from salmonlib.core.errors import InputError
from salmonlib.core.matching import matched
from salmonlib.core.outcome_check import check_outcome

DEFAULT_HORIZON = 60.0
_Z = 1.959963984540054


def _life_table(time: np.ndarray, event: np.ndarray, grid: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the numbers at risk and of events at each time of a grid that holds all the times."""
    slot = np.searchsorted(grid, time)
    at_risk = np.bincount(slot, minlength=len(grid))[::-1].cumsum()[::-1]
    return at_risk, np.bincount(slot, event, len(grid))


def _grouped(time: ArrayLike, event: ArrayLike, groups: Any) -> tuple[np.ndarray, np.ndarray, Any]:
    time, event, groups = matched(time=time, event=event, groups=groups)
    times, events = check_outcome(time, event)
    if groups is not None and np.shape(groups) != times.shape:
        raise InputError(
            f"`groups` has shape {np.shape(groups)}, and needs one value for each of {len(times)} patients."
        )
    return times, events, groups


def step(
    grid: np.ndarray, values: np.ndarray, at: ArrayLike, start: float, before: bool = False
) -> np.ndarray:
    """Read a right-continuous step function at some times, or just ``before`` them."""
    return np.r_[start, values][np.searchsorted(grid, at, side="left" if before else "right")]


def kaplan_meier(time: ArrayLike, event: ArrayLike, groups: ArrayLike | None = None) -> pd.DataFrame:
    """Estimate survival (Kaplan and Meier 1958), with a 95% log-log interval.

    Parameters
    ----------
    time, event : array of shape (patients,)
        The follow-up, and whether it ended in the event. Series are matched by their index.
    groups : array of shape (patients,), optional
        Each gets a curve. Unset, there is one, named ``all``.

    Returns
    -------
    DataFrame
        A row per group and distinct time, from time zero: ``group``, ``time``, ``survival``, ``low``,
        ``high``, and ``at_risk``, the number followed at least that long.

    Examples
    --------
    >>> sl.kaplan_meier([5, 9, 12, 20], [True, False, True, False])["survival"].tolist()
    [1.0, 0.75, 0.75, 0.375, 0.375]
    """
    times, events, groups = _grouped(time, event, groups)
    labels = pd.Categorical(np.full(len(times), "all") if groups is None else groups)
    curves = []
    for group in labels.remove_unused_categories().categories:
        member = np.asarray(labels == group)
        grid = np.unique(np.r_[0, times[member]])
        at_risk, deaths = _life_table(times[member], events[member], grid)
        survival = np.cumprod(1 - deaths / at_risk)
        with np.errstate(all="ignore"):
            greenwood = np.cumsum(deaths / (at_risk * (at_risk - deaths)))
            spread = np.exp(_Z * np.sqrt(greenwood) / -np.log(survival))
            low, high = np.nan_to_num(survival**spread), np.nan_to_num(survival ** (1 / spread))
        columns = {"time": grid, "survival": survival, "low": low, "high": high, "at_risk": at_risk}
        curves.append(pd.DataFrame({"group": group} | columns))
    return pd.concat(curves, ignore_index=True)


def survival_at(time: ArrayLike, event: ArrayLike, months: ArrayLike) -> np.ndarray:
    """Return the Kaplan-Meier estimate at the given months."""
    curve = kaplan_meier(time, event)
    return step(curve["time"].to_numpy(), curve["survival"].to_numpy(), months, 1)


def logrank_test(time: ArrayLike, event: ArrayLike, groups: ArrayLike) -> tuple[float, float]:
    """Test whether groups survive alike (Mantel 1966).

    Parameters
    ----------
    time, event : array of shape (patients,)
        The follow-up, and whether it ended in the event. Series are matched by their index.
    groups : array of shape (patients,)
        Patients without a group are left out.

    Returns
    -------
    statistic, p : float
        Chi-squared and its p-value. With nothing to compare, they are 0 and 1.

    Examples
    --------
    >>> statistic, p = sl.logrank_test(cohort.time, cohort.event, cohort.clinical["age"] > 65)
    >>> p < 0.05
    True
    """
    times, events, groups = _grouped(time, event, groups)
    codes, names = pd.factorize(pd.Series(groups))
    if len(names) < 2:
        return 0.0, 1.0
    grid = np.unique(times[codes >= 0])
    tables = np.array([_life_table(times[codes == k], events[codes == k], grid) for k in range(len(names))])
    at_risk, deaths = tables.sum(axis=0)
    share = tables[:, 0] / at_risk
    excess = (tables[:, 1] - share * deaths).sum(axis=1)
    weight = deaths * (at_risk - deaths) / np.maximum(at_risk - 1, 1)
    covariance = np.diag(share @ weight) - (share * weight) @ share.T
    freedom = np.linalg.matrix_rank(covariance, tol=1e-9)
    if freedom == 0:
        return 0.0, 1.0
    statistic = float(excess @ np.linalg.pinv(covariance, rcond=1e-10) @ excess)
    return statistic, float(special.chdtrc(freedom, statistic))


def still_followed(time: np.ndarray, event: np.ndarray, at: ArrayLike, before: bool = False) -> np.ndarray:
    """Return the chance of not being censored by some times. At one time, deaths precede censoring."""
    grid = np.unique(time)
    at_risk, censored = _life_table(time, ~event, grid)
    deaths = _life_table(time, event, grid)[1]
    return step(grid, np.cumprod(1 - censored / np.maximum(at_risk - deaths, 1)), at, 1, before)


def horizon_labels(time: ArrayLike, event: ArrayLike, horizon: float) -> tuple[np.ndarray, np.ndarray]:
    """Label death within ``horizon`` months, and weight each label by the inverse chance of seeing it.

    A patient censored at or before the horizon has no label, and weight zero.
    """
    times, events = check_outcome(time, event)
    died, lived = events & (times <= horizon), times > horizon
    weight = np.zeros(len(times))
    weight[died] = 1 / still_followed(times, events, times[died], before=True)
    if lived.any():
        weight[lived] = 1 / still_followed(times, events, horizon)
    return died, weight


def usable_horizon(time: ArrayLike, event: ArrayLike, wanted: float | None = None) -> float:
    """Choose the time at which risks are compared, or refuse one that the follow-up cannot support.

    Parameters
    ----------
    time, event : array of shape (patients,)
        The follow-up in months, and whether it ended in the event.
    wanted : float, optional
        More than 5% of the patients must be followed beyond it, and an event must fall within it. Unset, it
        is five years, or the last whole year (or month) beyond which a fifth of the patients are followed.

    Returns
    -------
    float
        Months.

    Examples
    --------
    >>> sl.usable_horizon(cohort.time, cohort.event)
    60.0
    """
    times, events = check_outcome(time, event)
    if not events.any():
        raise InputError("Nobody in this cohort had the event, so there is no risk to judge.")
    longest = float(np.ceil(np.quantile(times, 0.95, method="lower") * 10) - 1) / 10
    if wanted is None:
        reach = min(float(np.quantile(times, 0.8, method="lower")), longest)
        rounded = min(DEFAULT_HORIZON, reach // 12 * 12 or reach // 1 or reach)
        first = float(times[events].min())
        return rounded if rounded >= first else max(first, min(float(np.median(times[events])), longest))
    if wanted > longest:
        raise InputError(
            f"A horizon of {wanted:g} months is beyond the follow-up: only {(times > wanted).sum()} of "
            f"{len(times)} patients are followed for longer. The longest usable horizon is {longest:g} months."
        )
    if wanted < times[events].min():
        raise InputError(
            f"No event falls within a horizon of {wanted:g} months; the first is at {times[events].min():g}."
        )
    return float(wanted)
