import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from salmonlib.analysis import old_training as training
from salmonlib.analysis import stages
from salmonlib.analysis.chapters import comparisons, importance, modules, preprocessing
from salmonlib.analysis.run import Run
from salmonlib.data.cohort import Endpoint
from salmonlib.plots import network, survival
from salmonlib.stats.difference import Difference


def run_on(cohort, **parameters):
    run = Run(**{"preset": "quick", "epochs": 30, "inner_folds": 2, "rivals": ["ridge"]} | parameters)
    run.cohort = cohort
    return run


@pytest.fixture(scope="module")
def strong(make_cohort):
    return run_on(make_cohort(300, effect=1.5))


@pytest.fixture(scope="module")
def bare(make_cohort):
    """One layer of noise under an awkward name, no covariates, and another endpoint."""
    cohort = make_cohort(80)
    endpoint = Endpoint("progression-free survival", "progression", "progressions")
    return run_on(
        cohort.replace(
            layers={"<b>x</b>": cohort.layers["mrna"].iloc[:, 45:]}, clinical=None, endpoint=endpoint
        )
    )


@pytest.mark.parametrize(
    ("low", "high", "clause"),
    [(0.001, 0.1, "A is better than B"), (-0.001, 0.1, "inconclusive"), (-0.1, -0.001, "A is worse than B")],
)
def test_a_verdict_follows_the_interval(low, high, clause):
    assert clause in training.verdict(Difference((low + high) / 2, low, high, 0.05), "A", "B")


def test_a_strong_signal_is_found_and_named(strong):
    mean = stages.salmon_folds(strong).scores["concordance"].mean()
    assert f"concordance of {mean:.3f}" in training.answer(strong)[0]
    assert "SALMON is better than the clinical model" in training.answer(strong)[0]
    assert "5 modules" in modules.answer(strong)[0]
    assert "Alone, mrna has the highest" in comparisons.layer_finding(strong)
    headline, detail = importance.answer(strong)
    assert "rests most on the mrna layer" in headline
    assert "leading module is mrna 1" in detail
    assert training.candidate_weights(stages.salmon_folds(strong)).sum().sum() == pytest.approx(1)
    assert (modules.stability(strong)["overlap"] > 0.8).all()


def test_a_bare_study_gets_true_sentences(bare):
    text = " ".join(
        " ".join(chapter.answer(bare))
        for chapter in (preprocessing, modules, training, comparisons, importance)
    )
    for expected in (
        "has no module",
        "for chance",
        "one layer",
        "no modules to rank",
        "risk of progression",
        r"\<b\>",
    ):
        assert expected in text
    for unwanted in ("<b>", "death", "clinical model", "nan", "breast"):
        assert unwanted not in text
    assert modules.correlations(bare).empty
    assert "Nothing is missing" in preprocessing.missing_finding(preprocessing.missing(bare))


def test_a_layer_without_modules_is_told_which_gamma_finds_some(make_cohort):
    cohort = make_cohort()
    twin = cohort.layers["mrna"].assign(g59=cohort.layers["mrna"]["g58"] + 1e-3)
    run = run_on(cohort.replace(layers={"mrna": twin}), gamma=0.99)
    assert "has no module: γ = 0.75 would find 3" in modules.scarce_finding(run)


def test_input_sets_are_distinct_and_end_with_all(cohort):
    burdened = cohort.replace(burdens=pd.DataFrame({"TMB": np.arange(160.0)}, cohort.patients))
    assert list(comparisons.input_sets(run_on(burdened))) == [
        *("mrna", "mirna", "all layers", "all layers + burdens", "mrna + clinical", "mirna + clinical"),
        *("burdens + clinical", "all layers + clinical", "all"),
    ]
    assert list(
        comparisons.input_sets(run_on(cohort.replace(layers={"mrna": cohort.layers["mrna"]}, clinical=None)))
    ) == ["all"]
    assert "median burden is 80 for TMB" in preprocessing.burden_finding(run_on(burdened))


def test_the_figures_carry_the_numbers(strong):
    curves = training.risk_groups(strong)
    at_risk = [
        text.get_text()
        for text in survival.kaplan_meier(curves).figure.axes[1].texts
        if text.get_position()[0] == 0
    ]
    assert sum(map(int, at_risk)) == 300
    labels = [text.get_text() for text in network.diagram(training.architecture(strong)).texts]
    assert {"mrna", "8 units", "mirna", "4 units", "clinic"} <= set(labels)
    plt.close("all")
