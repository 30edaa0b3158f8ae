import re

import pandas as pd
import pytest

import salmonlib as sl
from salmonlib.analysis.chapters.enrichment import check
from salmonlib.data.genes.gene_sets import load_gene_sets
from salmonlib.data.study.parameters import Parameters

SMALL = {"folds": 3, "epochs": 10, "components": 2, "permutations": 2, "gene_sets": ["hallmark"]}
RIDGE = {"model = sl.Salmon(": "model = sl.RidgeCox(components=2, inner_folds=2, min_size=min_size)"}


@pytest.fixture(scope="module")
def named(make_cohort):
    """The module that drives the hazard is of E2F targets, and the other genes are scattered."""
    cohort, sets = make_cohort(240, genes=420), load_gene_sets("hallmark")
    others = dict.fromkeys(gene for genes in zip(*sets.values(), strict=False) for gene in genes)
    names = [*sets["E2F targets"][:15], *(gene for gene in others if gene not in sets["E2F targets"])]
    return cohort.replace(
        layers=cohort.layers | {"mrna": cohort.layers["mrna"].set_axis(names[:420], axis=1)}
    )


def test_the_planted_set_marks_the_most_important_module(run_chapter, named):
    done = run_chapter("enrichment", named, **SMALL)
    assert (
        "is mrna 1: E2F targets (" in done.text
        and "set is “E2F targets”, with 15 of its 15 genes" in done.text
    )
    assert "The names in mirna match no library" in done.text
    assert "$N$ = 420, $K$ = 15 and $n$ = 15" in done.text
    assert re.search(r"By hand (\S+), in the table \1\n", done.text)
    assert "Each list is 84 random genes of mrna" in done.text
    summary = pd.read_csv(done.results / "module-terms.csv")
    assert summary.loc[0, ["module", "top_term"]].tolist() == ["mrna 1", "E2F targets"]
    assert summary["importance"][0] > 0.05 and set(summary["layer"]) == {"mrna"}
    assert not re.search(r"\b(nan|inf|P\d{4})\b", done.text)


def test_a_users_file_and_a_model_without_modules(run_chapter, named, tmp_path):
    path = tmp_path / "mine.gmt"
    path.write_text("\t".join(["second", "", *named.layers["mrna"].columns[15:29]]), encoding="utf-8")
    then = {"model = sl.Salmon(": "model = sl.ClinicalCox()"}
    done = run_chapter("enrichment", named, then, **SMALL | {"gene_sets": [str(path)]})
    assert done.variables["best"][["library", "term", "module"]].values.tolist() == [
        ["mine.gmt", "second", "module_2"]
    ]
    assert "none of these is shown to matter most" in done.text
    assert "SALMON" not in done.text and str(tmp_path) not in done.text


@pytest.mark.parametrize(
    ("parameters", "phrase"),
    [
        ({"fdr": 1e-200}, "The libraries know these genes, but no term is enriched in the 3 modules"),
        ({"min_size": 50}, "No module was found"),
        ({"min_set_size": 400}, "no gene set of a usable size"),
    ],
)
def test_known_genes_without_a_term_are_told_why(run_chapter, named, parameters, phrase):
    assert phrase in run_chapter("enrichment", named, RIDGE, **SMALL | parameters).text


@pytest.mark.parametrize(
    ("kinds", "phrase"),
    [
        ({"mrna": "mrna"}, "names match no gene-set library"),
        ({"mrna": "eigengenes"}, "their members are not known"),
        ({}, "No module was found"),
    ],
)
def test_unknown_genes_are_told_apart(run_chapter, cohort, kinds, phrase):
    study = cohort.replace(layers={name: cohort.layers[name] for name in kinds}, kinds=kinds)
    text = run_chapter("enrichment", study, RIDGE, **SMALL).text
    assert phrase in text and "No layer has enough named human genes" in text


def test_a_run_without_a_library_is_refused(cohort):
    check(cohort, Parameters())
    with pytest.raises(sl.InputError, match="gene_sets is empty"):
        check(cohort, Parameters(gene_sets=[]))
