"""NCA's loops over pairs of samples, which are nearly all of its cost.

Those that read the features use ``|a - b| = a + b - 2 min(a, b)``, which leaves one step fewer for each pair. They
take four samples against two, so that a value read from memory is used several times.
"""

import numpy as np

from salmonlib.core.cache import compiled
from salmonlib.stats.exponential import exp

_fast = compiled(nogil=True, fastmath=True, error_model="numpy")
#: The loops are fastest on a whole number of the processor's vectors.
_LANES = 16


@_fast
def _padded(x: np.ndarray, first: int, scale: np.ndarray) -> np.ndarray:
    """Scale the columns from ``first`` on, and fill up with zeros. numba's own arrays start on a vector's boundary."""
    out = np.zeros((len(x) + -len(x) % 4, len(scale) + -len(scale) % _LANES), x.dtype)
    for i in range(len(x)):
        row = x[i, first:]
        for f in range(len(scale)):
            out[i, f] = row[f] * scale[f]
    return out


@_fast
def pair_distances(x: np.ndarray, first: int, scale: np.ndarray) -> np.ndarray:
    """Return the city-block distances between the rows, over the columns from ``first`` on, times their ``scale``."""
    size, x = len(x), _padded(x, first, scale)
    own, out = np.array([row.sum() for row in x]), np.empty((len(x), len(x)), x.dtype)
    for i in range(0, len(x), 4):
        for j in range(i, len(x), 2):
            au = bu = cu = du = av = bv = cv = dv = x.dtype.type(0)
            for f in range(x.shape[1]):
                a, b, c, d, u, v = x[i, f], x[i + 1, f], x[i + 2, f], x[i + 3, f], x[j, f], x[j + 1, f]
                au, bu, cu, du = au + min(a, u), bu + min(b, u), cu + min(c, u), du + min(d, u)
                av, bv, cv, dv = av + min(a, v), bv + min(b, v), cv + min(c, v), dv + min(d, v)
            for k in range(4):
                out[i + k, j] = out[j, i + k] = (au, bu, cu, du)[k]
                out[i + k, j + 1] = out[j + 1, i + k] = (av, bv, cv, dv)[k]
    for i in range(size):
        row, sum_i = out[i], own[i]
        for j in range(size):
            row[j] = sum_i + own[j] - x.dtype.type(2) * row[j]
    return np.ascontiguousarray(out[:size, :size])


@_fast
def pair_sums(x: np.ndarray, first: int, count: int, pull: np.ndarray) -> np.ndarray:
    """Return, for ``count`` columns f from ``first`` on, the sum over i and j of ``pull[i, j] * |x[i, f] - x[j, f]|``.

    Pairs whose pull is negligible are skipped: with many thousands of features alive, that is nearly all of them.
    """
    size, x = len(x), _padded(x, first, np.ones(count, x.dtype))
    total, part, shares = np.zeros(x.shape[1]), np.zeros(x.shape[1], x.dtype), np.zeros(len(x))
    both, negligible = np.zeros((len(x), 4), x.dtype), 25 * np.finfo(x.dtype).eps
    for i in range(0, len(x), 4):
        for j in range(i, size):
            for k in range(4):
                both[j, k] = pull[i + k, j] + pull[j, i + k] if i + k < j else 0
        for j in range(i, len(x), 2):
            au, bu, cu, du = both[j, 0], both[j, 1], both[j, 2], both[j, 3]
            av, bv, cv, dv = both[j + 1, 0], both[j + 1, 1], both[j + 1, 2], both[j + 1, 3]
            if abs(au) + abs(bu) + abs(cu) + abs(du) + abs(av) + abs(bv) + abs(cv) + abs(dv) < negligible:
                continue
            for k in range(4):
                shares[i + k] += both[j, k] + both[j + 1, k]
            shares[j] += au + bu + cu + du
            shares[j + 1] += av + bv + cv + dv
            for f in range(x.shape[1]):
                a, b, c, d, u, v = x[i, f], x[i + 1, f], x[i + 2, f], x[i + 3, f], x[j, f], x[j + 1, f]
                part[f] += au * min(a, u) + bu * min(b, u) + cu * min(c, u) + du * min(d, u)
                part[f] += av * min(a, v) + bv * min(b, v) + cv * min(c, v) + dv * min(d, v)
        for f in range(x.shape[1]):
            total[f] -= 2 * part[f]
            part[f] = 0
    for i in range(size):
        for f in range(count):
            total[f] += shares[i] * x[i, f]
    return total[:count]


@_fast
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


@_fast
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
