"""SALMON on fewer inputs, and rival models on the same inputs, all on the same folds."""

from collections.abc import Collection
from typing import Any

import pandas as pd

from salmonlib.analysis import availability, batches, stages
from salmonlib.analysis import old_training as training
from salmonlib.analysis.prose import Prose, count, escape, interval, listing, sentences
from salmonlib.analysis.run import Run
from salmonlib.analysis.verdicts import judge
from salmonlib.analysis.wording import CLINICAL, SALMON
from salmonlib.evaluation.comparison import Pair, compare
from salmonlib.evaluation.result import CrossValidation
from salmonlib.models import rivals
from salmonlib.models.base import OmicsModel
from salmonlib.stats.curves import survival_at

RIVALS: dict[str, tuple[str, type[OmicsModel]]] = {
    "ridge": ("Ridge Cox on components", rivals.RidgeCox),
    "elastic-net": ("Elastic-net Cox", rivals.ElasticNetCox),
    "cox-nnet": ("Cox-nnet", rivals.CoxNnet),
    "deepsurv": ("DeepSurv", rivals.DeepSurv),
    "forest": ("Random survival forest", rivals.SurvivalForest),
}
_NEED_SCIKIT_SURVIVAL = ("elastic-net", "forest")
#: The names of the full model, whose comparison with the clinical one was fixed in advance.
_PRIMARY = ("all", SALMON)
SAME_PATIENTS = "clinical model, same patients"
MEASURES = {"concordance": "Harrell's C", "uno": "Uno's C", "auc": "AUC", "brier": "Brier score"}
Results = dict[str, CrossValidation]


def input_sets(run: Run) -> dict[str, dict[str, Any]]:
    """Name the sets of inputs that SALMON is trained on, with the arguments that select them; ``all`` is last."""
    layers, clinic, burdens = (
        list(run.cohort.layers),
        bool(run.cohort.clinical.shape[1]),
        bool(run.cohort.burdens.shape[1]),
    )
    choices = [([name], False, False) for name in layers] + [(layers, False, False), (layers, burdens, False)]
    choices += (
        [([name], False, clinic) for name in layers]
        + [([], True, clinic)] * burdens
        + [(layers, False, clinic)]
    )
    sets = {}
    for used, with_burdens, with_clinic in choices:
        if (used, with_burdens, with_clinic) != (layers, burdens, clinic):
            parts = (
                (["all layers"] if len(used) > 1 else used)
                + ["burdens"] * with_burdens
                + ["clinical"] * with_clinic
            )
            sets[" + ".join(parts)] = {"layers": used, "burdens": with_burdens, "clinical": with_clinic}
    return sets | {"all": {}}


def _patients(run: Run, name: str) -> pd.Index:
    """Return the patients on whom a row is scored: those who have its inputs, and for a full model everybody."""
    chosen = input_sets(run).get(name)
    if not chosen:
        return run.cohort.patients
    return availability.having(run.cohort, chosen["layers"], chosen["burdens"])


def _trained_on(run: Run, name: str) -> CrossValidation:
    chosen = input_sets(run)[name]
    return stages.validated(run, stages.salmon(run, **chosen)) if chosen else stages.salmon_folds(run)


def by_inputs(run: Run) -> Results:
    """Cross-validate SALMON on each set of inputs, scored on the patients who have them, if those are enough."""
    patients = {name: _patients(run, name) for name in input_sets(run)}
    return {
        name: _trained_on(run, name).among(own)
        for name, own in patients.items()
        if availability.enough(run.cohort, own)
    }


def patient_finding(run: Run) -> Prose:
    """Say on whom the sets of inputs are scored, and whether having a layer predicts the outcome."""
    patients = {name: _patients(run, name) for name in input_sets(run)}
    unscored = [name for name, own in patients.items() if not availability.enough(run.cohort, own)]
    outcomes = availability.read_outcomes(run.cohort, run.horizon)
    if all(len(own) == len(run.cohort) for own in patients.values()):
        return sentences("Every set of inputs is scored on all the patients.", outcomes)
    return sentences(
        "Some patients lack some inputs, so each set is scored on the patients who have it, beside the clinical "
        "model on those same patients. Only “all” is scored on everybody.",
        f"There are too few {escape(run.cohort.endpoint.events)} among them to score {listing(unscored)}."
        if unscored
        else "",
        outcomes,
    )


