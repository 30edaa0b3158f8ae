"""A `Perceptron`'s passes, compiled: on so small a network, NumPy's calls cost more than their arithmetic.

They work on a table of ``values`` with a column for each sample. Its rows are the inputs, and then each layer's units.
"""

import numpy as np

from salmonlib.core.cache import compiled
from salmonlib.models.solvers.products import add_combined, correlate
from salmonlib.stats.exponential import exp

_fast = compiled(nogil=True, error_model="numpy")


@_fast
def _places(sizes: np.ndarray, depth: int) -> tuple[slice, slice, slice, slice]:
    """Return the rows that a layer reads and writes, and where its matrix and its bias are among the weights."""
    row = start = 0
    for k in range(depth):
        row, start = row + sizes[k], start + (sizes[k] + 1) * sizes[k + 1]
    inputs, outputs = sizes[depth], sizes[depth + 1]
    own, bias = row + inputs, start + inputs * outputs
    return slice(row, own), slice(own, own + outputs), slice(start, bias), slice(bias, bias + outputs)


@_fast
def _affine(matrix: np.ndarray, bias: np.ndarray, inputs: np.ndarray, out: np.ndarray) -> None:
    for unit in range(len(out)):
        out[unit] = bias[unit]
    add_combined(matrix, 1, len(out), inputs, out)


@_fast
def _through_tanh(changes: np.ndarray, outputs: np.ndarray) -> None:
    for k in range(len(changes)):
        changes[k] *= 1 - outputs[k] ** 2


@_fast
def forward(sizes: np.ndarray, weights: np.ndarray, values: np.ndarray) -> None:
    """Fill in the units' rows from those of the inputs."""
    for depth in range(len(sizes) - 1):
        below, own, matrix, bias = _places(sizes, depth)
        _affine(weights[matrix], weights[bias], values[below], values[own])
        if depth < len(sizes) - 2:
            sums = values[own].ravel()
            for k in range(len(sums)):
                sums[k] = 1 - 2 / (1 + exp(2 * sums[k]))


@_fast
def jvp(sizes: np.ndarray, weights: np.ndarray, values: np.ndarray, tangent: np.ndarray) -> np.ndarray:
    """Return how fast the outputs' rows change as the weights move along ``tangent``."""
    changes = np.empty_like(values)
    for depth in range(len(sizes) - 1):
        below, own, matrix, bias = _places(sizes, depth)
        _affine(tangent[matrix], tangent[bias], values[below], changes[own])
        if depth:
            _through_tanh(changes[below].ravel(), values[below].ravel())
            add_combined(weights[matrix], 1, sizes[depth + 1], changes[below], changes[own])
    return changes[len(values) - sizes[-1] :]


@_fast
def vjp(sizes: np.ndarray, weights: np.ndarray, values: np.ndarray, cotangent: np.ndarray) -> np.ndarray:
    """Backpropagate: turn a gradient in the outputs' rows into one in the weights."""
    gradient = np.empty(len(weights))
    for depth in range(len(sizes) - 2, -1, -1):
        below, _, matrix, bias = _places(sizes, depth)
        correlate(values[below], cotangent, gradient[matrix])
        for unit in range(len(cotangent)):
            gradient[bias.start + unit] = cotangent[unit].sum()
        if depth:
            above, cotangent = cotangent, np.zeros_like(values[below])
            add_combined(weights[matrix], len(above), 1, above, cotangent)
            _through_tanh(cotangent.ravel(), values[below].ravel())
    return gradient


@_fast
def cross_entropy(label: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
    """Return, for each row, minus the log of the probability given to its true class."""
    return np.log1p(np.exp(-np.abs(log_odds))) + np.maximum(log_odds, 0) - label * log_odds


@_fast
def class_objective(
    sizes: np.ndarray,
    values: np.ndarray,
    label: np.ndarray,
    weight: np.ndarray,
    offset: np.ndarray,
    ridge: np.ndarray,
    anchor: np.ndarray,
    weights: np.ndarray,
) -> tuple[float, np.ndarray]:
    """Return `ClassNetwork`'s objective and its gradient."""
    forward(sizes, weights, values)
    log_odds, errors = values[-1], np.empty((1, values.shape[1]))
    for row in range(len(log_odds)):
        log_odds[row] += offset[row]
        errors[0, row] = weight[row] * (1 / (1 + exp(-log_odds[row])) - label[row])
    value, gradient = (weight * cross_entropy(label, log_odds)).sum(), vjp(sizes, weights, values, errors)
    for k in range(len(weights)):
        value += ridge[k] * (weights[k] - anchor[k]) ** 2 / 2
        gradient[k] += ridge[k] * (weights[k] - anchor[k])
    return value, gradient
