"""Local maximal quasi-clique merger (Zhang and Huang 2014) on a weighted graph."""

import numpy as np

from salmonlib.features.modules.correlation import KEPT_BYTES, Weights

_BATCH = 32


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

    rows, clustered, clusters = _Rows(weights), np.zeros(len(genes), bool), []
    for number, (first, second) in enumerate(seeds.tolist()):
        if clustered[first] or clustered[second]:
            continue
        if not (rows.has(first) and rows.has(second)):
            upcoming = seeds[number:]
            rows.fetch(upcoming[~clustered[upcoming].any(axis=1)][: _BATCH // 2].ravel())
        members, density = [first, second], float(best[first])
        pull = rows.get(first).astype(float) + rows.get(second)  # Each gene's summed weight to the members.
        pull[members] = -np.inf
        while True:
            n, gene = len(members), int(pull.argmax())
            weight = pull.item(gene)
            if weight / n < (1 - 1 / (2 * lam * (n + t))) * density:
                break
            density = (density * n * (n - 1) / 2 + weight) / (n * (n + 1) / 2)
            members.append(gene)
            if not rows.has(gene):  # It is fetched with the genes that are the most likely to follow.
                rows.fetch(np.union1d(np.argpartition(-pull, min(_BATCH, len(pull) - 1))[:_BATCH], gene))
            pull += rows.get(gene)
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
    """Rows of the weights. Unless all are stored, they are computed in batches, which cost little more than one."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.kept: dict[int, np.ndarray] = {}

    def has(self, gene: int) -> bool:
        return bool(self.weights.triangle) or gene in self.kept

    def fetch(self, genes: np.ndarray) -> None:
        if len(self.kept) * len(self.weights.vectors) * 4 > KEPT_BYTES:
            self.kept.clear()
        missing = [gene for gene in genes.tolist() if gene not in self.kept]
        self.kept.update(zip(missing, self.weights.rows(np.array(missing)), strict=True))

    def get(self, gene: int) -> np.ndarray:
        return self.weights.stored_row(gene) if self.weights.triangle else self.kept[gene]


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
