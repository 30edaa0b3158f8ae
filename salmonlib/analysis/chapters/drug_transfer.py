"""From cell lines to patients: the tables and findings of the drug-transfer chapter."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

from salmonlib.analysis import drug_stages as stages
from salmonlib.analysis.chapters.drug_response import AGAINST, correlation, lines_phrase
from salmonlib.analysis.prose import Prose, count, escape, interval, listing, sentences
from salmonlib.analysis.run import Run, stage
from salmonlib.analysis.wording import estimate
from salmonlib.data.datasets.drug_records import recorded_responses
from salmonlib.data.screen import DrugScreen
from salmonlib.evaluation.drug_patients import against_baselines
from salmonlib.evaluation.drug_transfer import MIN_PATIENTS, like_lines, relative_response, shared_genes
from salmonlib.evaluation.drug_validation import cross_validate_drugs
from salmonlib.models.drug_response import DrugResponse
from salmonlib.stats.difference import Difference, holm_verdicts
from salmonlib.stats.thresholds import thresholds

#: Fewer shared genes than this means that the two tables name their features differently.
MIN_GENES = 20
#: A drug is ranked only if its predictions reach this r in held-out lines.
MIN_SKILL = 0.2
#: A resampled interval says nothing with fewer patients than this of either outcome.
MIN_OUTCOMES = 5

NEEDS = (
    f"That takes mRNA in the screen and in {MIN_PATIENTS} patients, with {MIN_GENES} genes in common by name."
)
IMPOSSIBLE = Prose(
    "There is nothing to show here, because the model cannot be carried over to these patients."
)


@dataclass(frozen=True)
class Transfer:
    """The default model of the genes that lines and patients share, and what it says of the patients."""

    model: DrugResponse
    #: The patients' expression on the footing of the lines, and their predicted ln IC50.
    expression: pd.DataFrame
    predicted: pd.DataFrame
    #: The responses of the lines in focus, and each drug's r in them when they are held out.
    measured: pd.DataFrame
    skill: pd.Series
    #: ``step`` (before, after), ``source`` (lines, patients), and two principal components ``x`` and ``y``.
    projection: pd.DataFrame
    #: The share of the variance that lay between the two sources before they were matched.
    gap: float
    #: The gene that follows the leading principal component most closely.
    marker: str


@stage("screen", "tissue", "drug_panel", "folds", "seed")
def _transferred(run: Run, fingerprint: str) -> Transfer | None:
    screen, p = stages.screen(run), run.parameters
    layer = next((name for name, kind in run.cohort.kinds.items() if kind == "mrna"), None)
    if layer is None or "mrna" not in screen.layers:
        return None
    patients, lines = shared_genes(run.cohort.layers[layer], screen.layers["mrna"])
    own = lines.reindex(stages.focus(run).lines).dropna(how="all")
    if patients.shape[1] < MIN_GENES or min(len(patients), len(own)) < MIN_PATIENTS:
        return None
    shared = DrugScreen({"mrna": lines}, screen.response, screen.tissue)
    held_out = cross_validate_drugs(DrugResponse(), shared, stages.tissue(run), p.folds, p.seed)
    model, matched = DrugResponse().fit(shared), like_lines(patients, own)
    (before, gap), (after, _) = _projected(own, patients), _projected(own, matched)
    return Transfer(
        model,
        matched,
        model.predict(DrugScreen({"mrna": matched})).rename_axis(index="patient"),
        held_out.observed,
        held_out.scores.set_index("drug")["r"],
        pd.concat([before.assign(step="before"), after.assign(step="after")], ignore_index=True),
        gap,
        patients.corrwith(pd.Series(after["x"].to_numpy()[: len(patients)], patients.index)).abs().idxmax(),
    )


def _projected(lines: pd.DataFrame, patients: pd.DataFrame) -> tuple[pd.DataFrame, float]:
    both = pd.concat({"patients": patients, "lines": lines}, names=["source"]).astype(float)
    both = (both - both.mean()).fillna(0)
    table = pd.DataFrame(PCA(2, random_state=0).fit_transform(both.to_numpy()), columns=["x", "y"])
    between = both.groupby("source").transform("mean").to_numpy()
    gap = float((between**2).sum() / (both.to_numpy() ** 2).sum())
    return table.assign(source=both.index.get_level_values("source")), gap


def transferred(run: Run) -> Transfer | None:
    """Train on the lines and score the cohort, or return None if they share too little."""
    return _transferred(run, stages.fingerprint(run))


def read_footing(run: Run, transfer: Transfer) -> Prose:
    """Say what is shared, how far apart the sources were, and how well the shared genes predict."""
    return Prose(
        f"The {count(len(transfer.expression), 'patient')} with expression share "
        f"{count(transfer.expression.shape[1], 'gene')} with the screen, and are matched to "
        f"{lines_phrase(run)}; the parameter `tissue` chooses those. Before matching, {transfer.gap:.0%} of "
        "the variance lay between the two sources. With these genes alone, the median r within a drug is "
        f"{correlation(transfer.skill.median())} in held-out lines."
    )


def constructed(transfer: Transfer, gene: str, high: bool = True) -> pd.DataFrame:
    """Return nobody's profile: the mean of the tenth of patients who are highest, or lowest, in a gene."""
    ordered = transfer.expression.sort_values(gene, ascending=not high, kind="stable")
    return ordered.head(max(5, len(ordered) // 10)).mean().to_frame("constructed").T


def _shifts(transfer: Transfer, predicted: pd.DataFrame) -> pd.DataFrame:
    shifts = relative_response(predicted, transfer.predicted, transfer.measured)
    return shifts.loc[:, transfer.skill >= MIN_SKILL]


def ranking(transfer: Transfer, profile: pd.DataFrame) -> pd.DataFrame:
    """Rank drugs for one profile, most favourable first: ``drug``, ``ln_ic50``, ``shift`` and ``skill``."""
    predicted = transfer.model.predict(DrugScreen({"mrna": profile}))
    columns = {"ln_ic50": predicted.iloc[0], "shift": _shifts(transfer, predicted).iloc[0]}
    table = pd.DataFrame(columns | {"skill": transfer.skill}).dropna()
    return table.sort_values("shift").rename_axis("drug").reset_index()


def patient_rankings(transfer: Transfer, most: int = 10) -> pd.DataFrame:
    """Return each ``patient``'s most favourable drugs: ``drug``, ``shift`` and ``rank``."""
    shifts = _shifts(transfer, transfer.predicted).melt(value_name="shift", ignore_index=False)
    ordered = shifts.reset_index().sort_values(["patient", "shift"], ignore_index=True)
    return ordered.assign(rank=ordered.groupby("patient").cumcount() + 1).query(f"rank <= {most}")


def read_ranking(transfer: Transfer, ranked: pd.DataFrame) -> Prose:
    """Read the constructed profile's ranking, and say what a ranking by raw IC50 would do."""
    if ranked.empty:
        return Prose(f"No drug reaches an r of {MIN_SKILL} in held-out lines, so none is ranked.")
    potent = transfer.predicted.idxmin(axis=1).value_counts(normalize=True)
    firsts = patient_rankings(transfer, 1)["drug"].nunique()
    return Prose(
        f"The profile is the mean of the patients highest in {escape(transfer.marker)}, the gene that best "
        f"follows component 1. Of the {count(len(ranked), 'drug')} with an r of {MIN_SKILL} or more in "
        f"held-out lines, its ranking begins with {listing(ranked['drug'][:3])}. Over the cohort, first "
        f"place goes to {count(firsts, 'different drug')}. By raw IC50, {escape(potent.index[0])} would come "
        f"first for {potent.iloc[0]:.0%} of the patients."
    )


def treatments(run: Run, transfer: Transfer) -> pd.DataFrame:
    """Return each recorded treatment with its calls, as `evaluation.drug_patients` takes them."""
    cuts = thresholds(transfer.measured, run.parameters.drug_threshold).dropna()
    table = recorded_responses(transfer.predicted.index, cuts.index)
    predicted = np.array([transfer.predicted.at[row.patient, row.drug] for row in table.itertuples()])
    cut, mean = (by_drug[table["drug"]].to_numpy() for by_drug in (cuts, transfer.measured.mean()))
    return table.assign(score=-predicted, called=predicted <= cut, mean_called=mean <= cut)


def read_responses(run: Run, table: pd.DataFrame) -> Prose:
    """Give the counts, and the model's accuracy and AUC beside the baselines."""
    if table.empty:
        return Prose("No response to any of the screen's drugs is on record for this cohort's patients.")
    responded = table["responded"]
    model, mean = ((table[name] == responded).mean() for name in ("called", "mean_called"))
    counts = (
        f"The record holds {count(len(table), 'treatment')} of {count(table['patient'].nunique(), 'patient')}"
        f": {responded.sum()} ended in a response and {(~responded).sum()} did not. The model's calls are "
        f"right in {model:.0%}, those of the drug's mean in {mean:.0%}, and the constant answer in "
        f"{responded.mean():.0%}."
    )
    if not _enough(table):
        return sentences(counts, "Too few patients had one of the two outcomes for a test.")
    found = against_baselines(table, run.parameters.bootstraps, run.parameters.seed)
    auc, baselines = found["auc"], {"the mean": found["drug_mean"], "the constant answer": found["always"]}
    verdicts = holm_verdicts(baselines.values())["verdict"]
    return sentences(
        counts,
        *(
            f"In accuracy the model is {AGAINST[verdict]} {name}: {interval(*gain[:3], digits=2)}."
            for (name, gain), verdict in zip(baselines.items(), verdicts, strict=True)
        ),
        f"Within drugs its AUC is {_auc(auc)}, which is {AGAINST[auc.verdict]} chance.",
    )


def _enough(table: pd.DataFrame) -> bool:
    mixed = table[table.groupby("drug")["responded"].transform("nunique") == 2]
    return not mixed.empty and mixed.groupby("responded")["patient"].nunique().min() >= MIN_OUTCOMES


def answer(run: Run) -> tuple[str, str]:
    """Return the chapter's headline and its detail."""
    transfer = transferred(run)
    if transfer is None:
        return "The drug model cannot be carried over to these patients.", NEEDS
    table = treatments(run, transfer)
    scored = (
        f"The model scores {len(transfer.predicted):,} patients from {transfer.expression.shape[1]:,} genes."
    )
    if not _enough(table):
        amount = "no responses" if table.empty else "too few responses"
        return f"The drug model cannot be checked in these patients, for whom {amount} are on record.", scored
    auc = against_baselines(table, run.parameters.bootstraps, run.parameters.seed)["auc"]
    verdict = "inconclusive" if auc.verdict == "inconclusive" else f"{auc.verdict} than chance"
    headline = (
        f"The test of whether a model of cell lines can tell which patients responded to a drug comes out {verdict}, "
        f"with an AUC of {_auc(auc)}."
    )
    failed = table.loc[~table["responded"], "patient"]
    return headline, sentences(
        "The interval only just excludes 0.5." if auc.verdict != "inconclusive" and auc.p > 0.01 else "",
        f"It rests on {len(table):,} recorded treatments; the {len(failed)} that failed were given to "
        f"{count(failed.nunique(), 'patient')}.",
        scored,
    )


def _auc(excess: Difference) -> str:
    return estimate(excess.mean + 0.5, excess.low + 0.5, excess.high + 0.5, digits=3)
