"""A study: a cohort, a title and parameters."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from salmonlib.core.errors import InputError, suggest
from salmonlib.data.assembly.own_cohort import load_own
from salmonlib.data.cohort import Cohort
from salmonlib.data.datasets.cohorts import COHORTS, described, load_builtin
from salmonlib.data.genes.gene_sets import LIBRARIES
from salmonlib.data.genes.signatures import BUILT_IN
from salmonlib.data.study.schema import CohortSpec, StudySpec, validated
from salmonlib.data.study.yaml_file import read_yaml

#: The parameters that can hold paths, and the names in them that are not paths.
_PATH_PARAMETERS = {
    "gene_sets": LIBRARIES,
    "pathway_sets": LIBRARIES,
    "screen": ("gdsc1", "gdsc2"),
    "replicate": tuple(COHORTS),
    "signatures": tuple(BUILT_IN),
}


@dataclass(frozen=True)
class Study:
    """What a study file says. No data is read until ``load``."""

    #: A built-in cohort's name, or the absolute path of the study file.
    source: str
    title: str
    #: The name of the cohort if it is built in, else None.
    builtin: str | None
    #: As given, except that paths are absolute.
    parameters: dict[str, Any] = field(default_factory=dict)
    spec: CohortSpec | None = None
    description: str = ""

    def load(self) -> Cohort:
        """Read the cohort."""
        if self.spec is None:
            return load_builtin(str(self.builtin))
        return load_own(self.spec, Path(self.source).parent, self.title, self.description)

    def without_outcomes(self) -> Study:
        """Return the study of the same patients, to be scored whatever is known of their follow-up."""
        if self.spec is None:
            return self
        clinical = self.spec.clinical.model_copy(update={"time": [], "event": None})
        return replace(self, spec=self.spec.model_copy(update={"clinical": clinical}))


def read_study(source: str | Path = "tcga-brca") -> Study:
    """Read and check a study file, or describe the default study of a built-in cohort."""
    if str(source) in COHORTS:
        named = described(str(source))
        return Study(str(source), str(named.title), str(source), _parameters(named))
    path = Path(source).expanduser().absolute()
    if not path.suffix and not path.exists():
        raise InputError(
            f"{str(source)!r} is neither a study file nor a cohort. {suggest(str(source), COHORTS)}"
        )
    path = path.parent.resolve() / path.name
    study = validated(StudySpec, read_yaml(path), path.name)
    parameters = resolve_paths(_parameters(study), path.parent)
    if not isinstance(study.cohort, str):
        spec = validated(CohortSpec, study.cohort, path.name, ("cohort",))
        return Study(str(path), study.title or "Your cohort", None, parameters, spec, study.description)
    name = study.cohort.casefold()
    if name not in COHORTS:
        raise InputError(f"{path.name}: there is no cohort {study.cohort!r}. {suggest(name, COHORTS)}")
    named = described(name)
    return Study(str(path), study.title or str(named.title), name, _parameters(named) | parameters)


def _parameters(study: StudySpec) -> dict[str, Any]:
    top = {"replicate": study.replicate, "signatures": study.signatures}
    return study.parameters | {name: value for name, value in top.items() if value is not None}


def resolve_paths(parameters: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """Make the paths among the parameters absolute, taking them as relative to ``folder``."""

    def resolved(value: Any, names: tuple[str, ...]) -> Any:
        if isinstance(value, list):
            return [resolved(item, names) for item in value]
        if isinstance(value, dict):  # A named signature is a path, unless its genes are written out.
            return {
                key: resolved(item, names) if isinstance(item, str) else item for key, item in value.items()
            }
        if not isinstance(value, str):
            return value
        if value.casefold() in names:
            return value.casefold()
        return str(folder.absolute() / Path(value.replace("\\", "/")).expanduser())

    changed = dict(parameters)
    for name in changed.keys() & _PATH_PARAMETERS.keys():
        value = changed[name]
        if isinstance(value, str) and name != "screen":
            value = [item.strip() for item in value.split(",") if item.strip()]
        changed[name] = resolved(value, _PATH_PARAMETERS[name])
    return changed
