"""Loading a GDC download of 1,100 STAR files of 60,660 genes, beside reading each file's counts with pandas."""

import atexit
import shutil
import tempfile
import uuid
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.cohorts import expression
from benchmarks.reading import load_uncached

SMALL = {"patients": 40, "genes": 300}
MOST = {"seconds": 30, "GB": 2}
STUDY = """
cohort:
  clinical: {path: clinical.tsv, time: days_to_death, event: vital_status}
  samples: gdc_sample_sheet.tsv
  layers:
    mrna: {path: "*/*star_gene_counts.tsv"}
"""
TALLIES = ["N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"]


def make_input(patients=1100, genes=60_660):
    import pyarrow as pa
    from pyarrow import csv

    folder, ids = Path(tempfile.mkdtemp()), [f"TCGA-ZZ-{k:04}" for k in range(patients)]
    atexit.register(shutil.rmtree, folder)
    labels = {
        "gene_id": pa.array([f"ENSG9{k:010}.12" for k in range(genes)]),
        "gene_name": pa.array([f"G{k}X" for k in range(genes)]),
        "gene_type": pa.array(["protein_coding"] * genes),
    }
    files = [str(uuid.UUID(int=k)) for k in range(patients)]
    for file, logs in zip(files, expression(patients, genes), strict=True):
        counts = np.rint(2 ** logs.astype(float).clip(0, 20)).astype(int)
        amounts = (counts / 7.3).round(4)
        columns = {"unstranded": counts, "stranded_first": counts // 2, "stranded_second": counts // 2}
        columns |= dict.fromkeys(["tpm_unstranded", "fpkm_unstranded", "fpkm_uq_unstranded"], amounts)
        (folder / file).mkdir()
        with (folder / file / f"{file}.rna_seq.augmented_star_gene_counts.tsv").open("wb") as out:
            top = ["# gene-model: GENCODE v36", "\t".join(labels | columns)]
            out.write("\n".join([*top, *(f"{name}\t\t\t9\t9\t9\t\t\t" for name in TALLIES), ""]).encode())
            options = csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
            csv.write_csv(pa.table(labels | columns), out, options)
    names = [f"{file}.rna_seq.augmented_star_gene_counts.tsv" for file in files]
    sheet = {
        "File ID": files,
        "File Name": names,
        "Case ID": ids,
        "Sample ID": [f"{each}-01A" for each in ids],
    }
    pd.DataFrame(sheet).to_csv(folder / "gdc_sample_sheet.tsv", sep="\t", index=False)
    days, died = np.arange(patients) * 3 + 30, np.arange(patients) % 2 == 1
    clinical = {
        "case_submitter_id": ids,
        "vital_status": np.where(died, "Dead", "Alive"),
        "days_to_death": np.where(died, days, "'--"),
        "days_to_last_follow_up": days,
    }
    pd.DataFrame(clinical).to_csv(folder / "clinical.tsv", sep="\t", index=False)
    (folder / "study.yml").write_text(STUDY, encoding="utf-8")
    return {"folder": folder}


def ours(data):
    return load_uncached(data["folder"]).iloc[::50, ::500].to_numpy(copy=True)


def peer(data):
    options = {"sep": "\t", "skiprows": 1, "usecols": ["gene_id", "unstranded"], "index_col": 0}
    counts = pd.concat([pd.read_csv(path, **options) for path in sorted(data["folder"].glob("*/*"))], axis=1)
    counts = counts.drop(TALLIES).iloc[:, ::50]
    return np.log2(1 + 1e6 * counts / counts.sum()).iloc[::500].to_numpy().T


def agree(data, ours, peer):
    return np.allclose(ours, peer, atol=1e-4), f"{ours.size:,} sampled values compared"
