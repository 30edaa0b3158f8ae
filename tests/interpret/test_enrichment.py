import gseapy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import false_discovery_control, fisher_exact

from salmonlib.core.errors import InputError
from salmonlib.interpret.enrichment import coverage, enrich, enriched

GENES = [f"G{i}" for i in range(300)]


def random_library(seed, sets=40):
    rng = np.random.default_rng(seed)
    return {f"T{i}": rng.choice(GENES, rng.integers(2, 60), replace=False).tolist() for i in range(sets)}


@given(st.integers(0, 10_000), st.integers(1, 60))
def test_equals_fishers_test_adjusted_over_every_tested_set(seed, size):
    library, background, group = random_library(seed, 12), set(GENES[:200]), set(GENES[190 - size : 210])
    table = enrich({"m": group}, background, {"lib": library}, 5, 30).set_index("term")
    inside = group & background
    p = {}
    for term, genes in library.items():
        members = background.intersection(genes)
        if 5 <= len(members) <= 30:
            counts = [
                [len(inside & members), len(inside - members)],
                [len(members - inside), len(background - members - inside)],
            ]
            p[term] = fisher_exact(counts, alternative="greater").pvalue
    q = dict(zip(p, false_discovery_control(list(p.values())), strict=True))
    assert set(table.index) == {term for term in p if inside.intersection(library[term])}
    assert table["p"].to_dict() == pytest.approx({term: p[term] for term in table.index})
    assert table["q"].to_dict() == pytest.approx({term: q[term] for term in table.index})
    assert table["p"].is_monotonic_increasing


def test_equals_gseapy_but_for_its_adjustment_over_hits_alone():
    library = random_library(0)
    group = library["T0"][:4]
    theirs = gseapy.enrich(group, library, background=GENES, no_plot=True).results.set_index("Term")
    ours = enrich({"m": group}, GENES, {"lib": library}, 1, 500).set_index("term")
    assert ours["p"].to_dict() == pytest.approx(theirs["P-value"].to_dict())
    assert len(ours) < len(library)
    assert ours.loc["T0", "q"] == pytest.approx(
        theirs.loc["T0", "Adjusted P-value"] * len(library) / len(ours)
    )


def test_a_planted_set_comes_first_with_its_genes():
    library = random_library(1) | {"planted": GENES[:20]}
    table = enrich({("mrna", 1): GENES[:10], "other": GENES[100:103]}, GENES, {"lib": library})
    (top,) = enriched(table).drop_duplicates("group").itertuples()
    assert (top.group, top.term, top.overlap, top.fold_enrichment) == (("mrna", 1), "planted", 10, 15)
    assert top.genes.split(";") == GENES[:10]


def test_one_shared_gene_is_not_enrichment():
    table = enrich({"m": GENES[:1]}, GENES, {"lib": {"t": GENES[:5]}})
    assert table["q"].item() < 0.05
    assert enriched(table).empty


@pytest.mark.parametrize(
    "groups, libraries",
    [
        pytest.param({}, {"lib": {"t": GENES[:9]}}, id="no group"),
        pytest.param({"m": []}, {"lib": {"t": GENES[:9]}}, id="empty group"),
        pytest.param({"m": GENES[50:60]}, {"lib": {"t": GENES[:9]}}, id="no overlap"),
        pytest.param({"m": GENES[:9]}, {"lib": {}}, id="empty library"),
    ],
)
def test_nothing_to_test_gives_an_empty_table(groups, libraries):
    table = enrich(groups, GENES, libraries)
    assert table.empty and enriched(table).empty and table["q"].dtype == float


def test_coverage_tells_unknown_names_from_small_sets():
    libraries = {"known": {"big": GENES[:9], "small": GENES[8:11]}, "foreign": {"t": list("abcdef")}}
    assert coverage(GENES, libraries).values.tolist() == [["known", 2, 1, 300, 11], ["foreign", 1, 0, 300, 0]]


def test_a_file_is_matched_by_symbol_and_read_again_when_edited(tmp_path):
    path, background = tmp_path / "mine.gmt", ["HER2", "TP53", "ESR1", "MYC"]
    for term, genes, shared in (("first", "erbb2\ttp53", "ERBB2;TP53"), ("second", "tp53\tmyc", "TP53")):
        path.write_text(f"{term}\t\t{genes}", encoding="utf-8")
        table = enrich(background[:2], background, path, min_size=2)
        assert table[["library", "term", "genes"]].values.tolist() == [["mine.gmt", term, shared]]


def test_libraries_of_any_form_can_be_listed_and_count_once():
    genes, sets = ["CDK1", "CCNB2", "PLK1", "AURKA", "BUB1"], {"mine": ["PLK1", *GENES[:4]]}
    table = enrich(genes, [*genes, *GENES], ["hallmark", sets, "hallmark"])
    assert not table.duplicated(["library", "term"]).any() and "hallmark" in set(table["library"])
    alone = enrich(genes, [*genes, *GENES], sets)
    assert table.query("library == 'library 2'")["p"].tolist() == alone["p"].tolist() != []


@pytest.mark.parametrize(
    ("genes", "gene_sets", "message"),
    [("TP53", "hallmark", "lists of names"), (["TP53"], [], "is empty"), (["TP53"], "halmark", "'hallmark'")],
)
def test_a_mistaken_argument_is_named(genes, gene_sets, message):
    with pytest.raises(InputError, match=message):
        enrich(genes, ["TP53"], gene_sets)