def runnable(names: Collection[str]) -> list[str]:
    """Return those of the rivals that this installation can run, in the order of `RIVALS`."""
    absent = () if rivals.has_scikit_survival() else _NEED_SCIKIT_SURVIVAL
    return [name for name in RIVALS if name in names and name not in absent]


def left_out(names: Collection[str]) -> Prose:
    """Say which of the rivals cannot run, and how to add them."""
    absent = [RIVALS[name][0] for name in RIVALS if name in names and name not in runnable(names)]
    if not absent:
        return Prose("")
    return Prose(
        f"Left out of the rivals, because scikit-survival is not installed: {listing(absent)}. "
        f"{rivals.INSTALL_RIVALS} to add it."
    )


def rival(run: Run, name: str) -> OmicsModel:
    """Return a rival, unfitted, with the run's settings."""
    model = RIVALS[name][1](**stages.settings(run))
    return model.set_params(
        **stages.settings(run, [key for key in ("epochs", "trees") if hasattr(model, key)])
    )


def by_model(run: Run) -> Results:
    """Cross-validate SALMON and each rival on all the inputs."""
    chosen = runnable(run.parameters.rivals)
    return {SALMON: stages.salmon_folds(run)} | {
        RIVALS[name][0]: stages.validated(run, rival(run, name)) for name in chosen
    }


def _pairs(run: Run, results: Results) -> dict[str, Pair]:
    clinical = stages.clinical_folds(run)
    return {name: (result, clinical.among(_patients(run, name))) for name, result in results.items()}


def fold_scores(run: Run, results: Results) -> pd.DataFrame:
    """Stack every fold's scores under a ``model`` column, the clinical model first.

    If the rows' patients differ, `SAME_PATIENTS` gives the clinical model's mean on each row's.
    """
    everything = {CLINICAL: stages.clinical_folds(run)} | results
    table = training.labelled({(name, ""): result for name, result in everything.items()})
    if all(len(_patients(run, name)) == len(run.cohort) for name in results):
        return table
    means = {name: base.scores["concordance"].mean() for name, (_, base) in _pairs(run, everything).items()}
    return table.assign(**{SAME_PATIENTS: table["model"].map(means)})


def further_scores(run: Run) -> pd.DataFrame:
    """Return this chapter's rows of ``scores.csv``."""
    inputs = {("salmon", name): result for name, result in by_inputs(run).items() if name != "all"}
    models = {(key, "all"): stages.validated(run, rival(run, key)) for key in runnable(run.parameters.rivals)}
    return training.labelled(inputs | models) if inputs or models else pd.DataFrame()


def against_clinic(run: Run, results: Results) -> pd.DataFrame:
    """Compare each result with the clinical model on the same ``patients``, who are counted if they differ."""
    pairs = _pairs(run, results)
    table = batches.with_states(run, judge(pairs, _PRIMARY), pairs)
    sizes = [len(_patients(run, name)) for name in results]
    if min(sizes) < len(run.cohort):
        table.insert(1, "patients", sizes)
    return table


def against_salmon(run: Run) -> pd.DataFrame:
    """Compare each rival with SALMON; a positive difference favours the rival."""
    results = by_model(run)
    return compare({name: result for name, result in results.items() if name != SALMON}, results[SALMON])


def readable(table: pd.DataFrame, first: str = "model") -> pd.DataFrame:
    """Name a table of differences for the page."""
    names = {"model": first, "score": "concordance", "mean": "difference", "p_holm": "adjusted p"}
    return table.drop(columns="p").rename(columns=names)


def verdicts(table: pd.DataFrame, what: str, baseline: str) -> Prose:
    """Say which rows of a table of differences are better and which are worse than the baseline."""
    if table.empty:
        return Prose(f"This run has no {what} to compare with {baseline}.")
    names = {verdict: part["model"].tolist() for verdict, part in table.groupby("verdict")}
    parts = [
        f"{v.capitalize()} than {baseline}: {listing(names[v])}." for v in ("better", "worse") if v in names
    ]
    if not parts:
        return Prose(
            f"No {what} is clearly better or worse than {baseline}: every comparison is inconclusive."
        )
    if open_ones := len(names.get("inconclusive", ())):
        parts.append(f"That leaves {count(open_ones, 'comparison')} inconclusive.")
    return sentences(*parts, batches.read_states(table))


