import pytest
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import Ridge
from sklearn.utils.validation import check_is_fitted

import salmonlib as sl
from salmonlib.models.estimator import Model

KINDS = [
    each for name in sl.__all__ if isinstance(each := getattr(sl, name), type) and issubclass(each, Model)
]


@pytest.mark.parametrize("kind", KINDS)
def test_settings_are_kept_and_shown_as_scikit_learn_would(kind):
    ours = kind({"AURKA": 1.0}) if kind is sl.Signature else kind()
    ours.set_params(**dict.fromkeys(list(ours.get_params())[:2], 3))
    theirs = object.__new__(type(kind.__name__, (BaseEstimator,), {"__init__": kind.__init__}))
    vars(theirs).update(vars(ours))
    assert ours.get_params() == theirs.get_params() == clone(ours).get_params()
    assert repr(ours) == repr(theirs)


def test_the_settings_of_a_wrapped_estimator_are_reached_as_in_scikit_learn():
    def wrap(self, part=None, seed=0):
        self.part, self.seed = part, seed

    ours, theirs = (type("Mine", (base,), {"__init__": wrap})(Ridge()) for base in (Model, BaseEstimator))
    for each in (ours, theirs):
        each.set_params(part__alpha=3, part=Ridge(tol=0.5), seed=1)
    assert (ours.part.alpha, ours.part.tol) == (3, 0.5)
    assert ours.get_params() | {"part": None} == theirs.get_params() | {"part": None}
    assert repr(ours) == repr(theirs)


def test_a_misspelt_setting_changes_nothing():
    model = sl.Salmon()
    with pytest.raises(ValueError, match=r"'gama'.*gamma"):
        model.set_params(seed=3, gama=0.5)
    assert model.seed == 0


def test_scikit_learn_can_tell_whether_a_model_is_fitted(cohort):
    with pytest.raises(NotFittedError):
        check_is_fitted(sl.ClinicalCox())
    assert check_is_fitted(sl.ClinicalCox().fit(cohort)) is None
