"""Which genes, mutations, modules and scores go with the outcome, alone and beyond the covariates."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats

from salmonlib.data.cohort import Cohort
from salmonlib.evaluation.adjusting import covariate_matrix
from salmonlib.interpret.marker_values import marker_values
from salmonlib.stats.pooling import Z_95

PER_SD, MUTATED = "per SD", "mutated vs not"


def hazard_ratios(cohort: Cohort, markers: Any = None, adjust_for: Any = None) -> pd.DataFrame:
    """Give each marker a Cox model of its own, alone and then with the cohort's covariates.

    A marker's models take the patients who have it. Covariates enter as in `ClinicalCox`, with their gaps filled.
    Ties follow Efron's rule, and intervals and p-values are Wald's.

    Parameters
    ----------
    cohort : Cohort
        The patients and their outcomes.
    markers : list of str, Modules, Series or DataFrame, optional
        Features by name, the result of `find_modules`, or scores indexed by patient; a list may mix them.
        A name gets a row for each layer that has it, and ``"TP53 (mutation)"`` only that layer's. By default,
        every feature of every layer.
    adjust_for : list of str, Modules, Series or DataFrame, optional
        More markers to put beside the covariates. The adjusted models then take the patients who have them.

    Returns
    -------
    DataFrame
        A row for each ``marker`` and ``layer``, in the order given, with its ``patients`` and ``events``. The
        ``unit`` is a standard deviation, or mutated against not. Alone, it has a hazard ``ratio``, above 1 for an
        earlier event, a 95% interval from ``low`` to ``high``, ``p``, and the false discovery rate ``q``
        (Benjamini and Hochberg) over the table's rows. The same five follow, with ``adjusted_`` in front. They are
        NaN if under five patients differ from the median, or if the ratio runs off to zero or infinity.

    Examples
    --------
    >>> sl.hazard_ratios(cohort, ["ESR1 (mrna)", "MKI67"])[["marker", "layer", "unit", "events"]]
      marker layer    unit  events
    0   ESR1  mrna  per SD     101
    1  MKI67  mrna  per SD     101
    """
    from salmonlib.models.solvers.marker_cox import marker_log_ratios  # This imports numba.

    values, (time, event) = marker_values(cohort, markers), cohort.outcome()
    x, table = values.to_numpy(), values.columns.to_frame(index=False)
    mutated, measured = is_mutation(cohort, values), ~np.isnan(x)
    table = table.assign(unit=np.where(mutated, MUTATED, PER_SD))
    table = table.assign(patients=measured.sum(axis=0), events=measured[event].sum(axis=0))
    unit = np.where(mutated, 1, values.std())[:, None]
    alone = marker_log_ratios(x, np.zeros((len(x), 0)), time, event)

    more = marker_values(cohort, [] if adjust_for is None else adjust_for)
    more = more.loc[:, more.std() > 0]
    covariates = np.c_[covariate_matrix(cohort), (more - more.mean()) / more.std()]
    kept = ~np.isnan(covariates).any(axis=1)
    adjusted = marker_log_ratios(x[kept], covariates[kept], time[kept], event[kept])
    return table.join([_ratios(alone * unit), _ratios(adjusted * unit).add_prefix("adjusted_")])


def is_mutation(cohort: Cohort, values: pd.DataFrame) -> np.ndarray:
    """Tell which columns of `marker_values` are mutations. A module of mutations is a score like any other."""
    names: Sequence[tuple[str, str]] = values.columns.tolist()
    found = [cohort.kinds.get(layer) == "mutation" and name in cohort.layers[layer] for name, layer in names]
    return np.array(found, bool)


def _ratios(found: np.ndarray) -> pd.DataFrame:
    log_ratio, error = found.T
    ends = np.exp(log_ratio[:, None] + np.outer(error, [0, -Z_95, Z_95]))
    table = pd.DataFrame(ends, columns=["ratio", "low", "high"])
    table["p"] = 2 * special.ndtr(-np.abs(log_ratio) / error)
    tested = table["p"].dropna()
    table["q"] = pd.Series(stats.false_discovery_control(tested) if len(tested) else [], tested.index, float)
    return table
