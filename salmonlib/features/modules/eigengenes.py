"""Summaries of standardised genes: a module's eigengene, and a layer's principal components."""

import numpy as np
from scipy import linalg

# Past this size an exact decomposition, which is cubic, gives way to a randomised one.
_EXACT = 1500


def principal_axes(z: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return at most ``count`` unit loadings (features, count) of centred data, and their singular values."""
    side = min(z.shape)
    count = min(count, side, len(z) - 1)
    if count < 1:
        return np.zeros((z.shape[1], 0)), np.zeros(0)
    if side > _EXACT:
        from sklearn.utils.extmath import randomized_svd

        _, singular, transposed = randomized_svd(z, count, n_iter=5, random_state=0)
        axes = transposed.T
    else:
        wide = z.shape[1] > len(z)
        gram = z @ z.T if wide else z.T @ z
        squares, vectors = linalg.eigh(gram, subset_by_index=(side - count, side - 1), check_finite=False)
        singular, axes = np.sqrt(np.maximum(squares[::-1], 1e-30)), vectors[:, ::-1]
        if wide:
            axes = z.T @ np.ascontiguousarray(axes) / singular
    real = singular > max(singular[0] * 3e-3, 1e-10)
    axes = axes[:, real].astype(float)
    return axes * np.where(axes.sum(axis=0) < 0, -1, 1), singular[real].astype(float)


def eigengene_loadings(z: np.ndarray) -> np.ndarray:
    """Return the loadings that take a module's standardised genes to its eigengene.

    The eigengene has unit length over these patients, and most of the genes rise with it.
    """
    axes, singular = principal_axes(z, 1)
    loadings = axes[:, 0] / singular[0]
    return -loadings if (loadings < 0).sum() > len(loadings) / 2 else loadings
