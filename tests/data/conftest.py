import gzip

import pytest
import yaml

from salmonlib import load_cohort

CLINICAL = "patient,months,status,age\nA1,10,1,50\nB2,20.5,0,61\nC3,0,1,72\n"
MRNA = "gene,A1,B2,C3\nTP53,1.5,2.5,3.5\nESR1,4.25,5,6\n"


@pytest.fixture
def write(tmp_path):
    """Write text or bytes, exactly as given, under the test's folder."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        raw = content.encode() if isinstance(content, str) else content
        path.write_bytes(gzip.compress(raw) if name.endswith(".gz") else raw)
        return path

    return write


@pytest.fixture
def load(write):
    """Load a small study. Tables are text or paths; other keywords go under `clinical:`."""

    def load(clinical=CLINICAL, mrna=MRNA, layer=(), cohort=(), **columns):
        def path(name, table):
            return str(write(name, table) if isinstance(table, str | bytes) else table)

        spec = {"id": "patient", "time": "months", "event": "status", "path": path("clinical.csv", clinical)}
        layers = {} if mrna is None else {"mrna": {"path": path("mrna.csv", mrna), **dict(layer)}}
        study = {"cohort": {"clinical": spec | columns, "layers": layers, **dict(cohort)}}
        return load_cohort(write("study.yml", yaml.safe_dump(study, sort_keys=False)))

    return load


@pytest.fixture
def load_columns(load):
    """Load a study with no layer from lists of cells, filling in the id, time and event."""

    def load_columns(cells, **spec):
        count = len(next(iter(cells.values())))
        usual = {"patient": [f"P{i}" for i in range(count)], "months": [7 * i % 31 for i in range(count)]}
        table = usual | {"status": [i % 2 for i in range(count)]} | cells
        rows = [table, *zip(*table.values(), strict=True)]
        return load("".join("\t".join(map(str, row)) + "\n" for row in rows), None, **spec)

    return load_columns
