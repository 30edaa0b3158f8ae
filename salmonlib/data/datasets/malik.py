"""The matrices, targets and outputs that Malik et al. (2021) saved from their two MATLAB sessions."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.io import loadmat

from salmonlib.core.errors import InputError, suggest
from salmonlib.data.datasets.downloads import fetch
from salmonlib.data.tables.reader import read_table


class Session(NamedTuple):
    """One saved network, with samples in rows, as `load_malik_session` describes it."""

    inputs: pd.DataFrame
    targets: Any
    outputs: Any
    role: pd.Series
    best_epoch: int


def load_malik_session(task: str) -> Session:
    """Download one of the two MATLAB sessions that Malik et al. (2021) published, and read it.

    Parameters
    ----------
    task : {"survival", "drugs"}
        The risk classifier, whose 314 patients are followed by SMOTE's 218 rows, or the drug network.

    Returns
    -------
    inputs : DataFrame
        Samples by features. The features have no names, so the columns are (layer, position).
    targets, outputs : Series or DataFrame
        The true classes and the network's scores, or measured and predicted ln IC50 (lines, drugs).
    role : Series
        ``training``, ``validation`` or ``test``: the part that each sample played in the last round of training.
    best_epoch : int
        The step of that round whose weights were kept.

    Examples
    --------
    >>> session = sl.load_malik_session("drugs")
    >>> session.inputs.shape, session.targets.shape
    ((42, 72), (42, 100))
    """
    readers = {"survival": _survival_session, "drugs": _drug_session}
    if task not in readers:
        raise InputError(f"Malik et al. published no session for {task!r}. {suggest(task, readers)}")
    return readers[task]()


def _survival_session() -> Session:
    layers = ["rna", "mirna", "methylation", "cnv", "mutation", "protein", "clinical"]
    session = _read("matlab_Neuralnet_94-percent_finalmodel_session.mat", layers)
    return session._replace(targets=pd.Series(session.targets == 1), outputs=pd.Series(session.outputs))


def _drug_session() -> Session:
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
