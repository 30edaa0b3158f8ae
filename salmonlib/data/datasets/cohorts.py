"""The cohorts that have names. Each is a study file in ``data/cohorts``, whose paths are those of the registry."""

import functools
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from salmonlib.core.cache import Cache, recalled
from salmonlib.core.paths import asset
from salmonlib.data.assembly.joining import Parts, assemble
from salmonlib.data.assembly.own_cohort import read_parts
from salmonlib.data.cohort import Cohort
from salmonlib.data.datasets import bundled
from salmonlib.data.datasets.relabelling import relabelled
from salmonlib.data.genes.gene_sets import read_gmt
from salmonlib.data.genes.symbols import to_symbols
from salmonlib.data.registry import registry
from salmonlib.data.study.schema import CohortSpec, StudySpec, validated
from salmonlib.data.study.yaml_file import read_yaml
from salmonlib.data.tables.files import sha256
from salmonlib.data.tables.reader import read_table

#: By name, the study file.
COHORTS = {path.stem: path for path in sorted(asset("data", "cohorts").glob("*.yml"))}
_BUNDLED_SOURCE = "The Cancer Genome Atlas Network (2012), Nature 490:61-70"
#: The smallest share of tumours in which a gene of the mutation layer of ``tcga-brca-full`` is mutated.
_RAREST_MUTATION = 0.01


def described(name: str) -> StudySpec:
    """Return a named cohort's study file."""
    return _described(name).model_copy(deep=True)


@functools.cache
def _described(name: str) -> StudySpec:
    study: StudySpec = validated(StudySpec, read_yaml(COHORTS[name]), name)
    return study


def files_named(name: str) -> list[str]:
    """Return the paths, in the registry or among the bundled data, of a named cohort's files."""
    named = [table.path for table in CohortSpec.model_validate(described(name).cohort).files]
    return list(dict.fromkeys([*named, *registry().query("data_set == @name")["file"]]))


def citations(name: str) -> list[str]:
    """Return the works to cite for a named cohort's data."""
    files, cited = files_named(name), registry().set_index("file")["citation"]
    return list(dict.fromkeys(cited.get(file, _BUNDLED_SOURCE) for file in files))


def load_builtin(name: str) -> Cohort:
    """Load a named cohort, downloading what it needs. The downloaded ones are converted once."""
    study, named = described(name), files_named(name)
    downloads = registry().query("file in @named").set_index("file")["sha256"].to_dict()
    paths = {file: asset("data", file) for file in named if file not in downloads}
    hashes = {file: sha256(path) for file, path in paths.items()} | downloads
    if not downloads:
        return recalled(name, repr([study, hashes]), lambda: _read(name, study, paths, hashes))
    from salmonlib.data.datasets.downloads import fetch

    paths |= {file: fetch(file) for file in downloads}
    return Cache().get(name, repr([study, hashes]), lambda: _read(name, study, paths, hashes))


def _read(name: str, study: StudySpec, paths: dict[str, Path], hashes: dict[str, str]) -> Cohort:
    with tempfile.TemporaryDirectory() as folder:
        spec = CohortSpec.model_validate(_located(study.cohort, relabelled(paths, Path(folder))))
        packed = [key for key, layer in spec.layers.items() if Path(layer.path) in bundled.FILES.values()]
        others = {key: layer for key, layer in spec.layers.items() if key not in packed}
        parts = read_parts(spec.model_copy(update={"layers": others}), asset("data"))
    if packed:
        parts.layers = bundled.bundled_layers() | parts.layers
        parts.report.scales = bundled.SCALES | parts.report.scales
    known = _PECULIAR[name](parts, paths) if name in _PECULIAR else {}
    return assemble(parts, spec, name=study.title, description=study.description, hashes=hashes, **known)


def _located(section: Any, paths: dict[str, Path]) -> Any:
    """Put each file's place on this machine under its ``path``."""
    if isinstance(section, list):
        return [_located(item, paths) for item in section]
    if not isinstance(section, dict):
        return section
    return {
        key: str(paths[value]) if key == "path" else _located(value, paths) for key, value in section.items()
    }


def _without_rare_mutations(parts: Parts, _: dict[str, Path]) -> dict[str, Any]:
    mutated = parts.layers["mutation"]
    rare = mutated.mean() < _RAREST_MUTATION
    reason = f"mutated in under {_RAREST_MUTATION:.0%} of tumours"
    parts.report.drop("feature", mutated.columns[rare], "mutation", reason)
    parts.layers["mutation"] = mutated.loc[:, ~rare]
    return {}


def _without_a_repeated_array(parts: Parts, _: dict[str, Path]) -> dict[str, Any]:
    """Two patients have one profile. It is negative for ESR1, and only GSM615787's tumour stained so."""
    parts.layers["mrna"].loc["GSM615786"] = np.nan
    parts.report.drop("sample", ["GSM615786"], "mrna", "repeats another patient's array")
    return {}


def _as_published(parts: Parts, paths: dict[str, Path]) -> dict[str, Any]:
    """Add the burdens that the SALMON paper's authors computed, and the genes of their modules."""
    for name, file, column in (("CNB", "CNV.csv", "length_kb"), ("TMB", "TMB.csv", "all_somatic_mutations")):
        listed = read_table(paths[f"salmon-2019/{file}"])
        parts.burdens[name] = listed.numbers(column).set_axis(listed.text(""))
    parts.report.scales = dict.fromkeys(parts.layers, "The authors' eigengenes, as published.")
    mrna, mirna = (
        read_gmt(paths[f"salmon-2019/{stem}_mergedCluster.txt"], described=False)
        for stem in ("RNAseq", "miRNAseq")
    )
    mrna = {module: list(dict.fromkeys(to_symbols(genes))) for module, genes in mrna.items()}
    return {"members": {"mrna": mrna, "mirna": mirna}}


#: What no study file can say. Each changes a cohort's parts, and returns what more is known of its origin.
_PECULIAR: dict[str, Callable[[Parts, dict[str, Path]], dict[str, Any]]] = {
    "tcga-brca-full": _without_rare_mutations,
    "salmon-2019": _as_published,
    "gse25066": _without_a_repeated_array,
}
