import numpy as np
import pytest
import torch
from torch.nn.functional import cosine_similarity, cross_entropy, kl_div, mse_loss
from torch.testing import assert_close

from gchgnn import InputError, load
from gchgnn.nodes import GCN, GCNClassifier, ImSSL, ImSSLClassifier, Objective, as_node_graph, imssl
from gchgnn.nodes.augmentations import AUGMENTATIONS
from gchgnn.nodes.gcn import View
from tests.nodes.made import communities

EDGES, X, Y = communities()
GRAPH = as_node_graph(EDGES, Y, features=X)
VIEW = View.of(GRAPH, torch.zeros(()))


def test_the_gcn_equals_two_of_pygs_layers():
    GCNConv = pytest.importorskip("torch_geometric.nn").GCNConv
    ours, first, second = GCN(30, 3, dim=8).eval(), GCNConv(30, 8), GCNConv(8, 3)
    ours.bias.data.normal_()
    first.lin.weight.data, first.bias.data = ours.weight.T, ours.bias
    second.lin.weight.data, second.bias.data = ours.output.weight, ours.output.bias
    ends = torch.tensor(np.stack(EDGES.nonzero())).long()
    assert_close(ours(GRAPH), second(first(torch.tensor(X), ends).relu(), ends))


@pytest.mark.parametrize("divergence", ["kl", "squared"])
@pytest.mark.parametrize("augmentation", ["attributes", "nodes"])
def test_the_loss_and_its_gradients_equal_a_dense_transcription(divergence, augmentation, monkeypatch):
    torch.manual_seed(0)
    views = [AUGMENTATIONS[augmentation](VIEW, 0.3) for _ in range(2)]
    monkeypatch.setitem(AUGMENTATIONS, "fixed", lambda view, share, rest=iter(views): next(rest))  # noqa: B008
    network, nodes, classes = ImSSL(30, 3, dim=8, dropout=0), torch.arange(9), torch.tensor(Y[:9])
    objective = Objective(weights=(0.2, 5, 0.8), augmentation="fixed", divergence=divergence, contrasted=None)
    found = network.loss(GRAPH, nodes, classes, objective)

    def embed(view):
        linked = view.edges.dense() + torch.eye(150)
        smooth, gcn = linked / (linked.sum(0) * linked.sum(1)[:, None]).sqrt(), network.encoder
        return (
            smooth @ (smooth @ view.features.dense() @ gcn.weight + gcn.bias).relu() @ gcn.output.weight.T
            + gcn.output.bias
        )

    def gap(view, kept):
        p, q = (network.output(embed(each))[kept].softmax(1) for each in (VIEW, view))
        return kl_div(q.log(), p, reduction="batchmean") if divergence == "kl" else mse_loss(q, p)

    def contrast(u, v):
        across, within = ((cosine_similarity(u[:, None], w, 2) / 0.5).exp() for w in (v, u))
        return -(across.diag() / (across.sum(1) + within.sum(1) - within.diag())).log().mean()

    kept = [torch.ones(150, dtype=torch.bool) if view.present is None else view.present for view in views]
    u, v = (embed(view)[kept[0] & kept[1]] for view in views)
    expected = 0.2 * cross_entropy(network.output(embed(VIEW))[nodes], classes)
    expected = expected + 5 * sum(map(gap, views, kept)) / 2 + 0.8 * (contrast(u, v) + contrast(v, u)) / 2
    assert_close(found, expected)
    assert_close(*(torch.autograd.grad(loss, [*network.parameters()]) for loss in (found, expected)))


@pytest.mark.parametrize("name", AUGMENTATIONS)
def test_an_augmentation_changes_its_share_and_keeps_edges_symmetric(name):
    torch.manual_seed(0)
    view = AUGMENTATIONS[name](VIEW, 0.3)
    edges, features, before = view.edges.dense(), view.features.dense(), VIEW.edges.dense()
    assert_close(edges, edges.T)
    assert not edges.diag().any()
    if name == "attributes":
        assert_close(edges, before)
        kept = features.sum() / X.sum()
    elif name == "edges":
        assert edges.sum() == before.sum()
        kept = (edges.minimum(before)).sum() / before.sum()
    else:
        assert_close(edges, before * view.present * view.present[:, None])
        assert_close(features, torch.tensor(X) * view.present[:, None])
        kept = view.present.float().mean()
    assert kept.item() == pytest.approx(0.7, abs=0.08)


def test_walks_keep_nodes_with_their_neighbours():
    torch.manual_seed(0)
    walked, dropped = (AUGMENTATIONS[name](VIEW, 0.9) for name in ("walks", "nodes"))
    assert (walked.edges.dense().sum(1) > 0)[walked.present].float().mean() > 0.9
    assert (dropped.edges.dense().sum(1) > 0)[dropped.present].float().mean() < 0.7


@pytest.mark.parametrize("name", AUGMENTATIONS)
def test_each_augmentation_learns_a_class_from_two_labels(name):
    train = np.r_[np.flatnonzero(Y < 2)[:20], 2, 5]
    model = ImSSLClassifier(augmentation=name, epochs=40).fit(GRAPH, train=train, valid=np.arange(60, 90))
    assert (model.predict(GRAPH) == Y)[90:][Y[90:] == 2].mean() > 0.8


def test_the_contrast_sees_a_bounded_number_of_nodes(monkeypatch):
    shapes, contrast = set(), imssl.contrast
    monkeypatch.setattr(imssl, "contrast", lambda a, b, *rest: shapes.add((len(a), len(b))) or contrast(a, b, *rest))
    ImSSLClassifier(contrasted=40, epochs=1).fit(GRAPH)
    assert shapes == {(40, 80)}


def test_an_encoder_of_ones_own_trains_and_is_supplied_again_on_loading(tmp_path):
    GraphSAGE = pytest.importorskip("torch_geometric.nn").GraphSAGE

    def encoder(inputs, dim):
        return GraphSAGE(inputs, dim, 2)

    model = ImSSLClassifier(encoder=encoder, epochs=20).fit(GRAPH, train=np.arange(30))
    assert (model.predict(GRAPH) == Y).mean() > 0.9
    model.save(tmp_path)
    np.testing.assert_array_equal(load(tmp_path, encoder=encoder).predict_proba(GRAPH), model.predict_proba(GRAPH))
    with pytest.raises(InputError, match=r"load\(path, encoder="):
        load(tmp_path)
    with pytest.raises(InputError, match="not the one that the model was fitted with"):
        load(tmp_path, encoder=lambda inputs, dim: GraphSAGE(inputs, dim, 3))


def test_oversampling_and_weights_give_each_class_the_same_say():
    nodes, codes = torch.tensor([10, 11, 12, 13, 14, 15, 16]), torch.tensor([1, 0, 0, 2, 0, 1, 0])
    drawn, classes, _ = GCNClassifier(balance="oversampling")._balanced(nodes, codes)
    assert classes.bincount().tolist() == [4, 4, 4]
    assert_close(codes[drawn - 10], classes)
    assert GCNClassifier(balance="weights")._balanced(nodes, codes)[2].tolist() == [0.25, 0.5, 1]
