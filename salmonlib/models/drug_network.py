"""The drug-response models of Malik et al.: NCA in each layer, then a network or a support vector machine."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.svm import SVR

from salmonlib.core.errors import InputError, suggest
from salmonlib.data.study import defaults
from salmonlib.features.selection.late_integration import LateIntegration
from salmonlib.models.drug_base import DrugModel, Layers
from salmonlib.models.solvers.regressor import NetworkRegressor
from salmonlib.models.solvers.search import best


class _Selecting(DrugModel):
    """A model of the features that NCA selects for all drugs together, at a penalty of one over the lines."""

    n_features: int
    max_features: int | None
    seed: int
    integration = "late"

    def _tables(self, layers: Layers) -> dict[str, pd.DataFrame]:
        """Return each layer's most variable features on their own scale, joined if integration is early."""
        tables = {}
        for name, each in self.scales_.items():
            top = np.sort(np.argsort(-each.scale, kind="stable")[: self.max_features])
            tables[name] = pd.DataFrame(
                layers[name][:, top] * each.scale[top], columns=each.columns[top].tolist()
            )
        if self.integration == "late":
            return tables
        return {"all": pd.concat([table.add_prefix(f"{name}: ") for name, table in tables.items()], axis=1)}

    def _select(self, tables: dict[str, pd.DataFrame], response: np.ndarray) -> LateIntegration:
        selection = LateIntegration(
            self.n_features * len(self.scales_) // len(tables),
            alpha=1 / len(response),
            max_features=None,
            max_missing=0.99,  # A line that lacks one layer of the joined ones has many gaps.
            target="continuous",
            seed=self.seed,
        )
        return selection.fit(tables, response)

    def _inputs(self, layers: Layers) -> np.ndarray:
        return self.selection_.transform(self._tables(layers)).to_numpy()

    def _fit(self, layers: Layers, response: np.ndarray) -> None:
        self.selection_ = self._select(self._tables(layers), response)


@dataclass(eq=False, repr=False)
class DrugNetwork(_Selecting):
    """The paper's model: NCA, then a tanh network with one output per drug, by Levenberg-Marquardt.

    Parameters
    ----------
    layers : list of str, optional
        Unset, every layer of the screen.
    n_features : int
        Features kept per layer.
    max_features : int, optional
        How many of a layer's most variable features enter NCA.
    integration : {"late", "early"}
        ``late`` selects in each layer and then joins. ``early`` joins, then selects as many in all.
    hidden : list of int
        Units in each hidden layer.
    penalty : float, optional
        Weight of the sum of squared weights. Unset, a Bayesian search chooses it.
    trials, inner_folds : int
        The penalties that the search tries, and its folds. It selects the features again in each fold,
        which would otherwise flatter a weak penalty.
    seed : int
        Seed of the search, its folds and the starting weights.

    Attributes
    ----------
    selection_ : LateIntegration
    regressor_ : NetworkRegressor
    trials_ : DataFrame or None
        The search: ``trial``, ``penalty``, and ``loss``, the inner folds' mean squared error.

    Examples
    --------
    >>> genes = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 8))).add_prefix("gene")
    >>> screen = sl.DrugScreen({"mrna": genes}, pd.DataFrame({"drug": -2 * genes["gene3"]}))
    >>> ln_ic50 = sl.DrugNetwork(n_features=2, penalty=0.3).fit(screen).predict(screen)
    """

    layers: Sequence[str] | None = None
    n_features: int = defaults.DRUG_FEATURES
    max_features: int | None = defaults.DRUG_CANDIDATES
    integration: Literal["late", "early"] = "late"
    hidden: Sequence[int] = (11, 11)
    penalty: float | None = None
    trials: int = defaults.DRUG_TRIALS
    inner_folds: int = 3
    seed: int = 0

    def _fit(self, layers: Layers, response: np.ndarray) -> None:
        if self.integration not in (ways := ("late", "early")):
            raise InputError(f"integration cannot be {self.integration!r}. {suggest(self.integration, ways)}")
        super()._fit(layers, response)
        regressor = NetworkRegressor(self.hidden, self.penalty, self.trials, self.inner_folds, seed=self.seed)
        self.trials_ = None
        if self.penalty is None:
            tables, folds = self._tables(layers), []
            for train, test in regressor.splits(len(response)):
                inner = self._select({k: table.iloc[train] for k, table in tables.items()}, response[train])
                x = inner.transform(tables).to_numpy()
                folds.append((x[train], response[train], x[test], response[test]))
            self.trials_ = regressor.search(folds)
            regressor.set_params(**best(self.trials_))
        self.regressor_ = regressor.fit(self._inputs(layers), response)

    def _predict(self, layers: Layers) -> np.ndarray:
        return self.regressor_.predict(self._inputs(layers))


@dataclass(eq=False, repr=False)
class DrugSVM(_Selecting):
    """The paper's rival: one support vector regression per drug, on NCA's features scaled to [0, 1].

    Parameters
    ----------
    layers, n_features, max_features, seed
        As in `DrugNetwork`.
    cost, gamma : float
        The cost of an error, and the Gaussian kernel's coefficient. The defaults are the paper's.

    Examples
    --------
    >>> genes = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 8))).add_prefix("gene")
    >>> screen = sl.DrugScreen({"mrna": genes}, pd.DataFrame({"drug": -2 * genes["gene3"]}))
    >>> ln_ic50 = sl.DrugSVM(n_features=2).fit(screen).predict(screen)
    """

    layers: Sequence[str] | None = None
    n_features: int = defaults.DRUG_FEATURES
    max_features: int | None = defaults.DRUG_CANDIDATES
    cost: float = 10.0
    gamma: float = 0.5
    seed: int = 0

    def _fit(self, layers: Layers, response: np.ndarray) -> None:
        super()._fit(layers, response)
        self.points_ = self._inputs(layers)
        kernel = self._kernel(self.points_)
        self.dual_, self.intercepts_ = np.zeros(response.shape), np.zeros(response.shape[1])
        for drug, values in enumerate(response.T):
            rows = np.flatnonzero(~np.isnan(values))
            svr = SVR(kernel="precomputed", C=self.cost).fit(kernel[np.ix_(rows, rows)], values[rows])
            self.dual_[rows[svr.support_], drug] = svr.dual_coef_[0]
            self.intercepts_[drug] = svr.intercept_[0]

    def _kernel(self, x: np.ndarray) -> np.ndarray:
        span = np.ptp(self.points_, axis=0)
        return np.exp(-self.gamma * cdist(x / span, self.points_ / span, "sqeuclidean"))

    def _predict(self, layers: Layers) -> np.ndarray:
        return self._kernel(self._inputs(layers)) @ self.dual_ + self.intercepts_
