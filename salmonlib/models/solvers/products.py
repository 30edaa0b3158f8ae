"""Matrix products for small networks, whose tables have a row for each unit and a column for each sample.

BLAS would spend longer on rearranging such thin matrices than on multiplying them. numba notices a change only
in a function's own file: after one here, delete the callers' ``__pycache__``.
"""

import numpy as np

from salmonlib.core.cache import compiled

_fast = compiled(nogil=True, fastmath=True, error_model="numpy")


@_fast
def add_combined(weights: np.ndarray, down: int, across: int, rows: np.ndarray, out: np.ndarray) -> None:
    """Add to ``out[i]`` the sum over j of ``weights[i * down + j * across] * rows[j]``, eight rows at a time."""
    end, w = len(rows) - 1, np.zeros(8, out.dtype)
    for j in range(0, len(rows), 8):
        a, b, c, d = rows[j], rows[min(j + 1, end)], rows[min(j + 2, end)], rows[min(j + 3, end)]
        e, f, g, h = (
            rows[min(j + 4, end)],
            rows[min(j + 5, end)],
            rows[min(j + 6, end)],
            rows[min(j + 7, end)],
        )
        for i in range(len(out)):
            for k in range(8):
                w[k] = weights[i * down + (j + k) * across] if j + k <= end else 0
            wa, wb, wc, wd, we, wf, wg, wh, sums = w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], out[i]
            for p in range(len(sums)):
                first = wa * a[p] + wb * b[p] + wc * c[p] + wd * d[p]
                sums[p] += first + we * e[p] + wf * f[p] + wg * g[p] + wh * h[p]


@_fast
def correlate(left: np.ndarray, right: np.ndarray, out: np.ndarray) -> None:
    """Write ``left @ right.T`` in ``out``, row after row. It takes two rows of one against four of the other."""
    end = len(right) - 1
    for j in range(0, len(right), 4):
        at = j, min(j + 1, end), min(j + 2, end), min(j + 3, end)
        a, b, c, d = right[at[0]], right[at[1]], right[at[2]], right[at[3]]
        for i in range(0, len(left), 2):
            i2 = min(i + 1, len(left) - 1)
            u, v = left[i], left[i2]
            ua = ub = uc = ud = va = vb = vc = vd = out.dtype.type(0)
            for p in range(len(u)):
                ua, ub, uc, ud = ua + u[p] * a[p], ub + u[p] * b[p], uc + u[p] * c[p], ud + u[p] * d[p]
                va, vb, vc, vd = va + v[p] * a[p], vb + v[p] * b[p], vc + v[p] * c[p], vd + v[p] * d[p]
            for k in range(4):
                out[i * len(right) + at[k]] = (ua, ub, uc, ud)[k]
                out[i2 * len(right) + at[k]] = (va, vb, vc, vd)[k]
