import gzip

import numpy as np
import pandas as pd
import pytest

from salmonlib import InputError, find_modules, load_cohort
from salmonlib.data.datasets.downloads import fetch
from salmonlib.data.tables.reader import read_table

SAMPLES = [f"GSM{i}" for i in range(12)]
OUTCOME = [[f"os months: {7 * i + 5}" for i in range(12)], [f"death: {i % 2}" for i in range(12)]]
NAME = "GSE1_series_matrix.txt"


def series(characteristics=OUTCOME, probes=("1_at", "2_at", "3_at"), platform="GPL1"):
    """Probe k of sample i has the value k + i / 10."""
    lines = [["!Series_title", 'A 5" tumour'], [], ["!Sample_title", *(f"tumour {i}" for i in range(12))]]
    lines += [["!Sample_geo_accession", *SAMPLES], ["!Sample_platform_id", *[platform] * 12]]
    lines += [["!Sample_characteristics_ch1", *line] for line in characteristics]
    header = "".join("\t".join([*line[:1], *(f'"{cell}"' for cell in line[1:])]) + "\n" for line in lines)
    table = pd.DataFrame(np.add.outer(range(len(probes)), np.arange(12) / 10).round(1), list(probes), SAMPLES)
    body = table.to_csv(sep="\t", index_label="ID_REF", quoting=2)
    return f"{header}!series_matrix_table_begin\n{body}!series_matrix_table_end\n"


def soft(table, accession="GPL1"):
    return f"^PLATFORM = {accession}\n#ID = \n!platform_table_begin\n{table}!platform_table_end\n"


def test_a_real_series_with_genes_from_its_soft_file(downloads, drafted):
    text, study = drafted({path.name: path for path in (fetch("formats") / "geo/gse19161").glob("*.gz")})
    cohort = load_cohort(study)
    assert "DECIDE:" not in text
    assert (len(cohort), cohort.event.sum(), cohort.time["GSM475065"]) == (61, 32, 66)
    assert cohort.layers["mrna"].loc["GSM475065", "PAX8"] == pytest.approx(10.03559303)
    assert not cohort.layers["mrna"].columns.str.endswith("_at").any()
    assert any({"COL3A1", "SPARC"} <= set(genes) for genes in find_modules(cohort).genes("mrna").values())


def test_a_real_series_with_its_patients_in_the_second_channel(downloads, drafted):
    name = "GSE20624-GPL885_series_matrix.txt"
    cohort = load_cohort(drafted({name: fetch(f"formats/geo/gse20624/{name}")})[1])
    assert (len(cohort), cohort.event.sum(), cohort.endpoint.name) == (10, 7, "overall survival")
    assert (cohort.time["GSM34435"], cohort.clinical["age"]["GSM34435"]) == (64, 32)
    assert cohort.layers["mrna"].columns[0] == "GPL885_1"  # and not the gene with Entrez id 1


def test_a_real_annotation_file(downloads, drafted):
    files = {NAME: series(probes=["200000_s_at", "200001_at", "AFFX-TrpnX-M_at"], platform="GPL97")}
    cohort = load_cohort(drafted(files | {"GPL97.annot.gz": fetch("formats/geo/GPL97.annot.gz")})[1])
    assert list(cohort.layers["mrna"]) == ["PRPF8", "CAPNS1"]


def test_outcomes_in_a_table_of_their_own_and_covariates_in_the_series(drafted):
    clinical = "patient,os_months,os_event\n" + "".join(
        f"GSM{i},{7 * i % 11 + 9},{i % 2}\n" for i in range(12)
    )
    files = {NAME: series([[f"age: {50 + i}" for i in range(12)]], [f"{k}_at" for k in range(25)])}
    cohort = load_cohort(drafted(files | {"clinical.csv": clinical})[1])
    assert (cohort.layers["mrna"].shape, cohort.clinical["age"].tolist()) == ((12, 25), list(range(50, 62)))


def test_characteristics_are_read_by_key(write):
    first = ["Age: 61", "grade: 2", "age: 40; Grade: 3, note: fit, well", "ER (0: no; 1: yes): 1", *[""] * 8]
    second = ["grade: 1", "age: 70", "", "biopsy", *[""] * 8]
    cells = read_table(write(NAME, series([first, second]))).cells.iloc[:4].fillna("")
    assert cells["Age"].tolist() == ["61", "70", "40", ""]
    assert cells["grade"].tolist() == ["1", "2", "3", ""]
    assert cells.iloc[2]["note"] == "fit, well"
    assert cells.iloc[3][["ER (0: no; 1: yes)", "characteristics"]].tolist() == ["1", "biopsy"]


@pytest.mark.parametrize(
    ("time", "event", "values"),
    [
        ("overall survival follow-up months", "overall_event (death from any cause)", ["no death", "death"]),
        ("Clinical info: Follow up months", "Clinical info: Follow up status", ["ALIVE", "DEAD"]),
        ("months to determined death status", "dead", ["no", "yes"]),
        ("survival month", "overall survival", ["survival", "death"]),
        ("os.delay (months)", "os.event", "01"),
        ("fu months", "vital", ["Alive", "Dead"]),
    ],
)
def test_outcomes_as_submitters_name_them(drafted, time, event, values):
    lines = [[f"{time}: {7 * i + 5}" for i in range(12)], [f"{event}: {values[i % 2]}" for i in range(12)]]
    cohort = load_cohort(drafted({NAME: series(lines)})[1])
    assert (cohort.time.iloc[1], cohort.event.tolist()) == (12, [False, True] * 6)
    assert cohort.endpoint.name == "overall survival"


