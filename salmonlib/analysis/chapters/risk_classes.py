"""The findings of `risk-classes`: how well the classifier sorts held-out patients."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from salmonlib.analysis import availability
from salmonlib.analysis.prose import Prose, count, escape, interval, sentences
from salmonlib.analysis.verdicts import baseline_name, batch_clause, table_finding, verdict, with_batch_states
from salmonlib.evaluation.classes import RiskClasses
from salmonlib.evaluation.comparison import compare
from salmonlib.evaluation.within import having
from salmonlib.models.risk.classifier import PENALTIES, RiskClassifier
from salmonlib.stats.classification import MEASURES, auc

Results = Mapping[str, RiskClasses]


def answer(network: RiskClasses, clinical: RiskClasses) -> tuple[str, str]:
    """Return the chapter's headline and its detail."""
    ours, endpoint = network.scores.mean(), network.cohort.endpoint
    gain, baseline = compare(network, clinical, "auc"), baseline_name(clinical)
    return (
        f"For {escape(endpoint.event)} within {network.horizon:g} months, the classifier has a held-out AUC of "
        f"{ours['auc']:.3f}, against {clinical.scores['auc'].mean():.3f} for {baseline}: "
        f"{verdict(gain, 'it', baseline)}{batch_clause(network, clinical, gain)}.",
        f"The gain is {interval(*gain[:3])}. In the mean of the folds, the high-risk class catches "
        f"{ours['sensitivity']:.0%} of the {escape(endpoint.events)}, and {ours['false_positive_rate']:.0%} of the "
        "other patients.",
    )


def weight_finding(labels: pd.DataFrame) -> Prose:
    """Set the weighted share of events beside the two shares that ignore censoring."""
    known = labels[labels["weight"] > 0]
    return Prose(
        f"Calling the unlabelled patients event-free would put the risk at {labels['label'].mean():.1%}, and dropping "
        f"them would put it at {known['label'].mean():.1%}. The weights, which run from {known['weight'].min():.1f} to "
        f"{known['weight'].max():.1f}, put it at {np.average(known['label'], weights=known['weight']):.1%}."
    )


def loss_finding(tuned: RiskClassifier, unpenalised: RiskClassifier) -> Prose:
    """Say where training ended, with and without the penalty."""
    free = unpenalised.network_.losses_
    return Prose(
        f"The network has {len(tuned.network_.weights_):,} weights. With no penalty its training loss goes from "
        f"{free[0]:.3f} to {free[-1]:.3f}; with a penalty of {tuned.network_.penalty:.3g}, the objective ends at "
        f"{tuned.network_.losses_[-1]:.3f}."
    )


def search_finding(*models: RiskClassifier) -> Prose:
    """Say what each model's search chose."""
    parts = []
    for model in models:
        if model.trials_ is None:
            continue
        network, loss = model.network_, f"with an inner loss of {model.trials_['loss'].min():.4f}."
        if model.search == "bayesian":
            parts.append(
                f"The Bayesian search chose {network.penalty:.3g} and {network.hidden[0]} units a layer, {loss}"
            )
        else:
            parts.append(f"The grid chose a penalty of {network.penalty:g}, {loss}")
            if network.penalty == max(PENALTIES):
                parts.append("That is its strongest penalty, which all but silences the network.")
    if not parts and any(model.penalty is None for model in models):
        parts.append(
            "There are too few labelled patients of one class to tune on, so the strongest penalty is used."
        )
    return sentences(*parts)


def gain_finding(gains: pd.DataFrame, results: Results, baselines: RiskClasses | Results) -> Prose:
    """Give the verdicts in `compare`'s table of these results and baselines."""
    table = with_batch_states(gains, results, baselines)
    table = table.assign(model=table["model"].str.replace(": ", " ", n=1))
    clinical = baselines["network"] if isinstance(baselines, Mapping) else baselines
    finding = table_finding(table, "model", baseline_name(clinical))
    if (table["verdict"] == "inconclusive").all():
        return finding
    return sentences(
        finding, "The network's own comparison was fixed in advance; the others follow Holm's adjustment."
    )


