"""Correlations between genes, computed a block at a time so that memory has a bound."""

from functools import partial
from typing import Any

import numpy as np

from salmonlib.core.cache import compiled
from salmonlib.core.device import to_device, to_numpy
from salmonlib.core.parallel import thread_map

_BLOCK = 256
#: The most memory that weights are kept in. All of them fit, each pair once, up to 14,000 genes.
KEPT_BYTES = 400e6


class Weights:
    """The weighted graph of lmQCM: correlations between the columns of ``values``, with a zero diagonal."""

    def __init__(self, values: np.ndarray, method: str, absolute: bool, normalise: bool, device: str) -> None:
        self.absolute, self.device = absolute, device
        self._starts = range(0, values.shape[1], _BLOCK)
        vectors = np.concatenate(thread_map(partial(_unit_vectors, values, method), self._starts))
        self.vectors = to_device(vectors, device)
        #: Blocks of rows of the upper triangle, if `heaviest` had room to keep them.
        self.triangle: list[np.ndarray] = []
        self._genes = np.arange(len(vectors))
        if normalise:
            blocks = np.array_split(self._genes, len(self._starts))
            degree = np.concatenate([self.rows(genes).sum(axis=1) for genes in blocks])
            # A gene whose weights do not sum to a positive number has no place in the scaled graph.
            self.vectors = to_device(vectors / np.sqrt(np.where(degree > 0, degree, np.inf))[:, None], device)

    def _between(self, left: Any, right: Any) -> Any:
        product = self.vectors[left] @ self.vectors[right].T
        return abs(product) if self.absolute else product

    def rows(self, genes: np.ndarray) -> np.ndarray:
        """Compute the weights from some genes to all."""
        rows = to_numpy(self._between(genes, slice(None)))
        rows[np.arange(len(genes)), genes] = 0
        return rows

    def stored_row(self, gene: int) -> np.ndarray:
        """Read one gene's weights from the `triangle`: down its column, and then along its row."""
        last, place = divmod(int(self._genes[gene]), _BLOCK)
        row, own = np.zeros(self.triangle[0].shape[1], np.float32), self.triangle[last][place]
        column = np.concatenate([block[:, place - len(own)] for block in self.triangle[: last + 1]])
        row[: len(column)] = column
        row[-len(own) :] += own
        return row.take(self._genes)

    def keep(self, genes: np.ndarray) -> None:
        """Forget the other genes; those kept are numbered from zero."""
        self.vectors, self._genes = self.vectors[genes], genes

    def heaviest(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each gene's heaviest weight, and the edges (i < j) that are the heaviest of both ends."""
        size = len(self.vectors)
        upper = np.triu(np.ones((_BLOCK, _BLOCK), np.float32), 1)

        def search(start: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray | None]:
            block = to_numpy(self._between(slice(start, start + _BLOCK), slice(start, None)))
            n = len(block)
            block[:, :n] *= upper[:n, :n]
            nearest, kept = block.argmax(axis=1), block if 2 * size**2 <= KEPT_BYTES else None
            return start + nearest, block[np.arange(n), nearest], block.max(axis=0), kept

        partners, onwards, backwards, blocks = zip(*thread_map(search, self._starts), strict=True)
        partner, onward = np.concatenate(partners), np.concatenate(onwards)
        self.triangle = [block for block in blocks if block is not None]
        best = np.maximum(onward, 0)
        for start, backward in zip(self._starts, backwards, strict=True):
            np.maximum(best[start:], backward, out=best[start:])
        first = np.flatnonzero((onward > 0) & (onward == best) & (onward == best[partner]))
        return best, np.column_stack([first, partner[first]])


def _unit_vectors(values: np.ndarray, method: str, start: int) -> np.ndarray:
    """Return a block of genes as rows of zero mean and unit length, so that a correlation is a dot product."""
    block = np.ascontiguousarray(values[:, start : start + _BLOCK].T)
    block = _ranks(block, np.argsort(block)) if method == "spearman" else block - block[:, :1]
    block -= block.mean(axis=1, keepdims=True)
    length = np.sqrt(np.einsum("ij,ij->i", block, block))
    return (block / np.where(length > 0, length, 1)[:, None]).astype(np.float32, copy=False)


@compiled(nogil=True)
def _ranks(values: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Rank each row, giving tied values their mean rank."""
    ranks = np.empty(values.shape, np.float32)
    for row in range(len(values)):
        value, at, start = values[row], order[row], 0
        for stop in range(1, len(at) + 1):
            if stop == len(at) or value[at[stop]] != value[at[start]]:
                for k in range(start, stop):
                    ranks[row, at[k]] = (start + stop) / 2
                start = stop
    return ranks
