"""The findings of `selection`: what NCA picks, and how stably."""

import numpy as np
import pandas as pd

from salmonlib.analysis.prose import Prose, count, escape, listing, sentences
from salmonlib.evaluation.result import CrossValidation
from salmonlib.features.selection.late_integration import LateIntegration
from salmonlib.features.selection.nca import NCASelector
from salmonlib.interpret.stability import Stability

#: A feature counts as stable when at least this share of the folds selects it.
STABLE = 0.8


def answer(selection: LateIntegration, result: CrossValidation, stability: Stability) -> tuple[str, str]:
    """Return the chapter's headline and its detail."""
    counts = selection.counts().sum()
    kept = f"NCA keeps {counts['selected']:,} of {count(counts['features'], 'feature')}"
    uncounted = _uncounted_layers(result, stability)
    if stability.overlap.empty:
        return (
            f"{kept}, but no training fold makes a real choice, so there is no agreement to measure.",
            uncounted,
        )
    chosen = sum(len(layer.choices()) for layer in selection.layers_.values())
    true, shuffled, _ = stability.overlap.mean()
    return (
        f"{kept}, {chosen:,} of them by a real choice, and two training folds agree on {true:.0%} of such choices, "
        f"against {shuffled:.0%} when the labels are shuffled.",
        sentences(frequency_finding(stability.frequencies), uncounted),
    )


def _uncounted_layers(result: CrossValidation, stability: Stability) -> Prose:
    """Name the layers that count for nothing in the agreement, and say why."""
    counts = pd.concat(model.design_.selection.counts() for model in result.models)
    totals = counts.groupby("layer", sort=False).sum().drop(stability.overlap.index)
    whole = totals["selected"] == totals["candidates"]
    parts = []
    if whole.any():
        parts.append(
            f"Every candidate of {listing(totals.index[whole])} is kept, which is no choice and is not counted."
        )
    if not whole.all():
        parts.append(f"In {listing(totals.index[~whole])}, no fold gives a weight to any feature.")
    return sentences(*parts)


def filter_finding(selection: LateIntegration, patients: int) -> Prose:
    """Say what the steps before NCA left out."""
    table = selection.counts()
    dropped, imputed = (table["features"] - table["well measured"]).sum(), table["values imputed"].sum()
    if dropped or imputed:
        finding = (
            f"The filter dropped {count(dropped, 'feature')} for missing values, and {count(imputed, 'value')} of "
            "the candidates had to be imputed."
        )
    else:
        finding = "No feature was dropped for missing values, and no candidate's value had to be imputed."
    if len(short := table.index[table["samples"] < patients]):
        finding += (
            f" Some patients lack {listing(short)}, or too much of it, and play no part in that layer's "
            "selection."
        )
    if len(capped := table.index[table["candidates"] < table["well measured"]]):
        finding += f" In {listing(capped)}, only the most variable features were candidates: NCA never saw the others."
    else:
        finding += " Every well-measured feature was a candidate."
    return Prose(finding)


def pair_finding(selector: NCASelector) -> Prose:
    """Give the weights of the made-up example, whose class depends on features 0 and 1."""
    weights = selector.weights_
    return Prose(
        f"The two deciding features get weights of {weights[0]:.1f} and {weights[1]:.1f}. Of the other "
        f"{len(weights) - 2}, {(weights[2:] == 0).sum()} get zero, and the largest gets {weights[2:].max():.1f}."
    )


def weight_finding(selection: LateIntegration) -> Prose:
    """Name each layer's heaviest feature, and say where the neighbours had no skill."""
    table, layers = selection.tuning(), selection.layers_
    alive = table["weights above zero"]
    heaviest = [f"{escape(layers[name].features[0])} in {escape(name)}" for name in table.index[alive > 0]]
    finding = (
        f"The heaviest weight goes to {'; '.join(heaviest)}."
        if heaviest
        else "The penalty removed every weight."
    )
    if padded := [name for name in layers if alive[name] < len(layers[name].features)]:
        finding += (
            f" In {listing(padded)}, fewer weights survive than features are asked for, so the list is filled with "
            "those that came nearest to surviving."
        )
    if len(unskilled := table.index[table["skill"] <= 0]):
        finding += (
            f" For {listing(unskilled)} the skill is not above zero: on held-out patients these neighbours predict "
            "no better than neighbours picked at random, so treat those lists as unconfirmed."
        )
    return Prose(finding)


def frequency_finding(frequencies: pd.DataFrame) -> Prose:
    """Count the features that some, most and all of the folds chose."""
    if frequencies.empty:
        return Prose("No fold chose any feature.")
    shares = frequencies["share"]
    return Prose(
        f"In all, {count(len(shares), 'feature was', 'features were')} chosen at least once, "
        f"{(shares >= STABLE).sum():,} of them in at least {STABLE:.0%} of the folds and "
        f"{(shares == 1).sum():,} in every fold."
    )


def overlap_finding(overlap: pd.DataFrame) -> Prose:
    """Set the folds' agreement beside its two controls."""
    if overlap.empty:
        return Prose("With no choices, there is no agreement to measure.")
    true, shuffled, random = overlap.mean()
    return Prose(
        f"Averaged over these layers, two folds have {true:.0%} of their choices in common. With shuffled labels they "
        f"have {shuffled:.0%}, and two random lists would have {random:.0%}. The control is a single shuffle, so a "
        "gap of a few points means nothing."
    )


def integration_finding(integrated: pd.DataFrame) -> Prose:
    """Compare the correlations within and between layers, in a table whose columns are (layer, feature)."""
    layers, size = integrated.columns.get_level_values("layer").to_numpy(), integrated.corr().abs().to_numpy()
    same, pairs = layers[:, None] == layers, np.triu(np.isfinite(size), 1)
    typical = [
        f"{np.median(size[chosen]):.2f} {where}"
        for where, chosen in (("within a layer", pairs & same), ("between layers", pairs & ~same))
        if chosen.any()
    ]
    return sentences(
        f"The integrated table has {count(len(layers), 'column')}.",
        f"The median size of a correlation is {' and '.join(typical)}." if typical else "",
    )
