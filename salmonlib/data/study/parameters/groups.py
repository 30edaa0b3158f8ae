"""The parameters, by topic."""

from typing import Annotated, Literal

from pydantic import Field

from salmonlib.data.study import defaults
from salmonlib.data.study.parameters.base import Group, Listed, Names, setting

Share = Annotated[float, Field(gt=0, le=1)]
Size = Annotated[int, Field(ge=2)]
Units = Annotated[int, Field(ge=1, le=256)]
Correlation = Literal["spearman", "pearson"]
DrugRival = Literal["svm", "moli", "early", "single"]


class RunParameters(Group):
    """The run"""

    preset: Literal["full", "quick"] = setting("full", "`quick` shrinks repeats, grids and ensembles.")
    edition: Literal["course", "report"] = setting(
        "course", "`report` leaves the teaching text, the exercises and the code out of the site."
    )
    seed: int = setting(0, "Seed of every random choice.", ge=0, lt=2**31)
    n_jobs: int = setting(-1, "Cores to use; -1 uses all. Results do not depend on it.", ge=-1)
    scheduler: str | None = setting(None, "Address of a Dask scheduler that runs the folds.")
    device: str = setting(
        "cpu", "Where correlations are computed: `cpu` or `cuda`.", pattern=r"^(cpu|cuda(:\d+)?)$"
    )


class FoldParameters(Group):
    """Cross-validation"""

    folds: int = setting(defaults.FOLDS, "Number of outer folds.", ge=2, le=50)
    repeats: int = setting(3, "Times that the cross-validation is repeated.", quick=1, ge=1, le=100)
    inner_folds: int = setting(
        defaults.INNER_FOLDS, "Folds for tuning, inside each training fold.", quick=3, ge=2, le=20
    )
    split: Literal["stratified", "batch"] = setting("stratified", "`batch` holds out whole batches.")
    horizon: float | None = setting(
        None, "Months at which risk is judged; unset, 60 or as far as follow-up allows.", gt=0
    )
    bootstraps: int = setting(
        defaults.BOOTSTRAPS, "Resamples behind a bootstrap interval.", quick=200, ge=50, le=100_000
    )


class ModuleParameters(Group):
    """Filters and modules"""

    max_missing: float = setting(
        defaults.MAX_MISSING, "Drop a feature that is missing in more patients.", ge=0, lt=1
    )
    mean_filter: float = setting(
        defaults.MEAN_FILTER, "Share of features dropped for a low mean.", ge=0, lt=1
    )
    variance_filter: float = setting(
        defaults.VARIANCE_FILTER, "Share of the rest dropped for a low variance.", ge=0, lt=1
    )
    gamma: Share | dict[str, Share] | None = setting(
        None, "lmQCM's weakest seed, as a share of the strongest; unset, by the layer's kind."
    )
    beta: Share | dict[str, Share] | None = setting(
        None, "Overlap at which lmQCM merges two clusters; unset, by the layer's kind."
    )
    min_size: Size | dict[str, Size] | None = setting(
        None, "Fewest features in a module; unset, by the layer's kind."
    )
    correlation: Correlation | dict[str, Correlation] = setting(defaults.CORRELATION, "lmQCM's correlation.")
    components: int = setting(
        defaults.COMPONENTS, "Principal components kept beside a layer's eigengenes.", ge=0, le=500
    )


class NetworkParameters(Group):
    """SALMON and its rivals"""

    prior: bool = setting(True, "Whether SALMON starts from the pan-cancer prior.")
    hidden: Units | dict[str, Units] | None = setting(
        None, "Hidden units in a layer's branch; unset, 4 for miRNA and 8 for the others."
    )
    epochs: int = setting(defaults.EPOCHS, "Passes over the training patients.", quick=60, ge=1, le=10_000)
    ensemble: int = setting(
        defaults.ENSEMBLE, "Random starts averaged for each network.", quick=1, ge=1, le=100
    )
    rivals: Names | None = setting(None, "Models that SALMON is compared with; unset, all of `sl.RIVALS`.")
    trees: int = setting(defaults.TREES, "Trees in the random survival forest.", quick=40, ge=10, le=5000)


