"""Pairing the values of several inputs by their index, never by their position."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError, some

#: The name of an index that only counts rows. It must not be matched with patients who are numbered too.
ROW_NUMBER = "row"


def matched(**inputs: Any) -> list[Any]:
    """Return the inputs with every Series and DataFrame in the order of the first one.

    They must have the same patients. Arrays have no index, so they are accepted only where the others
    agree on the order. None stays None.
    """
    indexed = {name: each for name, each in inputs.items() if isinstance(each, pd.Series | pd.DataFrame)}
    if not indexed:
        return list(inputs.values())
    first, *others = indexed
    patients = indexed[first].index
    for name in others:
        index = indexed[name].index
        alike = (index.name == ROW_NUMBER) == (patients.name == ROW_NUMBER)
        if alike and index.equals(patients):
            continue
        if not (alike and index.is_unique and patients.is_unique and set(index) == set(patients)):
            raise InputError(
                f"`{first}` and `{name}` cannot be matched by their index: `{first}` has {len(patients):,} rows "
                f"({some(patients)}) and `{name}` has {len(index):,} ({some(index)}). Give both the same "
                "patients, once each, or take all the columns from one table: `predictions` has `time` and `event`."
            )
        for plain, values in inputs.items():
            if plain not in indexed and values is not None:
                raise InputError(
                    f"`{first}` and `{name}` have their patients in different orders, so the order of `{plain}` "
                    "is unknown. Give it as a Series that is indexed by patient."
                )
        inputs[name] = indexed[name].reindex(patients)
    return list(inputs.values())


def selected(known: pd.Index, wanted: Iterable[Any]) -> pd.Index:
    """Return the names that ``wanted`` lists, or that it marks True. A boolean Series counts by its index."""
    if isinstance(wanted, str):
        return pd.Index([wanted])
    if isinstance(wanted, pd.Series) and wanted.dtype == "boolean":
        wanted = wanted.fillna(False)
    values = pd.Index(list(wanted))
    if values.inferred_type != "boolean":
        return values
    if isinstance(wanted, pd.Series):
        values = matched(patients=known.to_series(), mask=wanted)[1]
    if len(values) != len(known):
        raise InputError(f"The mask has {len(values):,} values for {len(known):,} rows. Give one for each.")
    return known[np.asarray(values, dtype=bool)]
