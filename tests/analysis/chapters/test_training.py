import re

import numpy as np
import pandas as pd
import pytest

import salmonlib as sl
from salmonlib.analysis.chapters import training
from salmonlib.data.cohort import Endpoint

SMALL = {"folds": 3, "epochs": 20, "components": 4}


def test_the_tables_the_model_and_the_answer_come_from_the_visible_cells(run_chapter, make_cohort):
    cohort = make_cohort(400)
    done = run_chapter("training", cohort, **SMALL | {"folds": 5})
    model = sl.Salmon(epochs=20, components=4, ensemble=1, inner_folds=3)
    expected = sl.cross_validate(model, cohort, cv=5).scores["concordance"]
    scores = pd.read_csv(done.results / "scores.csv").query("model == 'salmon'")
    assert scores["concordance"].tolist() == pytest.approx(expected.tolist())
    assert f"SALMON ranks overall survival with a concordance of {expected.mean():.3f}" in done.text
    assert "so SALMON is better than the clinical model" in done.text
    assert "Yes: the omics know something of overall survival that age and grade cannot tell" in done.text
    assert "The pan-cancer prior is off. The cohort's cancer is unknown" in done.text
    assert sl.load_model(done.results / "model").predict(cohort).equals(model.fit(cohort).predict(cohort))
    assert len(list(done.results.glob("figures/*.svg"))) == 6


def test_plain_torch_ends_where_the_library_does(run_chapter, cohort):
    done = run_chapter("training", cohort, seed=3, **SMALL)
    assert done.variables["gap"] < 1e-4 < 0.02 < done.variables["by_hand"].std()
    assert "The two agree" in done.text


def test_everything_follows_a_subset_and_a_model_of_ones_own(run_chapter, cohort):
    then = {
        "sl.load_cohort(": "cohort = cohort.subset(cohort.patients[:120])",
        "model = sl.Salmon(": "class Mine(sl.RidgeCox): pass\nmodel = Mine(components=4)",
    }
    done = run_chapter("training", cohort, then, **SMALL)
    part = cohort.subset(cohort.patients[:120])
    expected = sl.cross_validate(sl.RidgeCox(components=4), part, cv=3).scores["concordance"].mean()
    assert f"Mine ranks overall survival with a concordance of {expected:.3f}" in done.text
    assert f"learnt from {part.event.sum()} deaths" in done.text
    assert "SALMON" not in done.text
    assert "This build has no saved model" in done.text
    assert len(pd.read_csv(done.results / "predictions.csv")) == 120


@pytest.mark.filterwarnings("ignore:Initializing zero-element")  # Three genes make no module, so no input.
@pytest.mark.parametrize("modules", [True, False])
def test_without_covariates_the_baseline_is_chance(run_chapter, cohort, modules):
    bare = cohort.replace(
        layers={"mirna": cohort.layers["mirna"].iloc[:, : 20 if modules else 3]}, clinical=None
    )
    assert "against 0.500 for chance" in run_chapter("training", bare, **SMALL).text


def test_a_gain_that_comes_from_the_batch_says_so(run_chapter, confounded):
    done = run_chapter("training", confounded, epochs=15, inner_folds=2, components=2)
    assert done.text.count("but the gain does not hold within batches") == 2  # The finding and the answer.
    record = training.batch_record(done.variables["salmon"], done.variables["clinical"])
    assert record["gain"].tolist() == ["does not hold"]


def test_another_endpoint_and_an_awkward_name_get_true_sentences(run_chapter, make_cohort):
    cohort = make_cohort(80)
    endpoint = Endpoint("progression-free survival", "progression", "progressions")
    bare = cohort.replace(layers={"<b>x</b>": cohort.layers["mrna"]}, clinical=None, endpoint=endpoint)
    done = run_chapter("training", bare, **SMALL)
    assert "risk of progression" in done.text
    assert not re.search(r"\b(death|clinical model|nan|breast)\b", done.text)
    assert not any("<b>" in each.data.get("text/markdown", "") for each in done.outputs)
    assert r"\<b\>x" in training.weight_finding(done.variables["salmon"])


def test_it_runs_on_as_few_events_as_its_folds_allow(run_chapter, make_cohort):
    few = make_cohort(40).replace(event=np.arange(40) % 8 == 0)
    assert run_chapter("training", few, **SMALL | {"folds": 2}).text.count("✓") == 2
