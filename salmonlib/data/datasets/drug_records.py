"""The responses to drugs that TCGA recorded in its patients, as curated by Ding, Zu and Gu (2016)."""

import pandas as pd

from salmonlib.data.datasets.downloads import fetch
from salmonlib.data.screen import join_keys
from salmonlib.data.tables.reader import read_table

_RESPONDED = {
    "Complete Response": True,
    "Partial Response": True,
    "Stable Disease": False,
    "Clinical Progressive Disease": False,
}
#: GDSC's spellings, by those of the table of responses.
_SYNONYMS = {"FLUOROURACIL": "5FLUOROURACIL", "MITOMYCIN": "MITOMYCINC"}


def recorded_responses(patients: pd.Index, drugs: pd.Index) -> pd.DataFrame:
    """Return ``patient``, ``drug`` and ``responded`` for these patients' treatments with these drugs.

    A complete or partial response counts as a response; stable or progressive disease does not. Of
    several courses of one drug, the first counts. Nothing is downloaded unless an id is a TCGA barcode.
    """
    if not patients.astype(str).str.startswith("TCGA-").any():
        return pd.DataFrame({"patient": [], "drug": [], "responded": []}).astype({"responded": bool})
    table = read_table(fetch("tcga-brca-full/drug_response.txt"))
    names = dict(zip(join_keys(drugs), drugs, strict=True))
    names = {given: names[gdsc] for given, gdsc in _SYNONYMS.items() if gdsc in names} | names
    columns = {
        "patient": table.text("patient.arr"),
        "drug": join_keys(table.text("drug.name")).map(names.get),
        "responded": table.text("response").map(_RESPONDED),
    }
    courses = pd.DataFrame(columns).loc[table.numbers("start.time").sort_values(kind="stable").index].dropna()
    first = courses[courses["patient"].isin(patients)].drop_duplicates(["patient", "drug"])
    return first.astype({"responded": bool}).sort_values(["patient", "drug"], ignore_index=True)
