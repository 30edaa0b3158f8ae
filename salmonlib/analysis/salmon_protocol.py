"""The SALMON paper's own protocol on its own patients, and the same question asked without its leak.

The learning rate here is chosen on the test fold, on purpose. Nothing outside that chapter may use this.
"""

from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold

from salmonlib.analysis import salmon_paper as paper
from salmonlib.analysis import stages
from salmonlib.analysis.chapters import comparisons
from salmonlib.analysis.run import Run, stage
from salmonlib.core.parallel import parallel_map
from salmonlib.data.cohort import Cohort
from salmonlib.data.genes.gene_sets import load_gene_sets
from salmonlib.data.genes.symbols import to_symbols
from salmonlib.data.loading import load_cohort
from salmonlib.evaluation.cross_validation import cross_validate
from salmonlib.evaluation.result import CrossValidation
from salmonlib.interpret.enrichment import enrich
from salmonlib.interpret.importance import importance
from salmonlib.models.clinical import ClinicalCox
from salmonlib.models.salmon.model import PUBLISHED_RATES, Salmon
from salmonlib.stats.splits import Split, make_splits

_TUNING = ("inner_folds", "seed", "epochs", "device")
#: The four ways in which the headline is obtained: the model's and the protocol's names in the results.
PEEKING, NESTED = ("salmon", "published"), ("salmon", "nested")
CLINICAL, DEFAULT = ("clinical", "nested"), ("salmon-default", "nested")


class Peeked(NamedTuple):
    """Each fold at its best learning rate, and every rate's test concordance (rates by splits)."""

    best: CrossValidation
    by_rate: pd.DataFrame


@cache
def cohort() -> Cohort:
    """Return the paper's 583 patients."""
    return load_cohort("salmon-2019")


def paper_folds(patients: Cohort) -> list[Split]:
    """Return the folds of the authors' code, which are not stratified."""
    return list(KFold(5, shuffle=True, random_state=666).split(patients.patients))


def prescaled(group: str = "all") -> Cohort:
    """Scale every input to [0, 1] over all the patients, as the authors do, and keep one age group."""

    def scaled(table: pd.DataFrame) -> pd.DataFrame:
        return (table - table.min()) / (table.max() - table.min())

    whole = cohort()
    direct = whole.burdens.assign(CNB=np.log2(whole.burdens["CNB"] + 1), age=whole.clinical["age"])
    direct[["er", "pr"]] = (whole.clinical[["er", "pr"]] == "positive").astype(float)
    ready = whole.replace(
        layers={n: scaled(t) for n, t in whole.layers.items()}, clinical=scaled(direct), burdens=None
    )
    return (
        ready
        if group == "all"
        else ready.subset(whole.patients[whole.clinical["age"].between(*paper.AGES[group])])
    )


def peek(patients: Cohort, splits: list[Split] | None = None, **changes: object) -> Peeked:
    """Train the paper's network at every learning rate, and keep the best on each test fold."""
    splits = splits or paper_folds(patients)
    models = [Salmon.as_published(rate, scaling="none", **changes) for rate in PUBLISHED_RATES]
    results = parallel_map(partial(cross_validate, cohort=patients, cv=splits), models)
    by_rate = pd.DataFrame(
        [result.scores["concordance"] for result in results], pd.Index(PUBLISHED_RATES, name="rate")
    )
    winners = [results[k] for k in by_rate.fillna(0).to_numpy().argmax(axis=0)]
    best = CrossValidation(
        pd.concat([result.scores.iloc[[k]] for k, result in enumerate(winners)]),
        pd.concat([result.predictions[result.predictions["split"] == k] for k, result in enumerate(winners)]),
        [result.models[k] for k, result in enumerate(winners)],
        splits,
    )
    return Peeked(best, by_rate)


@stage(cohort=False)
def published(run: Run, inputs: str = "all", group: str = "all") -> Peeked:
    """Run the published protocol for one set of inputs and one group of patients."""
    _, layers, direct = paper.INPUT_SETS[inputs]
    return peek(prescaled(group), layers=layers, clinical=direct)


@stage(cohort=False)
def zeroing(run: Run, group: str = "all") -> pd.DataFrame:
    """Return each fold's ``change`` of concordance when an ``input`` is zeroed, lowest median first."""
    drops = importance(published(run, group=group).best, prescaled(group), method="zeroing").query(
        "kind != 'layer'"
    )
    names = drops["name"].where(drops["kind"] == "covariate", drops["source"] + " " + drops["name"])
    changes = drops.assign(input=names, change=0 - drops["drop"])
    changes["median"] = changes.groupby("input")["change"].transform("median")
    return changes.sort_values("median", kind="stable")


@stage(cohort=False)
def selected(run: Run) -> tuple[int, CrossValidation]:
    """Retrain on the inputs whose zeroing lowered the test folds' median; return their number too."""
    kept, patients = zeroing(run).query("median < 0").drop_duplicates("input"), prescaled()
    names = {source: set(part["name"]) for source, part in kept.groupby("source")}
    layers = {n: t.loc[:, t.columns.isin(names[n])] for n, t in patients.layers.items() if n in names}
    return len(kept), peek(
        patients.replace(layers=layers), clinical=[n for n in patients.clinical if n in names]
    ).best


def rivals(run: Run) -> dict[str, CrossValidation]:
    """Cross-validate those of the paper's rivals that can run, each tuned inside its folds' training patients."""
    return _rivals(run, [name for name in paper.RIVAL_MEDIANS if comparisons.runnable([name])])


@stage(*_TUNING, "trees", cohort=False)
def _rivals(run: Run, names: list[str]) -> dict[str, CrossValidation]:
    models = {name: comparisons.RIVALS[name][1]() for name in names}
    for model in models.values():
        model.set_params(**stages.settings(run, [key for key in (*_TUNING, "trees") if hasattr(model, key)]))
    return {name: cross_validate(model, cohort(), paper_folds(cohort())) for name, model in models.items()}


@stage(*_TUNING, "ensemble", "repeats", cohort=False)
def headline(run: Run, fresh: bool = False) -> dict[tuple[str, str], CrossValidation]:
    """Obtain the headline in four ways, on the paper's folds or on ``fresh`` repeats of five."""
    p, patients = run.parameters, cohort()
    splits = make_splits(patients.event, 5, p.repeats, p.seed) if fresh else paper_folds(patients)
    models = {
        NESTED: Salmon.as_published(inner_folds=p.inner_folds, device=p.device),
        CLINICAL: ClinicalCox(),
        DEFAULT: Salmon(**stages.settings(run, (*_TUNING, "ensemble"))),
    }
    peeked = peek(prescaled(), splits) if fresh else published(run)
    return {PEEKING: peeked.best} | {
        key: cross_validate(model, patients, splits) for key, model in models.items()
    }


@stage(cohort=False)
def module_terms(run: Run, library: str) -> pd.DataFrame:
    """Test the modules that the paper discusses. As in its web tools, all the library's genes are the background."""
    members, sets = cohort().origin.members["mrna"], load_gene_sets(library)
    background = set().union(*sets.values())
    modules = {
        module: background.intersection(to_symbols(members[module]))
        for module, name, *_ in paper.CLAIMS
        if name == library
    }
    return enrich(modules, sorted(background), {library: sets}, max_size=len(background) // 4)
