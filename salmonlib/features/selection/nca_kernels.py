"""NCA's loops over pairs of samples, which are nearly all of its cost.

Those that read the features take four pairs at a time, so that a value read from memory is used four times.
They work on a copy, because numba's own arrays start on a boundary of the processor's vectors.
"""

import numpy as np

from salmonlib.core.cache import compiled
from salmonlib.stats.exponential import exp


@compiled(nogil=True, fastmath=True)
def pair_distances(x: np.ndarray) -> np.ndarray:
    """Return the city-block distances between the rows of ``x``, in its precision."""
    x, (n, p) = x.copy(), x.shape
    out = np.zeros((n, n), x.dtype)
    for i in range(0, n, 4):
        i1, i2, i3 = min(i + 1, n - 1), min(i + 2, n - 1), min(i + 3, n - 1)
        for j in range(i + 1, n):
            d0 = d1 = d2 = d3 = x.dtype.type(0)
            for f in range(p):
                value = x[j, f]
                d0 += abs(x[i, f] - value)
                d1 += abs(x[i1, f] - value)
                d2 += abs(x[i2, f] - value)
                d3 += abs(x[i3, f] - value)
            out[i, j] = out[j, i] = d0
            out[i1, j] = out[j, i1] = d1
            out[i2, j] = out[j, i2] = d2
            out[i3, j] = out[j, i3] = d3
    return out


@compiled(nogil=True, fastmath=True)
def pair_sums(x: np.ndarray, pull: np.ndarray, negligible: float) -> np.ndarray:
    """Return, for each feature f, the sum over all i and j of ``pull[i, j] * |x[i, f] - x[j, f]|``.

    Pairs whose pull is ``negligible`` are skipped: with many features alive, that is nearly all of them.
    """
    x, (n, p) = x.copy(), x.shape
    total, part = np.zeros(p), np.zeros(p, x.dtype)
    others, pulls = np.zeros(n + 4, np.int64), np.zeros(n + 4, x.dtype)
    for i in range(n):
        count, own = 0, x[i]
        for j in range(i + 1, n):
            others[count], pulls[count] = j, pull[i, j] + pull[j, i]
            count += abs(pulls[count]) > negligible
        pulls[count : count + 4] = 0
        for k in range(0, count, 4):
            a, b, c, d = x[others[k]], x[others[k + 1]], x[others[k + 2]], x[others[k + 3]]
            pa, pb, pc, pd = pulls[k], pulls[k + 1], pulls[k + 2], pulls[k + 3]
            for f in range(p):
                first = pa * abs(a[f] - own[f]) + pb * abs(b[f] - own[f])
                part[f] += first + (pc * abs(c[f] - own[f]) + pd * abs(d[f] - own[f]))
        for f in range(p):
            total[f] += part[f]
            part[f] = 0
    return total


@compiled(nogil=True, fastmath=True, error_model="numpy")
def neighbour_probabilities(distances: np.ndarray) -> np.ndarray:
    """Turn each row of distances into probabilities, in place: the softmax of their negatives."""
    for i in range(len(distances)):
        row, nearest, total = distances[i], distances[i, 0], distances.dtype.type(0)
        for j in range(len(row)):
            nearest = min(nearest, row[j])
        for j in range(len(row)):
            row[j] = exp(nearest - row[j])
            total += row[j]
        for j in range(len(row)):
            row[j] /= total
    return distances


@compiled(nogil=True, fastmath=True)
def to_pulls(picks: np.ndarray, losses: np.ndarray) -> float:
    """Return the summed expected loss, and turn each probability into that sum's slope in the pair's distance."""
    total = 0.0
    for i in range(len(picks)):
        row, loss, expected = picks[i], losses[i], picks.dtype.type(0)
        for j in range(len(row)):
            expected += row[j] * loss[j]
        for j in range(len(row)):
            row[j] *= expected - loss[j]
        total += expected
    return total
