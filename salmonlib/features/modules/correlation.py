"""Correlations between genes, computed a block at a time so that memory has a bound."""

from functools import partial
from typing import Any

import numpy as np

from salmonlib.core.device import to_device, to_numpy
from salmonlib.core.parallel import thread_map
from salmonlib.stats.ranks import feature_ranks

_BLOCK = 256
#: For up to so many genes every weight is kept, in 400 MB. For more, a row is computed again when needed.
_MOST_KEPT = 14_000


class Weights:
    """The weighted graph of lmQCM: correlations between the columns of ``values``, and no loops."""

    def __init__(self, values: np.ndarray, method: str, absolute: bool, normalise: bool, device: str) -> None:
        self.absolute, self.device = absolute, device
        self._starts = range(0, values.shape[1], _BLOCK)
        vectors = np.concatenate(thread_map(partial(_unit_vectors, values, method), self._starts))
        self.vectors = to_device(vectors, device)
        #: All the weights, once `heaviest` has computed them, if they are few enough to keep. That of the genes
        #: i < j is ``triangle[places[i] + j]``.
        self.triangle: np.ndarray | None = None
        self.places = np.zeros(len(vectors), np.int64)
        if normalise:
            blocks = np.array_split(np.arange(len(vectors)), len(self._starts))
            degree = np.concatenate([self.rows(genes).sum(axis=1) for genes in blocks])
            # A gene whose weights do not sum to a positive number has no place in the scaled graph.
            self.vectors = to_device(vectors / np.sqrt(np.where(degree > 0, degree, np.inf))[:, None], device)

    def _between(self, left: Any, right: Any, out: np.ndarray | None = None) -> Any:
        rows, columns = self.vectors[left], self.vectors[right].T
        product = rows @ columns if out is None else np.matmul(rows, columns, out=out.reshape(len(rows), -1))
        if self.absolute:
            product[:] = abs(product)
        return product

    def rows(self, genes: np.ndarray) -> np.ndarray:
        """Return the weights from some genes to all."""
        rows = to_numpy(self._between(genes, slice(None)))
        rows[np.arange(len(genes)), genes] = 0
        return rows

    def keep(self, genes: np.ndarray) -> np.ndarray:
        """Forget the other genes, if that saves any work. Return those kept, which are now numbered from zero."""
        if self.triangle is not None:
            return np.arange(len(self.vectors))
        self.vectors = self.vectors[genes]
        return genes

    def heaviest(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each gene's heaviest weight, and the edges (i < j) that are the heaviest of both ends."""
        upper = to_device(np.triu(np.ones((_BLOCK, _BLOCK), np.float32), 1), self.device)
        size = len(self.vectors)
        firsts = np.arange(size) // _BLOCK * _BLOCK  # A row is kept from the first gene of its block on.
        ends = np.r_[0, np.cumsum(size - firsts)]
        if size <= _MOST_KEPT and self.device == "cpu":
            self.triangle, self.places = np.empty(ends[-1], np.float32), ends[:-1] - firsts

        def search(start: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            n = min(_BLOCK, size - start)
            kept = None if self.triangle is None else self.triangle[ends[start] : ends[start + n]]
            block = self._between(slice(start, start + n), slice(start, None), kept)
            block[:, :n] *= upper[:n, :n]
            nearest = block.argmax(axis=1)
            backward = block.max(axis=0) if isinstance(block, np.ndarray) else block.amax(dim=0)
            return start + to_numpy(nearest), to_numpy(block[np.arange(n), nearest]), to_numpy(backward)

        each = thread_map if self.device == "cpu" else map  # A GPU shares out a block by itself.
        partners, onwards, backwards = zip(*each(search, self._starts), strict=True)
        partner, onward = np.concatenate(partners), np.concatenate(onwards)
        best = np.maximum(onward, 0)
        for start, backward in zip(self._starts, backwards, strict=True):
            np.maximum(best[start:], backward, out=best[start:])
        first = np.flatnonzero((onward > 0) & (onward == best) & (onward == best[partner]))
        return best, np.column_stack([first, partner[first]])


def _unit_vectors(values: np.ndarray, method: str, start: int) -> np.ndarray:
    """Return a block of genes as rows of zero mean and unit length, so that a correlation is a dot product."""
    block = values[:, start : start + _BLOCK]
    block = feature_ranks(block) if method == "spearman" else np.subtract(block.T, block.T[:, :1], order="C")
    block -= block.mean(axis=1, keepdims=True)
    length = np.sqrt(np.einsum("ij,ij->i", block, block))
    return (block / np.where(length > 0, length, 1)[:, None]).astype(np.float32, copy=False)
