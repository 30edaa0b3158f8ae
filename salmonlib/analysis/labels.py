"""The names under which figures show the whole cohort's modules."""

from collections.abc import Iterable

import pandas as pd

from salmonlib.analysis import stages
from salmonlib.analysis.module_terms import against
from salmonlib.analysis.run import Run, stage
from salmonlib.data.gene_sets import BUNDLED
from salmonlib.interpret.labels import label_modules


@stage(*stages.FEATURES)
def module_labels(run: Run) -> dict[tuple[str, str], str]:
    """Return, by layer and module name, ``top term (hub gene)``, or the hub alone where no term fits.

    The terms come from the bundled libraries at fixed limits, so no enrichment parameter changes a label.
    """
    hubs = {(row.layer, row.module): row.hub or row.module for row in stages.cohort_modules(run).itertuples()}
    if not hubs:
        return {}
    terms = pd.concat([against(run, library).terms for library in BUNDLED]).sort_values("p", kind="stable")
    terms = terms[terms["layer"].map(run.cohort.kinds) != "mirna"]
    return label_modules(hubs, terms.assign(group=list(zip(terms["layer"], terms["module"], strict=True))))


def input_names(run: Run, sources: Iterable[str], names: Iterable[str]) -> list[str]:
    """Name inputs for a figure: a covariate as it is, and a module by its layer, number and label."""
    labels, written = module_labels(run), []
    for source, name in zip(sources, names, strict=True):
        label, own = labels.get((source, name), name), f"{source} {name.removeprefix('module_')}"
        is_covariate = source == name and source not in run.cohort.layers
        written.append(name if is_covariate else f"{source}: {name}" if label == name else f"{own}: {label}")
    return written
