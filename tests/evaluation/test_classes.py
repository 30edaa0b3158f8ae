import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss, recall_score, roc_auc_score

import salmonlib as sl
from salmonlib.stats.curves import survival_at


@pytest.fixture(scope="module")
def result(cohort):
    model = sl.RiskClassifier(60, n_features=4, alpha=0.005, penalty=4, inner_folds=2)
    return sl.cross_validate(model, cohort, 3, repeats=2)


@pytest.fixture(scope="module")
def clinical(cohort, result):
    return sl.cross_validate(sl.ClinicalCox(), cohort, result.splits, horizon=60)


def test_weighted_labels_give_the_kaplan_meier_risk(cohort):
    labels = sl.class_labels(cohort, 60)
    assert np.average(labels["label"], weights=labels["weight"]) == pytest.approx(
        1 - survival_at(*cohort.outcome(), 60)
    )
    assert ((labels["weight"] == 0) == (~cohort.event & (cohort.time <= 60))).all()


def test_scores_are_scikit_learns_with_censoring_weights(cohort, result):
    classes = sl.risk_classes(result)
    fold = result.predictions.query("split == 4")
    label, weight = (column for _, column in sl.class_labels(cohort, 60).loc[fold["patient"]].items())
    expected = [
        roc_auc_score(label, fold["risk"], sample_weight=weight),
        recall_score(label, fold["risk"] > result.models[4].cut_, sample_weight=weight),
        brier_score_loss(label, fold["risk"], sample_weight=weight),
        result.scores["concordance"][4],
    ]
    assert classes.scores.loc[4, ["auc", "sensitivity", "brier", "concordance"]].tolist() == pytest.approx(
        expected
    )


def test_a_survival_model_is_cut_where_the_classifier_is(result, clinical):
    ours, theirs = sl.risk_classes(result), sl.risk_classes(clinical)
    assert theirs.predictions["cut"].tolist() == pytest.approx(ours.predictions["cut"].tolist())
    assert theirs.predictions["probability"].equals(clinical.predictions["probability"])
    assert sl.compare(ours, theirs, "auc").mean == pytest.approx(
        (ours.scores["auc"] - theirs.scores["auc"]).mean()
    )


def test_a_withheld_layer_is_one_that_was_never_measured(cohort, result):
    lacking = cohort.replace(layers=cohort.layers | {"mrna": cohort.layers["mrna"] * np.nan})
    classes = sl.risk_classes(result, withheld=["mrna"])
    fold = classes.predictions.query("split == 1")
    assert fold["probability"].tolist() == pytest.approx(
        result.models[1].predict(lacking)[fold["patient"]].tolist()
    )
    assert classes.scores["auc"].mean() < sl.risk_classes(result).scores["auc"].mean() - 0.05


def test_some_patients_keep_the_weights_of_the_whole_cohort(cohort, result):
    classes = sl.risk_classes(result)
    fold = classes.predictions.query("split == 0")
    fold = fold[fold["patient"].isin(cohort.patients[60:])]
    expected = roc_auc_score(fold["label"], fold["probability"], sample_weight=fold["weight"])
    assert classes.among(cohort.patients[60:]).scores["auc"][0] == pytest.approx(expected)
    assert classes.among(cohort.patients[:1]).scores["auc"].isna().tolist() == [True] * 6


def test_a_part_needs_five_patients_of_each_class_however_many_repeats(cohort, result):
    classes, labels = sl.risk_classes(result), sl.class_labels(cohort, 60).query("weight > 0")["label"]
    events, others = list(labels.index[labels]), list(labels.index[~labels])
    assert classes.can_score(events[:5] + others[:5])
    assert not classes.can_score(events[:4] + others)


def test_confusion_counts_and_curves_agree_with_the_scores(cohort, result):
    classes = sl.risk_classes(result)
    counts, curve, means = classes.confusion(), classes.roc_curve(), classes.scores.mean()
    assert counts.sum() == pytest.approx(len(cohort))
    assert counts["tp"] / (counts["tp"] + counts["fn"]) == pytest.approx(means["sensitivity"], abs=0.02)
    assert np.trapezoid(curve["sensitivity"], curve["false_positive_rate"]) == pytest.approx(
        means["auc"], abs=0.01
    )
    assert classes.calibration()["patients"].sum() == len(cohort)


def test_the_result_that_was_given_is_left_as_it_was(result):
    before = result.predictions.copy()
    sl.risk_classes(result, withheld=["mirna"])
    pd.testing.assert_frame_equal(result.predictions, before)


def test_what_cannot_be_classed_is_refused(cohort, result, clinical):
    for call, message in [
        (lambda: sl.risk_classes(sl.cross_validate(sl.ClinicalCox(), cohort, 2)), "need a horizon"),
        (lambda: sl.risk_classes(clinical, withheld=["mrna"]), "only from a RiskClassifier"),
        (lambda: sl.risk_classes(result, withheld=["mrma"]), "Did you mean 'mrna'"),
        (lambda: sl.risk_classes(sl.ClinicalCox()), "not a ClinicalCox"),
    ]:
        with pytest.raises(sl.InputError, match=message):
            call()
