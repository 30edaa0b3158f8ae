"""Loading a gzipped GEO series matrix of 55,000 probes by 600 samples, and naming its probes by their genes."""

import atexit
import gzip
import shutil
import tempfile
from pathlib import Path

from benchmarks.cohorts import expression
from benchmarks.reading import load_uncached

SMALL = {"patients": 40, "probes": 300}
MOST = {"seconds": 30, "GB": 2}
STUDY = """
cohort:
  clinical: {path: GSE1_series_matrix.txt.gz, time: os months, event: death}
  layers:
    mrna: {path: GSE1_series_matrix.txt.gz, platform: GPL1.annot.gz}
"""


def make_input(patients=600, probes=55_000):
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder)

    def line(name, cell):
        return "\t".join([name, *(f'"{cell(k)}"' for k in range(patients))]) + "\n"

    with gzip.open(folder / "GSE1_series_matrix.txt.gz", "wt", compresslevel=1, encoding="utf-8") as out:
        out.write('!Series_title\t"Simulated"\n' + line("!Sample_geo_accession", "GSM{}".format))
        out.write(line("!Sample_characteristics_ch1", lambda k: f"os months: {1 + k / 5}"))
        out.write(line("!Sample_characteristics_ch1", lambda k: f"death: {k % 2}"))
        out.write("!series_matrix_table_begin\n" + line('"ID_REF"', "GSM{}".format))
        row = '"%d_at"' + "\t%.9f" * patients + "\n"
        out.writelines(row % (k, *values.tolist()) for k, values in enumerate(expression(patients, probes).T))
        out.write("!series_matrix_table_end\n")
    with gzip.open(folder / "GPL1.annot.gz", "wt", encoding="utf-8") as out:
        out.write("^Annotation\n!platform_table_begin\nID\tGene symbol\tGO:Process\n")
        out.writelines(f"{k}_at\tG{k * 2 // 5}X\t{'a process///' * 80}\n" for k in range(probes))
        out.write("!platform_table_end\n")
    (folder / "study.yml").write_text(STUDY, encoding="utf-8")
    return {"folder": folder}


def ours(data):
    return load_uncached(data["folder"]).shape
