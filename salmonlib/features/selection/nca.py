"""Feature selection by neighbourhood component analysis (Yang, Wang and Zuo, 2012)."""

import math
from functools import partial
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_array, check_consistent_length
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted, validate_data

from salmonlib.core.errors import InputError
from salmonlib.core.matching import matched
from salmonlib.core.parallel import parallel_map
from salmonlib.core.storable import Storable
from salmonlib.data.study import defaults
from salmonlib.features.selection.nca_kernels import neighbour_probabilities, pair_distances
from salmonlib.features.selection.nca_objective import (
    Block,
    find_weights,
    weight_path,
)

#: The penalties that are tried, each divided by the number of samples.
PENALTIES = (0.25, 0.5, 1.0, 2.0, 4.0)
#: A fit that only compares penalties stops when a step gains less. The loss's own noise is a thousand times this.
_TUNING_TOLERANCE = 1e-5


class NCASelector(SelectorMixin, BaseEstimator, Storable):
    """Weigh each feature by how much it helps a sample's neighbours to predict its target.

    Features are scaled to [0, 1]. The distance between two samples is ``sum(w**2 * abs(x - x'))``, and a
    sample picks a neighbour with probability proportional to ``exp(-distance)``. The weights ``w`` minimise
    the mean loss between a sample and its pick, plus ``alpha * sum(w**2)``.

    Parameters
    ----------
    n_features : int or None
        How many features to keep. None keeps those with a weight above zero, and at least one.
    alpha : float or None
        The penalty; about ``1 / samples`` is usual. None tunes it by cross-validation within the data given.
    target : {"auto", "classes", "continuous"}
        ``auto`` takes one column of text or whole numbers for classes, unless most values are distinct.
        The loss is 1 between different classes. For continuous targets it is the mean absolute difference
        over the standardised targets that both samples have; NaN marks one that is missing.
    cv : int
        Folds for tuning ``alpha``.
    block_size : int
        More samples than this are dealt at random into blocks, and pick neighbours within their own, so
        that time and memory grow in proportion to the samples and not with their square.
    max_iter : int
        Most iterations of L-BFGS. With five blocks or more, Adam takes its place, and this bounds its passes.
    random_state : int
        Seed of the folds and the blocks.

    Attributes
    ----------
    weights_ : ndarray of shape (features,)
        Zero or above; higher means more useful.
    order_ : ndarray of shape (features,)
        Column positions, best first. Among weights of zero, the one that would lower the loss most is first.
    alpha_ : float
        The penalty used.
    tuning_ : dict of ndarray
        If ``alpha`` was tuned: each ``alpha`` tried, the mean number of weights ``alive``, and the held-out
        ``skill``, which is 0 for neighbours picked at random and 1 for perfect ones.

    Examples
    --------
    Neither of the two features that decide this class says anything alone.

    >>> x = np.random.default_rng(0).normal(size=(300, 50))
    >>> selector = sl.NCASelector(n_features=2).fit(x, x[:, 3] * x[:, 8] > 0)
    >>> selector.get_support(indices=True).tolist()
    [3, 8]
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "n_features": [Interval(Integral, 1, None, closed="left"), None],
        "alpha": [Interval(Real, 0, None, closed="left"), None],
        "target": [StrOptions({"auto", "classes", "continuous"})],
        "cv": [Interval(Integral, 2, None, closed="left")],
        "block_size": [Interval(Integral, 10, None, closed="left")],
        "max_iter": [Interval(Integral, 1, None, closed="left")],
        "random_state": [Interval(Integral, 0, None, closed="left"), None],
    }

    def __init__(
        self,
        n_features: int | None = defaults.NCA_FEATURES,
        alpha: float | None = None,
        *,
        target: str = "auto",
        cv: int = 3,
        block_size: int = 1000,
        max_iter: int = 200,
        random_state: int | None = 0,
    ) -> None:
        self.n_features = n_features
        self.alpha = alpha
        self.target = target
        self.cv = cv
        self.block_size = block_size
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> NCASelector:
        """Learn the weights.

        Parameters
        ----------
        X : array or DataFrame of shape (samples, features)
            Without missing values.
        y : array, Series or DataFrame of shape (samples,) or (samples, targets)
            It is matched with ``X`` by its index, if both have one.

        Returns
        -------
        NCASelector
            The selector itself.
        """
        self._validate_params()
        if y is None:
            raise InputError("NCASelector requires y to be passed, but the target y is None.")
        X, y = matched(X=X, y=y)
        x = validate_data(self, X, dtype=[np.float64, np.float32], ensure_min_samples=2)
        targets = _targets(y, self.target)
        check_consistent_length(x, targets)
        known = np.flatnonzero(~np.isnan(targets).reshape(len(x), -1).all(axis=1))
        if len(known) < 2:
            raise InputError("NCA needs at least two samples with a target that is not missing.")
        # Dealing shuffled samples in the order of their class stratifies both the blocks and the folds.
        rows = np.random.default_rng(self.random_state).permutation(known)
        if targets.ndim == 1:
            rows = rows[np.argsort(targets[rows], kind="stable")]
        x, targets = _unit_range(x[rows]), targets[rows]
        count = math.ceil(len(x) / self.block_size)
        blocks = [(x[k::count].copy(), pair_losses(targets[k::count])) for k in range(count)]
        self.alpha_ = self._tune(blocks) if self.alpha is None else float(self.alpha)
        self.weights_, slope, self.n_iter_ = find_weights(blocks, self.alpha_, self.max_iter)
        constant = ~x.any(axis=0)
        self.order_ = np.lexsort((slope, constant, -self.weights_))
        return self

    def _tune(self, blocks: list[Block]) -> float:
        samples = min(len(x) for x, _ in blocks)
        alphas = np.array(PENALTIES) / sum(len(x) for x, _ in blocks)
        if samples < 2 * self.cv:
            return float(np.median(alphas))
        held_out = partial(_held_out, blocks, alphas, self.cv, self.max_iter)
        error, chance, alive = np.mean(parallel_map(held_out, range(self.cv)), axis=0).T
        skill = 1 - error / np.maximum(chance, 1e-12)
        self.tuning_ = {"alpha": alphas, "alive": alive, "skill": skill}
        # A penalty that leaves nothing selects nothing, so it is no candidate.
        return float(alphas[np.where(alive >= 1, skill, -np.inf).argmax()])

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        mask = np.zeros(len(self.weights_), bool)
        mask[self.order_[: self.n_features or max(1, np.count_nonzero(self.weights_))]] = True
        return mask

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.target_tags.multi_output = True
        return tags


def pair_losses(targets: np.ndarray) -> np.ndarray:
    """Return the loss of predicting each sample by each other one.

    ``targets`` is a vector of class codes, or a matrix of continuous targets with NaN for a missing one.
    Continuous losses are scaled to the spread that two equal classes have, so one ``alpha`` suits both.
    """
    if targets.ndim == 1:
        return (targets[:, None] != targets).astype(np.float32)
    seen = ~np.isnan(targets)
    masked = np.ma.masked_array(targets, ~seen)
    values = ((masked - masked.mean(axis=0)) / masked.std(axis=0)).filled(0)
    # With zeros for the gaps, a target that only one of a pair has adds its own size, which is taken off.
    one_sided = np.abs(values) @ ~seen.T
    shared = seen.astype(float) @ seen.T
    losses = (cdist(values, values, "cityblock") - one_sided - one_sided.T) / np.maximum(shared, 1)
    comparable = (shared > 0) & ~np.eye(len(seen), dtype=bool)
    if not comparable.any():
        return np.zeros(losses.shape, np.float32)
    losses[shared == 0] = losses[comparable].mean()
    return (losses / (2 * losses[comparable].std() or 1)).astype(np.float32)


def _targets(y: Any, kind: str) -> np.ndarray:
    """Return class codes as a vector, or continuous targets as a matrix."""
    y = check_array(y, ensure_2d=False, dtype=None, ensure_all_finite="allow-nan", input_name="y")
    y = y.reshape(len(y), -1)
    if kind == "auto":
        numeric = y.dtype.kind in "fiu"
        whole = numeric and bool((y == y.round()).all()) and len(np.unique(y)) <= max(2, len(y) // 5)
        kind = "classes" if y.shape[1] == 1 and (whole or not numeric) else "continuous"
    if kind == "continuous":
        return y.astype(float)
    if y.shape[1] > 1 or (y != y).any():
        raise InputError("Classes must be one column with no missing value: leave out unlabelled samples.")
    return np.unique(y[:, 0], return_inverse=True)[1]


def _unit_range(x: np.ndarray) -> np.ndarray:
    x -= x.min(axis=0)
    spread = x.max(axis=0)
    x /= np.where(spread > 0, spread, 1)
    return x.astype(np.float32, copy=False)


def _held_out(blocks: list[Block], alphas: np.ndarray, folds: int, max_iter: int, fold: int) -> np.ndarray:
    """Fit without one fold. By penalty, return its error, the error by chance, and the weights alive."""
    kept = [np.arange(len(x)) % folds != fold for x, _ in blocks]
    training = [(x[k], losses[np.ix_(k, k)]) for (x, losses), k in zip(blocks, kept, strict=True)]
    # The penalty that suits a sample size falls as one over that size.
    path = weight_path(training, alphas * folds / (folds - 1), max_iter, _TUNING_TOLERANCE)
    losses = [
        (every[np.ix_(~k, k)], among)
        for (_, every), (_, among), k in zip(blocks, training, kept, strict=True)
    ]
    chance = sum(_energy_score(np.full((1, len(among)), 1 / len(among)), own, among) for own, among in losses)
    results = []
    for weights, _ in path:
        alive, error = np.flatnonzero(weights), 0.0
        for (x, _), k, (own, among) in zip(blocks, kept, losses, strict=True):
            distances = pair_distances(x.take(alive, axis=1), 0, np.square(weights[alive], dtype=x.dtype))
            error += _energy_score(neighbour_probabilities(distances[np.ix_(~k, k)]), own, among)
        results.append((error, chance, len(alive)))
    return np.array(results)


def _energy_score(picks: np.ndarray, losses: np.ndarray, among_neighbours: np.ndarray) -> float:
    """Unlike the loss itself, this gives no reward for overconfidence."""
    return (picks * (losses - picks @ among_neighbours / 2)).sum(dtype=float)
