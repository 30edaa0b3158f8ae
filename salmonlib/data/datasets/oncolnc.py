"""OncoLnc (Anaya 2016): the Cox regression of survival on each gene, in 21 TCGA cancers."""

import functools
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import special

from salmonlib.core.cache import Cache
from salmonlib.core.errors import UnavailableError
from salmonlib.core.paths import cache_folder
from salmonlib.data.datasets.downloads import fetch
from salmonlib.data.genes.symbols import to_symbols

WITHOUT_PRIOR = "SALMON is fitted without the pan-cancer prior, whose source is missing."


def load_oncolnc() -> pd.DataFrame:
    """Return z-scores of shape (genes, cancers): positive where more of the gene goes with earlier death.

    A gene that a cancer hardly expresses has none. Raises `UnavailableError` if the files cannot be had.
    """
    return _loaded(cache_folder())


@functools.lru_cache(maxsize=1)
def _loaded(_: Path) -> pd.DataFrame:
    """Every fit asks for the table, so it stays in memory for as long as the cache is the same."""
    try:
        folder = fetch("oncolnc")
    except UnavailableError as error:
        raise UnavailableError(f"{WITHOUT_PRIOR} {error}") from error
    return Cache().get("oncolnc", "z-scores", lambda: _read(folder))


def _read(folder: Path) -> pd.DataFrame:
    cancers = {}
    for path in sorted(folder.glob("*.txt")):
        table = pd.read_csv(path, sep="\t", names=["gene", "coefficient", "p"], index_col="gene")
        cancers[path.stem] = np.sign(table["coefficient"]) * -special.ndtri(table["p"] / 2)
    z = pd.DataFrame(cancers)
    z = z.groupby(to_symbols(z.index)).mean()
    return z[~z.index.str.isdecimal()]  # An id that no longer names a gene could meet a probe's number.
