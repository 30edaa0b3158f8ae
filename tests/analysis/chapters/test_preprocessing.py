import numpy as np
import pandas as pd


def test_filters_gaps_and_burdens_are_counted(run_chapter, make_cohort):
    cohort = make_cohort(genes=250)
    mirna = cohort.layers["mirna"][30:].copy()
    mirna.iloc[:7, 0] = np.nan
    study = cohort.replace(
        layers=cohort.layers | {"mirna": mirna},
        filtered=[],
        burdens=pd.DataFrame({"TMB": np.arange(160.0)}, cohort.patients),
    )
    done = run_chapter("preprocessing", study, mean_filter=0.1)
    filters = pd.read_csv(done.results / "filters.csv")
    assert filters.columns.tolist() == ["layer", "features", "low mean", "low variance", "kept"]
    assert filters.to_numpy().tolist() == [["mrna", 250, 25, 45, 180], ["mirna", 20, 0, 0, 20]]
    assert done.variables["filtered"]["mrna"].shape == (160, 180)
    for phrase in (
        "Of 270 measured features, 200 pass the filters.",
        "The filters take 70 features out of mrna. They skip mirna, because with fewer than 200",
        "most often missing is mirna, which 30 patients lack. Within the measured layers, 7 values are missing",
        f"**age** enters as it is, and a gap becomes {cohort.clinical['age'].median():g}.",
        "median burden is 80 for TMB",
    ):
        assert phrase in done.text
    assert len(list(done.results.glob("figures/*.svg"))) == 3


def test_a_bare_study_has_nothing_to_fill_in(run_chapter, cohort):
    done = run_chapter(
        "preprocessing", cohort.replace(layers={"<b>x": cohort.layers["mirna"]}, clinical=None)
    )
    for phrase in ("Nothing is missing", "has no covariates", "it has no burdens"):
        assert phrase in done.text
    assert not any("<b>" in each.data.get("text/markdown", "") for each in done.outputs)
    assert not (done.results / "figures/chapter-burdens.svg").exists()
