"""Cross-validation over cell lines, with the tissue as its first setting."""

from salmonlib.data.screen import DrugScreen
from salmonlib.data.study import defaults
from salmonlib.evaluation.cross_validation import cross_validate
from salmonlib.evaluation.drug_result import DrugResult
from salmonlib.models.drug_base import DrugModel


def cross_validate_drugs(
    model: DrugModel,
    screen: DrugScreen,
    tissue: str = "all",
    folds: int = defaults.FOLDS,
    seed: int = 0,
    other_tissues: bool = True,
) -> DrugResult:
    """Call `cross_validate` for a screen, with the tissue as the first setting.

    Parameters
    ----------
    model, screen, tissue, seed, other_tissues
        As for `cross_validate`.
    folds : int
        Its ``cv``.

    Returns
    -------
    DrugResult

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> mrna, response = (pd.DataFrame(rng.normal(size=(20, columns))) for columns in (30, 3))
    >>> screen = sl.DrugScreen({"mrna": mrna}, response)
    >>> sl.cross_validate_drugs(sl.DrugMean(), screen, folds=2).predicted.shape
    (20, 3)
    """
    return cross_validate(model, screen, folds, seed=seed, tissue=tissue, other_tissues=other_tissues)
