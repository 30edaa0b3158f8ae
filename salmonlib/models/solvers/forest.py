"""Survival trees that split by the log-rank test, on times that are grouped into a few intervals.

A patient's ``slot`` is the number of intervals in which they are at risk. A death is in the last of them.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from salmonlib.core.cache import compiled

_fast = compiled(nogil=True, fastmath=True, error_model="numpy")


class Patients(NamedTuple):
    """A training set. ``values``, ``order`` and ``rank`` have a row for each input."""

    values: np.ndarray
    order: np.ndarray
    rank: np.ndarray
    slot: np.ndarray
    event: np.ndarray

    @classmethod
    def of(cls, x: np.ndarray, slot: np.ndarray, event: np.ndarray) -> Patients:
        """Sort each input once, for all the trees."""
        values = np.ascontiguousarray(x.T, float)
        order = values.argsort(axis=1, kind="stable")
        return cls(values, order, order.argsort(axis=1), slot.astype(np.int64), event.astype(bool))


class Tree(NamedTuple):
    """By node: the input and the threshold of its split, and its left child, which the right one follows.

    A leaf's child is 0. ``hazard`` (nodes, intervals) is the share of a node's patients at risk who died.
    """

    column: np.ndarray
    threshold: np.ndarray
    child: np.ndarray
    hazard: np.ndarray
    #: How often each training patient was drawn.
    draws: np.ndarray

    @classmethod
    def grown(
        cls,
        patients: Patients,
        draws: np.ndarray,
        columns: np.ndarray,
        tried: int,
        leaf: int,
        rng: np.random.Generator,
    ) -> Tree:
        """Grow a tree whose leaves hold ``leaf`` patients or more. Each split draws ``tried`` of the ``columns``."""
        column, threshold, child, hazard = _grow(patients, draws, columns.copy(), tried, leaf, rng)
        return cls(column, threshold, child, hazard, draws.astype(np.uint8))

    def at_leaves(self, by_node: np.ndarray, x: np.ndarray) -> np.ndarray:
        """Return the value of the leaf that each row falls in."""
        return by_node[_leaves(self.column, self.threshold, self.child, np.ascontiguousarray(x, float))]

    def deaths(self, x: np.ndarray) -> np.ndarray:
        """Return Nelson and Aalen's cumulative hazard, summed over the intervals."""
        return self.at_leaves(self.hazard @ np.arange(self.hazard.shape[1], 0, -1.0), x)

    def survival(self, x: np.ndarray) -> np.ndarray:
        """Return Kaplan and Meier's curve (rows, intervals)."""
        return self.at_leaves((1 - self.hazard).cumprod(axis=1), x)


def out_of_bag(trees: Sequence[Tree], x: np.ndarray) -> np.ndarray:
    """Return each training patient's mean `Tree.deaths` in the trees that did not draw them, or 0 if all did."""
    unseen = np.array([tree.draws == 0 for tree in trees])
    return (unseen * [tree.deaths(x) for tree in trees]).sum(axis=0) / np.maximum(unseen.sum(axis=0), 1)


@_fast
def _leaves(column: np.ndarray, threshold: np.ndarray, child: np.ndarray, x: np.ndarray) -> np.ndarray:
    nodes = np.zeros(len(x), np.int64)
    for row in range(len(x)):
        node = 0
        while child[node]:
            node = child[node] + (x[row, column[node]] > threshold[node])
        nodes[row] = node
    return nodes


