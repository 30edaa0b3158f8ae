"""Proposing the clinical columns of a study file from a table's names and values."""

import re
from typing import Any

from salmonlib.core.errors import InputError
from salmonlib.data.assembly import outcomes
from salmonlib.data.assembly.covariates import to_covariate
from salmonlib.data.assembly.follow_up import CONTACT_DAYS, DEATH_DAYS
from salmonlib.data.assembly.leaks import is_known_later
from salmonlib.data.assembly.usual_columns import BASELINE, columns_for, without_legend
from salmonlib.data.cohort import Endpoint
from salmonlib.data.tables.dates import looks_like_dates
from salmonlib.data.tables.quantities import named_time_unit, parse_quantities
from salmonlib.data.tables.reader import Table
from salmonlib.data.tables.values import camel_case_key, name_key

_BATCH = r"batch(_id|_number)?|(study_|collecti(on|ng)_|tissue_source_)?site|cent(er|re)|hospital|institution"
_TIME_WORDS = r"(^|_)(time|futime|months?|days?|years?|weeks?)($|_)|follow_?up"
_EVENT_WORDS = r"(^|_)(status|fustat|event|dead|died|death|deceased|alive|vital|outcome|cens|ind|indicator|"
_EVENT_WORDS += r"os|pfs|pfi|dfs|dfi|dss|rfs|dmfs)($|_)|censor|event"
_PLAIN_WORDS = r"surviv|follow_?up|vital|death|dead|died|deceased|alive|censor|^fu|^event_ind|"
_PLAIN_WORDS += r"^(time|event|status|outcome|months|days|years)(_(in_)?(days|months|years|0_1|1_\w+))?$"
_OF_SOMETHING_ELSE = r"date|year_of|cause_of|lost|response|barcode|uuid"
#: The dates on which follow-up begins, the best first; of death; and of the last contact.
_STARTS = (r"diagnos|(^|_)dx(_|$)", r"surg|operat|resect", r"random|enrol|entry|inclusion|start|baseline")
_DEATH, _CONTACT = r"death|died|(^|_)dod(_|$)", r"last|follow|contact|censor|exit|(^|_)(end|fu)(_|$)"


def propose_outcomes(table: Table) -> list[dict[str, Any]]:
    """Return the ``time`` and ``event`` of each endpoint that the table offers, overall survival first."""
    offers: dict[Endpoint, tuple[list[str], list[str]]] = {Endpoint(): ([], [])}
    for name in sorted(
        dict.fromkeys(table.cells.columns), key=lambda name: outcomes.named_endpoint(name) is None
    ):
        key = camel_case_key(without_legend(name))
        endpoint = outcomes.named_endpoint(name) or (Endpoint() if re.search(_PLAIN_WORDS, key) else None)
        if endpoint is None or re.search(_OF_SOMETHING_ELSE, key) or not (text := table.text(name)).count():
            continue
        times, events = offers.setdefault(endpoint, ([], []))
        is_numeric = 2 * parse_quantities(text, table.mark or ".")["number"].count() > text.count()
        values = text.str.casefold().nunique()
        if is_numeric and re.search(_TIME_WORDS, key) and not (key.endswith("status") and values <= 4):
            times.append(name)
        elif (re.search(_EVENT_WORDS, key) and values <= 4) or ("surviv" in key and values == 2 < len(text)):
            events.append(name)
        elif is_numeric and (re.search("surviv|^os$", key) or outcomes.named_endpoint(name)) and values > 2:
            times.append(name)
    proposals = []
    for endpoint, (times, events) in offers.items():
        time = _time(table, times, endpoint)
        if time and isinstance(time, dict) and not events:  # A date of death tells who died.
            events = time["to"][:-1]
        if time and events:
            proposals.append({"time": time, "event": min(events, key=lambda name: _event_rank(table, name))})
    return proposals


def _time(table: Table, times: list[str], endpoint: Endpoint) -> Any:
    single = [name for name in times if name_key(name) not in DEATH_DAYS + CONTACT_DAYS]
    if named := [name for name in single if outcomes.named_endpoint(name)]:
        return min(named, key=lambda name: named_time_unit(name) is None)
    if endpoint != Endpoint():
        return "".join(times[:1])
    pair = [table.find(*DEATH_DAYS), table.find(*CONTACT_DAYS)]
    if all(pair) and set(pair) & set(times):
        return pair
    return "".join((single or times)[:1]) or _dates(table)


def _dates(table: Table) -> dict[str, Any]:
    def dated(words: str) -> list[str]:
        named = (name for name in table.cells.columns if re.search(words, camel_case_key(name)))
        return [name for name in named if looks_like_dates(table.text(name))]

    starts = [name for words in _STARTS for name in dated(words)]
    ends = list(dict.fromkeys(dated(_DEATH)[:1] + dated(_CONTACT)[:1]))
    return {"from": starts[0], "to": ends} if starts and ends else {}


def _event_rank(table: Table, name: str) -> tuple[bool, bool]:
    return not reads_as_events(table, name), name_key(name) not in ("os", "os_status")


def reads_as_events(table: Table, name: str) -> bool:
    """Tell whether a column's values say by themselves who had the event."""
    try:
        outcomes.read_events(table, name, [])
    except InputError:
        return False
    return True


def propose_unit(table: Table, time: str) -> tuple[str | None, float | None]:
    """Return the unit of a column of times, if it needs one, and the longest time if the unit is a guess from that."""
    quantities = parse_quantities(table.text(time), table.mark)
    if unit := named_time_unit(time):
        return unit, None
    if time.endswith(".time") and table.find(
        "bcr_patient_barcode", "_patient"
    ):  # TCGA's Clinical Data Resource
        return "days", None
    if quantities["unit"].count() == quantities["number"].count():
        return None, None
    longest = quantities["number"].max()
    return "days" if longest > 400 else "months" if longest > 25 else "years", longest


def propose_covariates(tables: list[Table]) -> tuple[list[tuple[Table, str]], list[str]]:
    """Return a usable column for each baseline covariate, and the reasons why others of that sort are not usable."""
    chosen, refused = [], []
    for covariate in BASELINE:
        candidates = ((table, name) for table in tables for name in columns_for(covariate, table))
        reasons = []
        for table, name in candidates:
            try:
                values = to_covariate(table.column(name), table.source, table.mark)
            except InputError as error:
                reasons.append(str(error))
                continue
            is_informative = 2 * values.count() >= len(values) and (values.nunique() > 1 or len(values) == 1)
            if is_informative and not is_known_later(without_legend(name)):
                chosen.append((table, name))
                break
        else:
            refused += reasons
    return chosen, list(dict.fromkeys(refused))


def propose_batch(table: Table) -> str | None:
    """Return a column that names the centre or batch."""
    named = (name for name in table.cells.columns if re.fullmatch(_BATCH, name_key(name)))
    return next((name for name in named if table.text(name).count()), None)
