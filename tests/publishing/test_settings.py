import pytest

from salmonlib.core.errors import InputError
from salmonlib.core.export import published
from salmonlib.publishing.settings import open_run, parse_grid, parse_settings


@pytest.mark.parametrize(
    ("pairs", "expected"),
    [
        (["gamma=0.5", " folds = 3 "], {"gamma": 0.5, "folds": 3}),
        (["gamma.mrna=0.5", "gamma.mirna=1"], {"gamma": {"mrna": 0.5, "mirna": 1.0}}),
        (["gamma={mrna: 0.5}"], {"gamma": {"mrna": 0.5}}),
        (["rivals=ridge,forest"], {"rivals": ["ridge", "forest"]}),
        (["subgroup_cuts=[40, 6e1]"], {"subgroup_cuts": [40.0, 60.0]}),
        (["subgroup_by=no", "rivals="], {"subgroup_by": "no", "rivals": []}),
        (["fdr=1e-2"], {"fdr": 0.01}),
    ],
)
def test_values_take_their_parameter_s_type(study, pairs, expected):
    assert open_run(study, parse_settings(pairs)).overrides == expected


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        (["gama=0.5"], "Did you mean 'gamma'"),
        (["gama.mrna=0.5"], "Did you mean 'gamma'"),
        (["folds"], "NAME=VALUE"),
        (["folds=1"], "folds cannot be '1'"),
        (["folds=3", "folds=4"], "given twice"),
        (["gamma=0.5", "gamma.mrna=0.6"], "not both"),
        (["gamma={mrna: 0.5"], "cannot be read"),
        (["gamma=" + "[" * 5000], "cannot be read"),
    ],
)
def test_bad_settings_are_refused(pairs, message):
    with pytest.raises(InputError, match=message):
        parse_settings(pairs)


@pytest.mark.parametrize(("inherited", "mirna"), [(0.6, 0.6), ({"mirna": 0.4}, 0.4)])
def test_one_layer_s_value_leaves_the_others_as_the_study_has_them(
    tmp_path, write_study, cohort, inherited, mirna
):
    run = open_run(write_study(tmp_path, cohort, gamma=inherited), {"gamma.mrna": "0.9"})
    assert run.parameters.gamma == {"mrna": 0.9, "mirna": mirna}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"horizon": "900"}, "horizon"),
        ({"gene_sets": "hallmark,absent.gmt"}, "'absent.gmt', which is not built in"),
        ({"gamma.mrnaa": "0.5"}, "Did you mean 'mrna'"),
    ],
)
def test_what_the_data_cannot_support_is_refused_up_front(study, settings, message):
    with pytest.raises(InputError, match=message):
        open_run(study, settings)


def test_a_grid_splits_on_commas_outside_brackets():
    grid = parse_grid(["gamma=0.5, 0.6", "rivals=[ridge,forest],ridge", "scheduler=tcp://127.0.0.1:8786"])
    assert grid == {
        "gamma": ["0.5", "0.6"],
        "rivals": [["ridge", "forest"], "ridge"],
        "scheduler": ["tcp://127.0.0.1:8786"],
    }
    with pytest.raises(InputError, match="gamma cannot be '7'"):
        parse_grid(["gamma=0.5,7"])


def test_a_page_names_a_file_without_its_folder(study):
    assert published(["hallmark", str(study), "ER/PR", 3]) == ["hallmark", "study.yml", "ER/PR", 3]
