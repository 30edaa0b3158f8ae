"""Møller's (1993) scaled conjugate gradient, which is MATLAB's ``trainscg``."""

from collections.abc import Callable

import numpy as np

#: How far along the direction the second gradient is taken, from which the curvature is estimated.
_PROBE = 5e-5


def scaled_conjugate_gradient(
    objective: Callable[[np.ndarray], tuple[float, np.ndarray]],
    start: np.ndarray,
    steps: int = 100,
    tolerance: float = 1e-6,
) -> tuple[np.ndarray, list[float]]:
    """Minimise ``objective``, which returns a value and its gradient. Return the point and the values met.

    It needs no line search. Each step goes to the minimum of a parabola along a conjugate direction, with a
    damping term that grows when the parabola proves a poor guide. It stops after ``steps`` attempts, or when
    the gradient's length is below ``tolerance``.
    """
    point = np.array(start, dtype=float)
    value, gradient = objective(point)
    values, direction = [value], -gradient
    damping, moved = 5e-7, True
    for _ in range(steps):
        if gradient @ gradient <= tolerance**2:
            break
        if moved:
            if len(values) % len(point) == 0 or direction @ gradient >= 0:
                direction = -gradient
            length, descent = direction @ direction, -direction @ gradient
            probe = _PROBE / np.sqrt(length)
            curvature = direction @ (objective(point + probe * direction)[1] - gradient) / (probe * length)
        if curvature + damping <= 0:
            damping = -2 * curvature
        step = descent / ((curvature + damping) * length)
        new_value, new_gradient = objective(trial := point + step * direction)
        # The fall that was seen over the fall that the parabola promised.
        trust = 2 * (value - new_value) / (step * descent) if np.isfinite(new_value) else -10
        if moved := trust >= 0:
            direction = new_gradient @ (new_gradient - gradient) / descent * direction - new_gradient
            point, value, gradient = trial, new_value, new_gradient
            values.append(value)
        if trust >= 0.75:
            damping = max(damping / 4, 1e-15)
        elif trust < 0.25:
            damping = min(damping + (curvature + damping) * (1 - trust), 1e30)
    return point, values
