import numpy as np
import pandas as pd
import pytest

from salmonlib import InputError
from salmonlib.data.datasets.downloads import fetch

TCGA = "patient,months,status\nTCGA-A1-0001,10,1\ntcga.b2.0002,20,0\nTCGA-C3-0003,30,1\n"
EXPECTED = {"TP53": [1.5, 2.5, 3.5], "ESR1": [4.25, 5, 6]}


def reasons(cohort):
    return dict(cohort.origin.dropped[["id", "reason"]].to_numpy())


@pytest.mark.parametrize(
    "text",
    [
        "id,TP53,ESR1\nC3,3.5,6\nA1,1.5,4.25\nB2,2.5,5\n",
        ",sample,tissue,TP53,ESR1\n0,a1,x,1.5,4.25\n1,b2,y,2.5,5\n2,c3,x,3.5,6\n",
        "id,months,OS_MONTHS,TP53,ESR1\nA1,50,9,1.5,4.25\nB2,61,8,2.5,5\nC3,72,7,3.5,6\n",
        ",Tumour,Tumour,Tumour\ngene,A1,B2,C3\nbatch,1,2,1\nTP53,1.5,2.5,3.5\nESR1,4.25,5,6\n\x1a",
        'Expression, log2, final\n,TP53,ESR1\n="A1",1.5,4.25\nB2,2.5,5\nC3,3.5,6\n',
        "C3,B2,A1,gene\n3.5,2.5,1.5,TP53\n6,5,4.25,ESR1\n",
        "#gene,A1,B2,C3\ntp53,1.5,2.5,3.5\nEsr1,4.25,5,6\n",
        ",A1,B2,C3\nP53|7157,1.5,2.5,3.5\n?|2099,4.25,5,6\n",
        ",A1,B2,C3\n7157,1.5,2.5,3.5\n2099,4.25,5,6\n",
        ",A1,B2,C3\nENSG00000141510.18,1.5,2.5,3.5\nENSG00000091831,4.25,5,6\n",
        ",A1,B2,C3\nLFS1,1.5,2.5,3.5\nNR3A1,4.25,5,6\n",
        "Hugo_Symbol,Entrez_Gene_Id,A1,B2,C3\n,7157,1.5,2.5,3.5\nESR1,,4.25,5,6\n,,1,1,1\n",
        "#1.2\n2,3\nName,Description,A1,B2,C3\nTP53,na,1.5,2.5,3.5\nESR1,na,4.25,5,6\n",
        "gene,A1,B2,C3\nTP53,1,2,NA\nESR1,4.25,5,6\ntp53,2,3,3.5\n",
    ],
    ids=lambda text: text[:24],
)
def test_one_layer_in_many_forms(load, text):
    layer = load(mrna=text, covariates=["age"]).layers["mrna"]
    assert layer.to_dict("list") == EXPECTED
    assert (layer.dtypes == np.float32).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gene,x1,x2\nTP53,1,2\n", "neither its rows nor its columns .*TP53.*x1, x2.*A1, B2, C3"),
        (",A1,B2\nA1,1,2\nB2,3,4\n", "both its rows and its columns"),
        ("A1,B2,C3\n1,2,3\n4,5,6\n", "begins with a patient's column"),
        ("gene,A1,B2\nTP53,1,low\nESR1,2,high\n", "row 2, column 'B2': 'low' is not a number"),
        ("id,gene,value\nA1,TP53,1\nA1,ESR1,2\nB2,TP53,3\nB2,ESR1,4\n", "Pivot it"),
        ("gene,A1,B2\nTP53,NA,NA\n", "has no value for any of the patients"),
        ("gene,A1,B2,C3\nTP53,-3,5,999\nESR1,2,3,4\n", "could be logarithms or amounts"),
    ],
)
def test_refusals(load, text, message):
    with pytest.raises(InputError, match=f"mrna.csv.*{message}"):
        load(mrna=text)


def test_features_that_only_sound_clinical_are_kept(load):
    names = ["EFS", "Survivin", "INFLAMMATORY_RESPONSE", "age"]
    cohort = load(mrna=f"id,{','.join(names)}\nA1,1,2,3,4\n", layer={"kind": "other"}, covariates=["age"])
    assert list(cohort.layers["mrna"]) == names


@pytest.mark.parametrize("turned", [False, True])
def test_selecting_from_a_large_layer(load, turned):
    values = np.random.default_rng(0).normal(size=(300, 700)).round(2)
    frame = pd.DataFrame(values, [f"p{i}" for i in range(300)], [f"f{i % 690}" for i in range(700)])
    patients = [f"p{i}" for i in range(299, 0, -2)]
    clinical = "patient,months,status\n" + "".join(f"{patient},1,1\n" for patient in patients)
    layer = load(clinical, (frame.T if turned else frame).to_csv()).layers["mrna"]
    np.testing.assert_allclose(layer, frame.T.groupby(level=0, sort=False).mean().T.loc[patients], atol=1e-6)


