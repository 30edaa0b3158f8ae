"""Levenberg and Marquardt's method for least squares, without ever forming the Jacobian."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

Product = Callable[[np.ndarray], np.ndarray]


class Linearised(NamedTuple):
    """The residuals at a point, with the products of their Jacobian ``J`` there."""

    residuals: np.ndarray
    #: ``v`` to ``J v``, in the shape of the residuals.
    jvp: Product
    #: ``u``, in the shape of the residuals, to ``J' u``.
    vjp: Product


class Solution(NamedTuple):
    """Where the optimiser stopped, and the objective at the start and after each accepted step."""

    x: np.ndarray
    losses: list[float]


def levenberg_marquardt(
    linearise: Callable[[np.ndarray], Linearised],
    start: np.ndarray,
    ridge: float | np.ndarray = 0.0,
    steps: int = 100,
    tolerance: float = 1e-12,
    inner_steps: int = 50,
    inner_tolerance: float = 1e-8,
) -> Solution:
    """Minimise ``sum(residuals ** 2) + sum(ridge * x ** 2)``.

    Each step solves the damped Gauss-Newton system by conjugate gradients, so memory grows with the
    number of residuals plus the number of parameters, and not with their product. The damping follows
    the ratio of the achieved to the predicted decrease, by Nielsen's rule.

    Parameters
    ----------
    steps : int
        Most steps tried, rejected ones included.
    tolerance : float
        Stop when an accepted step lowers the objective by less than this share of it.
    inner_steps, inner_tolerance
        Most conjugate-gradient iterations in a step, and the relative residual that ends them.
    """

    def objective(point: np.ndarray, residuals: np.ndarray) -> float:
        return float(np.vdot(residuals, residuals) + point @ (ridge * point))

    x = np.array(start, dtype=float)
    here = linearise(x)
    losses = [objective(x, here.residuals)]
    damping, growth = 1.0, 2.0
    for _ in range(steps):
        descent = -here.vjp(here.residuals) - ridge * x
        step, _ = cg(
            _system(here, ridge + damping, len(x)), descent, rtol=inner_tolerance, maxiter=inner_steps
        )
        # This is exact for a truncated solve too: its residual is orthogonal to the step.
        predicted = step @ (descent + damping * step)
        if predicted <= np.finfo(float).eps * losses[-1]:
            break
        there = linearise(x + step)
        loss = objective(x + step, there.residuals)
        if not loss < losses[-1]:
            damping, growth = damping * growth, growth * 2
            continue
        decrease = losses[-1] - loss
        damping, growth = damping * max(1 / 3, 1 - (2 * decrease / predicted - 1) ** 3), 2.0
        x, here = x + step, there
        losses.append(loss)
        if decrease < tolerance * loss:
            break
    return Solution(x, losses)


def _system(at: Linearised, diagonal: float | np.ndarray, size: int) -> LinearOperator:
    """Return ``J'J + diagonal``, without forming it."""
    return LinearOperator((size, size), lambda v: at.vjp(at.jvp(v)) + diagonal * v, dtype=float)
