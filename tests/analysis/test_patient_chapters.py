"""The cohort, enrichment, subgroups, prediction and report chapters, on studies unlike the default."""

import ast
import dataclasses
import re

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest

from salmonlib.analysis import labels
from salmonlib.analysis import old_page as pages
from salmonlib.analysis.chapters import enrichment, prediction, report, subgroups
from salmonlib.analysis.run import Run
from salmonlib.analysis.wording import plain
from salmonlib.core.errors import InputError, UnavailableError
from salmonlib.core.paths import asset
from salmonlib.data.cohort import DROPPED_COLUMNS, Endpoint, Origin
from salmonlib.data.genes.gene_sets import load_gene_sets
from salmonlib.data.loading import load_cohort
from salmonlib.models.rivals import RidgeCox
from salmonlib.models.salmon.model import Salmon

SMALL = {"preset": "quick", "n_jobs": 1, "folds": 3, "epochs": 10, "components": 2, "permutations": 2}


def run_of(cohort, builtin=None, **parameters):
    run = Run(**SMALL | parameters)
    run.study, run.cohort = dataclasses.replace(run.study, builtin=builtin), cohort
    return run


def with_symbols(cohort):
    """Name the module that drives the hazard after E2F targets, and the other genes after scattered ones."""
    sets = load_gene_sets("hallmark")
    planted = sets["E2F targets"][:15]
    others = list(dict.fromkeys(gene for genes in zip(*sets.values(), strict=False) for gene in genes))
    names = [*planted, *(gene for gene in others if gene not in sets["E2F targets"])]
    mrna = cohort.layers["mrna"]
    return cohort.replace(layers=cohort.layers | {"mrna": mrna.set_axis(names[: mrna.shape[1]], axis=1)})


@pytest.fixture(scope="module")
def studies(make_cohort):
    usual, small = with_symbols(make_cohort(240, genes=420)), make_cohort(40)
    position = np.arange(len(usual))
    gappy = usual.replace(
        layers=usual.layers | {"mirna": usual.layers["mirna"][position % 5 > 0]},
        clinical=usual.clinical.assign(
            **{
                "copy <b>$x$": usual.clinical["age"],
                "seldom": usual.clinical["age"].where(position % 3 == 0),
            },
            grade=usual.clinical["grade"].where(position % 10 > 0),
        ),
        burdens=pd.DataFrame({"TMB": position % 50}, usual.patients),
        annotations=pd.DataFrame({"batch": (position % 6).astype(str)}, usual.patients),
        endpoint=Endpoint("progression-free interval", "progression", "progressions", cause_specific=True),
        origin=Origin(
            dropped=pd.DataFrame([("patient", "P9999", "clinical", "no time")], columns=DROPPED_COLUMNS)
        ),
    )
    summaries = small.layers["mrna"].iloc[:, [0, 20]]
    return {
        "gappy": run_of(gappy, split="batch", strata="grade"),
        "bare": run_of(
            make_cohort(80).replace(layers={"mrna": make_cohort(80).layers["mrna"]}, clinical=None)
        ),
        "no modules": run_of(with_symbols(small), min_size=50, subgroup_by="grade"),
        "no layers": run_of(small.replace(layers={})),
        "few events": run_of(small.replace(event=np.arange(40) % 6 == 0)),
        "eigengenes": run_of(small.replace(layers={"mrna": summaries}, kinds={"mrna": "eigengenes"})),
    }


def read(run, chapter, monkeypatch):
    """Run a notebook's cells, and return all that they show as one text."""
    shown = []

    def figure(self, axes, name, caption, alt):
        assert axes.has_data(), name
        plt.close(axes.figure)

    monkeypatch.setattr(pages, "open_chapter", lambda name, _: (run, pages.Page(name)))
    monkeypatch.setattr(
        pages, "display", lambda data, **_: shown.append(data.get("text/html", data["text/plain"]))
    )
    monkeypatch.setattr(pages.Page, "figure", figure)
    namespace = {}
    for cell in nbformat.read(asset("notebooks", f"{chapter}.ipynb"), 4).cells:
        if cell.cell_type == "code":
            *body, last = ast.parse(cell.source).body
            exec(ast.unparse(body if isinstance(last, ast.Expr) else [*body, last]), namespace)
            if isinstance(last, ast.Expr) and isinstance(value := eval(ast.unparse(last), namespace), str):
                shown.append(value)
    return "\n".join(shown)