def layer_finding(run: Run) -> Prose:
    """Say which layer ranks best alone, and whether joining the layers gains over it, all on the same patients."""
    if len(run.cohort.layers) < 2:
        return Prose("The study has one layer, so there are no layers to join.")
    layers = availability.comparable(run.cohort)
    if len(layers) < 2:
        return availability.read_comparable(run.cohort)
    patients = availability.having(run.cohort, layers)
    alone = {name: _trained_on(run, name).among(patients) for name in layers}
    best = max(layers, key=lambda name: alone[name].scores["concordance"].mean())
    joined = _trained_on(run, "all layers" if "all layers" in input_sets(run) else "all")
    difference = compare(joined.among(patients), alone[best])
    return sentences(
        f"Alone, {escape(best)} has the highest concordance of the layers, "
        f"{alone[best].scores['concordance'].mean():.3f}.",
        availability.read_comparable(run.cohort),
        f"All layers together differ from it by {interval(*difference[:3])}, so "
        f"{training.verdict(difference, 'joining them', 'that layer alone')}.",
    )


def measures(run: Run, results: Results) -> pd.DataFrame:
    """Return each model's mean of every measure, and the observed over the expected risk at the horizon."""
    observed, rows = 1 - float(survival_at(*run.cohort.outcome(), run.horizon)), {}
    for name, result in ({CLINICAL: stages.clinical_folds(run)} | results).items():
        means = result.scores[list(MEASURES)].mean().rename(MEASURES)
        rows[name] = {**means, "observed / expected": observed / result.predictions["probability"].mean()}
    return pd.DataFrame(rows).T.rename_axis("model").reset_index()


def by_measure(run: Run) -> pd.DataFrame:
    """Compare every model with the clinical one by every measure; the rivals are adjusted within a measure."""
    results, clinical = by_model(run), stages.clinical_folds(run)
    pairs = {name: (result, clinical) for name, result in results.items()}
    parts = [judge(pairs, _PRIMARY, key).assign(measure=name) for key, name in MEASURES.items()]
    return pd.concat(parts, ignore_index=True)[["measure", *parts[0].columns[:-1]]]


def measure_finding(run: Run, table: pd.DataFrame) -> Prose:
    """Name the model in front by each measure, and give SALMON's gain in the Brier score."""
    scored = table.set_index("model")[list(MEASURES.values())].dropna(axis=1, how="all")
    leaders = (scored * [-1 if name == MEASURES["brier"] else 1 for name in scored]).idxmax()
    led = "; ".join(f"{name} by {listing(part.index)}" for name, part in leaders.groupby(leaders, sort=False))
    brier, baseline = (
        compare(stages.salmon_folds(run), stages.clinical_folds(run), "brier"),
        training.baseline_name(run),
    )
    return sentences(
        f"The best means, up to {run.horizon:g} months where a horizon applies, "
        f"are those of {led}. Against {baseline}, "
        f"SALMON's gain in the Brier score is "
        f"{interval(*brier[:3], digits=4)}: {training.verdict(brier, 'it', baseline)}.",
        batches.warning(run),
    )


def closest_rival(run: Run) -> Results:
    """Return the results of SALMON, the clinical model and the rival with the highest concordance."""
    results = by_model(run)
    best = sorted(
        results.keys() - {SALMON}, key=lambda name: (-results[name].scores["concordance"].mean(), name)
    )[:1]
    return {SALMON: results[SALMON], CLINICAL: stages.clinical_folds(run)} | {
        name: results[name] for name in best
    }


def answer(run: Run) -> tuple[str, str]:
    """Set SALMON beside the clinical model and its strongest rival."""
    table, baseline = against_salmon(run), training.baseline_name(run)
    primary = compare(stages.salmon_folds(run), stages.clinical_folds(run))
    headline = (
        f"With all inputs, SALMON differs from {baseline} by {interval(*primary[:3])} in concordance, so "
        f"{training.clinic_verdict(run, stages.salmon_folds(run), 'it')}."
    )
    strongest = "".join(
        f"Its strongest rival is {row.model}, at {row.score:.3f} against SALMON's {row.score - row.mean:.3f}."
        for row in table.nlargest(1, "score").itertuples()
    )
    return headline, sentences(
        layer_finding(run), strongest, verdicts(table, "rival", SALMON), left_out(run.parameters.rivals)
    )
