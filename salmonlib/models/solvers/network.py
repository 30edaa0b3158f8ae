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

    @np.errstate(over="ignore")  # A sigmoid's exponential may be infinite, which rightly gives zero.
    def risk(self, x: np.ndarray) -> np.ndarray:
        """Return every network's risks, of shape (networks, patients)."""
        weights, activation = self.weights, _ACTIVATIONS[self.activation]
        risk = weights["direct"] @ x[:, self.direct].T + weights["bias"]
        for branch, columns in enumerate(self.branches):
            hidden = x[:, columns].T
            for name in self.layer_names(branch):
                hidden = activation(weights[f"{name}.weight"] @ hidden + weights[f"{name}.bias"][..., None])
            risk += (weights[f"{branch}.head"][:, None] @ hidden)[:, 0]
        return _ACTIVATIONS["sigmoid"](risk) if self.squash else risk

    def risk_after(self, x: np.ndarray, columns: np.ndarray, changes: np.ndarray) -> np.ndarray:
        """Return risks (networks, variants, patients) with each of ``changes`` added to some ``columns``.

        ``changes`` has shape (variants, patients, columns). The head is a sum, so only the direct weights of
        those columns and the branches that read them are computed again.
        """
        part = self._part_reading(np.bincount(columns, minlength=x.shape[1]) > 0)
        needed = np.unique(np.concatenate([columns, *part.branches]))
        part.direct = needed.searchsorted(part.direct)
        part.branches = [needed.searchsorted(branch) for branch in part.branches]
        variants = np.repeat(x[None, :, needed], len(changes) + 1, axis=0)  # The first stays as it is.
        variants[1:, :, needed.searchsorted(columns)] += changes
        risks = part.risk(variants.reshape(len(variants) * len(x), len(needed)))
        risks = risks.reshape(len(self), len(variants), len(x))
        risk = replace(self, squash=False).risk(x)[:, None] + (risks[:, 1:] - risks[:, :1])
        return 1 / (1 + np.exp(-risk)) if self.squash else risk

    def _part_reading(self, is_changed: np.ndarray) -> Network:
        """Return the terms of the head's sum that depend on the marked columns, as networks of their own."""
        direct = is_changed[self.direct]
        weights = {"direct": self.weights["direct"][:, direct], "bias": self.weights["bias"]}
        branches: list[np.ndarray] = []
        for number, branch in enumerate(self.branches):
            if is_changed[branch].any():
                for name, value in self.weights.items():
                    if name.startswith(f"{number}."):
                        weights[f"{len(branches)}.{name.partition('.')[2]}"] = value
                branches.append(branch)
        return Network(self.direct[direct], branches, weights, self.activation)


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