def test_characteristics_in_a_table_from_geoquery(load):
    rows = ["A1,10,1,age: 50,er: P", "B2,20,0,er: N,age: 61", "C3,5,1,age: 72,"]
    clinical = "\n".join(["patient,months,status,characteristics_ch1,characteristics_ch1.1", *rows])
    assert load(clinical, covariates=["age"]).clinical["age"].tolist() == [50, 61, 72]


def test_normal_tissue_of_the_same_patients_is_passed_over(drafted):
    described = [
        [f"patient id: P{i // 2}" for i in range(12)],
        ["tissue: adjacent normal", "tissue: tumor"] * 6,
        *[[cell if i % 2 else "" for i, cell in enumerate(line)] for line in OUTCOME],
    ]
    layer = load_cohort(drafted({NAME: series(described)})[1]).layers["mrna"]
    assert layer["1_at"].astype(float).round(1).to_dict() == {f"P{i // 2}": i / 10 for i in range(1, 12, 2)}


@pytest.mark.parametrize(
    "table",
    [
        "ID\tGene Symbol\n1_at\tTP53\n2_at\tESR1 /// MIR548\n3_at\tTP53\n4_at\tHBA1 /// HBA2\n5_at\t---\n",
        "ID\tENTREZ_GENE_ID\n1_at\t7157\n2_at\t2099\n3_at\t7157\n4_at\t3039 /// 3040\n5_at\t\n",
        "ID\tGENE\tGENE_SYMBOL\n1_at\t7157\tP53\n2_at\t2099\tESR1\n3_at\t7157\tP53\n4_at\t1\tA\n4_at\t2\tB\n5_at\t\t\n",
        "ID\tgene_assignment\n1_at\tNM_1 // TP53 // x /// NM_2 // TP53 // y\n2_at\tNM_3 // ESR1 // z\n"
        "3_at\tNM_1 // TP53\n4_at\tNM_4 // HBA1 /// NM_5 // HBA2\n5_at\t---\n",
    ],
)
@pytest.mark.parametrize(
    "wrapped", [{"GPL1_family.soft.gz": soft}, {"GPL1-123.txt": "#ID = probe\n{}".format}]
)
def test_a_genes_probes_are_averaged_and_those_of_no_single_gene_left_out(drafted, table, wrapped):
    files = {name: wrap(table) for name, wrap in wrapped.items()}
    cohort = load_cohort(drafted(files | {NAME: series(probes=[f"{k}_at" for k in range(1, 6)])})[1])
    assert cohort.layers["mrna"].iloc[0].to_dict() == {"TP53": 1, "ESR1": 1}
    assert cohort.origin.dropped.set_index("id")["reason"][["4_at", "5_at"]].tolist() == [
        "a probe of several genes",
        "has no gene in the platform's table",
    ]


def test_of_a_familys_platforms_the_series_own_is_taken(load, write):
    tables = [
        soft(f"ID\tSymbol\n1\t{gene}\n2\tESR1\n", name) for name, gene in (("GPL1", "TP53"), ("GPL2", "EGFR"))
    ]
    family = write(
        "family.soft",
        "^SERIES = GSE1\n!Series_platform_id = GPL1\n!Series_platform_id = GPL2\n" + "".join(tables),
    )
    path = write(NAME, series(probes="12", platform="GPL2"))
    cohort = load(path, path, {"platform": str(family)}, id="title", time="os months", event="death")
    assert list(cohort.layers["mrna"]) == ["EGFR", "ESR1"]


@pytest.mark.parametrize(
    ("probes", "listed"), [("123", "123"), (["1_at", "2_at", "3_at"], ["1_at", "8_at", "9_at"])]
)
def test_another_platforms_table_is_refused(load, write, probes, listed):
    other = write(
        "other.soft", soft("ID\tSymbol\n" + "".join(f"{probe}\tTP53\n" for probe in listed), "GPL2")
    )
    path = write(NAME, series(probes=probes))
    with pytest.raises(InputError, match=rf"other.soft is not the platform of {NAME}.*GPL1"):
        load(path, path, {"platform": str(other)}, id="geo_accession", time="os months", event="death")


def test_a_sequencing_series_takes_its_counts_from_a_file_under_the_titles(drafted, expression):
    empty = series(probes=[]).replace(
        "!series_matrix_table_begin", "!Sample_data_row_count\t0\n!series_matrix_table_begin"
    )
    text, study = drafted({NAME: empty, "GSE1_tpm.txt.gz": expression([f"tumour {i}" for i in range(12)])})
    assert load_cohort(study).layers["mrna"].index.tolist() == SAMPLES
    study.write_text(text.replace("GSE1_tpm.txt.gz", NAME), encoding="utf-8")
    with pytest.raises(InputError, match=r"has no measurements.*supplementary"):
        load_cohort(study)


@pytest.mark.parametrize("kept", [200, -60, -25])
def test_a_cut_off_series_is_refused_by_name(load, write, kept):
    path = write(NAME, series()[:kept])
    with pytest.raises(InputError, match=f"{NAME} is cut off"):
        load(path, path, id="geo_accession", time="os months", event="death")


def test_a_cut_off_or_misplaced_soft_file_is_refused_by_name(load, write):
    whole = soft("ID\tSymbol\n1_at\tTP53\n2_at\tESR1\n3_at\tEGFR\n")
    path, keys = write(NAME, series()), {"id": "geo_accession", "time": "os months", "event": "death"}
    for content, cause in (
        (whole[:-25], "is cut off"),
        (gzip.compress(whole.encode())[:-20], "is a truncated"),
    ):
        with pytest.raises(InputError, match=f"GPL1.soft {cause}"):
            load(path, path, {"platform": str(write("GPL1.soft", content))}, **keys)
    with pytest.raises(InputError, match=r"GPL1.soft is a SOFT file.*`platform:`"):
        load(path, write("GPL1.soft", whole), **keys)