def test_ids_stay_text_and_survive_r(load):
    cohort = load(
        "patient,months,status\n007,1,1\n7,2,0\n1e5,3,1\na-b,4,1\n", "gene,X1e5,7,007,a.b\nTP53,1,2,3,4\n"
    )
    assert cohort.layers["mrna"]["TP53"].to_dict() == {"007": 3, "7": 2, "1e5": 1, "a-b": 4}


def test_the_primary_tumour_is_used(load):
    names = ["TCGA-A1-0001-11A", "TCGA-A1-0001-06A", "TCGA-A1-0001-01B", "tcga.a1.0001.01a.11r.a41b.07"]
    text = f"gene,{','.join(names)},TCGA-B2-0002,TCGA-C3-0003-06,TCGA-D4-0004-01\nTP53,1,2,3,4,5,6,7\n"
    cohort = load(TCGA, text)
    assert cohort.layers["mrna"]["TP53"].to_dict() == {"TCGA-A1-0001": 4, "TCGA-B2-0002": 5}
    assert reasons(cohort) == {
        "TCGA-A1-0001-11A": "normal tissue",
        "TCGA-A1-0001-06A": "metastatic tissue",
        "TCGA-A1-0001-01B": "another sample of the patient is used",
        "TCGA-C3-0003-06": "metastatic tissue",
        "TCGA-D4-0004-01": "not in the clinical table",
        "TCGA-C3-0003": "has no sample in any layer",
    }
    wider = load(TCGA, text, cohort={"sample_types": ["primary", "metastatic"]})
    assert wider.layers["mrna"]["TP53"].tolist() == [4, 5, 6]
    with pytest.raises(InputError, match=r"no primary tumour.*sample_types"):
        load(TCGA, "gene,TCGA-A1-0001-11\nTP53,1\n")


def test_a_sample_table_joins_ids_and_gives_covariates(load, write):
    rows = "A1,s1,Metastasis,3\nA1,s2,Primary,1\nB2,s3,Primary Tumor,2\nB2,s0,Solid Tissue Normal,\n"
    write("s.txt", "#Patient,Sample,Type,Grade\nPATIENT_ID,SAMPLE_ID,SAMPLE_TYPE,GRADE\n" + rows)
    cohort = load(mrna="gene,s0,s1,s2,s3\nTP53,0,1,2,3\n", cohort={"samples": "s.txt"}, covariates=["grade"])
    assert cohort.layers["mrna"]["TP53"].to_dict() == {"A1": 2, "B2": 3}
    assert cohort.clinical["grade"].tolist() == ["G1", "G2"]


def test_a_patient_who_lacks_one_layer_is_kept(load, write):
    write("a.csv", "gene,A1,B2\nTP53,1,2\n"), write("b.csv", "mirna,B2,C3\nhsa.mir.21,3,NA\n")
    cohort = load(
        cohort={"layers": {"mrna": "a.csv", "small": {"path": "b.csv", "kind": "mirna", "filtered": True}}}
    )
    assert cohort.coverage().to_dict("list") == {"mrna": [True, True], "small": [False, True]}
    assert list(cohort.layers["small"]) == ["hsa-mir-21"]
    assert (cohort.kinds["small"], cohort.filtered) == ("mirna", {"small"})
    assert reasons(cohort) == {"C3": "has no sample in any layer"}


@pytest.mark.parametrize(
    "text",
    ["gene,A1\nTP53,1.5\nESR1,4.25\n", "id,TP53,ESR1\nA1,1.5,4.25\n", '"A1"\n"TP53",1.5\n"ESR1",4.25\n'],
)
def test_one_patient_without_an_outcome(load, text):
    cohort = load("patient,stage,age\nA1,X,\n", text, time=None, event=None, covariates=["stage", "age"])
    assert cohort.time is None
    assert cohort.layers["mrna"].to_dict("list") == {"TP53": [1.5], "ESR1": [4.25]}
    assert cohort.clinical["stage"].cat.ordered and cohort.clinical.isna().all(axis=None)


def test_dates_are_restored_where_one_gene_fits(load):
    names = ["TP53", "2-Sep", "Mar-05", "2024-09-07 00:00:00", "45543", "9/10/2024", "1-Mar", "1-Mar"]
    cohort = load(mrna="gene,A1,B2\n" + "".join(f"{name},{i},1\n" for i, name in enumerate(names)))
    assert list(cohort.layers["mrna"]) == [
        "TP53",
        "SEPTIN2",
        "MARCHF5",
        "SEPTIN7",
        "SEPTIN8",
        "SEPTIN10",
        "1-Mar",
        "1-Mar (2)",
    ]
    assert any("no single gene fits" in note and "1-Mar" in note for note in cohort.origin.notes)


