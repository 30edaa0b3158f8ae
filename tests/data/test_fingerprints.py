"""A fingerprint is the key of cached fits, so it changes with all that a model takes from the data."""

import os
import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import salmonlib as sl
from salmonlib.data.cohort import Endpoint


@pytest.fixture
def study(cohort, patients, write_study, tmp_path):
    counts = (2 ** cohort.layers["mrna"]).round()
    layers = {"mrna": counts, "mirna": cohort.layers["mirna"]}
    options = {name: {"filtered": True} for name in layers}
    return write_study(tmp_path, patients, layers, options, covariates=["age", "grade"])


def nudged(table):
    table = table.copy()
    table.iloc[77, 7] = np.nextafter(table.iloc[77, 7], np.float32(np.inf))
    return table


def with_origin(cohort, **changes):
    return cohort.replace(origin=replace(cohort.origin, **changes))


def with_written(cohort, part, name, **changes):
    files = getattr(cohort.origin, part)
    return with_origin(cohort, **{part: files | {name: replace(files[name], **changes)}})


def with_reading(cohort, part, name, **changes):
    reading = replace(getattr(cohort.origin, part)[name].reading, **changes)
    return with_written(cohort, part, name, reading=reading)


def test_every_part_of_a_cohort_counts(study):
    cohort = sl.load_cohort(study)
    mrna, written = cohort.layers["mrna"], cohort.origin.layers["mrna"]
    shares = written.reading.shares.copy()
    shares.iloc[30] *= 2
    changed = [
        cohort,
        cohort.subset(cohort.patients[::-1]),
        cohort.replace(layers=cohort.layers | {"mrna": nudged(mrna)}),
        cohort.replace(layers=cohort.layers | {"mrna": mrna.rename(columns={"g30": "x"})}),
        cohort.replace(layers=dict(reversed(cohort.layers.items()))),
        cohort.replace(time=cohort.time + 1e-9),
        cohort.replace(event=cohort.event.mask(cohort.patients == "P0070", ~cohort.event)),
        cohort.replace(time=None, event=None),
        cohort.replace(kinds={"mirna": "other"}),
        cohort.replace(filtered=["mrna"]),
        cohort.replace(categorical=["grade"]),
        cohort.replace(known_at_baseline=["age"]),
        cohort.replace(burdens=cohort.clinical[["age"]]),
        cohort.replace(annotations=cohort.clinical[["age"]]),
        cohort.replace(endpoint=Endpoint(cause_specific=True)),
        with_origin(cohort, tmb_counts="genes"),
        with_origin(cohort, members={"mrna": {"g0": ["TP53"]}}),
        with_origin(cohort, layers={}),
        with_written(cohort, "layers", "mrna", values=nudged(written.values)),
        with_written(cohort, "layers", "mrna", result=nudged(mrna)),
        with_written(cohort, "layers", "mrna", settled_by="key"),
        with_reading(cohort, "layers", "mrna", shares=shares),
        with_reading(cohort, "layers", "mrna", negatives=True),
        with_reading(cohort, "layers", "mrna", zeros_missing=True),
        with_reading(cohort, "layers", "mrna", genes={"HER2": "ERBB2"}),
        with_reading(cohort, "covariates", "age", missing=("999",)),
    ]
    assert len({each.fingerprint() for each in changed}) == len(changed)


def test_ids_and_the_order_of_many_categories_count():
    levels = [f"level {k}" for k in range(40)]
    swapped = [*levels[:19], levels[20], levels[19], *levels[21:]]
    tables = [
        pd.DataFrame({"x": pd.Categorical(levels, order, ordered)}, ids)
        for order in (levels, swapped)
        for ordered in (False, True)
        for ids in (range(40), range(1, 41), list(map(str, range(40))))
    ]
    assert len({sl.Cohort({}, table).fingerprint() for table in tables}) == len(tables)


def test_names_notes_and_the_layout_in_memory_do_not_count(study):
    cohort = sl.load_cohort(study)
    same = [with_origin(cohort, name="other", notes=("a note",)), cohort.subset(cohort.patients)]
    for arrange in (np.ascontiguousarray, np.asfortranarray):
        layers = {name: pd.DataFrame(arrange(t), t.index, t.columns) for name, t in cohort.layers.items()}
        same.append(cohort.replace(layers=layers))
    same.append(pickle.loads(pickle.dumps(cohort)))
    assert {each.fingerprint() for each in same} == {cohort.fingerprint()}


def test_a_change_in_place_counts(make_cohort):
    cohort = make_cohort()
    before = cohort.fingerprint()
    cohort.layers["mrna"].iloc[5, 5] = 0
    assert cohort.fingerprint() != before


def test_every_part_of_a_screen_counts(screen):
    layers, response, tissue = screen.layers, screen.response, screen.tissue
    mrna = layers["mrna"]
    changed = [
        screen,
        sl.DrugScreen({"mrna": mrna}, response, tissue),
        sl.DrugScreen({"protein": mrna}, response, tissue),
        sl.DrugScreen({"mrna": nudged(mrna)}, response, tissue),
        sl.DrugScreen(layers, response + 1e-9, tissue),
        sl.DrugScreen(layers, response.add_prefix("x"), tissue),
        sl.DrugScreen(layers, response),
        sl.DrugScreen({"mrna": mrna}),
        sl.DrugScreen({"mrna": mrna.rename({"L-40": "x"})}),
    ]
    assert len({each.fingerprint() for each in changed}) == len(changed)
    assert sl.DrugScreen(layers, response, tissue).fingerprint() == screen.fingerprint()


@pytest.mark.parametrize("hash_seed", ["1", "2"])
def test_another_process_gets_the_same(study, screen, tmp_path, hash_seed):
    (tmp_path / "screen").write_bytes(pickle.dumps(screen))
    code = (
        "import pandas as pd, salmonlib as sl; "
        "print(sl.load_cohort('study.yml').fingerprint(), pd.read_pickle('screen').fingerprint())"
    )
    environment = os.environ | {"PYTHONHASHSEED": hash_seed}
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment, text=True)
    assert printed.split() == [sl.load_cohort(study).fingerprint(), screen.fingerprint()]