@pytest.mark.parametrize(
    "study, chapter, phrases",
    [
        ("gappy", "cohort", ["cause-specific", "absent for 48 patients", "leaves out 1 patient,"]),
        ("gappy", "enrichment", ["marked by “E2F targets”", "The names in mirna match no library"]),
        ("gappy", "subgroups", ["In 3 groups by age", "most is lost without mrna 1: E2F targets"]),
        (
            "gappy",
            "prediction",
            ["risk of progression", "The model refuses", "not been validated externally"],
        ),
        (
            "gappy",
            "report",
            ["stratified by grade", "leaves out seldom", "hold out whole", "(copy <b>$x$, per 10)"],
        ),
        ("bare", "cohort", ["no clinical covariates", "Nothing was left out"]),
        ("bare", "enrichment", ["names match no gene-set library"]),
        ("bare", "subgroups", ["no column that divides"]),
        ("bare", "prediction", ["has no covariates"]),
        (
            "bare",
            "report",
            ["With no covariate to adjust for", "does not distinguish any batches", "a constant score"],
        ),
        ("no modules", "cohort", ["0 modules"]),
        ("no modules", "enrichment", ["No module was found"]),
        ("no modules", "subgroups", ["divided by grade"]),
        ("no modules", "prediction", ["constructed patient"]),
        ("no modules", "report", ["at least 50 features"]),
        ("no layers", "enrichment", ["No module was found"]),
        ("few events", "subgroups", ["No group by age has enough deaths"]),
        ("few events", "report", ["the adjusted model is unsteady"]),
        ("eigengenes", "cohort", ["are modules already"]),
        ("eigengenes", "enrichment", ["their members are not known"]),
        ("eigengenes", "subgroups", ["Too small to score", "cannot be compared"]),
        ("eigengenes", "prediction", ["2 molecular values"]),
        ("eigengenes", "report", ["supplied as eigengenes"]),
    ],
)
def test_a_chapter_tells_the_truth_about_an_awkward_study(studies, study, chapter, phrases, monkeypatch):
    text = read(studies[study], chapter, monkeypatch)
    assert [phrase for phrase in phrases if phrase not in plain(text)] == []
    assert text.count("✓") == 2
    assert not re.search(r"\b(nan|inf|None|breast|P\d{4})\b|<b>|✗", text)
    assert study != "gappy" or not re.search(r"\bdeath\b|\d deaths", text)


def test_the_training_chapter_runs_on_as_few_events_as_its_folds_allow(make_cohort, monkeypatch):
    run = run_of(make_cohort(40).replace(event=np.arange(40) % 8 == 0), folds=2)
    assert read(run, "training", monkeypatch).count("✓") == 2


def test_no_enriched_term_is_told_apart_from_unknown_names(studies):
    headline, _ = enrichment.answer(studies["gappy"].having(fdr=1e-200))
    assert "The libraries know these genes, but no term is enriched" in headline


def test_a_users_file_is_tested_and_read_again_when_edited_and_leaves_the_labels(studies, tmp_path):
    run, path = studies["gappy"], tmp_path / "mine.gmt"
    genes, before = run.cohort.layers["mrna"].columns, labels.module_labels(run)
    for term, members, module in (("first", genes[:15], "module_1"), ("second", genes[15:29], "module_2")):
        path.write_text("\t".join([term, "", *members.str.lower()]), encoding="utf-8")
        own = run.having(gene_sets=[str(path)], fdr=0.001)
        assert enrichment.best_terms(own)[["library", "term", "module"]].values.tolist() == [
            ["mine.gmt", term, module]
        ]
        assert labels.module_labels(own) == before
    assert before["mrna", "module_1"].startswith("E2F targets (") and before["mirna", "module_1"].startswith(
        "m"
    )


