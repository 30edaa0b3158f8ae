"""A small tanh perceptron on one flat vector of weights, as second-order optimisers want it."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from salmonlib.core.storable import Storable
from salmonlib.models.solvers import perceptron_kernels as kernels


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
        return kernels.layers(np.array(self.sizes), weights)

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

    def forward(self, weights: np.ndarray, x: np.ndarray) -> list[np.ndarray]:
        """Return every layer's activations for ``x`` (rows, inputs). The last are the outputs."""
        return kernels.forward(np.array(self.sizes), weights, np.array(x, float, order="C"))

    def vjp(self, weights: np.ndarray, activations: list[np.ndarray], cotangent: np.ndarray) -> np.ndarray:
        """Backpropagate: turn a gradient in the outputs (rows, outputs) into one in the weights."""
        return kernels.vjp(np.array(self.sizes), weights, tuple(activations), np.ascontiguousarray(cotangent))

    def jvp(self, weights: np.ndarray, activations: list[np.ndarray], tangent: np.ndarray) -> np.ndarray:
        """Return how fast the outputs (rows, outputs) change as the weights move along ``tangent``."""
        layers, tangents = self.layers(weights), self.layers(tangent)
        change = activations[0] @ tangents[0][0] + tangents[0][1]
        for depth in range(1, len(layers)):
            below = activations[depth]
            change = change * (1 - below**2) @ layers[depth][0] + below @ tangents[depth][0]
            change += tangents[depth][1]
        return change
