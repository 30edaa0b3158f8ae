"""MOLI (Sharifi-Noghabi et al. 2019): an encoder per layer, trained by triplet loss and cross-entropy."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch.nn import functional
from torch.optim.adam import adam

from salmonlib.data.study import defaults
from salmonlib.models.drug_base import DrugModel, Layers, filled
from salmonlib.stats.thresholds import thresholds

#: An encoder reads this many of its layer's principal components at most.
_COMPONENTS = 64
#: For the function `adam`. The class of that name imports torch's compiler, which takes longer than a fit.
_ADAM: dict[str, Any] = {"lr": 0.03, "beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "weight_decay": 0}


@dataclass(eq=False, repr=False)
class MOLI(DrugModel):
    """One small classifier per drug, all trained at once, of sensitive against resistant lines.

    Each layer's leading principal components pass through a ReLU encoder. The codes are joined, scaled
    to unit length and read by a logistic unit. To stand beside the regressions, the prediction is the
    mean ln IC50 of the two classes, weighted by their probabilities.

    Parameters
    ----------
    layers : list of str, optional
        Unset, every layer of the screen.
    hidden : int
        Units in each encoder.
    triplet, margin : float
        Weight and margin of the triplet loss, which draws a line towards its own class.
    penalty : float
        Weight of the sum of squared weights, per training line.
    epochs : int
        Passes over the training lines.
    threshold : {"kmeans", "waterfall"}
        How each drug's training lines are split into the two classes.
    seed : int
        Seed of the starting weights and the triplets.

    Examples
    --------
    >>> genes = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 8))).add_prefix("gene")
    >>> screen = sl.DrugScreen({"mrna": genes}, pd.DataFrame({"drug": -2 * genes["gene3"]}))
    >>> ln_ic50 = sl.MOLI(epochs=10).fit(screen).predict(screen)
    """

    layers: Sequence[str] | None = None
    hidden: int = 8
    triplet: float = 0.3
    margin: float = 0.5
    penalty: float = 0.5
    epochs: int = 40
    threshold: str = defaults.DRUG_THRESHOLD
    seed: int = 0

    def _fit(self, layers: Layers, response: np.ndarray) -> None:
        self.axes_ = {name: _axes(filled(z)) for name, z in layers.items()}
        values = response.T
        sensitive = values <= thresholds(pd.DataFrame(response), self.threshold).to_numpy()[:, None]
        resistant = ~np.isnan(values) & ~sensitive
        classes = np.array([resistant, sensitive])
        sizes = classes.sum(axis=2)
        means = np.nansum(values * classes, axis=2) / np.maximum(sizes, 1)
        self.class_means_ = np.where(sizes > 0, means, np.nanmean(values, axis=1))
        self.weights_ = self._train(self._inputs(layers), classes)

    def _train(self, inputs: list[torch.Tensor], classes: np.ndarray) -> list[np.ndarray]:
        """Return the weights. ``classes`` (2, drugs, lines) marks the resistant and the sensitive lines."""
        rng = np.random.default_rng(self.seed)
        sizes, sensitive = classes.sum(axis=2), classes[1]
        shapes = [(x.shape[1], self.hidden) for x in inputs] + [(self.hidden * len(inputs), 1)]
        starts = [rng.normal(0, rows**-0.5, (len(sensitive), rows, columns)) for rows, columns in shapes]
        starts.append(
            np.log((sizes[1] + 1) / (sizes[0] + 1))[:, None]
        )  # The bias starts at the classes' odds.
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
        for _ in range(self.epochs):
            codes, logits = _forward(weights, inputs)
            near, far = partners(codes, own_class), partners(codes, 1 - own_class)
            gaps = ((codes - near) ** 2).sum(dim=2) - ((codes - far) ** 2).sum(dim=2)
            loss = functional.binary_cross_entropy_with_logits(logits, label, reduction="none")
            loss = ((loss + self.triplet * torch.relu(gaps + self.margin)) * measured).sum()
            penalised = loss + self.penalty * sum((w**2).sum() for w in weights[:-1])
            gradients = list(torch.autograd.grad(penalised, weights))
            with torch.no_grad():
                adam(weights, gradients, means, squares, [], steps, amsgrad=False, maximize=False, **_ADAM)
        return [w.detach().numpy() for w in weights]

    def _inputs(self, layers: Layers) -> list[torch.Tensor]:
        scores = (filled(layers[name]) @ axes for name, axes in self.axes_.items())
        return [functional.pad(torch.tensor(each), (0, 1), value=0.5) for each in scores]  # for the biases

    def _predict(self, layers: Layers) -> np.ndarray:
        logits = _forward([torch.tensor(w) for w in self.weights_], self._inputs(layers))[1]
        resistant, sensitive = self.class_means_
        return resistant + torch.sigmoid(logits).numpy().T * (sensitive - resistant)


def _axes(z: np.ndarray) -> np.ndarray:
    """Return the leading principal axes, scaled so that a line's scores are about one long."""
    values, vectors = np.linalg.eigh(z @ z.T)
    leading = np.flatnonzero(values > 1e-4 * values[-1])[-_COMPONENTS:]
    return z.T @ vectors[:, leading] / np.sqrt(values[leading] * values[leading].sum() / len(z))


def _forward(weights: list[torch.Tensor], inputs: list[torch.Tensor]) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the codes (drugs, lines, units) and the log odds of being sensitive (drugs, lines)."""
    *encoders, head, bias = weights
    codes = torch.cat([torch.relu(x @ w) for x, w in zip(inputs, encoders, strict=True)], dim=2)
    codes = functional.normalize(codes, dim=2, eps=1e-3)
    return codes, (codes @ head)[..., 0] + bias
