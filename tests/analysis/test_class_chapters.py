"""The findings and figures of the selection and risk-classes chapters, on usual and awkward cohorts."""

import pickle
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from salmonlib.analysis import class_stages
from salmonlib.analysis.chapters import risk_classes, selection
from salmonlib.analysis.run import Run
from salmonlib.analysis.stages import clinical_folds, splits
from salmonlib.core.parallel import parallel_map, workers
from salmonlib.data.cohort import Endpoint
from salmonlib.evaluation.classes import predict_fold
from salmonlib.plots import classes


def run_on(cohort):
    run = Run(preset="quick", folds=3, repeats=2, n_jobs=1, nca_features=4, class_trials=2, epochs=5)
    vars(run).update(cohort=cohort)
    return run


@pytest.fixture(scope="module")
def run(make_cohort):
    cohort = make_cohort(240, effect=1.5)
    third = cohort.layers["mirna"].iloc[::-1].set_axis(cohort.patients).iloc[60:]
    return run_on(cohort.replace(layers=cohort.layers | {"<b>": third}))


@pytest.fixture(scope="module")
def bare(make_cohort):
    cohort = make_cohort(80, effect=0)
    endpoint = Endpoint("progression-free survival", "progression", "progressions")
    return run_on(cohort.replace(layers={"mrna": cohort.layers["mrna"]}, clinical=None, endpoint=endpoint))


def test_selection_finds_the_planted_module_more_stably_than_under_shuffled_labels(run):
    planted = {f"g{i}" for i in range(15)}
    assert set(selection.frequencies(selection.by_fold(run))["feature"][:2]) <= planted
    true, shuffled, random = selection.stability(run).loc["mrna"]
    assert true > shuffled
    assert 0 < random <= 4 / 60
    assert selection.answer(run)[0].startswith("NCA keeps 12 of 100 features")
    assert r"Some patients lack \<b\>" in selection.read_funnel(selection.funnel(selection.whole(run)), 240)


def test_overlap_compares_folds_only_within_a_repeat(run):
    a, b = selection.by_fold(run)[:2]
    assert selection.overlap([a, a, b, b], 2)["mrna"] == 1
    first, second = (set(selection.choices(each.layers_["mrna"])) for each in (a, b))
    assert selection.overlap([a, b], 2)["mrna"] == 2 * len(first & second) / (len(first) + len(second))


def test_neither_a_layer_kept_whole_nor_a_weight_of_zero_counts_as_a_choice(make_cohort):
    cohort = make_cohort(80)
    run = run_on(
        cohort.replace(layers={"mrna": cohort.layers["mrna"], "panel": cohort.layers["mirna"].iloc[:, :4]})
    )
    run = run.having(repeats=1, nca_alpha=0.005)
    assert list(selection.stability(run).index) == ["mrna"]
    assert set(selection.frequencies(selection.by_fold(run))["layer"]) == {"mrna"}
    assert "Every candidate of panel is kept" in selection.answer(run)[1]

    silenced = run.having(nca_alpha=100)
    assert selection.frequencies(selection.by_fold(silenced)).empty
    assert "%" not in selection.answer(silenced)[0]


def test_a_network_of_one_layer_is_scored_on_the_patients_who_have_it(run):
    results = risk_classes.results(run)
    own = results["only: <b>"].predictions.query("weight > 0")
    own = own[own["patient"].isin(run.cohort.patients[60:])]
    expected = [
        roc_auc_score(fold["label"], fold["probability"], sample_weight=fold["weight"])
        for _, fold in own.groupby("split")
    ]
    scores = risk_classes.layer_gains(run, results).set_index("model")["score"]
    assert scores["only: <b>"] == pytest.approx(np.mean(expected))
    assert "among the 180 of 240 patients" in risk_classes.read_layers(run, results)


def test_the_network_s_verdict_in_the_tables_is_not_adjusted_as_the_headline_s_is_not(run):
    results = risk_classes.results(run)
    for table in (risk_classes.gains(run, results), risk_classes.layer_gains(run, results)):
        adjusted = table.set_index("model").eval("p_holm > p")
        assert not adjusted["network"] and adjusted.any()


