"""Which features of a layer go on to module finding. No filter sees the outcome."""

import numpy as np

KEPT = "kept"
#: Fewer features than this make a chosen panel, and not a genome-wide measurement.
PANEL = 200
#: A mutation seen in fewer patients than this share, or than three, correlates with others by accident.
RAREST_MUTATION = 0.02


def moments(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each column's number of known values, mean and standard deviation (0 if it is constant)."""
    known = ~np.isnan(values)
    count = known.sum(axis=0)
    # Measuring from a column's largest value makes a constant column exactly zero.
    top = np.nan_to_num(np.fmax.reduce(values, axis=0, initial=np.nan))
    offsets = values - top
    if not known.all():
        offsets[~known] = 0
    shift = offsets.sum(axis=0, dtype=float) / np.maximum(count, 1)
    squares = np.square(offsets, out=offsets).sum(axis=0, dtype=float) - count * shift**2
    return count, top + shift, np.sqrt(np.maximum(squares, 0) / np.maximum(count - 1, 1))


def why_unfiltered(kind: str, filtered: bool, mean: np.ndarray, deviation: np.ndarray) -> str:
    """Say why SALMON's two filters do not suit a layer; an empty text means that they do."""
    if kind == "eigengenes":
        return "it holds eigengenes"
    if filtered:
        return "it was filtered at the source"
    if kind not in ("mrna", "mirna", "methylation"):
        return "the filters are meant for genome-wide expression and methylation"
    if len(mean) < PANEL:
        return f"with fewer than {PANEL} features it is a chosen panel"
    if np.median(np.abs(mean) / deviation) < 0.25:
        return "it is centred, so its means say nothing"
    return ""


def feature_status(
    values: np.ndarray,
    kind: str,
    filtered: bool,
    max_missing: float,
    mean_filter: float,
    variance_filter: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, str]:
    """Decide which features to keep, from patients who have the layer.

    Returns each feature's status (`KEPT`, or the reason for dropping it), mean and standard deviation, and
    the answer of `why_unfiltered`.
    """
    count, mean, deviation = moments(values)
    status = np.full(len(mean), KEPT, dtype=object)
    status[deviation == 0] = "constant"
    status[count < (1 - max_missing) * len(values)] = "often missing"
    if kind == "mutation":
        carriers = (values > 0).sum(axis=0)
        status[(status == KEPT) & (carriers < max(3, RAREST_MUTATION * len(values)))] = "rarely mutated"

    left = np.flatnonzero(status == KEPT)
    skipped = why_unfiltered(kind, filtered, mean[left], deviation[left])
    if not skipped:
        if kind == "methylation":  # A low mean marks a gene as unexpressed, and says nothing like it here.
            mean_filter = 0
        lowest, left = _split_lowest(left, mean, mean_filter)
        status[lowest] = "low mean"
        lowest, left = _split_lowest(left, deviation, variance_filter)
        status[lowest] = "low variance"
    return status, mean, deviation, skipped


def _split_lowest(features: np.ndarray, measure: np.ndarray, share: float) -> list[np.ndarray]:
    """Return the share of the features that is lowest by a measure, and the rest."""
    ranked = features[np.argsort(measure[features], kind="stable")]
    return np.split(ranked, [int(share * len(ranked))])
