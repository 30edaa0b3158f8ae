"""Every public name says what it takes and returns, with an example that runs."""

import doctest
import inspect
import re

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import salmonlib as sl
from salmonlib.publishing.api import public_methods

PUBLIC = {name: getattr(sl, name) for name in sl.__all__ if callable(getattr(sl, name))}
PUBLIC |= {f"plot.{name}": getattr(sl.plot, name) for name in sl.plot.__all__}


@pytest.fixture(scope="module")
def bundled():
    return sl.load_cohort("tcga-brca")


def undescribed(function, *texts):
    """Find the arguments that head no entry of these docstrings."""
    heads = re.findall(r"^([\w*, ]+?)(?: :.*)?\n {4}|^([\w*, ]+) :", "\n".join(texts), re.MULTILINE)
    described = set(re.findall(r"\w+", str(heads)))
    return set(inspect.signature(function).parameters) - described - {"self"}


@pytest.mark.parametrize("name", PUBLIC)
def test_the_parameters_and_the_result_are_described(name):
    member = PUBLIC[name]
    if inspect.isfunction(member):
        assert not undescribed(member, inspect.getdoc(member))
        assert "\nReturns\n---" in inspect.getdoc(member)
    elif not issubclass(member, Exception):
        ours = [kind for kind in member.__mro__ if kind.__module__.startswith("salmonlib")]
        assert not undescribed(member, *(inspect.getdoc(kind) for kind in ours))
        for method in public_methods(member).values():
            assert not undescribed(method, inspect.getdoc(method)) - {"cls"}, method


@pytest.mark.parametrize("name", PUBLIC)
def test_the_example_runs(name, bundled, tmp_path, monkeypatch, request):
    text = PUBLIC[name].__doc__
    if re.search(r">>>.*(gdsc|salmon-2019|scan-b|malik|salmon_2019)", text):
        request.getfixturevalue("downloads")
    if getattr(PUBLIC[name], "needs_scikit_survival", False):
        pytest.importorskip("sksurv")
    monkeypatch.chdir(tmp_path)
    names = {"sl": sl, "np": np, "pd": pd, "cohort": bundled}
    example = doctest.DocTestParser().get_doctest(text, names, name, None, 0)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(example)
    plt.close("all")
    assert tried and not failed
