import numpy as np
import pandas as pd

import salmonlib as sl
from salmonlib.data.cohort import DROPPED_COLUMNS, Origin


def test_table_one_counts_shares_among_the_known_values():
    clinical = pd.DataFrame({"size": [1, 2, 3, 4, 5, 600, np.nan, np.nan], "side": [*"aaabbbb", None]})
    cohort = sl.Cohort({}, clinical, pd.Series([5.0, 9, 2, 7, 4, 3, 8, 6]), pd.Series([1, 0] * 4))
    rows = sl.table_one(cohort).set_index("Characteristic").T.to_dict("list")
    assert rows["Patients"] == ["8", ""] and rows["Deaths"] == ["4 (50.0%)", ""]
    assert rows["size, median (range)"] == ["3.5 (1 to 600)", "2"]
    assert rows["side: a"] == ["3 (42.9%)", "1"] and rows["side: b"] == ["4 (57.1%)", ""]


def test_the_flow_counts_each_absent_patient_once(cohort):
    dropped = [
        ("patient", "X", "clinical", "no time"),
        ("patient", "X", "mrna", "no sample"),
        ("patient", "P0000", "mrna", "no sample"),
        ("feature", "g99", "mrna", "empty"),
    ]
    study = cohort.replace(origin=Origin(dropped=pd.DataFrame(dropped, columns=DROPPED_COLUMNS)))
    flow = sl.patient_flow(study, complete=150)
    assert flow["patients"].tolist() == [161, 1, 160, 10, 150]
    assert flow["step"][flow["lost"]].tolist() == ["no time", "a covariate is missing"]
    assert sl.patient_flow(cohort, complete=160)["patients"].tolist() == [160, 160, 160]
