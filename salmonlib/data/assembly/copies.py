"""Telling from its values that a column gives the outcome away, whatever it is called."""

import math

import numpy as np
import pandas as pd
from scipy import special

from salmonlib.data.frames import has_layer

#: How often chance alone may mark a column, of all the columns that are tested together.
_FALSE_ALARMS = 1e-4
#: A layer's features are first ranked on this many patients, and the most suspect are then tested on all.
_SCREENED_PATIENTS, _SUSPECTS = 200, 25
#: With fewer patients, no layer is tested.
_FEWEST_PATIENTS = 15


def copied_outcome(
    values: np.ndarray,
    time: np.ndarray,
    event: np.ndarray,
    columns: int = 1,
    among_measurements: bool = False,
) -> str:
    """Return "the follow-up time" or "the event" if numbers copy it beyond any chance, and else "".

    ``columns`` is how many are tested. In a layer of measurements, a column of just two values is no
    measurement, so a looser tie to the event marks it.
    """
    chance, known = _FALSE_ALARMS / columns, ~np.isnan(values)
    if _splits_by_event(known, event, chance):
        return "the event"
    values, time, event = values[known], time[known], event[known]
    if _in_order_of_time(values, time, chance) or _multiple_of_time(values, time):
        return "the follow-up time"
    levels = np.unique(values, return_inverse=True)[1]
    least = 0.9
    if levels.max(initial=0) <= 1:
        least = 0.4 if among_measurements else 0.8
    if _splits_by_event(levels, event, chance) or _cut_gives_event(levels, event, least, chance):
        return "the event"
    return "the follow-up time" if _in_order_of_time(values[event], time[event], chance) else ""


