"""The patients of a study: their omics layers, covariates and outcomes."""

import copy
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError, some, suggest
from salmonlib.core.outcome_check import check_outcome
from salmonlib.data import frames
from salmonlib.data.assembly.covariates import describe, to_covariate
from salmonlib.data.assembly.leaks import refuse_leaks
from salmonlib.data.assembly.readings import Written
from salmonlib.data.assembly.twins import duplicates_error, find_duplicates
from salmonlib.data.cancers import barcode_cancers, cancer_code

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
    #: If the study has a `where`: the number of patients in the files, and then those left after each condition.
    scope: tuple[tuple[str, int], ...] = ()
    #: The values of the event's column that were taken for the event.
    event_values: tuple[str, ...] = ()
    #: Whether TMB counts ``mutations`` or ``genes``, if it came from a list of mutations.
    tmb_counts: str | None = None
    #: The layers and the covariates as they were written.
    layers: Mapping[str, Written] = field(default_factory=dict, repr=False)
    covariates: Mapping[str, Written] = field(default_factory=dict, repr=False)


class Cohort:
    """The patients of a study: their omics layers, covariates and outcomes, under one index.

    Tables are matched by their index, never by position. The patients are those of ``time``, or else of
    ``clinical``, or else of the first layer. To read a cohort from files, use `load_cohort`.

    Parameters
    ----------
    layers : dict of DataFrame
        Patients by features, on a log-like scale. A patient who lacks a layer has a row of NaN, or no row.
    clinical : DataFrame, optional
        Covariates known at baseline: numbers, ordered categories or text. Text follows the rules for
        files: stages and grades get their order, and other text becomes lower-case categories.
    time : Series, optional
        Follow-up in months, or as durations. Leave it out, with ``event``, for patients who are only to be scored.
    event : Series, optional
        True where follow-up ended in the event, False where it was censored.
    kinds : dict, optional
        Each layer's kind: mrna, mirna, methylation, protein, cnv, mutation, eigengenes (which skips module
        finding) or other. By default it is the layer's name if that is a kind, and else other.
    burdens : DataFrame, optional
        ``CNB`` (kilobases) and ``TMB`` (a count). Models take their logarithms.
    annotations : DataFrame, optional
        Columns that no model sees, such as ``batch`` and subtype.
    filtered : collection of str, optional
        Layers whose features were already chosen by variance, and are not filtered again.
    endpoint : Endpoint, optional
        The words for the outcome and its event. By default, overall survival and death.
    origin : Origin, optional
        The cohort's name, and how it was read from its files. `load_cohort` fills it in.
    known_at_baseline : collection of str, optional
        Covariates to accept although their names or values look like part of the outcome.
    categorical : collection of str, optional
        Covariates that get an effect for each level, although they hold numbers or stages.
    cancer : str, optional
        TCGA's code for the cancer, such as ``KIRC``, or ``other`` if TCGA has none. The pan-cancer prior leaves
        that cancer out. TCGA barcodes override it; with neither, the prior is off.

    Attributes
    ----------
    patients : Index
        The ids, in the order of every table's rows.
    layers : dict of DataFrame
        Floats, of shape (patients, features).
    clinical, burdens, annotations : DataFrame
        A row for each patient. One that was not given has no columns.
    time, event : Series or None
        Follow-up in months, and whether it ended in the event.
    kinds : dict
        Every layer's kind.
    filtered, known_at_baseline, categorical : frozenset
        As given.
    cancer : str or None
        As given. `cancers` tells what the barcodes say.
    endpoint : Endpoint
        Its ``name``, and the words for one ``event`` and for several ``events``.
    origin : Origin
        Its ``dropped`` lists each patient, sample and feature that was left out, with the reason. Its
        ``scales`` and ``notes`` say what was decided while reading.

    Raises
    ------
    InputError
        If a covariate or a feature gives the outcome away, or two patients have one profile.

    Examples
    --------
    >>> ids = ["a", "b", "c"]
    >>> sl.Cohort(
    ...     layers={"mrna": pd.DataFrame({"ESR1": [9.1, 4.2, 8.7], "TP53": [6.0, 7.5, 6.4]}, ids)},
    ...     clinical=pd.DataFrame({"age": [61, 47, 70], "stage": ["IIA", "III", "I"]}, ids),
    ...     time=pd.Series([80.0, 14.5, 52.0], ids),
    ...     event=pd.Series([False, True, False], ids),
    ... )
    <Cohort: 3 patients, 1 deaths; layers: mrna (2); covariates: age, stage>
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
        cancer: str | None = None,
    ) -> None:
        indexed = [t for t in (time, clinical, *layers.values()) if isinstance(t, pd.Series | pd.DataFrame)]
        if not indexed:
            raise InputError("A cohort needs at least one layer or a clinical table, as a DataFrame.")
        self.patients: pd.Index = indexed[0].index.rename("patient")
        self.layers = {
            name: frames.as_floats(f"Layer {name!r}", self._aligned(f"Layer {name!r}", table, partial=True))
            for name, table in layers.items()
        }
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
        self.cancer = cancer_code(cancer)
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
            self._set_outcome(time, event, indexed)

    def _set_outcome(self, time: Any, event: Any, tables: list[Any]) -> None:
        if isinstance(event, pd.Series):
            tables = [*tables, event]
        one_order = isinstance(time, pd.Series) or all(_in_order(t.index, self.patients) for t in tables)
        time = self._column("time", time, one_order)
        event = self._column("event", event, one_order)
        time, event = check_outcome(time, event)
        measured = self.layers | {"burdens": self.burdens}
        refuse_leaks(self.clinical, measured, time, event, self.known_at_baseline)
        if pairs := find_duplicates(self.layers, self.patients, time, event):
            raise duplicates_error(pairs, self.patients)
        self.time = pd.Series(time, self.patients, name="time")
        self.event = pd.Series(event, self.patients, name="event")

    def _aligned(self, name: str, table: pd.DataFrame | None, partial: bool = False) -> pd.DataFrame:
        if table is None:
            return pd.DataFrame(index=self.patients)
        table = frames.checked_labels(name, table, "patients")
        absent = self.patients.difference(table.index)
        if len(absent) and (len(absent) == len(self) or not partial):
            raise InputError(
                f"{name} has no row for patients {some(absent)}; its rows are {some(table.index)}. "
                "Every table needs patients in rows, under the same ids."
            )
        return table.reindex(self.patients, copy=False).set_axis(self.patients, copy=False)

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
        """Return the outcome as arrays, or refuse a cohort that has none.

        Returns
        -------
        time, event : ndarray of shape (patients,)
            Follow-up in months, and True where it ended in the event.
        """
        if self.time is None:
            raise InputError(
                "This cohort has no outcomes: give `time` and `event` to fit or evaluate a model."
            )
        return self.time.to_numpy(), self.event.to_numpy()

    def subset(self, patient_ids: Iterable[Any]) -> Cohort:
        """Choose patients.

        Parameters
        ----------
        patient_ids : list, Index or boolean Series
            The ids, each once, or a Series that is True for the patients to keep.

        Returns
        -------
        Cohort
            Those patients, in the order of the ids.

        Examples
        --------
        >>> older = cohort.subset(cohort.clinical["age"] >= 65)
        >>> int(older.clinical["age"].min())
        65
        """
        positions = frames.positions_of(self.patients, patient_ids, "patients")
        part = copy.copy(self)
        part.patients = self.patients[positions]
        part.layers = {name: table.iloc[positions] for name, table in self.layers.items()}
        for name in ("clinical", "burdens", "annotations", "time", "event"):
            if (table := getattr(self, name)) is not None:
                setattr(part, name, table.iloc[positions])
        return part

    def replace(self, **changes: Any) -> Cohort:
        """Change some of the cohort's parts.

        Parameters
        ----------
        **changes
            Any of the arguments of `Cohort`.

        Returns
        -------
        Cohort
            A new cohort, which is checked like any other. This one stays as it is.

        Examples
        --------
        >>> cohort.replace(layers={"mirna": cohort.layers["mirna"]}, clinical=cohort.clinical[["age"]])
        <Cohort: 767 patients, 101 deaths; layers: mirna (503); covariates: age>
        """
        arguments = {name: value for name, value in vars(self).items() if name != "patients"}
        layers = changes.get("layers", self.layers)
        arguments["kinds"] = {name: kind for name, kind in self.kinds.items() if name in layers}
        return Cohort(**arguments | changes)

    def fingerprint(self) -> str:
        """Hash everything that a fitted model or an analysis can take from the cohort.

        That is every table with its labels and types, every setting, and the way in which the files were
        read. The cohort's name and notes, and the list of what was dropped, play no part.

        Returns
        -------
        str
            A SHA-256 in hexadecimal, which is the same in every process.
        """
        parts = {name: value for name, value in vars(self).items() if name not in ("patients", "origin")}
        return frames.content_hash(
            parts,
            _how_read(self.origin.layers, self.layers),
            _how_read(self.origin.covariates, self.clinical),
            self.origin.tmb_counts,
            self.origin.members,
        )

    def coverage(self) -> pd.DataFrame:
        """Tell who has each layer.

        Returns
        -------
        DataFrame of shape (patients, layers)
            True where the patient has any value in the layer.

        Examples
        --------
        >>> cohort.coverage().sum().to_dict()
        {'mrna': 767, 'mirna': 767, 'methylation': 767}
        """
        present = {name: frames.has_layer(table) for name, table in self.layers.items()}
        return pd.DataFrame(present, self.patients, dtype=bool)

    def cancers(self) -> pd.Series:
        """Tell each patient's cancer: by their TCGA barcode, or else by ``cancer``.

        Returns
        -------
        Series
            By patient, TCGA's code or ``other``. It is missing where neither tells.

        Examples
        --------
        >>> cohort.replace(cancer="KIRC").cancers().unique().tolist()
        ['BRCA']
        """
        by_barcode = barcode_cancers(self.patients)
        return by_barcode.where(by_barcode.notna(), self.cancer)

    def _headline(self) -> str:
        events = "no outcomes" if self.event is None else f"{self.event.sum()} {self.endpoint.events}"
        return f"{len(self):,} patients, {events}"

    def _repr_html_(self) -> str:
        parts = frames.layer_parts(self.layers, self.kinds)
        roles = {"covariate": self.clinical, "burden": self.burdens, "annotation": self.annotations}
        for role, table in roles.items():
            parts += [(name, role, describe(column), column.count()) for name, column in table.items()]
        return frames.summary_html(f"{self.origin.name}: {self._headline()}", parts, "Patients")

    def __repr__(self) -> str:
        layers = ", ".join(f"{name} ({table.shape[1]:,})" for name, table in self.layers.items())
        covariates = some([*self.clinical, *self.burdens], 8)
        return f"<Cohort: {self._headline()}; layers: {layers}; covariates: {covariates}>"


def _how_read(files: Mapping[str, Written], tables: Any) -> dict[str, object]:
    """Return what a model can learn of the files behind the tables that are still as they were read."""
    found: dict[str, object] = {}
    for name, written in files.items():
        if name in tables and written.is_source_of(tables[name]):
            unconverted = None if written.values is written.result else written.values
            found[name] = (written.reading, written.settled_by, unconverted)
    return found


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
