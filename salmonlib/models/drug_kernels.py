"""How alike two cell lines are, and kernel ridge regression on that."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from salmonlib.core.errors import InputError
from salmonlib.core.storable import Storable
from salmonlib.data.frames import has_layer
from salmonlib.data.screen import DrugScreen
from salmonlib.features.standardiser import Standardiser
from salmonlib.models.drug_base import DrugModel, Layers, filled

#: Ratios of noise to signal, for a kernel whose diagonal averages one.
PENALTIES = np.logspace(-2, 3, 31)


class LayerKernel(Storable):
    """A Gaussian kernel on one layer, centred on the training lines and scaled to a mean diagonal of one.

    Measurements count by their z-scores. Calls keep their own scale, or the rarest would count most.
    A line that lacks the layer has zero similarity to all, as the average line has.
    To save a copy, it keeps the training z-scores that it is given, and fills their gaps in place.
    """

    def __init__(self, standardiser: Standardiser, z: np.ndarray) -> None:
        self.present = has_layer(z)
        weights = standardiser.scale if standardiser.calls else np.ones_like(standardiser.scale)
        self.weights = weights / np.linalg.norm(weights)
        z[np.isnan(z)] = 0
        self.points = z

    def training(self) -> np.ndarray:
        """Return the kernel (training lines, training lines). Call this before `against`."""
        own = self._own(np.float32)
        raw = _gaussian(own, own)
        self.means = raw.mean(axis=0)
        self.size = float(1 - self.means.mean())
        return self._placed(raw, self.present)

    def against(self, z: np.ndarray) -> np.ndarray:
        """Return the kernel (new lines, training lines)."""
        present = has_layer(z)
        # In double precision, so that a line's rounding does not depend on the lines beside it.
        points = filled(z[present]).astype(float) * self.weights
        return self._placed(_gaussian(points, self._own(np.float64)), present)

    def _own(self, dtype: type) -> np.ndarray:
        own = self.points if self.present.all() else self.points[self.present]
        return np.multiply(own, self.weights, dtype=dtype)

    def _placed(self, raw: np.ndarray, present: np.ndarray) -> np.ndarray:
        raw = raw - self.means
        kernel = np.zeros((len(present), len(self.present)))
        kernel[np.ix_(present, self.present)] = (raw - raw.mean(axis=1, keepdims=True)) / self.size
        return kernel


def _gaussian(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return exp(-distance ** 2 / 2) between the rows. scikit-learn's would round it to single precision."""
    a_squares, b_squares = np.einsum("ij,ij->i", a, a), np.einsum("ij,ij->i", b, b)
    return np.exp(a @ b.T - a_squares[:, None] / 2 - b_squares / 2, dtype=float)


def spectrum(kernel: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return a centred kernel's eigenvalues and eigenvectors, without the constant direction.

    Leaving it out is what makes the likelihoods restricted ones: the mean costs one line.
    """
    values, vectors = linalg.eigh(kernel - 1 / len(kernel), driver="evd")
    return values[1:].clip(0), vectors[:, 1:]


def misfit(values: np.ndarray, rotated: np.ndarray) -> np.ndarray:
    """Return -2 log marginal likelihood (penalties, outputs), up to a constant, at the best variance.

    ``rotated`` holds the outputs in the eigenvectors' coordinates.
    """
    variances = values + PENALTIES[:, None]
    squares = np.maximum(1 / variances @ rotated**2, 1e-300)
    return len(values) * np.log(squares) + np.log(variances).sum(axis=1, keepdims=True)


def solve_among(rows: np.ndarray, chosen: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Solve with the ``chosen`` columns of the same rows of a positive definite matrix, sparing SciPy's checks."""
    if not len(right):
        return right
    _, solution, failed = linalg.lapack.dposv(rows.compress(chosen, axis=1).T, right, overwrite_a=True)
    if failed:
        raise InputError("The penalty is too small for these lines. Give a larger one, or leave it unset.")
    return solution


def z_scores(response: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each drug's z-scores, with zero where it was not measured, and its mean and deviation."""
    mean, sd = np.nanmean(response, axis=0), np.nanstd(response, axis=0)
    sd = np.where(sd > 1e-9, sd, 1)
    return filled((response - mean) / sd), mean, sd


@dataclass(eq=False, repr=False)
class DrugKernelRidge(DrugModel):
    """The strong baseline: for each drug alone, ridge regression with a Gaussian kernel.

    Parameters
    ----------
    layers : list of str, optional
        The layers whose kernels are averaged. Unset, ``mrna``, or all of them if there is no ``mrna``.
    penalty : float, optional
        The ratio of noise to signal. Unset, the one value of highest marginal likelihood over all drugs.

    Examples
    --------
    >>> genes = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 8))).add_prefix("gene")
    >>> screen = sl.DrugScreen({"mrna": genes}, pd.DataFrame({"drug": -2 * genes["gene3"]}))
    >>> ln_ic50 = sl.DrugKernelRidge().fit(screen).predict(screen)
    """

    layers: Sequence[str] | None = None
    penalty: float | None = None

    def _layer_names(self, screen: DrugScreen) -> list[str]:
        return ["mrna"] if not self.layers and "mrna" in screen.layers else super()._layer_names(screen)

    def _fit(self, layers: Layers, response: np.ndarray) -> None:
        self.kernels_ = {name: LayerKernel(self.scales_[name], z) for name, z in layers.items()}
        kernel = np.mean([each.training() for each in self.kernels_.values()], axis=0)
        z, self.means_, sd = z_scores(response)
        self.penalty_ = self.penalty
        if self.penalty_ is None:
            values, vectors = spectrum(kernel.astype(np.float32))
            self.penalty_ = float(PENALTIES[misfit(values, vectors.T @ z).sum(axis=1).argmin()])
        inverse = np.ascontiguousarray(linalg.inv(kernel + self.penalty_ * np.eye(len(kernel))))
        dual = inverse @ z
        # By the block inverse, this equals a solve over each drug's measured lines alone.
        for drug, missing in enumerate(np.isnan(response).T):
            rows = inverse[missing]
            dual[:, drug] -= solve_among(rows, missing, dual[missing, drug]) @ rows
        self.dual_ = dual * sd

    def _predict(self, layers: Layers) -> np.ndarray:
        kernel = np.mean([each.against(layers[name]) for name, each in self.kernels_.items()], axis=0)
        return kernel @ self.dual_ + self.means_
