"""What every drug-response model shares, and the plainest of them."""

from collections.abc import Sequence
from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from salmonlib.core.cache import Cache
from salmonlib.core.errors import InputError, some, suggest
from salmonlib.core.parallel import parallel_map
from salmonlib.data.screen import DrugScreen
from salmonlib.features.standardiser import Standardiser
from salmonlib.models.estimator import Model
from salmonlib.stats.splits import Split

Layers = dict[str, np.ndarray]

MIN_LINES = 4


class DrugModel(Model):
    """Predicts every drug's ln IC50 from a line's layers. A subclass gives ``_fit`` and ``_predict``.

    Both take each layer's z-scores (lines, features), with NaN for what is missing.
    """

    layers: Sequence[str] | None = None

    def fit(self, screen: DrugScreen) -> Self:
        """Learn from the measured responses.

        Parameters
        ----------
        screen : DrugScreen
            The training lines. Those that have no response or no layer are ignored.

        Returns
        -------
        self
        """
        return self._fit_or_recall(screen, None)

    def _fit_all(self, screen: DrugScreen, cache: Cache | None = None) -> Self:
        names = self._layer_names(screen)
        usable = screen.response.notna().any(axis=1).to_numpy()
        if names:
            usable = usable & screen.profiled(names)
        if usable.sum() < MIN_LINES:
            raise InputError(
                f"Only {usable.sum()} lines have both a response and a layer; a model needs {MIN_LINES}."
            )
        screen = screen if usable.all() else screen.subset(screen.lines[usable])
        scales = {name: Standardiser.of_lines(screen.layers[name]) for name in names}
        self.scales_ = {name: each for name, each in scales.items() if len(each.columns)}
        if names and not self.scales_:
            raise InputError(f"No feature of {some(names)} varies between the training lines.")
        self.drugs_ = screen.drugs.to_list()
        self.measured_ = screen.drugs[screen.response.count() > 0].to_list()
        layers, response = self._standardised(screen), screen.response[self.measured_].to_numpy()
        del screen  # A fold's copy of the layers is large, and several folds run at once.
        self._fit(layers, response)
        return self

    def predict(self, screen: DrugScreen) -> pd.DataFrame:
        """Predict every drug's response.

        Parameters
        ----------
        screen : DrugScreen
            New lines, which need no responses. A line may lack some of the model's layers, but not all.

        Returns
        -------
        DataFrame of shape (lines, drugs)
            ln IC50: lower is more sensitive. A drug that was never measured in training gets NaN.
        """
        self._require_fit()
        layers = self._standardised(screen)
        if not (known := self.can_predict(screen)).all():
            raise InputError(
                f"The lines {some(screen.lines[~known])} have none of the model's layers: "
                f"{some(layers, 6)}. Give them one under that name, or leave them out."
            )
        predicted = np.broadcast_to(self._predict(layers), (len(screen), len(self.measured_)))
        table = pd.DataFrame(predicted, screen.lines, self.measured_, dtype=float, copy=True)
        return table.reindex(columns=pd.Index(self.drugs_, name="drug"))

    def can_predict(self, screen: DrugScreen) -> np.ndarray:
        """Tell which lines have one of the layers that the model reads.

        Parameters
        ----------
        screen : DrugScreen

        Returns
        -------
        array of bool, of shape (lines,)
        """
        return screen.profiled(self.scales_) if self.scales_ else np.ones(len(screen), bool)

    def _fit_folds(
        self, screen: DrugScreen, splits: Sequence[Split], cache: Cache | None
    ) -> list[pd.DataFrame]:
        """Return the predictions for each split's test lines. The models are too large to keep."""
        return parallel_map(partial(self._held_out, screen), splits)

    def _held_out(self, screen: DrugScreen, split: Split) -> pd.DataFrame:
        training, test = screen.lines[split[0]], screen.subset(screen.lines[split[1]])
        # A line that lacks every layer that the model reads is given the training lines' means.
        predicted = DrugMean()._fit_all(screen.subset(training)).predict(test)
        fitted = self.unfitted()._fit_all(screen.subset(training))
        if len(known := test.lines[fitted.can_predict(test)]):
            predicted.loc[known] = fitted.predict(test.subset(known))
        return predicted

    def _layer_names(self, screen: DrugScreen) -> list[str]:
        names = [self.layers] if isinstance(self.layers, str) else list(self.layers or screen.layers)
        for name in names:
            if name not in screen.layers:
                raise InputError(f"The screen has no layer {name!r}. {suggest(name, screen.layers)}")
        return names

    def _standardised(self, screen: DrugScreen) -> Layers:
        absent = pd.DataFrame(index=screen.lines)
        return {
            name: each.line_z_scores(name, screen.layers.get(name, absent))
            for name, each in self.scales_.items()
        }

    def _fit(self, layers: Layers, response: np.ndarray) -> None:
        raise NotImplementedError

    def _predict(self, layers: Layers) -> np.ndarray:
        raise NotImplementedError


class DrugMean(DrugModel):
    """The baseline: each drug's mean over the training lines, whatever the line. It has no parameters.

    Examples
    --------
    >>> screen = sl.DrugScreen({"mrna": pd.DataFrame({"ESR1": range(4)})}, pd.DataFrame({"drug": [1, 2, 3, 6]}))
    >>> sl.DrugMean().fit(screen).predict(screen)["drug"].tolist()
    [3.0, 3.0, 3.0, 3.0]
    """

    def _layer_names(self, screen: DrugScreen) -> list[str]:
        return []

    def _fit(self, layers: Layers, response: np.ndarray) -> None:
        self.means_ = np.nanmean(response, axis=0)

    def _predict(self, layers: Layers) -> np.ndarray:
        return self.means_


def filled(z: np.ndarray) -> np.ndarray:
    """Put the training mean, which is zero, in place of each missing z-score."""
    return np.where(np.isnan(z), 0, z)
