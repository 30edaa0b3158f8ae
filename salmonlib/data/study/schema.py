"""What a study file may say."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    ValidationError,
    model_validator,
)

from salmonlib.core.errors import InputError, suggest
from salmonlib.data.cancers import cancer_code
from salmonlib.data.cohort import KINDS
from salmonlib.data.study.parameters.base import Listed, Names
from salmonlib.data.tables.values import has_name, name_key


def _if_text(change: Callable[[str], Any]) -> BeforeValidator:
    return BeforeValidator(lambda value: change(value) if isinstance(value, str) else value)


_Word = _if_text(name_key)
_Plural = _if_text(lambda text: name_key(text).rstrip("s") + "s")
#: One column or value, or a list of them. Unlike ``Names``, text is not split at commas.
_InList = _if_text(lambda text: [text])
_OneOrMore = Annotated[list[str], _InList]


def _named_columns(value: Any) -> Any:
    """Let columns be listed, each as a column or as ``name: column``."""
    if not isinstance(value, str | list):
        return value
    items = [item.strip() for item in value.split(",") if item.strip()] if isinstance(value, str) else value
    pairs = (item if isinstance(item, dict) else {str(item): item} for item in items)
    return {name: column for pair in pairs for name, column in pair.items()}


_NamedColumns = Annotated[dict[str, str], BeforeValidator(_named_columns)]
#: Tells a list from a section where a key takes either, so that an error speaks of the one that was meant.
_ListOrSection = Discriminator(lambda value: "Spec" if isinstance(value, dict | BaseModel) else "list[]")
_LIST, _SECTION = Tag("list[]"), Tag("Spec")


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if isinstance(given, str) and "path" in cls.model_fields:
            return {"path": given}
        if not isinstance(given, dict):
            return given
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given:
            if name_key(key) not in known:
                raise ValueError(f"there is no key {key!r}. {suggest(key, known)}")
        return {name_key(key): value for key, value in given.items() if value is not None}


class FileSpec(_Section):
    """A table. Where there is a file for each sample, ``path`` is their folder or a pattern."""

    path: str
    sheet: str | None = None
    decimal: Annotated[Literal["point", "comma"], _Word] | None = None

    @property
    def mark(self) -> str | None:
        """The decimal mark, if it was given."""
        return {"point": ".", "comma": ",", None: None}[self.decimal]


class EndpointSpec(_Section):
    """An endpoint in the user's own words."""

    name: str
    event: str = "event"
    events: str | None = None
    cause_specific: bool = False


class DatesSpec(_Section):
    """Follow-up as the time between dates."""

    start: str = Field(alias="from")
    #: The date on which follow-up ended, or the events' dates and then that of the last contact.
    to: _OneOrMore = Field(min_length=1)
    order: Annotated[Literal["day_first", "month_first"], _Word] | None = None

    @property
    def day_first(self) -> bool | None:
        """Whether the day comes before the month, if that was given."""
        return None if self.order is None else self.order == "day_first"


class RangeSpec(_Section):
    """Limits, which are included."""

    min: str | None = None
    max: str | None = None

    @model_validator(mode="after")
    def _has_a_limit(self) -> RangeSpec:
        if self.min is None and self.max is None:
            raise ValueError("give `min`, `max` or both.")
        return self


class JoinSpec(FileSpec):
    """A table with more columns for the same patients."""

    id: str | None = None


_Condition = Annotated[
    Annotated[list[str], Field(min_length=1), _InList, _LIST] | Annotated[RangeSpec, _SECTION], _ListOrSection
]


class ClinicalSpec(FileSpec):
    """The table of patients."""

    id: str | None = None
    join: Annotated[
        list[JoinSpec], BeforeValidator(lambda value: value if isinstance(value, list) else [value])
    ] = []
    #: By column, the values or the range that the study's patients have. An empty one says that it has them all.
    where: dict[str, _Condition] | None = None
    time: Annotated[
        Annotated[list[str], Field(max_length=2), _InList, _LIST] | Annotated[DatesSpec, _SECTION],
        _ListOrSection,
    ] = []
    time_unit: Annotated[Literal["days", "weeks", "months", "years"], _Plural] | None = None
    event: str | None = None
    event_value: _OneOrMore = []
    endpoint: EndpointSpec | str | None = None
    #: By the name that the covariate gets, its column.
    covariates: _NamedColumns = {}
    categorical: Names = []
    known_at_baseline: Names = []
    annotations: _NamedColumns = {}
    batch: str | None = None
    #: The codes for missing, for all columns or by column. An empty list says that there are none.
    missing: dict[str, Names] | Names | None = None
    #: By column, what to read in place of some of its values.
    recode: dict[str, dict[str, str]] = {}

    @property
    def time_columns(self) -> list[str]:
        """The columns that follow-up is taken from."""
        return [*self.time.to, self.time.start] if isinstance(self.time, DatesSpec) else self.time

    @property
    def columns(self) -> list[str]:
        """Every column that is named here, other than the id."""
        names = [
            *self.time_columns,
            self.event,
            *self.covariates.values(),
            *self.annotations.values(),
            self.batch,
        ]
        return [name for name in (*names, *map(self.column_of, self.where or {})) if name]

    def column_of(self, name: str) -> str:
        """Return the column behind a covariate's or an annotation's name. Any other name is a column's own."""
        named = (self.annotations | self.covariates).items()
        return next((column for each, column in named if name_key(each) == name_key(name)), name)

    def codes(self, column: str) -> list[str]:
        """Return the codes for missing in a column."""
        if not isinstance(self.missing, dict):
            return self.missing or []
        return next((codes for name, codes in self.missing.items() if name_key(name) == name_key(column)), [])

    def settles_codes(self, column: str) -> bool:
        """Tell whether the study file has said that a column holds no other codes."""
        if isinstance(self.missing, dict):
            return has_name(self.missing, column)
        return self.missing == []

    @model_validator(mode="after")
    def _whole_outcome(self) -> ClinicalSpec:
        if bool(self.time) != bool(self.event):
            raise ValueError(
                "give both `time` and `event`, or neither for patients who are only to be scored."
            )
        for name in self.recode:
            if not has_name(self.columns, self.column_of(name)):
                raise ValueError(f"`recode` names {name!r}, which is not used. {suggest(name, self.columns)}")
        return self


