import numpy as np
import pandas as pd

from salmonlib.data.genes.gene_sets import read_gmt


def test_the_steps_by_hand_give_what_the_library_gives_for_a_subset(run_chapter, make_cohort):
    then = {"sl.load_cohort(": "cohort = cohort.subset(cohort.patients[:300])"}
    done = run_chapter("modules", make_cohort(340), then)
    by_hand, saved = done.variables["eigengenes"], pd.read_csv(done.results / "eigengenes.csv", index_col=0)
    assert saved.shape == (300, 5)
    np.testing.assert_allclose(saved.filter(like="mrna "), by_hand, atol=1e-4)
    assert set(read_gmt(done.results / "modules.gmt")["mrna 1"]) == {f"g{k}" for k in range(15)}
    assert "lmQCM finds 5 modules of features that move together (3 in mrna and 2 in mirna)" in done.text
    assert "above one half for 5 of the 5 modules" in done.text
    assert len(list(done.results.glob("figures/*.svg"))) == 4
    assert "P0000" not in done.text


def test_a_layer_without_modules_is_told_which_gamma_finds_some(run_chapter, cohort):
    twin = cohort.layers["mrna"].assign(g59=cohort.layers["mrna"]["g58"] + 1e-3)
    text = run_chapter("modules", cohort.replace(layers={"mrna": twin}), gamma=0.99).text
    assert "has no module: γ = 0.75 would find 3" in text
    assert "there is no picture of them" in text and "no modules to follow" in text


def test_noise_is_told_that_no_gamma_helps(run_chapter, cohort):
    noise = cohort.replace(layers={"<b>x": cohort.layers["mrna"].iloc[:, 52:]}, clinical=None)
    done = run_chapter("modules", noise)
    assert "has no module: no γ down to 0.3 finds more" in done.text
    assert not any("<b>" in each.data.get("text/markdown", "") for each in done.outputs)


def test_eigengenes_are_not_searched(run_chapter, cohort):
    given = cohort.replace(
        layers={"mrna": cohort.layers["mrna"][["g0", "g20"]]}, kinds={"mrna": "eigengenes"}
    )
    done = run_chapter("modules", given)
    assert "The study came as 2 eigengenes" in done.text and "γ plays no part" in done.text
    assert not list(done.results.glob("figures/*"))
