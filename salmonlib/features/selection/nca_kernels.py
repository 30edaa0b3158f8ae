"""NCA's two loops over pairs of samples, which are nearly all of its cost.

Each takes four rows at a time against one later row, so that a value read from memory is used four times.
Each works on a copy, because numba's own arrays start on a boundary of the processor's vectors.
"""

import numpy as np

from salmonlib.core.cache import compiled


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
    zero = x.dtype.type(0)
    for i in range(0, n, 4):
        i1, i2, i3 = min(i + 1, n - 1), min(i + 2, n - 1), min(i + 3, n - 1)
        for j in range(i + 1, n):
            c0 = pull[i, j] + pull[j, i]
            c1 = pull[i1, j] + pull[j, i1] if j > i1 else zero
            c2 = pull[i2, j] + pull[j, i2] if j > i2 else zero
            c3 = pull[i3, j] + pull[j, i3] if j > i3 else zero
            if abs(c0) + abs(c1) + abs(c2) + abs(c3) > negligible:
                for f in range(p):
                    value = x[j, f]
                    part[f] += (c0 * abs(x[i, f] - value) + c1 * abs(x[i1, f] - value)) + (
                        c2 * abs(x[i2, f] - value) + c3 * abs(x[i3, f] - value)
                    )
        for f in range(p):
            total[f] += part[f]
            part[f] = 0
    return total
