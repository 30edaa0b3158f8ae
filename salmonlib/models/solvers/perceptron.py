"""A small tanh perceptron on one flat vector of weights, as second-order optimisers want it."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from salmonlib.core.storable import Storable
from salmonlib.models.solvers import perceptron_kernels as kernels
from salmonlib.models.solvers.levenberg import Product


class Perceptron(Storable):
    """The shape of a network with tanh hidden layers and a linear output. It holds no weights.

    Parameters
    ----------
    sizes : sequence of int
        Units in each layer, from the inputs to the outputs: ``(40, 11, 11, 100)``.
    """

    def __init__(self, sizes: Sequence[int]) -> None:
        self.sizes = [int(size) for size in sizes]

    @property
    def n_weights(self) -> int:
        """The length of a weight vector, biases included."""
        return sum((inputs + 1) * outputs for inputs, outputs in pairwise(self.sizes))

    def layers(self, weights: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        """Return each layer's matrix (inputs, outputs) and bias, as views of ``weights``."""
        views = []
        for inputs, outputs in pairwise(self.sizes):
            own, weights = weights[: (inputs + 1) * outputs], weights[(inputs + 1) * outputs :]
            views.append((own[:-outputs].reshape(inputs, outputs), own[-outputs:]))
        return views

    def initial(self, seed: int) -> np.ndarray:
        """Draw starting weights: Glorot's uniform matrices and zero biases."""
        rng = np.random.default_rng(seed)
        weights = np.zeros(self.n_weights)
        for matrix, _ in self.layers(weights):
            matrix[:] = rng.uniform(-1, 1, matrix.shape) * np.sqrt(6 / sum(matrix.shape))
        return weights

    def penalised(self) -> np.ndarray:
        """Return 1 for each weight that a penalty applies to, and 0 for each bias."""
        mask = np.zeros(self.n_weights)
        for matrix, _ in self.layers(mask):
            matrix[:] = 1
        return mask

    def table(self, x: np.ndarray) -> np.ndarray:
        """Lay ``x`` (rows, inputs) out as the kernels' table of values."""
        values = np.empty((sum(self.sizes), len(x)))
        values[: self.sizes[0]] = np.reshape(x, (len(x), self.sizes[0])).T
        return values

    def at(self, weights: np.ndarray, x: np.ndarray) -> tuple[np.ndarray, Product, Product]:
        """Return the outputs (rows, outputs), and the two products of their Jacobian, as in `Linearised`."""
        sizes, values = np.array(self.sizes), self.table(x)
        kernels.forward(sizes, weights, values)
        return (
            values[-sizes[-1] :].T,
            lambda tangent: kernels.jvp(sizes, weights, values, tangent).T,
            lambda cotangent: kernels.vjp(sizes, weights, values, np.ascontiguousarray(cotangent.T)),
        )

    def outputs(self, weights: np.ndarray, x: np.ndarray) -> np.ndarray:
        """Return the outputs (rows, outputs) for ``x`` (rows, inputs)."""
        return self.at(weights, x)[0]
