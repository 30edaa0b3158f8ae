"""Refusing covariates and features that give the outcome away."""

import re
from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError, some
from salmonlib.data.assembly.copies import copied_outcome, immortal_time, outcomes_in_layer
from salmonlib.data.tables.values import camel_case_key, name_key

_KNOWN_LATER = re.compile(
    r"(^|_)(os|dfs|pfs|pfi|dfi|dss|css|rfs|efs|dmfs|mfs|ttp|pcr|nte|fu|futime|dead|died|alive|event)($|_)"
    r"|surviv(al|ed|or)|surv_|vital|death|deceased|censor|follow_?up|last_(contact|known)|recur|relaps|progress|respon[sd]|outcome"
    r"|disease_?free|(tumou?r|cancer|neoplasm|disease)_?status|new_?(tumou?r|neoplasm)|^time$|time_to"
    r"|cycles|(?<!neo)(?<!neo_)adjuvant|second_line|salvage"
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
    return bool(_KNOWN_LATER.search(camel_case_key(name)))


def names_an_outcome(feature: str) -> bool:
    """Tell whether a layer's feature is really a column of outcomes."""
    return bool(_OUTCOME.fullmatch(name_key(feature)))


def refuse_leaks(
    clinical: pd.DataFrame,
    layers: Mapping[str, pd.DataFrame],
    time: np.ndarray,
    event: np.ndarray,
    known_at_baseline: Collection[str],
) -> None:
    """Raise for a covariate or a feature that copies the outcome, and for a covariate that is known only later."""
    for name, column in clinical.drop(columns=list(known_at_baseline), errors="ignore").items():
        refuse_later(name)
        if pd.api.types.is_numeric_dtype(column):
            values, ordered = column.to_numpy(float, na_value=np.nan), True
        else:
            values, ordered = column.cat.codes.where(column.notna()).to_numpy(float), column.cat.ordered
        if part := copied_outcome(values, time, event):
            raise _leak_error(name, f"is a copy of {part}")
        if months := immortal_time(values, ordered, time, event):
            raise _leak_error(
                name,
                f"has values that hardly occur in patients who were followed for under {months:.3g} months. "
                "Like a treatment, it seems to be known only during follow-up",
            )
    for name, table in layers.items():
        values = table.to_numpy()
        if values.dtype.kind != "f":
            values = table.to_numpy(float, na_value=np.nan)
        if found := outcomes_in_layer(values, time, event):
            copies = some(f"{table.columns[k]!r} copies {part}" for k, part in found.items())
            raise InputError(f"In {name!r}, {copies}. That would leak the answer: drop those columns.")


def refuse_later(name: str) -> None:
    """Raise for a covariate whose name says that it is learnt during follow-up."""
    if is_known_later(name):
        raise _leak_error(name, "is, by its name, known only during follow-up")


def _leak_error(name: str, cause: str) -> InputError:
    return InputError(
        f"The covariate {name!r} {cause}, so it would leak the answer. Remove it from the covariates. "
        "If it really was known when follow-up began, list it in `known_at_baseline`."
    )
