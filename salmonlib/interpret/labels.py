"""Short names for modules, so that a figure names their biology."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from salmonlib.interpret.enrichment import enriched

#: A label takes its term at this false discovery rate, whatever rate the enrichment chapter uses.
LABEL_FDR = 0.01
#: A term must cover this share of a module to name it.
LABEL_SHARE = 0.1
_TERM_LENGTH = 35


def label_modules(hubs: Mapping[Any, str | None], table: pd.DataFrame) -> dict[Any, str]:
    """Name each module ``top term (hub gene)``, or after its hub alone if no term describes it.

    Parameters
    ----------
    hubs : dict
        By module, its most central member, or None if that is unknown. With neither, the label is empty.
    table : DataFrame
        The result of ``enrich``, with those modules as its groups.
    """
    strong = enriched(table, LABEL_FDR)
    strong = strong[strong["overlap"] >= LABEL_SHARE * strong["group_size"]].drop_duplicates("group")
    terms = dict(zip(strong["group"], strong["term"], strict=True))
    return {module: _label(_clipped(terms.get(module, "")), hub or "") for module, hub in hubs.items()}


def _label(term: str, hub: str) -> str:
    return f"{term} ({hub})" if term and hub else term or hub


def _clipped(term: str) -> str:
    """Keep a long term's last words: its first are often only "Positive regulation of"."""
    return term if len(term) <= _TERM_LENGTH else "…" + term[-_TERM_LENGTH:].split(" ", 1)[-1]


def module_name(layer: str, module: str) -> str:
    """Write ``mrna 3`` for the third module of that layer."""
    return f"{layer} {module.removeprefix('module_')}"
