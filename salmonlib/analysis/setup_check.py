"""The check that a student runs before a workshop."""

import platform
import time
from importlib import import_module

from salmonlib.analysis.prose import Prose, count, escape
from salmonlib.analysis.rivals import left_out
from salmonlib.core.paths import cache_folder
from salmonlib.data.loading import load_cohort
from salmonlib.data.registry import DOWNLOADS, registry
from salmonlib.models.salmon.model import Salmon

_LIBRARIES = ("torch", "numba", "sklearn", "lifelines", "gseapy", "optuna", "imblearn", "seaborn")


def check_setup() -> Prose:
    """Import the libraries, read the bundled cohort, train on it, and look for the downloads."""
    started = time.monotonic()
    for name in _LIBRARIES:
        import_module(name)
    cohort = load_cohort("tcga-brca")
    scored = Salmon(prior=False, ensemble=1, inner_folds=2).fit(cohort).predict(cohort).notna().sum()
    files = registry().loc[lambda table: table["data_set"].isin(DOWNLOADS)]
    absent = [not (cache_folder() / "downloads" / file).is_file() for file in files["file"]]
    missing = ", ".join(files["data_set"][absent].unique())
    lines = [
        f"✓ Python {platform.python_version()} has the libraries.",
        f"✓ A network was trained, and it scored {count(scored, 'patient')}. "
        f"This took {time.monotonic() - started:.0f} s.",
        f"✗ Not downloaded yet: {escape(missing)}. The pan-cancer prior, the other cohorts and the chapters on "
        "drugs and on the two papers need them, so run `salmonlib fetch` in a terminal while you have a network."
        if missing
        else "✓ Every download is here, so no chapter needs a network.",
    ]
    if rivals := left_out(None):
        lines.append(f"{rivals} Every chapter runs without it.")
    return Prose("\n".join(f"- {line}" for line in lines))
