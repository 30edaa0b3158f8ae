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
from salmonlib.data.frames import has_layer
from salmonlib.data.study import defaults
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

    def __init__(self, table: pd.DataFrame, y: np.ndarray, settings: LateIntegration) -> None:
        # A whole layer stays in its own precision; only the candidates are copied as doubles.
        values = table.to_numpy(np.float32 if (table.dtypes == np.float32).all() else float)
        rows, columns = well_measured(values, settings.max_missing)
        if not rows.all():
            values, y = values[rows], y[rows]
        labelled = ~pd.DataFrame(y).isna().all(axis=1).to_numpy()
        usable = columns & (labelled.sum() >= FEWEST_SAMPLES)
        candidates = _most_variable(values, usable, settings.max_features)
        values = values[:, candidates].astype(float)
        self.counts = {
            "features": table.shape[1],
            "measured": int(columns.sum()),
            "candidates": len(candidates),
            "selected": len(candidates[: settings.n_features]),
            "samples": len(values),
            "imputed": int(np.isnan(values).sum()),
        }

        filled = impute(values, values)
        order, weights = self._weigh(filled[labelled], y[labelled], settings)
        self.weights = pd.Series(weights[order], table.columns[candidates[order]], name="weight")
        self.features = list(self.weights.index[: settings.n_features])
        chosen = filled[:, order[: settings.n_features]]
        self.mean, self.scale = np.zeros((2, 0))
        if self.features:
            self.mean, self.scale = chosen.mean(axis=0), chosen.std(axis=0)
        # A saved model holds no patient's row, so gaps are filled from the nearest group's mean.
        self.donors, self.neighbours = group_means((chosen - self.mean) / self.scale), 1

    def _weigh(
        self, x: np.ndarray, y: np.ndarray, settings: LateIntegration
    ) -> tuple[np.ndarray, np.ndarray]:
        """Run NCA, note its penalty and skill, and return the columns' order and their weights."""
        self.alpha, self.skill = np.nan, np.nan
        if not x.shape[1]:
            return np.zeros(0, int), np.zeros(0)
        nca = NCASelector(
            alpha=settings.alpha,
            target=settings.target,
            block_size=settings.block_size,
            random_state=settings.seed,
        ).fit(x, y)
        self.alpha = nca.alpha_
        if hasattr(nca, "tuning_"):
            self.skill = float(nca.tuning_["skill"][nca.tuning_["alpha"] == self.alpha][0])
        return nca.order_, nca.weights_

    def choices(self) -> list[str]:
        """Return the features that NCA really chose: none of weight zero, nor of a layer that is kept whole."""
        if len(self.features) == len(self.weights):
            return []
        return [feature for feature in self.features if self.weights[feature] > 0]

    def transform(self, table: pd.DataFrame) -> np.ndarray:
        """Return the selected features in training standard deviations, with gaps filled from neighbours."""
        values = table.reindex(columns=self.features).to_numpy(float)
        filled = impute((values - self.mean) / self.scale, self.donors, self.neighbours)
        filled[~has_layer(values)] = 0
        return filled


def _most_variable(values: np.ndarray, usable: np.ndarray, most: int | None) -> np.ndarray:
    """Return the positions of the usable columns that vary most, in their own order. None is constant."""
    spread = np.where(usable, moments(values)[2], 0)
    columns = np.sort(np.argsort(-spread, kind="stable")[:most])
    return columns[spread[columns] > 1e-9]