def test_subgroups_apply_where_a_column_divides_the_patients(studies):
    assert subgroups.applies(studies["gappy"]) and not subgroups.applies(studies["bare"])
    assert subgroups.groups(studies["gappy"].having(subgroup_by="Batch")).nunique() == 6
    with pytest.raises(InputError, match="Did you mean 'grade'"):
        subgroups.applies(studies["gappy"].having(subgroup_by="grad"))


def test_the_molecular_score_finds_a_planted_effect_and_the_flow_adds_up(studies):
    run = studies["gappy"]
    adjusted = report.hazard_ratios(run).query("model == 'adjusted'").set_index("variable")
    assert adjusted.loc[report.MOLECULAR, "low"] > 1.3 and "grade" not in adjusted.index
    assert report.flow(run)["patients"].tolist() == [241, 1, 240, 24, 216]


def test_the_constructed_profile_is_nobody(studies):
    run = studies["gappy"]
    real, made = run.cohort.layers["mrna"], prediction.profile(run).layers["mrna"].iloc[0]
    assert (real - made).abs().mean(axis=1).min() > 0.8


def test_the_second_cohort_is_scored_on_shared_inputs_and_its_outcomes_move_no_score(
    make_cohort, monkeypatch
):
    other = make_cohort(120, seed=1)
    other = other.replace(
        layers={"mrna": 3 * other.layers["mrna"].iloc[:, :50] - 9}, clinical=other.clinical[["age"]]
    )
    monkeypatch.setattr(prediction, "load_cohort", lambda name: other)
    run = run_of(make_cohort(), "tcga-brca", gamma={"mirna": 0.5})
    text = plain(read(run, "prediction", monkeypatch))
    assert (
        "share 50 genes and age" in text
        and "Both models lack grade" in text
        and "SALMON is better there" in text
    )

    other = other.replace(time=other.time.to_numpy()[::-1], event=other.event.to_numpy()[::-1])
    shuffled = prediction.external(run.having(bootstraps=50))
    assert shuffled.difference.verdict == "inconclusive"
    assert shuffled.predictions.equals(prediction.external(run).predictions)


def test_an_unreachable_second_cohort_leaves_out_only_its_section(make_cohort, monkeypatch):
    def unreachable(name):
        raise UnavailableError("Run `salmonlib fetch`.")

    monkeypatch.setattr(prediction, "load_cohort", unreachable)
    run = run_of(make_cohort(50), "tcga-brca")
    assert prediction.answer(run)[1] == "This run does not test the model on another cohort."
    assert "salmonlib fetch scan-b" in prediction.describe_external(run)


def test_scan_b_shares_genes_and_covariates_with_tcga_and_is_on_another_scale(downloads):
    other = load_cohort("scan-b")
    training = prediction.shared_inputs(load_cohort("tcga-brca"), other)
    assert list(training.clinical) == ["age"] and training.layers["mrna"].shape[1] > 1700
    with pytest.raises(InputError, match="another scale"):
        Salmon(epochs=1, inner_folds=2, components=2).fit(training).predict(other)


def test_a_constructed_patient_fits_a_model_of_skewed_values(make_cohort):
    cohort = make_cohort(genes=400)
    amounts = 2 ** cohort.layers["mrna"]
    cohort = cohort.replace(layers={"mrna": (amounts - amounts.mean()) / amounts.std()})
    model = RidgeCox(strengths=[0.4]).fit(cohort)
    drawn = [prediction.draw_patient(cohort, np.random.default_rng(seed)) for seed in range(5)]
    assert [model.reasons(patient).item() for patient in drawn] == [""] * 5
