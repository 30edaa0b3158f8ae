"""Testing predicted sensitivity against the responses that were recorded in patients."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from salmonlib.core.errors import InputError, some, suggest
from salmonlib.data.datasets.drug_records import recorded_responses
from salmonlib.data.study import defaults
from salmonlib.evaluation.drug_scores import resampling_weights
from salmonlib.stats.classification import auc
from salmonlib.stats.difference import Difference, bootstrapped
from salmonlib.stats.thresholds import METHODS, thresholds

#: A resampled interval says nothing with fewer patients than this of either outcome.
MIN_OUTCOMES = 5
_COLUMNS = [
    "drug",
    "patients",
    "responders",
    "called",
    "accuracy",
    "low",
    "high",
    "drug_mean",
    "always",
    "auc",
]


@dataclass(repr=False, eq=False)
class DrugValidation:
    """What `validate_drugs` found. Its docstring describes the attributes."""

    treatments: pd.DataFrame
    scores: pd.DataFrame
    gains: dict[str, Difference]

    def __repr__(self) -> str:
        return f"<DrugValidation: {len(self.treatments):,} treatments with {len(self.scores):,} drugs>"


def validate_drugs(
    predicted: pd.DataFrame,
    measured: pd.DataFrame,
    records: pd.DataFrame | None = None,
    *,
    threshold: str = defaults.DRUG_THRESHOLD,
    bootstraps: int = defaults.BOOTSTRAPS,
    seed: int = 0,
) -> DrugValidation:
    """Test the ln IC50 that a model of cell lines predicts for patients against their recorded responses.

    Parameters
    ----------
    predicted : DataFrame
        Patients by drugs.
    measured : DataFrame
        The lines' ln IC50, lines by drugs. A patient is called sensitive at or below a drug's threshold in them.
    records : DataFrame, optional
        A row for each treatment: ``patient``, ``drug``, and True or False in ``responded``. Those without a
        prediction or a threshold are left out. By default, TCGA's record (Ding et al. 2016), which is
        downloaded if the patients have TCGA barcodes.
    threshold : {"kmeans", "waterfall"}
        As in `drug_thresholds`.
    bootstraps, seed : int
        The number of resamples and their seed. Patients are resampled, since a regimen's drugs share one outcome.

    Returns
    -------
    DrugValidation
        ``treatments`` is the records, with the model's ``score`` (higher is more sensitive), whether it ``called``
        the patient sensitive, and the same for the drug's mean, ``mean_called``.

        ``scores`` has a row for each ``drug``, most patients first: the counts of ``patients``, ``responders``
        and those ``called``; the ``accuracy`` with Wilson's 95% interval from ``low`` to ``high``; the accuracies
        of the ``drug_mean`` and of ``always`` saying "responds"; and the ``auc``, if both outcomes occur.

        ``gains`` has a `Difference` in accuracy from ``drug_mean`` and from ``always``, and one of the ``auc``
        within drugs from a half. It is empty unless five patients had each outcome of drugs that had both.

    Examples
    --------
    >>> predicted, measured = pd.DataFrame({"a": [0.0, 1.0, 9.0]}), pd.DataFrame({"a": [0.0, 10.0]})
    >>> records = pd.DataFrame({"patient": [0, 1, 2], "drug": "a", "responded": [True, True, False]})
    >>> sl.validate_drugs(predicted, measured, records).scores["accuracy"].item()
    1.0
    """
    if threshold not in METHODS:
        raise InputError(f"There is no threshold {threshold!r}. {suggest(threshold, METHODS)}")
    cuts = thresholds(measured, threshold).dropna()
    if records is None:
        records = recorded_responses(predicted.index, cuts.index)
    if absent := [name for name in ("patient", "drug", "responded") if name not in records]:
        raise InputError(f"`records` lacks the columns {some(absent)}. It needs patient, drug and responded.")
    if not records["responded"].isin([True, False]).all():
        raise InputError(
            "The column `responded` must be True or False. Recode it, and drop the unknown ones."
        )

    pairs = pd.MultiIndex.from_frame(records[["patient", "drug"]])
    ln_ic50 = predicted.stack(future_stack=True).reindex(pairs).to_numpy(float)
    cut, mean = (by_drug.reindex(records["drug"]).to_numpy() for by_drug in (cuts, measured.mean()))
    table = records.assign(score=-ln_ic50, called=ln_ic50 <= cut, mean_called=mean <= cut)
    table = table[~np.isnan(ln_ic50) & ~np.isnan(cut)].astype({"responded": bool})

    mixed = table[table.groupby("drug")["responded"].transform("nunique") == 2]
    enough = mixed.groupby("responded")["patient"].nunique().min() >= MIN_OUTCOMES
    return DrugValidation(table, _scores(table), _gains(table, bootstraps, seed) if enough else {})


def _scores(treatments: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for drug, own in treatments.groupby("drug"):
        responded = own["responded"]
        right = binomtest(int((own["called"] == responded).sum()), len(own))
        counts = len(own), responded.sum(), own["called"].sum()
        accuracy = right.statistic, *right.proportion_ci(method="wilson")
        baselines = (own["mean_called"] == responded).mean(), responded.mean()
        rows.append((drug, *counts, *accuracy, *baselines, auc(responded, own["score"])))
    table = pd.DataFrame(rows, columns=_COLUMNS)
    return table.sort_values("patients", ascending=False, kind="stable", ignore_index=True)


def _gains(treatments: pd.DataFrame, bootstraps: int, seed: int) -> dict[str, Difference]:
    patient, names = pd.factorize(treatments["patient"])
    weights = resampling_weights(len(names), bootstraps, seed)[:, patient]
    responded, score, drug = (treatments[name].to_numpy() for name in ("responded", "score", "drug"))
    right = (treatments["called"] == responded).to_numpy(float)
    baselines = {"drug_mean": (treatments["mean_called"] == responded).to_numpy(), "always": responded}
    found = {name: weights @ (right - other) / weights.sum(axis=1) for name, other in baselines.items()}
    # The AUC compares a responder only with non-responders to the same drug.
    comparable = responded[:, None] & ~responded & (drug[:, None] == drug)
    wins = comparable * np.sign(score[:, None] - score) / 2
    excess, pairs = (((weights @ table) * weights).sum(axis=1) for table in (wins, comparable))
    found["auc"] = excess / np.where(pairs > 0, pairs, np.nan)
    return {name: bootstrapped(values) for name, values in found.items()}
