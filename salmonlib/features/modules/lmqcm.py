"""Co-expression modules and their eigengenes, as a scikit-learn transformer."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted, validate_data

from salmonlib.core.errors import InputError, some
from salmonlib.data.study import defaults
from salmonlib.features.modules.correlation import Weights
from salmonlib.features.modules.eigengenes import eigengene_loadings
from salmonlib.features.modules.quasi_cliques import grow_clusters, merge_clusters
from salmonlib.features.standardiser import centre_and_scale

_FLOATS = [np.float64, np.float32]


@dataclass(eq=False, repr=False)
class LmQCM(TransformerMixin, BaseEstimator):
    """Find groups of genes that move together (Zhang and Huang 2014), and summarise each by an eigengene.

    Parameters
    ----------
    gamma : float in (0, 1]
        The weakest seed, as a share of the heaviest edge. Lower finds more modules.
    beta : float in (0, 1]
        Two clusters merge if they share this much of the smaller one.
    min_size : int
        Smaller clusters are dropped before merging.
    correlation : {"spearman", "pearson"}
        What weighs the edge between two genes.
    lam, t : float
        A gene joins n members if its mean weight to them is ``1 - 1 / (2 lam (n + t))`` of their density.
    absolute : bool
        Let negative correlations count.
    normalise : bool
        Divide each weight by the square root of both its genes' summed weights.
    device : str
        ``cuda`` computes the correlations on a GPU.

    Attributes
    ----------
    modules_ : list of lists
        Column names (positions, for an array), largest module first. A gene can be in several.
    members_ : list of arrays
        The same, always as positions.
    means_, scales_, loadings_ : lists of arrays
        Per module, what projects a new patient: ``((x - mean) / scale) @ loadings``.

    Examples
    --------
    >>> lmqcm = sl.LmQCM(gamma=0.4, beta=0.6, min_size=4).fit(cohort.layers["mirna"])
    >>> largest = lmqcm.modules_[0]
    >>> eigengenes = lmqcm.transform(cohort.layers["mirna"])
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "gamma": [Interval(Real, 0, 1, closed="right")],
        "beta": [Interval(Real, 0, 1, closed="right")],
        "min_size": [Interval(Integral, 2, None, closed="left")],
        "correlation": [StrOptions({"spearman", "pearson"})],
        "lam": [Interval(Real, 1, None, closed="left")],
        "t": [Interval(Real, 0, None, closed="left")],
    }

    gamma: float = defaults.GAMMA
    beta: float = defaults.BETA
    min_size: int = defaults.MIN_SIZE
    correlation: str = defaults.CORRELATION
    lam: float = 1.0
    t: float = 1.0
    absolute: bool = False
    normalise: bool = False
    device: str = "cpu"

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the modules.

        Parameters
        ----------
        X : DataFrame or array of shape (patients, genes)
            Without missing values.
        y : ignored

        Returns
        -------
        self
        """
        values = self._values(X, reset=True, ensure_min_samples=3)
        self.members_ = self.find_members(values)
        self.genes_ = X.columns if isinstance(X, pd.DataFrame) else pd.RangeIndex(values.shape[1])
        self.modules_ = [self.genes_[members].tolist() for members in self.members_]
        self.means_, self.scales_, self.loadings_ = [], [], []
        for members in self.members_:
            genes = values[:, members].astype(float)
            mean, scale = centre_and_scale(genes, ddof=1)
            self.means_.append(mean)
            self.scales_.append(scale)
            self.loadings_.append(eigengene_loadings((genes - mean) / scale))
        return self

    def find_members(self, values: np.ndarray) -> list[np.ndarray]:
        """Return the positions of each module's genes, without fitting their eigengenes."""
        self._validate_params()
        weights = Weights(values, self.correlation, self.absolute, self.normalise, self.device)
        clusters = grow_clusters(weights, self.gamma, float(self.lam), float(self.t))
        return [np.array(module) for module in merge_clusters(clusters, self.beta, self.min_size)]

    def transform(self, X: Any) -> Any:
        """Compute any patients' eigengenes, by the loadings of the training patients.

        Parameters
        ----------
        X : DataFrame or array of shape (patients, genes)
            A table is matched by column name.

        Returns
        -------
        DataFrame or array of shape (patients, modules)
            A table for a table. Most of a module's genes rise with its eigengene.
        """
        check_is_fitted(self)
        if isinstance(X, pd.Series):
            X = X.to_frame().T
        if isinstance(X, pd.DataFrame) and not X.columns.equals(self.genes_):
            if len(absent := self.genes_.difference(X.columns)):
                raise InputError(
                    f"These patients lack genes that the modules were fitted on: {some(absent)}."
                )
            X = X[self.genes_]
        values = self._values(X, reset=False)
        eigengenes = np.zeros((len(values), len(self.members_)))
        for k, members in enumerate(self.members_):
            eigengenes[:, k] = (values[:, members] - self.means_[k]) / self.scales_[k] @ self.loadings_[k]
        if isinstance(X, pd.DataFrame):
            return pd.DataFrame(eigengenes, X.index, self.get_feature_names_out())
        return eigengenes

    def _values(self, X: Any, **options: Any) -> np.ndarray:
        # scikit-learn inspects a table column by column, which is slow for thousands of genes.
        table = isinstance(X, pd.DataFrame)
        return validate_data(self, X.to_numpy() if table else X, dtype=_FLOATS, **options)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the eigengenes.

        Parameters
        ----------
        input_features : ignored

        Returns
        -------
        array of str
            ``module_1``, ``module_2`` and so on, by size.
        """
        check_is_fitted(self)
        return np.array([f"module_{k + 1}" for k in range(len(self.members_))], dtype=object)
