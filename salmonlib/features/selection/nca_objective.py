"""NCA's leave-one-out objective, and the search for its minimum."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import batched, starmap
from operator import iadd

import numpy as np
from scipy.optimize import minimize

from salmonlib.core.parallel import thread_map
from salmonlib.features.selection.nca_kernels import (
    neighbour_probabilities,
    pair_distances,
    pair_sums,
    to_pulls,
)

#: Samples that are one another's candidate neighbours: their features, and the loss of each pair.
Block = tuple[np.ndarray, np.ndarray]

#: The penalty that a search starts under, times the number of samples.
GENTLE = 0.25
#: A squared weight below this moves no neighbour's probability by more than 1%.
_DEAD = 1e-2
#: So few features cost next to nothing, and are not thinned out.
_FEW = 32
#: The kernels take so many features at a time, which stay in the processor's cache, and so many such spans at once.
_SPAN, _AT_ONCE = 512, 8
#: Revived weights refine a solution that is already close, so they get few rounds of few iterations.
_REVIVALS, _REVIVAL_ITERATIONS = 2, 30
#: From so many blocks on, the weights move after each block, which needs far fewer passes over them than L-BFGS.
_MANY_BLOCKS = 5
#: The fewest steps and passes of such a descent, and its longest step.
_STEPS, _PASSES, _LONGEST_STEP = 60, 3, 0.3


def leave_one_out(blocks: Sequence[Block], squares: np.ndarray) -> tuple[float, np.ndarray]:
    """Return the mean loss of predicting each sample by a random neighbour, and its gradient.

    ``squares`` holds the squared weights, and the gradient is with respect to them.
    """
    squares, spans = squares.astype(blocks[0][0].dtype), range(0, len(squares), _SPAN)
    each = thread_map if len(spans) > 1 else map

    def in_block(x: np.ndarray, losses: np.ndarray) -> tuple[float, np.ndarray]:
        parts = (
            part
            for group in batched(spans, _AT_ONCE, strict=False)
            for part in each(lambda first: pair_distances(x, first, squares[first : first + _SPAN]), group)
        )
        distances = reduce(iadd, parts)
        np.fill_diagonal(distances, 1e30)  # No sample is its own neighbour.
        pull = neighbour_probabilities(distances)
        value = to_pulls(pull, losses)
        sums = each(lambda first: pair_sums(x, first, min(_SPAN, len(squares) - first), pull), spans)
        return value, np.concatenate(list(sums))

    values, gradients = zip(*starmap(in_block, blocks), strict=True)
    samples = sum(len(x) for x, _ in blocks)
    return sum(values) / samples, np.sum(gradients, axis=0) / samples


def weight_path(
    blocks: Sequence[Block], alphas: Iterable[float], max_iter: int, tolerance: float
) -> Iterator[tuple[np.ndarray, int]]:
    """For each of some rising penalties, yield the weights that minimise the objective, and the iterations.

    The objective is the loss plus the penalty times the sum of squared weights. All weights at zero is one
    of its local minima, and a firm penalty would push them there before features that matter only together
    had stood out. So the weights start at 1 under a gentle penalty, and each fit starts from the last.
    """
    weights = np.ones(blocks[0][0].shape[1])
    gentle = GENTLE / sum(len(x) for x, _ in blocks)
    for step, alpha in enumerate(alphas):
        if step == 0 and alpha > 1.01 * gentle:
            weights, _ = _minimise(blocks, weights, gentle, max_iter, 1e-2)
        weights, iterations = _minimise(blocks, weights, alpha, max_iter, tolerance)
        yield weights, iterations


def find_weights(blocks: Sequence[Block], alpha: float, max_iter: int) -> tuple[np.ndarray, np.ndarray, int]:
    """Return the weights under one penalty, the loss's gradient in their squares, and the iterations.

    A weight that died early may be of use beside the final survivors, so such weights get another try.
    """
    weights, iterations = next(weight_path(blocks, [alpha], max_iter, 1e-6))
    slope = leave_one_out(blocks, weights**2)[1]
    for _ in range(_REVIVALS):
        if not (revived := (weights == 0) & (slope < -1.001 * alpha)).any():
            break
        start = np.where(revived, 0.3, weights)
        weights, more = _minimise(blocks, start, alpha, min(max_iter, _REVIVAL_ITERATIONS), 1e-8)
        iterations += more
        slope = leave_one_out(blocks, weights**2)[1]
    return weights, slope, iterations


def _minimise(
    blocks: Sequence[Block], start: np.ndarray, alpha: float, max_iter: int, tolerance: float
) -> tuple[np.ndarray, int]:
    """Return the weights at the end of a descent, and its iterations."""
    if len(blocks) >= _MANY_BLOCKS:
        return _block_by_block(blocks, start, alpha, max_iter)
    return _all_at_once(blocks, start, alpha, max_iter, tolerance)


def _block_by_block(
    blocks: Sequence[Block], start: np.ndarray, alpha: float, max_iter: int
) -> tuple[np.ndarray, int]:
    """Take a step of Adam for each block, and drop the weights that have died after each pass.

    The steps lengthen and then shorten. Long ones at first would scatter the weights before features that matter
    only together had stood out.
    """
    passes = min(max(math.ceil(_STEPS / len(blocks)), _PASSES), max_iter)
    weights, (mean, square), step = start.copy(), np.zeros((2, len(start))), 0
    for _ in range(passes):
        if not len(alive := np.flatnonzero(weights)):
            break
        slopes = np.zeros(len(alive))
        for x, losses in blocks:
            slope = leave_one_out([(x.take(alive, axis=1), losses)], weights[alive] ** 2)[1] + alpha
            gradient, slopes, step = 2 * weights[alive] * slope, slopes + slope, step + 1
            mean[alive] = 0.8 * mean[alive] + 0.2 * gradient
            square[alive] = 0.95 * square[alive] + 0.05 * gradient**2
            length = _LONGEST_STEP * math.sin(math.pi * step / (passes * len(blocks) + 1))
            length *= math.sqrt(1 - 0.95**step) / (1 - 0.8**step)
            weights[alive] -= length * mean[alive] / (np.sqrt(square[alive]) + 1e-12)
        weights[alive[_is_dead(weights[alive], slopes)]] = 0
    return np.abs(weights), passes


def _is_dead(weights: np.ndarray, slope: np.ndarray) -> np.ndarray:
    """Mark the weights that are tiny and still falling, by the objective's slope in their squares."""
    return (weights**2 < _DEAD) & (slope > 0)


