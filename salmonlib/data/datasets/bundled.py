"""The omics layers that ship with the package. They are packed as whole numbers, to keep it small."""

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from salmonlib.core.paths import asset

CLINICAL = asset("data", "tcga-brca-clinical.csv")
FILES = {name: asset("data", f"tcga-brca-{name}.parquet") for name in ("mrna", "mirna", "methylation")}
SCALES = {
    "mrna": "log2 of normalised RNA-seq counts, as in the source.",
    "mirna": "log2 of normalised miRNA-seq counts, as in the source.",
    "methylation": "Gene-level M-values, as in the source.",
}


def bundled_layers(source_names: bool = False) -> dict[str, pd.DataFrame]:
    """Return the float32 layers of all 769 patients, with rows and columns in the source's order.

    With ``source_names``, columns are named as in the source, such as ``ESR1unknown_2099``.
    """
    patients = pd.Index(pd.read_csv(CLINICAL, usecols=["patient"], encoding="utf-8")["patient"])
    layers = {}
    for name, path in FILES.items():
        table = pq.ParquetFile(path).read()
        offsets = table["offsets"].combine_chunks().flatten().to_numpy().reshape(len(table), -1)
        values = (offsets + table["centre"].to_numpy()[:, None]).astype(np.float32)
        values /= int(table.schema.metadata[b"steps"])
        features = table["source_name" if source_names else "feature"].to_pylist()
        layers[name] = pd.DataFrame(values.T, patients, features, copy=False)
    return layers