def test_depth_does_not_show_in_counts(load):
    cohort = load(
        mrna="gene,A1,B2\nN_unmapped,9000,1\nTP53,100,1000\nESR1,300,3000\nENSG00000091831.1_PAR_Y,0,0\nKRT5,0,0\n"
    )
    expected = np.log2(np.array([250_000, 750_000, 0]) + 1)
    np.testing.assert_allclose(cohort.layers["mrna"], [expected, expected], rtol=1e-6)
    assert "counts per million" in cohort.origin.scales["mrna"]
    assert reasons(cohort)["N_unmapped"] == "a tally of unassigned reads"


@pytest.mark.parametrize(
    ("values", "layer", "logged"),
    [
        ([0.5, 1200.25, 63.1], {}, True),
        ([0.5, 12.25, 6.1], {}, False),
        ([0.5, 12.25, 6.1], {"scale": "linear"}, True),
        ([0.5, 1200.25, 63.1], {"scale": "log"}, False),
        ([0.5, 1200.25, 63.1], {"kind": "other"}, False),
    ],
)
def test_scale(load, values, layer, logged):
    cohort = load(mrna=f"gene,A1,B2,C3\nTP53,{','.join(map(str, values))}\n", layer=layer)
    np.testing.assert_allclose(
        cohort.layers["mrna"]["TP53"], np.log2(np.add(values, 1)) if logged else values, 1e-6
    )


def test_z_scores_with_an_outlier_are_left(load):
    rows = "".join(f"g{i},-0.5,-0.25,{63.5 if i == 0 else 0.75}\n" for i in range(100))
    assert load(mrna="gene,A1,B2,C3\n" + rows).layers["mrna"].max(axis=None) == 63.5


def star(counts, genes=("ENSG00000141510.1\tTP53", "ENSG00000091831.2\tESR1")):
    rows = [f"{gene}\tprotein_coding\t{count}\t0\t1.5\n" for gene, count in zip(genes, counts, strict=True)]
    head = "# gene-model: GENCODE v36\ngene_id\tgene_name\tgene_type\tunstranded\tstranded_first\ttpm_unstranded\n"
    return head + "N_unmapped\t\t\t999\t999\t\n" + "".join(rows)


def test_gdc_files_with_their_sample_sheet(load, write, tmp_path):
    sheet = "File ID\tFile Name\tCase ID\tSample ID\tSample Type\n"
    for i, (case, kind) in enumerate(
        [("A1", "Solid Tissue Normal"), ("A1", "Primary Tumor"), ("B2", "Primary Tumor")]
    ):
        write(f"gdc/id{i}/f{i}.star_gene_counts.tsv", star([100 * i, 400 - 100 * i]))
        write(f"gdc/id{i}/logs/f{i}.parcel", "x")
        sheet += f"id{i}\tf{i}.star_gene_counts.tsv\t{case}\t{case}-{i}\t{kind}\n"
    write("gdc/gdc_sample_sheet.tsv", sheet)
    for path in (tmp_path / "gdc", tmp_path / "gdc/*/*.tsv"):
        layer = load(mrna=path, cohort={"samples": "gdc/gdc_sample_sheet.tsv"}).layers["mrna"]
        np.testing.assert_allclose(2**layer, [[250_001, 750_001], [500_001, 500_001]], rtol=1e-5)
        assert list(layer) == ["TP53", "ESR1"]


def test_files_named_by_patient(load, write, tmp_path):
    write("star/A1.tsv", star([100, 300]))
    write("star/B2_counts.tsv.gz", star([300, 100], ["ENSG00000091831.2\tESR1", "ENSG00000141510.1\tTP53"]))
    layer = load(mrna=tmp_path / "star").layers["mrna"]
    assert layer.loc["A1"].tolist() == layer.loc["B2"].tolist()
    write("star/C3.tsv", star([5], ["ENSG00000091831.2\tESR1"]))
    with pytest.raises(InputError, match=r"C3.tsv and A1.tsv list different features"):
        load(mrna=tmp_path / "star")


def test_a_real_star_file(downloads, load, write):
    source = fetch("formats/gdc/test_set_1.final.tsv.gz")
    counts = pd.read_csv(source, sep="\t", comment="#").dropna().drop_duplicates("gene_name")["unstranded"]
    layer = load(mrna=write("A1.counts", source.read_bytes())).layers["mrna"]
    np.testing.assert_allclose(layer.loc["A1"], np.log2(counts / counts.sum() * 1e6 + 1), rtol=1e-5)
    assert list(layer)[:2] == ["TSPAN6", "TNMD"]
