"""Loading a cohort by its name or from its study file."""

from pathlib import Path

from salmonlib.data.cohort import Cohort
from salmonlib.data.study.source import read_study


def load_cohort(source: str | Path = "tcga-brca") -> Cohort:
    """Load ``tcga-brca``, ``tcga-brca-full``, ``salmon-2019`` or ``scan-b``, or a study file's cohort."""
    return read_study(source).load()
