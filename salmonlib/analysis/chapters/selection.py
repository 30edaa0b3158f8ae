"""The tables and findings of the selection chapter."""

from collections.abc import Sequence
from functools import partial
from itertools import permutations

import numpy as np
import pandas as pd

from salmonlib.analysis import class_stages as stages
from salmonlib.analysis.prose import Prose, count, escape, listing, sentences
from salmonlib.analysis.run import Run, stage
from salmonlib.analysis.stages import SPLITS, splits
from salmonlib.core.parallel import parallel_map
from salmonlib.data.cohort import Cohort
from salmonlib.features.selection.late_integration import LateIntegration, LayerSelection
from salmonlib.features.selection.nca import NCASelector

#: A feature counts as stable when at least this share of the folds selects it.
STABLE = 0.8


def whole(run: Run) -> LateIntegration:
    """Return the selection that was fitted on all the patients."""
    return stages.whole_training(run).design.selection


def by_fold(run: Run) -> list[LateIntegration]:
    """Return the selection of each outer training fold."""
    return [training.design.selection for training in stages.fold_trainings(run)]


@stage(*SPLITS, *stages.SELECTION)
def shuffled(run: Run) -> list[LateIntegration]:
    """Return the selections of the first repeat's folds, after one shuffle of the known labels."""
    labels = stages.labels(run)
    known, y = labels["weight"].to_numpy() > 0, np.full(len(labels), np.nan)
    y[known] = np.random.default_rng(run.parameters.seed).permutation(labels["label"][known])
    trains = [train for train, _ in splits(run)[: run.parameters.folds]]
    return parallel_map(partial(_select, run.cohort, y, stages.selecting(run).selector()), trains)


def _select(cohort: Cohort, y: np.ndarray, selector: LateIntegration, rows: np.ndarray) -> LateIntegration:
    tables = {name: table.iloc[rows] for name, table in cohort.layers.items()}
    return LateIntegration(**selector.get_params()).fit(tables, y[rows])


def describe_labels(run: Run) -> Prose:
    """Say how many patients have which label."""
    labels, endpoint = stages.labels(run), run.cohort.endpoint
    known = labels["weight"] > 0
    return Prose(
        f"The horizon is {run.horizon:g} months. By then there were "
        f"{count(labels['label'].sum(), escape(endpoint.event), escape(endpoint.events))}, and "
        f"{count((known & ~labels['label']).sum(), 'patient')} had been followed beyond it without one. "
        f"That leaves {(~known).sum():,} of the {len(labels):,} patients with no label."
    )


def funnel(selection: LateIntegration) -> pd.DataFrame:
    """Return, by layer, how many features passed each step, and how many patients and gaps there were."""
    table = pd.DataFrame.from_dict({name: layer.counts for name, layer in selection.layers_.items()}, "index")
    names = {"measured": "well measured", "samples": "patients", "imputed": "values imputed"}
    return table.rename(columns=names).rename_axis("layer")


def read_funnel(table: pd.DataFrame, patients: int) -> Prose:
    """Read the table of `funnel`."""
    capped, short = (
        table.index[rows]
        for rows in (table["candidates"] < table["well measured"], table["patients"] < patients)
    )
    dropped, imputed = (table["features"] - table["well measured"]).sum(), table["values imputed"].sum()
    return sentences(
        f"The filter dropped {count(dropped, 'feature')} for missing values, and {count(imputed, 'value')} of the "
        "candidates had to be imputed."
        if dropped or imputed
        else "No feature was dropped for missing values, and no candidate's value had to be imputed.",
        f"Some patients lack {listing(short)}, or too much of it, and play no part in that layer's selection."
        if len(short)
        else "",
        f"In {listing(capped)}, only the most variable features were candidates: NCA never saw the others."
        if len(capped)
        else "Every well-measured feature was a candidate.",
    )


def tuning(selection: LateIntegration) -> pd.DataFrame:
    """Return each layer's penalty, its inner held-out ``skill``, and the number of weights above zero."""
    rows = [
        (name, layer.alpha, layer.skill, (layer.weights > 0).sum())
        for name, layer in selection.layers_.items()
    ]
    return pd.DataFrame(rows, columns=["layer", "alpha", "skill", "weights above zero"])


def read_weights(selection: LateIntegration) -> Prose:
    """Name each layer's heaviest feature, and say where the neighbours had no skill."""
    table = tuning(selection).set_index("layer")
    alive = table["weights above zero"]
    heaviest = [
        f"{escape(selection.layers_[name].features[0])} in {escape(name)}" for name in table.index[alive > 0]
    ]
    padded = [name for name, layer in selection.layers_.items() if alive[name] < len(layer.features)]
    unskilled = table.index[table["skill"] <= 0]
    return sentences(
        f"The heaviest weight goes to {'; '.join(heaviest)}."
        if heaviest
        else "The penalty removed every weight.",
        f"In {listing(padded)}, fewer weights survive than features are asked for, so the list is filled with those "
        "that came nearest to surviving."
        if padded
        else "",
        f"For {listing(unskilled)} the skill is not above zero: on held-out patients these neighbours predict no "
        "better than neighbours picked at random, so treat those lists as unconfirmed."
        if len(unskilled)
        else "",
    )


def _kept_whole(layer: LayerSelection) -> bool:
    return len(layer.features) == len(layer.weights)


def choices(layer: LayerSelection) -> list[str]:
    """Return the features that NCA really chose: not those of weight zero, and none of a layer that is kept whole."""
    if _kept_whole(layer):
        return []
    return [feature for feature in layer.features if layer.weights[feature] > 0]


