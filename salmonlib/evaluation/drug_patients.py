"""Judging predicted sensitivity against the responses that were recorded in patients.

Each function takes one row per treatment: ``patient``, ``drug``, ``responded``, the model's call
``called``, the call ``mean_called`` of the drug's mean, and ``score``, higher for more sensitive.
"""

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from salmonlib.evaluation.drug_scores import resampling_weights
from salmonlib.stats.classification import auc
from salmonlib.stats.difference import Difference, bootstrapped


def by_treatment(treatments: pd.DataFrame) -> pd.DataFrame:
    """Return one row per ``drug``, most patients first.

    The columns are the counts of ``patients``, ``responders`` and those ``called`` sensitive; the model's
    ``accuracy`` with Wilson's 95% interval ``low`` to ``high``; the accuracies of the ``drug_mean`` and
    of ``always`` saying "responds"; and the ``auc``, which is NaN unless both outcomes occur.
    """
    rows = []
    for drug, own in treatments.groupby("drug"):
        responded = own["responded"]
        right = binomtest(int((own["called"] == responded).sum()), len(own))
        row = {
            "drug": drug,
            "patients": len(own),
            "responders": responded.sum(),
            "called": own["called"].sum(),
        }
        row |= {"accuracy": right.statistic, **right.proportion_ci(method="wilson")._asdict()}
        row |= {"drug_mean": (own["mean_called"] == responded).mean(), "always": responded.mean()}
        rows.append(row | {"auc": auc(responded, own["score"])})
    return pd.DataFrame(rows).sort_values("patients", ascending=False, kind="stable", ignore_index=True)


def against_baselines(
    treatments: pd.DataFrame, bootstraps: int = 1000, seed: int = 0
) -> dict[str, Difference]:
    """Return the gains in accuracy over ``always`` and over ``drug_mean``, and the ``auc`` less a half.

    The AUC compares a responder only with non-responders to the same drug. The intervals resample
    patients, because the drugs of one regimen share one outcome.
    """
    patient, names = pd.factorize(treatments["patient"])
    weights = resampling_weights(len(names), bootstraps, seed)[:, patient]
    responded, score, drug = (treatments[name].to_numpy() for name in ("responded", "score", "drug"))
    right = (treatments["called"] == responded).to_numpy(float)
    baselines = {"always": responded, "drug_mean": (treatments["mean_called"] == responded).to_numpy()}
    found = {name: weights @ (right - other) / weights.sum(axis=1) for name, other in baselines.items()}
    comparable = responded[:, None] & ~responded & (drug[:, None] == drug)
    wins = comparable * np.sign(score[:, None] - score) / 2
    excess, pairs = (((weights @ table) * weights).sum(axis=1) for table in (wins, comparable))
    found["auc"] = excess / np.where(pairs > 0, pairs, np.nan)
    return {name: bootstrapped(values) for name, values in found.items()}
