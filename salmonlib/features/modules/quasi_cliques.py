"""Local maximal quasi-clique merger (Zhang and Huang 2014) on a weighted graph."""

from itertools import islice

import numpy as np

from salmonlib.core.cache import compiled
from salmonlib.features.modules.correlation import Weights

#: A batch of rows has so many that are about to be needed, and so many more of the genes with the heaviest edges.
_LIKELY, _HEAVY = 32, 96
_KEPT_BYTES = 300e6
#: The fields of `_Rows` that compiled code reads: ``kept``, ``places`` and ``is_triangle``.
_Table = tuple[np.ndarray, np.ndarray, bool]


def grow_clusters(weights: Weights, gamma: float, lam: float, t: float) -> list[list[int]]:
    """Grow a cluster from each seed, heaviest first. Members are listed in the order that they joined."""
    best, seeds = weights.heaviest()
    if not len(seeds):
        return []
    seeds = seeds[np.argsort(-best[seeds[:, 0]], kind="stable")]
    seeds = seeds[best[seeds[:, 0]] >= gamma * float(best.max())]
    lowest = _lowest_entries(len(best), lam, t)
    genes = weights.keep(np.flatnonzero(best >= best[seeds[-1, 0]] * lowest[2]))
    best, seeds = best[genes], np.searchsorted(genes, seeds)

    rows, clustered, clusters = _Rows(weights, best), np.zeros(len(genes), bool), []
    members, table = np.zeros(len(genes), np.int64), (rows.kept, rows.places, rows.is_triangle)
    for number, (first, second) in enumerate(seeds.tolist()):
        if clustered[first] or clustered[second]:
            continue
        if min(rows.places[first], rows.places[second]) < 0:
            upcoming = seeds[number:]
            rows.fetch(upcoming[~clustered[upcoming].any(axis=1)][: _LIKELY // 2].ravel())
        size, density, lacking = 2, float(best[first]), 0
        members[:2] = first, second
        # The genes that could still join, and each one's summed weight to the members.
        hopeful, pull = np.arange(len(genes)), np.zeros(len(genes))
        for gene in (first, second):
            hopeful = _admit(gene, hopeful, pull, best, density * lowest[2], table)
        while lacking >= 0:
            size, density, hopeful, lacking = _grow(
                members, size, density, hopeful, pull, best, lowest, table, lam, t
            )
            if lacking >= 0:
                rows.fetch(np.r_[lacking, hopeful[np.argsort(-pull[hopeful])[:_LIKELY]]])
        clustered[members[:size]] = True
        clusters.append(genes[members[:size]].tolist())
    return clusters


@compiled(nogil=True)
def _grow(
    members: np.ndarray,
    n: int,
    density: float,
    hopeful: np.ndarray,
    pull: np.ndarray,
    best: np.ndarray,
    lowest: np.ndarray,
    table: _Table,
    lam: float,
    t: float,
) -> tuple[int, float, np.ndarray, int]:
    """Add genes to the first ``n`` members while they are close enough, or until one's row has to be fetched.

    Return the new number, density and hopeful genes, and that gene or -1.
    """
    _, places, _ = table
    while True:
        gene, weight = 0, -np.inf
        for other in hopeful:
            if pull[other] > weight:
                gene, weight = other, pull[other]
        if weight / n < (1 - 1 / (2 * lam * (n + t))) * density:
            return n, density, hopeful, -1
        if places[gene] < 0:
            return n, density, hopeful, gene
        density = (density * n * (n - 1) / 2 + weight) / (n * (n + 1) / 2)
        members[n] = gene
        n += 1
        hopeful = _admit(gene, hopeful, pull, best, density * lowest[n], table)


@compiled(nogil=True)
def _admit(
    gene: int, hopeful: np.ndarray, pull: np.ndarray, best: np.ndarray, least: float, table: _Table
) -> np.ndarray:
    """Return the other hopeful genes whose heaviest edge is ``least`` or more, and add a new member to their pull."""
    (kept, places, is_triangle), count = table, 0
    for other in hopeful:
        hopeful[count] = other
        count += (other != gene) & (best[other] >= least)
    for other in hopeful[:count]:
        # A triangle has the weights to earlier genes in those genes' rows.
        pull[other] += kept[places[other] + gene if is_triangle and other < gene else places[gene] + other]
    return hopeful[:count]


def _lowest_entries(genes: int, lam: float, t: float) -> np.ndarray:
    """By a cluster's size, bound the mean weight at which a gene can join it then or later, as a share of its density.

    Each step can lower the density only so much. A gene whose heaviest edge is under the bound cannot join, so
    leaving it out changes nothing.
    """
    n = np.arange(2, genes + 2)
    alpha = 1 - 1 / (2 * lam * (n + t))
    density = np.cumprod(np.r_[1, (n - 1 + 2 * alpha) / (n + 1)])[:-1]
    return np.r_[0, 0, 0.999 * np.minimum.accumulate((alpha * density)[::-1])[::-1] / density]


class _Rows:
    """Rows of the weights: a gene's begins at ``kept[places[gene]]``, or has the place -1.

    Unless the whole triangle is at hand, they are computed in batches, which cost little more than one row.
    """

    def __init__(self, weights: Weights, best: np.ndarray) -> None:
        self.weights, self.unfetched, self.used = weights, iter(np.argsort(-best).tolist()), 0
        self.is_triangle = weights.triangle is not None
        if weights.triangle is None:
            room = max(min(len(best), int(_KEPT_BYTES / 4 / len(best))), _LIKELY + _HEAVY + 1)
            self.kept, self.places = np.empty(room * len(best), np.float32), np.full(len(best), -1)
        else:
            self.kept, self.places = weights.triangle, weights.places

    def fetch(self, genes: np.ndarray) -> None:
        heavy = islice((gene for gene in self.unfetched if self.places[gene] < 0), _HEAVY)
        wanted, width = np.unique([*genes, *heavy]), len(self.places)
        if self.used + width * (self.places[wanted] < 0).sum() > len(self.kept):
            self.places[:], self.used = -1, 0
        missing = wanted[self.places[wanted] < 0]
        self.places[missing] = self.used + width * np.arange(len(missing))
        self.kept[self.used : self.used + width * len(missing)] = self.weights.rows(missing).ravel()
        self.used += width * len(missing)


def merge_clusters(clusters: list[list[int]], beta: float, min_size: int) -> list[list[int]]:
    """Drop the small clusters and merge those that overlap. Returns modules, largest first."""
    modules = [dict.fromkeys(cluster) for cluster in clusters if len(cluster) >= min_size]
    while True:
        modules.sort(key=len, reverse=True)
        before, waiting, modules = len(modules), modules, []
        while waiting:
            module, *later = waiting
            waiting = []
            for other in later:
                if len(module.keys() & other.keys()) >= beta * min(len(module), len(other)):
                    module.update(other)
                else:
                    waiting.append(other)
            modules.append(module)
        if len(modules) == before:
            return [list(module) for module in modules]
