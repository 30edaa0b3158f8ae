"""A small tanh perceptron on one flat vector of weights, as second-order optimisers want it."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from salmonlib.core.storable import Storable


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
        views, start = [], 0
        for inputs, outputs in pairwise(self.sizes):
            middle = start + inputs * outputs
            views.append((weights[start:middle].reshape(inputs, outputs), weights[middle : middle + outputs]))
            start = middle + outputs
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

    def forward(self, weights: np.ndarray, x: np.ndarray) -> list[np.ndarray]:
        """Return every layer's activations for ``x`` (rows, inputs). The last are the outputs."""
        *hidden, (matrix, bias) = self.layers(weights)
        activations = [x]
        for hidden_matrix, hidden_bias in hidden:
            activations.append(np.tanh(activations[-1] @ hidden_matrix + hidden_bias))
        return [*activations, activations[-1] @ matrix + bias]

    def vjp(self, weights: np.ndarray, activations: list[np.ndarray], cotangent: np.ndarray) -> np.ndarray:
        """Backpropagate: turn a gradient in the outputs (rows, outputs) into one in the weights."""
        gradient = np.empty_like(weights)
        layers, gradients = self.layers(weights), self.layers(gradient)
        for depth in reversed(range(len(layers))):
            np.matmul(activations[depth].T, cotangent, out=gradients[depth][0])
            cotangent.sum(axis=0, out=gradients[depth][1])
            if depth:
                cotangent = cotangent @ layers[depth][0].T * (1 - activations[depth] ** 2)
        return gradient

    def jvp(self, weights: np.ndarray, activations: list[np.ndarray], tangent: np.ndarray) -> np.ndarray:
        """Return how fast the outputs (rows, outputs) change as the weights move along ``tangent``."""
        layers, tangents = self.layers(weights), self.layers(tangent)
        change = activations[0] @ tangents[0][0] + tangents[0][1]
        for depth in range(1, len(layers)):
            below = activations[depth]
            change = change * (1 - below**2) @ layers[depth][0] + below @ tangents[depth][0]
            change += tangents[depth][1]
        return change
