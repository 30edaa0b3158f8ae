"""Patient and sample ids: whose a sample is, and which of a patient's samples is used."""

import fnmatch
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

import pandas as pd

from salmonlib.core.errors import InputError, some
from salmonlib.data.assembly import tissues
from salmonlib.data.assembly.load_report import LoadReport
from salmonlib.data.cancers import BARCODE
from salmonlib.data.study.schema import SamplesSpec
from salmonlib.data.tables.geo_records import ACCESSION
from salmonlib.data.tables.reader import Table
from salmonlib.data.tables.values import has_name, to_text

PATIENT_COLUMNS = (
    *("bcr_patient_barcode", "patient_id", "case_submitter_id", "cases_submitter_id", "patient"),
    *("submitter_id", "case_id", "subject_id", "participant_id", "patientid", "subject", "case"),
)
SAMPLE_COLUMNS = ("sample_id", "sample_submitter_id", "submitter_id_samples", "sampleid", "sample", "barcode")

#: A wide table's further columns are measurements, and say nothing of its samples.
MOST_COLUMNS = 300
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
    loose = {name: _loose(name) for name in names}
    uses = Counter(loose.values())
    return {form: name for name, form in loose.items() if uses[form] == 1} | {name: name for name in loose}


class SampleMap:
    """The patients of the clinical table, and the way from any sample's id to one of them."""

    def __init__(self, patients: Iterable[str], sample_types: Sequence[str] | None = None) -> None:
        self.patients = list(patients)
        self.sample_types = list(sample_types or ["primary"])
        self._types_named = sample_types is not None
        #: The patients and samples that `where` puts outside the study.
        self.out_of_scope: set[str] = set()
        #: By a file's name or id, the sample in it, from a GDC sample sheet.
        self.files: dict[str, str] = {}
        self._patients = _unambiguous(self.patients)
        #: By the id of a sample that a table lists, its patient and its kind of tissue.
        self._owners: dict[str, tuple[str, str]] = {}
        self._samples: dict[str, str] = {}
        self._traits = pd.DataFrame()
        #: Whether the study file has said which samples are the tumours, so that the rest need no question.
        self.tumours_named = False

    def add_samples(self, table: Table, spec: SamplesSpec) -> pd.Series:
        """Learn whose each sample is from a sample table, and return the sample of each of its rows."""
        samples = table.text(spec.id) if spec.id else table.text(*SAMPLE_COLUMNS, ACCESSION)
        if spec.patient:
            owners = table.text(spec.patient)
        elif not table.find(*PATIENT_COLUMNS) and samples.str.match(BARCODE).any():
            owners = samples
        else:
            owners = table.text(*PATIENT_COLUMNS)
        if table.find("file_name"):
            owners, samples = owners.str.split(", ").str[0], _tumours_of_files(table, samples)
            for column in filter(None, map(table.find, ("file_name", "file_id"))):
                self.files |= dict(zip(table.text(column), samples, strict=True))
        described = _described(table, samples, owners)
        if spec.tumour:
            kinds = _marked(table.text(spec.type) if spec.type else samples, spec.tumour, table.source)
            self.tumours_named = True
        else:
            named = [table.column(spec.type).name] if spec.type else _type_columns(table)
            kinds = tissues.tissue_kinds(described, named, owners)
        self._add(samples, owners, kinds, described, table.source)
        return samples

    def add_clinical(self, table: Table, ids: pd.Series) -> pd.DataFrame:
        """Learn what the clinical table says of samples: their ids, or that some of its rows are normal tissue.

        Returns the columns that name the samples.
        """
        columns = [name for name in SAMPLE_COLUMNS if has_name(table.cells.columns, name)][:1]
        # GEO's files name a sample by its accession or its title, and R's by the row's name.
        others = [ACCESSION, "title", ""] if table.find(ACCESSION) else [""]
        columns += [
            name
            for name in others
            if (table.cells.columns == name).sum() == 1 and _are_names(table.text(name))
        ]
        names = [samples for samples in map(table.text, columns) if self._names_samples(samples, ids)] or [
            ids
        ]
        described = _described(table, names[0], ids)
        kinds = tissues.tissue_kinds(described, _type_columns(table), ids)
        only_normal = (kinds == "normal").groupby(ids).transform("all")
        for samples in names:
            # Under a patient's own id, only normal tissue is passed over, and only if no row says otherwise.
            is_patient = names[0] == ids
            self._add(
                samples,
                ids,
                kinds.mask(is_patient).mask(is_patient & only_normal, "normal"),
                described,
                table.source,
            )
        return pd.concat(names, axis=1)

    def _names_samples(self, samples: pd.Series, ids: pd.Series) -> bool:
        """A column that gives two patients one name, or a patient another's, holds something else."""
        pairs = pd.DataFrame({"sample": samples, "owner": ids}).dropna().drop_duplicates()
        another_patients = pairs["sample"].isin(self.patients) & (pairs["sample"] != pairs["owner"])
        return not (pairs.empty or pairs["sample"].duplicated().any() or another_patients.any())

    def _add(
        self, samples: pd.Series, owners: pd.Series, kinds: pd.Series, described: pd.DataFrame, source: str
    ) -> None:
        for sample, owner, kind in zip(samples, owners, kinds.fillna("primary"), strict=True):
            if isinstance(sample, str) and isinstance(owner, str):
                entry = (patient_id(owner), barcode_type(sample) if kind == "primary" else kind)
                if self._owners.setdefault(sample, entry) != entry:
                    raise InputError(f"{source} gives sample {sample} two patients or two types. Keep one.")
        self._samples = _unambiguous(self._owners)
        traits = tissues.sample_traits(described).set_axis(samples)
        traits = pd.concat([self._traits, traits]) if len(self._traits) else traits
        self._traits = traits[~traits.index.duplicated()]

    def _listed_as(self, name: str) -> str | None:
        return self._samples.get(name) or self._samples.get(_loose(name))

    def _identify(self, name: str) -> tuple[str | None, str]:
        sample = self._listed_as(name)
        owner, kind = self._owners[sample] if sample else (patient_id(name), barcode_type(name))
        return self._patients.get(owner) or self._patients.get(_loose(owner)), kind

    def count(self, names: Iterable[object]) -> int:
        """Count the names that belong to a patient."""
        return sum(isinstance(name, str) and self._identify(name)[0] is not None for name in names)

    def patients_of(self, names: pd.Series) -> pd.Series:
        """Return the patient whom each name belongs to, or NaN."""
        return names.map({name: self._identify(name)[0] for name in names.dropna().unique()})

    def mostly_other_tumours(self, names: Collection[object]) -> Counter[str]:
        """Count by type the patients who have no primary tumour among ``names``, if those are most of them."""
        kinds: dict[str, set[str]] = {}
        for patient, kind in (self._identify(name) for name in names if isinstance(name, str)):
            if (
                patient
                and patient not in self.out_of_scope
                and kind in ("primary", "recurrent", "metastatic")
            ):
                kinds.setdefault(patient, set()).add(kind)
        others = Counter(max(each) for each in kinds.values() if "primary" not in each)
        return others if 2 * others.total() > len(kinds) else Counter()

    def ask_about_other_tumours(self, names: Collection[object], source: str) -> None:
        """Stop where the default of primary tumours alone would leave out most of the patients."""
        if not self._types_named and (others := self.mostly_other_tumours(names)):
            raise InputError(
                f"{source}: most patients, {others.total():,}, have only a {' or '.join(others)} sample. Should "
                f"those be used? Under `cohort:`, add `sample_types: [primary, {', '.join(others)}]`, or "
                "`sample_types: [primary]` to leave them out."
            )

    def choose(self, names: Sequence[object], source: str, report: LoadReport) -> pd.Series:
        """Return, by patient, the position in ``names`` of the sample to use. Report the others.

        The first of ``sample_types`` that a patient has is used, and of replicates the one whose id sorts
        first. Samples are never averaged.
        """
        for first, second in self.replicates(names):
            self._refuse_other_kinds(str(names[first]), str(names[second]), source)
        chosen: dict[str, int] = {}
        for *_, position, patient in self._ranked(names, source, report):
            if chosen.setdefault(patient, position) != position:
                report.drop("sample", [names[position]], source, "another sample of the patient is used")
        return pd.Series(chosen, dtype=int)

    def replicates(self, names: Sequence[object]) -> list[tuple[int, int]]:
        """Return the positions of each pair of samples that only their order chooses between.

        TCGA's barcodes, and a study file that names the tumours, leave no doubt that those are replicates.
        """
        first: dict[str, tuple[int, int]] = {}
        pairs = []
        for rank, _, position, patient in self._ranked(names, "", LoadReport()):
            best, used = first.setdefault(patient, (rank, position))
            if used != position and rank == best and not BARCODE.match(str(names[position])):
                pairs.append((used, position))
        return [] if self.tumours_named else pairs

    def _refuse_other_kinds(self, first: str, second: str, source: str) -> None:
        listed = [self._listed_as(first), self._listed_as(second)]
        if None in listed:
            return
        for name, values in self._traits.loc[listed].items():
            if values.nunique() > 1:
                column = name if name == tissues.ENDING else repr(name)
                raise which_tumour_error(first, second, source, f"differ in {column} ({some(values)})")

    def _ranked(
        self, names: Sequence[object], source: str, report: LoadReport
    ) -> list[tuple[int, str, int, str]]:
        """Return the rank of the type, loose id, position and patient of each usable sample, the best first."""
        ranked = []
        for position, name in enumerate(names):
            if not isinstance(name, str) or not name:
                report.drop("sample", [f"number {position + 1}"], source, "has no id")
                continue
            patient, kind = self._identify(name)
            if patient in self.out_of_scope or self._listed_as(name) in self.out_of_scope:
                continue
            if patient is None:
                report.drop("sample", [name], source, "not in the clinical table")
            elif kind not in self.sample_types:
                report.drop("sample", [name], source, f"{kind} tissue")
            else:
                ranked.append((self.sample_types.index(kind), _loose(name), position, patient))
        return sorted(ranked)


