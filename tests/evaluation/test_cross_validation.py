import numpy as np
import pandas as pd
import pytest
from lifelines.utils import concordance_index

import salmonlib as sl
from salmonlib.core.cache import Cache
from salmonlib.evaluation.comparison import compare
from salmonlib.stats.splits import make_splits

SALMON = sl.Salmon(epochs=30, inner_folds=2, ensemble=1)
MODELS = [
    SALMON,
    sl.Salmon(epochs=15, inner_folds=2, ensemble=1, select=True),
    sl.Salmon.as_published([0.01, 0.1], epochs=20, inner_folds=2),
    sl.ClinicalCox(),
    *sl.make_rivals(epochs=20, inner_folds=2, trees=8).values(),
]


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_nothing_in_a_test_fold_moves_another_test_patient(model, make_cohort):
    cohort = make_cohort(120, genes=220).replace(filtered=[])
    splits, rng = make_splits(cohort.event, 3), np.random.default_rng(0)
    test = splits[0][1]
    others = cohort.patients[test[5:]]
    time, event, clinical = cohort.time.copy(), cohort.event.copy(), cohort.clinical.copy()
    time.iloc[test], event.iloc[test] = rng.uniform(1, 150, len(test)), ~event.iloc[test]
    clinical.loc[others, "age"] += 25
    layers = {name: table.copy() for name, table in cohort.layers.items()}
    for table in layers.values():
        table.loc[others] = 5 * rng.normal(size=(len(others), 1)) + rng.normal(
            size=(len(others), table.shape[1])
        )
    changed = cohort.replace(layers=layers, clinical=clinical, time=time, event=event)
    before, after = (sl.cross_validate(model, c, splits, horizon=36).predictions for c in (cohort, changed))
    scored = ["patient", "risk", "high_risk", "probability"]
    pd.testing.assert_frame_equal(before[scored][:5], after[scored][:5], rtol=0, atol=1e-9)
    assert not np.allclose(before["risk"][len(test) :], after["risk"][len(test) :])


def test_shuffled_outcomes_score_a_half(make_cohort):
    cohort, scores = make_cohort(200, genes=300), []
    for seed in range(4):
        order = np.random.default_rng(seed).permutation(200)
        shuffled = cohort.replace(time=cohort.time.to_numpy()[order], event=cohort.event.to_numpy()[order])
        scores += sl.cross_validate(SALMON, shuffled, 3).scores["concordance"].tolist()
    assert np.mean(scores) == pytest.approx(0.5, abs=0.05)


def test_workers_and_the_cache_change_nothing(cohort, tmp_path):
    options = [{"n_jobs": 1}, {"n_jobs": 3}, {"cache": Cache(tmp_path)}, {"cache": Cache(tmp_path)}]
    first, *others = (sl.cross_validate(SALMON, cohort, 3, **option).predictions for option in options)
    for other in others:
        pd.testing.assert_frame_equal(first, other, check_exact=True)


def test_tables_agree_with_a_plain_fit_and_with_lifelines(cohort):
    result = sl.cross_validate(SALMON, cohort, 2, repeats=2, measures=["uno", "auc", "brier"])
    assert result.scores[["repeat", "fold"]].to_numpy().tolist() == [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert result.scores.notna().all(axis=None)
    train, test = (cohort.subset(cohort.patients[rows]) for rows in result.splits[3])
    risk = sl.Salmon(**SALMON.get_params()).fit(train).predict(test)
    predictions = result.predictions.query("split == 3").set_index("patient")
    pd.testing.assert_series_equal(predictions["risk"], risk, atol=1e-5)
    assert result.scores["concordance"][3] == pytest.approx(concordance_index(test.time, -risk, test.event))
    assert "brier" in result._repr_html_()


def test_comparisons_favour_the_better_model_by_every_measure(make_cohort):
    cohort = make_cohort(300, effect=1.5)
    salmon, clinical = (
        sl.cross_validate(m, cohort, 5, measures=["brier"]) for m in (SALMON, sl.ClinicalCox())
    )
    assert sl.compare(salmon, clinical, "brier").mean > 0
    assert compare({"a": salmon, "b": clinical}, clinical)["verdict"].tolist() == [
        "better",
        "inconclusive",
    ]
    with pytest.raises(ValueError, match="same folds"):
        sl.compare(salmon, sl.cross_validate(sl.ClinicalCox(), cohort, 5, seed=1))


@pytest.mark.parametrize(
    ("split", "message"),
    [
        ((np.arange(100), np.arange(90, 160)), "both its training and"),
        ((np.arange(100), [160]), "from 0 to 159"),
    ],
)
def test_unsound_splits_are_refused(cohort, split, message):
    with pytest.raises(ValueError, match=message):
        sl.cross_validate(sl.ClinicalCox(), cohort, [split])


def test_a_whole_number_of_folds_may_be_a_float(cohort):
    assert len(sl.cross_validate(sl.ClinicalCox(), cohort, 5.0, repeats=2.0).splits) == 10


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda cohort: sl.cross_validate(sl.ClinicalCox(), cohort, 2.5), "whole number"),
        (lambda cohort: sl.cross_validate(sl.ClinicalCox(), cohort, "5"), "whole number"),
        (lambda cohort: sl.cross_validate(sl.ClinicalCox(), cohort, [0, 1]), "holds no splits"),
        (lambda cohort: sl.cross_validate(sl.Salmon, cohort), r"`Salmon\(\)`"),
        (lambda cohort: sl.cross_validate(cohort, sl.Salmon()), "first argument is a Cohort"),
        (lambda cohort: sl.cross_validate(sl.Salmon(), "tcga-brca"), "load_cohort"),
        (lambda cohort: sl.importance(sl.RiskClassifier(), cohort), "result of `cross_validate"),
        (
            lambda cohort: sl.importance(
                sl.cross_validate(sl.RiskClassifier(layers=["mirna"], alpha=0.01, penalty=9), cohort, 2),
                cohort,
            ),
            r"selection\.weights",
        ),
    ],
)
def test_a_slip_in_the_arguments_says_what_to_do(cohort, call, message):
    with pytest.raises(sl.InputError, match=message):
        call(cohort)
