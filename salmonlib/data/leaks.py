"""Refusing covariates that give the outcome away."""

import math
import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError
from salmonlib.data.values import name_key

_KNOWN_LATER = re.compile(
    r"(^|_)(os|dfs|pfs|pfi|dfi|dss|css|rfs|efs|dmfs|mfs|ttp|pcr|nte|fu|futime|dead|died|alive|event)($|_)"
    r"|surviv(al|ed|or)|surv_|vital|death|deceased|censor|follow_?up|last_(contact|known)|recur|relaps|progress|respon[sd]|outcome"
    r"|disease_?free|(tumou?r|cancer|neoplasm|disease)_?status|new_?(tumou?r|neoplasm)|^time$|time_to"
    r"|recist|^(os|[dpre]fs|[pd]fi|dss)(time|months|days|years|status|event)"
)
#: Much narrower, since features have names such as EFS, Survivin and "inflammatory response".
_OUTCOME = re.compile(
    r"(os|[dpr]fs|[pd]fi|dss|dmfs)|(os|[dpre]fs|[pd]fi|dss|dmfs|(overall_)?surv(ival)?|follow_?up)"
    r"_?(time|months|days|years|status|event|cdr)\w*|(overall_)?survival|vital_status|days_to_\w+|censor(ed|ship)?"
    r"|time|event|status|dead|death|recurrence|relapse|progression|response"
)


def is_known_later(name: str) -> bool:
    """Tell from a column's name whether it is learnt during follow-up."""
    return bool(_KNOWN_LATER.search(name_key(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", "_", name))))


def names_an_outcome(feature: str) -> bool:
    """Tell whether a layer's feature is really a column of outcomes."""
    return bool(_OUTCOME.fullmatch(name_key(feature)))


def refuse_leaks(
    clinical: pd.DataFrame, time: np.ndarray, event: np.ndarray, declared: Collection[str]
) -> None:
    """Raise for a covariate that is known only later or copies the outcome, unless it is ``declared``."""
    for name, values in clinical.drop(columns=list(declared), errors="ignore").items():
        refuse_later(name)
        if _copies_time(values, time):
            raise _leak(name, "is a copy of the follow-up time")
        if _copies_event(values, event):
            raise _leak(name, "is a copy of the event")


def refuse_later(name: str) -> None:
    """Raise for a covariate whose name says that it is learnt during follow-up."""
    if is_known_later(name):
        raise _leak(name, "is, by its name, known only during follow-up")


def _leak(name: str, cause: str) -> InputError:
    return InputError(
        f"The covariate {name!r} {cause}, so it would leak the answer. Remove it from the covariates. "
        "If it really was known when follow-up began, list it in `known_at_baseline`."
    )


def _copies_time(values: pd.Series, time: np.ndarray) -> bool:
    """Ranks see through any change of unit or scale."""
    if not pd.api.types.is_numeric_dtype(values):
        return False
    pairs = pd.DataFrame({"value": values.to_numpy(float, na_value=np.nan), "time": time}).dropna()
    if len(pairs) < 10 or pairs.nunique().min() < 5:
        return False
    return bool(abs(np.corrcoef(pairs.rank().to_numpy().T)[0, 1]) > 0.985)


def _copies_event(values: pd.Series, event: np.ndarray) -> bool:
    """Tell whether the levels, or just being missing, split the patients by event beyond any chance."""
    present = values.notna().to_numpy()
    for codes, events in ((pd.factorize(values[present])[0], event[present]), (present.astype(int), event)):
        sizes, deaths = np.bincount(codes), np.bincount(codes, events)
        if len(sizes) > 1 and ((deaths == 0) | (deaths == sizes)).all():
            n, k = len(events), int(events.sum())
            log_orders = math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
            if log_orders - len(sizes) * math.log(2) > math.log(1e4):
                return True
    return False
