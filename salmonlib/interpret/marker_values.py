"""The values behind a marker, which is a gene, a mutation, a module or a score."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError, suggest
from salmonlib.data.cohort import Cohort, check_cohort
from salmonlib.data.genes.symbols import to_symbols
from salmonlib.interpret.labels import module_name
from salmonlib.interpret.modules import Modules

#: A name that several layers have stands, where only one can be taken, for the first of these kinds.
_PREFERRED = ("mutation", "mrna")
_NAMES = ["marker", "layer"]


def marker_values(cohort: Cohort, markers: Any = None) -> pd.DataFrame:
    """Return the patients' values of whatever `hazard_ratios` takes, under (marker, layer) columns.

    A score's layer is empty. A mutation is 1 or 0, however many variants the gene has.
    """
    check_cohort(cohort)
    if markers is None:
        parts = [_features(cohort, name, table.columns) for name, table in cohort.layers.items()]
    elif isinstance(markers, Iterable) and not isinstance(markers, str | Mapping | pd.Series | pd.DataFrame):
        parts = [part for each in markers for part in _parts(cohort, each)]
    else:
        parts = _parts(cohort, markers)
    values = pd.concat(parts or [_named(pd.DataFrame(index=cohort.patients), [])], axis=1)
    return values.loc[:, ~values.columns.duplicated()] if values.columns.has_duplicates else values


def _parts(cohort: Cohort, marker: Any) -> list[pd.DataFrame]:
    if isinstance(marker, str):
        return [_features(cohort, layer, names) for layer, names in find_features(cohort, marker).items()]
    if isinstance(marker, Modules):
        marker = marker.eigengenes
    if not isinstance(marker, Mapping | pd.Series | pd.DataFrame):
        raise InputError(
            f"A marker is a gene's name, the result of `find_modules`, or scores by patient, and not a "
            f"{type(marker).__name__}."
        )
    if isinstance(marker, pd.Series) and marker.name is None:
        marker = marker.rename("score")
    scores = pd.DataFrame(marker)
    if scores.index.has_duplicates or not scores.index.isin(cohort.patients).any():
        raise InputError(
            "Scores need one row for each patient, under the cohort's ids. Give genes as a list."
        )
    if not all(map(pd.api.types.is_numeric_dtype, scores.dtypes)):
        raise InputError("Scores must be numbers. For categories, use `cox_regression`.")
    are_modules = scores.columns.names == ["layer", "module"]
    names = [(module_name(*name), name[0]) if are_modules else (str(name), "") for name in scores]
    return [_named(scores.reindex(cohort.patients).astype(float), names)]


def _features(cohort: Cohort, layer: str, names: Iterable[str]) -> pd.DataFrame:
    table = cohort.layers[layer][names]
    if cohort.kinds[layer] == "mutation":
        table = table.mask(table > 0, 1)
    return _named(table, [(name, layer) for name in _written(cohort, layer, table.columns)])


def _written(cohort: Cohort, layer: str, features: pd.Index) -> list[str]:
    """Name features as markers. In a layer of eigengenes, each is a module."""
    names = features.astype(str).tolist()
    return [module_name(layer, name) for name in names] if cohort.kinds[layer] == "eigengenes" else names


def _named(table: pd.DataFrame, names: list[tuple[str, str]]) -> pd.DataFrame:
    return table.set_axis(pd.MultiIndex.from_tuples(names, names=_NAMES), axis=1, copy=False)


def marker_names(markers: pd.DataFrame) -> list[str]:
    """Name each ``marker`` of a table as `find_features` reads it. A module's name has its layer already."""
    return [
        f"{name} ({layer})" if layer and not str(name).startswith(f"{layer} ") else str(name)
        for name, layer in markers[_NAMES].to_numpy()
    ]


def find_features(cohort: Cohort, name: str) -> dict[str, pd.Index]:
    """Find, by layer, the features of a name such as ``TP53``, ``her2`` or ``TP53 (mutation)``."""
    name, layers = name.strip(), cohort.layers
    for layer, table in cohort.layers.items():
        if name.casefold().endswith(suffix := f" ({layer})".casefold()):
            name, layers = name[: -len(suffix)].strip(), {layer: table}
    found = {
        layer: table.columns[
            [each.casefold() == name.casefold() for each in _written(cohort, layer, table.columns)]
        ]
        for layer, table in layers.items()
    }
    # A name that no layer has may be another name for a gene. Alone, `Her2` would pass for a mouse's.
    if not any(map(len, found.values())):
        symbol = to_symbols([name.upper()])[0].upper()
        found = {
            layer: table.columns[[each.upper() == symbol for each in to_symbols(table.columns)]]
            for layer, table in layers.items()
        }
    if not any(map(len, found.values())):
        known = (each for layer, table in layers.items() for each in _written(cohort, layer, table.columns))
        raise InputError(
            f"{name!r} is not among the features of {' or '.join(layers)}. {suggest(name, known)}"
        )
    return {layer: names for layer, names in found.items() if len(names)}


def marker_groups(values: pd.Series, mutation: bool) -> pd.Series:
    """Divide patients at a marker's median, or by whether they have a mutation. No other cut is tried."""
    names = ["not mutated", "mutated"] if mutation else ["low", "high"]
    high = values > (0 if mutation else values.median())
    if not (mutation or high.any()):  # Most patients have the highest value.
        high = values >= values.median()
    codes = np.where(values.isna(), -1, high)
    return pd.Series(pd.Categorical.from_codes(codes, names), values.index).cat.remove_unused_categories()


def feature_groups(cohort: Cohort, name: str, cut: bool = True) -> pd.Series:
    """Divide patients by one feature, or return its values if not ``cut``. Either is named with its layer."""
    found = find_features(cohort, name)
    layer = next(
        (each for kind in _PREFERRED for each in found if cohort.kinds[each] == kind), next(iter(found))
    )
    features = _features(cohort, layer, found[layer])
    values = features.iloc[:, 0]
    groups = marker_groups(values, cohort.kinds[layer] == "mutation") if cut else values
    return groups.rename(marker_names(features.columns.to_frame())[0])
