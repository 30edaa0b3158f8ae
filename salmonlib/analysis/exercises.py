"""When a student's answer counts as right."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd


def agrees(answer: Any, right: Any) -> bool:
    """Compare an answer with the right one, whichever container it comes in.

    Counts and text must be equal. Any other number may be rounded to three decimals, or to four figures if that
    is coarser. A set is compared in any order, a dict or table by its keys, and a Series by its index if the
    answer has one. An answer of another form is wrong, or raises `TypeError`.
    """
    match right:
        case pd.DataFrame() | Mapping():
            names = right.keys()
            return set(answer.keys()) == set(names) and all(agrees(answer[key], right[key]) for key in names)
        case pd.Series() if isinstance(answer, pd.Series | Mapping):
            return len(answer) == len(right) and agrees(dict(answer), dict(right))
        case set() | frozenset():
            return set(answer) == right
        case list() | tuple() | np.ndarray() | pd.Series() | pd.Index():
            given = list(answer.values() if isinstance(answer, Mapping) else answer)
            return len(given) == len(right) and all(map(agrees, given, right, strict=True))
        case Real() if not isinstance(right, Integral):
            number = np.asarray(answer).item()
            margin = 0.00051 * max(1, abs(float(right)))
            return bool(np.isclose(number, float(right), rtol=0, atol=margin, equal_nan=True))
    return bool(answer == right)
