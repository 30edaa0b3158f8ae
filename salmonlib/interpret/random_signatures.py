"""What a signature of random genes achieves (Venet et al. 2011)."""

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError
from salmonlib.core.parallel import parallel_map
from salmonlib.data.cohort import Cohort
from salmonlib.data.study import defaults
from salmonlib.features.design import fit_layer
from salmonlib.features.modules.eigengenes import eigengene_loadings
from salmonlib.features.signature import SignatureFeatures
from salmonlib.interpret.markers import hazard_ratios
from salmonlib.models.signature import Signature


def random_signatures(
    signature: Signature, cohort: Cohort, draws: int = defaults.RANDOM_SIGNATURES, seed: int = 0
) -> pd.DataFrame:
    """Draw signatures with as many genes as this one has in the cohort, and give their hazard ratios.

    Random genes have no published weights, so each draw is scored by its eigengene, which uses no outcome.

    Parameters
    ----------
    signature : Signature
    cohort : Cohort
    draws, seed : int
        How many to draw from the features of the signature's layer, and the seed.

    Returns
    -------
    DataFrame
        The table of `hazard_ratios`, with a row for each draw. Whether a ratio is above or below 1 is an accident
        of its eigengene's sign, so compare their distances from 1.

    Examples
    --------
    >>> len(sl.random_signatures(sl.Signature(["MKI67", "UBE2C", "BIRC5"]), cohort, draws=20))
    20
    """
    if not isinstance(signature, Signature) or draws < 1:
        raise InputError("`random_signatures` takes a `Signature`, a cohort, and one draw or more.")
    ((layer, own),) = signature.recipe(cohort).layers.items()
    table, size = cohort.layers[layer], len(signature.measured(cohort))
    every = SignatureFeatures(own.kind, filtered=True, weights=dict.fromkeys(table.columns, 1.0))
    ((fitted, _),) = fit_layer(every, cohort, layer, [np.arange(len(cohort))])
    genes = fitted.standardiser_.apply(fitted.standardiser_.align(table), np.float32).T.copy()

    def score(chosen: np.ndarray) -> np.ndarray:
        return genes[chosen].T @ eigengene_loadings(genes[chosen].T)

    rng = np.random.default_rng(seed)
    sets = [rng.choice(len(genes), min(size, len(genes)), replace=False) for _ in range(draws)]
    scores = pd.DataFrame(np.transpose(parallel_map(score, sets)), cohort.patients).add_prefix("random ")
    return hazard_ratios(cohort, scores[cohort.coverage()[layer]])
