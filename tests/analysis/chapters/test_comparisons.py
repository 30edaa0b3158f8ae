import sys

import numpy as np
import pandas as pd
import pytest
from lifelines import KaplanMeierFitter
from lifelines.statistics import logrank_test
from lifelines.utils import concordance_index

import salmonlib as sl
from salmonlib.analysis.rivals import left_out
from salmonlib.data.cohort import Endpoint

SMALL = {"epochs": 15, "inner_folds": 2, "components": 2, "rivals": []}


def concordance_among(result, patients):
    own = result.predictions[result.predictions["patient"].isin(patients)]
    return np.mean([concordance_index(f["time"], -f["risk"], f["event"]) for _, f in own.groupby("split")])


def test_a_layer_and_its_baseline_are_scored_on_the_patients_who_have_it(run_chapter, make_cohort):
    """Half of the patients lack the better layer. The other is a noisy copy of its signal."""
    cohort = make_cohort(400, effect=1.2)
    mrna = cohort.layers["mrna"].iloc[:, :15]
    noisy = cohort.layers["mirna"].iloc[:, 11:] + np.random.default_rng(1).normal(0, 1.4, (400, 1))
    cohort = cohort.replace(layers={"mrna": mrna.iloc[200:], "mirna": noisy.add(mrna.mean(axis=1), axis=0)})
    done = run_chapter("comparisons", cohort, **SMALL)
    table = pd.read_csv(done.results / "comparisons-inputs.csv", index_col="inputs")
    model = sl.Salmon(layers=["mrna"], clinical=False, epochs=15, inner_folds=2, components=2, ensemble=1)
    alone, clinical = sl.cross_validate(model, cohort), sl.cross_validate(sl.ClinicalCox(), cohort)
    own, base = (concordance_among(result, cohort.patients[200:]) for result in (alone, clinical))
    assert table.loc["mrna", ["concordance", "difference"]].tolist() == pytest.approx([own, own - base])
    assert table.loc[["mrna", "mirna", "all inputs"], "patients"].tolist() == [200, 400, 400]
    assert alone.scores["concordance"].mean() < table.loc["mirna", "concordance"]
    assert "Alone, mrna has the highest" in done.text
    assert "Having mrna does not clearly predict" in done.text


def test_layers_that_share_no_patients_are_not_ranked_and_may_predict_the_outcome(run_chapter, cohort):
    has = (cohort.time > 20) & (np.arange(160) % 3 > 0)
    time, event = cohort.time, cohort.event
    assert logrank_test(time[has], time[~has], event[has], event[~has]).p_value < 0.0005
    layers = {"mrna": cohort.layers["mrna"][has], "mirna": cohort.layers["mirna"][~has]}
    text = run_chapter("comparisons", cohort.replace(layers=layers), folds=3, **SMALL).text
    assert "Too few deaths fall among patients who share layers" in text
    assert "too few deaths among them to score all layers" in text
    assert "Having mrna predicts the outcome" in text and "log-rank p < 0.001" in text


def test_a_gain_that_comes_from_the_batch_says_so_in_every_verdict(run_chapter, confounded):
    text = run_chapter("comparisons", confounded, **SMALL).text
    assert "The gain does not hold within batches for all inputs." in text
    assert "The gain does not hold within batches for SALMON." in text
    assert "may be recognising the batch" in text
    assert "but the gain does not hold within batches" in text.split("In this run")[1]


def test_a_bare_study_gets_true_sentences(run_chapter, make_cohort):
    cohort = make_cohort(80)
    bare = cohort.replace(
        layers={"<b>x</b>": cohort.layers["mrna"].iloc[:, 45:]},
        clinical=None,
        endpoint=Endpoint("progression-free survival", "progression", "progressions"),
    )
    done = run_chapter("comparisons", bare, folds=3, **SMALL)
    answer = done.text.split("In this run")[1].splitlines()[0]
    assert "differs from chance" in answer and "one layer" in answer and "no rival to compare" in answer
    assert not any(word in answer for word in ("death", "clinical model", "nan"))
    assert "Having" not in done.text
    assert not (done.results / "scores.more.csv").exists()


def test_everything_follows_a_subset_another_model_and_a_rival_of_ones_own(run_chapter, cohort):
    then = {
        "sl.load_cohort(": "cohort = cohort.subset(cohort.patients[:120])",
        "model = sl.Salmon(": "model = sl.RidgeCox(components=2, inner_folds=2)",
        "sl.make_rivals(": 'others["Mine"] = sl.ClinicalCox(ridge=50)',
    }
    done = run_chapter("comparisons", cohort, then, **SMALL | {"folds": 3, "rivals": ["ridge", "deepsurv"]})
    part = cohort.subset(cohort.patients[:120])
    mine = sl.cross_validate(sl.ClinicalCox(ridge=50), part, cv=3, horizon=60)
    means = pd.read_csv(done.results / "comparisons-means.csv", index_col="model")
    assert means.index.tolist() == ["Clinical only", "Ridge Cox on components", "DeepSurv", "Mine"]
    observed = 1 - KaplanMeierFitter().fit(part.time, part.event).predict(60)
    assert means.loc["Mine", ["Harrell's C", "observed / expected"]].tolist() == pytest.approx(
        [mine.scores["concordance"].mean(), observed / mine.predictions["probability"].mean()]
    )
    assert set(pd.read_csv(done.results / "scores.more.csv")["model"]) == {"salmon", "deepsurv", "Mine"}
    assert "With all inputs, Ridge Cox on components differs" in done.text
    assert "SALMON" not in done.text


def test_the_clinical_model_can_stand_in(run_chapter, cohort):
    done = run_chapter("comparisons", cohort, {"model = sl.Salmon(": "model = sl.ClinicalCox()"}, **SMALL)
    assert "Clinical only differs from the clinical model by +0.000" in done.text


def test_without_scikit_survival_its_rivals_are_left_out_and_named(run_chapter, cohort, monkeypatch):
    monkeypatch.setitem(sys.modules, "sksurv", None)
    assert left_out(["ridge"]) == ""
    small = cohort.replace(layers={"mirna": cohort.layers["mirna"]}, clinical=None)
    done = run_chapter(
        "comparisons", small, **SMALL | {"folds": 2, "rivals": ["forest", "elastic-net", "ridge"]}
    )
    assert set(pd.read_csv(done.results / "scores.more.csv")["model"]) == {"ridge", "forest"}
    answer = done.text.split("In this run")[1]
    assert "not installed: Elastic-net Cox." in answer and "pip install --no-deps" in answer


@pytest.mark.rivals
def test_with_scikit_survival_no_rival_is_left_out():
    assert left_out(None) == ""
