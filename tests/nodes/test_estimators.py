import pickle
from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp
import torch
from sklearn.base import clone

from gchgnn import DataWarning, GChgnn, InputError, demo_graphs, load
from gchgnn.nodes import (
    GCN,
    GTN,
    GCNClassifier,
    GTNClassifier,
    ImSSL,
    ImSSLClassifier,
    as_node_graph,
    evaluate_nodes,
    supernode_graph,
)
from gchgnn.nodes.protocol import completed, imbalanced
from gchgnn.supernodes.vocabulary import Vocabulary
from tests.nodes.made import communities

pyg = pytest.importorskip("torch_geometric.data")

EDGES, X, Y = communities()
ENDS = torch.tensor(np.stack(EDGES.nonzero())).long()
SPLIT = np.repeat(np.array(["train", "valid", "test"], object), [60, 30, 60])
GRAPH = replace(as_node_graph(EDGES, Y, features=X), split=SPLIT)
each = pytest.mark.parametrize("kind", [GTNClassifier, ImSSLClassifier, GCNClassifier])


@each
def test_matrices_data_and_hetero_data_give_one_result(kind):
    masks = {"train_mask": torch.tensor(SPLIT == "train"), "val_mask": torch.tensor(SPLIT == "valid")}
    data, hetero = pyg.Data(x=torch.tensor(X), edge_index=ENDS, y=torch.tensor(Y), **masks), pyg.HeteroData()
    hetero["user"].update({"x": data.x.to_sparse(), "y": data.y[:, None], **masks})
    hetero["user", "knows", "user"].edge_index = ENDS.flip(1)
    model = kind(epochs=5).fit(EDGES, Y, features=sp.csr_matrix(X), train=np.arange(60), valid=SPLIT == "valid")
    for graph in data, hetero:
        found = kind(epochs=5).fit(graph).predict_proba(graph)
        np.testing.assert_allclose(found, model.predict_proba(EDGES, features=X), atol=1e-5)


@each
def test_a_model_learns_and_survives_saving_pickling_and_renumbering(kind, tmp_path):
    names, state = np.array(["a", "b", "c"]), torch.get_rng_state()
    model = clone(kind(epochs=30)).fit(GRAPH, names[Y])
    assert torch.equal(state, torch.get_rng_state())
    assert (model.predict(GRAPH) == names[Y])[90:].mean() > 0.85
    model.save(tmp_path)
    order, expected = np.random.default_rng(0).permutation(150), model.predict_proba(GRAPH)
    for copy in load(tmp_path), pickle.loads(pickle.dumps(model)):
        assert (copy.get_params(), copy.classes_.tolist()) == (model.get_params(), ["a", "b", "c"])
        np.testing.assert_allclose(
            copy.predict_proba(EDGES[order][:, order], features=X[order]), expected[order], atol=1e-5
        )


@each
def test_test_labels_change_nothing_and_an_isolated_node_goes_by_its_features(kind):
    edges, features = sp.block_diag([EDGES, sp.csr_array((3, 3))]), np.r_[X, np.arange(30) % 3 == np.c_[:3]]
    graph = replace(as_node_graph(edges, features=features), split=np.r_[SPLIT, ["test"] * 3])
    a, b = (kind(epochs=30).fit(graph, y).predict_proba(graph) for y in (np.r_[Y, :3], np.r_[Y[:90], [7] * 63]))
    np.testing.assert_array_equal(a, b)
    assert a[-3:].argmax(1).tolist() == [0, 1, 2]


@each
def test_the_unit_of_the_edge_weights_has_no_say(kind):
    small, large = (
        kind(epochs=5).fit(EDGES * unit, Y, features=X).predict_proba(EDGES * unit, features=X) for unit in (1e-3, 1e13)
    )
    np.testing.assert_allclose(small, large, atol=1e-4)


def test_a_part_that_is_not_given_is_the_graphs_own_and_masks_may_be_numbers():
    expected = GCNClassifier(epochs=5).fit(GRAPH).predict_proba(GRAPH)
    for part in "train", "valid":
        model = GCNClassifier(epochs=5).fit(GRAPH, **{part: (part == SPLIT).astype(np.uint8)})
        np.testing.assert_array_equal(model.predict_proba(GRAPH), expected)


