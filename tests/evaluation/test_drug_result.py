import numpy as np
import pytest

import salmonlib as sl


@pytest.fixture(scope="module")
def result(screen):
    return sl.cross_validate(sl.DrugKernelRidge(), screen, cv=3)


def test_predictions_are_matched_by_name(result):
    reordered = sl.DrugResult(result.observed, result.predicted.iloc[::-1, ::-1])
    assert dict(reordered.summary()) == pytest.approx(dict(result.summary()))
    with pytest.raises(sl.InputError, match="lack the lines L-0"):
        sl.DrugResult(result.observed, result.predicted[1:])


def test_thresholds_leave_out_a_lines_fold_or_else_take_all_the_lines(result):
    others = result.observed[result.fold != result.fold["L-7"]]
    np.testing.assert_allclose(result.thresholds().loc["L-7"], sl.drug_thresholds(others)["kmeans"])
    unfolded = sl.DrugResult(result.observed, result.predicted).thresholds("waterfall")
    np.testing.assert_allclose(unfolded.loc["L-7"], sl.drug_thresholds(result.observed)["waterfall"])


def test_some_drugs_keep_their_scores(result):
    np.testing.assert_allclose(result.of(["d3", "d1"]).scores["r"], result.scores["r"][[3, 1]])


def test_a_gain_within_the_optimisers_tolerance_is_none(result):
    def nearer(step):
        return sl.DrugResult(result.observed, result.predicted + step * (result.observed - result.predicted))

    assert sl.compare(nearer(1e-5), result, "mse") == (0, 0, 0, 1)
    assert sl.compare(nearer(1e-2), result, "mse").verdict == "better"


def test_it_shows_its_summary_and_no_line(result):
    named = result.named("<b>mine")
    for shown in (repr(named), named._repr_html_()):
        assert "90 lines and 8 drugs" in shown
        assert f"{result.summary()['median_r']:.3f}" in shown
        assert "L-" not in shown
    assert "<b>" not in named._repr_html_()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda result: result.of(["d11"]), "no drugs d11"),
        (lambda result: result.calls("drugs"), "`by` cannot be"),
        (lambda result: result.calls(threshold="median"), "no threshold 'median'"),
        (lambda result: sl.compare(result, result, "r"), "no measure 'r'"),
        (lambda result: sl.compare(result, result.of(["d1"])), "same drugs, lines and folds"),
        (lambda result: sl.compare(result, sl.cross_validate(sl.DrugMean(), result.screen)), "and folds"),
    ],
)
def test_bad_input_is_refused(result, call, message):
    with pytest.raises(sl.InputError, match=message):
        call(result)
