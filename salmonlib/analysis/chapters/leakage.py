"""The findings of the leakage chapter."""

import numpy as np
import pandas as pd

from salmonlib.analysis.prose import Prose, count, listing
from salmonlib.analysis.run import Run, stage
from salmonlib.core.parallel import parallel_map
from salmonlib.evaluation.leakage import experiments
from salmonlib.stats.difference import corrected_test


@stage("seed", "noise_sets", cohort=False)
def scores(run: Run) -> pd.DataFrame:
    """Return the ``leaky`` and the ``mended`` AUC of each ``experiment`` on each ``data_set`` of noise."""
    seeds = range(run.parameters.seed, run.parameters.seed + run.parameters.noise_sets)
    rows = [
        (name, number, *pair)
        for number, results in enumerate(parallel_map(experiments, seeds), 1)
        for name, pair in results.items()
    ]
    return pd.DataFrame(rows, columns=["experiment", "data_set", "leaky", "mended"])


def summary(table: pd.DataFrame) -> pd.DataFrame:
    """Return each experiment's mean scores, and a 95% interval for the mended one. Data sets are independent."""
    rows = [
        (name, own["leaky"].mean(), *corrected_test(own["mended"], 0)[:3])
        for name, own in table.groupby("experiment", sort=False)
    ]
    return pd.DataFrame(rows, columns=["experiment", "leaky", "mended", "mended_low", "mended_high"])


def answer(run: Run) -> tuple[str, str]:
    """Return the chapter's headline and its detail."""
    means = summary(scores(run)).set_index("experiment")
    leaky = means["leaky"]
    return (
        f"On pure noise, selecting before the split gives an AUC of {leaky['selection']:.2f}, SMOTE before "
        f"the split {leaky['SMOTE']:.2f} and tuning on the test fold {leaky['tuning']:.2f}, where the truth "
        "is 0.5.",
        f"Mended, the three give {', '.join(f'{value:.2f}' for value in means['mended'])}. These are means "
        f"over {count(run.parameters.noise_sets, 'simulated data set')}; no patient's data is used.",
    )


def read_score(what: str, aucs: np.ndarray) -> Prose:
    """Report one cross-validation."""
    return Prose(
        f"**{what}:** a mean AUC of {aucs.mean():.2f}, with folds from {aucs.min():.2f} to {aucs.max():.2f}."
    )


def read_summary(table: pd.DataFrame) -> Prose:
    """Read the figure of all the experiments."""
    means = summary(table).set_index("experiment")
    off = means.index[(means["mended_low"] > 0.5) | (means["mended_high"] < 0.5)]
    verdict = (
        f"The interval of the mended mean misses 0.5 for {listing(off)}, as one such interval in twenty will "
        "by chance."
        if len(off)
        else "The interval of every mended mean holds 0.5."
    )
    return Prose(
        f"The leaky score is the higher in {(table['leaky'] > table['mended']).sum()} of {len(table)} pairs. "
        f"{verdict} Single mended scores still run from {table['mended'].min():.2f} to "
        f"{table['mended'].max():.2f}: an honest estimate from so few patients is unbiased, but not precise."
    )
