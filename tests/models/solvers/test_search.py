import numpy as np

from salmonlib.models.solvers.search import Range, bayesian_search, best, grid_search


def bowl(penalty, units):
    return np.log10(penalty) ** 2 + (units - 7) ** 2 / 10


def test_a_grid_tries_every_combination_and_keeps_types():
    trials = grid_search(bowl, {"penalty": [0.1, 1.0, 10.0], "units": [3, 7]})
    assert trials["trial"].to_list() == [1, 2, 3, 4, 5, 6]
    assert best(trials) == {"penalty": 1.0, "units": 7}
    assert isinstance(best(trials)["units"], int)


def test_a_bayesian_search_is_seeded_quiet_and_homes_in(capfd):
    space = {"penalty": Range(1e-4, 1e4, log=True), "units": Range(1, 20)}
    trials = bayesian_search(bowl, space, 40, seed=1)
    assert trials.equals(bayesian_search(bowl, space, 40, seed=1))
    assert not trials[:5].equals(bayesian_search(bowl, space, 5, seed=2))
    assert trials["loss"][20:].median() < trials["loss"][:10].median() / 2
    assert trials["units"].dtype.kind == "i"
    assert capfd.readouterr() == ("", "")
