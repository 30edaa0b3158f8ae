"""MOLI (Sharifi-Noghabi et al. 2019): an encoder per layer, trained by triplet loss and cross-entropy."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from salmonlib.data.study import defaults
from salmonlib.models.drug_base import DrugModel, Layers, filled
from salmonlib.stats.thresholds import thresholds

#: An encoder reads this many of its layer's principal components at most.
_COMPONENTS = 64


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
        from salmonlib.models.solvers.moli_networks import train  # It loads torch.

        self.axes_ = {name: _axes(filled(z)) for name, z in layers.items()}
        values = response.T
        sensitive = values <= thresholds(pd.DataFrame(response), self.threshold).to_numpy()[:, None]
        resistant = ~np.isnan(values) & ~sensitive
        classes = np.array([resistant, sensitive])
        sizes = classes.sum(axis=2)
        means = np.nansum(values * classes, axis=2) / np.maximum(sizes, 1)
        self.class_means_ = np.where(sizes > 0, means, np.nanmean(values, axis=1))
        settings = self.hidden, self.triplet, self.margin, self.penalty, self.epochs, self.seed
        self.weights_ = train(self._scores(layers), classes, *settings)

    def _scores(self, layers: Layers) -> list[np.ndarray]:
        return [filled(layers[name]) @ axes for name, axes in self.axes_.items()]

    def _predict(self, layers: Layers) -> np.ndarray:
        from salmonlib.models.solvers.moli_networks import probabilities

        resistant, sensitive = self.class_means_
        return resistant + probabilities(self.weights_, self._scores(layers)) * (sensitive - resistant)


def _axes(z: np.ndarray) -> np.ndarray:
    """Return the leading principal axes, scaled so that a line's scores are about one long."""
    values, vectors = np.linalg.eigh(z @ z.T)
    leading = np.flatnonzero(values > 1e-4 * values[-1])[-_COMPONENTS:]
    return z.T @ vectors[:, leading] / np.sqrt(values[leading] * values[leading].sum() / len(z))
