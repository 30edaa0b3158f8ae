import pandas as pd
import pytest

import salmonlib as sl

SMALL = {"epochs": 30, "inner_folds": 2, "components": 2}


def answer(done):
    (text,) = [
        each.data["text/markdown"]
        for each in done.outputs
        if "headline" in each.metadata.get("salmonlib", {})
    ]
    return text


def test_a_strong_signal_is_found_and_named(run_chapter, make_cohort):
    done = run_chapter("importance", make_cohort(300, effect=1.5), **SMALL)
    assert "rests most on the mrna layer" in answer(done)
    assert "leading module is mrna 1" in answer(done)
    assert "Both methods put mrna 1" in done.text
    assert "On average a fold keeps" in done.text
    assert len(list(done.results.glob("figures/*.svg"))) == 3


def test_everything_follows_a_subset_and_another_model(run_chapter, cohort):
    gappy = cohort.replace(layers=cohort.layers | {"mrna": cohort.layers["mrna"].iloc[20:]})
    then = {
        "sl.load_cohort(": "cohort = cohort.subset(cohort.patients[:120])",
        "model = sl.Salmon(": "model = sl.RidgeCox(components=4, inner_folds=2)",
    }
    done = run_chapter("importance", gappy, then, folds=3, importance_method="zeroing")
    result = sl.cross_validate(
        sl.RidgeCox(components=4, inner_folds=2), gappy.subset(gappy.patients[:120]), 3
    )
    expected = sl.rank_inputs(result, method="zeroing")["mean"].tolist()
    assert pd.read_csv(done.results / "importance.csv")["mean"].tolist() == pytest.approx(expected)
    assert "the mrna layer, among the 100 patients who have it" in answer(done)
    assert "Some patients lack mrna" in done.text
    assert "Ridge Cox on components cannot select" in done.text
    assert "SALMON" not in done.text


def test_a_bare_study_gets_true_sentences(run_chapter, make_cohort):
    cohort = make_cohort(80)
    layers = {"<b>x</b>": cohort.layers["mrna"].iloc[:, :8]}
    done = run_chapter("importance", cohort.replace(layers=layers, clinical=None), folds=3, **SMALL)
    assert "no modules to rank" in answer(done) and r"\<b\>" in answer(done)
    assert "Against chance" in done.text
    assert not any(word in answer(done) for word in ("<b>", "clinical model", "nan"))


@pytest.mark.parametrize(("covariates", "words"), [(["age"], "age"), ([], "no concordance is lost")])
def test_the_clinical_model_can_stand_in(run_chapter, cohort, covariates, words):
    then = {"model = sl.Salmon(": "model = sl.ClinicalCox()"}
    done = run_chapter("importance", cohort.replace(clinical=cohort.clinical[covariates]), then)
    assert words in answer(done) and "no modules to rank" in answer(done)
