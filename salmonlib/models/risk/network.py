"""The classification network of Malik et al., on plain arrays."""

from collections.abc import Sequence
from functools import partial
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from salmonlib.core.storable import Storable
from salmonlib.data.study import defaults
from salmonlib.models.solvers.perceptron import Perceptron
from salmonlib.models.solvers.perceptron_kernels import class_objective
from salmonlib.models.solvers.scg import scaled_conjugate_gradient


def oversample(x: np.ndarray, label: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Append synthetic rows of the rarer class until the classes are equal (SMOTE; Chawla et al. 2002).

    Each lies on the line between a row of that class and one of its five nearest in the class.
    """
    from imblearn.over_sampling import SMOTE

    rarer = int(min(label.sum(), (~label).sum()))
    if rarer < 2:
        return x, label
    return SMOTE(k_neighbors=min(5, rarer - 1), random_state=seed).fit_resample(x, label)


class ClassNetwork(BaseEstimator, Storable):
    """A tanh perceptron whose output is added to given log-odds, fitted by scaled conjugate gradient.

    It minimises the summed cross-entropy plus ``penalty / 2`` times the squared distance of the weights from
    their anchor. The anchor is zero for the first layer, so a large penalty silences the inputs. For the later
    layers it is their random start: shrinking every layer to zero would switch the network off all at once,
    and leave nothing between ignoring the inputs and overfitting them.

    Parameters
    ----------
    hidden : sequence of int
        Units in each hidden layer.
    penalty : float
        The strength of the pull to the anchor.
    smote : bool
        Whether to balance the classes with synthetic rows. The outputs are then not probabilities.
    steps : int
        Most steps of the optimiser.
    seed : int
        The seed of the random start and of the synthetic rows.

    Attributes
    ----------
    cut_ : float
        The positive class's share of the training weight. An output above it calls a row positive.
    losses_ : list of float
        The objective per row after each accepted step.

    Examples
    --------
    >>> x = np.linspace(-2, 2, 40)[:, None]
    >>> network = sl.ClassNetwork(hidden=[3], penalty=0.1).fit(x, x[:, 0] > 0)
    >>> (network.log_odds(np.array([[-1.0], [1.0]])) > 0).tolist()
    [False, True]
    """

    def __init__(
        self,
        hidden: Sequence[int] = defaults.CLASS_HIDDEN,
        penalty: float = 0.0,
        smote: bool = False,
        steps: int = 60,
        seed: int = 0,
    ) -> None:
        self.hidden = hidden
        self.penalty = penalty
        self.smote = smote
        self.steps = steps
        self.seed = seed

    def fit(
        self,
        x: np.ndarray,
        label: np.ndarray,
        weight: np.ndarray | float = 1.0,
        offset: np.ndarray | float = 0.0,
    ) -> Self:
        """Fit the weights.

        Parameters
        ----------
        x : array (rows, inputs)
            Standardised.
        label : array of bool (rows,)
        weight, offset : array (rows,) or float
            Each row's weight in the loss, and the log-odds to which the network adds.

        Returns
        -------
        ClassNetwork
            The network itself.
        """
        weights, offsets = np.broadcast_to(weight, len(x)), np.broadcast_to(offset, len(x))
        if self.smote:
            joined, label = oversample(np.c_[x, offsets], label, self.seed)
            # A synthetic row weighs what a real one of its class does, and then both classes weigh the same.
            rarer = label[: len(x)] == label[-1]
            weights = np.r_[weights, np.full(len(joined) - len(x), weights[rarer].mean())]
            weights = weights / np.bincount(label, weights)[label.astype(int)]
            x, offsets = joined[:, :-1], joined[:, -1]
        weights = weights / weights.sum()
        network = self.network_ = Perceptron([x.shape[1], *self.hidden, 1])
        start = network.initial(self.seed)
        anchor = start.copy()
        network.layers(anchor)[0][0][:] = 0  # The first layer's weights are pulled to zero,
        network.layers(start)[0][0][:] /= 10  # and start near it.
        ridge = network.penalised() * self.penalty / len(x)
        rows = network.table(x), np.array(label, bool), weights, np.array(offsets, float)
        objective = partial(class_objective, np.array(network.sizes), *rows, ridge, anchor)
        self.weights_, self.losses_ = scaled_conjugate_gradient(objective, start, self.steps, 3e-4)
        self.cut_ = float(weights @ label)
        return self

    def log_odds(self, x: np.ndarray, offset: np.ndarray | float = 0.0) -> np.ndarray:
        """Return each row's log-odds of the positive class.

        Parameters
        ----------
        x, offset : array
            As in `fit`.

        Returns
        -------
        array (rows,)
        """
        return self.network_.outputs(self.weights_, x)[:, 0] + offset
