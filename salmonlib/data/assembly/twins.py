"""Finding one patient under two ids, who would otherwise stand on both sides of a split."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError
from salmonlib.data.frames import has_layer

#: A layer needs this many continuous features to tell people apart, and no more than the most are compared.
_FEWEST_FEATURES, _MOST_FEATURES = 20, 500
#: A profile's nearest neighbour is compared with this one, counting from the nearest.
_USUAL_NEIGHBOUR = 5
#: Distances, where unrelated profiles have 1: below the first they are equal, above the second never duplicates.
_EQUAL, _UNLIKE = 0.02, 0.4
#: Each block of profiles is compared with this many on either side, in an order that keeps duplicates close.
_BLOCK, _REACH = 1000, 2000
_SAMPLE_ENDING = re.compile(r"[-_. ][^\W_]+$|(?<=\d)[A-Za-z]+\d*$")


def continuous_features(values: np.ndarray, most: int) -> np.ndarray:
    """Return the positions of up to ``most`` features that are seldom missing and seldom tied."""
    columns = np.arange(0, values.shape[1], 1 + values.shape[1] // (10 * most))
    sample = values[:: 1 + len(values) // 200][:, columns]
    sample = np.sort(sample[has_layer(sample)], axis=0)
    distinct = 1 + (np.diff(sample, axis=0) > 0).sum(axis=0)
    usable = (distinct >= np.clip(len(sample) / 4, 5, 15)) & (np.isnan(sample).sum(axis=0) <= len(sample) / 5)
    return columns[usable][:: 1 + usable.sum() // (most + 1)]


def _profiles(layer: pd.DataFrame, patients: pd.Index) -> np.ndarray | None:
    """Return rows of unit length whose products are correlations; NaN for a row that says nothing."""
    step = 1 + layer.shape[1] // (10 * _MOST_FEATURES)
    values = layer.iloc[:, ::step].reindex(patients, copy=False).to_numpy()
    columns = continuous_features(values, _MOST_FEATURES)
    if len(columns) < _FEWEST_FEATURES:
        return None
    table = pd.DataFrame(values[:, columns], dtype=np.float32)
    filled_in = table.max(axis=1) == table.min(axis=1)
    z = ((table - table.mean()) / table.std()).clip(-3, 3)
    z = z.sub(z.mean(axis=1), axis=0).fillna(0).to_numpy()
    lengths = np.linalg.norm(z, axis=1)
    usable = (lengths > 0.1 * np.sqrt(len(columns))) & (table.isna().mean(axis=1) < 0.5) & ~filled_in
    return z / np.where(usable, lengths, np.nan).astype(np.float32)[:, None]


def _near_pairs(profiles: np.ndarray) -> set[tuple[int, int]]:
    """Return the pairs that are far nearer than the usual distance between neighbours would allow."""
    rows = np.flatnonzero(~np.isnan(profiles[:, 0]))
    count = min(2 * _USUAL_NEIGHBOUR, len(rows) - 1)
    if count < 2:
        return set()
    rows = rows[np.argsort(profiles[rows, ::2].sum(axis=1))]
    others, distances = [], []
    for start in range(0, len(rows), _BLOCK):
        block, window = rows[start : start + _BLOCK], rows[max(0, start - _REACH) : start + _BLOCK + _REACH]
        squares = np.where(block[:, None] == window, np.inf, 1 - profiles[block] @ profiles[window].T)
        nearest = np.argpartition(squares, count - 1, axis=1)[:, :count]
        others.append(window[nearest])
        distances.append(np.sqrt(np.take_along_axis(squares, nearest, axis=1).clip(1e-12)))
    other, distance = np.vstack(others), np.vstack(distances)
    usual, further = np.sort(distance, axis=1)[:, [count // 2 - 1, count - 1]].T
    # In d dimensions, doubling the neighbours widens their circle by 2 ** (1 / d), and a share r ** d of them
    # lie within r times its radius. So few dimensions need a smaller r to keep chance pairs rare.
    inverse_dimensions = np.log2(np.median(further / usual))
    ratio = min(0.5, (1e-4 / (len(rows) * count)) ** inverse_dimensions)
    near = distance < np.clip(ratio * usual, _EQUAL, _UNLIKE)[:, None]
    pairs = zip(rows[np.nonzero(near)[0]].tolist(), other[near].tolist(), strict=True)
    return {(min(pair), max(pair)) for pair in pairs}


def find_duplicates(
    layers: Mapping[str, pd.DataFrame], patients: pd.Index, time: np.ndarray, event: np.ndarray
) -> list[tuple[int, int, str]]:
    """Return the positions of two patients who are one, and the layer that shows it, for each such pair.

    Two patients who differ in their outcome and in another layer are two.
    """
    found = {name: _profiles(table, patients) for name, table in layers.items()}
    profiles = {name: each for name, each in found.items() if each is not None}
    pairs: dict[tuple[int, int], str] = {}
    for name in profiles:
        for first, second in _near_pairs(profiles[name]):
            differ = any(1 - each[first] @ each[second] > _UNLIKE**2 for each in profiles.values())
            if not differ or (time[first], event[first]) == (time[second], event[second]):
                pairs.setdefault((first, second), name)
    return sorted((*pair, name) for pair, name in pairs.items())


def duplicates_error(pairs: list[tuple[int, int, str]], patients: pd.Index) -> InputError:
    """Make the error for patients who seem to be one, naming the first pair."""
    first, second, layer = pairs[0]
    more = f" So do {len(pairs) - 1:,} more pairs." if len(pairs) > 1 else ""
    return InputError(
        f"{patients[first]} and {patients[second]} have the same, or nearly the same, profile in {layer!r}, so "
        f"they are one patient or one sample.{more} A model would be tested on what it was trained on. Keep one "
        "id of each pair, with the right outcome."
    )


def refuse_samples_as_patients(outcome: pd.DataFrame, owners: pd.Series | None) -> None:
    """Refuse ids such as P1_a and P1_b that share their outcome: they are samples of one patient.

    ``owners`` is the table's column of patients, if it has one beside the ids.
    """
    ids = outcome.index.to_series()
    stems = ids.str.replace(_SAMPLE_ENDING, "", regex=True) if owners is None else owners[ids]
    shared = outcome[stems.duplicated(keep=False) & stems.notna()].groupby(stems)
    agreeing = (shared.nunique() == 1).all(axis=1)
    if not agreeing.any() or agreeing.mean() < 0.8:
        return
    times = shared["time"].first()[agreeing]
    times_are_their_own = outcome["time"].isin(times).sum() == shared.size()[agreeing].sum() < len(outcome)
    if times.nunique() >= 3 or times_are_their_own:
        first, second = ids[stems == times.index[0]].iloc[:2]
        raise InputError(
            f"{first} and {second} have the same outcome and seem to be samples of one patient, who would count "
            f"twice. There are {len(times):,} such patients. Give the clinical table a column of patients, name "
            "it under `id:`, and call the column of samples `sample_id`."
        )
