"""The compiled loop that trains Cox networks: forward, the loss's gradient, back, and a step of Adam.

A batch is one table with a column for each patient. Its rows are the inputs and every unit's output, and a
dense layer reads one run of rows and writes another. The last layer is the head, which writes the risk. Every
inner loop runs along the patients, so the processor takes several at a time.
"""

import math
from typing import NamedTuple

import numpy as np

from salmonlib.core.cache import compiled
from salmonlib.models.solvers.products import add_combined, correlate
from salmonlib.stats.exponential import exp

ACTIVATIONS = IDENTITY, RELU, SIGMOID, SILU, TANH = range(5)
#: A dense layer. It reads ``inputs`` rows from ``source`` on: ``hidden`` of them are units, and the last is all
#: ones, for the bias. It writes ``units`` rows from ``target`` on. Its weights, unit by unit, are from ``start`` on.
LAYER = np.dtype(
    [(name, np.int64) for name in ("source", "inputs", "hidden", "target", "units", "start", "activation")]
)
#: A batch has a multiple of this many columns. Its patients fill column 1 onward, and column 0 is "nobody".
LANES = 16
_BETAS, _EPSILON = (0.9, 0.999), 1e-8

_fast = compiled(nogil=True, fastmath=True, error_model="numpy")
_single = np.float32


class Batch(NamedTuple):
    """The table, with its patients in the order of their `RiskSets`, whose fields follow as its columns."""

    values: np.ndarray
    patients: int
    deaths: np.ndarray
    last: np.ndarray
    before: np.ndarray
    tied: np.ndarray


def joined(batches: list[Batch]) -> tuple[Batch, np.ndarray]:
    """Join batches, and count each one's columns, patients and deaths. A list would be compiled in every process."""
    sizes = [(each.values.shape[1], each.patients, len(each.deaths)) for each in batches]
    values, patients, *sets = zip(*batches, strict=True)
    return Batch(np.hstack(values), sum(patients), *map(np.concatenate, sets)), np.array(sizes)


@_fast
def _separated(whole: Batch, sizes: np.ndarray) -> list[Batch]:
    batches, column, death = [], 0, 0
    for columns, patients, deaths in sizes:
        # numba's own arrays start on a boundary of the processor's vectors, as NumPy's need not.
        values, own = whole.values[:, column : column + columns].copy(), slice(death, death + deaths)
        batches.append(
            Batch(values, patients, whole.deaths[own], whole.last[own], whole.before[own], whole.tied[own])
        )
        column, death = column + columns, death + deaths
    return batches


@_fast
def descend(
    weights: np.ndarray,
    settings: np.ndarray,
    layers: np.ndarray,
    together: tuple[Batch, np.ndarray],
    rates: np.ndarray,
    dropout: float,
    rng: np.random.Generator,
) -> None:
    """Train ``weights`` (networks, weights) in place, by one step of Adam for each of the ``rates``.

    ``settings`` stacks each weight's step, ridge, lasso, and the value that the ridge pulls it towards.
    """
    means, squares = np.zeros_like(weights), np.zeros_like(weights)
    gradient = np.zeros_like(weights[0])
    batches = _separated(*together)
    tables = [batch.values for batch in batches]
    scratch = [(np.ones_like(table), np.ones_like(table), np.ones_like(table)) for table in tables]
    for done in range(len(rates)):
        turn = done % len(batches)
        batch, values, (slopes, deltas, kept) = batches[turn], tables[turn], scratch[turn]
        if dropout:  # All the networks share a mask, so that none's draws depend on the others.
            for layer in layers[:-1]:
                for row in kept[layer.target : layer.target + layer.units]:
                    for p in range(len(row)):
                        row[p] = (rng.random(dtype=_single) >= _single(dropout)) * _single(1 / (1 - dropout))
        for k in range(len(weights)):
            _forward(weights[k], layers, values, slopes, kept)
            cox_gradient(values[-1], batch, deltas[-1])
            _backward(weights[k], layers, values, slopes, deltas, gradient)
            _adam(weights[k], gradient, means[k], squares[k], settings[k], rates[done], done + 1)