def outcomes_in_layer(values: np.ndarray, time: np.ndarray, event: np.ndarray) -> dict[int, str]:
    """Return, by position, the features of an array (patients, features) that copy the outcome, and which part.

    Patients who lack the layer or a time are passed over.
    """
    rows = np.flatnonzero(has_layer(values) & ~np.isnan(time))
    if len(rows) < _FEWEST_PATIENTS:
        return {}
    groups = rows[event[rows]], rows[~event[rows]]
    few = np.concatenate([group[:: 1 + 2 * len(group) // _SCREENED_PATIENTS] for group in groups])
    sample = values[few]
    gaps = np.isnan(sample)
    sample[gaps] = 0
    sample -= sample.sum(axis=0) / np.maximum(len(few) - gaps.sum(axis=0), 1)
    sample[gaps] = 0
    suspects = _most_alike(sample, _ranks(time[few])) + _most_alike(sample, event[few])
    if gaps.any():
        suspects += _most_alike(gaps - gaps.mean(axis=0, dtype=np.float32), event[few])
    steps = np.diff(np.sort(sample[:, :: 1 + sample.shape[1] // 200], axis=0), axis=0)
    is_continuous = bool(np.median((steps > 0).sum(axis=0)) >= 10)
    found = {}
    for position in sorted(set(suspects)):
        feature = values[rows, position].astype(float)
        if part := copied_outcome(feature, time[rows], event[rows], values.shape[1], is_continuous):
            found[position] = part
    return found


def immortal_time(values: np.ndarray, ordered: bool, time: np.ndarray, event: np.ndarray) -> float:
    """Return the months that patients evidently had to survive to get some of these values, or 0.

    Such immortal time is the mark of a treatment given after follow-up began: the group has no early events,
    although it has its share later.
    """
    known = ~np.isnan(values)
    if not known.any():
        return 0
    if ordered:
        cuts = np.unique(np.quantile(values[known], np.linspace(0, 1, 9), method="lower"))
        groups = [group for cut in cuts for group in (values > cut, values <= cut, values >= cut)]
    else:
        groups = [values == level for level in pd.Series(values).value_counts().index[:12]]
    order = np.argsort(time, kind="stable")
    return max(_event_free_until(group[order], time[order], event[order]) for group in [known, *groups])


def _event_free_until(group: np.ndarray, time: np.ndarray, event: np.ndarray) -> float:
    """Patients come in order of time. Compare a group's early events with what the next events predict."""
    own = time[group]
    if not 10 <= len(own) < len(time):
        return 0
    if (~group).sum() >= 10 and time[~group].max() <= own[0] and time[0] < own[0] < time[-1]:
        return float(own[0])  # The group is everybody who lived that long.
    first_tied = time.searchsorted(time)
    share = (group[::-1].cumsum()[::-1] / np.arange(len(time), 0, -1))[first_tied]
    for landmark in np.unique(own[[0, len(own) // 50, len(own) // 20]]):
        early, later = event & (time < landmark), event & (time >= landmark)
        later &= later.cumsum() <= early.sum()  # Further on, a strong effect has faded.
        inside = ((later & group).sum() + 1) / (share[later].sum() + 1)
        outside = ((later & ~group).sum() + 1) / ((1 - share[later]).sum() + 1)
        if (later & ~group).sum() < 5 or inside < outside / 4:
            continue  # The group may just be at a far lower risk.
        expected = (inside * share / (inside * share + outside * (1 - share)))[early].sum()
        observed = (own < landmark).sum()
        if observed < expected / 8 and special.pdtr(observed, expected) < _FALSE_ALARMS / 100:
            return float(landmark)
    return 0


def _ranks(values: np.ndarray) -> np.ndarray:
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - (counts - 1) / 2)[places]


def _most_alike(centred: np.ndarray, target: np.ndarray) -> list[int]:
    target = (target - target.mean()).astype(centred.dtype)
    sizes = np.sqrt(np.einsum("ij,ij->j", centred, centred) * (target @ target))
    correlation = np.abs(target @ centred) / np.maximum(sizes, 1e-20)
    alike = np.flatnonzero(correlation > 0.25)
    return alike[np.argsort(-correlation[alike])[:_SUSPECTS]].tolist()


def _in_order_of_time(values: np.ndarray, time: np.ndarray, chance: float) -> bool:
    """Ranks see through any change of unit or scale."""
    if len(values) < 10 or min(len(np.unique(values)), len(np.unique(time))) < 5:
        return False
    correlation = abs(np.corrcoef(_ranks(values), _ranks(time))[0, 1])
    by_chance = special.betainc(len(values) / 2 - 1, 0.5, 1 - min(correlation, 0.99) ** 2)
    return bool(correlation > 0.985 and by_chance < chance)


def _multiple_of_time(values: np.ndarray, time: np.ndarray) -> bool:
    """Another endpoint's time, in any unit, is the follow-up time of everybody who did not have that event."""
    usable = (values > 0) & (time > 0)
    times, first = np.unique(time[usable], return_index=True)

    def most_alike(ratios: np.ndarray) -> int:
        logs = np.sort(np.log(ratios))
        return int((logs.searchsorted(logs + 0.02) - np.arange(len(logs))).max(initial=0))

    # Where many times are close together, even a constant is nearly a multiple of them.
    return most_alike(values[usable][first] / times) >= max(12, 0.25 * len(times), 3 * most_alike(times))


def _log_choices(n: float, k: float) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def _splits_by_event(levels: np.ndarray, event: np.ndarray, chance: float) -> bool:
    """Tell whether each level holds only events or only censored patients."""
    sizes, events = np.bincount(levels), np.bincount(levels, event)
    if not 2 <= len(sizes) <= max(2, len(event) / 5) or not ((events == 0) | (events == sizes)).all():
        return False
    return len(sizes) * math.log(2) - _log_choices(len(event), event.sum()) < math.log(chance)


def _cut_gives_event(levels: np.ndarray, event: np.ndarray, least: float, chance: float) -> bool:
    """Tell whether being above some cut has a correlation of at least ``least`` with the event."""
    patients, events = len(event), int(event.sum())
    below, events_below = np.bincount(levels).cumsum()[:-1], np.bincount(levels, event).cumsum()[:-1]
    if not len(below) or events in (0, patients):
        return False
    spreads = np.sqrt(1.0 * below * (patients - below) * events * (patients - events))
    correlations = np.abs(patients * events_below - below * events) / spreads
    best = correlations.argmax()
    tables = _log_choices(events, events_below[best])
    tables += _log_choices(patients - events, below[best] - events_below[best])
    by_chance = tables - _log_choices(patients, below[best]) + math.log(2 * len(below))
    return bool(correlations[best] >= least and by_chance < math.log(chance))
