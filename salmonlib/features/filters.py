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


def judge_features(
    values: np.ndarray,
    kind: str,
    filtered: bool,
    max_missing: float,
    mean_filter: float,
    variance_filter: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, str]:
    """Decide each feature's fate from patients who have the layer.

    Returns the fates (`KEPT`, or the reason for dropping), means, standard deviations, and the answer of
    `why_unfiltered`. A low mean marks a gene as unexpressed, so that filter spares methylation.
    """
    count, mean, deviation = moments(values)
    fate = np.full(len(mean), KEPT, dtype=object)
    fate[deviation == 0] = "constant"
    fate[count < (1 - max_missing) * len(values)] = "often missing"
    if kind == "mutation":
        carriers = (values > 0).sum(axis=0)
        fate[(fate == KEPT) & (carriers < max(3, RAREST_MUTATION * len(values)))] = "rarely mutated"
    left = np.flatnonzero(fate == KEPT)
    skipped = why_unfiltered(kind, filtered, mean[left], deviation[left])
    if not skipped:
        steps = (
            ("low mean", mean, mean_filter * (kind != "methylation")),
            ("low variance", deviation, variance_filter),
        )
        for reason, measure, share in steps:
            lowest, left = np.split(left[np.argsort(measure[left], kind="stable")], [int(share * len(left))])
            fate[lowest] = reason
    return fate, mean, deviation, skipped
