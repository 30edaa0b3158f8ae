"""The one network behind SALMON and its neural rivals, always held as a stack of several."""

import functools
import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from salmonlib.core.storable import Storable

_ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "relu": lambda total: np.maximum(total, 0),
    "sigmoid": lambda total: 1 / (1 + np.exp(-total)),
    "silu": lambda total: total / (1 + np.exp(-total)),
    "tanh": np.tanh,
}


@dataclass
class Network(Storable):
    """Networks of one shape: branches of hidden units, and ``direct`` inputs, summed by a Cox head.

    ``direct`` and ``branches`` hold columns of the input matrix. Each of ``weights`` has the networks
    along its first axis:

    - ``direct`` is (networks, direct inputs), and ``bias`` (networks, 1);
    - ``B.L.weight`` is (networks, units, inputs), and ``B.L.bias`` (networks, units), for layer L of branch B;
    - ``B.head`` is (networks, units).

    ``squash`` puts a sigmoid on the output.
    """

    direct: np.ndarray
    branches: list[np.ndarray]
    weights: dict[str, np.ndarray]
    activation: str = "sigmoid"
    squash: bool = False

    def __len__(self) -> int:
        return len(self.weights["bias"])

    def take(self, networks: Sequence[int] | np.ndarray) -> Network:
        """Return some of the networks."""
        return replace(self, weights={name: value[networks] for name, value in self.weights.items()})

    def layer_names(self, branch: int) -> list[str]:
        """Return how the weights' names begin for each layer of a branch, from its inputs up."""
        names = (f"{branch}.{level}" for level in itertools.count())
        return list(itertools.takewhile(lambda name: f"{name}.weight" in self.weights, names))

    def risk(self, x: np.ndarray) -> np.ndarray:
        """Return every network's risks, of shape (networks, patients)."""
        return self.risk_after(x, np.arange(0), np.zeros((1, len(x), 0)))[:, 0]

    @np.errstate(over="ignore")  # A sigmoid's exponential may be infinite, which rightly gives zero.
    def risk_after(self, x: np.ndarray, columns: np.ndarray, changes: np.ndarray) -> np.ndarray:
        """Return risks (networks, variants, patients) with each of ``changes`` added to some ``columns``.

        ``changes`` has shape (variants, patients, columns). A branch that reads none of them is computed once.
        """
        weights, activation = self.weights, _ACTIVATIONS[self.activation]
        variants, patients, _ = changes.shape
        moves = changes.reshape(variants * patients, len(columns)).T

        def sums(matrix: np.ndarray, read: np.ndarray) -> np.ndarray:
            """Multiply (networks, units, inputs) by the columns that they ``read``, in one variant or all."""
            flat = matrix.reshape(len(self) * matrix.shape[1], len(read))
            total = (flat @ x[:, read].T)[:, None]
            if (is_changed := read[:, None] == columns).any():
                total = total + (flat @ is_changed @ moves).reshape(len(flat), variants, patients)
            return total.reshape(*matrix.shape[:2], *total.shape[1:])

        risk = sums(weights["direct"][:, None], self.direct)[:, 0] + weights["bias"][..., None]
        for branch, read in enumerate(self.branches):
            first, *later = self.layer_names(branch)
            hidden = sums(weights[f"{first}.weight"], read)
            hidden = activation(hidden + weights[f"{first}.bias"][..., None, None])
            for name in later:
                hidden = _dense(weights[f"{name}.weight"], hidden)
                hidden = activation(hidden + weights[f"{name}.bias"][..., None, None])
            risk = risk + _dense(weights[f"{branch}.head"][:, None], hidden)[:, 0]
        risk = risk * np.ones((variants, 1))
        return _ACTIVATIONS["sigmoid"](risk) if self.squash else risk


def _dense(matrix: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    """Multiply (networks, units, inputs) by (networks, inputs, variants, patients)."""
    return (matrix @ hidden.reshape(*hidden.shape[:2], -1)).reshape(*matrix.shape[:2], *hidden.shape[2:])


@functools.lru_cache(maxsize=64)
def torch_start(direct: int, branches: tuple[tuple[int, ...], ...], seed: int) -> Mapping[str, np.ndarray]:
    """Draw one network's weights as ``nn.Linear`` does after ``torch.manual_seed``: branches, then the head.

    A branch is given by its number of inputs and then each hidden layer's number of units.
    """
    # torch's generator is this Mersenne twister, and it makes a uniform number of a draw's last 24 bits.
    twister = np.random.RandomState(seed % 2**32)

    def linear(inputs: int, outputs: int) -> list[np.ndarray]:
        bound = np.float32(max(inputs, 1) ** -0.5)
        draws = (
            twister.randint(2**32, size=size, dtype=np.uint32)
            for size in [(1, outputs, inputs), (1, outputs)]
        )
        return [((draw % 2**24 / 2**23 - 1) * bound).astype(np.float32) for draw in draws]

    weights = {}
    for branch, sizes in enumerate(branches):
        for level, pair in enumerate(itertools.pairwise(sizes)):
            weights[f"{branch}.{level}.weight"], weights[f"{branch}.{level}.bias"] = linear(*pair)
    last = [sizes[-1] for sizes in branches]
    head, weights["bias"] = linear(sum(last) + direct, 1)
    *heads, weights["direct"] = np.split(head[0], np.cumsum(last, dtype=int), axis=1)
    return weights | {f"{branch}.head": part for branch, part in enumerate(heads)}
