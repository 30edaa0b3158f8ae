"""Thousands of small Cox models at once: each has one marker, beside the same covariates."""

from functools import partial

import numpy as np

from salmonlib.core.cache import cached, compiled
from salmonlib.core.parallel import parallel_map
from salmonlib.models.cox import fit_cox

#: A penalty on the covariates that changes no ratio, and keeps a category without events finite.
_RIDGE = 1e-4
#: A marker counts as constant unless this many patients differ from its median.
FEWEST_DIFFERENT = 5
_BLOCK, _STEPS = 500, 30


@cached
def marker_log_ratios(
    markers: np.ndarray, covariates: np.ndarray, time: np.ndarray, event: np.ndarray
) -> np.ndarray:
    """Fit each column of ``markers`` with the standardised ``covariates``, on the patients who have it.

    Returns a row for each marker: its log hazard ratio per unit, by Efron's likelihood, and the standard error.
    Both are NaN if it hardly varies, repeats the covariates, or has a ratio that runs off to zero or infinity.
    """
    order = np.argsort(-time, kind="stable")
    start = np.r_[fit_cox(covariates, time, event, _RIDGE), 0]
    fit = partial(_fit_block, covariates[order].T.astype(float, "C"), time[order], event[order], start)
    blocks = [markers[order, first : first + _BLOCK] for first in range(0, markers.shape[1], _BLOCK)]
    return np.vstack([np.zeros((0, 2)), *parallel_map(fit, blocks)])


def _fit_block(
    covariates: np.ndarray, time: np.ndarray, event: np.ndarray, start: np.ndarray, markers: np.ndarray
) -> np.ndarray:
    """Do Newton's method for every marker in step, and drop each one as it converges."""
    values = np.ma.masked_invalid(markers.T.astype(float, "C"))
    varies = (values != np.ma.median(values, axis=1)[:, None]).sum(axis=1).filled(0) >= FEWEST_DIFFERENT
    scale = np.where(varies, values.std(axis=1).filled(1), 1)
    z = ((values - values.mean(axis=1)[:, None]) / scale[:, None]).filled(np.nan)
    ridge = np.r_[np.full(len(covariates), _RIDGE), 1e-10]

    found = np.full((len(z), 2), np.nan)
    active = np.flatnonzero(varies & (~np.isnan(z) & event).any(axis=1))
    beta, step = np.tile(start, (len(z), 1)), np.zeros((len(z), len(start)))
    reached = np.full(len(z), -np.inf)
    for _ in range(_STEPS):
        tried = beta[active] + step[active]
        value, gradient, information = _derivatives(z[active], covariates, time, event, tried)
        value -= tried**2 @ ridge / 2
        better = value >= reached[active] - 1e-9
        step[active[~better]] /= 2
        moved = active[better]
        beta[moved], reached[moved] = tried[better], value[better]
        gradient = gradient[better] - ridge * beta[moved]
        covariance = np.linalg.inv(information[better] + np.diag(ridge))
        step[moved] = np.einsum("mij,mj->mi", covariance, gradient)
        # On the way to an infinite ratio the steps stay long, although the likelihood no longer rises.
        done = np.abs(step[moved, -1]) < 1e-6
        done &= np.einsum("mi,mi->m", step[moved], gradient) < 1e-6
        found[moved[done]] = np.c_[beta[moved[done], -1], np.abs(covariance[done, -1, -1]) ** 0.5]
        active = np.setdiff1d(active, moved[done])
        if not len(active):
            break
    found[found[:, 1] > 10] = np.nan
    return found / scale[:, None]


@compiled(nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def _derivatives(
    markers: np.ndarray, covariates: np.ndarray, time: np.ndarray, event: np.ndarray, beta: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each marker's log likelihood, gradient and information. Patients run from the latest time down."""
    models, terms = beta.shape
    patients = len(time)
    value, gradient, information = np.zeros(models), np.zeros(beta.shape), np.zeros((models, terms, terms))
    x, mean = np.zeros((terms, patients)), np.zeros(terms)
    for a in range(terms - 1):
        for i in range(patients):
            x[a, i] = covariates[a, i]
    for m in range(models):
        risk, hazard = np.zeros(patients), np.zeros(patients)
        for i in range(patients):
            x[-1, i] = 0.0 if np.isnan(markers[m, i]) else markers[m, i]
        for a in range(terms):
            for i in range(patients):
                risk[i] += beta[m, a] * x[a, i]

        # Each sum is over the patients at risk, and over those among them who die at this time.
        total, dying_total, deaths, first = 0.0, 0.0, 0, 0
        sums, dying_sums = np.zeros(terms), np.zeros(terms)
        inverse, spared = np.zeros(patients), np.zeros(patients)
        for i in range(patients):
            if not np.isnan(markers[m, i]):
                hazard[i] = np.exp(risk[i])
                total += hazard[i]
                for a in range(terms):
                    sums[a] += hazard[i] * x[a, i]
                if event[i]:
                    deaths += 1
                    dying_total += hazard[i]
                    value[m] += risk[i]
                    for a in range(terms):
                        dying_sums[a] += hazard[i] * x[a, i]
                        gradient[m, a] += x[a, i]
            if i + 1 < patients and time[i + 1] == time[i]:
                continue
            for k in range(deaths):
                tied = k / deaths
                denominator = total - tied * dying_total
                value[m] -= np.log(denominator)
                inverse[i] += 1 / denominator
                spared[i] += tied / denominator
                for a in range(terms):
                    mean[a] = (sums[a] - tied * dying_sums[a]) / denominator
                    gradient[m, a] -= mean[a]
                    for b in range(a + 1):
                        information[m, a, b] -= mean[a] * mean[b]
            if deaths:
                spared[first:i] = spared[i]
                dying_total, deaths = 0.0, 0
                dying_sums[:] = 0.0
            first = i + 1

        # A patient's expected deaths are their hazard over every denominator that they are part of.
        expected, earlier = np.zeros(patients), 0.0
        for i in range(patients - 1, -1, -1):
            earlier += inverse[i]
            expected[i] = hazard[i] * (earlier - event[i] * spared[i])
        for a in range(terms):
            for b in range(a + 1):
                second = 0.0
                for i in range(patients):
                    second += expected[i] * x[a, i] * x[b, i]
                information[m, a, b] += second
                information[m, b, a] = information[m, a, b]
    return value, gradient, information
