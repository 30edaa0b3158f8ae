import os
from importlib.util import find_spec

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import settings

from salmonlib.core.memory import collect_rarely
from salmonlib.data.cohort import Cohort
from salmonlib.data.loading import load_cohort
from salmonlib.data.screen import DrugScreen

mpl.use("Agg")
collect_rarely()
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    if not os.environ.get("SALMONLIB_MIRROR"):
        config.addinivalue_line("filterwarnings", "ignore:SALMON is fitted without the pan-cancer prior")
    if os.environ.get("CI") and not find_spec("sksurv"):
        raise pytest.UsageError("CI may skip nothing, so it needs scikit-survival: see docs/install.md")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Give one process all the tests that share a fixture: those of the built book, or else of a file.

    The slow ones go first, so that no process is left alone with them at the end.
    """
    items.sort(key=lambda item: ("book" not in item.fixturenames, not item.get_closest_marker("book")))
    for item in items:
        item.add_marker(pytest.mark.xdist_group("book" if "book" in item.fixturenames else item.path.stem))


def pytest_runtest_setup(item):
    """Skip a test marked `rivals` without scikit-survival. A file that imports it calls `importorskip`."""
    if item.get_closest_marker("rivals"):
        pytest.importorskip("sksurv", reason="needs scikit-survival: see docs/install.md")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keep the tests out of the user's cache, unless one is named, as CI does to share it with a build."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(
            "SALMONLIB_CACHE", os.environ.get("SALMONLIB_CACHE", str(tmp_path_factory.mktemp("cache")))
        )
        yield


@pytest.fixture(scope="session")
def downloads():
    """Ask for this in a test that reads downloaded data. CI has a mirror, and may skip nothing."""
    if not os.environ.get("SALMONLIB_MIRROR"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs downloads: set SALMONLIB_MIRROR")


def simulate(patients=160, effect=1.0, seed=0, genes=60):
    """Two layers with planted modules. Hazard rises with age and, by `effect`, with genes g0 to g14."""
    rng = np.random.default_rng(seed)
    index = pd.Index([f"P{i:04d}" for i in range(patients)])
    factors = rng.normal(size=(patients, 5))
    mrna, mirna = rng.normal(size=(patients, genes)), rng.normal(size=(patients, 20))
    mrna[:, :42] += 2 * np.repeat(factors[:, :3], [15, 14, 13], axis=1)
    mirna[:, :11] += 2 * np.repeat(factors[:, 3:], [6, 5], axis=1)
    clinical = pd.DataFrame(
        {"age": rng.normal(60, 12, patients).round(), "grade": rng.choice(["low", "high"], patients)}, index
    )
    death = rng.exponential(70 * np.exp(-effect * factors[:, 0] - (clinical["age"] - 60) / 25))
    censoring = rng.uniform(10, 160, patients)
    return Cohort(
        layers={
            "mrna": pd.DataFrame(8 + mrna, index, [f"g{i}" for i in range(genes)]),
            "mirna": pd.DataFrame(5 + mirna, index, [f"m{i}" for i in range(20)]),
        },
        clinical=clinical,
        time=pd.Series(np.minimum(death, censoring).round(1), index),
        event=pd.Series(death <= censoring, index),
        filtered=["mrna", "mirna"],
    )


@pytest.fixture(scope="session")
def make_cohort():
    return simulate


@pytest.fixture(scope="session")
def cohort():
    return simulate()


def simulate_screen(lines=90, drugs=8, effect=1.0, seed=0):
    """Responses follow the factor behind g0 to g14, and those to d0 the lone gene g59 too. A tenth is missing."""
    rng = np.random.default_rng(seed)
    index = pd.Index([f"L-{i}" for i in range(lines)])
    factor, mrna = rng.normal(size=(lines, 1)), rng.normal(size=(lines, 60))
    mrna[:, :15] += 2 * factor
    signal = factor * rng.choice([-1, 1], drugs) + 2 * mrna[:, 59:] * (np.arange(drugs) == 0)
    response = 2 * np.arange(drugs) - drugs + effect * signal + rng.normal(0, 0.5, (lines, drugs))
    response[rng.random(response.shape) < 0.1] = np.nan
    layers = {
        "mrna": pd.DataFrame(mrna, index).add_prefix("g"),
        "mutation": pd.DataFrame(1.0 * (rng.random((lines, 20)) < 0.2), index).add_prefix("g"),
    }
    tissue = pd.Series(np.resize(["skin", "lung", "bone"], lines), index)
    return DrugScreen(layers, pd.DataFrame(response, index).add_prefix("d"), tissue)


@pytest.fixture(scope="session")
def make_screen():
    return simulate_screen


@pytest.fixture(scope="session")
def screen():
    return simulate_screen()


@pytest.fixture(scope="session")
def write_study():
    """Write tables with patients in rows, and a study file for them. Other keywords go under `clinical:`."""

    def write_study(folder, clinical, layers=(), options=(), cohort=(), **columns):
        folder.mkdir(parents=True, exist_ok=True)
        clinical.to_csv(folder / "clinical.csv", index_label="patient")
        spec = {"path": "clinical.csv"} | (
            {"time": "months", "event": "status"} if "months" in clinical else {}
        )
        listed = {}
        for name, table in dict(layers).items():
            table.to_csv(folder / f"{name}.csv", index_label="sample")
            listed[name] = {"path": f"{name}.csv"} | dict(options).get(name, {})
        study = {"cohort": {"clinical": spec | columns, "layers": listed, **dict(cohort)}}
        (folder / "study.yml").write_text(yaml.safe_dump(study), encoding="utf-8")
        return folder / "study.yml"

    return write_study


@pytest.fixture
def load_tables(write_study, tmp_path):
    """Load a study from tables, as `write_study` takes them."""
    return lambda *tables, **keys: load_cohort(write_study(tmp_path / "study", *tables, **keys))


@pytest.fixture(scope="session")
def patients(cohort):
    """The simulated cohort's clinical table, as a file would have it."""
    return cohort.clinical.astype({"grade": object}).assign(
        months=cohort.time, status=cohort.event.astype(int)
    )