def _all_at_once(
    blocks: Sequence[Block], start: np.ndarray, alpha: float, max_iter: int, tolerance: float
) -> tuple[np.ndarray, int]:
    """Run L-BFGS. Whenever a good share of the weights has died, go on without those."""
    weights, iterations = start.copy(), 0
    while len(alive := np.flatnonzero(weights)) and iterations < max_iter:
        descent = _Descent([(x.take(alive, axis=1), losses) for x, losses in blocks], alpha)
        options = {"maxiter": max_iter - iterations, "ftol": tolerance, "gtol": 1e-7, "maxls": 8, "maxcor": 5}
        result = minimize(
            descent.value,
            weights[alive],
            jac=True,
            method="L-BFGS-B",
            callback=descent.check,
            options=options,
        )
        iterations += max(result.nit, 1)
        weights[alive] = np.where(descent.dead & (result.x**2 < _DEAD), 0, np.abs(result.x))
        if not descent.thinned:
            break
    return weights, iterations


class _Descent:
    """The objective over a fixed set of features, which stops L-BFGS when many of them have died."""

    def __init__(self, blocks: Sequence[Block], alpha: float) -> None:
        self.blocks, self.alpha, self.thinned = blocks, alpha, False

    def value(self, weights: np.ndarray) -> tuple[float, np.ndarray]:
        squares = weights**2
        loss, slope = leave_one_out(self.blocks, squares)
        slope += self.alpha
        self.dead = _is_dead(weights, slope)
        return loss + self.alpha * squares.sum(), 2 * weights * slope

    def check(self, _: np.ndarray) -> None:
        if len(self.dead) > _FEW and self.dead.mean() > 0.4:
            self.thinned = True
            raise StopIteration
