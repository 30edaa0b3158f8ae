"""What a study file may say."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from salmonlib.core.errors import InputError, suggest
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
    """Let covariates be listed, each as a column or as ``name: column``."""
    if not isinstance(value, str | list):
        return value
    items = [item.strip() for item in value.split(",") if item.strip()] if isinstance(value, str) else value
    pairs = (item if isinstance(item, dict) else {str(item): item} for item in items)
    return {name: column for pair in pairs for name, column in pair.items()}


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if isinstance(given, str) and "path" in cls.model_fields:
            return {"path": given}
        if not isinstance(given, dict):
            return given
        for key in given:
            if name_key(key) not in cls.model_fields:
                raise ValueError(f"there is no key {key!r}. {suggest(key, cls.model_fields)}")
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


class ClinicalSpec(FileSpec):
    """The table with one row for each patient."""

    id: str | None = None
    time: _OneOrMore = Field([], max_length=2)
    time_unit: Annotated[Literal["days", "weeks", "months", "years"], _Plural] | None = None
    event: str | None = None
    event_value: _OneOrMore = []
    endpoint: EndpointSpec | str | None = None
    #: By the name that the covariate gets, its column.
    covariates: Annotated[dict[str, str], BeforeValidator(_named_columns)] = {}
    categorical: Names = []
    known_at_baseline: Names = []
    annotations: Names = []
    batch: str | None = None
    #: The codes for missing, for all columns or by column. An empty list says that there are none.
    missing: dict[str, Names] | Names | None = None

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
    def _whole_outcome(self) -> "ClinicalSpec":
        if bool(self.time) != bool(self.event):
            raise ValueError(
                "give both `time` and `event`, or neither for patients who are only to be scored."
            )
        return self


class SamplesSpec(FileSpec):
    """The table that says whose each sample is. The usual column names need not be given."""

    id: str | None = None
    patient: str | None = None
    type: str | None = None
    #: The values of ``type``, or else the ids, of the samples to use. A ``*`` stands for any text.
    tumour: _OneOrMore = []


class LayerSpec(FileSpec):
    """An omics layer."""

    kind: Annotated[str, _Word] | None = None
    scale: Annotated[Literal["auto", "counts", "log_counts", "linear", "log"], _Word] = "auto"
    #: The codes for missing. An empty list says that there are none.
    missing: Annotated[list[float], Listed] | None = None
    filtered: bool = False
    #: In files of one sample each, the column of values.
    column: str | None = None


class MutationsSpec(FileSpec):
    """A list of somatic mutations."""

    count: Annotated[Literal["mutations", "genes"], _Plural] = "mutations"


SampleType = Annotated[Literal["primary", "recurrent", "metastatic"], _Word]


class CohortSpec(_Section):
    """A user's own cohort."""

    clinical: ClinicalSpec
    layers: dict[str, LayerSpec] = {}
    samples: SamplesSpec | None = None
    sample_types: Annotated[list[SampleType], _InList] = Field(["primary"], min_length=1)
    segments: FileSpec | None = None
    mutations: MutationsSpec | None = None

    @model_validator(mode="after")
    def _known_kinds(self) -> "CohortSpec":
        for name, kind in self.kinds.items():
            if kind not in KINDS:
                raise ValueError(f"layer {name!r} needs a `kind:` that is known. {suggest(kind, KINDS)}")
        return self

    @property
    def kinds(self) -> dict[str, str]:
        """Each layer's kind: the one given, or else its name."""
        return {name: layer.kind or name_key(name) for name, layer in self.layers.items()}

    @property
    def files(self) -> list[FileSpec]:
        """Every table that the cohort is read from."""
        tables = [self.clinical, self.samples, *self.layers.values(), self.segments, self.mutations]
        return [table for table in tables if table is not None]


class StudySpec(_Section):
    """The top level. ``cohort`` is a name, or is checked as a ``CohortSpec``."""

    title: str | None = None
    cohort: Any = "tcga-brca"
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
