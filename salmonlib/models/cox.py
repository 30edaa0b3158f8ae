"""The linear Cox model (Cox 1972): its likelihood, Newton's method, and the baseline hazard."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from salmonlib.models.solvers.risk_sets import RiskSets, risk_sets


def _at_risk(values: np.ndarray, sets: RiskSets) -> np.ndarray:
    """Sum ordered values (..., patients) over each death's risk set."""
    running = np.cumsum(values, axis=-1)
    before = np.where(sets.before >= 0, running[..., sets.before], 0)
    return (1 - sets.tied) * running[..., sets.last] + sets.tied * before


def _likelihood(ordered: np.ndarray, sets: RiskSets) -> np.ndarray:
    ordered = np.maximum(ordered - ordered.max(axis=-1, keepdims=True), -600)
    return (ordered[..., sets.deaths] - np.log(_at_risk(np.exp(ordered), sets))).sum(axis=-1)


def partial_likelihood(
    risk: ArrayLike, time: np.ndarray, event: np.ndarray, ties: str = "efron"
) -> np.ndarray:
    """Return the log partial likelihood of risks of shape (patients,) or (models, patients)."""
    sets = risk_sets(time, event, ties)
    return _likelihood(np.asarray(risk, dtype=float)[..., sets.order], sets)


class CoxFit(NamedTuple):
    """The mode of a penalised partial likelihood."""

    coefficients: np.ndarray
    #: The log partial likelihood less the penalty, and minus its second derivatives.
    objective: float
    information: np.ndarray


def fit_cox(
    x: np.ndarray,
    time: np.ndarray,
    event: np.ndarray,
    ridge: ArrayLike = 0.0,
    start: np.ndarray | None = None,
) -> np.ndarray:
    """Maximise Efron's log partial likelihood minus ``ridge / 2`` times the squared coefficients.

    ``x`` has shape (patients, inputs), and ``ridge`` is one number or one per input. Collinear inputs
    share their effect.
    """
    return newton(x, risk_sets(time, event), ridge, start=start).coefficients


def newton(
    x: np.ndarray,
    sets: RiskSets,
    ridge: ArrayLike,
    towards: np.ndarray | float = 0.0,
    start: np.ndarray | None = None,
) -> CoxFit:
    """Do `fit_cox` by Newton's method, with the penalty on the coefficients' distance from ``towards``."""
    beta = np.zeros(x.shape[1]) if start is None else start
    penalty = np.broadcast_to(np.asarray(ridge, dtype=float), beta.shape)
    x = x[sets.order] - x.mean(axis=0)

    def objective(coefficients: np.ndarray) -> float:
        return float(_likelihood(x @ coefficients, sets) - penalty @ (coefficients - towards) ** 2 / 2)

    reached, information, observed = objective(beta), np.diag(penalty), x[sets.deaths].sum(axis=0)
    risk_set_sums = _risk_set_sums(x, sets)
    for _ in range(50 if len(beta) and len(sets.deaths) else 0):
        hazard, total, expected = _hazards(x @ beta, sets)
        means, weighted = risk_set_sums(hazard) / total, x * np.sqrt(expected)[:, None]
        gradient = observed - expected @ x - penalty * (beta - towards)
        information = weighted.T @ weighted - means @ means.T + np.diag(penalty)
        step = np.linalg.solve(information + 1e-9 * np.eye(len(beta)), gradient)
        if gradient @ step < 1e-8:  # Each step squares the error, so this one is the last that counts.
            return CoxFit(beta + step, reached + gradient @ step / 2, information)
        while (value := objective(beta + step)) < reached - 1e-9:
            step /= 2
        beta, reached = beta + step, value
    return CoxFit(beta, reached, information)


def _risk_set_sums(x: np.ndarray, sets: RiskSets) -> Callable[[np.ndarray], np.ndarray]:
    """Return a quicker ``_at_risk(x.T * hazard, sets)``. It first sums the patients between one death and the next."""
    from scipy.sparse import csr_array

    ends, places = np.unique(np.r_[-1, sets.last, sets.before], return_inverse=True)
    last, before = np.split(places[1:] - 1, 2)
    merged, patients = sets._replace(last=last, before=before), ends[-1] + 1
    runs = csr_array((np.ones(patients), np.arange(patients), ends + 1), (len(ends) - 1, len(x)))

    def sums(hazard: np.ndarray) -> np.ndarray:
        runs.data = hazard[:patients]
        return _at_risk((runs @ x).T, merged)

    return sums


def _hazards(ordered: np.ndarray, sets: RiskSets) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return, for ordered risks, the relative hazards, each death's denominator, and each patient's expected deaths."""
    hazard = np.exp(np.maximum(ordered - ordered.max(), -600))
    total = _at_risk(hazard, sets)
    # A patient's expected deaths are their hazard over every denominator that they are part of.
    ends = np.bincount(sets.last + 1, (1 - sets.tied) / total, len(hazard) + 1)
    ends += np.bincount(sets.before + 1, sets.tied / total, len(hazard) + 1)
    return hazard, total, hazard * ends[:0:-1].cumsum()[::-1]


def expected_events(risk: np.ndarray, time: np.ndarray, event: np.ndarray) -> np.ndarray:
    """Return the events that each patient's risk and follow-up lead one to expect. They sum to those observed."""
    sets, expected = risk_sets(time, event), np.empty(len(risk))
    expected[sets.order] = _hazards(risk[sets.order], sets)[2]
    return expected


def log_evidence(fit: CoxFit, ridge: np.ndarray) -> float:
    """Return the log marginal likelihood by Laplace's approximation, taking the penalty for a normal prior."""
    return float(fit.objective + (np.log(ridge).sum() - np.linalg.slogdet(fit.information)[1]) / 2)


def baseline_hazard(risk: np.ndarray, time: np.ndarray, event: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the times of the deaths and Breslow's (1974) cumulative hazard there, for a risk of zero."""
    sets = risk_sets(time, event, "breslow")
    return time[sets.order[sets.deaths]][::-1], np.cumsum(1 / _at_risk(np.exp(risk[sets.order]), sets)[::-1])
