"""Late integration: filter, impute and select within each layer, then put the choices side by side."""

from collections.abc import Mapping
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from salmonlib.core.errors import InputError, some
from salmonlib.core.matching import matched
from salmonlib.core.parallel import parallel_map
from salmonlib.core.storable import Storable
from salmonlib.features.filters import moments
from salmonlib.features.selection.nca import NCASelector
from salmonlib.features.selection.neighbours import group_means, impute, well_measured

#: A layer with fewer labelled samples than this gives no features.
FEWEST_SAMPLES = 4


class LayerSelection(Storable):
    """What was learned from one layer's training rows.

    Attributes
    ----------
    counts : dict
        ``features`` in the layer, those ``measured`` well enough, the ``candidates`` that entered NCA and
        those ``selected``; then the ``samples`` measured well enough and the values ``imputed`` in them.
    weights : Series
        NCA's weight of each candidate, best first.
    features : list of str
        The selected features, best first.
    alpha, skill : float
        NCA's penalty, and its held-out skill there, or NaN if it was not tuned.
    """

    def __init__(self, table: pd.DataFrame, y: np.ndarray, settings: "LateIntegration") -> None:
        # A whole layer stays in its own precision; only the candidates are copied as doubles.
        values = table.to_numpy(np.float32 if (table.dtypes == np.float32).all() else float)
        rows, columns = well_measured(values, settings.max_missing)
        labelled = ~pd.isna(y[rows]).reshape(rows.sum(), y[0].size).all(axis=1)
        self.counts = {"features": values.shape[1], "measured": int(columns.sum())}
        values = values if rows.all() else values[rows]
        spread = moments(values)[2] * (columns & (labelled.sum() >= FEWEST_SAMPLES))
        candidates = np.sort(np.argsort(-spread, kind="stable")[: settings.max_features])
        candidates = candidates[spread[candidates] > 1e-9]
        values = values[:, candidates].astype(float)
        filled = impute(values, values)
        order, weights, self.alpha, self.skill = np.zeros(0, int), np.zeros(0), np.nan, np.nan
        if len(candidates):
            nca = NCASelector(
                alpha=settings.alpha,
                target=settings.target,
                block_size=settings.block_size,
                random_state=settings.seed,
            )
            nca.fit(filled[labelled], y[rows][labelled])
            order, weights, self.alpha = nca.order_, nca.weights_, nca.alpha_
            if hasattr(nca, "tuning_"):
                self.skill = float(nca.tuning_["skill"][nca.tuning_["alpha"] == self.alpha][0])
        self.weights = pd.Series(weights[order], table.columns[candidates[order]], name="weight")
        chosen = order[: settings.n_features]
        self.features = list(self.weights.index[: len(chosen)])
        self.mean, self.scale = np.zeros((2, 0))
        if len(chosen):
            self.mean, self.scale = filled[:, chosen].mean(axis=0), filled[:, chosen].std(axis=0)
        # A saved model holds no patient's row, so gaps are filled from the nearest group's mean.
        self.donors, self.neighbours = group_means((filled[:, chosen] - self.mean) / self.scale), 1
        self.counts |= {"candidates": len(candidates), "selected": len(chosen), "samples": len(values)}
        self.counts["imputed"] = int(np.isnan(values).sum())

    def transform(self, table: pd.DataFrame) -> np.ndarray:
        """Return the selected features in training standard deviations, with gaps filled from neighbours."""
        values = table.reindex(columns=self.features).to_numpy(float)
        filled = impute((values - self.mean) / self.scale, self.donors, self.neighbours)
        filled[np.isnan(values).all(axis=1)] = 0
        return filled


class LateIntegration(BaseEstimator, Storable):
    """Select features in each layer by NCA, and concatenate them. Only the training rows have a say.

    In each layer, features and then samples with over ``max_missing`` of NaN are set aside. The
    ``max_features`` most variable features, chosen without the target, are imputed from nearest neighbours
    and weighed by `NCASelector`, and the best ``n_features`` are kept.

    Parameters
    ----------
    alpha : float, optional
        NCA's penalty. Unset, it is tuned for each layer within the training rows.
    max_features : int, optional
        None lets every feature enter NCA.
    target, block_size
        As in `NCASelector`.

    Attributes
    ----------
    layers_ : dict of LayerSelection
    """

    def __init__(
        self,
        n_features: int = 20,
        alpha: float | None = None,
        max_features: int | None = 1000,
        max_missing: float = 0.2,
        target: str = "auto",
        seed: int = 0,
        block_size: int = 1000,
    ) -> None:
        self.n_features = n_features
        self.alpha = alpha
        self.max_features = max_features
        self.max_missing = max_missing
        self.target = target
        self.seed = seed
        self.block_size = block_size

    def fit(self, layers: Mapping[str, pd.DataFrame], y: Any) -> Self:
        """Fit to tables (samples, features) with the same rows, and ``y`` (samples,) or (samples, targets).

        A sample whose targets are all NaN serves the filters and the imputation, and not NCA.
        """
        for name in ("n_features", "max_features"):
            if (value := getattr(self, name)) is not None and not (
                isinstance(value, int | np.integer) and value >= 1
            ):
                raise InputError(f"{name} cannot be {value!r}: give a whole number, 1 or more.")
        *tables, y = matched(**{f"layer {name}": table for name, table in layers.items()}, y=y)
        select = partial(LayerSelection, y=np.asarray(y), settings=self)
        self.layers_ = dict(zip(layers, parallel_map(select, tables), strict=True))
        return self

    def transform(self, layers: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
        """Return the selected features, standardised as in training, under columns (layer, feature).

        A sample that lacks a layer, which is a row of NaN, gets that layer's training means: zeros.
        """
        if absent := [name for name in self.layers_ if name not in layers]:
            raise InputError(f"The model needs the layers {some(absent)}; the data has {some(layers, 8)}.")
        parts = {
            name: pd.DataFrame(layer.transform(layers[name]), layers[name].index, layer.features)
            for name, layer in self.layers_.items()
        }
        return pd.concat(parts, axis=1, names=["layer", "feature"])

    def weights(self) -> pd.DataFrame:
        """Return each candidate's ``layer``, ``feature``, ``weight``, ``rank`` from 1 and ``selected``."""
        rows = [
            (name, feature, weight, rank, rank <= len(layer.features))
            for name, layer in self.layers_.items()
            for rank, (feature, weight) in enumerate(layer.weights.items(), 1)
        ]
        return pd.DataFrame(rows, columns=["layer", "feature", "weight", "rank", "selected"])
