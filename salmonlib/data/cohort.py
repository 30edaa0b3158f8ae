"""The patients of a study: their omics layers, covariates and outcomes."""

import copy
import hashlib
import html
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError, some, suggest
from salmonlib.core.matching import selected
from salmonlib.core.outcome_check import check_outcome
from salmonlib.data.assembly.covariates import describe, to_covariate
from salmonlib.data.assembly.leaks import refuse_leaks, refuse_outcomes_in_layers
from salmonlib.data.assembly.readings import Written
from salmonlib.data.assembly.twins import find_twins, twins_error

KINDS = ("mrna", "mirna", "methylation", "protein", "cnv", "mutation", "eigengenes", "other")
DROPPED_COLUMNS = ["what", "id", "source", "reason"]


@dataclass(frozen=True)
class Endpoint:
    """What the outcome means, in the words that the pages use."""

    name: str = "overall survival"
    event: str = "death"
    events: str = "deaths"
    cause_specific: bool = False


@dataclass(frozen=True)
class Origin:
    """How a cohort came from its files. No model's input depends on the outcome through this."""

    name: str = "your cohort"
    description: str = ""
    #: Everything left out: ``what`` is patient, sample or feature, and ``source`` is the table's role.
    dropped: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=DROPPED_COLUMNS))
    #: By layer, one sentence on the scale that was found and what was done to it.
    scales: Mapping[str, str] = field(default_factory=dict)
    #: By layer of kind ``eigengenes``, the member genes of each column, where they are known.
    members: Mapping[str, Mapping[str, list[str]]] = field(default_factory=dict)
    #: By file name, its SHA-256.
    hashes: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    #: The values of the event's column that were taken for the event.
    event_values: tuple[str, ...] = ()
    #: Whether TMB counts ``mutations`` or ``genes``, if it came from a list of mutations.
    tmb_counts: str | None = None
    #: The layers and the covariates as they were written.
    layers: Mapping[str, Written] = field(default_factory=dict, repr=False)
    covariates: Mapping[str, Written] = field(default_factory=dict, repr=False)