@_fast
def _grow(
    patients: Patients,
    draws: np.ndarray,
    columns: np.ndarray,
    tried: int,
    leaf: int,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    members = [np.flatnonzero(draws)]
    most, intervals = 2 * len(members[0]) // leaf + 1, patients.slot.max()
    column, threshold, child = np.zeros(most, np.int64), np.zeros(most), np.zeros(most, np.int64)
    hazard, scores = np.zeros((most, intervals)), np.zeros(len(draws))
    marks, ordered = np.zeros(len(draws) // 8 + 1, np.int64), np.zeros(len(draws) + 8, np.int64)
    node = 0
    while node < len(members):
        rows, best, found = members[node], 0.0, False
        at_risk, spread = _tabulate(patients, draws, rows, hazard[node], scores)
        for k in range(len(columns) if len(rows) >= 2 * leaf and spread.any() else 0):
            if k >= tried and found:  # Until an input varies among these patients, the draws go on.
                break
            drawn = k + int(rng.random() * (len(columns) - k))
            columns[k], columns[drawn] = columns[drawn], columns[k]
            values, own = patients.values[columns[k]], ordered[: len(rows)]
            _sort(rows, patients.rank[columns[k]], patients.order[columns[k]], marks, ordered)
            found |= values[own[0]] < values[own[-1]]
            statistic, cut = _best_cut(values, own, patients.slot, draws, scores, at_risk, spread, leaf)
            if statistic > best:
                best, column[node], threshold[node] = statistic, columns[k], cut
        if best > 0:
            right = patients.values[column[node]][rows] > threshold[node]
            child[node] = len(members)
            members.append(rows[~right])
            members.append(rows[right])
        node += 1
    return column[:node].copy(), threshold[:node].copy(), child[:node].copy(), hazard[:node].copy()


@_fast
def _tabulate(
    patients: Patients, draws: np.ndarray, rows: np.ndarray, hazard: np.ndarray, scores: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Write a node's hazard, and its patients' observed less expected deaths.

    Return the number at risk in each interval, and that interval's factor in the log-rank test's variance.
    """
    at_risk, deaths, spread = np.zeros(len(hazard)), np.zeros(len(hazard)), np.zeros(len(hazard))
    for row in rows:
        for t in range(patients.slot[row]):
            at_risk[t] += draws[row]
        deaths[patients.slot[row] - 1] += draws[row] * patients.event[row]
    cumulative = np.zeros(len(hazard) + 1)
    for t in range(len(hazard)):
        hazard[t] = deaths[t] / max(at_risk[t], 1)
        spread[t] = hazard[t] * (1 - hazard[t]) / max(at_risk[t] - 1, 1)
        cumulative[t + 1] = cumulative[t] + hazard[t]
    for row in rows:
        scores[row] = draws[row] * (patients.event[row] - cumulative[patients.slot[row]])
    return at_risk, spread


@_fast
def _sort(rows: np.ndarray, rank: np.ndarray, order: np.ndarray, marks: np.ndarray, out: np.ndarray) -> None:
    """Write some rows in an input's order: mark their ranks, as bits, and then read the marks in turn."""
    for row in rows:
        marks[rank[row] >> 3] |= 1 << (rank[row] & 7)
    count = 0
    for group in range(len(marks)):
        bits, marks[group] = marks[group], 0
        if bits:
            for k in range(8):
                out[count] = 8 * group + k
                count += bits >> k & 1
    for k in range(count):
        out[k] = order[out[k]]


@_fast
def _best_cut(
    values: np.ndarray,
    rows: np.ndarray,
    slot: np.ndarray,
    draws: np.ndarray,
    scores: np.ndarray,
    at_risk: np.ndarray,
    spread: np.ndarray,
    leaf: int,
) -> tuple[float, float]:
    """Move the ordered rows to the left side one by one. Return the largest log-rank statistic, and its cut."""
    left, excess, best, cut = np.zeros(len(at_risk)), 0.0, 0.0, 0.0
    for k in range(len(rows) - leaf):
        row, following, variance = rows[k], values[rows[k + 1]], 0.0
        excess, count, last = excess + scores[row], float(draws[row]), slot[row]
        for t in range(len(left)):
            left[t] += count if t < last else 0.0
            variance += spread[t] * left[t] * (at_risk[t] - left[t])
        statistic = excess**2 / variance if variance > 0 else 0.0
        if statistic > best and k + 1 >= leaf and values[row] < following:
            best, cut = statistic, (values[row] + following) / 2
    return best, cut
