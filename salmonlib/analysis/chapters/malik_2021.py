"""The answer and the results table of the malik-2021 chapter, from its two halves."""

import pandas as pd

from salmonlib.analysis import malik_classes as classes
from salmonlib.analysis import malik_drugs as drugs
from salmonlib.analysis.run import Run
from salmonlib.data.datasets.malik import drug_session, survival_session
from salmonlib.stats.classification import MEASURES


def results(run: Run) -> pd.DataFrame:
    """Return every figure as ``task``, ``protocol``, ``measure`` and ``value``, the paper's own included."""
    survival = classes.means(classes.outputs(run))
    survival.loc[drugs.SAVED] = classes.saved_scores(survival_session()).loc["all", list(MEASURES)]
    survival.loc["paper"] = pd.Series({"accuracy": classes.PUBLISHED["all"], "auc": classes.PUBLISHED_AUC})
    response = drugs.scores(drug_session(), drugs.predictions(run))
    response.loc["paper"] = pd.Series(drugs.PUBLISHED)
    tables = {"survival": survival.stack(), "drug response": response.stack()}
    return pd.concat(tables, names=["task", "protocol", "measure"]).dropna().reset_index(name="value")


def answer(run: Run) -> tuple[str, str]:
    """Return the chapter's headline and its detail."""
    value = results(run).set_index(["protocol", "measure"])["value"]
    return (
        f"On the matrix of Malik et al., their protocol gives an accuracy of {value[classes.BEFORE, 'accuracy']:.2f} "
        f"(published: {value['paper', 'accuracy']}), but also {value[classes.SHUFFLED, 'accuracy']:.2f} with "
        f"shuffled labels; with SMOTE inside the folds the balanced accuracy is "
        f"{value[classes.INSIDE, 'balanced_accuracy']:.2f}.",
        f"Their saved drug predictions have a mean squared error of {value[drugs.SAVED, 'mse']:.3f} and a pooled r "
        f"of {value[drugs.SAVED, 'pooled_r']:.2f}, training lines included. On held-out lines our network has "
        f"{value[drugs.NETWORK, 'mse']:.2f} and {value[drugs.NETWORK, 'pooled_r']:.2f}, and each drug's mean "
        f"{value[drugs.MEAN, 'mse']:.2f} and {value[drugs.MEAN, 'pooled_r']:.2f}.",
    )
