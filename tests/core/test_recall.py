"""What makes `fit` and `cross_validate` compute again, and what does not."""

import shutil
import subprocess
import sys
from types import ModuleType

import numpy as np
import pytest

import salmonlib as sl
from salmonlib.core import cache
from salmonlib.core.paths import PACKAGE
from salmonlib.data.cohort import Endpoint
from salmonlib.models import base

MINE = '''
import dataclasses, functools
import salmonlib as sl
from salmonlib.models.cox import fit_cox
from salmonlib.models.rivals import Linear

FACTOR = 1.0

class Settings:
    def __init__(self):
        self.extra = 0.0

settings = Settings()

@functools.cache
def penalty(ridge, power=1):
    return ridge**power * FACTOR + settings.extra

class Parent(sl.OmicsModel):
    sign = 1

    @property
    def floor(self):
        return 0.0

@dataclasses.dataclass(kw_only=True, eq=False, repr=False)
class Mine(Parent):
    """A model."""

    ridge: float = 100.0

    def learn(self, trainings):
        """Learn."""
        ridge = penalty(self.ridge) + self.floor  # A comment.
        return [Linear(self.sign * fit_cox(each.x, each.time, each.event, ridge)) for each in trainings]
'''


@pytest.fixture
def fits(monkeypatch, tmp_path):
    """Turn a new cache on, and list what is really fitted."""
    monkeypatch.setenv("SALMONLIB_CACHE", str(tmp_path))
    calls, fit_designs = [], base.fit_designs
    monkeypatch.setattr(base, "fit_designs", lambda *given: calls.append(1) or fit_designs(*given))
    sl.use_cache()
    yield calls
    sl.use_cache(False)


@pytest.fixture
def define(monkeypatch):
    """Run a class's source as a notebook would, and return a model of it."""
    monkeypatch.setitem(sys.modules, "notebook", module := ModuleType("notebook"))

    def define(source):
        exec(source, vars(module))
        return module.Mine(components=2)

    return define


def risks(model, cohort):
    return np.r_[
        sl.cross_validate(model, cohort, cv=2).predictions["risk"], model.fit(cohort).predict(cohort)
    ]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("each.event, ridge)", "each.event, 9 * ridge)"),
        ("= 100.0", "= 5.0"),
        ("FACTOR = 1.0", "FACTOR = 9.0"),
        ("power=1", "power=2"),
        ("sign = 1", "sign = -1"),
        ("return 0.0", "return 900.0"),
        ("extra = 0.0", "extra = 900.0"),
    ],
)
def test_an_edit_to_a_class_of_ones_own_changes_the_result(fits, define, cohort, old, new):
    before, after = risks(define(MINE), cohort), risks(define(MINE.replace(old, new)), cohort)
    sl.use_cache(False)
    assert not np.allclose(before, after)
    assert np.array_equal(after, risks(define(MINE.replace(old, new)), cohort))


def test_rewording_a_class_of_ones_own_fits_nothing(fits, define, cohort):
    before, fitted = risks(define(MINE), cohort), len(fits)
    reworded = "\n\n" + MINE.replace("A model.", "Mine.").replace("Learn.", "Fit.").replace("A comment", "B")
    assert np.array_equal(before, risks(define(reworded), cohort))
    assert len(fits) == fitted > 0


def test_other_data_or_settings_are_fitted_and_other_measures_are_not(fits, cohort):
    sl.cross_validate(sl.ClinicalCox(), cohort)
    assert "auc" in sl.cross_validate(sl.ClinicalCox(), cohort.replace(), measures=["auc"]).scores
    assert len(fits) == 1
    sl.cross_validate(sl.ClinicalCox(ridge=1), cohort)
    sl.cross_validate(sl.ClinicalCox(), cohort, seed=1)
    sl.cross_validate(sl.ClinicalCox(), cohort.subset(cohort.patients[1:]))
    sl.cross_validate(sl.ClinicalCox(), cohort.replace(time=cohort.time + 1))
    assert len(fits) == 5
    for name in ("relapse", "death"):
        assert sl.ClinicalCox().fit(cohort.replace(endpoint=Endpoint(name))).endpoint_["name"] == name


def test_the_cache_is_off_until_it_is_asked_for(cohort, screen, tmp_path, monkeypatch):
    monkeypatch.setenv("SALMONLIB_CACHE", str(tmp_path))
    risks(sl.RidgeCox(components=2), cohort)
    sl.cross_validate(sl.DrugMean(), screen)
    assert not list(tmp_path.iterdir())


def test_a_model_that_cannot_be_pickled_is_fitted_every_time(fits, cohort):
    class Local(sl.ClinicalCox):
        pass

    assert sl.cross_validate(Local(), cohort).scores.equals(sl.cross_validate(Local(), cohort).scores)
    assert len(fits) == 2
    assert not list(cache.Cache().folder.glob("*.partial"))


def test_a_drug_model_is_recalled_for_its_own_screen(fits, screen, make_screen):
    first, again, other = (
        sl.DrugMean().fit(each).predict(each) for each in (screen, screen, make_screen(seed=1))
    )
    assert first.equals(again) and not first.equals(other)
    assert len([path for path in cache.Cache().folder.glob("fit-*") if not path.suffix]) == 2


def test_only_code_that_computes_is_in_the_version(tmp_path, monkeypatch):
    copy = shutil.copytree(
        PACKAGE, tmp_path / "salmonlib", ignore=shutil.ignore_patterns("__pycache__", "_assets")
    )
    monkeypatch.setattr(cache, "PACKAGE", copy)
    versions = []
    for file in ("__init__.py", "analysis/chapters/training.py", "plots/survival.py", "models/cox.py"):
        (copy / file).write_text("# Edited.")
        versions.append(cache.code_version.__wrapped__())
    assert versions[0] == versions[1] == versions[2] != versions[3]


def test_a_key_is_the_same_in_another_process():
    code = f"{MINE}\nfrom salmonlib.core.cache_keys import cache_key\nprint(cache_key([Mine(), {{'a', 'b', 'c'}}]))"
    first, second = (subprocess.check_output([sys.executable, "-c", code]) for _ in range(2))
    assert first == second
