"""A score whose gene weights were learnt elsewhere, as one more input of a model."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from salmonlib.core.storable import Storable
from salmonlib.features.layer import LayerFeatures

#: What tables and figures call the score.
PRIOR = "pan-cancer prior"


@dataclass(eq=False, repr=False)
class Prior(Storable):
    """The pan-cancer prior of one cohort, or why it has none. It is true if it is in use.

    Attributes
    ----------
    layer : str or None
        The layer of mRNA that it reads.
    weights : Series
        By that layer's features, the weight on a patient's standardised value. Positive means earlier death.
    cancers, left_out : list of str
        TCGA's codes of the cancers that it was learnt from, and of those that it leaves out.
    reason : str
        Why it is off.
    unavailable : bool
        Whether the reason is a failed download.
    """

    layer: str | None = None
    weights: pd.Series = field(default_factory=lambda: pd.Series(dtype=float))
    cancers: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    reason: str = ""
    unavailable: bool = False

    def __bool__(self) -> bool:
        return self.layer is not None

    def __repr__(self) -> str:
        if not self:
            return self.reason if self.unavailable else f"The {PRIOR} is off. {self.reason}"
        without = f", leaving out {', '.join(self.left_out)}" if self.left_out else ""
        return f"The {PRIOR} weighs {len(self.weights):,} genes by {len(self.cancers)} TCGA cancers{without}."

    def score(
        self, features: LayerFeatures, table: pd.DataFrame, genes: np.ndarray | None = None
    ) -> np.ndarray:
        """Return the patients' scores, or the part that comes from some positions of ``features.columns``."""
        genes = np.arange(len(features.columns)) if genes is None else genes
        names = features.columns[genes]
        z = features.standardiser_.apply(table.reindex(columns=names, copy=False).to_numpy(), features=genes)
        return z @ self.weights.reindex(names, fill_value=0).to_numpy()
