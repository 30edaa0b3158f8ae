"""Joining the clinical table, the layers and the burdens into a cohort."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError, some
from salmonlib.data.assembly.clinical import Clinical
from salmonlib.data.assembly.ledger import Ledger
from salmonlib.data.assembly.readings import Written
from salmonlib.data.assembly.twins import find_twins, refuse_samples_as_patients, twins_error
from salmonlib.data.cohort import Cohort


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
        faults["censored, but has a time for the event"] = outcome["contradicted"]
    if layers:
        measured = set().union(*(layer.index for layer in layers.values()))
        faults["has no sample in any layer"] = pd.Series(~outcome.index.isin(measured), outcome.index)
    if "time" in outcome:
        _refuse_biased_gaps(outcome[outcome.index.isin(measured)] if layers else outcome)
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
        patients = _each_once(outcome.loc[patients, ["time", "event"]], layers, clinical.owners, ledger)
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
    cohort = Cohort(
        layers,
        covariates,
        time=outcome.loc[patients].get("time"),
        event=outcome.loc[patients].get("event"),
        kinds=kinds,
        burdens=measured_burdens,
        annotations=annotations,
        filtered=filtered,
        endpoint=clinical.endpoint,
        known_at_baseline=clinical.known_at_baseline,
        categorical=clinical.categorical,
    )
    cohort.origin = ledger.origin(
        event_values=tuple(clinical.event_values),
        layers={name: _held_once(each, cohort.layers[name]) for name, each in ledger.layers.items()},
        covariates={
            name: replace(each, result=cohort.clinical[name]) for name, each in ledger.covariates.items()
        },
        **origin,
    )
    return cohort


def _held_once(written: Written, layer: pd.DataFrame) -> Written:
    """Point to the cohort's own table wherever that has the same values, so that memory holds them once."""
    unconverted = np.may_share_memory(written.values.to_numpy(), written.result.to_numpy())
    same = unconverted and written.values.columns.equals(layer.columns)
    return replace(written, values=layer if same else written.values, result=layer)


def _refuse_biased_gaps(outcome: pd.DataFrame) -> None:
    """Refuse to drop patients for lack of a time if that would drop mostly the living, or mostly the dead."""
    untimed, events = ~(outcome["time"] >= 0), outcome["event"]
    lost = np.array([(untimed & (events == value)).sum() for value in (1, 0)])
    sizes = np.array([(events == value).sum() for value in (1, 0)])
    if not sizes.all() or lost.max() < 5:
        return
    low, high = np.sort(lost / sizes)
    overall = lost.sum() / sizes.sum()
    error = np.sqrt(overall * (1 - overall) * (1 / sizes).sum())
    if high >= 0.2 and (high > 2.5 * low or high > low + 0.3) and high - low > 3 * error:
        raise InputError(
            f"{lost[0]:,} of the {sizes[0]:,} patients with the event have no time, against {lost[1]:,} of the "
            f"{sizes[1]:,} who are censored. Dropping them would bias every curve. Name a column that times "
            "everybody, or two, as in `time: [to_event, to_last_contact]`."
        )


def _each_once(
    outcome: pd.DataFrame, layers: Mapping[str, pd.DataFrame], owners: pd.Series | None, ledger: Ledger
) -> pd.Index:
    """Return the patients, with one id for those who have the same profile and outcome under several."""
    patients, time, event = outcome.index, outcome["time"].to_numpy(), outcome["event"].to_numpy()
    while twins := find_twins(layers, patients, time, event):
        if unlike := [(a, b, name) for a, b, name in twins if (time[a], event[a]) != (time[b], event[b])]:
            raise twins_error(unlike, patients)
        later = sorted({second for _, second, _ in twins})
        ledger.drop("patient", patients[later], "clinical", "the same profile and outcome as another id")
        patients, time, event = patients.delete(later), np.delete(time, later), np.delete(event, later)
    refuse_samples_as_patients(outcome.loc[patients], owners)
    return patients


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
