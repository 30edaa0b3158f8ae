import numpy as np
import pandas as pd
import pytest

import salmonlib as sl
from salmonlib.analysis.chapters import drug_response as findings

SMALL = {"folds": 3, "drug_features": 5, "drug_trials": 2, "drug_rivals": [], "n_jobs": 1}


@pytest.fixture
def run(run_chapter, tmp_path):
    """Run the chapter on a screen of the user's, in which one drug has markup for a name."""

    def run(screen, then=(), **parameters):
        (folder := tmp_path / "screen").mkdir()
        screen.response.rename(columns={"d0": "<b>*d0*"}).to_csv(folder / "response.csv")
        for name, table in (screen.layers | {"tissue": screen.tissue}).items():
            table.to_csv(folder / f"{name}.csv")
        return run_chapter("drug-response", then=then, screen=str(folder), **SMALL | parameters)

    return run


def test_every_model_meets_the_same_lines_and_the_sentences_hold_the_tables_numbers(run, screen):
    done = run(screen, tissue="lung", drug_panel=6, drug_rivals=["svm", "moli", "early", "single"])
    mean, results = done.variables["mean"], done.variables["results"]
    assert (len(results), mean.observed.shape) == (10, (30, 6))
    for result in results:
        assert result.observed.equals(mean.observed)
        assert result.fold.equals(mean.fold)
        assert result.predicted.notna().all(axis=None)
    table = pd.read_csv(done.results / "drug-models.csv")
    np.testing.assert_allclose(table["gain"][1:], table["mse"][0] - table["mse"][1:], atol=5e-4)
    accuracy = pd.read_csv(done.results / "drug-calls.csv").query("model == 'default'")["accuracy"].mean()
    for phrase in (
        "90 lines and 8 drugs",
        "In 30 held-out lung lines of your screen",
        "in error the default model is better than the drug's mean",
        "For the default, the error is below that of the drug's mean in 6 of 6 drugs",
        f"default, {accuracy:.2f}",
    ):
        assert phrase in done.text
    assert "kernel ridge; default." in done.text.split("Better than the drug's mean:")[1].split("Inconcl")[0]
    assert len(list(done.results.glob("figures/*.svg"))) == 10
    assert not any("<b>" in output.data.get("text/markdown", "") for output in done.outputs)
    assert "L-1" not in done.text


def test_noise_is_not_called_better(run, make_screen):
    done = run(make_screen(effect=0))
    assert "In 90 held-out lines of" in done.text
    assert "model is better" not in done.text
    assert "Better than" not in done.text
    assert "No biomarker reaches" in done.text


def test_everything_follows_a_subset_and_other_models(run, screen):
    then = {
        "sl.load_drug_screen(": "cell_lines = cell_lines.subset(cell_lines.lines[:40], ['d1'])",
        "paper = sl.DrugNetwork(": "paper = sl.DrugSVM().fit(panel)",
        "model = sl.DrugResponse()": "model = sl.DrugMean()\ndefault = sl.cross_validate(model, cell_lines, cv=3)",
    }
    done = run(screen, then)
    lines = screen.response["d1"][:40].count()
    assert f"In {lines} held-out lines" in done.text
    assert "over 1 drug, and in error the comparison is inconclusive" in done.text
    assert "searches for no penalty" in done.text
    assert "looks for no biomarkers" in done.text
    assert "the default" not in done.text


def test_the_most_frequent_biomarker_is_named(screen):
    response = screen.response.rename(columns={"d0": "<b>*d0*"})
    model = sl.DrugResponse().fit(sl.DrugScreen(screen.layers, response))
    assert r"g59, for 1 drug: \<b\>\*d0\*" in findings.biomarker_finding(model)


def test_bent_waterfalls_are_counted():
    response = pd.DataFrame({"gap": 5.0 * (np.arange(40) > 9), "even": np.arange(40.0)})
    assert "not linear for 1 of 2 drugs" in findings.threshold_finding(sl.drug_thresholds(response))