def frequencies(selections: Sequence[LateIntegration]) -> pd.DataFrame:
    """Return the ``share`` of the folds that chose each ``feature`` of each ``layer``, the highest first."""
    rows = [
        (name, feature)
        for each in selections
        for name, layer in each.layers_.items()
        for feature in choices(layer)
    ]
    shares = pd.DataFrame(rows, columns=["layer", "feature"]).value_counts(sort=False) / len(selections)
    table = shares.reset_index(name="share").sort_values("share", ascending=False, kind="stable")
    return pd.concat([table[table["layer"] == name] for name in selections[0].layers_], ignore_index=True)


def overlap(selections: Sequence[LateIntegration], folds: int) -> pd.Series:
    """Return, by layer, the share of a fold's `choices` that another fold of its repeat makes too; NaN if none."""
    shares = {}
    for name in selections[0].layers_:
        chosen = [set(choices(each.layers_[name])) for each in selections]
        pairs = [
            pair
            for start in range(0, len(chosen), folds)
            for pair in permutations(chosen[start : start + folds], 2)
        ]
        made = sum(len(a) for a, _ in pairs)
        shares[name] = sum(len(a & b) for a, b in pairs) / made if made else np.nan
    return pd.Series(shares, dtype=float)


def stability(run: Run) -> pd.DataFrame:
    """Return the `overlap` of each layer with any choice, beside that of shuffled labels and of random lists."""
    folds, selections = run.parameters.folds, by_fold(run)
    true = overlap(selections, folds).dropna()
    random = {}
    for name in true.index:
        layers = [each.layers_[name] for each in selections]
        random[name] = sum(len(choices(layer)) for layer in layers) / sum(
            len(layer.weights) for layer in layers
        )
    # Where shuffled labels lead to no choice, they agree on none.
    columns = {
        "true labels": true,
        "shuffled labels": overlap(shuffled(run), folds).fillna(0),
        "random lists": random,
    }
    return pd.DataFrame(columns, true.index, dtype=float).rename_axis("layer")


def read_frequencies(table: pd.DataFrame) -> Prose:
    """Read the table of `frequencies`."""
    if table.empty:
        return Prose("No fold chose any feature.")
    return Prose(
        f"In all, {count(len(table), 'feature was', 'features were')} chosen at least once, "
        f"{(table['share'] >= STABLE).sum():,} of them in at least {STABLE:.0%} of the folds and "
        f"{(table['share'] == 1).sum():,} in every fold."
    )


def read_choiceless(run: Run) -> Prose:
    """Name the layers that count for nothing in the agreement, and say why."""
    selections, counted = by_fold(run), stability(run).index
    others = [name for name in run.cohort.layers if name not in counted]
    kept = [name for name in others if all(_kept_whole(each.layers_[name]) for each in selections)]
    empty = [name for name in others if name not in kept]
    return sentences(
        f"Every candidate of {listing(kept)} is kept, which is no choice and is not counted." if kept else "",
        f"In {listing(empty)}, no fold gives a weight to any feature." if empty else "",
    )


def read_stability(table: pd.DataFrame) -> Prose:
    """Read the table of `stability`."""
    if table.empty:
        return Prose("With no choices, there is no agreement to measure.")
    true, false, random = table.mean()
    return Prose(
        f"Averaged over these layers, two folds have {true:.0%} of their choices in common. With shuffled labels they "
        f"have {false:.0%}, and two random lists would have {random:.0%}. The control is a single shuffle, so a "
        "gap of a few points means nothing."
    )


def read_integration(matrix: pd.DataFrame) -> Prose:
    """Read the correlations between the selected features, whose columns are (layer, feature)."""
    layers, size = matrix.columns.get_level_values("layer").to_numpy(), matrix.abs().to_numpy()
    same, pairs = layers[:, None] == layers, np.triu(np.isfinite(size), 1)
    typical = [
        f"{np.median(size[chosen]):.2f} {where}"
        for where, chosen in (("within a layer", pairs & same), ("between layers", pairs & ~same))
        if chosen.any()
    ]
    return sentences(
        f"The integrated table has {count(len(matrix), 'column')}.",
        f"The median size of a correlation is {' and '.join(typical)}." if typical else "",
    )


def answer(run: Run) -> tuple[str, str]:
    """Return the chapter's headline and its detail."""
    counts, table = funnel(whole(run)).sum(), stability(run)
    chosen = sum(len(choices(layer)) for layer in whole(run).layers_.values())
    kept = f"NCA keeps {counts['selected']:,} of {count(counts['features'], 'feature')}"
    if table.empty:
        return (
            f"{kept}, but no training fold makes a real choice, so there is no agreement to measure.",
            read_choiceless(run),
        )
    true, false, _ = table.mean()
    return (
        f"{kept}, {chosen:,} of them by a real choice, and two training folds agree on {true:.0%} of such choices, "
        f"against {false:.0%} when the labels are shuffled.",
        sentences(read_frequencies(frequencies(by_fold(run))), read_choiceless(run)),
    )


def read_toy(selector: NCASelector) -> Prose:
    """Read the weights of the made-up example, whose class depends on features 0 and 1."""
    weights = selector.weights_
    return Prose(
        f"The two deciding features get weights of {weights[0]:.1f} and {weights[1]:.1f}. Of the other "
        f"{len(weights) - 2}, {(weights[2:] == 0).sum()} get zero, and the largest gets {weights[2:].max():.1f}."
    )