class InterpretationParameters(Group):
    """Interpretation"""

    importance_method: Literal["permutation", "zeroing"] = setting(
        defaults.IMPORTANCE_METHOD, "How an input is taken away from the test patients."
    )
    permutations: int = setting(
        defaults.PERMUTATIONS, "Shuffles of each input in each fold.", quick=5, ge=1, le=1000
    )
    gene_sets: Names = setting(
        ["hallmark", "reactome", "go-bp", "cytoband"], "Gene-set libraries by name, or paths of GMT files."
    )
    fdr: float = setting(
        defaults.FDR, "False discovery rate below which a term counts as enriched.", gt=0, lt=1
    )
    min_set_size: int = setting(defaults.MIN_SET_SIZE, "Fewest background genes in a tested gene set.", ge=1)
    max_set_size: int = setting(defaults.MAX_SET_SIZE, "Most background genes in a tested gene set.", ge=2)
    subgroup_by: str | None = setting(
        None, "Covariate, annotation, gene or mutation that defines subgroups; unset, age."
    )
    subgroup_cuts: Annotated[list[float], Listed] | None = setting(
        None, "Upper limits of a numeric column's groups; unset, 50 and 70 for age, else thirds."
    )
    strata: Names = setting([], "Covariates that the report's Cox model stratifies by.")
    replicate: Names = setting([], "Other cohorts to test the score in, by name or as study files.")
    markers: Names = setting([], "Genes or mutations whose hazard ratios and curves to show.", max_length=50)
    signatures: dict[str, str | list[str] | dict[str, float]] | Names = setting(
        [], "Signatures to set beside SALMON: built-in names, files of genes and weights, or GMT files."
    )
    random_signatures: int = setting(
        defaults.RANDOM_SIGNATURES, "Random signatures drawn for each real one.", quick=100, ge=20, le=10_000
    )


class ClassParameters(Group):
    """NCA and risk classes"""

    nca_features: int = setting(
        defaults.NCA_FEATURES, "Features that NCA keeps in each layer.", ge=1, le=1000
    )
    nca_candidates: int = setting(
        defaults.NCA_CANDIDATES, "Most variable features of a layer that enter NCA.", quick=400, ge=1
    )
    nca_alpha: float | None = setting(None, "NCA's penalty; unset, it is tuned inside each fold.", ge=0)
    class_hidden: Annotated[list[Units], Listed] = setting(
        list(defaults.CLASS_HIDDEN),
        "Units in each hidden layer of the risk classifier.",
        min_length=1,
        max_length=5,
    )
    class_trials: int = setting(
        defaults.CLASS_TRIALS, "Trials in the classifier's Bayesian search.", quick=6, ge=2, le=500
    )
    label_shuffles: int = setting(
        5, "Shuffles of the labels in Malik et al.'s matrix.", quick=1, ge=1, le=100
    )
    noise_sets: int = setting(12, "Data sets of pure noise in the leakage chapter.", quick=5, ge=3, le=1000)


class DrugParameters(Group):
    """Drug response"""

    screen: str = setting("gdsc1", "`gdsc1`, `gdsc2`, or the folder of your own screen.", min_length=1)
    tissue: str | None = setting(
        None, "Tissue whose lines are held out, or `all`; unset, BRCA if the screen has it.", min_length=1
    )
    drug_panel: int = setting(100, "Best-covered drugs that the paper's models predict.", quick=30, ge=1)
    drug_threshold: Literal["kmeans", "waterfall"] = setting(
        defaults.DRUG_THRESHOLD, "How a drug's responses are cut into sensitive and resistant."
    )
    drug_features: int = setting(
        defaults.DRUG_FEATURES, "Features that NCA keeps in each layer of the screen.", ge=1, le=1000
    )
    drug_candidates: int = setting(
        defaults.DRUG_CANDIDATES,
        "Most variable features of a screen's layer that enter NCA.",
        quick=400,
        ge=1,
    )
    drug_trials: int = setting(
        defaults.DRUG_TRIALS, "Penalties tried for the drug network in each fold.", quick=4, ge=1, le=200
    )
    drug_rivals: Annotated[list[DrugRival], Listed] = setting(
        ["svm", "moli", "early", "single"],
        "Rivals of the drug network; `single` is each layer alone.",
        quick=["svm", "early"],
    )
    pathway_sets: Names = setting(
        ["reactome", "kegg"], "Libraries for the drug and survival signatures, by name or as GMT files."
    )
    gsea_permutations: int = setting(
        defaults.GSEA_PERMUTATIONS, "Shuffles behind ranked GSEA.", quick=200, ge=50, le=100_000
    )
