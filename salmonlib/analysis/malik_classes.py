"""The risk classifier of Malik et al., on the authors' own matrix: the first half of their chapter."""

import numpy as np
import pandas as pd

from salmonlib.analysis.prose import Prose, count, sentences
from salmonlib.analysis.run import Run, stage
from salmonlib.data.datasets.malik import FOLLOW_UP, PATIENTS, Session, survival_session
from salmonlib.evaluation.malik import class_outputs, distance_to_segments
from salmonlib.models.risk.network import oversample
from salmonlib.stats.classification import class_measures, confusion, roc_curve

BEFORE, SHUFFLED = "SMOTE first", "SMOTE first, labels shuffled"
INSIDE, CONTROL = "SMOTE inside", "SMOTE inside, labels shuffled"
NO_FOLLOW_UP, CLINICAL = "SMOTE inside, no follow-up time", "SMOTE inside, clinical only"
#: The accuracies that the paper gives, by the samples that they are of, and its AUC.
PUBLISHED = {"all": 0.94, "training": 0.935, "validation": 0.937, "test": 0.981}
PUBLISHED_AUC = 0.98


@stage("seed", "label_shuffles", cohort=False)
def outputs(run: Run) -> pd.DataFrame:
    """Return the held-out ``score`` of each row of the matrix, by ``protocol``, ``repeat`` and ``fold``."""
    session, seed = survival_session(), run.parameters.seed
    real, label = session.inputs[:PATIENTS], session.targets.to_numpy()[:PATIENTS]
    baseline = real.drop(columns=[FOLLOW_UP])
    rng = np.random.default_rng(seed)
    shuffles = [rng.permutation(label) for _ in range(run.parameters.label_shuffles)]
    matrices = {
        BEFORE: [(session.inputs.to_numpy(), session.targets.to_numpy())],
        SHUFFLED: [oversample(real.to_numpy(), shuffled, seed) for shuffled in shuffles],
        INSIDE: [(real.to_numpy(), label)],
        CONTROL: [(real.to_numpy(), shuffled) for shuffled in shuffles],
        NO_FOLLOW_UP: [(baseline.to_numpy(), label)],
        CLINICAL: [(baseline["clinical"].to_numpy(), label)],
    }
    return pd.concat(
        class_outputs(x, y, len(x) == PATIENTS, seed).assign(protocol=name, repeat=repeat)
        for name, versions in matrices.items()
        for repeat, (x, y) in enumerate(versions, 1)
    )


def _measures(label: pd.Series, score: pd.Series) -> dict[str, float]:
    return class_measures(label, score > 0.5, score)


def scores(held_out: pd.DataFrame) -> pd.DataFrame:
    """Return every measure for each ``protocol``, ``repeat`` and ``fold``."""
    keys = ["protocol", "repeat", "fold"]
    groups = held_out.sort_values("fold", kind="stable").groupby(keys, sort=False)
    return pd.DataFrame(
        dict(zip(keys, key, strict=True)) | _measures(own["label"], own["score"]) for key, own in groups
    )


def means(held_out: pd.DataFrame) -> pd.DataFrame:
    """Return every measure by protocol, averaged over the folds."""
    return scores(held_out).drop(columns=["repeat", "fold"]).groupby("protocol", sort=False).mean()


def describe(session: Session) -> Prose:
    """Say what the matrix holds, and test whether its later rows are SMOTE's."""
    values, label = session.inputs["mirna"].to_numpy(), session.targets.to_numpy()
    real = np.arange(len(label)) < PATIENTS
    between = distance_to_segments(values, values[real & label]) < 1e-5
    sizes = session.inputs.columns.get_level_values(0).value_counts()
    return sentences(
        f"The matrix has {len(label)} rows, with {sizes.drop('clinical').sum()} omics features and "
        f"{sizes['clinical']} clinical ones. Of the first {PATIENTS} rows, {label[real].sum()} are positive.",
        f"Of the other {(~real).sum()}, {label[~real].sum()} are positive, and in the miRNA features "
        f"{between[~real].sum()} lie exactly on a line between two of those {label[real].sum()}.",
        f"That is so for {between[real & ~label].sum()} of the negative rows.",
    )


