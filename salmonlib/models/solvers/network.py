"""The one network behind SALMON and its neural rivals, always held as a stack of several."""

import functools
import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch.nn import functional

from salmonlib.core.storable import Storable

_ACTIVATIONS: dict[str, Callable[[torch.Tensor], torch.Tensor]] = {
    "relu": torch.relu,
    "sigmoid": torch.sigmoid,
    "silu": functional.silu,
    "tanh": torch.tanh,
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

    def risk(self, x: np.ndarray) -> np.ndarray:
        """Return every network's risks, of shape (networks, patients), in the precision of ``x``."""
        inputs = [torch.from_numpy(x[:, columns].T)[None] for columns in (self.direct, *self.branches)]
        weights = {name: torch.from_numpy(w.astype(x.dtype))[None] for name, w in self.weights.items()}
        return forward(weights, inputs, self.activation, self.squash)[0].numpy()

    def risk_after(self, x: np.ndarray, columns: np.ndarray, changes: np.ndarray) -> np.ndarray:
        """Return risks (networks, variants, patients) with each of ``changes`` added to some ``columns``.

        ``changes`` has shape (variants, patients, columns). The head is a sum, so only the direct weights of
        those columns and the branches that read them are computed again.
        """
        part = self._part_reading(columns)
        needed = np.unique(np.concatenate([columns, *part.branches]))
        part.direct = needed.searchsorted(part.direct)
        part.branches = [needed.searchsorted(branch) for branch in part.branches]
        variants = np.repeat(x[None, :, needed], len(changes) + 1, axis=0)  # The first stays as it is.
        variants[1:, :, needed.searchsorted(columns)] += changes
        risks = part.risk(variants.reshape(len(variants) * len(x), len(needed)))
        risks = risks.reshape(len(self), len(variants), len(x))
        risk = replace(self, squash=False).risk(x)[:, None] + (risks[:, 1:] - risks[:, :1])
        return 1 / (1 + np.exp(-risk)) if self.squash else risk

    def _part_reading(self, columns: np.ndarray) -> Network:
        """Return the terms of the head's sum that depend on some columns, as networks of their own."""
        direct = np.isin(self.direct, columns)
        weights = {"direct": self.weights["direct"][:, direct], "bias": self.weights["bias"]}
        branches: list[np.ndarray] = []
        for number, branch in enumerate(self.branches):
            if np.isin(branch, columns).any():
                for name, value in self.weights.items():
                    if name.startswith(f"{number}."):
                        weights[f"{len(branches)}.{name.partition('.')[2]}"] = value
                branches.append(branch)
        return Network(self.direct[direct], branches, weights, self.activation)


def forward(
    weights: Mapping[str, torch.Tensor],
    inputs: Sequence[torch.Tensor],
    activation: str,
    squash: bool,
    dropout: Callable[[torch.Tensor], torch.Tensor] | None = None,
) -> torch.Tensor:
    """Compute risks of shape (training sets, networks, patients).

    Weights have a leading axis of training sets. ``inputs`` are the direct ones and then each branch's, of
    shape (training sets, columns, patients); the networks of a training set share them.
    """
    risk = torch.baddbmm(weights["bias"], weights["direct"], inputs[0])
    sets, networks, patients = risk.shape
    for branch, hidden in enumerate(inputs[1:]):
        level = 0
        while (weight := weights.get(f"{branch}.{level}.weight")) is not None:
            # The first layer of all a set's networks is one product; deeper ones are one per network.
            weight = weight.reshape(len(hidden), -1, weight.shape[-1])
            bias = weights[f"{branch}.{level}.bias"].reshape(len(hidden), -1, 1)
            hidden = _ACTIVATIONS[activation](torch.baddbmm(bias, weight, hidden))
            hidden = hidden.view(sets * networks, -1, patients)
            hidden = dropout(hidden) if dropout else hidden
            level += 1
        head = weights[f"{branch}.head"].reshape(sets * networks, 1, -1)
        risk = risk + torch.bmm(head, hidden).view(risk.shape)
    return torch.sigmoid(risk) if squash else risk


@functools.lru_cache(maxsize=64)
def torch_start(direct: int, branches: tuple[tuple[int, ...], ...], seed: int) -> Mapping[str, np.ndarray]:
    """Draw one network's weights as ``nn.Linear`` does after ``torch.manual_seed``: branches, then the head.

    A branch is given by its number of inputs and then each hidden layer's number of units.
    """
    generator = torch.Generator().manual_seed(seed)

    def linear(inputs: int, outputs: int) -> list[np.ndarray]:
        bound = max(inputs, 1) ** -0.5
        shapes = (1, outputs, inputs), (1, outputs)
        return [torch.empty(shape).uniform_(-bound, bound, generator=generator).numpy() for shape in shapes]

    weights = {}
    for branch, sizes in enumerate(branches):
        for level, pair in enumerate(itertools.pairwise(sizes)):
            weights[f"{branch}.{level}.weight"], weights[f"{branch}.{level}.bias"] = linear(*pair)
    last = [sizes[-1] for sizes in branches]
    head, weights["bias"] = linear(sum(last) + direct, 1)
    *heads, weights["direct"] = np.split(head[0], np.cumsum(last, dtype=int), axis=1)
    return weights | {f"{branch}.head": part for branch, part in enumerate(heads)}