def confusion_finding(network: RiskClasses) -> Prose:
    """Put the network's confusion counts into words."""
    tn, fp, fn, tp = network.confusion()
    total = tn + fp + fn + tp
    finding = f"Pooled over the folds, the network calls {(tp + fp) / total:.0%} of the patients high risk."
    if tp + fp and fn + tn:
        finding += (
            f" Of them {tp / (tp + fp):.0%} have the event within the horizon, against {fn / (fn + tn):.0%} of "
            "the others."
        )
    return Prose(
        f"{finding} Its accuracy is {(tp + tn) / total:.0%}; calling everybody low risk would score "
        f"{(tn + fp) / total:.0%}. The rates in the chapter's answer and tables are means of the folds' own rates, "
        "and so differ a little from these."
    )


def smote_finding(network: RiskClasses, smote: RiskClasses) -> Prose:
    """Say what SMOTE did to the ranking and to the probabilities."""
    plain, balanced, change = network.scores.mean(), smote.scores.mean(), compare(smote, network, "auc")
    return Prose(
        f"Averaged over the folds, the observed risk is {plain['observed']:.0%}. The network predicts "
        f"{plain['predicted']:.0%}, and with SMOTE {balanced['predicted']:.0%}; their Brier scores are "
        f"{plain['brier']:.3f} and {balanced['brier']:.3f}. SMOTE changes the AUC by {interval(*change[:3])}: "
        f"{change.verdict}."
    )


def layer_finding(network: RiskClasses, retrained: Results) -> Prose:
    """Rank the networks of one layer, on the patients who share the layers."""
    cohort = network.cohort
    if not retrained:
        return Prose("The classifier has no second layer, so there are no layers to compare.")
    layers = [name for name in availability.comparable(cohort) if f"only: {name}" in retrained]
    patients = having(cohort, layers)
    if len(layers) < 2 or not network.can_score(patients):
        return Prose("Too few labelled patients share the layers to rank them.")
    scores = {name: retrained[f"only: {name}"].among(patients).scores["auc"].mean() for name in layers}
    ranked = pd.Series(scores).sort_values(kind="stable")
    return sentences(
        f"With one layer beside the covariates, the AUC runs from {ranked.iloc[0]:.3f} ({escape(ranked.index[0])}) "
        f"to {ranked.iloc[-1]:.3f} ({escape(ranked.index[-1])}).",
        availability.comparable_finding(cohort),
    )


def lacking_finding(table: pd.DataFrame, network: RiskClasses, clinical: RiskClasses) -> Prose:
    """Give the range of the AUCs with layers withheld, and score the patients who really lack a layer."""
    complete = network.cohort.coverage()[network.models[0].layers_].all(axis=1)
    parts = []
    if len(withheld := table["auc"].drop(["every layer", "clinical"])):
        parts.append(
            f"With every layer the AUC is {table.loc['every layer', 'auc']:.3f}; with layers hidden the lowest is "
            f"{withheld.min():.3f}."
        )
    if complete.all():
        return sentences(*parts, "Every patient of this cohort has every layer.")
    if network.can_score(complete):
        parts.append(f"The table is of the {complete.sum():,} patients who have every layer.")
    missing = f"In this cohort a layer is really missing for {count((~complete).sum(), 'patient')}"
    if not network.can_score(~complete):
        return sentences(*parts, f"{missing}, with too few labels of one class to score them apart.")
    pooled = (result.among(~complete).predictions for result in (network, clinical))
    ours, theirs = (auc(each["label"], each["probability"], each["weight"]) for each in pooled)
    return sentences(
        *parts,
        f"{missing}; among them, pooled over the folds, the network's AUC is {ours:.2f}, against {theirs:.2f} for "
        f"{baseline_name(clinical)}.",
    )


def score_table(results: Results, by_layer: Results) -> pd.DataFrame:
    """Stack every fold's measures: the main models, then layer by layer, and the last of ``results`` last."""
    *main, rival = results
    kinds = ("lacking", "only", "without", "given only")
    layered = [f"{kind}: {layer}" for layer in results[rival].cohort.layers for kind in kinds]
    everything = {**results, **by_layer}
    scores = {name: everything[name].scores for name in (*main, *layered, rival) if name in everything}
    table = pd.concat(scores, names=["model"]).reset_index("model")
    return table[["model", "split", *MEASURES, "brier", "predicted", "observed"]]


def prediction_table(network: RiskClasses) -> pd.DataFrame:
    """Return the network's held-out probabilities, with what they were scored against."""
    columns = ["model", "split", "patient", "probability", "cut", "label", "weight"]
    return network.predictions.assign(model="network")[columns].reset_index(drop=True)
