"""The regression network of Malik et al., on plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.model_selection import KFold

from salmonlib.core.storable import Storable
from salmonlib.data.study import defaults
from salmonlib.features.standardiser import centre_and_scale
from salmonlib.models.solvers.levenberg import Linearised, levenberg_marquardt
from salmonlib.models.solvers.perceptron import Perceptron
from salmonlib.models.solvers.search import Range, bayesian_search, best
from salmonlib.stats.splits import Split

#: Inputs and responses to train on, then those to test on.
Fold = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]

PENALTIES = Range(0.05, 3.0, log=True)


@dataclass(eq=False, repr=False)
class NetworkRegressor(BaseEstimator, Storable):
    """A tanh perceptron with one output per drug, fitted by Levenberg-Marquardt.

    It minimises the sum of squared errors over the measured responses, divided by the number of
    outputs, plus ``penalty`` times the sum of squared weights. Inputs are standardised and divided
    by the root of their number, and outputs are centred, so one range of penalties suits any size.

    Parameters
    ----------
    hidden : sequence of int
        Units in each hidden layer.
    penalty : float, optional
        Unset, it is chosen by a Bayesian search.
    trials, inner_folds : int
        The values that the search tries, and the folds on which it judges each.
    steps : int
        Most Levenberg-Marquardt steps.
    seed : int
        The seed of the random start, the folds and the search.

    Attributes
    ----------
    penalty_ : float
    trials_ : DataFrame or None
        The search: trial, penalty and loss, which is the inner folds' mean squared error.
    losses_ : list of float
        The objective after each accepted step.

    Examples
    --------
    >>> x = np.linspace(-2, 2, 40)[:, None]
    >>> network = sl.NetworkRegressor(hidden=[3], penalty=0.05).fit(x, np.hstack([x, -x]))
    >>> network.predict([[1.0]]).round()
    array([[ 1., -1.]])
    """

    hidden: Sequence[int] = (11, 11)
    penalty: float | None = None
    trials: int = defaults.DRUG_TRIALS
    inner_folds: int = 3
    steps: int = 25
    seed: int = 0

    def fit(self, x: np.ndarray, y: np.ndarray) -> Self:
        """Fit the weights, after the search for a penalty if none was given.

        Parameters
        ----------
        x : array (lines, features)
        y : array (lines, drugs)
            Its NaNs are left out of the loss.

        Returns
        -------
        NetworkRegressor
            The network itself.
        """
        x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
        self.trials_, self.penalty_ = None, self.penalty
        if self.penalty_ is None:
            self.trials_ = self.search([(x[a], y[a], x[b], y[b]) for a, b in self.splits(len(x))])
            self.penalty_ = best(self.trials_)["penalty"]
        measured = ~np.isnan(y)
        self.centre_, scale = centre_and_scale(x)
        self.scale_ = scale * np.sqrt(x.shape[1])
        counts = measured.sum(axis=0)
        self.means_ = np.where(counts > 0, np.nansum(y, axis=0) / np.maximum(counts, 1), np.nan)
        inputs, targets = (x - self.centre_) / self.scale_, np.nan_to_num(y - self.means_)
        mask = np.asfortranarray(measured / np.sqrt(y.shape[1]))  # The order of the outputs.
        network = self.network_ = Perceptron([x.shape[1], *self.hidden, y.shape[1]])

        def linearise(weights: np.ndarray) -> Linearised:
            outputs, jvp, vjp = network.at(weights, inputs)
            return Linearised((outputs - targets) * mask, lambda v: jvp(v) * mask, lambda u: vjp(u * mask))

        # An output weight serves one drug, so it bears one drug's share of the penalty, as of the error.
        ridge = self.penalty_ * network.penalised()
        network.layers(ridge)[-1][0][:] /= y.shape[1]
        start = network.initial(self.seed)
        self.weights_, self.losses_ = levenberg_marquardt(
            linearise, start, ridge, self.steps, tolerance=1e-3, inner_steps=12, inner_tolerance=0.1
        )
        return self

    def predict(self, x: np.ndarray) -> np.ndarray:
        """Predict the responses of lines.

        Parameters
        ----------
        x : array (lines, features)

        Returns
        -------
        array (lines, drugs)
            A drug that was never measured in training gets NaN.
        """
        inputs = (np.asarray(x, dtype=float) - self.centre_) / self.scale_
        return self.network_.outputs(self.weights_, inputs) + self.means_

    def search(self, folds: Sequence[Fold]) -> pd.DataFrame:
        """Search for the penalty with the lowest mean squared error over these folds."""

        def loss(penalty: float) -> float:
            model = NetworkRegressor(**self.get_params() | {"penalty": penalty})
            errors = [model.fit(x, y).predict(x_test) - y_test for x, y, x_test, y_test in folds]
            return float(np.nanmean(np.vstack(errors) ** 2))

        return bayesian_search(loss, {"penalty": PENALTIES}, self.trials, self.seed)

    def splits(self, lines: int) -> list[Split]:
        """Return the inner folds of this many lines."""
        folds = KFold(min(self.inner_folds, lines), shuffle=True, random_state=self.seed)
        return list(folds.split(np.arange(lines)))