def test_the_layer_with_the_signal_is_better_and_the_others_are_not(run):
    results = risk_classes.results(run)
    verdicts = risk_classes.layer_gains(run, results).set_index("model")["verdict"]
    assert verdicts["only: mrna"] == "better"
    assert "better" not in set(verdicts[["only: mirna", "without: mrna"]])
    assert risk_classes.answer(run)[0].endswith("it is better.")
    auc = risk_classes.denied(run, results)["AUC"]
    assert auc["lacking: mrna"] < auc["given only: mrna"] - 0.1
    assert "really missing for 60 patients; among them" in risk_classes.read_denied(run, results)


def test_scores_are_weighted_and_the_baseline_is_the_books_clinical_model(run):
    clinical = risk_classes.results(run)["clinical"]
    assert clinical.predictions["probability"].to_numpy() == pytest.approx(
        clinical_folds(run).predictions["probability"].to_numpy(), abs=1e-4
    )
    first = clinical.predictions.query("split == 0")
    expected = roc_auc_score(first["label"], first["probability"], sample_weight=first["weight"])
    assert clinical.scores["auc"][0] == pytest.approx(expected)


def test_confusion_counts_and_curves_agree_with_the_scores(run):
    results = risk_classes.results(run)
    assert risk_classes.confusions(results).set_index("model").sum(axis=1).tolist() == pytest.approx(
        [240] * 2
    )
    curve = risk_classes.curves(results).query("model == 'network'")
    area = np.trapezoid(curve["sensitivity"], curve["false_positive_rate"])
    assert area == pytest.approx(results["network"].scores["auc"].mean(), abs=0.01)


def test_one_layer_of_noise_and_no_covariates_gives_true_sentences(bare):
    headline, _ = risk_classes.answer(bare)
    assert headline.startswith("For progression within")
    assert headline.endswith("0.500: the difference is inconclusive.")
    assert "no second layer" in risk_classes.read_layers(bare, risk_classes.results(bare))
    assert list(class_stages.variants(bare))[4:] == ["lacking: mrna"]


@pytest.mark.parametrize("name", ["run", "bare"])
def test_every_sentence_and_figure_has_content(name, request):
    run = request.getfixturevalue(name)
    whole, models, results = selection.whole(run), risk_classes.final_models(run), risk_classes.results(run)
    correlations = whole.transform(run.cohort.layers).corr()
    text = [
        selection.describe_labels(run),
        selection.read_weights(whole),
        selection.read_stability(selection.stability(run)),
        selection.read_integration(correlations),
        risk_classes.read_weights(class_stages.labels(run)),
        risk_classes.read_losses(models),
        risk_classes.read_search(models),
        risk_classes.read_gains(risk_classes.gains(run, results)),
        risk_classes.read_confusions(risk_classes.confusions(results)),
        risk_classes.read_smote(results),
        risk_classes.read_denied(run, results),
    ]
    assert not any(" nan" in sentence or "<b>" in sentence for sentence in text)
    for axes in (
        classes.weights(whole.weights()),
        classes.frequencies(selection.frequencies(selection.by_fold(run))),
        classes.correlations(correlations),
        classes.descent(risk_classes.losses(models)),
        classes.search(risk_classes.trials(models)),
        classes.roc(risk_classes.curves(results)),
        classes.confusion(risk_classes.confusions(results), ("no", "yes")),
    ):
        plt.close(axes.figure)
        assert axes.has_data()
        assert axes.get_xlabel()


def test_folds_can_be_sent_to_workers_and_do_not_depend_on_their_number(bare):
    tasks = zip(range(2), class_stages.fold_trainings(bare), [test for _, test in splits(bare)], strict=False)
    predict = pickle.loads(pickle.dumps(partial(predict_fold, class_stages.variants(bare), bare.cohort)))
    with workers(2):
        threaded = pd.concat(parallel_map(predict, tasks))
    serial = class_stages.predictions(bare).query("split < 2")
    assert threaded["probability"].tolist() == serial["probability"].tolist()
