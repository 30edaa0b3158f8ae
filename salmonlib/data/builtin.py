"""The cohorts that have names."""

import pandas as pd

from salmonlib.data.bundled import CLINICAL, bundled_layers
from salmonlib.data.cohort import DROPPED_COLUMNS, Cohort, Origin
from salmonlib.data.covariates import to_annotation, to_covariate


def _tcga_brca() -> Cohort:
    table = pd.read_csv(CLINICAL, index_col="patient")
    time = table["days_to_death"].fillna(table["days_to_last_followup"]) / 30.4375
    dropped = [("patient", p, "clinical", "no usable follow-up time") for p in time.index[~(time >= 0)]]
    table = table[time >= 0]
    notes = {
        c: to_annotation(table[c], "") for c in ["pam50", "histology", "t_stage", "m_stage", "positive_nodes"]
    }
    return Cohort(
        bundled_layers(),
        pd.DataFrame({c: to_covariate(table[c], "") for c in ["age", "stage", "n_stage"]}),
        time[time >= 0],
        table["vital_status"],
        annotations=pd.DataFrame({"batch": table.index.str[5:7].astype("category")} | notes),
        filtered=["mrna", "methylation"],
        origin=Origin(
            "TCGA breast cancer", public=True, dropped=pd.DataFrame(dropped, columns=DROPPED_COLUMNS)
        ),
    )


BUILTIN = {"tcga-brca": ("TCGA breast cancer", _tcga_brca)}