def saved_scores(session: Session) -> pd.DataFrame:
    """Return the measures of the authors' saved outputs, by the part that the rows played."""
    rows = {}
    for part, published in PUBLISHED.items():
        own = (session.role == part) | (part == "all")
        counts = {"rows": own.sum(), "synthetic": own[PATIENTS:].sum(), "published_accuracy": published}
        rows[part] = counts | _measures(session.targets[own], session.outputs[own])
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("part")


def saved_confusion(session: Session) -> pd.DataFrame:
    """Return the confusion counts of the saved outputs, for each part and for all."""
    parts = {part: session.role == part for part in list(PUBLISHED)[1:]} | {"all": session.role.notna()}
    rows = [
        (part, *confusion(session.targets[own], session.outputs[own] > 0.5).flat)
        for part, own in parts.items()
    ]
    return pd.DataFrame(rows, columns=["model", "tn", "fp", "fn", "tp"])


def read_saved(table: pd.DataFrame) -> Prose:
    """Set the saved outputs beside the paper."""
    everything, test = table.loc["all"], table.loc["test"]
    return Prose(
        f"The saved outputs give an accuracy of {everything['accuracy']:.3f} and an AUC of "
        f"{everything['auc']:.3f}, against the published {PUBLISHED['all']} and {PUBLISHED_AUC}; no accuracy "
        f"differs from the paper's by more than {(table['accuracy'] - table['published_accuracy']).abs().max():.4f}. "
        f"The headline is thus over all {everything['rows']:.0f} rows, of which "
        f"{table.loc['training', 'rows']} trained the network. Of the {test['rows']:.0f} test rows, "
        f"{test['synthetic']:.0f} are synthetic."
    )


def curves(session: Session, held_out: pd.DataFrame) -> pd.DataFrame:
    """Return the ROC curves of the saved outputs and of three protocols, each pooled over its folds."""
    shown = {"saved outputs": roc_curve(session.targets, session.outputs)}
    for name in (BEFORE, SHUFFLED, INSIDE, CONTROL):
        own = held_out[held_out["protocol"] == name]
        shown[name] = roc_curve(own["label"], own["score"])
    return pd.concat(shown, names=["model"]).reset_index("model")


def read_protocol(held_out: pd.DataFrame) -> Prose:
    """Read our run of the published protocol, and the same on shuffled labels."""
    table = means(held_out)
    shuffles = count(held_out["repeat"].max(), "shuffle")
    return Prose(
        f"With SMOTE first, our network reaches an accuracy of {table.loc[BEFORE, 'accuracy']:.2f} and an AUC "
        f"of {table.loc[BEFORE, 'auc']:.2f} on held-out rows. With the labels shuffled it still reaches "
        f"{table.loc[SHUFFLED, 'accuracy']:.2f} and {table.loc[SHUFFLED, 'auc']:.2f} ({shuffles}), where a "
        "sound protocol would give 0.5 for both."
    )


def read_inside(held_out: pd.DataFrame) -> Prose:
    """Read the protocols that keep SMOTE inside the folds."""
    table = means(held_out)
    inside, auc = table.loc[INSIDE], table["auc"]
    negative = 1 - held_out.loc[held_out["protocol"] == INSIDE, "label"].mean()
    return Prose(
        f"With SMOTE inside the folds, shuffled labels give an AUC of {auc[CONTROL]:.2f}, and the true labels "
        f"{auc[INSIDE]:.2f}. The accuracy of {inside['accuracy']:.2f} must be set beside the {negative:.2f} of "
        f"calling everybody low risk: the sensitivity is {inside['sensitivity']:.2f}, and the balanced accuracy "
        f"{inside['balanced_accuracy']:.2f}. Without follow-up time the AUC is {auc[NO_FOLLOW_UP]:.2f}, and "
        f"from the other clinical columns alone it is {auc[CLINICAL]:.2f}."
    )
