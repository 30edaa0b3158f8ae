"""Joining the clinical table, the layers and the burdens into a cohort."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from salmonlib.core.errors import InputError, some
from salmonlib.data.clinical import Clinical
from salmonlib.data.cohort import Cohort
from salmonlib.data.ledger import Ledger


def assemble(
    clinical: Clinical,
    layers: Mapping[str, pd.DataFrame],
    ledger: Ledger,
    burdens: Mapping[str, pd.Series] | None = None,
    kinds: Mapping[str, str] | None = None,
    filtered: Iterable[str] = (),
    **origin: Any,
) -> Cohort:
    """Keep, in the clinical table's order, the patients with a usable outcome and at least one layer."""
    outcome = clinical.outcome
    faults = {}
    if "time" in outcome:
        faults["the event is missing"] = outcome["event"].isna()
        faults["the follow-up time is missing"] = outcome["time"].isna()
        faults["the follow-up time is negative"] = outcome["time"] < 0
    if layers:
        measured = set().union(*(layer.index for layer in layers.values()))
        faults["has no sample in any layer"] = pd.Series(~outcome.index.isin(measured), outcome.index)
    patients = outcome.index
    for reason, fault in faults.items():
        ledger.drop("patient", patients[fault[patients]], "clinical", reason)
        patients = patients[~fault[patients]]
    if patients.empty:
        reasons = dict.fromkeys(reason for what, _, _, reason in ledger.rows if what == "patient")
        raise InputError(f"No patient is left ({some(reasons, 5)}). Check the columns in the study file.")
    for name, layer in layers.items():
        if not layer.index.isin(patients).any():
            raise InputError(f"No patient in the layer {name!r} has a usable outcome. Leave the layer out.")
    if "time" in outcome:
        for name in clinical.covariates.columns[clinical.covariates.loc[patients].isna().all()]:
            raise InputError(
                f"The covariate {name!r} is missing for every patient. Remove it from `covariates`."
            )
    covariates, annotations = (
        _used(table.loc[patients]) for table in (clinical.covariates, clinical.annotations)
    )
    measured_burdens = pd.DataFrame(burdens or {}, patients)
    if "time" in outcome:
        for name in measured_burdens.columns[measured_burdens.isna().all()]:
            ledger.drop("feature", [name], "burdens", "known for none of the patients who were kept")
        measured_burdens = measured_burdens.dropna(axis=1, how="all")
    return Cohort(
        layers,
        covariates,
        time=outcome.loc[patients].get("time"),
        event=outcome.loc[patients].get("event"),
        kinds=kinds,
        burdens=measured_burdens,
        annotations=annotations,
        filtered=filtered,
        endpoint=clinical.endpoint,
        origin=ledger.origin(**origin),
        known_at_baseline=clinical.known_at_baseline,
    )


def _used(table: pd.DataFrame) -> pd.DataFrame:
    """Forget the unordered categories that only dropped patients had."""
    unordered = {
        name: column
        for name, column in table.items()
        if column.dtype == "category" and not column.cat.ordered
    }
    return table.assign(
        **{str(name): column.cat.remove_unused_categories() for name, column in unordered.items()}
    )
