"""Joining the clinical table, the layers and the burdens into a cohort."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError, some
from salmonlib.data.assembly.clinical import Clinical
from salmonlib.data.assembly.leaks import refuse_leaks
from salmonlib.data.assembly.load_report import LoadReport
from salmonlib.data.assembly.readings import Written
from salmonlib.data.assembly.twins import duplicates_error, find_duplicates, refuse_samples_as_patients
from salmonlib.data.cohort import Cohort
from salmonlib.data.study.schema import CohortSpec


@dataclass
class Parts:
    """What was read from a study's files, before the patients of each are matched."""

    clinical: Clinical
    layers: dict[str, pd.DataFrame]
    burdens: dict[str, pd.Series]
    report: LoadReport


def assemble(parts: Parts, spec: CohortSpec, **origin: Any) -> Cohort:
    """Keep, in the clinical table's order, the patients with a usable outcome and the layers that they need."""
    clinical, layers, report = parts.clinical, parts.layers, parts.report
    has_outcome = "time" in clinical.outcome
    patients = _usable_patients(clinical.outcome, layers, spec.require, report)
    burden_table = pd.DataFrame(parts.burdens, patients)
    if has_outcome:
        patients = _without_duplicates(clinical.outcome.loc[patients, ["time", "event"]], layers, report)
        refuse_samples_as_patients(clinical.outcome.loc[patients, ["time", "event"]], clinical.owners)
        if empty := _empty_columns(clinical.covariates.loc[patients]):
            raise InputError(
                f"The covariate {empty[0]!r} is missing for every patient. Remove it from `covariates`."
            )
        empty = _empty_columns(burden_table.loc[patients])
        report.drop("feature", empty, "burdens", "known for none of the patients who were kept")
        burden_table = burden_table.drop(columns=empty)
    cohort = Cohort(
        layers,
        _without_unused_categories(clinical.covariates.loc[patients]),
        kinds=spec.kinds,
        burdens=burden_table,
        annotations=_without_unused_categories(clinical.annotations.loc[patients]),
        filtered=[name for name, layer in spec.layers.items() if layer.filtered],
        endpoint=clinical.endpoint,
        known_at_baseline=clinical.known_at_baseline,
        categorical=clinical.categorical,
        cancer=spec.cancer,
    )
    if has_outcome:
        # Given the outcome, `Cohort` would search again for the duplicates and copies that are gone already.
        cohort.time = clinical.outcome["time"].reindex(cohort.patients)
        cohort.event = clinical.outcome["event"].reindex(cohort.patients) == 1
        unchecked = {name: t for name, t in cohort.layers.items() if name not in report.without_outcomes}
        unchecked["burdens"] = cohort.burdens
        refuse_leaks(cohort.clinical, unchecked, *cohort.outcome(), cohort.known_at_baseline)
    cohort.origin = report.origin(
        event_values=tuple(clinical.event_values),
        layers={name: _sharing_memory(each, cohort.layers[name]) for name, each in report.layers.items()},
        covariates={name: replace(c, result=cohort.clinical[name]) for name, c in report.covariates.items()},
        tmb_counts=spec.mutations and spec.mutations.count,
        **origin,
    )
    return cohort


def _usable_patients(
    outcome: pd.DataFrame, layers: Mapping[str, pd.DataFrame], required: list[str], report: LoadReport
) -> pd.Index:
    patients = outcome.index
    has_sample = pd.Series(not layers, patients)
    for layer in layers.values():
        has_sample |= patients.isin(layer.index)
    faults = {}
    if "time" in outcome:
        _refuse_biased_gaps(outcome[has_sample])
        faults["the event is missing"] = outcome["event"].isna()
        faults["the follow-up time is missing"] = outcome["time"].isna()
        faults["the follow-up time is negative"] = outcome["time"] < 0
        faults["censored, but has a time for the event"] = outcome["contradicted"]
    faults["has no sample in any layer"] = ~has_sample
    for name in required:
        faults[f"lacks the required layer {name}"] = pd.Series(~patients.isin(layers[name].index), patients)
    for reason, fault in faults.items():
        report.drop("patient", patients[fault[patients]], "clinical", reason)
        patients = patients[~fault[patients]]
    if patients.empty:
        reasons = dict.fromkeys(reason for what, _, _, reason in report.dropped if what == "patient")
        raise InputError(f"No patient is left ({some(reasons, 5)}). Check the columns in the study file.")
    for name, layer in layers.items():
        if not layer.index.isin(patients).any():
            raise InputError(f"No patient in the layer {name!r} has a usable outcome. Leave the layer out.")
    return patients


def _empty_columns(table: pd.DataFrame) -> list[str]:
    return list(table.columns[table.isna().all()])


def _sharing_memory(written: Written, layer: pd.DataFrame) -> Written:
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


def _without_duplicates(
    outcome: pd.DataFrame, layers: Mapping[str, pd.DataFrame], report: LoadReport
) -> pd.Index:
    """Return the patients, with one id for those who have the same profile and outcome under several."""
    patients, time, event = outcome.index, outcome["time"].to_numpy(), outcome["event"].to_numpy()
    while pairs := find_duplicates(layers, patients, time, event):
        if unlike := [(a, b, name) for a, b, name in pairs if (time[a], event[a]) != (time[b], event[b])]:
            raise duplicates_error(unlike, patients)
        later = sorted({second for _, second, _ in pairs})
        report.drop("patient", patients[later], "clinical", "the same profile and outcome as another id")
        patients, time, event = patients.delete(later), np.delete(time, later), np.delete(event, later)
    return patients


def _without_unused_categories(table: pd.DataFrame) -> pd.DataFrame:
    """Forget the unordered categories that only dropped patients had."""
    table = table.copy()
    for name, column in table.select_dtypes("category").items():
        if not column.cat.ordered:
            table[name] = column.cat.remove_unused_categories()
    return table
