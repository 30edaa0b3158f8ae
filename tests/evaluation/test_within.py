import numpy as np
import pandas as pd
import pytest

pytest.importorskip("sksurv")
from sksurv.metrics import concordance_index_censored

from salmonlib.evaluation.within import fold_scores


def predictions(cohort, folds=4):
    fold = np.arange(len(cohort)) % folds
    return pd.DataFrame(
        {"patient": cohort.patients, "split": fold, "risk": cohort.clinical["age"].to_numpy()}
    )


def test_the_mean_pools_the_pairs_that_share_a_fold_and_a_group(cohort):
    table, grade = predictions(cohort), cohort.clinical["grade"]
    counts = np.zeros(3)
    for _, part in table.groupby(["split", grade.to_numpy()]):
        own = cohort.subset(part["patient"])
        counts += concordance_index_censored(own.event, own.time, part["risk"])[1:4]
    shifted = table.assign(risk=table["risk"] + 100 * table["split"] + 50 * (grade == "low").to_numpy())
    assert fold_scores(cohort, shifted, grade).mean() == pytest.approx(
        (counts[0] + counts[2] / 2) / counts.sum()
    )


def test_a_fold_without_a_pair_gives_no_nan_and_a_group_without_one_does(cohort):
    table = predictions(cohort)
    lacking = pd.Series(0, cohort.patients)[~cohort.event | (table["split"] > 0).to_numpy()]
    values = fold_scores(cohort, table, lacking)
    assert values[0] == pytest.approx(values.mean())
    assert np.isnan(fold_scores(cohort, table, lacking[~cohort.event])).all()
