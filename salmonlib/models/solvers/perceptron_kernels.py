"""A `Perceptron`'s passes, compiled: on so small a network, NumPy's calls cost more than their arithmetic."""

import math
from collections.abc import Sequence

import numpy as np
import scipy.linalg  # noqa: F401  numba multiplies by its BLAS, whose threads can be limited only once it is loaded.

from salmonlib.core.cache import compiled
from salmonlib.stats.exponential import exp

_fast = compiled(nogil=True, error_model="numpy")


@_fast
def layers(sizes: np.ndarray, weights: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return each layer's matrix (inputs, outputs) and bias, as views of ``weights``."""
    views, start = [], 0
    for depth in range(len(sizes) - 1):
        inputs, outputs = sizes[depth], sizes[depth + 1]
        middle = start + inputs * outputs
        views.append((weights[start:middle].reshape(inputs, outputs), weights[middle : middle + outputs]))
        start = middle + outputs
    return views


@_fast
def forward(sizes: np.ndarray, weights: np.ndarray, x: np.ndarray) -> list[np.ndarray]:
    """Do `Perceptron.forward`."""
    activations = [x]
    for matrix, bias in layers(sizes, weights):
        sums = activations[-1] @ matrix
        for row in range(len(x)):
            for unit in range(len(bias)):
                sums[row, unit] += bias[unit]
        if len(activations) < len(sizes) - 1:
            _tanh(sums.ravel())
        activations.append(sums)
    return activations


@_fast
def _tanh(values: np.ndarray) -> None:
    for k in range(len(values)):
        values[k] = 1 - 2 / (1 + exp(2 * values[k]))


@_fast
def vjp(
    sizes: np.ndarray, weights: np.ndarray, activations: Sequence[np.ndarray], cotangent: np.ndarray
) -> np.ndarray:
    """Do `Perceptron.vjp`."""
    gradient = np.zeros(len(weights))
    own, gradients = layers(sizes, weights), layers(sizes, gradient)
    for depth in range(len(own) - 1, -1, -1):
        below, (of_matrix, of_bias) = activations[depth], gradients[depth]
        np.dot(below.T, cotangent, of_matrix)
        for row in range(len(below)):
            for unit in range(len(of_bias)):
                of_bias[unit] += cotangent[row, unit]
        if depth:
            cotangent = cotangent @ own[depth][0].T
            for row in range(len(below)):
                for unit in range(below.shape[1]):
                    cotangent[row, unit] *= 1 - below[row, unit] ** 2
    return gradient


@_fast
def cross_entropy(label: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
    """Return, for each row, minus the log of the probability given to its true class."""
    return np.log1p(np.exp(-np.abs(log_odds))) + np.maximum(log_odds, 0) - label * log_odds


@_fast
def class_objective(
    sizes: np.ndarray,
    x: np.ndarray,
    label: np.ndarray,
    weight: np.ndarray,
    offset: np.ndarray,
    ridge: np.ndarray,
    anchor: np.ndarray,
    weights: np.ndarray,
) -> tuple[float, np.ndarray]:
    """Return `ClassNetwork`'s objective and its gradient."""
    activations = forward(sizes, weights, x)
    log_odds, errors = activations[-1].ravel(), np.empty((len(x), 1))
    for row in range(len(x)):
        log_odds[row] += offset[row]
        errors[row, 0] = weight[row] * (1 / (1 + math.exp(-log_odds[row])) - label[row])
    value, gradient = weight @ cross_entropy(label, log_odds), vjp(sizes, weights, activations, errors)
    for k in range(len(weights)):
        value += ridge[k] * (weights[k] - anchor[k]) ** 2 / 2
        gradient[k] += ridge[k] * (weights[k] - anchor[k])
    return value, gradient
