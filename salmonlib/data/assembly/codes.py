"""Numbers such as 999 and -99 that stand for a missing value."""

import json
import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError, some
from salmonlib.data.tables.values import parse_numbers, to_text

#: What registries write for "unknown", "refused" and "not applicable".
_USUAL_CODE = re.compile(r"-?(9+[678]?|8{2,}|7{2,}|6{3,}|9+\.9+)|-1")
#: Fewer values than this have no range that a code could stand out from.
_FEWEST_VALUES = 10
_SAMPLED_VALUES = 100_000


def is_usual_code(value: float) -> bool:
    """Tell whether a number is spelt like a code for missing."""
    return bool(_USUAL_CODE.fullmatch(f"{value:.7g}"))


def suspected_codes(values: np.ndarray, negative_is_odd: bool = True) -> list[float]:
    """Return the values that look like codes, and lie further from the rest than the rest spread.

    A value looks like a code if it is spelt like one, or is a whole number that keeps coming back. With
    ``negative_is_odd``, a negative code among counts or sizes is suspected however near it lies.
    """
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if counts.sum() < _FEWEST_VALUES:
        return []
    ends = np.unique(np.r_[:3, len(distinct) - 3 : len(distinct)].clip(0, len(distinct) - 1))
    usual = [k for k in ends if is_usual_code(distinct[k])]
    # One patient may well have a 9 or a 99.
    candidates = [k for k in usual if counts[k] > 1 or not 0 < distinct[k] < 100]
    if len(distinct) >= _FEWEST_VALUES:
        repeated = [k for k in (0, len(distinct) - 1) if counts[k] >= 3 and distinct[k] % 1 == 0]
        candidates += [k for k in repeated if distinct[k] != 0 and k not in candidates]
    rest = np.delete(distinct, candidates)
    if len(rest) < 2:
        return []
    low, high = rest[0], rest[-1]
    never_negative = negative_is_odd and low >= 0 and len(rest) > 3
    found = []
    for k in sorted(candidates):
        value = distinct[k]
        gap = max(low - value, value - high) / (high - low)
        if k not in usual:
            far = gap > 3
        elif value < 0:
            far = never_negative or gap > (1 if value == -1 else 1 / 3)
        else:
            far = value > high and gap > 1
        if far:
            found.append(float(f"{value:.7g}"))
    return found


def check_columns_for_codes(columns: Mapping[str, pd.Series], source: str) -> None:
    """Stop at clinical columns of numbers that seem to hold codes."""
    found = {name: suspected_codes(values.to_numpy(float)) for name, values in columns.items()}
    if codes := {name: _as_text(each) for name, each in found.items() if each}:
        held = "; ".join(f"{name!r} holds {each}" for name, each in codes.items())
        entries = [f"{json.dumps(name, ensure_ascii=False)}: [{each}]" for name, each in codes.items()]
        answer = ", ".join(entries)
        raise InputError(
            f"{source}: {held}, far from the other values. Are those codes for missing? If so, add "
            f"`missing: {{{answer}}}` under `clinical:`. For a column in which they are measurements, write `[]`."
        )


def check_layer_for_codes(values: np.ndarray, source: str) -> None:
    """Stop at a layer, of shape (patients, features), that seems to hold codes."""
    sample = values[:, :: 1 + values.size // _SAMPLED_VALUES].ravel()
    if sample.size < values.size:  # A code is some feature's lowest or highest value.
        sample = np.concatenate([np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0), sample])
    if codes := suspected_codes(sample, negative_is_odd=False):
        raise InputError(
            f"{source} holds {_as_text(codes)}, far from its other values. Is that a code for missing? If so, "
            f"give the layer `missing: [{_as_text(codes)}]`. If it is a measurement, give it `missing: []`."
        )


def without_codes(cells: pd.Series, codes: Sequence[str], mark: str | None = ".") -> pd.Series:
    """Empty the cells that hold one of the codes, as the same word or as the same number."""
    if not len(codes):
        return cells
    text, written = to_text(cells), pd.Series(list(codes), dtype=object)
    same_number = parse_numbers(text, mark).isin(parse_numbers(written).dropna())
    same_word = text.map(str.casefold, na_action="ignore").isin(written.str.casefold())
    return cells.mask(same_number | same_word)


def _as_text(codes: list[float]) -> str:
    return some((f"{code:.7g}" for code in codes), 6)
