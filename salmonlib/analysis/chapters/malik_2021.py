"""The findings of `malik-2021`: what the authors' files, and our runs on them, show beside the paper."""

import numpy as np
import pandas as pd

from salmonlib.analysis.prose import Prose, count, interval, signed
from salmonlib.analysis.verdicts import verdict
from salmonlib.data.datasets.malik import Session
from salmonlib.evaluation.drug_result import DrugResult
from salmonlib.stats.classification import MEASURES
from salmonlib.stats.difference import Difference

#: The accuracies that the paper gives, by the rows that they are of, and its AUC.
ACCURACIES = pd.Series({"all": 0.94, "training": 0.935, "validation": 0.937, "test": 0.981})
AUC = 0.98
DRUG_SCORES = {"mse": 1.154, "pooled_r": 0.92}
#: The squared correlations that the paper quotes for its Figure 2.
SQUARED_R = {"Dabrafenib": 0.71, "Gemcitabine": 0.59, "AS605240": 0.75}

#: The notebook's names for its protocols.
_FIRST, _FIRST_SHUFFLED = "SMOTE first", "SMOTE first, labels shuffled"
_INSIDE, _INSIDE_SHUFFLED = "SMOTE inside", "SMOTE inside, labels shuffled"
_NO_FOLLOW_UP, _CLINICAL = "SMOTE inside, no follow-up time", "SMOTE inside, clinical only"


def matrix_finding(session: Session, real: np.ndarray, blended: np.ndarray) -> Prose:
    """Say what the matrix holds, and which of its rows lie between two positive patients."""
    label, clinical = session.targets.to_numpy(), session.inputs["clinical"].shape[1]
    return Prose(
        f"The matrix has {len(label)} rows, with {session.inputs.shape[1] - clinical} omics features and "
        f"{clinical} clinical ones. Of the first {real.sum()} rows, {label[real].sum()} are positive. Of the other "
        f"{(~real).sum()}, {label[~real].sum()} are positive, and in the miRNA features {blended[~real].sum()} lie "
        f"exactly on a line between two of those {label[real].sum()}. That is so for "
        f"{blended[real & ~label].sum()} of the negative rows."
    )


def saved_finding(scores: pd.DataFrame, role: pd.Series, real: np.ndarray) -> Prose:
    """Set the measures of the saved outputs (measures, parts) beside the paper's."""
    gap, test = (scores.loc["accuracy"] - ACCURACIES).abs().max(), role == "test"
    return Prose(
        f"The saved outputs give an accuracy of {scores.loc['accuracy', 'all']:.3f} and an AUC of "
        f"{scores.loc['auc', 'all']:.3f}, against the published {ACCURACIES['all']} and {AUC}. The paper's accuracies "
        f"for training, validation and test are {ACCURACIES['training']}, {ACCURACIES['validation']} and "
        f"{ACCURACIES['test']}, and none of ours differs by more than {gap:.4f}. The headline is thus over all "
        f"{len(role)} rows, of which {(role == 'training').sum()} trained the network. Of the {test.sum()} test "
        f"rows, {(test & ~real).sum()} are synthetic."
    )


def protocol_finding(means: pd.DataFrame, shuffles: int) -> Prose:
    """Report our run of the published protocol, and the same on shuffled labels."""
    accuracy, auc = means["accuracy"], means["auc"]
    return Prose(
        f"With SMOTE first, our network reaches an accuracy of {accuracy[_FIRST]:.2f} and an AUC of "
        f"{auc[_FIRST]:.2f} on held-out rows. With the labels shuffled it still reaches "
        f"{accuracy[_FIRST_SHUFFLED]:.2f} and {auc[_FIRST_SHUFFLED]:.2f} ({count(shuffles, 'shuffle')}), where a "
        "sound protocol would give 0.5 for both."
    )


def inside_finding(means: pd.DataFrame, label: np.ndarray) -> Prose:
    """Report the protocols that keep SMOTE inside the folds."""
    inside, auc = means.loc[_INSIDE], means["auc"]
    return Prose(
        f"With SMOTE inside the folds, shuffled labels give an AUC of {auc[_INSIDE_SHUFFLED]:.2f}, and the true "
        f"labels {auc[_INSIDE]:.2f}. The accuracy of {inside['accuracy']:.2f} must be set beside the "
        f"{1 - label.mean():.2f} of calling everybody low risk: the sensitivity is {inside['sensitivity']:.2f}, and "
        f"the balanced accuracy {inside['balanced_accuracy']:.2f}. Without follow-up time the AUC is "
        f"{auc[_NO_FOLLOW_UP]:.2f}, and from the other clinical columns alone it is {auc[_CLINICAL]:.2f}."
    )


