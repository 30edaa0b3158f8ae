"""Whether the omics know anything of the outcome that the covariates do not (Goeman et al. 2005)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError
from salmonlib.data.cohort import Cohort, check_cohort
from salmonlib.data.frames import has_layer
from salmonlib.data.study import defaults
from salmonlib.evaluation.adjusting import covariate_matrix
from salmonlib.features.clipping import Clipping
from salmonlib.features.filters import KEPT, feature_status
from salmonlib.models.base import chosen_names
from salmonlib.models.clinical import NEARLY_FREE
from salmonlib.models.cox import expected_events, fit_cox
from salmonlib.stats.difference import holm

#: How many draws of the signs are worked on at once.
_BLOCK = 500


@dataclass(frozen=True, repr=False)
class AddedValue:
    """What `added_value` found.

    Attributes
    ----------
    p : float
        Of the test of all the layers together. A small one says that they know something new.
    layers : DataFrame
        By layer: the ``features`` tested, the ``patients`` who have it, its own ``p``, and ``p_holm``, which is
        adjusted for the number of layers. A layer with no usable feature has neither.

    Examples
    --------
    >>> sl.added_value(cohort, layers=["mirna"]).layers.columns.tolist()
    ['features', 'patients', 'p', 'p_holm']
    """

    p: float
    layers: pd.DataFrame

    def __repr__(self) -> str:
        return f"All layers together: p = {self.p:.2g}\n{self.layers.round(4)}"

    def _repr_html_(self) -> str:
        table = self.layers.reset_index().to_html(
            index=False, border=0, float_format="{:.2g}".format, na_rep=""
        )
        return f'<p>All layers together: p = {self.p:.2g}</p><div class="tex2jax_ignore mathjax_ignore">{table}</div>'


def added_value(
    cohort: Cohort, layers: Sequence[str] | None = None, *, flips: int = defaults.FLIPS, seed: int = 0
) -> AddedValue:
    """Test whether the omics know anything of the outcome that the covariates do not.

    The clinical model leaves each patient a residual: their event, less the events that it expected of them.
    The test asks whether patients with similar profiles have similar residuals, over all features at once. It
    needs no folds, and has far more power than a difference in concordance. It does not say how much is gained.

    Parameters
    ----------
    cohort : Cohort
        With outcomes. Its features are filtered and clipped as a model's are by default.
    layers : list of str, optional
        By default all. In the joint test each counts alike, whatever its number of features.
    flips, seed : int
        How often the residuals' signs are flipped at random to find what chance gives, and the seed. No p-value
        is below 1 / (flips + 1).

    Returns
    -------
    AddedValue

    Examples
    --------
    >>> found = sl.added_value(cohort)
    >>> bool(found.layers.loc["mrna", "p"] < 0.05)
    True
    """
    check_cohort(cohort)
    time, event = cohort.outcome()
    names = chosen_names("layer", True if layers is None else layers, list(cohort.layers))
    if flips < 1:
        raise InputError(f"`flips` must be at least 1, not {flips}.")
    if event.sum() < 2:
        raise InputError(f"The test needs at least two {cohort.endpoint.events}, and has {event.sum()}.")
    features = {name: _standardised(cohort, name) for name in names}
    tested = {name: z for name, z in features.items() if z.size}
    if not tested:
        raise InputError("No layer has a feature that varies, so there is nothing to test.")

    covariates = covariate_matrix(cohort)
    expected = expected_events(covariates @ fit_cox(covariates, time, event, NEARLY_FREE), time, event)
    statistics = _statistics(list(tested.values()), covariates, event - expected, expected, flips, seed)
    spread = statistics.std(axis=1, keepdims=True)
    together = (statistics / np.where(spread > 0, spread, 1)).sum(axis=0)

    p = pd.Series(list(map(_share_as_large, statistics)), list(tested))
    table = pd.DataFrame({"features": {name: z.shape[1] for name, z in features.items()}})
    table = table.assign(patients=cohort.coverage().sum(), p=p, p_holm=pd.Series(holm(p), p.index))
    return AddedValue(_share_as_large(together), table.rename_axis("layer"))


def _standardised(cohort: Cohort, name: str) -> np.ndarray:
    """Return a layer's kept features, clipped and standardised, with zero for a gap."""
    values = cohort.layers[name].to_numpy()
    present = has_layer(values)
    filters = defaults.MAX_MISSING, defaults.MEAN_FILTER, defaults.VARIANCE_FILTER
    values = values[
        :, feature_status(values[present], cohort.kinds[name], name in cohort.filtered, *filters)[0] == KEPT
    ]
    if not values.size:
        return values
    limits = Clipping.of(values[present], defaults.CLIP)
    return np.nan_to_num((np.clip(values, limits.low, limits.high) - limits.mean) / limits.scale)


def _statistics(
    layers: list[np.ndarray],
    covariates: np.ndarray,
    residuals: np.ndarray,
    expected: np.ndarray,
    flips: int,
    seed: int,
) -> np.ndarray:
    """Return the statistic, of shape (layers, draws), for the residuals as they are and then with flipped signs.

    The residuals are unrelated to the covariates, and flipped ones are made so again. That shortens them, which
    would make the real ones stand out among thousands of features. So the statistic, the squared length of the
    features' products with the residuals, is divided by what it would be if no two patients were alike.
    """
    x = np.c_[np.ones(len(residuals)), covariates]
    # The regression on the covariates, in which a patient weighs as much as their residual varies.
    regression = np.linalg.pinv(x.T * expected @ x) @ x.T
    # What the covariates leave of a patient's profile, allowing for that patient's own pull on the fit.
    inverse = np.linalg.pinv(x)
    left = np.maximum(1 - np.einsum("ij,ji->i", x, inverse), 1e-6)
    kernels, own = [], []
    for z in layers:
        unexplained = z - x @ (inverse @ z)
        own.append(np.einsum("ij,ij->i", unexplained, unexplained) / left)
        kernels.append(_narrowed(unexplained))

    rng, blocks = np.random.default_rng(seed), []
    for start in range(0, flips + 1, _BLOCK):
        signs = rng.choice([-1, 1], (len(residuals), min(_BLOCK, flips + 1 - start)))
        if start == 0:
            signs[:, 0] = 1
        flipped = signs * residuals[:, None]
        flipped -= expected[:, None] * (x @ (regression @ flipped))
        lengths = [np.square(kernel.T @ flipped).sum(axis=0) for kernel in kernels]
        blocks.append(lengths / np.maximum(own @ flipped**2, 1e-12))
    return np.hstack(blocks)


def _narrowed(z: np.ndarray) -> np.ndarray:
    """Return a matrix with no more columns than rows, whose rows have the same products with one another."""
    if z.shape[1] <= len(z):
        return z
    variances, axes = np.linalg.eigh(z @ z.T)
    return axes * np.sqrt(variances.clip(0))


def _share_as_large(statistics: np.ndarray) -> float:
    """The first is the real one, and counts among the draws."""
    return float(np.mean(statistics.round(9) >= statistics[0].round(9)))
