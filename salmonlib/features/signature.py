"""A layer that is reduced to one score, by weights that were fixed beforehand."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd

from salmonlib.features.layer import LayerFeatures

SCORE = "signature"


@dataclass
class SignatureFeatures(LayerFeatures):
    """The weighted sum of some features, each clipped and standardised by the training patients."""

    weights: dict[str, float] = field(default_factory=dict)

    def fit(self, values: np.ndarray, columns: pd.Index, device: str = "cpu") -> Self:
        """Learn the scale of the weighted features alone."""
        wanted = columns.isin(self.weights)
        return super().fit(values[:, wanted], columns[wanted], device)

    def _summarise(self, values: np.ndarray, device: str) -> None:
        self.names_ = [SCORE]
        self.modules_ = {SCORE: np.arange(len(self.columns))}
        self.loadings_ = np.array([[self.weights[name]] for name in self.columns])
