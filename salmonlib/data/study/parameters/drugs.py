"""The parameters of the drug chapters."""

from typing import Annotated, Literal

from salmonlib.data.study import defaults
from salmonlib.data.study.parameters.base import Group, Listed, Names, setting

DrugRival = Literal["svm", "moli", "early", "single"]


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
