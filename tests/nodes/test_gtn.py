import itertools

import numpy as np
import pytest
import scipy.sparse as sp
import torch
from torch.testing import assert_close

from gchgnn import DataWarning
from gchgnn.nodes import GTN, GTNClassifier, evaluate_nodes, read_nodes
from gchgnn.nodes.graph import Relation
from tests.nodes.made import write_shop


def explicit(network, matrices, features):
    """The paper's form: products of N × N matrices from left to right, normalised after each."""
    eye = torch.eye(len(features), dtype=torch.float64)
    candidates = torch.stack([torch.tensor(m.toarray()).double() for m in matrices] + [eye] * network.identity)

    def normalised(matrix):
        degrees = matrix.sum(1, keepdim=True)
        return matrix / degrees.where(degrees > 0, 1)

    channels = []
    for weights in network.selections.softmax(2).unbind(1):
        path, *rest = torch.einsum("lt,tij->lij", weights, candidates)
        for selection in rest:
            path = normalised(path @ selection)
        channels.append((normalised(path + eye) @ features @ network.weight).relu())
    return network.output(network.hidden(torch.cat(channels, 1)).relu())


@pytest.mark.parametrize(("layers", "identity"), list(itertools.product([1, 2, 3], [True, False])))
def test_outputs_and_gradients_equal_those_of_the_explicit_products(layers, identity):
    torch.manual_seed(layers)
    rng = np.random.default_rng(layers)
    linked = (rng.random((3, 14, 14)) < 0.15) * rng.integers(1, 4, (3, 14, 14))
    linked[:, 0], linked[:, :, 0], linked[:, 1] = 0, 0, 0  # an isolated node, and a dead end
    matrices, features = list(map(sp.csr_array, linked)), torch.randn(14, 5, dtype=torch.float64, requires_grad=True)
    network = GTN(5, 3, 3, dim=4, layers=layers, identity=identity).double()
    torch.nn.init.normal_(network.selections)
    found, expected, mix = network(matrices, features), explicit(network, matrices, features), torch.randn(14, 3)
    assert_close(found, expected)
    inputs = [features, *network.parameters()]
    gradients = [torch.autograd.grad((scores * mix).sum(), inputs) for scores in (found, expected)]
    assert_close(*gradients)
    assert (gradients[0][1].abs().amax(2) > 1e-6).all()  # every selection learns
    assert_close(network(matrices, features, torch.tensor([5, 2])), expected[[5, 2]])


def test_a_metapaths_weight_sums_over_the_placings_of_the_identity():
    there, back = Relation("a", "to", "b"), Relation("b", "to", "a")
    network = GTN(1, 2, 2, channels=1, layers=1)
    network.selections.data = torch.tensor([[[0.5, 0.2, 0.3]], [[0.1, 0.7, 0.2]]]).log()
    paths = network.metapaths([there, back], "a")
    assert list(paths) == [(there, back), (there,), ()]
    assert list(paths.values()) == pytest.approx([0.5 * 0.7, 0.5 * 0.2 + 0.3 * 0.1, 0.3 * 0.2])


@pytest.mark.parametrize("seed", range(3))
def test_the_planted_metapath_ranks_first(seed, tmp_path):
    study = evaluate_nodes(read_nodes(write_shop(tmp_path, seed)), GTNClassifier(random_state=seed), runs=1)
    assert study.model.metapaths()[0][0] == "customer -> product -> maker"
    assert study.scores["model"]["accuracy"]["mean"] > 0.95


def test_without_the_identity_every_metapath_has_full_length(tmp_path):
    model = GTNClassifier(identity=False, layers=2, epochs=2).fit(read_nodes(write_shop(tmp_path)))
    assert {path.count("->") for path, _ in model.metapaths(None)} == {3}


def test_edge_types_between_the_same_nodes_are_named_and_get_their_reverse():
    chain, y = sp.eye_array(6, k=1), [0, 1] * 3
    model = GTNClassifier(layers=1, epochs=1).fit({"cites": chain, "knows": chain + chain.T}, y)
    steps = {path for path, _ in model.metapaths(None) if path.count("->") == 1}
    assert steps == {f"node -[{name}]-> node" for name in ("cites", "knows", "reverse of cites")}
    before = model.predict_proba({"cites": chain, "knows": chain + chain.T})
    with pytest.warns(DataWarning, match="does not know the edges .*'likes'"):
        after = model.predict_proba({"likes": chain, "knows": chain + chain.T, "cites": chain})
    np.testing.assert_array_equal(before, after)
