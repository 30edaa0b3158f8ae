"""Verdicts where patients lack a layer, where batches explain the gain, and where a rival cannot run."""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from lifelines.statistics import logrank_test
from lifelines.utils import concordance_index

from salmonlib.analysis import batches, stages
from salmonlib.analysis import old_training as training
from salmonlib.analysis.chapters import cohort as patients
from salmonlib.analysis.chapters import comparisons, importance, report
from salmonlib.analysis.run import Run
from salmonlib.analysis.wording import plain
from salmonlib.evaluation import batches as measure


def run_on(cohort, **parameters):
    small = {"preset": "quick", "n_jobs": 1, "epochs": 15, "inner_folds": 2, "components": 2, "rivals": []}
    run = Run(**small | parameters)
    run.cohort = cohort
    return run


@pytest.fixture(scope="module")
def lacking(make_cohort):
    """Half of the patients lack the better layer. The other is a noisy copy of its signal."""
    cohort = make_cohort(400, effect=1.2)
    mrna = cohort.layers["mrna"].iloc[:, :15]
    noise = np.random.default_rng(1).normal(0, 1.4, (400, 1))
    layers = {"mrna": mrna.iloc[200:], "mirna": cohort.layers["mirna"].iloc[:, 11:] + noise}
    layers["mirna"] = layers["mirna"].add(mrna.mean(axis=1), axis=0)
    return run_on(cohort.replace(layers=layers))


def concordance_among(run, result, ids):
    own = result.predictions[result.predictions["patient"].isin(ids)]
    return np.mean([concordance_index(f["time"], -f["risk"], f["event"]) for _, f in own.groupby("split")])


def test_a_layer_and_its_baseline_are_scored_on_the_patients_who_have_it(lacking):
    table = comparisons.against_clinic(lacking, comparisons.by_inputs(lacking)).set_index("model")
    alone = stages.validated(lacking, stages.salmon(lacking, layers=["mrna"], burdens=False, clinical=False))
    own, base = (
        concordance_among(lacking, result, lacking.cohort.patients[200:])
        for result in (alone, stages.clinical_folds(lacking))
    )
    assert table.loc["mrna", ["score", "mean"]].tolist() == pytest.approx([own, own - base])
    assert table.loc[["mrna", "mirna", "all"], "patients"].tolist() == [200, 400, 400]
    assert alone.scores["concordance"].mean() < table.loc["mirna", "score"]
    assert "Alone, mrna has the highest" in comparisons.layer_finding(lacking)


def test_a_layer_s_importance_is_measured_on_the_patients_who_have_it(lacking):
    table = importance.sources(importance.table(lacking)).set_index("source")
    assert table["patients"].to_dict() == {"mrna": 200, "mirna": 400, "age": 400, "grade": 400}


def test_layers_that_share_no_patients_are_not_ranked(cohort):
    layers = {"mrna": cohort.layers["mrna"].iloc[:80], "mirna": cohort.layers["mirna"].iloc[80:]}
    run = run_on(cohort.replace(layers=layers))
    assert "Too few deaths" in comparisons.layer_finding(run)
    assert "too few deaths among them to score all layers" in comparisons.patient_finding(run)


def test_the_page_says_whether_having_a_layer_predicts_the_outcome(cohort, lacking):
    assert "Having mrna does not clearly predict" in comparisons.patient_finding(lacking)
    assert "Having" not in comparisons.patient_finding(run_on(cohort))
    has = (cohort.time > 20) | (np.arange(160) % 2 == 0)
    run = run_on(cohort.replace(layers=cohort.layers | {"mrna": cohort.layers["mrna"][has]}))
    assert (
        logrank_test(cohort.time[has], cohort.time[~has], cohort.event[has], cohort.event[~has]).p_value
        < 0.001
    )
    for text in (comparisons.patient_finding(run), patients.read_layers(run)):
        assert "Having mrna predicts the outcome" in text and "p < 0.001" in text


@pytest.fixture(scope="module")
def confounded(make_cohort):
    """The batch shifts fifteen genes and multiplies the hazard. Nothing else in the layer matters."""
    cohort = make_cohort(200, effect=0)
    second = np.arange(200) % 2
    mrna = cohort.layers["mrna"].iloc[:, :15].add(12 * second, axis=0)
    batch = pd.DataFrame({"batch": second.astype(str)}, cohort.patients)
    return run_on(
        cohort.replace(
            layers={"mrna": mrna}, clinical=None, time=cohort.time / (1 + 19 * second), annotations=batch
        )
    )


def test_a_gain_that_comes_from_the_batch_says_so_in_every_verdict(confounded):
    gains = comparisons.against_clinic(confounded, comparisons.by_model(confounded))
    for text in (
        training.answer(confounded)[0],
        training.score_finding(confounded),
        comparisons.answer(confounded)[0],
        comparisons.verdicts(gains, "model", "the clinical model"),
    ):
        assert "gain does not hold within batches" in text
    assert "not confirmed within batches" in report.answer(confounded)[0]
    assert batches.record(confounded)["gain"].tolist() == ["does not hold"]


@pytest.mark.parametrize(
    ("size", "ending"),
    [
        (200, "so SALMON is better than chance."),
        (1, "too few patients share a batch to check that within batches."),
    ],
)
def test_one_batch_or_a_batch_each_claims_nothing_within_batches(confounded, size, ending):
    batch = pd.DataFrame({"batch": (np.arange(200) // size).astype(str)}, confounded.cohort.patients)
    assert training.answer(run_on(confounded.cohort.replace(annotations=batch)))[0].endswith(ending)


@pytest.mark.parametrize(("noise", "state"), [(0.1, "holds"), (100, "not confirmed")])
def test_a_gain_holds_within_batches_only_if_it_is_shown_there(confounded, noise, state):
    cohort, baseline = confounded.cohort, stages.clinical_folds(confounded)
    table, rng = baseline.predictions, np.random.default_rng(0)
    risk = -np.log(cohort.time[table["patient"]].to_numpy() + 1) + rng.normal(0, noise, 200)
    result = replace(baseline, predictions=table.assign(risk=risk))
    assert measure.within_batches(result, baseline).state == state


def test_without_scikit_survival_its_rivals_are_left_out_and_named(confounded, monkeypatch):
    run = confounded.having(rivals=["forest", "elastic-net", "ridge"])
    assert comparisons.left_out(run.parameters.rivals) == ""
    monkeypatch.setitem(sys.modules, "sksurv", None)
    assert list(comparisons.by_model(run)) == ["SALMON", "Ridge Cox on components"]
    assert set(comparisons.further_scores(run)["model"]) == {"ridge"}
    detail = plain(comparisons.answer(run)[1])
    assert "Elastic-net Cox and Random survival forest" in detail and "pip install --no-deps" in detail