def test_minus_one_is_unknown_in_pyg_and_elsewhere_a_class_with_a_warning():
    y = np.where(np.arange(150) < 60, Y, -1)
    data = pyg.Data(x=torch.tensor(X), edge_index=ENDS)
    assert GCNClassifier(epochs=0).fit(data, torch.tensor(y)).classes_.tolist() == [0, 1, 2]
    with pytest.warns(DataWarning, match="-1 is a class"):
        assert GCNClassifier(epochs=0).fit(EDGES, y).classes_.tolist() == [-1, 0, 1, 2]


def test_labels_that_are_names_and_classes_too_small_to_test_get_a_warning():
    with pytest.warns(DataWarning, match="a class of its own"):
        GCNClassifier(epochs=0).fit(EDGES, np.arange(150))
    with pytest.warns(DataWarning, match="No test node has the class '9', so"):
        evaluate_nodes(as_node_graph(EDGES, np.r_[Y[:147], 8, 8, 9]), GCNClassifier(epochs=0), runs=1)


def test_hetero_features_are_found_by_type_when_the_numbers_of_nodes_change():
    def made(items, tags, width=30):
        data = pyg.HeteroData(user={"x": torch.tensor(X[:, :width]), "y": torch.tensor(Y)})
        data["item"].num_nodes, data["tag"].num_nodes = items, tags
        data["user", "has", "tag"].edge_index = torch.stack([torch.arange(150), torch.tensor(Y)])
        data["user", "buys", "item"].edge_index = torch.zeros(2, 0, dtype=torch.int64)
        return data

    model = GTNClassifier(epochs=3).fit(made(20, 10))
    np.testing.assert_allclose(model.predict_proba(made(19, 12)), model.predict_proba(made(20, 10)), atol=1e-6)
    with pytest.raises(InputError, match=r"lacks the features .user\.x of width 30"):
        model.predict(made(21, 10, 29))
    with pytest.raises(InputError, match="target type 'user', and not 'tag'"):
        GTNClassifier().fit(as_node_graph(made(20, 10)), target_type="tag")


@pytest.mark.parametrize(
    "make", [lambda width: GTN(width, 3, 2), lambda width: ImSSL(width, 3), lambda width: GCN(width, 3)]
)
def test_a_module_takes_features_in_any_form_and_edge_types_in_any_order(make):
    network, chain = make(30).eval(), sp.eye_array(150, k=1)
    expected = network({"a": EDGES, "b": chain}, torch.tensor(X))
    for features in X, sp.csr_matrix(X):
        torch.testing.assert_close(network({"b": chain, "a": EDGES}, features), expected)
    with pytest.raises(InputError, match="30 features or nodes where the network has 31"):
        make(31)([EDGES, chain], X)


def test_the_epoch_that_is_best_on_validation_nodes_is_kept():
    model = GCNClassifier(epochs=60).fit(GRAPH, np.where(SPLIT == "valid", (Y + 1) % 3, Y))
    stopped = GCNClassifier(epochs=model.epoch_).fit(GRAPH, np.where(SPLIT == "valid", (Y + 1) % 3, Y))
    assert model.epoch_ < 10
    np.testing.assert_array_equal(model.predict_proba(GRAPH), stopped.predict_proba(GRAPH))


@pytest.mark.parametrize("parts", [("valid", "test"), ("test",)])
def test_a_class_without_a_training_label_is_named_and_scored_as_wrong(parts):
    labels = np.where(np.isin(SPLIT, parts) | (Y != 1), Y, None)
    with pytest.warns(DataWarning, match="class 1 has no training label"):
        study = evaluate_nodes(replace(GRAPH, labels=labels), GCNClassifier(epochs=30), runs=1)
    assert study.model.classes_.tolist() == [0, 2]
    assert study.scores["model"]["accuracy"]["mean"] == pytest.approx(2 / 3, abs=0.04)


