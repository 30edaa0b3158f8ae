"""The matrices, targets and outputs that Malik et al. (2021) saved from their two MATLAB sessions."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.io import loadmat

from salmonlib.data.datasets.downloads import fetch
from salmonlib.data.tables.reader import read_table

#: The paper's number of patients. They come first in its matrix, and SMOTE's rows follow.
PATIENTS = 314
#: The file has no column names. This clinical column runs from 21 to 5,176, and the paper lists days to the
#: last follow-up among its inputs.
FOLLOW_UP = ("clinical", 1)


class Session(NamedTuple):
    """One saved network, with samples in rows.

    ``inputs`` has columns (layer, position). ``role`` is training, validation or test: the part that each
    sample played in the last round of training. ``best_epoch`` is the step of that round whose weights were kept.
    """

    inputs: pd.DataFrame
    targets: Any
    outputs: Any
    role: pd.Series
    best_epoch: int


def survival_session() -> Session:
    """Return the risk classifier's session. Targets are a boolean Series, and outputs a Series of scores."""
    layers = ["rna", "mirna", "methylation", "cnv", "mutation", "protein", "clinical"]
    session = _read("matlab_Neuralnet_94-percent_finalmodel_session.mat", layers)
    return session._replace(targets=pd.Series(session.targets == 1), outputs=pd.Series(session.outputs))


def drug_session() -> Session:
    """Return the drug network's session. Targets and outputs are tables of ln IC50, lines by drugs."""
    session = _read(
        "DrugResponsePrediction_model-matlab-session.mat", ["RNA", "methylation", "CNV", "mutation"]
    )
    # The spreadsheet holds the session's targets, in the same order and with their names.
    sheet = read_table(fetch("malik-2021/DR_100-screened_drugs_imputed.xlsx")).cells
    labels = {
        "index": pd.Index(sheet.iloc[:, 0], name="line"),
        "columns": pd.Index(sheet.columns[1:], name="drug"),
    }
    return session._replace(
        targets=pd.DataFrame(session.targets, **labels), outputs=pd.DataFrame(session.outputs, **labels)
    )


def _read(file: str, layers: list[str]) -> Session:
    saved = loadmat(
        fetch(f"malik-2021/{file}"), variable_names=[*layers, "t", "y", "tr"], simplify_cells=True
    )
    inputs = pd.concat({name: pd.DataFrame(saved[name].T.astype(float)) for name in layers}, axis=1)
    role = np.empty(len(inputs), object)
    for name, key in {"training": "trainInd", "validation": "valInd", "test": "testInd"}.items():
        role[saved["tr"][key] - 1] = name
    return Session(inputs, saved["t"].T, saved["y"].T, pd.Series(role), int(saved["tr"]["best_epoch"]))
