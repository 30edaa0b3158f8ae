"""A cohort's summary in the form of a paper's Table 1."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from salmonlib.data.cohort import Endpoint


def readable(mix: pd.DataFrame, endpoint: Endpoint) -> pd.DataFrame:
    """Write the rows of `case_mix` as text: ``Characteristic``, ``Value`` and the number ``Missing``."""
    patients, rows, seen = mix["count"].iloc[0], [], set()
    for row in mix.itertuples():
        first = row.characteristic not in seen
        seen.add(row.characteristic)
        missing = f"{patients - row.known:,.0f}" if first and row.known < patients else ""
        rows.append((_name(row, endpoint), _value(row), missing))
    return pd.DataFrame(rows, columns=["Characteristic", "Value", "Missing"])


def side_by_side(mixes: pd.DataFrame, endpoints: Mapping[str, Endpoint]) -> pd.DataFrame:
    """Write one column per ``cohort``, for the characteristics that the first cohort has."""
    parts = {str(name): mix for name, mix in mixes.groupby("cohort", sort=False)}
    order = list(dict.fromkeys(next(iter(parts.values()))["characteristic"]))
    cells: dict[tuple[int, str], dict[str, str]] = {}
    for name, mix in parts.items():
        for row in mix[mix["characteristic"].isin(order)].itertuples():
            key = order.index(row.characteristic), _name(row, endpoints[name])
            cells.setdefault(key, {})[name.capitalize()] = _value(row)
    rows = [{"Characteristic": key[1]} | cells[key] for key in sorted(cells, key=lambda key: key[0])]
    return pd.DataFrame(rows).fillna("–")


def _name(row: Any, endpoint: Endpoint) -> str:
    if row.level:
        return f"{row.characteristic}: {row.level}"
    if row.characteristic == "Events":
        return endpoint.events[:1].upper() + endpoint.events[1:]
    return row.characteristic + ("" if np.isnan(row.low) else ", median (range)")


def _value(row: Any) -> str:
    if not np.isnan(row.count):
        return f"{row.count:,.0f}" + ("" if np.isnan(row.known) else f" ({row.count / row.known:.1%})")
    if np.isnan(row.median):
        return "unknown"
    return _number(row.median) + (
        "" if np.isnan(row.low) else f" ({_number(row.low)} to {_number(row.high)})"
    )


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
