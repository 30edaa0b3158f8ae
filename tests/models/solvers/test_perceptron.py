import numpy as np
import pytest
import torch

from salmonlib.models.solvers.perceptron import Perceptron


@pytest.mark.parametrize("sizes", [(4, 2), (3, 5, 1), (6, 11, 11, 9)])
def test_outputs_and_jacobian_products_equal_autograd(sizes):
    rng, network = np.random.default_rng(0), Perceptron(sizes)
    weights, tangent = rng.normal(size=(2, network.n_weights))
    x, cotangent = rng.normal(size=(7, sizes[0])), rng.normal(size=(7, sizes[-1]))

    def reference(flat):
        values = torch.tensor(x)
        for depth, places in enumerate(network.layers(np.arange(network.n_weights))):
            matrix, bias = (flat[each] for each in places)
            values = (values.tanh() if depth else values) @ matrix + bias
        return values

    jacobian = torch.autograd.functional.jacobian(reference, torch.tensor(weights)).numpy()
    outputs, jvp, vjp = network.at(weights, x)
    np.testing.assert_allclose(outputs, reference(torch.tensor(weights)))
    np.testing.assert_allclose(jvp(tangent), jacobian @ tangent)
    np.testing.assert_allclose(vjp(cotangent), np.tensordot(cotangent, jacobian))


def test_starting_weights_follow_the_seed_and_biases_are_free():
    network = Perceptron((3, 4, 2))
    assert (network.n_weights, network.penalised().sum()) == (26, 20)
    assert np.array_equal(network.initial(1), network.initial(1))
    assert not np.array_equal(network.initial(1), network.initial(2))
    assert np.array_equal(network.initial(1) != 0, network.penalised() == 1)
