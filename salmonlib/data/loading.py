"""Loading a cohort by its name or from its study file."""

from pathlib import Path

from salmonlib.data.cohort import Cohort
from salmonlib.data.study.source import read_study


def load_cohort(source: str | Path = "tcga-brca") -> Cohort:
    """Load a named cohort, or the cohort that a study file describes.

    Parameters
    ----------
    source : str or Path, default "tcga-brca"
        The path of a study file, or a name. ``tcga-brca`` is bundled. The others, such as ``metabric`` and
        ``tcga-lihc``, are downloaded on first use; the manual's page on the study file lists them.

    Returns
    -------
    Cohort
        The patients who have a usable outcome and at least one layer, with follow-up in months and abundances
        on a log scale. ``origin.dropped`` lists what was left out, and why.

    Raises
    ------
    InputError
        If a file is broken or could be read in two ways. The message gives the place and the remedy.
    UnavailableError
        If a download fails.

    Examples
    --------
    >>> cohort = sl.load_cohort("tcga-brca")
    >>> cohort.layers["mrna"].shape
    (767, 5000)
    >>> int(cohort.event.sum())
    101
    """
    return read_study(source).load()