@_fast
def _forward(
    weights: np.ndarray, layers: np.ndarray, values: np.ndarray, slopes: np.ndarray, kept: np.ndarray
) -> None:
    for layer in layers:
        units = slice(layer.target, layer.target + layer.units)
        inputs = values[layer.source : layer.source + layer.inputs]
        values[units] = 0
        add_combined(weights[layer.start :], layer.inputs, 1, inputs, values[units])
        _activate(layer.activation, values[units].ravel(), slopes[units].ravel(), kept[units].ravel())


@_fast
def _backward(
    weights: np.ndarray,
    layers: np.ndarray,
    values: np.ndarray,
    slopes: np.ndarray,
    deltas: np.ndarray,
    gradient: np.ndarray,
) -> None:
    for layer in layers[::-1]:
        units = slice(layer.target, layer.target + layer.units)
        delta, slope = deltas[units].ravel(), slopes[units].ravel()
        for p in range(len(delta)):
            delta[p] *= slope[p]
        correlate(deltas[units], values[layer.source : layer.source + layer.inputs], gradient[layer.start :])
        below = deltas[layer.source : layer.source + layer.hidden]
        below[:] = 0
        add_combined(weights[layer.start :], 1, layer.inputs, deltas[units], below)


@_fast
def cox_gradient(risk: np.ndarray, batch: Batch, out: np.ndarray) -> None:
    """Write the gradient of minus the log partial likelihood per patient: expected less observed deaths."""
    size, top = batch.patients, risk[1]
    for p in range(1, size + 1):
        top = max(top, risk[p])
    for p in range(len(out)):
        out[p] = exp(risk[p] - top)
    out[0] = 0
    out[size + 1 :] = 0
    running, ends, total = np.empty(size + 1), np.zeros(size + 1), 0.0
    for p in range(size + 1):
        total += out[p]
        running[p] = total
    for k in range(len(batch.deaths)):
        last, before, tied = batch.last[k], batch.before[k], batch.tied[k]
        share = 1 / (size * ((1 - tied) * running[last] + tied * running[before]))
        ends[last] += (1 - tied) * share
        ends[before] += tied * share
    total = 0.0
    for p in range(size, 0, -1):
        total += ends[p]
        out[p] *= total
    for death in batch.deaths:
        out[death] -= 1 / size


@_fast
def _adam(
    weights: np.ndarray,
    gradient: np.ndarray,
    mean: np.ndarray,
    square: np.ndarray,
    settings: np.ndarray,
    rate: float,
    count: int,
) -> None:
    step, ridge, lasso, towards = settings[0], settings[1], settings[2], settings[3]
    unbias = math.sqrt(1 - _BETAS[1] ** count)
    scale, least = _single(rate * unbias / (1 - _BETAS[0] ** count)), _single(_EPSILON * unbias)
    for w in range(len(weights)):
        gradient[w] += ridge[w] * (weights[w] - towards[w]) + lasso[w] * np.sign(weights[w])
    for w in range(len(weights)):
        mean[w] += _single(1 - _BETAS[0]) * (gradient[w] - mean[w])
        square[w] += _single(1 - _BETAS[1]) * (gradient[w] * gradient[w] - square[w])
    for w in range(len(weights)):
        weights[w] -= scale * step[w] * mean[w] / (np.sqrt(square[w]) + least)


@_fast
def _activate(kind: int, values: np.ndarray, slopes: np.ndarray, kept: np.ndarray) -> None:
    """Replace the units' sums by their outputs, and note their slopes. Dropout scales both."""
    one, two = _single(1), _single(2)
    if kind == RELU:
        for p in range(len(values)):
            slopes[p] = kept[p] * _single(values[p] > 0)
            values[p] *= slopes[p]
    elif kind == TANH:
        for p in range(len(values)):
            output = one - two / (one + exp(two * values[p]))
            values[p], slopes[p] = kept[p] * output, kept[p] * (one - output * output)
    elif kind != IDENTITY:
        for p in range(len(values)):
            gate = one / (one + exp(-values[p]))
            output = gate * values[p] if kind == SILU else gate
            slope = output * (one - gate) + (gate if kind == SILU else _single(0))
            values[p], slopes[p] = kept[p] * output, kept[p] * slope
