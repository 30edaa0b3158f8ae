"""Putting tumours on the footing of cell lines, so that a model of the lines can score them."""

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError
from salmonlib.data.genes.symbols import feature_names

#: The fewest patients whose means and deviations can stand for their kind of tumour.
MIN_PATIENTS = 10


def shared_genes(patients: pd.DataFrame, lines: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Cut two expression tables to the genes that vary in both, under their current symbols."""
    patients, lines = (table.set_axis(feature_names(table.columns), axis=1) for table in (patients, lines))
    patients, lines = (t.loc[:, ~t.columns.duplicated()].dropna(how="all") for t in (patients, lines))
    genes = patients.columns.intersection(lines.columns, sort=False)
    genes = genes[(patients[genes].std() > 0) & (lines[genes].std() > 0)]
    return patients[genes], lines[genes]


def like_lines(patients: pd.DataFrame, lines: pd.DataFrame) -> pd.DataFrame:
    """Give each gene, over the patients, the mean and standard deviation that it has over the lines.

    This uses no response. It removes the platform's effect, and with it any real difference between the
    average tumour and the average line, so what is left is how the patients differ from one another.
    """
    if len(patients) < MIN_PATIENTS:
        raise InputError(
            f"Only {len(patients)} patients have expression, and matching their scale to that of the lines "
            f"takes {MIN_PATIENTS}. Score them together with a larger cohort from the same platform."
        )
    lines = lines[patients.columns]
    z = (patients - patients.mean()) / patients.std().replace(0, np.inf)
    return z * lines.std() + lines.mean()


def relative_response(predicted: pd.DataFrame, cohort: pd.DataFrame, measured: pd.DataFrame) -> pd.DataFrame:
    """Return how far predictions lie from the ``cohort``'s mean one, in deviations of the lines' responses.

    Negative means more sensitive than the typical patient. Unlike ln IC50, this compares across drugs.
    """
    return (predicted - cohort.mean()) / measured.std().replace(0, np.nan)
