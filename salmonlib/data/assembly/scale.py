"""Telling from a layer's values which scale they are on."""

import numpy as np

from salmonlib.core.errors import InputError
from salmonlib.data.assembly.readings import Reading
from salmonlib.data.frames import has_layer

#: The kinds of layer that may come as counts or other linear amounts.
ABUNDANCES = ("mrna", "mirna", "protein")
_SEQUENCED = ("mrna", "mirna")
#: No base-2 logarithm of an abundance is this large.
LARGEST_LOG = 40
#: The share of the values above `LARGEST_LOG` that marks amounts.
_LARGE_SHARE = 0.005
_SAMPLED_VALUES = 2_000_000
#: Fewer patients or features than this show no pattern.
_FEWEST = 20
_CHOICES = "`scale: log`, `scale: linear` or `scale: counts`"


def _sample(values: np.ndarray, size: int = _SAMPLED_VALUES) -> np.ndarray:
    return values[:, :: 1 + values.size // size]


def _non_zero(values: np.ndarray) -> np.ndarray:
    sample = _sample(values)
    return sample[~np.isnan(sample) & (sample != 0)]


def choose_reading(values: np.ndarray, kind: str, scale: str = "auto") -> Reading:
    """Decide how an array (patients, features) is converted, given the study file's ``scale``."""
    base = None
    if scale == "log_counts":
        scale, base = "counts", _base_of_logged_counts(values) or 2.0
    elif scale == "auto":
        scale = detect_scale(values, kind)
        if kind in _SEQUENCED and scale == "log":
            found = _base_of_logged_counts(values)
            if found and _totals_differ(values, found):
                scale, base = "counts", found
        elif kind in _SEQUENCED and scale == "linear" and _holds_estimated_counts(values):
            scale = "counts"
    negatives = scale in ("counts", "linear") and bool(np.fmin.reduce(values, axis=None) < 0)
    return Reading(scale, base, _zeros_are_missing(values, kind, scale), negatives)


def detect_scale(values: np.ndarray, kind: str) -> str:
    """Return counts, linear, log or "as given" for an array of shape (patients, features)."""
    if kind not in ABUNDANCES:
        return "as given"
    sample = _non_zero(values)
    if not sample.size or (sample > LARGEST_LOG).mean() < _LARGE_SHARE or (sample < 0).any():
        return "log"
    # RSEM's and Salmon's estimated counts are whole numbers too, except where reads are shared.
    return "counts" if kind != "protein" and (sample == np.rint(sample)).mean() > 0.5 else "linear"


def _holds_estimated_counts(values: np.ndarray) -> bool:
    """Tell whether amounts are whole numbers far more often than their rounding would make them."""
    sample = _non_zero(values)
    sample = sample[sample < 1e4]
    whole = (sample == np.rint(sample)).sum()
    halves = (sample % 1 == 0.5).sum()  # Rounding makes these as common as whole numbers.
    return bool(whole > max(0.15 * sample.size, 5 * halves, _FEWEST))


def _base_of_logged_counts(values: np.ndarray) -> float | None:
    """Return the base if the values are log(count + 1), as Xena's are. Those keep the sequencing depth."""
    sample = _non_zero(_sample(values, 200_000)).astype(float)
    if not sample.size or sample.min() < 0 or sample.max() > LARGEST_LOG:
        return None
    decimals = next((d for d in range(5) if np.abs(sample - sample.round(d)).max() < 2e-6), 5)
    rounding = 0.5 * 10.0**-decimals + 2e-6
    sample = sample[sample != np.rint(sample)]  # Any whole number is the logarithm of one.
    for base in (2, np.e, 10):
        # Neighbouring large counts are closer than the rounding, so any value would fit them.
        told_apart = sample[1 / (base**sample * np.log(base)) > 8 * rounding]
        fits = np.abs(np.log(np.rint(base**told_apart)) / np.log(base) - told_apart) <= rounding
        if len(np.unique(told_apart[fits])) >= 10 and fits.mean() > 0.7:
            return float(base)
    return None


def _totals_differ(logs: np.ndarray, base: float) -> bool:
    """Some arrays have whole intensities too, but those are scaled to one level."""
    sample = _sample(logs[:: 1 + len(logs) // 100])
    levels = np.log2(np.nansum(base**sample, axis=1)[has_layer(sample)])
    return bool(levels.std() > 0.2)


def _zeros_are_missing(values: np.ndarray, kind: str, scale: str) -> bool:
    """Tell whether a zero would lie far below every measured value, as "not detected" does in mass spectrometry."""
    sample = _non_zero(values)
    if scale not in ("linear", "log") or not sample.size:
        return False
    lowest = np.quantile(sample, 0.005)
    logged = np.log2(max(lowest, 0) + 1) if scale == "linear" else lowest
    return bool(logged > (10 if kind in _SEQUENCED else 6))


def check_scale(values: np.ndarray, kind: str, scale: str, source: str) -> None:
    """Stop where the values do not bear out the scale that `detect_scale` took them for."""
    sample = _non_zero(values)
    if scale == "log" and sample.size:
        large = (sample > LARGEST_LOG).mean()
        # Z-scores of skewed amounts have a few huge values, and about half are negative.
        if large >= _LARGE_SHARE or (large and (sample < 0).mean() <= 0.2):
            raise InputError(
                f"{source} could be logarithms or amounts: its values run from {sample.min():.4g} to "
                f"{sample.max():.4g}. List any code for missing under the layer's `missing:`, or give the layer "
                f"{_CHOICES}."
            )
        if sample.min() > 0 and _is_skewed(_sample(values, 200_000)):
            raise InputError(
                f"{source} could be logarithms or amounts: its values are small, but even its highest features "
                f"have the long upper tail of amounts. Give the layer {_CHOICES}."
            )
    if scale == "linear" and kind != "protein" and _differs_in_depth(_sample(values, 200_000)):
        raise InputError(
            f"{source}: its samples differ by a factor that all genes share, as they do in sequencing depth. "
            "Give the layer `scale: counts` to remove that factor, or `scale: linear` to keep it."
        )


def refuse_amounts(values: np.ndarray, kind: str, name: str) -> None:
    """Refuse to train on a layer that was made in Python and plainly holds counts or other amounts."""
    sample = _sample(values, 100_000)
    if detect_scale(sample, kind) in ("counts", "linear") and np.nanmax(sample) > 25 * LARGEST_LOG:
        raise InputError(
            f"Layer {name!r} holds amounts up to {np.nanmax(sample):,.0f}, and models need logarithms. Take "
            "log2(value + 1), of counts per million if they are counts, or load it through a study file. To use it "
            f"as it is, give the cohort `kinds={{{name!r}: 'other'}}`."
        )


def _complete(values: np.ndarray) -> np.ndarray:
    """Return the patients who have the layer, and the features that vary and that none of them lacks."""
    values = values[has_layer(values)].astype(float)
    return values[:, np.ptp(values, axis=0) > 0]


def _is_skewed(values: np.ndarray) -> bool:
    """Tell whether the highest features spread like amounts. Their logarithms would be nearly symmetric."""
    values = _complete(values)
    if len(values) < _FEWEST or values.shape[1] < 4:
        return False
    highest = values[:, values.mean(axis=0) >= np.quantile(values.mean(axis=0), 0.75)]
    mean, deviation = highest.mean(axis=0), highest.std(axis=0)
    skew = (((highest - mean) / deviation) ** 3).mean(axis=0)
    return bool(np.median(skew) > 1 and np.median(deviation / mean) > 0.4 and np.median(mean) > 1)


def _differs_in_depth(values: np.ndarray) -> bool:
    values = _complete(values)
    logs = np.log2(values[:, values.min(axis=0) > 10])
    if len(logs) < 4 or logs.shape[1] < _FEWEST:
        return False
    logs -= logs.mean(axis=0)
    depth = np.median(logs, axis=1)
    if depth.std() < 0.4:
        return False
    slopes = (depth - depth.mean()) @ logs / (len(depth) * depth.var())
    return bool((np.abs(slopes - 1) < 0.4).mean() > 0.9)
