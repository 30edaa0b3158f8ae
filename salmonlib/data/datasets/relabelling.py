"""The downloaded tables whose patients or probes are known only by their order, or under other ids."""

from collections.abc import Callable, Mapping
from pathlib import Path

import pandas as pd

from salmonlib.data.tables.files import unpacked
from salmonlib.data.tables.r_tables import read_r
from salmonlib.data.tables.reader import read_table


def _nki(paths: Mapping[str, Path]) -> pd.DataFrame:
    """The patient who is ``NKI_122`` here is ``s122`` beside the genes."""
    table = read_table(paths["nki/NKI_curated.txt"])
    return pd.DataFrame({"er": table.text("er")}).set_axis(table.text("sample_name").str.replace("NKI_", "s"))


def _nci(paths: Mapping[str, Path]) -> pd.DataFrame:
    patients = read_table(paths["nci/sotiriou03.descr.rda"]).text("Patients")
    probes = read_table(paths["nci/sotiriou03.geneID.rda"]).text("Unique.id")
    return _matrix(paths["nci/sotiriou03.data.GE.rda"]).T.set_axis(probes).set_axis(patients, axis=1)


def _gse3143(paths: Mapping[str, Path]) -> pd.DataFrame:
    patients = read_table(paths["gse3143/gse3143pheno.rda"]).text("TTBNO")
    genes = _matrix(paths["gse3143/gse3143.rda"])
    return genes.T.set_axis(patients, axis=1).rename(index=lambda name: name.removeprefix("HS_"))


def _matrix(path: Path) -> pd.DataFrame:
    with unpacked(path) as (plain, _):
        return read_r(plain, path.name, None, (), matrix=True).frame


_RELABELLED: dict[str, Callable[[Mapping[str, Path]], pd.DataFrame]] = {
    "nki/NKI_curated.txt": _nki,
    "nci/sotiriou03.data.GE.rda": _nci,
    "gse3143/gse3143.rda": _gse3143,
}


def relabelled(paths: Mapping[str, Path], folder: Path) -> dict[str, Path]:
    """Return the paths of a cohort's files, with a labelled copy in ``folder`` in place of each such table."""
    copies = {file: folder / paths[file].name for file in _RELABELLED.keys() & paths.keys()}
    for file, copy in copies.items():
        _RELABELLED[file](paths).to_parquet(copy)
    return {**paths, **copies}
