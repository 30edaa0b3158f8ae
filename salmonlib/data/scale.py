"""Putting abundances on a log scale."""

import numpy as np

from salmonlib.core.errors import InputError

#: The kinds of layer that may come as counts or other linear amounts.
ABUNDANCES = ("mrna", "mirna", "protein")
#: No base-2 logarithm of an abundance is this large.
_LARGEST_LOG = 40
_SAMPLED_VALUES = 2_000_000
SENTENCES = {
    "counts": "Read as counts, and converted to log2(counts per million + 1).",
    "linear": "Read as linear amounts such as TPM, and converted to log2(value + 1).",
    "log": "Read as being on a log-like scale already, and left as it is.",
    "as given": "Used as given.",
}


def detect_scale(values: np.ndarray, kind: str, source: str) -> str:
    """Return counts, linear, log or "as given" for an array of shape (patients, features)."""
    if kind not in ABUNDANCES:
        return "as given"
    sample = values[:, :: 1 + values.size // _SAMPLED_VALUES]
    sample = sample[~np.isnan(sample) & (sample != 0)]
    large = (sample > _LARGEST_LOG).mean() if sample.size else 0
    negative = (sample < 0).mean() if sample.size else 0
    # Z-scores of skewed amounts have a few huge values, and about half are negative.
    if large < 0.005 and (not large or negative > 0.2):
        return "log"
    if large < 0.005 or negative:
        raise InputError(
            f"{source} could be logarithms or amounts: its values run from {sample.min():.4g} to "
            f"{sample.max():.4g}. Empty any cell with a code for missing, such as -99 or 999, or give the "
            "layer `scale: log`, `scale: linear` or `scale: counts`."
        )
    # RSEM's and Salmon's estimated counts are whole numbers too, except where reads are shared.
    return "counts" if kind != "protein" and (sample == np.rint(sample)).mean() > 0.5 else "linear"


def to_log(values: np.ndarray, scale: str) -> None:
    """Convert an array of shape (patients, features) in place. Negative amounts count as zero."""
    if scale not in ("counts", "linear"):
        return
    np.maximum(values, 0, out=values)
    if scale == "counts":
        depths = values.sum(axis=1, dtype=float, keepdims=True)
        if np.isnan(depths).any():
            depths = values.sum(axis=1, dtype=float, keepdims=True, where=~np.isnan(values))
        values *= (1e6 / np.where(depths > 0, depths, np.nan)).astype(values.dtype)
    values += 1
    np.log2(values, out=values)