class SamplesSpec(FileSpec):
    """The table that says whose each sample is. The usual column names need not be given."""

    id: str | None = None
    patient: str | None = None
    type: str | None = None
    #: The values of ``type``, or else the ids, of the samples to use. A ``*`` stands for any text.
    tumour: _OneOrMore = []


class SpanSpec(_Section):
    """A run of neighbouring columns, by the first and the last."""

    first: str = Field(alias="from")
    last: str = Field(alias="to")


class PlatformSpec(FileSpec):
    """The table of an array's probes. The usual column names need not be given."""

    id: str | None = None
    gene: str | None = None


class LayerSpec(FileSpec):
    """An omics layer."""

    kind: Annotated[str, _Word] | None = None
    scale: Annotated[Literal["auto", "counts", "log_counts", "linear", "log"], _Word] = "auto"
    #: The codes for missing. An empty list says that there are none.
    missing: Annotated[list[float], Listed] | None = None
    filtered: bool = False
    #: In files of one sample each, the column of values.
    column: str | None = None
    #: The features to read: names, in which a ``*`` stands for the part that is kept, or a run of columns.
    features: Annotated[Annotated[_OneOrMore, _LIST] | Annotated[SpanSpec, _SECTION], _ListOrSection] = []
    platform: PlatformSpec | None = None


class MutationsSpec(FileSpec):
    """A list of somatic mutations."""

    count: Annotated[Literal["mutations", "genes"], _Plural] = "mutations"


SampleType = Annotated[Literal["primary", "recurrent", "metastatic"], _Word]


class CohortSpec(_Section):
    """A user's own cohort."""

    #: TCGA's code, or ``other``.
    cancer: Annotated[str | None, BeforeValidator(cancer_code)] = None
    clinical: ClinicalSpec
    layers: dict[str, LayerSpec] = {}
    samples: SamplesSpec | None = None
    sample_types: Annotated[list[SampleType], _InList] | None = Field(None, min_length=1)
    #: The layers that a patient must have.
    require: Names = []
    segments: FileSpec | None = None
    mutations: MutationsSpec | None = None

    @model_validator(mode="after")
    def _known_kinds(self) -> CohortSpec:
        for name, kind in self.kinds.items():
            if kind not in KINDS:
                raise ValueError(f"layer {name!r} needs a `kind:` that is known. {suggest(kind, KINDS)}")
        for name in self.require:
            if name not in self.layers:
                raise ValueError(f"`require` names {name!r}, which is no layer. {suggest(name, self.layers)}")
        return self

    @property
    def kinds(self) -> dict[str, str]:
        """Each layer's kind: the one given, or else its name."""
        return {name: layer.kind or name_key(name) for name, layer in self.layers.items()}

    @property
    def files(self) -> list[FileSpec]:
        """Every table that the cohort is read from."""
        layers = [table for layer in self.layers.values() for table in (layer, layer.platform)]
        tables = [self.clinical, *self.clinical.join, self.samples, *layers, self.segments, self.mutations]
        return [table for table in tables if table is not None]


class StudySpec(_Section):
    """The top level. ``cohort`` is a name, or is checked as a ``CohortSpec``."""

    title: str | None = None
    description: str = ""
    cohort: Any = "tcga-brca"
    #: These two become the parameters of their names.
    replicate: Names | None = None
    signatures: Any = None
    parameters: dict[str, Any] = {}


def validated(model: Any, given: Any, source: str, within: tuple[str, ...] = ()) -> Any:
    """Check part of a study file, and say where the first problem is."""
    try:
        return model.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        keys = [*within, *(key for key in map(str, problem["loc"]) if "[" not in key and "Spec" not in key)]
        cause = {
            "missing": "this key is needed. Add it, indented under its section.",
            "model_type": "this needs indented `key: value` lines, with a space after each colon.",
            "dict_type": "this needs indented `name: value` lines, with a space after each colon.",
        }.get(problem["type"]) or problem["msg"].removeprefix("Value error, ")
        if problem["type"] not in ("missing", "value_error"):
            cause = f"{str(problem['input'])[:60]!r} does not fit: {cause.rstrip('.')}."
        raise InputError(f"{source}, {' > '.join(keys) or 'top level'}: {cause}") from None
