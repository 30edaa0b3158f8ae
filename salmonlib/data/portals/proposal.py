"""Proposing the clinical columns of a study file from a table's names and values."""

import re

from salmonlib.core.errors import InputError
from salmonlib.data.assembly import outcomes
from salmonlib.data.assembly.covariates import to_covariate
from salmonlib.data.assembly.leaks import is_known_later
from salmonlib.data.cohort import Endpoint
from salmonlib.data.tables.reader import Table
from salmonlib.data.tables.values import name_key

#: What is known at diagnosis. One column is proposed for each line, the earliest pattern that fits.
_BASELINE = (
    (
        r"age",
        r"(\w+_)?age_at_(index|initial|diagnos)\w*",
        r"(diagnosis_|patient_)?age(_in)?(_y\w*|_diag\w*)?",
        "years_to_birth",
    ),
    (r"(demographic_)?(sex|gender)(_demographic)?",),
    (
        r"stage",
        r"(diagnoses_)?(ajcc_)?(pathologic(al)?_)?(tumou?r_)?stage(_diagnoses)?",
        r"(ajcc_)?(clinical|figo|tnm)_stage",
    ),
    (r"(\w+_)?(tumou?r_|histologic(al)?_)?grade(_diagnoses)?",),
    (r"er(_status)?(_by)?(_ihc)?",),
    (r"pg?r(_status)?(_by)?(_ihc)?",),
    (r"her2(_status)?",),
    (r"(ecog|karnofsky)\w*", "performance_status"),
)
_BATCH = r"batch(_id|_number)?|(study_|collecti(on|ng)_|tissue_source_)?site|cent(er|re)|hospital|institution"
_TIME_WORDS = r"(^|_)(time|futime|months?|days?|years?|weeks?)($|_)|follow_?up"
_EVENT_WORDS = r"(^|_)(status|fustat|event|dead|died|death|deceased|alive|outcome|"
_EVENT_WORDS += r"os|pfs|pfi|dfs|dfi|dss|rfs)($|_)|censor"
_PLAIN_WORDS = r"surviv|follow_?up|vital|death|dead|died|deceased|alive|censor|^fu|"
_PLAIN_WORDS += r"^(time|event|status|outcome|months|days|years)(_(in_)?(days|months|years|0_1|1_\w+))?$"


def propose_outcomes(table: Table) -> list[tuple[list[str], str]]:
    """Return the pairs of time columns and event column that the table offers, overall survival first."""
    offers: dict[Endpoint, tuple[list[str], list[str]]] = {Endpoint(): ([], [])}
    for name in sorted(table.cells.columns, key=lambda name: outcomes.named_endpoint(name) is None):
        key = name_key(name)
        endpoint = outcomes.named_endpoint(name) or (Endpoint() if re.search(_PLAIN_WORDS, key) else None)
        if endpoint is None or re.search("date|year_of|cause_of|lost", key):
            continue
        times, events = offers.setdefault(endpoint, ([], []))
        if re.search(_TIME_WORDS, key) and not key.endswith("status"):
            times.append(name)
        elif re.search(_EVENT_WORDS, key) and 0 < table.text(name).str.casefold().nunique() <= 4:
            events.append(name)
        elif re.search("surviv|^os$", key):
            times.append(name)
    pair = [table.find(*outcomes.DEATH_DAYS), table.find(*outcomes.CONTACT_DAYS)]
    proposals = []
    for endpoint, (times, events) in offers.items():
        single = [name for name in times if name_key(name) not in outcomes.DEATH_DAYS + outcomes.CONTACT_DAYS]
        if named := [name for name in single if outcomes.named_endpoint(name)]:
            time = named[:1]
        elif all(pair) and endpoint == Endpoint():
            time = list(map(str, pair))
        else:
            time = (single or times)[:1]
        if time and events:
            proposals.append((time, min(events, key=lambda name: name_key(name) not in ("os", "os_status"))))
    return proposals


def propose_covariates(tables: list[Table]) -> tuple[list[str], list[str]]:
    """Return the baseline columns that can be used, and the reasons why others of that sort cannot."""
    chosen, refused = [], []
    for patterns in _BASELINE:
        candidates = (
            (table, name)
            for pattern in patterns
            for table in tables
            for name in table.cells.columns
            if re.fullmatch(pattern, name_key(name)) and not is_known_later(name)
        )
        for table, name in candidates:
            try:
                values = to_covariate(table.column(name), table.source, table.mark)
            except InputError as error:
                refused.append(str(error))
                continue
            if 2 * values.count() >= len(values) and (values.nunique() > 1 or len(values) == 1):
                chosen.append(name)
                break
    return chosen, list(dict.fromkeys(refused))


def propose_batch(table: Table) -> str | None:
    """Return a column that names the centre or batch."""
    return next((name for name in table.cells.columns if re.fullmatch(_BATCH, name_key(name))), None)
