import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import salmonlib as sl
from salmonlib.analysis.chapters import subgroups
from salmonlib.data.cohort import Endpoint
from salmonlib.data.genes.gene_sets import load_gene_sets
from salmonlib.data.study.parameters import Parameters

SMALL = {"folds": 3, "epochs": 10, "components": 2, "permutations": 2}


def test_a_study_with_gaps_batches_and_another_endpoint(run_chapter, make_cohort):
    cohort, position, sets = make_cohort(240, genes=420), np.arange(240), load_gene_sets("hallmark")
    scattered = dict.fromkeys(gene for genes in zip(*sets.values(), strict=False) for gene in genes)
    names = [*sets["E2F targets"][:15], *(gene for gene in scattered if gene not in sets["E2F targets"])]
    gappy = cohort.replace(
        layers={
            "mrna": cohort.layers["mrna"].set_axis(names[:420], axis=1),
            "mirna": cohort.layers["mirna"][position % 5 > 0],
        },
        clinical=cohort.clinical.assign(age=cohort.clinical["age"].where(position % 10 > 0)),
        burdens=pd.DataFrame({"TMB": position % 50}, cohort.patients),
        annotations=pd.DataFrame({"batch": (position % 6).astype(str)}, cohort.patients),
        endpoint=Endpoint("progression-free interval", "progression", "progressions", cause_specific=True),
    )
    done = run_chapter("subgroups", gappy, split="batch", **SMALL)
    for phrase in (
        "In 3 groups by age",
        "missing for 24 patients",
        "most is lost without mrna 1: E2F targets",
    ):
        assert phrase in done.text
    assert not re.search(r"\bdeath\b|\d deaths|P\d{4}", done.text)
    assert len(list(done.results.glob("figures/*.svg"))) == 3


@pytest.mark.parametrize(
    ("change", "parameters", "phrases"),
    [
        (lambda cohort: {"clinical": None}, {}, ["no column that divides", "only one curve"]),
        (lambda cohort: {}, {"min_size": 50, "subgroup_by": "grade"}, ["divided by grade"]),
        (lambda cohort: {"event": np.arange(40) % 6 == 0}, {}, ["No group by age has enough deaths"]),
        (
            lambda cohort: {
                "layers": {"mrna": cohort.layers["mrna"].iloc[:, [0, 20]]},
                "kinds": {"mrna": "eigengenes"},
            },
            {},
            ["Too small to score", "cannot be compared"],
        ),
    ],
    ids=["no covariates", "no modules", "few events", "eigengenes"],
)
def test_the_page_tells_the_truth_about_a_small_study(run_chapter, make_cohort, change, parameters, phrases):
    cohort = make_cohort(40)
    done = run_chapter("subgroups", cohort.replace(**change(cohort)), **SMALL | parameters)
    assert [phrase for phrase in phrases if phrase not in done.text] == []
    assert done.text.count("✓") == 2
    assert not re.search(r"\b(nan|inf)\b", done.text)


@pytest.mark.parametrize("model", [sl.RidgeCox(components=4, inner_folds=2), sl.ClinicalCox()], ids=repr)
def test_everything_follows_a_subset_and_another_model(run_chapter, cohort, model):
    then = {
        "sl.load_cohort(": "cohort = cohort.subset(cohort.patients[:120])",
        "model = sl.Salmon(": f"model = sl.{model!r}",
    }
    done = run_chapter("subgroups", cohort, then, subgroup_cuts=[60], **SMALL)
    part = cohort.subset(cohort.patients[:120])
    results = [sl.cross_validate(each, part, cv=3) for each in (model, sl.ClinicalCox())]
    expected = sl.compare_subgroups(*results, part.clinical["age"] > 60).scores["mean"]
    assert pd.read_csv(done.results / "subgroups.csv")["mean"].tolist() == pytest.approx(expected.tolist())
    assert f"by age, {model.name}'s concordance runs from {expected[:2].min():.2f}" in done.text
    assert "SALMON" not in done.text


def test_the_chapter_applies_where_a_column_divides_the_patients(cohort):
    assert subgroups.left_out(cohort, Parameters()) == ""
    assert subgroups.left_out(cohort.replace(clinical=None), Parameters()) == "no column defines groups"
    with pytest.raises(sl.InputError, match="Did you mean 'grade'"):
        subgroups.check(cohort, Parameters(subgroup_by="grad"))
    with pytest.raises(sl.InputError, match="holds categories"):
        subgroups.check(cohort, Parameters(subgroup_by="Grade", subgroup_cuts=[1]))


def test_deciding_that_does_not_import_torch():
    code = "import sys, salmonlib.analysis.chapters.subgroups; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
