"""What portals and clinics call the columns that most studies have."""

import re

from salmonlib.data.tables.reader import Table
from salmonlib.data.tables.values import name_key

#: What is known at diagnosis, and its names, the best first.
BASELINE = {
    "age": (
        r"age",
        r"(\w+_)?age_at_(index|initial|diagnos)\w*",
        r"(diagnosis_|patient_)?age(_in)?(_y\w*|_diag\w*|_at_(dx|surgery|resection|enrol\w*)\w*)?",
        "years_to_birth",
    ),
    "sex": (r"(demographic_)?(sex|gender)(_at_birth)?(_demographic)?", "is_(fe)?male"),
    "stage": (
        r"stage(all)?",
        r"(diagnoses_)?(ajcc_)?(pathologic(al)?_)?(tumou?r_?)?stage(_diagnoses)?",
        r"(diagnoses_)?(ajcc_)?(clinical|figo|tnm)_(ajcc_)?stage(_diagnoses)?",
    ),
    "grade": (r"(\w+_)?(tumou?r_|histologic(al)?_)?grade(_diagnoses)?",),
    "er": (r"er(_status)?(_by)?(_ihc)?", r"(breast_carcinoma_)?estrogen_receptor_status"),
    "pr": (r"pg?r(_status)?(_by)?(_ihc)?", r"(breast_carcinoma_)?progesterone_receptor_status"),
    "her2": (r"her2(_status)?",),
    "performance": (r"(ecog|karnofsky)\w*", "performance_status"),
}
_CANCER = re.compile(
    r"type|cancer|(cancer|tumou?r)_type(_abbreviation|_acronym)?|acronym|(primary_)?disease(_code)?"
    r"|(project_)?project(_id)?(_project)?"
)
_MOST_CANCERS = 200


def without_legend(name: str) -> str:
    """Take from a column's name the brackets that explain its codes, as in ``er (1=positive; 0=negative)``."""
    return re.sub(r"\([^()]*[=:][^()]*\)", " ", name)


def columns_for(covariate: str, table: Table) -> list[str]:
    """Return the columns that could be one of the `BASELINE` covariates, the likeliest first."""
    keys = {name: name_key(without_legend(name)) for name in table.cells.columns}
    patterns = BASELINE.get(name_key(covariate), ())
    return [name for pattern in patterns for name, key in keys.items() if re.fullmatch(pattern, key)]


def cancer_column(table: Table) -> str | None:
    """Return the column that tells several cancers apart, if there is one."""
    named = (name for name in table.cells.columns if _CANCER.fullmatch(name_key(name)))
    return next((name for name in named if 2 < table.text(name).nunique() <= _MOST_CANCERS), None)
