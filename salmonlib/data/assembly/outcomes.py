"""Who had the event, and what the endpoint is called."""

import re
from dataclasses import replace

import pandas as pd

from salmonlib.core.errors import InputError, some, suggest
from salmonlib.data.assembly.usual_columns import without_legend
from salmonlib.data.cohort import Endpoint
from salmonlib.data.study.schema import ClinicalSpec, EndpointSpec
from salmonlib.data.tables.reader import Table
from salmonlib.data.tables.values import camel_case_key, name_key

_ASK = "Which value is the event? Say so with `event_value:` under `clinical:`"
_CODES = dict.fromkeys(("1", "true", "t", "yes", "y"), True)
_CODES |= dict.fromkeys(("0", "false", "f", "no", "n"), False)
_EVENT_WORDS = "dead|deceased|died|death|event|recurred|recurrence|relapsed?|progressed|progression"
_CENSORED_WORDS = (
    rf"alive|living|survival|survived|censored|(no|not) ?({_EVENT_WORDS})"
    "|(disease|progression|recurrence|relapse) ?-?free"
)
_JOINED = "(/| | or | and )"
#: In a column with one of these in its name, 1 or "yes" may well mean that the patient had no event.
_CENSORED_NAME = re.compile(
    r"censor|alive|living|surviv(ed|or|ing|es?(_|$))|(^|_)(cens|cnsr|no|not|without)(_|$)"
)
_EVENT_NAME = re.compile(r"dead|deceased|died|death|mortal|event|recur|relaps|progress|metasta|fail")
_STATUS_NAME = re.compile(r"stat|indicator|(^|_)(os|[dpre]fs|[pd]fi|dss|dmfs)(_|$)")

_EVENT_FREE = Endpoint("event-free survival", "event", "events")
#: By the words of a column's name or of ``endpoint:``. The intervals censor deaths without the disease.
_ENDPOINTS = {
    "dss|css|bcss|(disease|cancer|cause)_specific": Endpoint(
        "disease-specific survival", "death from the disease", "deaths from the disease", True
    ),
    "pfi|progression_free_interval": Endpoint(
        "progression-free interval", "progression", "progressions", True
    ),
    "dfi|disease_free_interval": Endpoint("disease-free interval", "recurrence", "recurrences", True),
    "pfs|progression": Endpoint("progression-free survival", "progression or death", "events"),
    "dfs|disease_free|recurrence_or_death": Endpoint(
        "disease-free survival", "recurrence or death", "events"
    ),
    "rfs|recurrence|relapse": Endpoint("recurrence-free survival", "recurrence", "recurrences"),
    "dmfs|drfs|mfs|metastasis_free": Endpoint("metastasis-free survival", "metastasis or death", "events"),
    "efs|event_free": _EVENT_FREE,
    "os|overall|vital_status": Endpoint(),
}


def named_endpoint(name: str) -> Endpoint | None:
    """Return the endpoint that a name such as ``PFS_MONTHS`` speaks of."""
    key = name_key(without_legend(name))
    return next((each for words, each in _ENDPOINTS.items() if re.search(f"(^|_)({words})($|_)", key)), None)


def _spelling(value: str) -> str:
    return re.sub(r"^(\d+)[.,]0+$", r"\1", re.sub(r"\s*:\s*", ":", value.casefold().strip(" .")))


def _meaning(spelling: str) -> bool | None:
    code, colon, _ = spelling.partition(":")
    if colon or code in _CODES:
        return _CODES.get(code)
    for words, meaning in ((_CENSORED_WORDS, False), (_EVENT_WORDS, True)):
        if re.fullmatch(f"({words})({_JOINED}({words}))?", spelling.replace("_", " ")):
            return meaning
    return None


def _legend(column: str, found: list[str]) -> dict[str, bool] | None:
    """Return what the ``found`` codes mean, if the column's name explains them: ``Status (0=alive, 1=dead)``."""
    name = column.casefold()
    pairs = re.findall(r"(?<![\w.])(\d) ?[=:] ?([a-z][a-z -]*)", name)
    pairs = pairs or [pair[::-1] for pair in re.findall(r"([a-z][a-z -]*)= ?(\d)\b", name)]
    if not pairs:  # Without signs, a word could belong to the code on either side, unless it ends the name.
        joined = re.findall(r"_(\d)_([a-z]+)(?=_\d_[a-z]+$|$)", name_key(name))
        pairs = [(code, word) for code, word in joined if _meaning(word) is not None]
    meanings = {code: _meaning(" ".join(words.split()[:2])) for code, words in pairs}
    known = {code: meaning for code, meaning in meanings.items() if meaning is not None}
    # "1=yes" leaves open what is affirmed.
    is_worded = not any(words.strip() in _CODES for _, words in pairs)
    if len(meanings) != 2 or not (known and is_worded and set(found) <= set(meanings)):
        return None
    opposite = not next(iter(known.values()))
    meanings = {code: known.get(code, opposite) for code in meanings}
    return {code: bool(meanings[code]) for code in found} if len(set(meanings.values())) == 2 else None


