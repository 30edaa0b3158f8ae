import io
import pickle

import numpy as np
import pandas as pd
import pytest
import torch

from salmonlib import load_cohort, load_drug_screen
from salmonlib.data.datasets.drug_records import recorded_responses
from salmonlib.data.datasets.gdsc import load_tensors


class Calls:
    def __init__(self, function, *arguments):
        self.call = function, arguments

    def __reduce__(self):
        return self.call


def loaded(value):
    return load_tensors(io.BytesIO(pickle.dumps(value)))


def test_vectors_and_lists_are_read():
    vector = torch.tensor([1.5, -2.0, 3.25])
    found = loaded({"a": vector, "b": [0, -1]})
    assert (found["a"].tolist(), found["b"]) == (vector.tolist(), [0, -1])


@pytest.mark.parametrize(
    "value",
    [Calls(print, "called"), torch.ones(4)[1:], torch.ones(4)[:2], torch.ones(2, 2), torch.ones(2).int()],
)
def test_anything_else_is_refused(value):
    with pytest.raises(pickle.UnpicklingError):
        loaded(value)


def test_a_pickle_inside_a_storage_is_never_run(tmp_path):
    inner = pickle.dumps(Calls((tmp_path / "made").mkdir))
    assert loaded(Calls(torch.storage._load_from_bytes, inner)) == inner
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(("name", "shape"), [("gdsc1", (939, 378)), ("GDSC2", (938, 286))])
def test_the_screens(downloads, name, shape):
    screen = load_drug_screen(name)
    assert screen.response.shape == shape
    assert list(screen.layers) == ["mrna", "mutation", "cnv", "methylation"]
    assert len(screen.lines_of("BRCA")) == 49
    assert screen.tissue[["MCF7", "NCI-H2591"]].to_list() == ["BRCA", "MESO"]
    assert {"TT", "T-T", "KM-H2", "KMH-2"} < set(screen.origin.dropped["id"])
    np.testing.assert_allclose(screen.layers["mrna"].std(axis=1), 1, atol=1e-3)
    assert screen.layers["methylation"].isna().mean(axis=1).isin([0, 1]).all()
    # Known biology holds only if lines, genes and responses are all joined rightly.
    breast = screen.subset(screen.lines_of("BRCA"))
    assert breast.layers["mrna"]["ERBB2"].corr(breast.response["Afatinib"]) < -0.5


def test_tcgas_recorded_responses(downloads):
    found = recorded_responses(load_cohort("tcga-brca").patients, pd.Index(["docetaxel", "5-Fluorouracil"]))
    counts = found.groupby("drug")["responded"].agg(["size", "sum"])
    assert counts.to_numpy().tolist() == [[20, 19], [40, 35]]


def test_other_patients_have_no_record_and_need_no_download(monkeypatch, tmp_path):
    monkeypatch.setenv("SALMONLIB_MIRROR", str(tmp_path))
    monkeypatch.setenv("SALMONLIB_CACHE", str(tmp_path))
    assert recorded_responses(pd.Index(["P1"]), pd.Index(["Docetaxel"])).empty
