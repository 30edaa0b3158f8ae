import pytest

from salmonlib import InputError
from salmonlib.data.genes.gene_sets import load_gene_sets
from salmonlib.data.genes.symbols import feature_names, to_symbols


def test_every_style_gives_the_symbol():
    styles = [
        "ERBB2",
        "erbb2",
        "HER2",
        "2064",
        "NEU|2064",
        "ENSG00000141736.14",
        "ENSG00000141736.1|x",
        " ERBB2 ",
    ]
    assert set(to_symbols(styles)) == {"ERBB2"}
    assert to_symbols(["C1ORF43", "?|999999999", "ENSG99999999999.3"]) == [
        "C1orf43",
        "LOC999999999",
        "ENSG99999999999",
    ]


@pytest.mark.parametrize(
    "names",
    [
        ["Trp53", "Esr1", "Erbb2", "Mki67"],
        ["1007_s_at", "ILMN_1343291", "cg00000029"],
        [str(i) for i in range(1, 60)],
        [f"g{i}" for i in range(12)],
        [],
    ],
    ids=["mouse", "probes", "row numbers", "a series", "nothing"],
)
def test_other_names_stay(names):
    assert to_symbols(names) == names


def test_an_alias_never_merges_with_another_feature():
    assert feature_names(["HER2", "TP53"]) == ["ERBB2", "TP53"]
    assert feature_names(["HER2", "ERBB2", "erbb2"]) == ["HER2", "ERBB2", "ERBB2"]


@pytest.mark.parametrize(
    ("library", "count", "term", "gene"),
    [
        ("hallmark", 50, "E2F targets", "MKI67"),
        ("reactome", 1615, "DNA repair", "BRCA1"),
        ("go-bp", 9373, "Mitotic cell cycle", "CDK1"),
        ("cytoband", 312, "17q12", "ERBB2"),
        ("kegg", 186, "Cell cycle", "CDK1"),
        ("gene-atlas", 84, "Thyroid", "TG"),
        ("archs4", 108, "Liver (bulk tissue)", "ALB"),
    ],
)
def test_libraries(request, library, count, term, gene):
    if library in ("kegg", "gene-atlas", "archs4"):
        request.getfixturevalue("downloads")
    sets = load_gene_sets(library)
    assert len(sets) == count
    assert gene in sets[term]
    assert not any("," in member or not member for members in sets.values() for member in members)


def test_a_users_gmt(write):
    path = write("own.gmt", "\ufeffMY_SET\thttp://x\ther2\tTP53,0.5\t7157\t\t\r\n\r\n".encode())
    assert load_gene_sets(path) == {"MY_SET": ["ERBB2", "TP53"]}


@pytest.mark.parametrize(
    ("text", "message"), [("a,b,TP53\n", "no gene set"), ("a\t\tX\na\t\tY\n", "row 2: a second")]
)
def test_a_bad_gmt(write, text, message):
    with pytest.raises(InputError, match=message):
        load_gene_sets(write("own.gmt", text))


def test_a_mistyped_library():
    with pytest.raises(InputError, match="Did you mean 'hallmark'"):
        load_gene_sets("halmark")
