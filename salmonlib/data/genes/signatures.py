"""Gene signatures: built in, from a user's file, or written out."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError, some, suggest
from salmonlib.data.genes.gene_sets import read_gmt
from salmonlib.data.genes.symbols import to_symbols
from salmonlib.data.tables.reader import Table, read_table


class Published(NamedTuple):
    """A built-in signature: what pages call it, its file in the registry, and the column that weights its genes."""

    title: str
    file: str
    column: str


BUILT_IN = {
    "ggi": Published("GGI", "signatures/sotiriou2006_sig_ggi.csv", "grade"),
    "gene70": Published("70-gene", "signatures/veer2002_sig_gene70.csv", "correlation"),
    "oncotype-dx": Published("Oncotype DX", "signatures/paik2004_sig_oncotypedx.csv", "weight"),
    "endopredict": Published("EndoPredict", "signatures/filipits2011_sig_endopredict.csv", "weight"),
}
#: A library of gene sets is for `enrich`. Each signature costs a cross-validation and its random rivals.
MOST_SIGNATURES = 20
_GENES = ("gene", "genes", "symbol", "gene_symbol", "hugo_symbol", "gene_name", "gene_id", "feature", "probe")
_WEIGHTS = ("weight", "weights", "coefficient", "coef", "beta", "direction", "sign")


def load_signatures(sources: Any) -> dict[str, pd.Series]:
    """Read signatures, as the study file's ``signatures`` gives them.

    Parameters
    ----------
    sources : str, Path, list or dict
        Built-in names (``ggi``, ``gene70``, ``oncotype-dx``, ``endopredict``), tables with the columns ``gene``
        and ``weight``, or GMT files, in which each set is a signature. A dict gives them names, and may hold a list
        of genes or a dict of weights too. A built-in one raises `UnavailableError` if it cannot be downloaded.

    Returns
    -------
    dict of Series
        By name, the weights under current symbols. Genes that come without weights get 1.

    Examples
    --------
    >>> sl.load_signatures({"Mine": {"HER2": 0.5, "ESR1": -1}})["Mine"].to_dict()
    {'ERBB2': 0.5, 'ESR1': -1.0}
    """
    found: list[tuple[str, pd.Series]] = []
    if isinstance(sources, Mapping):
        for name, source in sources.items():
            sets = _read(source) if isinstance(source, str | Path) else {"": _checked(source, repr(name))}
            found += [
                (f"{name}: {term}" if len(sets) > 1 else str(name), each) for term, each in sets.items()
            ]
    else:
        for source in [sources] if isinstance(sources, str | Path) else dict.fromkeys(sources):
            found += _read(source).items()
    names = pd.Index([name for name, _ in found])
    if names.has_duplicates:
        raise InputError(
            f"Two signatures are called {names[names.duplicated()][0]!r}. Name them, as in {{First: a.csv}}."
        )
    _check_number(len(found), "`signatures`")
    return dict(found)


def as_weights(source: Any) -> pd.Series:
    """Return the weights of one signature, given in any way that `load_signatures` takes."""
    if not isinstance(source, str | Path):
        return _checked(source, "The signature")
    first, *others = (sets := _read(source)).values()
    if others:
        raise InputError(f"{Path(source).name} holds {some(sets)}. Choose one from `load_signatures`.")
    return first


def _read(source: str | Path) -> dict[str, pd.Series]:
    if published := BUILT_IN.get(str(source).casefold()):
        return {published.title: _published(published)}
    path = Path(source)
    if not path.is_file():
        raise InputError(f"{path.name!r} is neither a file nor a signature. {suggest(path.name, BUILT_IN)}")
    if ".gmt" in path.name.casefold():
        sets = read_gmt(path)
        _check_number(len(sets), path.name)
        return {term: _checked(genes, path.name) for term, genes in sets.items()}
    return {path.name.partition(".")[0]: _from_table(read_table(path, expect=_GENES))}


def _published(signature: Published) -> pd.Series:
    """Read one of genefu's tables. Reference genes have no weight, and some probes no gene."""
    from salmonlib.data.datasets.downloads import fetch

    table = pd.read_csv(fetch(signature.file)).dropna(subset=["EntrezGene.ID", signature.column])
    weights = table[signature.column]
    if signature.column == "grade":
        weights = weights.map({3: 1.0, 1: -1.0})
    return weights.groupby(to_symbols(table["EntrezGene.ID"].astype(int)), sort=False).mean().rename("weight")


def _from_table(table: Table) -> pd.Series:
    genes, weights = table.find(*_GENES), table.find(*_WEIGHTS)
    # Another column could be weights under another name, which must not be taken for ones.
    if genes is None or (weights is None and table.cells.shape[1] > 1):
        raise InputError(
            f"{table.source} starts with {some(table.cells.columns)}. A signature's first row must be the headings "
            "`gene` and `weight`, or `gene` alone if every gene has a weight of 1."
        )
    values = pd.Series(1.0, table.cells.index) if weights is None else table.numbers(weights)
    names = table.text(genes)
    if len(nameless := values.index[names.isna() & values.notna()]) and weights:
        raise InputError(f"{table.source}, row {nameless[0]}: a weight has no gene.")
    return _checked(values[names.notna()].set_axis(names.dropna()), table.source)


def _checked(given: Any, source: str) -> pd.Series:
    """Return weights under current symbols, without those that are zero."""
    if isinstance(given, pd.DataFrame) or not isinstance(given, Iterable):
        raise InputError(f"{source} must be a list of genes, or a dict or Series of their weights.")
    if not isinstance(given, Mapping | pd.Series):
        given = dict.fromkeys(given, 1.0)
    weights = pd.to_numeric(pd.Series(given, dtype=object), errors="coerce").astype(float)
    if len(lacking := weights.index[~np.isfinite(weights)]):
        raise InputError(f"{source} has no number for the weight of {some(lacking)}.")
    by_gene = weights.groupby(to_symbols(weights.index), sort=False)
    if len(twice := (by_gene.nunique() > 1).loc[lambda differs: differs].index):
        raise InputError(f"{source} gives different weights to {some(twice)}. Keep one row for each gene.")
    weights = by_gene.first()
    if not weights.any():
        raise InputError(f"{source} has no gene with a weight.")
    return weights[weights != 0].rename("weight")


def _check_number(number: int, source: str) -> None:
    if number > MOST_SIGNATURES:
        raise InputError(
            f"{source} has {number:,} signatures, and the limit is {MOST_SIGNATURES}. Choose some beforehand; a "
            "library of gene sets belongs under `gene_sets`."
        )
