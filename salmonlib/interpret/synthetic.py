"""A patient who is like a cohort's and is none of them, for showing a model at work in public."""

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from salmonlib.data.cohort import Cohort, check_cohort
from salmonlib.models.base import SurvivalModel
from salmonlib.stats.ranks import feature_ranks

_MOST_DRAWS = 50
_ID = ["constructed"]


def synthetic_patient(cohort: Cohort, model: SurvivalModel | None = None, seed: int = 0) -> Cohort:
    """Draw omics in which each feature has the cohort's distribution, and the features its correlations.

    Ordered covariates and burdens are set to their upper quartile, and the others to their commonest value.

    Parameters
    ----------
    cohort : Cohort
        The patients to resemble.
    model : fitted model, optional
        A draw that is too unusual for it to score is made again, up to 50 times.
    seed : int
        Each seed gives other omics, with the same covariates.

    Returns
    -------
    Cohort
        One patient, called ``constructed``, without an outcome.

    Examples
    --------
    >>> sl.synthetic_patient(cohort).clinical["age"].tolist()
    [67.0]
    """
    check_cohort(cohort)
    rng = np.random.default_rng(seed)
    clinical, burdens = (
        pd.DataFrame({name: _typical(column) for name, column in table.items()}, _ID)
        for table in (cohort.clinical, cohort.burdens)
    )
    kept = {name: getattr(cohort, name) for name in ("kinds", "endpoint", "categorical")}
    for _ in range(_MOST_DRAWS):
        weights = rng.normal(size=len(cohort))
        layers = {name: _mixed(table, weights) for name, table in cohort.layers.items()}
        patient = Cohort(layers, clinical, burdens=burdens, **kept)
        if model is None or not model.reasons(patient).item():
            break
    return patient


def _mixed(table: pd.DataFrame, weights: np.ndarray) -> pd.DataFrame:
    """Add up the patients' normal scores by these weights, and take each feature's value at that quantile."""
    known = table.count().to_numpy()
    normal_scores = np.nan_to_num(ndtri(feature_ranks(table.to_numpy()).T / (known + 1)))
    drawn = weights @ normal_scores / np.maximum(np.linalg.norm(normal_scores, axis=0), 1e-9)
    places = np.rint(ndtr(drawn) * np.maximum(known - 1, 0)).astype(int)
    values = np.take_along_axis(np.sort(table.to_numpy(), axis=0), places[None], axis=0)
    return pd.DataFrame(values, _ID, table.columns)


def _typical(column: pd.Series) -> pd.Series:
    known = column.dropna()
    ordered = pd.api.types.is_numeric_dtype(known) or (known.dtype == "category" and known.cat.ordered)
    chosen = known.sort_values().iloc[3 * len(known) // 4 :] if ordered else known.mode()
    return (chosen if len(known) else column).iloc[:1].set_axis(_ID)