class Cohort:
    """Patients in rows, with one index shared by every table.

    Parameters
    ----------
    layers : dict of DataFrame
        Patients by features, on a log-like scale. A patient who lacks a layer has a row of NaN.
    clinical : DataFrame, optional
        Covariates known at baseline: numbers, ordered categories or text. Text follows the rules for
        files: stages and grades get their order, and other text becomes lower-case categories.
    time : Series, optional
        Follow-up in months, or as durations. Leave it out, with ``event``, for patients who are only to be scored.
    event : Series, optional
        True where follow-up ended in the event, False where it was censored.
    kinds : dict, optional
        Each layer's kind, by default its name. ``eigengenes`` skips module finding.
    burdens : DataFrame, optional
        ``CNB`` (kilobases) and ``TMB`` (a count). Models take their logarithms.
    annotations : DataFrame, optional
        Columns that no model sees, such as ``batch`` and subtype.
    filtered : collection of str, optional
        Layers whose features were already chosen by variance, and are not filtered again.
    known_at_baseline : collection of str, optional
        Covariates to accept although their names or values look like part of the outcome.
    categorical : collection of str, optional
        Covariates that get an effect for each level, although they hold numbers or stages.

    Raises
    ------
    InputError
        If a covariate or a feature gives the outcome away, or two patients have one profile.
    """

    def __init__(
        self,
        layers: Mapping[str, pd.DataFrame],
        clinical: pd.DataFrame | None = None,
        time: Any = None,
        event: Any = None,
        kinds: Mapping[str, str] | None = None,
        burdens: pd.DataFrame | None = None,
        annotations: pd.DataFrame | None = None,
        filtered: Iterable[str] = (),
        endpoint: Endpoint | None = None,
        origin: Origin | None = None,
        known_at_baseline: Iterable[str] = (),
        categorical: Iterable[str] = (),
    ) -> None:
        indexed = [t for t in (time, clinical, *layers.values()) if isinstance(t, pd.Series | pd.DataFrame)]
        if not indexed:
            raise InputError("A cohort needs at least one layer or a clinical table, as a DataFrame.")
        self.patients: pd.Index = indexed[0].index.rename("patient")
        self.layers = {name: self._layer(name, table) for name, table in layers.items()}
        clinical = self._aligned("clinical", clinical)
        self.categorical = frozenset(categorical)
        typed = {
            name: to_covariate(column, "clinical", categorical=name in self.categorical)
            for name, column in clinical.items()
        }
        self.clinical = pd.DataFrame(typed, self.patients, clinical.columns)
        self.known_at_baseline = frozenset(known_at_baseline)
        self.burdens = self._aligned("burdens", burdens)
        self.annotations = self._aligned("annotations", annotations)
        self.kinds = {name: name if name in KINDS else "other" for name in layers} | dict(kinds or {})
        self.filtered = frozenset(filtered)
        self.endpoint = endpoint or Endpoint()
        self.origin = origin or Origin()
        for name, kind in self.kinds.items():
            if kind not in KINDS:
                raise InputError(f"Layer {name!r} has the unknown kind {kind!r}. {suggest(kind, KINDS)}")
        if (time is None) != (event is None):
            raise InputError("Give both `time` and `event`, or neither.")
        self.time: Any = None
        self.event: Any = None
        if time is not None:
            given = [*indexed, event] if isinstance(event, pd.Series) else indexed
            one_order = isinstance(time, pd.Series) or all(_in_order(t.index, self.patients) for t in given)
            time, event = check_outcome(
                self._column("time", time, one_order), self._column("event", event, one_order)
            )
            refuse_leaks(self.clinical, time, event, self.known_at_baseline)
            refuse_outcomes_in_layers(self.layers | {"burdens": self.burdens}, time, event)
            if twins := find_twins(self.layers, self.patients, time, event):
                raise twins_error(twins, self.patients)
            self.time = pd.Series(time, self.patients, name="time")
            self.event = pd.Series(event, self.patients, name="event")

    def _aligned(self, name: str, table: pd.DataFrame | None, partial: bool = False) -> pd.DataFrame:
        if table is None:
            return pd.DataFrame(index=self.patients)
        table = table.rename(columns=str, copy=False)
        for what, labels in (("patients", table.index), ("columns", table.columns)):
            if labels.has_duplicates:
                repeated = some(labels[labels.duplicated()].unique())
                raise InputError(f"{name} repeats these {what}: {repeated}. Keep one of each.")
        absent = self.patients.difference(table.index)
        if len(absent) > (len(self.patients) - 1 if partial else 0):
            raise InputError(
                f"{name} has no row for patients {some(absent)}; its rows are {some(table.index)}. "
                "Every table needs patients in rows, under the same ids."
            )
        return table.reindex(self.patients, copy=False).set_axis(self.patients, copy=False)

    def _layer(self, name: str, table: pd.DataFrame) -> pd.DataFrame:
        table = self._aligned(f"Layer {name!r}", table, partial=True)
        if len(text := table.select_dtypes(exclude=["number", "bool"]).columns):
            raise InputError(f"Layer {name!r} has columns that are not numbers: {some(text)}.")
        dtype = np.float32 if (table.dtypes == np.float32).all() else np.float64
        values = table.to_numpy(dtype, na_value=np.nan)
        if np.isinf(values).any():
            raise InputError(f"Layer {name!r} has infinite values. Take log(x + 1) instead of log(x).")
        return pd.DataFrame(values, self.patients, table.columns, copy=False)

    def _column(self, name: str, values: Any, one_order: bool) -> Any:
        if isinstance(values, pd.Series):
            return self._aligned(name, values.to_frame()).iloc[:, 0]
        if not one_order:
            raise InputError(
                f"The tables have their patients in different orders, so the order of `{name}` is unknown. "
                "Give it as a Series that is indexed by patient."
            )
        if len(values) != len(self):
            raise InputError(f"{name} has {len(values)} values for {len(self)} patients.")
        return values

    def __len__(self) -> int:
        return len(self.patients)

    def outcome(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the times and events as arrays, or refuse a cohort that has none."""
        if self.time is None:
            raise InputError("This cohort has no outcomes: give `time` and `event` to fit or judge a model.")
        return self.time.to_numpy(), self.event.to_numpy()

    def subset(self, patient_ids: Iterable[Any]) -> "Cohort":
        """Return the cohort of these patients, in this order, or of those whom a boolean Series marks."""
        ids = selected(self.patients, patient_ids)
        positions = self.patients.get_indexer(ids)
        if (positions < 0).any():
            raise InputError(f"The cohort has no patients {some(ids[positions < 0])}.")
        if ids.has_duplicates:
            raise InputError(f"Patients {some(ids[ids.duplicated()])} are asked for more than once.")
        part = copy.copy(self)
        part.patients = self.patients[positions]
        part.layers = {name: table.iloc[positions] for name, table in self.layers.items()}
        for name in ("clinical", "burdens", "annotations", "time", "event"):
            if (table := getattr(self, name)) is not None:
                setattr(part, name, table.iloc[positions])
        return part

    def replace(self, **changes: Any) -> "Cohort":
        """Return a cohort with some of the constructor's arguments changed."""
        arguments = {name: value for name, value in vars(self).items() if name != "patients"}
        layers = changes.get("layers", self.layers)
        arguments["kinds"] = {name: kind for name, kind in self.kinds.items() if name in layers}
        return Cohort(**arguments | changes)

    def fingerprint(self) -> str:
        """Hash everything that an analysis can depend on."""
        written = (*self.origin.layers.items(), *self.origin.covariates.items())
        readings = [
            (name, each.reading.scale, each.reading.base, each.reading.missing) for name, each in written
        ]
        digest = hashlib.sha256(repr((self.endpoint, readings)).encode())
        for name, table in self.layers.items():
            digest.update(repr((name, self.kinds[name], name in self.filtered, list(table))).encode())
            digest.update(np.ascontiguousarray(table.to_numpy()).data)
        outcome = pd.DataFrame({"time": self.time, "event": self.event}, self.patients)
        for table in (self.clinical, self.burdens, self.annotations, outcome):
            digest.update((table.to_csv() + repr(table.dtypes.to_list())).encode())
        return digest.hexdigest()

    def coverage(self) -> pd.DataFrame:
        """Return, for each patient and layer, whether the patient has any value in the layer."""
        present = {name: ~np.isnan(table.to_numpy()).all(axis=1) for name, table in self.layers.items()}
        return pd.DataFrame(present, self.patients, dtype=bool)

    def _headline(self) -> str:
        events = "no outcomes" if self.event is None else f"{self.event.sum()} {self.endpoint.events}"
        return f"{len(self):,} patients, {events}"

    def _repr_html_(self) -> str:
        """Show counts alone, so that a notebook with this display names no patient."""
        covered = self.coverage().sum()
        rows = [
            (name, "layer", f"{table.shape[1]:,} features of kind {self.kinds[name]}", covered[name])
            for name, table in self.layers.items()
        ]
        for role, table in (
            ("covariate", self.clinical),
            ("burden", self.burdens),
            ("annotation", self.annotations),
        ):
            rows += [(name, role, describe(column), column.count()) for name, column in table.items()]
        parts = pd.DataFrame(rows, columns=["Name", "Role", "Holds", "Patients"])
        heading = html.escape(f"{self.origin.name[:1].upper()}{self.origin.name[1:]}: {self._headline()}")
        body = f"<p><strong>{heading}</strong></p>{parts.to_html(index=False, border=0)}"
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'

    def __repr__(self) -> str:
        layers = ", ".join(f"{name} ({table.shape[1]:,})" for name, table in self.layers.items())
        covariates = some([*self.clinical, *self.burdens], 8)
        return f"<Cohort: {self._headline()}; layers: {layers}; covariates: {covariates}>"


def _in_order(index: pd.Index, patients: pd.Index) -> bool:
    """Tell whether the patients who are in both come in the same order."""
    return bool(index[index.isin(patients)].equals(patients[patients.isin(index)]))


def check_cohort(cohort: object) -> None:
    """Refuse anything else where a cohort is needed."""
    if not isinstance(cohort, Cohort):
        raise InputError(
            f"This needs a Cohort, and was given a {type(cohort).__name__}. Make one with `load_cohort`, from "
            "a study file or a name, or with `Cohort`, from tables."
        )
