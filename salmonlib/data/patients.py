"""Patient and sample ids: whose a sample is, and which of a patient's samples is used."""

import re
from collections.abc import Iterable, Sequence

import pandas as pd

from salmonlib.core.errors import InputError
from salmonlib.data.ledger import Ledger
from salmonlib.data.study_file import SamplesSpec
from salmonlib.data.tables import Table

BARCODE = re.compile(
    r"TCGA[-._](?P<site>[A-Z\d]{2})[-._](?P<person>[A-Z\d]{4})(?![A-Z\d])([-._](?P<sample>\d\d))?",
    re.IGNORECASE,
)
PATIENT_COLUMNS: tuple[str, ...] = (
    "bcr_patient_barcode",
    "patient_id",
    "case_submitter_id",
    "cases_submitter_id",
    "patient",
)
PATIENT_COLUMNS += ("submitter_id", "case_id", "subject_id", "participant_id", "patientid", "subject", "case")
SAMPLE_COLUMNS = ("sample_id", "sample_submitter_id", "submitter_id_samples", "sampleid", "sample", "barcode")

_TYPE_COLUMNS = ("sample_type", "tissue_type", "tumor_descriptor")
_TYPE_WORDS = {
    "normal": "normal|control|healthy|adjacent",
    "metastatic": "metasta",
    "recurrent": "recur|relapse",
}
#: TCGA's codes for tumours. From 10 up, they are normal tissue, controls and cell lines.
_TYPE_CODES = {1: "primary", 3: "primary", 9: "primary", 6: "metastatic", 7: "metastatic"}


def patient_id(name: str) -> str:
    """Cut a TCGA barcode of any length or style down to its patient. Other ids stay as they are."""
    barcode = BARCODE.match(name)
    return f"TCGA-{barcode['site']}-{barcode['person']}".upper() if barcode else name


def source_sites(patients: pd.Index) -> pd.Series | None:
    """Return the tissue source sites, if every id is a TCGA barcode."""
    barcodes = [BARCODE.match(patient) for patient in patients]
    sites = [barcode["site"] for barcode in barcodes if barcode]
    return pd.Series(sites, patients, dtype="category") if len(sites) == len(patients) else None


def barcode_type(name: str) -> str:
    """Return the kind of tissue that a TCGA barcode names. Anything else counts as a primary tumour."""
    barcode = BARCODE.match(name)
    code = int(barcode["sample"] or 1) if barcode else 1
    return _TYPE_CODES.get(code, "recurrent" if code < 10 else "normal")


def _loose(name: str) -> str:
    """Undo what R and typists do to an id: case, dots for dashes, an X before a digit."""
    return re.sub(r"^x(?=\d)", "", re.sub(r"[\W_]", ".", name.casefold()))


def _unambiguous(names: Iterable[str]) -> dict[str, str]:
    """Map each name, and its loose form unless another name shares that, to the name."""
    exact = pd.Series({name: _loose(name) for name in names}, dtype=object)
    return {loose: name for name, loose in exact.drop_duplicates(keep=False).items()} | {
        n: n for n in exact.index
    }


class Roster:
    """The patients of the clinical table, and the way from any sample's id to one of them."""

    def __init__(self, patients: Iterable[str], sample_types: Sequence[str] = ("primary",)) -> None:
        self.patients = list(patients)
        self.sample_types = list(sample_types)
        #: By file name, the sample in it, from a GDC sample sheet.
        self.files: dict[str, str] = {}
        self._patients = _unambiguous(self.patients)
        self._owners: dict[str, tuple[str, str]] = {}
        self._samples: dict[str, str] = {}

    def add_samples(self, table: Table, spec: SamplesSpec) -> pd.Series:
        """Learn whose each sample is from a sample table, and return the sample of each of its rows."""
        samples = table.text(*[spec.id] if spec.id else SAMPLE_COLUMNS)
        barcodes = not (spec.patient or table.find(*PATIENT_COLUMNS)) and samples.str.match(BARCODE).any()
        owners = samples if barcodes else table.text(*[spec.patient] if spec.patient else PATIENT_COLUMNS)
        typed = [spec.type] if spec.type else [name for name in _TYPE_COLUMNS if table.find(name)]
        described = pd.DataFrame({name: table.text(name) for name in typed}, samples.index).astype(str)
        if files := table.find("file_name"):
            # A file made from a tumour and its matched normal lists both.
            owners, samples = (
                owners.str.split(", ").str[0],
                samples.str.split(", ").map(min, na_action="ignore"),
            )
            described = described.mask(described.map(lambda text: ", " in text), "")
            self.files = dict(zip(table.text(files), samples, strict=True))
        for sample, owner, words in zip(samples, owners, described.to_numpy().tolist(), strict=True):
            if isinstance(sample, str) and isinstance(owner, str):
                kinds = (
                    kind for kind, stem in _TYPE_WORDS.items() if re.search(stem, " ".join(words).casefold())
                )
                entry = (patient_id(owner), next(kinds, barcode_type(sample)))
                if self._owners.setdefault(sample, entry) != entry:
                    raise InputError(
                        f"{table.source} gives sample {sample} two patients or two types. Keep one."
                    )
        self._samples = _unambiguous(self._owners)
        return samples

    def _identify(self, name: str) -> tuple[str | None, str]:
        sample = self._samples.get(name) or self._samples.get(_loose(name))
        owner, kind = self._owners[sample] if sample else (patient_id(name), barcode_type(name))
        return self._patients.get(owner) or self._patients.get(_loose(owner)), kind

    def count(self, names: Iterable[object]) -> int:
        """Count the names that belong to a patient."""
        return sum(isinstance(name, str) and self._identify(name)[0] is not None for name in names)

    def choose(self, names: Sequence[object], source: str, ledger: Ledger) -> pd.Series:
        """Return, by patient, the position in ``names`` of the sample to use. Record the others.

        The first of ``sample_types`` that a patient has is used, and of replicates the one whose id sorts
        first. Samples are never averaged.
        """
        ranked = []
        for position, name in enumerate(names):
            if not isinstance(name, str) or not name:
                ledger.drop("sample", [f"number {position + 1}"], source, "has no id")
                continue
            patient, kind = self._identify(name)
            if patient is None:
                ledger.drop("sample", [name], source, "not in the clinical table")
            elif kind not in self.sample_types:
                ledger.drop("sample", [name], source, f"{kind} tissue")
            else:
                ranked.append((self.sample_types.index(kind), _loose(name), position, patient))
        chosen: dict[str, int] = {}
        for *_, position, patient in sorted(ranked):
            if chosen.setdefault(patient, position) != position:
                ledger.drop("sample", [names[position]], source, "another sample of the patient is used")
        return pd.Series(chosen, dtype=int)
