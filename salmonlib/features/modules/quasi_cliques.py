"""Local maximal quasi-clique merger (Zhang and Huang 2014) on a weighted graph."""

from itertools import islice

import numpy as np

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
    genes = np.flatnonzero(best >= weakest * _lowest_entry(len(best), lam, t))
    weights.keep(genes)
    best, seeds = best[genes], np.searchsorted(genes, seeds)

    rows, clustered, clusters = _Rows(weights, best), np.zeros(len(genes), bool), []
    for number, (first, second) in enumerate(seeds.tolist()):
        if clustered[first] or clustered[second]:
            continue
        if first not in rows.kept or second not in rows.kept:
            upcoming = seeds[number:]
            rows.fetch(upcoming[~clustered[upcoming].any(axis=1)][: _LIKELY // 2].ravel())
        members, density = [first, second], float(best[first])
        pull = rows.kept[first].astype(float) + rows.kept[second]  # Each gene's summed weight to the members.
        pull[members] = -np.inf
        while True:
            n, gene = len(members), int(pull.argmax())
            weight = pull.item(gene)
            if weight / n < (1 - 1 / (2 * lam * (n + t))) * density:
                break
            density = (density * n * (n - 1) / 2 + weight) / (n * (n + 1) / 2)
            members.append(gene)
            pull += rows.get(gene, pull)
            pull[gene] = -np.inf
        clustered[members] = True
        clusters.append(genes[members].tolist())
    return clusters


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
    """Rows of the weights, computed in batches: one product for many rows costs little more than for one."""

    def __init__(self, weights: Weights, best: np.ndarray) -> None:
        self.weights, self.unfetched = weights, iter(np.argsort(-best).tolist())
        self.kept: dict[int, np.ndarray] = {}

    def fetch(self, genes: np.ndarray) -> None:
        if len(self.kept) * len(self.weights.vectors) * 4 > _KEPT_BYTES:
            self.kept.clear()
        heavy = islice((gene for gene in self.unfetched if gene not in self.kept), _HEAVY)
        missing = list({*genes.tolist(), *heavy} - self.kept.keys())
        self.kept.update(zip(missing, self.weights.rows(np.array(missing)), strict=True))

    def get(self, gene: int, pull: np.ndarray) -> np.ndarray:
        """Return a gene's row; if it is new, fetch it with those of the genes most likely to follow."""
        if gene not in self.kept:
            self.fetch(np.union1d(np.argpartition(-pull, min(_LIKELY, len(pull) - 1))[:_LIKELY], gene))
        return self.kept[gene]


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