def which_tumour_error(first: str, second: str, source: str, difference: str) -> InputError:
    """Make the question for two samples of one patient that are no replicates."""
    return InputError(
        f"{source}: the samples {first} and {second} are of one patient, but {difference}. Which is the tumour? "
        "Under `samples:`, name the column that says so in `type:` and its value in `tumour:`, or give a pattern "
        'of ids, as in `tumour: "*_T"`. If they are replicates, write `tumour: "*"`.'
    )


def _tumours_of_files(sheet: Table, samples: pd.Series) -> pd.Series:
    """Name each file of a GDC sample sheet by one sample. One made from a tumour and its normal lists both."""
    column = sheet.find(*tissues.TYPE_COLUMNS)
    types = sheet.text(column).fillna("") if column else pd.Series("", samples.index)

    def tumour(listed: str, described: str) -> str:
        names, normal = listed.split(", "), ["normal" in each.casefold() for each in described.split(", ")]
        return min(zip(normal, names, strict=True))[1] if len(normal) == len(names) else min(names)

    return samples.dropna().combine(types[samples.notna()], tumour).reindex(samples.index)


def _are_names(text: pd.Series) -> bool:
    """Rows that are just numbered could meet a layer's Entrez ids."""
    return text.is_unique and not text.astype(str).str.isdecimal().all()


