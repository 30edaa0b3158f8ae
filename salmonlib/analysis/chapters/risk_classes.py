"""The tables and findings of the risk-classes chapter."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from salmonlib.analysis import availability, batches
from salmonlib.analysis import class_stages as stages
from salmonlib.analysis.class_stages import (
    BAYESIAN,
    GIVEN,
    LACKING,
    NETWORK,
    ONLY,
    SMOTE,
    UNPENALISED,
    WITHOUT,
)
from salmonlib.analysis.prose import Prose, count, escape, interval, listing, sentences
from salmonlib.analysis.run import Run, stage
from salmonlib.analysis.stages import salmon_folds, splits
from salmonlib.analysis.verdicts import judge
from salmonlib.evaluation.classes import CLINICAL, among, by_model, class_scores, mean_roc
from salmonlib.evaluation.comparison import Pair, compare
from salmonlib.evaluation.result import CrossValidation
from salmonlib.models.risk.classifier import PENALTIES, RiskClassifier
from salmonlib.stats.classification import MEASURES, confusion
from salmonlib.stats.measures import calibration

Results = Mapping[str, CrossValidation]

SALMON = "SALMON"
MAIN = (CLINICAL, NETWORK, BAYESIAN, SMOTE, UNPENALISED, SALMON)
_FEWEST_LABELS = 5


def results(run: Run) -> dict[str, CrossValidation]:
    """Return every variant's cross-validation, and that of SALMON's own risk at the horizon, cut likewise."""
    table = stages.predictions(run)
    cuts = table[table["model"] == CLINICAL].drop(columns="probability").assign(model=SALMON)
    rival = cuts.merge(salmon_folds(run).predictions[["split", "patient", "probability"]])
    return by_model(pd.concat([table, rival], ignore_index=True), splits(run))


@stage(*stages.SELECTION, "class_hidden", "class_trials")
def final_models(run: Run) -> dict[str, RiskClassifier]:
    """Return the classifier fitted on all the patients: by grid search, by Bayesian search and unpenalised."""
    variants, training = stages.variants(run), stages.whole_training(run)
    return {name: variants[name].model.learn(training) for name in (NETWORK, BAYESIAN, UNPENALISED)}


def answer(run: Run) -> tuple[str, str]:
    """Return the chapter's headline and its detail."""
    found = results(run)
    network, clinical = (found[name].scores.mean() for name in (NETWORK, CLINICAL))
    gain = compare(found[NETWORK], found[CLINICAL], "auc")
    verdict = "the difference is inconclusive" if gain.verdict == "inconclusive" else f"it is {gain.verdict}"
    verdict += batches.proviso(run, (found[NETWORK], found[CLINICAL]), gain)
    return (
        f"For {escape(run.cohort.endpoint.event)} within {run.horizon:g} months, the classifier has a held-out AUC of "
        f"{network['auc']:.3f}, against the clinical model's {clinical['auc']:.3f}: {verdict}.",
        f"The gain is {interval(*gain[:3])}. The high-risk class catches {network['sensitivity']:.0%} of "
        f"the {escape(run.cohort.endpoint.events)}, and {network['false_positive_rate']:.0%} of the other patients.",
    )


def read_weights(labels: pd.DataFrame) -> Prose:
    """Set the weighted share of events beside the two shares that ignore censoring."""
    known = labels[labels["weight"] > 0]
    return Prose(
        f"Calling the unlabelled patients event-free would put the risk at {labels['label'].mean():.1%}, and dropping "
        f"them would put it at {known['label'].mean():.1%}. The weights, which run from {known['weight'].min():.1f} to "
        f"{known['weight'].max():.1f}, put it at {np.average(known['label'], weights=known['weight']):.1%}."
    )


def losses(models: Mapping[str, RiskClassifier]) -> pd.DataFrame:
    """Return the training ``loss`` by ``step``, with the tuned penalty and with none."""
    curves = {
        "tuned penalty": models[NETWORK].network_.losses_,
        UNPENALISED: models[UNPENALISED].network_.losses_,
    }
    rows = [(name, step, loss) for name, values in curves.items() for step, loss in enumerate(values)]
    return pd.DataFrame(rows, columns=["model", "step", "loss"])


def read_losses(models: Mapping[str, RiskClassifier]) -> Prose:
    """Read the training curves."""
    tuned, free = (models[name].network_ for name in (NETWORK, UNPENALISED))
    return Prose(
        f"The network has {tuned.network_.n_weights:,} weights. With no penalty its training loss goes from "
        f"{free.losses_[0]:.3f} to {free.losses_[-1]:.3f}; with the tuned one, the objective ends at "
        f"{tuned.losses_[-1]:.3f}."
    )


