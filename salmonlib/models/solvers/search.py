"""Choosing hyperparameters: a grid, or Bayesian optimisation.

Both minimise ``loss(**hyperparameters)`` and return a table with one row per trial, in the order
tried: ``trial`` (from 1), a column per hyperparameter, and ``loss``.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class Range:
    """The values that a Bayesian search may try. Two ``int`` limits give whole numbers."""

    low: float
    high: float
    log: bool = False


def grid_search(loss: Callable[..., float], grid: Mapping[str, Sequence[Any]]) -> pd.DataFrame:
    """Try every combination of the values in ``grid``."""
    tried = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    return _table([values | {"loss": loss(**values)} for values in tried])


def bayesian_search(
    loss: Callable[..., float], space: Mapping[str, Range], trials: int, seed: int = 0
) -> pd.DataFrame:
    """Try a few random points, then those that optuna's tree-structured Parzen estimator proposes."""
    import optuna
    from optuna.distributions import FloatDistribution, IntDistribution

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    distributions: dict[str, Any] = {
        name: IntDistribution(span.low, span.high, log=span.log)
        if isinstance(span.low, int) and isinstance(span.high, int)
        else FloatDistribution(span.low, span.high, log=span.log)
        for name, span in space.items()
    }
    # optuna's default of ten random trials would leave a short search with no Bayesian step.
    sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=min(10, max(2, trials // 2)))
    study = optuna.create_study(sampler=sampler)
    rows = []
    for _ in range(trials):
        trial = study.ask(distributions)
        rows.append(trial.params | {"loss": float(loss(**trial.params))})
        study.tell(trial, rows[-1]["loss"])
    return _table(rows)


def best(trials: pd.DataFrame) -> dict[str, Any]:
    """Return the hyperparameters of the first trial with the lowest loss."""
    return trials.loc[[trials["loss"].idxmin()]].drop(columns=["trial", "loss"]).to_dict("records")[0]


def _table(rows: list[dict[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame([{"trial": number} | row for number, row in enumerate(rows, 1)])
