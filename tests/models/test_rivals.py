import pytest

import salmonlib as sl
from salmonlib.models import rivals


def test_each_rival_gets_the_settings_that_it_takes():
    made = rivals.make_rivals(["deepsurv", "ridge"], epochs=7, trees=12, seed=3)
    assert list(made) == ["ridge", "deepsurv"]
    assert made["ridge"].get_params() == sl.RidgeCox(seed=3).get_params()
    assert made["deepsurv"].get_params() == sl.DeepSurv(seed=3, epochs=7).get_params()
    assert rivals.make_rivals([]) == {}


def test_rivals_that_cannot_run_are_left_out(monkeypatch):
    monkeypatch.setattr(rivals, "has_scikit_survival", lambda: True)
    assert list(rivals.make_rivals()) == list(rivals.RIVALS)
    monkeypatch.setattr(rivals, "has_scikit_survival", lambda: False)
    assert list(rivals.make_rivals()) == ["ridge", "cox-nnet", "deepsurv", "forest"]


def test_a_wrong_rival_or_setting_is_refused_with_a_suggestion():
    with pytest.raises(sl.InputError, match=r"'forrest'.*forest"):
        rivals.make_rivals(["forrest"])
    with pytest.raises(sl.InputError, match=r"'epoch'.*epochs"):
        rivals.make_rivals(epoch=3)


def test_every_model_of_the_comparison_has_a_label_of_its_own():
    models = [sl.Salmon, sl.ClinicalCox, *rivals.RIVALS.values()]
    assert len({model.label for model in models}) == len(models)
