"""Local maximal quasi-clique merger (Zhang and Huang 2014) on a weighted graph."""

from itertools import islice

import numpy as np

from salmonlib.core.cache import compiled
from salmonlib.features.modules.correlation import Weights

#: A batch of rows has so many that are about to be needed, and so many more of the genes with the heaviest edges.
_LIKELY, _HEAVY = 32, 96
_KEPT_BYTES = 300e6


def grow_clusters(weights: Weights, gamma: float, lam: float, t: float) -> list[list[int]]:
    """Grow a cluster from each seed, heaviest first. Members are listed in the order that they joined."""
    best, seeds = weights.heaviest()
    if not len(seeds):
        return []
    seeds = seeds[np.argsort(-best[seeds[:, 0]], kind="stable")]
    seeds = seeds[best[seeds[:, 0]] >= gamma * float(best.max())]
    weakest = float(best[seeds[-1, 0]])
    genes = weights.keep(np.flatnonzero(best >= weakest * _lowest_entry(len(best), lam, t)))
    best, seeds = best[genes], np.searchsorted(genes, seeds)

    rows, clustered, clusters = _Rows(weights, best), np.zeros(len(genes), bool), []
    members = np.zeros(len(genes), np.int64)
    for number, (first, second) in enumerate(seeds.tolist()):
        if clustered[first] or clustered[second]:
            continue
        if min(rows.places[first], rows.places[second]) < 0:
            upcoming = seeds[number:]
            rows.fetch(upcoming[~clustered[upcoming].any(axis=1)][: _LIKELY // 2].ravel())
        pull = np.zeros(len(genes))  # Each gene's summed weight to the members.
        members[:2] = first, second
        for gene in (first, second):
            _admit(gene, pull, rows.kept, rows.places, rows.is_triangle)
        size, density, lacking = 2, float(best[first]), 0
        while lacking >= 0:
            size, density, lacking = _grow(
                members, size, density, pull, rows.kept, rows.places, rows.is_triangle, lam, t
            )
            if lacking >= 0:
                rows.fetch(np.r_[lacking, np.argpartition(-pull, min(_LIKELY, len(pull) - 1))[:_LIKELY]])
        clustered[members[:size]] = True
        clusters.append(genes[members[:size]].tolist())
    return clusters


@compiled(nogil=True)
def _grow(
    members: np.ndarray,
    n: int,
    density: float,
    pull: np.ndarray,
    kept: np.ndarray,
    places: np.ndarray,
    is_triangle: bool,
    lam: float,
    t: float,
) -> tuple[int, float, int]:
    """Add genes to the first ``n`` members while they are close enough, or until one's row has to be fetched.

    Return the new number and density, and that gene or -1.
    """
    while True:
        gene, weight = 0, -np.inf
        for other in range(len(pull)):
            if pull[other] > weight:
                gene, weight = other, pull[other]
        if weight / n < (1 - 1 / (2 * lam * (n + t))) * density:
            return n, density, -1
        if places[gene] < 0:
            return n, density, gene
        density = (density * n * (n - 1) / 2 + weight) / (n * (n + 1) / 2)
        members[n] = gene
        _admit(gene, pull, kept, places, is_triangle)
        n += 1


@compiled(nogil=True)
def _admit(gene: int, pull: np.ndarray, kept: np.ndarray, places: np.ndarray, is_triangle: bool) -> None:
    """Add a new member's weights to every gene's pull. A triangle has the first of them in the other genes' rows."""
    first = gene if is_triangle else 0
    for other in range(first):
        pull[other] += kept[places[other] + gene]
    rest, row = pull[first:], kept[places[gene] + first :]
    for other in range(len(rest)):
        rest[other] += row[other]
    pull[gene] = -np.inf


def _lowest_entry(size: int, lam: float, t: float) -> float:
    """Bound the mean weight at which a gene can ever join a cluster, as a share of the seed's weight.

    Each step can lower the density only so much. A gene whose heaviest edge is under the bound joins no
    cluster, so leaving it out changes nothing.
    """
    n = np.arange(2, size + 2)
    alpha = 1 - 1 / (2 * lam * (n + t))
    density = np.cumprod(np.r_[1, (n - 1 + 2 * alpha) / (n + 1)])[:-1]
    return 0.999 * float((alpha * density).min())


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
