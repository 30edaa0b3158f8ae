"""Short names for modules, so that a figure names their biology."""

import hashlib
import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from salmonlib.interpret.enrichment import enriched

#: Reactome is left out: it has the histones in dozens of pathways, and any of those would name them.
LABEL_LIBRARIES = ("hallmark", "go-bp", "cytoband")
#: A label takes its term at this false discovery rate, whatever rate the enrichment chapter uses.
LABEL_FDR = 0.01
#: A term must cover this share of a module to name it.
LABEL_SHARE = 0.1
#: A longer term would not fit a figure, so the next strongest is taken.
_TERM_LENGTH = 45
#: Sets that are named after an infection or a disease, but consist of the histones or ribosomes that it uses.
_BORROWED = (
    r"(?i)vir(?:al|us|ion)|infect|disease|hcmv|hiv\b|sars|influenza|symbio|lupus|amyloid|senescence|seleno"
)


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
    strong = strong[(strong["overlap"] >= LABEL_SHARE * strong["group_size"]) & ~is_borrowed(strong["term"])]
    strong = strong[strong["term"].map(len) <= _TERM_LENGTH]
    strong = strong.drop_duplicates("group")
    terms = dict(zip(strong["group"], strong["term"], strict=True))
    return {module: _label(terms.get(module, ""), hub or "") for module, hub in hubs.items()}


def is_borrowed(terms: pd.Series) -> pd.Series:
    """Tell which terms are named after an infection or a disease, and so say little of a tumour's genes."""
    return terms.astype(str).str.contains(_BORROWED)


def _label(term: str, hub: str) -> str:
    return f"{term} ({hub})" if term and hub else term or hub


def module_name(layer: str, module: str) -> str:
    """Write ``mrna 3`` for the third module of that layer. Every page, figure and file calls it that."""
    return module if module.startswith(f"{layer} ") else f"{layer} {module.removeprefix('module_')}"


def with_module_names(table: pd.DataFrame) -> pd.DataFrame:
    """Put `module_name` in a table's ``module`` column, or in its ``name`` where that is a ``source``'s module."""
    if not table.columns.is_unique:
        return table
    if {"layer", "module"} <= set(table.columns):
        pairs = table[["layer", "module"]].astype(str).to_numpy()
        return table.assign(module=[module_name(*pair) for pair in pairs])
    if {"source", "name"} <= set(table.columns):
        pairs = table[["source", "name"]].astype(str).to_numpy()
        return table.assign(name=[module_name(*p) if p[1].startswith("module_") else p[1] for p in pairs])
    return table


def module_slug(name: str) -> str:
    """Return a name for a module's files, which no other module has on any file system."""
    if re.fullmatch(r"[a-z0-9]{1,40} \d+", name):
        return name.replace(" ", "-")
    return "module_" + hashlib.sha256(name.encode()).hexdigest()[:10]