def trials(models: Mapping[str, RiskClassifier]) -> pd.DataFrame:
    """Return what each ``search`` tried. It is empty if there were too few events to tune on."""
    tried = [
        model.trials_.assign(search=model.search) for model in models.values() if model.trials_ is not None
    ]
    return pd.concat(tried, ignore_index=True) if tried else pd.DataFrame()


def read_search(models: Mapping[str, RiskClassifier]) -> Prose:
    """Read the two searches."""
    if trials(models).empty:
        return Prose(
            "There are too few labelled patients of one class to tune on, so the strongest penalty is used."
        )
    grid, bayesian = (models[name].network_ for name in (NETWORK, BAYESIAN))
    lowest = trials(models).groupby("search")["loss"].min()
    return sentences(
        f"The grid chose a penalty of {grid.penalty:g}, with an inner loss of {lowest['grid']:.4f}.",
        f"The Bayesian search chose {bayesian.penalty:.3g} and {bayesian.hidden[0]} units a layer, with "
        f"{lowest['bayesian']:.4f}.",
        "The grid's choice is its strongest penalty, which all but silences the network."
        if grid.penalty == max(PENALTIES)
        else "",
    )


def fold_scores(found: Results) -> pd.DataFrame:
    """Return every measure for each ``model`` and ``split``."""
    return pd.concat({name: each.scores for name, each in found.items()}, names=["model"]).reset_index(
        "model"
    )


def measures(found: Results) -> pd.DataFrame:
    """Return the measures in rows and the main models in columns, as means over the folds."""
    names = MEASURES | {
        "brier": "Brier score",
        "predicted": "Mean predicted risk",
        "observed": "Observed risk",
    }
    table = pd.DataFrame({name: found[name].scores.mean() for name in MAIN})
    return table.loc[list(names)].rename(index=names).rename_axis("measure")


def curves(found: Results) -> pd.DataFrame:
    """Return the mean ROC curves of four models."""
    return mean_roc(pd.concat(found[name].predictions for name in (NETWORK, CLINICAL, UNPENALISED, SALMON)))


def confusions(found: Results) -> pd.DataFrame:
    """Return the weighted confusion counts of the clinical model and the network, for one pass over the cohort."""
    rows = []
    for name in (CLINICAL, NETWORK):
        own = found[name].predictions
        cells = confusion(own["label"], own["probability"] > own["cut"], own["weight"])
        rows.append((name, *(cells * own["patient"].nunique() / len(own)).flat))
    return pd.DataFrame(rows, columns=["model", "tn", "fp", "fn", "tp"])


def read_confusions(table: pd.DataFrame) -> Prose:
    """Read the network's confusion counts."""
    tn, fp, fn, tp = table.set_index("model").loc[NETWORK]
    total = tn + fp + fn + tp
    return sentences(
        f"The network calls {(tp + fp) / total:.0%} of the patients high risk.",
        f"Of them {tp / (tp + fp):.0%} have the event within the horizon, against {fn / (fn + tn):.0%} of the others."
        if tp + fp and fn + tn
        else "",
        f"Its accuracy is {(tp + tn) / total:.0%}; calling everybody low risk would score {(tn + fp) / total:.0%}.",
    )


def _judged(run: Run, pairs: Mapping[str, Pair]) -> pd.DataFrame:
    return batches.with_states(run, judge(pairs, [NETWORK], "auc"), pairs)


def gains(run: Run, found: Results) -> pd.DataFrame:
    """Compare the main models' AUCs with the clinical model's. The network's is the primary comparison."""
    return _judged(run, {name: (found[name], found[CLINICAL]) for name in MAIN[1:]})


def read_gains(table: pd.DataFrame) -> Prose:
    """Give the verdicts of `gains`."""
    if (table["verdict"] == "inconclusive").all():
        return Prose("Every one of these differences from the clinical model is inconclusive.")
    table = table.assign(model=table["model"].str.replace(": ", " ", n=1))
    verdicts = [f"{verdict} for {listing(own['model'])}" for verdict, own in table.groupby("verdict")]
    return sentences(
        f"Against the clinical model, the result is {'; '.join(verdicts)}.",
        batches.read_states(table),
        "The network's own comparison was fixed in advance; the others follow Holm's adjustment.",
    )


def layer_gains(run: Run, found: Results) -> pd.DataFrame:
    """Return `gains` for the networks retrained on one layer or without one, on the patients who have that layer.

    A network that was retrained without a layer is scored on those who have all the others.
    """
    cohort, pairs = run.cohort, {NETWORK: (found[NETWORK], found[CLINICAL])}
    used = {ONLY + name: [name] for name in cohort.layers}
    used |= {WITHOUT + name: [other for other in cohort.layers if other != name] for name in cohort.layers}
    for name, layers in used.items():
        patients = availability.having(cohort, layers)
        if name in found and _can_score(run, patients):
            pairs[name] = among(found[name], patients), among(found[CLINICAL], patients)
    return _judged(run, pairs)


