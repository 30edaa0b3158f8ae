"""Putting tumours on the scale of cell lines, so that a model of the lines can score them."""

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError, some
from salmonlib.data.cohort import Cohort
from salmonlib.data.genes.symbols import feature_names
from salmonlib.data.screen import DrugScreen

#: The fewest patients whose means and deviations can stand for their kind of tumour.
MIN_PATIENTS = 10


def shared_genes(cohort: Cohort, screen: DrugScreen) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Cut a cohort's and a screen's expression to the genes that vary in both, under their current symbols.

    Parameters
    ----------
    cohort : Cohort
        Its first layer of the kind ``mrna`` is taken.
    screen : DrugScreen
        Its layer ``mrna`` is taken.

    Returns
    -------
    DataFrame, DataFrame
        The patients and the lines that have expression, by the same genes. If either lacks such a layer,
        both are empty.

    Examples
    --------
    >>> screen = sl.DrugScreen({"mrna": pd.DataFrame({"HER2": [1, 2], "no gene": [3, 4]})})
    >>> tumours, lines = sl.shared_genes(cohort, screen)
    >>> list(lines)
    ['ERBB2']
    """
    layers = [name for name, kind in cohort.kinds.items() if kind == "mrna"]
    if not layers or "mrna" not in screen.layers:
        return pd.DataFrame(), pd.DataFrame()
    patients, lines = _by_symbol(cohort.layers[layers[0]]), _by_symbol(screen.layers["mrna"])
    genes = patients.columns.intersection(lines.columns, sort=False)
    genes = genes[(patients[genes].std() > 0) & (lines[genes].std() > 0)]
    return patients[genes], lines[genes]


def _by_symbol(table: pd.DataFrame) -> pd.DataFrame:
    table = table.set_axis(feature_names(table.columns), axis=1)
    return table.loc[:, ~table.columns.duplicated()].dropna(how="all")


def match_scale(patients: pd.DataFrame, lines: pd.DataFrame) -> pd.DataFrame:
    """Give each gene, over the patients, the mean and standard deviation that it has over the lines.

    This uses no response. It removes the platform's effect, and with it any real difference between the
    average tumour and the average line, so what is left is how the patients differ from one another.

    Parameters
    ----------
    patients, lines : DataFrame
        Samples by the same genes, as `shared_genes` gives them. It takes ten patients or more.

    Returns
    -------
    DataFrame of shape (patients, genes)

    Examples
    --------
    >>> lines = pd.DataFrame({"ESR1": [1, 2, 3]})
    >>> sl.match_scale(cohort.layers["mrna"][["ESR1"]], lines)["ESR1"].agg(["mean", "std"]).round().tolist()
    [2.0, 1.0]
    """
    if len(patients) < MIN_PATIENTS:
        raise InputError(
            f"Only {len(patients)} patients have expression, and matching their scale to that of the lines "
            f"takes {MIN_PATIENTS}. Score them together with a larger cohort from the same platform."
        )
    if len(absent := patients.columns.difference(lines.columns)):
        raise InputError(
            f"The lines lack the genes {some(absent)}. Cut both tables with `shared_genes` first."
        )
    lines = lines[patients.columns]
    z = (patients - patients.mean()) / patients.std().replace(0, np.inf)
    return z * lines.std() + lines.mean()
