"""The findings of `leakage`: what three leaks, and their remedies, make of pure noise."""

import numpy as np
import pandas as pd

from salmonlib.analysis.prose import Prose, count, listing


def answer(summary: pd.DataFrame, data_sets: int) -> tuple[str, str]:
    """Give each experiment's mean ``leaky`` score, and then the ``mended`` ones."""
    leaky = summary["leaky"]
    return (
        f"On pure noise, selecting before the split gives an AUC of {leaky['selection']:.2f}, SMOTE before "
        f"the split {leaky['SMOTE']:.2f} and tuning on the test fold {leaky['tuning']:.2f}, where the truth "
        "is 0.5.",
        f"Mended, the three give {', '.join(f'{value:.2f}' for value in summary['mended'])}. These are means "
        f"over {count(data_sets, 'simulated data set')}; no patient's data is used.",
    )


def score_finding(what: str, aucs: np.ndarray) -> Prose:
    """Report one cross-validation."""
    return Prose(
        f"**{what}:** a mean AUC of {aucs.mean():.2f}, with folds from {aucs.min():.2f} to {aucs.max():.2f}."
    )


def summary_finding(repeated: pd.DataFrame, summary: pd.DataFrame) -> Prose:
    """Count the data sets on which the leak helps, and say whether the mended means are at chance."""
    off = summary.index[(summary["mended_low"] > 0.5) | (summary["mended_high"] < 0.5)]
    verdict = (
        f"The interval of the mended mean misses 0.5 for {listing(off)}, as one such interval in twenty will "
        "by chance."
        if len(off)
        else "The interval of every mended mean holds 0.5."
    )
    leaky, mended = repeated["leaky"], repeated["mended"]
    return Prose(
        f"The leaky score is the higher in {(leaky > mended).sum()} of {len(repeated)} pairs. "
        f"{verdict} Single mended scores still run from {mended.min():.2f} to "
        f"{mended.max():.2f}: an honest estimate from so few patients is unbiased, but not precise."
    )
