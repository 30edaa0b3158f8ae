"""MOLI's networks, one for each drug, in torch."""

from typing import Any

import numpy as np
import torch
from torch.nn import functional
from torch.optim.adam import adam

#: For the function `adam`. The class of that name imports torch's compiler, which takes longer than a fit.
_ADAM: dict[str, Any] = {"lr": 0.03, "beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "weight_decay": 0}


def train(
    scores: list[np.ndarray],
    classes: np.ndarray,
    hidden: int,
    triplet: float,
    margin: float,
    penalty: float,
    epochs: int,
    seed: int,
) -> list[np.ndarray]:
    """Return the weights. ``classes`` (2, drugs, lines) marks the resistant and the sensitive lines."""
    rng, inputs = np.random.default_rng(seed), _with_biases(scores)
    sizes, sensitive = classes.sum(axis=2), classes[1]
    shapes = [(x.shape[1], hidden) for x in inputs] + [(hidden * len(inputs), 1)]
    starts = [rng.normal(0, rows**-0.5, (len(sensitive), rows, columns)) for rows, columns in shapes]
    starts.append(np.log((sizes[1] + 1) / (sizes[0] + 1))[:, None])  # The bias starts at the classes' odds.
    weights = [torch.tensor(start, dtype=torch.float32, requires_grad=True) for start in starts]
    means, squares = [torch.zeros_like(w) for w in weights], [torch.zeros_like(w) for w in weights]
    steps = [torch.zeros(()) for _ in weights]
    label, measured = torch.tensor(sensitive, dtype=torch.float32), torch.tensor(classes.any(axis=0))
    drugs, members = np.arange(len(sensitive))[:, None], np.argsort(~classes, axis=2, kind="stable")

    def partners(codes: torch.Tensor, side: np.ndarray) -> torch.Tensor:
        """Return, for each drug and line, the code of a random line of the class ``side``."""
        draws = (rng.random(side.shape) * sizes[side, drugs]).astype(int)
        return codes[drugs, members[side, drugs, draws]]

    own_class = sensitive.astype(int)
    for _ in range(epochs):
        codes, logits = _forward(weights, inputs)
        near, far = partners(codes, own_class), partners(codes, 1 - own_class)
        gaps = ((codes - near) ** 2).sum(dim=2) - ((codes - far) ** 2).sum(dim=2)
        loss = functional.binary_cross_entropy_with_logits(logits, label, reduction="none")
        loss = ((loss + triplet * torch.relu(gaps + margin)) * measured).sum()
        penalised = loss + penalty * sum((w**2).sum() for w in weights[:-1])
        gradients = list(torch.autograd.grad(penalised, weights))
        with torch.no_grad():
            adam(weights, gradients, means, squares, [], steps, amsgrad=False, maximize=False, **_ADAM)
    return [w.detach().numpy() for w in weights]


def probabilities(weights: list[np.ndarray], scores: list[np.ndarray]) -> np.ndarray:
    """Return the probability of being sensitive (lines, drugs)."""
    return torch.sigmoid(_forward([torch.tensor(w) for w in weights], _with_biases(scores))[1]).numpy().T


def _with_biases(scores: list[np.ndarray]) -> list[torch.Tensor]:
    return [functional.pad(torch.tensor(each), (0, 1), value=0.5) for each in scores]


def _forward(weights: list[torch.Tensor], inputs: list[torch.Tensor]) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the codes (drugs, lines, units) and the log odds of being sensitive (drugs, lines)."""
    *encoders, head, bias = weights
    codes = torch.cat([torch.relu(x @ w) for x, w in zip(inputs, encoders, strict=True)], dim=2)
    codes = functional.normalize(codes, dim=2, eps=1e-3)
    return codes, (codes @ head)[..., 0] + bias
