import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from salmonlib.data.cohort import Endpoint

SMALL = {"folds": 3, "nca_features": 4, "class_trials": 2, "epochs": 5}


def test_three_layers_of_which_one_has_the_signal_and_one_is_often_lacking(run_chapter, make_cohort):
    cohort = make_cohort(240, effect=1.5)
    third = cohort.layers["mirna"].iloc[::-1].set_axis(cohort.patients).iloc[60:]
    cohort = cohort.replace(layers=cohort.layers | {"<b>": third})
    swap = {"sl.Salmon(": "rival = sl.RidgeCox(inner_folds=2)"}
    done = run_chapter("risk-classes", cohort, swap, repeats=2, **SMALL)
    found = done.variables

    by_layer = found["layer_gains"].set_index("model")
    assert by_layer["verdict"]["only: mrna"] == "better"
    assert "better" not in set(by_layer["verdict"][["only: mirna", "without: mrna"]])
    assert "it is better than the clinical model." in done.text
    for table in (found["gains"].set_index("model"), by_layer):
        adjusted = table.eval("p_holm > p")
        assert not adjusted["network"] and adjusted.any()

    own = found["retrained"]["only: <b>"].predictions
    folds = own[own["patient"].isin(cohort.patients[60:])].groupby("split")
    aucs = [
        roc_auc_score(fold["label"], fold["probability"], sample_weight=fold["weight"]) for _, fold in folds
    ]
    assert by_layer["score"]["only: <b>"] == pytest.approx(np.mean(aucs))
    assert "among the 180 of 240 patients" in done.text

    auc = found["lacking"]["auc"]
    assert auc["lacking: mrna"] < auc["given only: mrna"] - 0.1
    assert "really missing for 60 patients; among them" in done.text

    saved = pd.read_csv(done.results / "risk-classes.csv")["model"].unique()
    assert (len(saved), saved[-1]) == (6 + 4 * 3, found["rival"].name)
    assert "SALMON" not in done.text and " nan" not in done.text
    assert not any("<b>" in output.data.get("text/markdown", "") for output in done.outputs)


def test_one_layer_of_noise_and_no_covariates_gives_true_sentences(run_chapter, make_cohort):
    cohort = make_cohort(80, effect=0)
    endpoint = Endpoint("progression-free survival", "progression", "progressions")
    bare = cohort.replace(layers={"mrna": cohort.layers["mrna"]}, clinical=None, endpoint=endpoint)
    done = run_chapter("risk-classes", bare, **SMALL)
    assert "For progression within" in done.text
    assert (
        "against 0.500 for chance: the comparison is inconclusive (these data could have detected"
        in done.text
    )
    assert "no second layer" in done.text
    assert list(done.variables["withheld"]) == ["lacking: mrna"]
    assert " nan" not in done.text
