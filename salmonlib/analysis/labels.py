"""The names under which figures show the whole cohort's modules."""

from collections.abc import Iterable

import pandas as pd

from salmonlib.analysis import stages
from salmonlib.analysis.module_terms import against
from salmonlib.analysis.run import Run, stage
from salmonlib.data.genes.gene_sets import BUNDLED
from salmonlib.interpret.labels import label_modules


@stage(*stages.FEATURES)
def module_labels(run: Run) -> dict[tuple[str, str], str]:
    """Return, by layer and module name, ``top term (hub gene)``, or the hub alone where no term fits.

    A module that came as an eigengene has no hub, and keeps its own name if it has no term either.
    The terms come from the bundled libraries at fixed limits, so no enrichment parameter changes a label.
    """
    hubs = {(row.layer, row.module): row.hub for row in stages.cohort_modules(run).itertuples()}
    if not hubs:
        return {}
    terms = pd.concat([against(run, library).terms for library in BUNDLED]).sort_values("p", kind="stable")
    terms = terms[terms["layer"].map(run.cohort.kinds) != "mirna"]
    labels = label_modules(hubs, terms.assign(group=list(zip(terms["layer"], terms["module"], strict=True))))
    return {key: label or key[1] for key, label in labels.items()}


def module_name(layer: str, module: str) -> str:
    """Write ``mrna 3`` for the third module of that layer."""
    return f"{layer} {module.removeprefix('module_')}"


def input_names(run: Run, sources: Iterable[str], names: Iterable[str]) -> list[str]:
    """Name inputs for a figure: a covariate as it is, and a module by its layer, number and label."""
    labels, written = module_labels(run), []
    for source, name in zip(sources, names, strict=True):
        if label := labels.get((source, name)):
            written.append(module_name(source, name) + (f": {label}" if label != name else ""))
        else:
            written.append(name if source == name else f"{source}: {name}")
    return written
