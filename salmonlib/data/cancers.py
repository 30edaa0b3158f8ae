"""Which of TCGA's cancers a cohort has, by its barcodes or by what its study file says."""

import functools
import re
from collections.abc import Iterable

import pandas as pd

from salmonlib.core.errors import InputError, some
from salmonlib.core.paths import asset

BARCODE = re.compile(
    r"TCGA[-._](?P<site>[A-Z\d]{2})[-._](?P<person>[A-Z\d]{4})(?![A-Z\d])([-._](?P<sample>\d\d))?",
    re.IGNORECASE,
)
#: The `cancer` of a cohort that has none of TCGA's.
OTHER = "other"
#: The codes under which Firehose and cBioPortal join the cancers of one tissue, and one cancer of each.
_JOINED = {"COADREAD": "COAD", "GBMLGG": "GBM", "KIPAN": "KIRC"}


@functools.cache
def tcga_cancers() -> pd.DataFrame:
    """Return, by TCGA's code, each cancer's ``name``, its ``tissue``, and the ``sites`` in its barcodes."""
    return pd.read_csv(asset("data", "tcga-cancers.csv"), index_col="code")


@functools.cache
def _cancer_by_site() -> dict[str, str]:
    """Return the cancer of each tissue source site, which is the second part of a barcode."""
    return {site: code for code, sites in tcga_cancers()["sites"].items() for site in sites.split()}


def barcode_cancers(patients: pd.Index) -> pd.Series:
    """Return the cancer of each patient whose id holds a TCGA barcode, and None for the others."""
    barcodes = (BARCODE.search(str(patient)) for patient in patients)
    cancers = [barcode and _cancer_by_site().get(barcode["site"].upper()) for barcode in barcodes]
    return pd.Series(cancers, patients, object, "cancer")


def cancer_code(given: object) -> str | None:
    """Return a TCGA code as TCGA writes it, or ``other``. Anything else is refused."""
    if given is None:
        return None
    code = str(given).strip().upper().removeprefix("TCGA").lstrip("-_ ")
    if code == OTHER.upper():
        return OTHER
    cancers = tcga_cancers()
    if (code := _JOINED.get(code, code)) in cancers.index:
        return code
    named = cancers["name"][cancers["name"].str.contains(code.lower(), regex=False)]
    choices = (f"{each} ({name})" for each, name in named.items()) if code and len(named) else cancers.index
    raise InputError(
        f"`cancer` cannot be {given!r}. Give TCGA's code, or `{OTHER}` for a cancer that TCGA lacks. "
        f"Choose from: {some(choices, len(cancers))}."
    )


def of_same_tissue(codes: Iterable[str]) -> set[str]:
    """Return these cancers, with every other that arises in the tissue of one of them."""
    tissues = tcga_cancers()["tissue"]
    return set(tissues.index[tissues.isin(tissues.reindex(list(codes)))])
