import pytest

import salmonlib as sl
from salmonlib.analysis.readiness import problems
from salmonlib.analysis.run import Run


def load(tmp_path, text, name="mine.csv"):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return {key: weights.to_dict() for key, weights in sl.load_signatures(tmp_path / name).items()}


@pytest.mark.parametrize(
    "text",
    [
        "gene,weight\nESR1,-0.5\nERBB2,1.5\n",
        "\ufeffCoefficient;Gene Symbol;note\r\n-0,5;ESR1;a\r\n1,5;HER2;b\r\n0;TP53;unused\r\n;;\r\n",
        "Table S2\n\nSymbol\tbeta\nESR1\t−0.5\nERBB2\t1.5\nESR1\t-0.5\n",
    ],
)
def test_a_table_as_people_save_it(tmp_path, text):
    assert load(tmp_path, text) == {"mine": {"ESR1": -0.5, "ERBB2": 1.5}}


def test_genes_without_weights_get_one(tmp_path):
    assert load(tmp_path, "gene\nESR1\nERBB2\n") == {"mine": {"ESR1": 1, "ERBB2": 1}}
    assert load(tmp_path, "a\t\tESR1\nb\t\tTP53\tHER2\n", "two.gmt") == {
        "a": {"ESR1": 1},
        "b": {"TP53": 1, "ERBB2": 1},
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ESR1,1\nERBB2,2\n", "headings"),
        ("gene,HR\nESR1,0.5\nERBB2,2\n", "headings"),
        ("gene,weight\nESR1,1\nERBB2,\n", "weight of ERBB2"),
        ("gene,weight\nERBB2,1\nHER2,2\n", "different weights to ERBB2"),
        ("gene,weight\nESR1,1\n,2\n", "row 3"),
        ("gene,weight\nESR1,0\n", "no gene with a weight"),
    ],
)
def test_an_ambiguous_table_is_refused(tmp_path, text, message):
    with pytest.raises(sl.InputError, match=message):
        load(tmp_path, text)


def test_a_library_is_too_many(tmp_path):
    with pytest.raises(sl.InputError, match="21 signatures, and the limit is 20"):
        load(tmp_path, "".join(f"s{k}\t\tESR1\n" for k in range(21)), "all.gmt")


def test_the_published_ones_point_the_way_of_their_papers(downloads):
    found = sl.load_signatures(["ggi", "gene70", "Oncotype-DX", "endopredict"])
    assert {name: len(each) for name, each in found.items()} == {
        "GGI": 104,
        "70-gene": 52,
        "Oncotype DX": 16,
        "EndoPredict": 8,
    }
    assert (found["GGI"]["MKI67"], found["GGI"]["CX3CR1"], found["Oncotype DX"]["ESR1"]) == (1, -1, -0.068)
    metabric = sl.load_cohort("metabric")
    scores = {name: sl.Signature(found[name]).scores(metabric) for name in ("GGI", "70-gene", "Oncotype DX")}
    assert (sl.hazard_ratios(metabric, scores)["low"] > 1).all()


def test_a_study_file_s_signatures_are_found_beside_it_and_checked(tmp_path):
    (tmp_path / "bad.csv").write_text("gene,weight\nESR1,x\n")
    study = tmp_path / "study.yml"
    study.write_text(
        "signatures: {A: bad.csv, B: [ESR1], C: {ESR1: -1}, D: GGI}\nparameters: {markers: [ESR1]}"
    )
    run = Run(study)
    assert run.parameters.signatures == {
        "A": str(tmp_path / "bad.csv"),
        "B": ["ESR1"],
        "C": {"ESR1": -1},
        "D": "ggi",
    }
    assert ["bad.csv" in each for each in problems(run, ["markers"])] == [True]
    study.write_text("signatures: oncotype\nparameters: {markers: [ESR11]}")
    first, second = problems(Run(study), ["markers"])
    assert "'oncotype-dx'?" in first and "'ESR1'?" in second
