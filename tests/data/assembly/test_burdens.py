import numpy as np
import pytest

from salmonlib import InputError, load_cohort
from salmonlib.data.assembly.burdens import copy_number_burden
from salmonlib.data.assembly.load_report import LoadReport
from salmonlib.data.assembly.patients import SampleMap
from salmonlib.data.datasets.downloads import fetch
from salmonlib.data.tables.reader import read_table

SEGMENTS = """
A1 1 1000 21000 10 0.2
A1 X 0 500000 900 -0.7
A1 2 0 19999 50 1
A1 3 0 900000 9 1
A1 4 0 900000 500 0.19
B2 1 0 900000 500 0.01
""".replace(" ", "\t")
MAF = """#version 2.4
Hugo_Symbol,Tumor_Sample_Barcode,Chromosome,Start_Position,Tumor_Seq_Allele2,Variant_Classification,Mutation_Status
TP53,A1,17,1,A,Missense_Mutation,Somatic
TP53,A1,17,1,A,Missense_Mutation,Somatic
TP53,A1,17,2,-,Frame_Shift_Del,Somatic
TTN,A1,2,5,C,Silent,Somatic
BRCA1,A1,17,9,G,Nonsense_Mutation,Germline
MLL3,B2,7,3,T,Splice_Site,Somatic
"""
XENA = """Sample_ID,gene,chrom,start,alt,effect
A1,TP53,chr17,1,A,missense_variant
A1,TP53,chr17,2,-,frameshift_variant
A1,TTN,chr2,5,C,splice_region_variant;synonymous_variant
B2,KMT2C,chr7,3,T,splice_donor_variant
"""


@pytest.mark.parametrize(
    "header",
    [
        "GDC_Aliquot Chromosome Start End Num_Probes Segment_Mean",
        "Sample Chromosome Start End Num_Probes Segment_Mean",
        "ID chrom loc.start loc.end num.mark seg.mean",
    ],
)
def test_copy_number_burden(load, write, header):
    write("a.seg", header.replace(" ", "\t") + SEGMENTS)
    np.testing.assert_array_equal(load(cohort={"segments": "a.seg"}).burdens["CNB"], [520, 0, np.nan])


def test_gdc_segment_files_join_through_the_sample_sheet(load, write):
    for i in (1, 2):
        write(f"seg/f{i}.txt", f"GDC_Aliquot,Chromosome,Start,End,Segment_Mean\nuuid{i},1,0,{i}00000,1\n")
    write("sheet.tsv", "File Name\tCase ID\tSample ID\nf1.txt\tB2\ts1\nf2.txt\tC3\ts2\n")
    cohort = load(cohort={"segments": "seg", "samples": "sheet.tsv"})
    np.testing.assert_array_equal(cohort.burdens["CNB"], [np.nan, 100, 200])
    assert any("no count of probes" in note for note in cohort.origin.notes)


@pytest.mark.parametrize("text", [MAF, XENA], ids=["maf", "xena"])
def test_mutations(load, write, text):
    write("m.txt", text)
    for count, expected in (("mutations", [3, 1, np.nan]), ("genes", [2, 1, np.nan])):
        cohort = load(cohort={"mutations": {"path": "m.txt", "count": count}})
        np.testing.assert_array_equal(cohort.burdens["TMB"], expected)
    layer = load(cohort={"layers": {"mutation": "m.txt"}}).layers["mutation"]
    assert layer.to_dict("index") == {"A1": {"KMT2C": 0, "TP53": 1}, "B2": {"KMT2C": 1, "TP53": 0}}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("Z9,1,0,9,1\n", "no tumour of any patient. Its samples are Z9; the clinical table has A1"),
        ("A1,1,9,0,1\n", "row 2: the segment ends before it starts"),
        ("A1,1,0,9,2\n" * 20, "seems to hold copy numbers"),
    ],
    ids=["strangers", "backwards", "copies"],
)
def test_refused_segments(load, write, rows, message):
    write("a.seg", "sample,chrom,start,end,value\n" + rows)
    with pytest.raises(InputError, match=message):
        load(cohort={"segments": "a.seg"})


def test_burden_equals_the_authors_for_all_583(downloads):
    theirs = load_cohort("salmon-2019").burdens["CNB"]
    ours = copy_number_burden(
        read_table(fetch("tcga-brca-full/BRCA.CNV.rda")), SampleMap(theirs.index), LoadReport()
    )
    assert len(ours) == 583
    np.testing.assert_allclose(ours[theirs.index], theirs, rtol=0, atol=1e-6)
