"""The exponential function for compiled loops.

numba notices a change only in a function's own file. After one here, delete the callers' ``__pycache__``.
"""

import numpy as np

from salmonlib.core.cache import compiled

_single = np.float32


@compiled(fastmath=True)
def expm1(x: np.float32) -> np.float32:
    """Return ``exp(x) - 1`` by arithmetic alone, since a call to the C library would take one number at a time.

    It holds ``x`` within 60 of zero, sums the series at a 256th of it, and doubles that eight times.
    """
    x = min(max(x, _single(-60)), _single(60)) * _single(1 / 256)
    series = _single(1 / 6) + x * (_single(1 / 24) + x * (_single(1 / 120) + x * _single(1 / 720)))
    result = x + x * x * (_single(1 / 2) + x * series)
    for _ in range(8):
        result *= result + _single(2)
    return result
