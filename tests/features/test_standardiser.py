import numpy as np
import pytest
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import salmonlib as sl
from salmonlib.features.standardiser import Standardiser, centre_and_scale


@pytest.fixture(scope="module")
def real():
    return sl.load_cohort("tcga-brca")


def trained(table):
    return Standardiser.of(table.to_numpy()[:400], table.columns, "mrna"), table[400:]


@pytest.mark.parametrize("size", [15, 60])
@pytest.mark.parametrize("layer", ["mrna", "mirna", "methylation"])
def test_few_training_patients_do_not_make_the_unseen_look_unusual(real, layer, size):
    table = real.layers[layer].sample(frac=1, random_state=0)
    standardiser = Standardiser.of(table.to_numpy()[:size], table.columns, layer)
    assert len(standardiser.scale_reasons(layer, table[size : size + 300])) <= 3


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda x: x * np.log(2), id="natural logarithms"),
        pytest.param(lambda x: (x - x.mean()) / x.std(), id="z-scores"),
        pytest.param(lambda x: x + 4, id="another depth"),
        pytest.param(lambda x: 2**x, id="not logged"),
        pytest.param(lambda x: (100 * x).round(), id="with a stray 999"),
    ],
)
def test_other_scales_fail_every_patient(real, change):
    standardiser, new = trained(real.layers["mrna"])
    reasons = standardiser.scale_reasons("mrna", change(new))
    assert ["another scale" in reason for reason in reasons.values()] == [True] * len(new)


def test_a_shift_that_shows_only_in_a_whole_cohort_is_refused(real):
    standardiser, new = trained(real.layers["mrna"])
    with pytest.raises(ValueError, match=r"another scale.*nearly all"):
        standardiser.scale_reasons("mrna", new + 1.2)


def test_an_unusual_training_patient_passes_and_others_on_another_scale_do_not(real):
    table = real.layers["mrna"].copy()
    table.iloc[5] += 3
    others = Standardiser.of(table.to_numpy()[6:], table.columns, "mrna")
    assert list(others.scale_reasons("mrna", table)) == [5]
    everybody = Standardiser.of(table.to_numpy(), table.columns, "mrna")
    assert everybody.scale_reasons("mrna", table) == {}
    assert len(everybody.scale_reasons("mrna", table[6:] * np.log(2))) == len(table) - 6


def test_a_tumour_that_lost_methylation_everywhere_is_on_the_same_scale(real):
    table = real.layers["methylation"]
    table = table[table[:600].std().nlargest(1000).index]
    standardiser = Standardiser.of(table.to_numpy()[:600], table.columns, "methylation")
    assert standardiser.scale_reasons("methylation", table[600:]) == {}
    with pytest.raises(ValueError, match="another scale"):
        standardiser.scale_reasons("methylation", 1 / (1 + 2 ** -table[600:]))


@pytest.mark.parametrize(("method", "theirs"), [("standard", StandardScaler()), ("minmax", MinMaxScaler())])
def test_a_matrix_is_scaled_as_by_scikit_learn_and_a_constant_column_carries_nothing(method, theirs):
    train, new = np.random.default_rng(0).normal(3, 2, (2, 30, 4))
    train[:, 0] = 0.1
    centre, scale = centre_and_scale(train, method)
    found = (new - centre) / scale
    np.testing.assert_allclose(found[:, 1:], theirs.fit(train).transform(new)[:, 1:])
    assert (found[:, 0] == 0).all()


def test_a_misspelt_scaling_is_refused(cohort):
    with pytest.raises(sl.InputError, match="Did you mean 'minmax'"):
        sl.Salmon(scaling="min-max").fit(cohort)


def test_lines_get_the_z_scores_of_patients_and_keep_their_gaps(screen):
    table = screen.layers["mrna"].assign(flat=1.0)
    table.iloc[0, 0] = np.nan
    z = Standardiser.of_lines(table).line_z_scores("mrna", table.iloc[:, ::-1])
    np.testing.assert_allclose(z, ((table - table.mean()) / table.std()).drop(columns="flat"), atol=1e-5)
    as_patients = Standardiser.of(table.to_numpy(), table.columns, "mrna").apply(table.to_numpy())
    np.testing.assert_allclose(np.nan_to_num(z), as_patients[:, :-1], atol=1e-5)


def test_lines_may_lack_a_fifth_of_the_features_and_no_more(screen):
    table = screen.layers["mrna"]
    standardiser = Standardiser.of_lines(table)
    assert np.isnan(standardiser.line_z_scores("mrna", table.iloc[:, 12:])).sum() == 12 * len(table)
    with pytest.raises(sl.InputError, match="lacks 13 of the model's 60"):
        standardiser.line_z_scores("mrna", table.iloc[:, 13:])


def test_one_line_is_refused_for_its_measurements_but_only_most_lines_for_their_calls(screen):
    mrna, calls = screen.layers["mrna"].copy(), screen.layers["mutation"].copy()
    of_mrna, of_calls = Standardiser.of_lines(mrna), Standardiser.of_lines(calls)
    assert (of_mrna.calls, of_calls.calls) == (False, True)
    mrna.iloc[3] += 20
    with pytest.raises(sl.InputError, match="most values of L-3 lie"):
        of_mrna.line_z_scores("mrna", mrna)
    calls.iloc[3] = 2
    assert (of_calls.line_z_scores("mutation", calls)[3] > 2.5).all()
    calls.iloc[:50] = 2
    with pytest.raises(sl.InputError, match="another scale"):
        of_calls.line_z_scores("mutation", calls)