def _type_columns(table: Table) -> list[str | None]:
    return [table.find(name) for name in tissues.TYPE_COLUMNS]


def _described(table: Table, samples: pd.Series, owners: pd.Series) -> pd.DataFrame:
    """Return, as text, what a table says of its samples."""
    cells = table.cells.loc[:, ~table.cells.columns.duplicated()].iloc[:, :MOST_COLUMNS]
    cells = cells.drop(columns=[samples.name, owners.name], errors="ignore")
    described = {name: to_text(column) for name, column in cells.items()}
    described[tissues.ENDING] = tissues.id_endings(samples).mask(samples.str.match(BARCODE, na=False))
    return pd.DataFrame(described, samples.index, dtype=object)


def _marked(values: pd.Series, patterns: list[str], source: str) -> pd.Series:
    """Call the samples that fit a pattern primary tumours, and the rest other tissue."""
    expression = "|".join(fnmatch.translate(pattern.replace("[", "[[]")) for pattern in patterns)
    fits = values.fillna("").str.match(expression, case=False)
    if not fits.any():
        raise InputError(
            f"{source}: no sample fits `tumour: {some(patterns)}`. The column {values.name!r} holds "
            f"{some(values.dropna().unique(), 6)}."
        )
    return fits.map({True: "primary", False: "other"})