def test_minority_classes_keep_their_share_of_training_labels():
    def sizes(*arguments):
        return np.bincount(Y[imbalanced(SPLIT, Y, *arguments, seed=0) == "train"]).tolist()

    assert [sizes(10, None), sizes(5, ["0"]), sizes(100, [2]), sizes(1, None)] == [
        [20, 2, 2],
        [4, 20, 20],
        [20, 20, 1],
        [20] * 3,
    ]
    assert (imbalanced(SPLIT, Y, 10, None, 0) != imbalanced(SPLIT, Y, 10, None, 1)).any()
    assert (imbalanced(SPLIT, Y, 10, None, 0)[60:] == SPLIT[60:]).all()


def test_without_a_split_one_is_drawn_and_the_last_fit_has_all_labels():
    drawn = completed(np.full(150, "", object), Y, 0, test=True)
    assert [np.bincount(Y[drawn == part]).tolist() for part in ("train", "valid", "test")] == [
        [32] * 3,
        [8] * 3,
        [10] * 3,
    ]
    study = evaluate_nodes(as_node_graph(EDGES, Y, features=X), ImSSLClassifier(epochs=2), runs=2, controls=True)
    assert list(study.scores) == ["model", "gcn", "gcn_weights", "gcn_oversampling"]
    assert set(study.split) == {"train", "valid"}


@pytest.mark.parametrize(
    ("work", "cause"),
    [
        (lambda: GCNClassifier().fit(pyg.Data(x=torch.ones(3, 1), edge_index=ENDS)), r"edge \d+ names the node 3, but"),
        (lambda: GCNClassifier().fit(EDGES), "no labelled node"),
        (lambda: GCNClassifier().fit(EDGES, [1] * 150), "only the class 1"),
        (lambda: GCNClassifier().fit(EDGES, Y[:9]), "150 nodes to classify, and labels for 9"),
        (lambda: GCNClassifier().fit(EDGES, Y, features=X[:9]), "150 nodes, and features for 9"),
        (lambda: GCNClassifier().fit(EDGES, Y, features=X * np.nan), "NaN or infinite, at node number 0"),
        (lambda: GCNClassifier().fit(EDGES[:9], Y), r"is \(9, 150\)"),
        (lambda: GCNClassifier().fit(-EDGES, Y), "not negative"),
        (lambda: GCNClassifier().fit(GRAPH, train=[]), "train names no node"),
        (lambda: GCNClassifier().fit("cora.npz"), r"read_nodes\(path\)"),
        (lambda: GCNClassifier().fit(GRAPH, train=[1, 2], valid=[2]), "node 2 is both a train and a valid"),
        (lambda: GCNClassifier(epochs=0).fit(GRAPH).predict(EDGES), "150 features, and the model was fitted on 30"),
        (lambda: GTNClassifier().fit(sp.csr_array((150, 150)), Y), "has no edges"),
        (lambda: GTNClassifier(layers=0).fit(GRAPH), "layers must be"),
        (lambda: ImSSLClassifier(augmentation="mask").fit(GRAPH), "must be one of 'attributes'"),
        (lambda: evaluate_nodes(GRAPH, GCNClassifier(), imbalance_ratio=2, minority=[9]), "'9' has no training node"),
        (lambda: evaluate_nodes(GRAPH, GCNClassifier(), minority=[1]), "Give the ratio too"),
    ],
)
def test_bad_input_gets_its_cause(work, cause):
    with pytest.raises(InputError, match=cause):
        work()


def test_gtn_classifies_the_core_supernodes_of_an_exported_graph():
    graphs = demo_graphs(120)
    model = GChgnn(dim=4, epochs=0, types=["node", "radius2"]).fit(graphs)
    data, supernodes = supernode_graph(graphs, model), model.model_.encoder.describe(graphs).supernodes
    assert data.validate()
    holders, held = data["graph", "holds", "radius2"].edge_index
    own, shared = supernodes.by_type["radius2"].take(torch.tensor([7])).values, Vocabulary.of(supernodes, 2).by_type
    assert set(data["radius2"].key[held[holders == 7]].tolist()) == set(own.tolist()) & set(shared["radius2"].tolist())
    data = supernode_graph(graphs)
    predicted = GTNClassifier(layers=1).fit(data, train=np.arange(90)).predict(data)
    assert (np.array(data.classes)[predicted] == graphs.labels)[90:].mean() > 0.8
