"""The pan-cancer prior: what TCGA's other cancers say of each gene, as a start for a small cohort."""

from collections.abc import Iterable

import pandas as pd

from salmonlib.core.errors import UnavailableError
from salmonlib.data.cancers import cancer_code, of_same_tissue
from salmonlib.data.cohort import Cohort
from salmonlib.data.genes.symbols import to_symbols
from salmonlib.features.prior import Prior

#: With fewer genes than this, the score kept under two thirds of its gain in the eleven TCGA cancers.
FEWEST_GENES = 100
NOT_WANTED = Prior(reason="The model was asked to learn from this cohort alone.")
UNKNOWN_CANCER = (
    "The cohort's cancer is unknown, and the prior must leave that one out. Give `cancer:` TCGA's code for it, "
    "or `other`."
)


def pan_cancer_prior(cohort: Cohort, layers: Iterable[str], without: Iterable[str] = ()) -> Prior:
    """Weigh the genes of one of these layers by the cancers that neither the cohort has, nor ``without`` names.

    The regressions behind the weights were computed from TCGA's patients. A cancer of the cohort's own tissue
    would therefore bring in outcomes that are yet to be predicted.
    """
    from salmonlib.data.datasets.oncolnc import load_oncolnc

    names = [name for name in layers if cohort.kinds[name] == "mrna"]
    if not names:
        return Prior(reason="The model has no layer of mRNA by gene.")
    own = cohort.cancers()
    if own.isna().any():
        return Prior(reason=UNKNOWN_CANCER)
    too_few = Prior(reason=f"Fewer than {FEWEST_GENES} features of the mRNA are genes that it knows.")
    if max(cohort.layers[name].shape[1] for name in names) < FEWEST_GENES:
        return too_few
    try:
        z = load_oncolnc()
    except UnavailableError as error:
        return Prior(reason=str(error), unavailable=True)

    left_out = z.columns.isin(of_same_tissue([*own.unique(), *(str(cancer_code(each)) for each in without)]))
    if left_out.all():
        return Prior(reason="The cohort has every cancer that it could be learnt from.")
    others = z.loc[:, ~left_out]
    # A cancer that has no regression for a gene says nothing of it, and counts as zero.
    by_gene = ((others - others.mean()) / others.std()).dropna(how="all").fillna(0).mean(axis=1)
    weights = {name: _matched(by_gene, cohort.layers[name].columns) for name in names}
    layer = max(names, key=lambda name: len(weights[name]))
    if len(weights[layer]) < FEWEST_GENES:
        return too_few
    return Prior(layer, weights[layer], others.columns.tolist(), z.columns[left_out].tolist())


def _matched(by_gene: pd.Series, features: pd.Index) -> pd.Series:
    return by_gene.reindex(to_symbols(features)).set_axis(features).dropna().rename("weight")