def saved_drug_finding(saved: DrugResult, errors: pd.DataFrame, best_epoch: int) -> Prose:
    """Set the saved predictions beside the paper, with the ``mean`` error and ``size`` of each part of the lines."""
    scores = saved.summary()
    parts = ", ".join(
        f"{errors.loc[part, 'mean']:.2f} on the {errors.loc[part, 'size']} {part} lines"
        for part in ("training", "validation", "test")
    )
    return Prose(
        f"Over all {len(saved.observed)} lines, the saved outputs have a mean squared error of {scores['mse']:.3f} "
        f"and a pooled r of {scores['pooled_r']:.2f}; the paper gives {DRUG_SCORES['mse']} and "
        f"{DRUG_SCORES['pooled_r']}. By the session's record of its last fold, the error is {parts}, and the "
        f"weights that it kept are those of step {best_epoch}."
    )


def drug_finding(scores: pd.DataFrame, gain: Difference) -> Prose:
    """Report the saved, fitted, shuffled, mean and held-out predictions, which are the rows of ``scores``."""
    _, fitted, shuffled, mean, network = scores.itertuples()
    baseline = "the drug's mean"
    return Prose(
        f"Scored on its training lines, our network has a median r within drugs of {fitted.median_r:.2f}, "
        f"and of {shuffled.median_r:.2f} when every line is given the omics of another. On held-out "
        f"lines it is {signed(network.median_r, 2)}. The drug's mean, which uses no omics, has a pooled r "
        f"of {mean.pooled_r:.2f}. Against it, the held-out network's gain in squared error is "
        f"{interval(*gain[:3], digits=2)}: {verdict(gain, 'the network', baseline)}."
    )


def threshold_finding(table: pd.DataFrame) -> Prose:
    """Set the two kinds of threshold beside the paper's account of them."""
    return Prose(
        f"The waterfall is not linear for {(table['shape'] != 'linear').sum()} of the {len(table)} drugs (43 in "
        f"the paper), and the two thresholds correlate at {table['kmeans'].corr(table['waterfall']):.2f} (0.91 "
        "in the paper, which does not give the width of its smoothing)."
    )


def call_finding(mean: DrugResult, network: DrugResult, saved: DrugResult) -> Prose:
    """Report how often each of the three calls a line sensitive, or resistant, rightly."""

    def both(result: DrugResult) -> str:
        calls = result.calls("drug", "kmeans")
        return f"{calls['sensitivity'].mean():.2f} and {calls['specificity'].mean():.2f}"

    return Prose(
        f"Averaged over drugs, sensitivity and specificity are {both(saved)} for the saved outputs (the paper says "
        f"about 0.80), {both(network)} for the network on held-out lines, and {both(mean)} for the drug's mean."
    )


def example_finding(saved: DrugResult, network: DrugResult) -> Prose:
    """Set three drugs' correlations beside the published ones."""
    theirs, ours = (result.scores.set_index("drug")["r"] for result in (saved, network))
    each = (
        f"For {drug} the paper quotes an r² of {published}; the saved outputs have an r of "
        f"{theirs[drug]:.2f} (r² {theirs[drug] ** 2:.2f}), and held-out lines {signed(ours[drug], 2)}."
        for drug, published in SQUARED_R.items()
    )
    return Prose(" ".join(each))


def results(means: pd.DataFrame, saved_scores: pd.DataFrame, drug_scores: pd.DataFrame) -> pd.DataFrame:
    """Return every figure as ``task``, ``protocol``, ``measure`` and ``value``, the paper's own included."""
    survival, response = means[list(MEASURES)].copy(), drug_scores.copy()
    survival.loc["saved outputs"] = saved_scores["all"]
    survival.loc["paper"] = pd.Series({"accuracy": ACCURACIES["all"], "auc": AUC})
    response.loc["paper"] = pd.Series(DRUG_SCORES)
    tables = {"survival": survival.stack(), "drug response": response.stack()}
    return pd.concat(tables, names=["task", "protocol", "measure"]).dropna().reset_index(name="value")


def answer(means: pd.DataFrame, drug_scores: pd.DataFrame) -> tuple[str, str]:
    """Give the classifier's result, and then the drug network's."""
    accuracy, (saved, _, _, mean, network) = means["accuracy"], drug_scores.itertuples()
    return (
        f"On the matrix of Malik et al., their protocol gives an accuracy of {accuracy[_FIRST]:.2f} (published: "
        f"{ACCURACIES['all']}), but also {accuracy[_FIRST_SHUFFLED]:.2f} with shuffled labels; with SMOTE inside "
        f"the folds the balanced accuracy is {means.loc[_INSIDE, 'balanced_accuracy']:.2f}.",
        f"Their saved drug predictions have a mean squared error of {saved.mse:.3f} and a pooled r of "
        f"{saved.pooled_r:.2f}, training lines included. On held-out lines our network has {network.mse:.2f} and "
        f"{network.pooled_r:.2f}, and each drug's mean {mean.mse:.2f} and {mean.pooled_r:.2f}.",
    )