def _allows_either_reading(column: str, codes: list[str]) -> bool:
    """Tell whether a column's name leaves open what its codes, such as 1 or "yes", stand for."""
    key = camel_case_key(column)
    if _CENSORED_NAME.search(key):
        return True
    if _EVENT_NAME.search(key) and "free" not in key:
        return False
    of_survival = bool(re.search("surviv|free", key))
    if set(codes) <= {"0", "1"}:  # By convention a status of 1 is the event.
        return of_survival and not (_STATUS_NAME.search(key) or key.endswith("event"))
    return not key.endswith("event") and (of_survival or not _STATUS_NAME.search(key))


def check_not_reversed(table: Table, column: str, events: pd.Series, months: pd.Series) -> None:
    """Stop where bare codes put the events last. The longest follow-up is mostly that of the censored."""
    known = events.notna() & months.notna()
    had_event, place = events[known] == 1, months[known].rank(pct=True)
    coded = table.text(column).dropna().map(_spelling).isin(_CODES).all()
    if not coded or min(had_event.sum(), (~had_event).sum()) < 15 or _EVENT_NAME.search(name_key(column)):
        return
    if place[had_event].mean() - place[~had_event].mean() > 0.3:
        raise InputError(
            f"{table.source}, column {column!r}: read as usual, the events come after nearly all the censoring, "
            f"so its codes may be the other way round. {_ASK}."
        )


def read_events(table: Table, column: str, event_values: list[str]) -> tuple[pd.Series, list[str]]:
    """Return 1 for an event, 0 for censoring and NaN where missing, and the values that meant censoring."""
    written = table.text(column)
    text = written.map(_spelling, na_action="ignore")
    found = sorted(text.dropna().unique())
    where = f"{table.source}, column {written.name!r}"
    if not found:
        raise InputError(f"{where} is empty. Name the column that says who had the event.")
    if event_values:
        meanings = dict.fromkeys(found, False)
        for value in map(_spelling, event_values):
            meant = _CODES.get(value, value)
            same = [each for each in found if value in each.split(":") or _CODES.get(each, each) == meant]
            if not same:
                raise InputError(f"{where} never holds the `event_value` {value!r}. {suggest(value, found)}")
            meanings |= dict.fromkeys(same, True)
    elif explained := _legend(str(written.name), found):
        meanings = explained
    else:
        understood = {spelling: _meaning(spelling) for spelling in found}
        unknown = written[text.isin([spelling for spelling in found if understood[spelling] is None])]
        if len(unknown):
            raise InputError(
                f"{where} holds {some(sorted(written.dropna().unique()), 6)}. {_ASK}, "
                f"or correct {unknown.iloc[0]!r} in row {unknown.index[0]} if it is a slip."
            )
        codes = [spelling for spelling in found if spelling in _CODES]
        if codes and _allows_either_reading(column, codes):
            raise InputError(f"{where} holds {some(found)}, and its name allows either reading. {_ASK}.")
        meanings = {spelling: bool(meaning) for spelling, meaning in understood.items()}
    return text.map(meanings).astype(float), [spelling for spelling in found if not meanings[spelling]]


def choose_endpoint(table: Table, spec: ClinicalSpec, censored_values: list[str]) -> Endpoint:
    """Name the endpoint from the study file, or else from the columns' names."""
    if isinstance(spec.endpoint, EndpointSpec):
        given = spec.endpoint
        endpoint = Endpoint(given.name, given.event, given.events or f"{given.event}s", given.cause_specific)
    elif spec.endpoint:
        endpoint = named_endpoint(spec.endpoint) or Endpoint(spec.endpoint, "event", "events")
    else:
        endpoint = _endpoint_of_columns(table, spec.time_columns[0], str(spec.event))
    # A third code beside censoring and the event is a competing event.
    competing = any(
        re.search("(?<!no )(?<!not )(died|dead|deceased|death)", value) for value in censored_values
    )
    competing |= sum(value.isdecimal() for value in censored_values) > 1
    if competing and endpoint == Endpoint():
        return Endpoint("cause-specific survival", "death from this cause", "deaths from this cause", True)
    return replace(endpoint, cause_specific=endpoint.cause_specific or competing)


def _endpoint_of_columns(table: Table, time: str, event: str) -> Endpoint:
    by_event, by_time = named_endpoint(event), named_endpoint(time)
    if by_event and by_time and by_event != by_time:
        # Deaths from the disease are rightly timed by the overall survival column.
        if by_time == Endpoint() and "specific" in by_event.name:
            return by_event
        raise InputError(
            f"{table.source}: {time!r} is {by_time.name} but {event!r} is {by_event.name}. "
            "Take both columns from one endpoint, or name it with `endpoint:` if this is meant."
        )
    recurs = table.text(event).astype(str).str.contains("recur|relaps|progress", case=False).any()
    return by_event or by_time or (_EVENT_FREE if recurs else Endpoint())
