"""Whether a cohort's modules hold together in another cohort, and which way they point there."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from salmonlib.data.cohort import Cohort
from salmonlib.evaluation.adjusting import adjusted_log_ratios
from salmonlib.stats.pooling import pool, ratio_and_p
from salmonlib.stats.ranks import feature_ranks

_COLUMNS = {
    "layer": object,
    "module": object,
    "genes": int,
    "correlation": float,
    "holds": bool,
    "log_ratio": float,
    "error": float,
}
#: A module is judged in a cohort that has this many of its genes.
FEWEST_GENES = 3
#: It holds together if its genes correlate more than those of every one of this many random sets of its size.
RANDOM_SETS = 199


def measure_modules(
    cohort: Cohort, modules: Mapping[str, Mapping[str, list[str]]], seed: int
) -> pd.DataFrame:
    """Measure each layer's modules, given by their genes, in the patients who have that layer.

    A module's score is the mean rank of its genes, so that every platform gives it alike.
    """
    rng, rows = np.random.default_rng(seed), []
    for layer in (name for name in modules if name in cohort.layers):
        having = cohort.subset(cohort.coverage()[layer])
        table = having.layers[layer]
        genes = feature_ranks(table.to_numpy())
        # With rows of zero mean and unit length, a correlation is a dot product.
        genes -= (table.count().to_numpy()[:, None] + 1) / 2
        genes[np.isnan(genes)] = 0
        genes /= np.maximum(np.linalg.norm(genes, axis=1, keepdims=True), 1e-9)
        members = {name: np.flatnonzero(table.columns.isin(each)) for name, each in modules[layer].items()}
        members = {name: each for name, each in members.items() if len(each) >= FEWEST_GENES}
        if not members:
            continue
        ratios = adjusted_log_ratios(
            having, np.array([genes[each].sum(axis=0) for each in members.values()], float).T
        )
        for (name, each), ratio in zip(members.items(), ratios, strict=True):
            draws = (rng.choice(len(genes), len(each), replace=False) for _ in range(RANDOM_SETS))
            own, *by_chance = (_mean_correlation(genes[chosen]) for chosen in (each, *draws))
            rows.append((layer, name, len(each), own, own > max(by_chance), *ratio))
    return pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)


def _mean_correlation(genes: np.ndarray) -> float:
    total = genes.sum(axis=0)
    return float(total @ total - len(genes)) / (len(genes) * (len(genes) - 1))


def with_ratios(table: pd.DataFrame) -> pd.DataFrame:
    """Put ``ratio``, ``low`` and ``high`` in place of ``log_ratio`` and ``error``."""
    ends = [ratio_and_p(*each)[:3] for each in table[["log_ratio", "error"]].to_numpy()]
    ratios = pd.DataFrame(ends, table.index, ["ratio", "low", "high"], float)
    return table.drop(columns=["log_ratio", "error"]).join(ratios)


def summarise_modules(here: pd.DataFrame, elsewhere: pd.DataFrame) -> pd.DataFrame:
    """Set each module's ratio here beside its pooled ratio in the other cohorts."""
    rows = []
    for layer, module, log_ratio, error in here[["layer", "module", "log_ratio", "error"]].to_numpy():
        found = elsewhere[(elsewhere["layer"] == layer) & (elsewhere["module"] == module)].dropna()
        agreeing = (np.sign(found["log_ratio"]) == np.sign(log_ratio)).sum()
        own, pooled = ratio_and_p(log_ratio, error)[:3], pool(found["log_ratio"], found["error"])[:3]
        direction = {1: "kept", -1: "reversed", 0: "unclear"}[_side(*own[1:]) * _side(*pooled[1:])]
        rows.append((layer, module, len(found), found["holds"].sum(), agreeing, direction, *own, *pooled))
    counts = ["cohorts", "holds_in", "same_direction_in"]
    ratios = ["ratio_here", "low_here", "high_here", "ratio", "low", "high"]
    return pd.DataFrame(rows, columns=["layer", "module", *counts, "direction", *ratios])


def _side(low: float, high: float) -> int:
    """Return 1 for an interval above 1, -1 for one below, and otherwise 0."""
    return int(low > 1) - int(high < 1)