class LateIntegration(BaseEstimator, Storable):
    """Select features in each layer by NCA, and concatenate them. Only the training rows have a say.

    In each layer, features and then samples with over ``max_missing`` of NaN are set aside. The
    ``max_features`` most variable features, chosen without the target, are imputed from nearest neighbours
    and weighed by `NCASelector`, and the best ``n_features`` are kept.

    Parameters
    ----------
    n_features : int
        Features to keep in each layer.
    alpha : float, optional
        NCA's penalty. Unset, it is tuned for each layer within the training rows.
    max_features : int or None
        How many features of a layer enter NCA; None for all.
    max_missing : float
        The share of gaps that a feature or a sample may have.
    target, seed, block_size
        As in `NCASelector`.

    Attributes
    ----------
    layers_ : dict of LayerSelection

    Examples
    --------
    >>> layers = {"mirna": cohort.layers["mirna"]}
    >>> selection = sl.LateIntegration(n_features=5, max_features=50).fit(layers, cohort.clinical["age"])
    >>> selection.transform(layers).shape
    (767, 5)
    """

    def __init__(
        self,
        n_features: int = defaults.NCA_FEATURES,
        alpha: float | None = None,
        max_features: int | None = defaults.NCA_CANDIDATES,
        max_missing: float = defaults.MAX_MISSING,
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
        """Select in each layer.

        Parameters
        ----------
        layers : dict of DataFrame
            Each of shape (samples, features), with the same samples.
        y : array, Series or DataFrame of shape (samples,) or (samples, targets)
            A sample whose targets are all NaN serves the filters and the imputation, and not NCA.

        Returns
        -------
        LateIntegration
            The selection itself.
        """
        for name in ("n_features", "max_features"):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, int | np.integer) and value >= 1):
                raise InputError(f"{name} cannot be {value!r}: give a whole number, 1 or more.")
        *tables, y = matched(**{f"layer {name}": table for name, table in layers.items()}, y=y)
        select = partial(LayerSelection, y=np.asarray(y), settings=self)
        self.layers_ = dict(zip(layers, parallel_map(select, tables), strict=True))
        return self

    def transform(self, layers: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
        """Put the selected features side by side, standardised as in training.

        Parameters
        ----------
        layers : dict of DataFrame
            A sample that lacks a layer, which is a row of NaN, gets that layer's training means: zeros.

        Returns
        -------
        DataFrame of shape (samples, selected features)
            Its columns are (layer, feature).
        """
        if absent := [name for name in self.layers_ if name not in layers]:
            raise InputError(f"The model needs the layers {some(absent)}; the data has {some(layers, 8)}.")
        parts = {
            name: pd.DataFrame(layer.transform(layers[name]), layers[name].index, layer.features)
            for name, layer in self.layers_.items()
        }
        return pd.concat(parts, axis=1, names=["layer", "feature"])

    def weights(self) -> pd.DataFrame:
        """List NCA's weights.

        Returns
        -------
        DataFrame
            Each candidate's ``layer``, ``feature``, ``weight``, ``rank`` from 1, and whether it is ``selected``.
        """
        rows = [
            (name, feature, weight, rank, rank <= len(layer.features))
            for name, layer in self.layers_.items()
            for rank, (feature, weight) in enumerate(layer.weights.items(), 1)
        ]
        return pd.DataFrame(rows, columns=["layer", "feature", "weight", "rank", "selected"])

    def counts(self) -> pd.DataFrame:
        """Count what passed each step.

        Returns
        -------
        DataFrame
            By layer: its ``features``, those ``well measured``, the ``candidates`` and those ``selected``; then
            the ``samples`` that took part, and the ``values imputed`` in them.
        """
        table = pd.DataFrame.from_dict({name: layer.counts for name, layer in self.layers_.items()}, "index")
        return table.rename(columns={"measured": "well measured", "imputed": "values imputed"}).rename_axis(
            "layer"
        )

    def tuning(self) -> pd.DataFrame:
        """Show how each layer's penalty came out.

        Returns
        -------
        DataFrame
            By layer: NCA's ``alpha``, its held-out ``skill`` (NaN unless tuned), and the ``weights above zero``.
        """
        rows = [
            (name, each.alpha, each.skill, (each.weights > 0).sum()) for name, each in self.layers_.items()
        ]
        return pd.DataFrame(rows, columns=["layer", "alpha", "skill", "weights above zero"]).set_index(
            "layer"
        )
