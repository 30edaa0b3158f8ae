import numpy as np
import pandas as pd
import pytest

import salmonlib as sl
from salmonlib.analysis.chapters import drug_transfer as findings

SMALL = {"folds": 3, "drug_features": 5, "drug_trials": 2, "tissue": "lung", "n_jobs": 1}
#: A cell that puts two signatures in place of the fitted ones: the drug's picks g0 to g9, and survival's g8 to g17.
PLANTED = """
def signature(name, order):
    table = pd.DataFrame({"signature": name, "layer": "mrna", "gene": [f"g{i}" for i in order]})
    return table.assign(rank=table.index + 1, selected=table.index < 10, weight=1.0 * (name == "drug"))

signatures = pd.concat([signature("drug", range(100)), signature("survival", range(8, 58))], ignore_index=True)
"""


@pytest.fixture
def run(run_chapter, screen, tmp_path, monkeypatch):
    """Run the chapter on a simulated screen, with the pathways g0 to g8 and g8 to g16."""
    monkeypatch.setitem(vars(sl), "load_drug_screen", lambda source: screen)
    sets = {"planted": range(9), "unweighted": range(8, 17)}
    rows = ["\t".join([term, "", *(f"g{i}" for i in genes)]) for term, genes in sets.items()]
    (tmp_path / "mine.gmt").write_text("\n".join(rows), encoding="utf-8")

    def run(cohort, then=()):
        return run_chapter("drug-transfer", cohort, then, pathway_sets=[str(tmp_path / "mine.gmt")], **SMALL)

    return run


def test_predictions_for_patients_follow_the_biology_of_the_lines(run, screen, cohort):
    done = run(cohort)
    predicted, ranked = done.variables["predicted"], done.variables["ranked"]
    in_patients, in_lines = (each.layers["mrna"].iloc[:, :15].mean(axis=1) for each in (cohort, screen))
    expected = screen.response.corrwith(in_lines)[1:]
    assert (predicted.corrwith(in_patients)[expected.index] * np.sign(expected) > 0.7).all()
    assert done.variables["marker"] in screen.layers["mrna"].columns[:15]
    assert ranked.is_monotonic_increasing
    assert (ranked[expected.index] * expected > 0).all()

    # A shift ignores potency: it is measured from the cohort's mean, in the lung lines' deviations.
    rankings = pd.read_csv(done.results / "drug-rankings.csv")
    assert rankings.groupby("patient")["shift"].is_monotonic_increasing.all()
    shift = (predicted["d7"] - predicted["d7"].mean()) / screen.response["d7"][screen.tissue == "lung"].std()
    assert dict(rankings.query("drug == 'd7'")[["patient", "shift"]].to_numpy()) == pytest.approx(dict(shift))

    assert "no responses are on record" in done.text
    assert "No response to any" in done.text
    assert not any(patient in done.text for patient in cohort.patients)

    table = pd.read_csv(done.results / "signatures.csv")
    layers = table.groupby("signature")["layer"].agg(set)
    assert dict(layers) == {"drug": {"mrna", "mutation"}, "survival": {"mrna", "mirna"}}
    listed = table[table["rank"] <= table["signature"].map({"drug": 5, "survival": 20})]
    assert (listed["weight"] == 0).any()
    assert table[table["selected"]].equals(listed[listed["weight"] > 0])


def test_everything_follows_a_subset_and_another_model(run, cohort):
    then = {
        "sl.load_cohort(": "cohort = cohort.subset(cohort.patients[:120])",
        "model = sl.DrugResponse()": "class Mine(sl.DrugKernelRidge): pass\nmodel = Mine()",
    }
    done = run(cohort, then)
    assert "The model scores 120 patients" in done.text
    assert "the median r of Mine within a drug" in done.text
    assert pd.read_csv(done.results / "drug-rankings.csv")["patient"].nunique() == 120


def test_a_planted_pathway_is_found_both_ways_and_shared_genes_stand_beside_chance(run, cohort):
    done = run(cohort.replace(layers={"mirna": cohort.layers["mirna"]}), {"signatures = pd.concat(": PLANTED})
    assert "cannot be carried over" in done.text
    assert "The strongest is planted" in done.text
    assert "the drug ranking has 2 pathways and the survival ranking 0" in done.text
    assert (done.results / "figures/chapter-gsea.svg").exists()
    assert "share 2 genes (g8 and g9), of 50" in done.text
    assert done.variables["by_chance"] == pytest.approx(50 * 0.1 * 0.2)


def test_names_that_match_nothing_are_told_apart_from_no_evidence(run, cohort):
    probes = cohort.replace(layers={"mrna": cohort.layers["mrna"].add_suffix("_at")})
    done = run(probes, {"signatures = pd.concat(": "signatures['gene'] += '_at'"})
    assert "with genes in common by name" in done.text
    assert "No feature's name" in done.text
    assert "No pathway has enough genes" in done.text


def test_eigengenes_give_no_signature(run, cohort):
    done = run(cohort.replace(kinds=dict.fromkeys(cohort.layers, "eigengenes")))
    assert "no survival signature" in done.text
    assert "cannot share one" in done.text


@pytest.mark.parametrize(
    ("failures", "finding", "headline"),
    [(15, "is better than chance", "it is better than chance"), (2, "Too few patients", "too few responses")],
)
def test_recorded_responses_are_tested_only_with_enough_failures(failures, finding, headline):
    predicted = pd.DataFrame({"a": -np.arange(40.0)})
    records = pd.DataFrame(
        {"patient": predicted.index, "drug": "a", "responded": predicted.index >= failures}
    )
    validation = sl.validate_drugs(predicted, predicted, records)
    assert finding in findings.response_finding(validation)
    assert headline in findings.answer(validation, predicted)[0]
