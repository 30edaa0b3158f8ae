"""The drug network of Malik et al., on the authors' own matrix: the second half of their chapter."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold

from salmonlib.analysis.drug_stages import MEAN, NETWORK
from salmonlib.analysis.prose import Prose, interval, signed
from salmonlib.analysis.run import Run, stage
from salmonlib.data.datasets.malik import Session, drug_session
from salmonlib.evaluation import drug_scores
from salmonlib.evaluation.malik import DRUG_FOLDS, drug_outputs
from salmonlib.models.solvers.regressor import NetworkRegressor
from salmonlib.stats.thresholds import thresholds

Predictions = Mapping[str, pd.DataFrame]

SAVED, FITTED, SHUFFLED = "saved outputs", "network, fitted to all", "network, fitted to all, lines shuffled"
PUBLISHED = {"mse": 1.154, "pooled_r": 0.92}
#: The squared correlations that the paper quotes for its Figure 2.
PUBLISHED_R2 = {"Dabrafenib": 0.71, "Gemcitabine": 0.59, "AS605240": 0.75}
#: The penalty of the two networks that are scored on their own training lines.
WEAK = 0.1


@stage("seed", "drug_trials", cohort=False)
def predictions(run: Run) -> dict[str, pd.DataFrame]:
    """Return ln IC50 (lines, drugs) by protocol. Only the network's and the drug's mean are held out."""
    session, seed = drug_session(), run.parameters.seed
    x, y = session.inputs.to_numpy(), session.targets.to_numpy()
    results = {SAVED: session.outputs.to_numpy()}
    for name, inputs in {FITTED: x, SHUFFLED: np.random.default_rng(seed).permutation(x)}.items():
        results[name] = NetworkRegressor(penalty=WEAK, seed=seed).fit(inputs, y).predict(inputs)
    splits = KFold(DRUG_FOLDS, shuffle=True, random_state=seed).split(x)
    network = NetworkRegressor(trials=run.parameters.drug_trials, seed=seed)
    results[MEAN], results[NETWORK] = drug_outputs(x, y, splits, network)
    return {
        name: pd.DataFrame(values, session.targets.index, session.targets.columns)
        for name, values in results.items()
    }


def scores(session: Session, predicted: Predictions) -> pd.DataFrame:
    """Return ``mse``, ``median_r`` within drugs and ``pooled_r`` by protocol."""
    rows = {name: drug_scores.overall(session.targets, table) for name, table in predicted.items()}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("protocol")


def pairs(session: Session) -> pd.DataFrame:
    """Return the ``observed`` and the saved ``predicted`` value of every line and drug."""
    return pd.DataFrame({"observed": session.targets.stack(), "predicted": session.outputs.stack()})


def read_saved(session: Session) -> Prose:
    """Set the saved outputs beside the paper, and split their error by the part that the lines played."""
    overall = drug_scores.overall(session.targets, session.outputs)
    errors = ((session.targets - session.outputs) ** 2).mean(axis=1).groupby(session.role.to_numpy())
    parts = ", ".join(
        f"{errors.mean()[part]:.2f} on the {errors.size()[part]} {part} lines"
        for part in ("training", "validation", "test")
    )
    return Prose(
        f"Over all {len(session.targets)} lines, the saved outputs have a mean squared error of "
        f"{overall['mse']:.3f} and a pooled r of {overall['pooled_r']:.2f}; the paper gives {PUBLISHED['mse']} and "
        f"{PUBLISHED['pooled_r']}. By the session's record of its last fold, the error is {parts}, and the "
        f"weights that it kept are those of step {session.best_epoch}."
    )


def read_thresholds(table: pd.DataFrame) -> Prose:
    """Set the two kinds of threshold beside the paper's account of them."""
    return Prose(
        f"The waterfall is not linear for {(table['shape'] != 'linear').sum()} of the {len(table)} drugs (43 in "
        f"the paper), and the two thresholds correlate at {table['kmeans'].corr(table['waterfall']):.2f} (0.91 "
        "in the paper, which does not give the width of its smoothing)."
    )


def calls(session: Session, predicted: Predictions, by: str) -> pd.DataFrame:
    """Judge three ``model``'s calls for each ``drug`` or ``line``, at the paper's 2-means cuts over all lines."""
    cuts = 0 * session.targets + thresholds(session.targets)
    tables = {
        name: drug_scores.calls(session.targets, predicted[name], cuts, by) for name in (MEAN, NETWORK, SAVED)
    }
    return pd.concat(tables, names=["model"]).reset_index("model")


def read_calls(per_drug: pd.DataFrame) -> Prose:
    """Read the calls per drug."""
    means = per_drug.groupby("model")[["sensitivity", "specificity"]].mean()
    saved, network, mean = (
        " and ".join(f"{v:.2f}" for v in means.loc[name]) for name in (SAVED, NETWORK, MEAN)
    )
    return Prose(
        f"Averaged over drugs, sensitivity and specificity are {saved} for the saved outputs (the paper says "
        f"about 0.80), {network} for the network on held-out lines, and {mean} for the drug's mean."
    )


def per_drug(session: Session, predicted: Predictions) -> pd.DataFrame:
    """Return three ``model``'s ``mse`` and ``r`` for each ``drug``."""
    tables = {name: drug_scores.by_drug(session.targets, predicted[name]) for name in (MEAN, NETWORK, SAVED)}
    return pd.concat(tables, names=["model"]).reset_index("model")


def examples(session: Session, predicted: Predictions) -> pd.DataFrame:
    """Return the lines of the three drugs that the paper singles out, saved and held out."""
    return pd.concat(
        pd.DataFrame({"observed": session.targets[drug], "predicted": predicted[name][drug]}).assign(
            model=name, drug=drug, r=session.targets[drug].corr(predicted[name][drug])
        )
        for name in (SAVED, NETWORK)
        for drug in PUBLISHED_R2
    )


def read_examples(table: pd.DataFrame) -> Prose:
    """Set the three drugs' correlations beside the published ones."""
    r = table.groupby(["model", "drug"])["r"].first()
    return Prose(
        " ".join(
            f"For {drug} the paper quotes an r² of {published}; the saved outputs have an r of "
            f"{r[SAVED, drug]:.2f} (r² {r[SAVED, drug] ** 2:.2f}), and held-out lines {signed(r[NETWORK, drug], 2)}."
            for drug, published in PUBLISHED_R2.items()
        )
    )


def read_scores(run: Run, session: Session, predicted: Predictions) -> Prose:
    """Read the table of protocols, with an interval on the held-out network's gain."""
    table, p = scores(session, predicted), run.parameters
    gains = drug_scores.gains(session.targets, predicted[NETWORK], predicted[MEAN], p.bootstraps, p.seed)
    gain, r = gains["mse"], table["median_r"]
    return Prose(
        f"Scored on its training lines, our network has a median r within drugs of {r[FITTED]:.2f}, "
        f"and of {r[SHUFFLED]:.2f} when every line is given the omics of another. On held-out "
        f"lines it is {signed(r[NETWORK], 2)}. The drug's mean, which uses no omics, has a pooled r "
        f"of {table.loc[MEAN, 'pooled_r']:.2f}. Against it, the held-out network's gain in squared error is "
        f"{interval(*gain[:3], digits=2)}: {gain.verdict}."
    )
