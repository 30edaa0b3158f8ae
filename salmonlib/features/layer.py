"""One layer's way from measurements to a model's inputs: filters, clipping, imputation, modules and components."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from salmonlib.core.errors import some
from salmonlib.core.storable import Storable
from salmonlib.data.frames import has_layer
from salmonlib.data.study import defaults
from salmonlib.features.clipping import Clipping
from salmonlib.features.filters import KEPT, feature_status
from salmonlib.features.modules.eigengenes import eigengene_loadings, principal_axes
from salmonlib.features.standardiser import Standardiser


def lmqcm_defaults(kind: str) -> dict[str, Any]:
    """Return SALMON's settings for miRNA if the kind has a few hundred features, else those for mRNA."""
    settings = {"gamma": defaults.GAMMA, "beta": defaults.BETA, "min_size": defaults.MIN_SIZE}
    if kind in ("mirna", "protein", "mutation"):
        settings = {"gamma": 0.4, "beta": 0.6, "min_size": 4}
    return {**settings, "correlation": defaults.CORRELATION}


@dataclass
class LayerFeatures(Storable):
    """Everything that is learnt from one layer, none of it from the outcome.

    Attributes
    ----------
    filter_counts_ : dict
        How many features were kept, and how many dropped for each reason.
    unfiltered_ : str
        Why the mean and variance filters were skipped, if they were.
    standardiser_ : Standardiser
        Its ``columns`` are the features that entered lmQCM.
    modules_ : dict
        From a module's name to the positions of its members among those columns.
    names_ : list of str
        The outputs: eigengenes, then components.
    loadings_ : array of shape (columns, outputs), or None
        None if the layer came as eigengenes.
    spread_ : array of shape (components,)
        Each component's standard deviation as a share of the first's.
    """

    kind: str
    filtered: bool = False
    gamma: float = defaults.GAMMA
    beta: float = defaults.BETA
    min_size: int = defaults.MIN_SIZE
    correlation: str = defaults.CORRELATION
    components: int = defaults.COMPONENTS
    max_missing: float = defaults.MAX_MISSING
    mean_filter: float = defaults.MEAN_FILTER
    variance_filter: float = defaults.VARIANCE_FILTER
    clip: float = defaults.CLIP

    def fit(self, values: np.ndarray, columns: pd.Index, device: str = "cpu") -> Self:
        """Learn from training patients, of shape (patients, features). Those who lack the layer are ignored."""
        if not (present := has_layer(values)).all():
            values = values[present]
        status, mean, deviation, self.unfiltered_ = feature_status(
            values, self.kind, self.filtered, self.max_missing, self.mean_filter, self.variance_filter
        )
        self.filter_counts_ = dict(Counter(status))
        kept = np.flatnonzero(status == KEPT) if len(values) >= 3 else np.arange(0)
        self.standardiser_ = Standardiser.of_kept(values, columns, self.kind, kept, mean, deviation)
        if len(kept) < len(columns):
            values = values[:, kept]
        if self.clip and len(kept):
            self.standardiser_.clipping = Clipping.of(values, self.clip)
        self.loadings_: np.ndarray | None = None
        self.spread_ = np.zeros(0)
        if self.kind == "eigengenes" or not len(kept):
            self.names_ = self.standardiser_.columns.tolist()
            self.modules_ = {name: np.array([k]) for k, name in enumerate(self.names_)}
        else:
            self._summarise(values, device)
        return self

    def _summarise(self, values: np.ndarray, device: str) -> None:
        """Find the modules in the values as they are, and summarise the clipped ones."""
        from salmonlib.features.modules.lmqcm import LmQCM

        lmqcm = LmQCM(self.gamma, self.beta, self.min_size, self.correlation, device=device)
        members = lmqcm.find_members(
            np.where(np.isnan(values), self.standardiser_.mean.astype(values.dtype), values)
        )
        self.modules_ = {f"module_{k + 1}": each for k, each in enumerate(members)}
        z = self.standardiser_.apply(values, values.dtype.type)
        axes, singular = principal_axes(z, self.components)
        self.spread_ = singular / singular[:1]
        self.names_ = [*self.modules_, *(f"component_{k + 1}" for k in range(len(singular)))]
        self.loadings_ = np.zeros((z.shape[1], len(self.names_)), np.float32)
        self.loadings_[:, len(self.modules_) :] = axes / singular
        for k, genes in enumerate(members):
            self.loadings_[genes, k] = eigengene_loadings(z[:, genes].astype(float))

    @property
    def columns(self) -> pd.Index:
        """The features that passed the filters."""
        return self.standardiser_.columns

    def genes(self) -> dict[str, list[str]]:
        """Return each module's members by name."""
        return {name: self.columns[members].tolist() for name, members in self.modules_.items()}

    def project(self, values: np.ndarray, features: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Return the outputs for values in the order of `columns`, or the part that some ``features`` add."""
        z = self.standardiser_.apply(values, features=features)
        return z @ (np.eye(len(self.columns)) if self.loadings_ is None else self.loadings_)[features]

    def inputs(self, values: np.ndarray) -> np.ndarray:
        """Return `project` for a model, in blocks to bound the memory. Given eigengenes keep their units."""
        if self.loadings_ is None:
            return np.where(
                np.isnan(values), self.standardiser_.applied.mean, self.standardiser_.clipped(values)
            )
        return np.vstack([self.project(values[start : start + 256]) for start in range(0, len(values), 256)])

    def transform(self, table: pd.DataFrame) -> pd.DataFrame:
        """Return the eigengenes and components of any patients. It checks nothing: `reasons` does."""
        return pd.DataFrame(self.project(self.standardiser_.align(table)), table.index, self.names_)

    def reasons(self, name: str, table: pd.DataFrame) -> dict[int, str]:
        """Say, by position, why the layer of some new patients cannot be used."""
        reasons = {}
        gaps, present = np.isnan(self.standardiser_.align(table)), has_layer(table)
        for module, members in self.modules_.items():
            if len(members) == 1 and self.columns[members[0]] in table.columns:
                continue  # A gap in a layer of eigengenes is like any other gap.
            for k in np.flatnonzero((gaps[:, members].mean(axis=1) > 0.5) & present):
                absent = self.columns[members[gaps[k, members]]]
                reasons[int(k)] = (
                    f"Layer {name!r} lacks {len(absent)} of the {len(members)} genes of {module}: {some(absent)}. "
                    "Its eigengene cannot be computed; train a model on the genes that both cohorts have."
                )
        return reasons | self.standardiser_.reasons(name, table, self.kind)
