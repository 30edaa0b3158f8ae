"""The drug chapters' findings and figures, on a user's screen and a user's cohort."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from salmonlib.analysis import drug_signatures as genes
from salmonlib.analysis import drug_stages as stages
from salmonlib.analysis.chapters import drug_response as drugs
from salmonlib.analysis.chapters import drug_transfer as patients
from salmonlib.analysis.run import Run
from salmonlib.evaluation.drug_patients import by_treatment
from salmonlib.evaluation.drug_scores import CLASS_MEASURES
from salmonlib.plots import drug_transfer as transfer_plots
from salmonlib.plots import drugs as plots


def run_on(screen, folder, cohort, **parameters):
    screen.response.rename(columns={"d0": "<b>*d0*"}).to_csv(folder / "response.csv")
    screen.tissue.to_csv(folder / "tissue.csv")
    for name, layer in screen.layers.items():
        layer.to_csv(folder / f"{name}.csv")
    run = Run(
        screen=str(folder), preset="quick", folds=3, n_jobs=1, drug_features=5, drug_trials=2, **parameters
    )
    vars(run).update(cohort=cohort)
    return run


@pytest.fixture(scope="module")
def run(screen, cohort, tmp_path_factory):
    return run_on(screen, tmp_path_factory.mktemp("screen"), cohort, tissue="lung", drug_panel=6)


@pytest.fixture(scope="module")
def results(run):
    return stages.panel_results(run.having(drug_rivals=["svm", "moli", "early", "single"]))


def labelled(axes):
    figure = axes.figure
    figure.canvas.draw()
    plt.close(figure)
    return all(each.has_data() and (each.get_ylabel() or each.get_yticklabels()) for each in figure.axes)


def test_the_answer_names_the_tissue_and_follows_the_evidence(run, make_screen, cohort, tmp_path):
    headline, _ = drugs.answer(run)
    assert "In 30 held-out lung lines of your screen" in headline
    assert "better than each drug's mean" in headline
    headline, _ = drugs.answer(run_on(make_screen(effect=0), tmp_path, cohort))
    assert "In 90 held-out lines of" in headline
    assert "better" not in headline


def test_a_changed_file_is_read_again(screen, cohort, tmp_path):
    before = stages.fingerprint(run_on(screen, tmp_path, cohort))
    assert stages.fingerprint(run_on(screen.subset(screen.lines[:50]), tmp_path, cohort)) != before


def test_every_model_meets_the_same_lines_folds_and_drugs(run, results):
    assert len(results) == 11
    for result in results.values():
        assert result.observed.equals(stages.focus(run).response)
        assert result.fold.equals(results[stages.MEAN].fold)
        assert result.predicted.notna().all(axis=None)
    table = drugs.comparison(run, results).set_index("model")
    np.testing.assert_allclose(table["mean"][1:], table["mse"].iloc[0] - table["mse"][1:], atol=5e-4)
    assert "kernel ridge; default." in drugs.read_comparison(table.reset_index()).split("Inconclusive")[0]


def test_sentences_hold_the_tables_numbers_and_escape_names(run, results):
    errors = drugs.drug_table(results, drugs.SHOWN)
    assert "For the default, the error is below that of the mean in 6 of 6 drugs" in drugs.read_drugs(errors)
    per_drug = drugs.call_table(run, results, "drug")
    accuracy = per_drug.loc[per_drug["model"] == "default", "accuracy"].mean()
    assert f"default, {accuracy:.2f}" in drugs.read_calls(per_drug)
    weights, biomarkers = stages.default_explained(run)
    assert r"g59, for 1 drug: \<b\>\*d0\*" in drugs.read_biomarkers(weights, biomarkers[:1])
    assert "No biomarker" in drugs.read_biomarkers(weights, biomarkers[:0])
    assert "90 lines and 8 drugs" in drugs.describe_screen(run)


def test_thresholds_agree_where_there_is_a_gap():
    rng = np.random.default_rng(0)
    response = pd.DataFrame(
        {"gap": rng.normal(0, 0.1, 40) + 5 * (np.arange(40) > 9), "even": np.arange(40.0)}
    )
    table = drugs.threshold_table(response.assign(constant=1.0).rename_axis(columns="drug"))
    assert table[["shape", "agree"]].to_numpy().tolist() == [["not linear", 1], ["linear", 1]]
    assert "not linear for 1 of 2 drugs" in drugs.read_thresholds(table)


def test_the_response_figures(run, results):
    response = stages.focus(run).response
    calls = [drugs.call_table(run, results, by) for by in ("drug", "line")]
    assert labelled(plots.pooled(drugs.pairs(results["default"])))
    assert labelled(plots.waterfalls(drugs.waterfalls(response)))
    assert labelled(plots.agreement(drugs.threshold_table(response)))
    assert labelled(plots.search(stages.fitted_network(run).trials_))
    assert labelled(plots.calls(*calls, CLASS_MEASURES))
    assert labelled(plots.counts(*calls))
    assert labelled(plots.per_drug(drugs.drug_table(results, drugs.SHOWN)))
    assert labelled(plots.examples(drugs.examples(results)))


def test_predictions_for_patients_follow_the_biology_of_the_lines(run, screen, cohort):
    transfer = patients.transferred(run)
    in_patients, in_lines = (each.layers["mrna"].iloc[:, :15].mean(axis=1) for each in (cohort, screen))
    expected = screen.response.corrwith(in_lines)[1:]
    assert (transfer.predicted.corrwith(in_patients)[expected.index] * np.sign(expected) > 0.7).all()
    ranked = patients.ranking(transfer, patients.constructed(transfer, "g0")).set_index("drug")
    assert ranked["shift"].is_monotonic_increasing
    assert (ranked["shift"][expected.index] * expected > 0).all()
    assert patients.patient_rankings(transfer, 3).groupby("patient").size().eq(3).all()
    assert labelled(transfer_plots.footing(transfer.projection))
    assert labelled(transfer_plots.ranking(ranked.reset_index()))


def test_a_users_cohort_is_told_that_it_has_no_record(run):
    assert "no responses are on record" in patients.answer(run)[0]
    assert "No response" in patients.read_responses(run, patients.treatments(run, patients.transferred(run)))


@pytest.mark.parametrize(
    "layers", [lambda c: {"mirna": c["mirna"]}, lambda c: {"mrna": c["mrna"].add_suffix("_at")}]
)
def test_a_cohort_without_shared_genes_is_told_so(screen, cohort, tmp_path, layers):
    run = run_on(screen, tmp_path, cohort.replace(layers=layers(cohort.layers)))
    assert "cannot be carried over" in patients.answer(run)[0]


@pytest.mark.parametrize(("failures", "phrase"), [(15, "better than chance"), (2, "Too few patients")])
def test_recorded_responses_are_tested_only_with_enough_failures(run, failures, phrase):
    score = np.arange(40)
    table = pd.DataFrame({"patient": score, "drug": "a", "score": score, "responded": score >= failures})
    table = table.assign(called=score >= 20, mean_called=True)
    assert phrase in patients.read_responses(run, table)
    assert labelled(transfer_plots.responses(by_treatment(table)))


def test_signatures_come_from_the_screen_and_from_layers_of_genes(run, screen, cohort, tmp_path):
    layers = genes.signatures(run).groupby("signature")["layer"].agg(set)
    assert layers.to_dict() == {"drug": {"mrna", "mutation"}, "survival": {"mrna", "mirna"}}
    summarised = cohort.replace(kinds=dict.fromkeys(cohort.layers, "eigengenes"))
    assert "no survival signature" in genes.read_signatures(
        genes.signatures(run_on(screen, tmp_path, summarised))
    )


def test_a_pick_has_a_positive_weight(run):
    table = genes.signatures(run)
    listed = table[table["rank"] <= table["signature"].map({"drug": 5, "survival": 20})]
    assert (listed["weight"] == 0).any()
    assert table[table["selected"]].equals(listed[listed["weight"] > 0])


def signature(name, order, picks=10):
    table = pd.DataFrame({"signature": name, "layer": "mrna", "gene": [f"g{i}" for i in order]})
    return table.assign(rank=table.index + 1, selected=table.index < picks, weight=1.0)


def test_a_planted_pathway_is_found_both_ways(run, tmp_path):
    (tmp_path / "mine.gmt").write_text(
        "\t".join(["planted", "", *(f"g{i}" for i in range(9))]), encoding="utf-8"
    )
    run, table = run.having(pathway_sets=[str(tmp_path / "mine.gmt")]), signature("drug", range(100))
    assert "The strongest is planted" in genes.read_pathways(run, table, genes.pathways(run, table))
    leaning = genes.gsea(run, table)
    assert "the drug ranking has 1 pathway" in genes.read_gsea(run, leaning)
    assert labelled(transfer_plots.walk(genes.walk(run, table, leaning.iloc[0]), "planted"))
    assert genes.gsea(run, table.assign(weight=0.0)).empty
    probes = table.assign(gene=table["gene"] + "_at")
    assert "No feature's name" in genes.read_pathways(run, probes, genes.pathways(run, probes))
    assert "No pathway" in genes.read_gsea(run, genes.gsea(run, probes))


def test_shared_genes_stand_beside_chance():
    both = genes.overlap(pd.concat([signature("drug", range(100)), signature("survival", range(8, 58))]))
    assert both.loc[both["shared"], "gene"].to_list() == ["g8", "g9"]
    assert both["chance"].sum() == pytest.approx(50 * 0.1 * 0.2)
    assert "(g8 and g9)" in genes.read_overlap(both)
    assert "cannot share" in genes.read_overlap(genes.overlap(signature("drug", range(20))))
