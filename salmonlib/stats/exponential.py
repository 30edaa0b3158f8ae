"""The exponential function for compiled loops.

numba notices a change only in a function's own file. After one here, delete the callers' ``__pycache__``.
"""

import math
from typing import Any

import numpy as np

from salmonlib.core.cache import compiled

_SERIES = tuple(1 / math.factorial(power) for power in range(9, -1, -1))


@compiled(fastmath=True)
def exp(x: Any) -> Any:
    """Return ``exp(x)`` in the precision of ``x``, which is held within 60 of zero.

    A call to the C library would take one number at a time, and this arithmetic takes a whole vector. It splits
    off a power of two, which it writes straight into a float's exponent, and sums the series of the rest.
    """
    kind = type(x)
    x = min(max(x, kind(-60)), kind(60))
    twos = np.rint(x * kind(1 / math.log(2)))
    rest, series = x - twos * kind(math.log(2)), kind(0)
    for coefficient in _SERIES:
        series = series * rest + kind(coefficient)
    return series * np.int32((np.int32(twos) + 127) << 23).view(np.float32)