def _can_score(run: Run, patients: pd.Index) -> bool:
    """Say whether these patients are everybody, or have enough labels of each class to be scored apart."""
    labels = stages.labels(run).loc[patients].query("weight > 0")["label"]
    return len(patients) == len(run.cohort) or min(labels.sum(), (~labels).sum()) >= _FEWEST_LABELS


def calibrations(run: Run, found: Results) -> pd.DataFrame:
    """Return the calibration of three models, from each patient's mean held-out probability."""
    tables = {}
    for name in (NETWORK, SMOTE, CLINICAL):
        probability = found[name].predictions.groupby("patient")["probability"].mean()[run.cohort.patients]
        tables[name] = calibration(*run.cohort.outcome(), probability, run.horizon, 4)
    return pd.concat(tables, names=["model"]).reset_index("model")


def read_smote(found: Results) -> Prose:
    """Say what SMOTE did to the ranking and to the probabilities."""
    plain, smote = (found[name].scores.mean() for name in (NETWORK, SMOTE))
    change = compare(found[SMOTE], found[NETWORK], "auc")
    return Prose(
        f"Averaged over the folds, the observed risk is {plain['observed']:.0%}. "
        f"The network predicts {plain['predicted']:.0%}, "
        f"and with SMOTE {smote['predicted']:.0%}; their Brier scores are {plain['brier']:.3f} and "
        f"{smote['brier']:.3f}. SMOTE changes the AUC by {interval(*change[:3])}: {change.verdict}."
    )


def _complete(run: Run) -> pd.Index:
    """Return the patients who have every layer, or everybody if those are too few to score."""
    patients = availability.having(run.cohort, run.cohort.layers)
    return patients if _can_score(run, patients) else run.cohort.patients


def denied(run: Run, found: Results) -> pd.DataFrame:
    """Return the trained network's measures when layers are hidden from it: the paper's Table 2."""
    names = [
        NETWORK,
        *(name for prefix in (LACKING, GIVEN) for name in found if name.startswith(prefix)),
        CLINICAL,
    ]
    table = pd.DataFrame({name: among(found[name], _complete(run)).scores.mean() for name in names}).T
    shown = table[["sensitivity", "specificity", "accuracy", "auc"]].rename(columns=MEASURES)
    return shown.rename(index={NETWORK: "every layer"}).rename_axis("inputs")


def read_denied(run: Run, found: Results) -> Prose:
    """Read that table, and score the patients who really lack a layer."""
    table = denied(run, found)
    hidden = table["AUC"].iloc[1:-1]
    incomplete = np.any([layer.isna().all(axis=1) for layer in run.cohort.layers.values()], axis=0)
    both = pd.concat(found[name].predictions for name in (NETWORK, CLINICAL))
    scores = class_scores(both[both["patient"].isin(run.cohort.patients[incomplete])], "model")
    real = "Every patient of this cohort has every layer."
    if incomplete.any():
        real = f"In this cohort a layer is really missing for {count(incomplete.sum(), 'patient')}"
        real += (
            f"; among them, pooled over the folds, the network's AUC is {scores.loc[NETWORK, 'auc']:.2f} and the "
            f"clinical model's {scores.loc[CLINICAL, 'auc']:.2f}."
            if _can_score(run, run.cohort.patients[incomplete])
            else ", with too few labels of one class to score them apart."
        )
    return sentences(
        f"With every layer the AUC is {table['AUC'].iloc[0]:.3f}; with layers hidden the lowest is {hidden.min():.3f}."
        if len(hidden)
        else "",
        f"The table is of the {len(_complete(run)):,} patients who have every layer."
        if len(_complete(run)) < len(run.cohort)
        else "",
        real,
    )


def read_layers(run: Run, found: Results) -> Prose:
    """Rank the layers on the patients whom they share, and read the table of `layer_gains`."""
    cohort = run.cohort
    if len(cohort.layers) < 2:
        return Prose("This study has no second layer, so there are no layers to compare.")
    layers = availability.comparable(cohort)
    patients = availability.having(cohort, layers)
    ranking = "Too few labelled patients share the layers to rank them."
    if len(layers) > 1 and _can_score(run, patients):
        auc = pd.Series({name: among(found[ONLY + name], patients).scores["auc"].mean() for name in layers})
        auc = auc.sort_values(kind="stable")
        ranking = sentences(
            f"With one layer beside the covariates, the AUC runs from {auc.iloc[0]:.3f} ({escape(auc.index[0])}) to "
            f"{auc.iloc[-1]:.3f} ({escape(auc.index[-1])}).",
            availability.read_comparable(cohort),
        )
    return sentences(ranking, read_gains(layer_gains(run, found)))
