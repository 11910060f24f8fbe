from itertools import permutations

import networkx as nx
import numpy as np
import pytest

from gchgnn.errors import InputError
from gchgnn.graphs import GraphCollection, Reading, as_collection, concatenate

DIRECTED = Reading(directed=True, edge_weight_column="weight")
RECUR = ("node ids that recur across graphs",)


def halves(graphs):
    """Each half-edge's label and weight, in CSR order, with None for NaN."""
    weights = [None if np.isnan(weight) else weight for weight in graphs.edge_weights]
    return [(graphs.edge_labels.names[code], w) for code, w in zip(graphs.edge_labels.codes, weights, strict=True)]


def pair(rows, directed):
    edges, labels, weights = [row[:2] for row in rows], [row[2] for row in rows], [row[3] for row in rows]
    return GraphCollection.from_edges([2], edges, edge_labels=labels, edge_weights=weights, directed=directed)


def node_texts(graphs):
    return [graphs.node_labels.names[code] for code in graphs.node_labels.codes]


@pytest.mark.parametrize(
    ("rows", "undirected", "from_0", "from_1"),
    [
        ([(0, 1, "x", 2)], ("x", 2), ("out:x", 2), ("in:x", None)),
        ([(1, 0, "", 0), (1, 1, "x", 9)], ("", 0), ("in", None), ("out", 0)),
        ([(0, 1, "", None), (1, 0, "", None)], ("", None), ("both", None), ("both", None)),
        ([(0, 1, "x", 2), (1, 0, "x", 2)], ("x", 2), ("both:x", 2), ("both:x", 2)),
        ([(0, 1, "x", 2), (0, 1, "x", 2), (0, 1, "x", None)], ("x", 4), ("out:x", 4), ("in:x", None)),
        ([(0, 1, "a", 2), (0, 1, "b", 1), (1, 0, "c", 3)], ("a|b|c", 6), ("out:a|b;in:c", 3), ("out:c;in:a|b", 3)),
    ],
)
def test_rows_fold_into_half_edges_in_any_order(rows, undirected, from_0, from_1):
    for order in permutations(rows):
        assert halves(pair(order, False)) == [undirected] * 2
        assert halves(pair(order, True)) == [from_0, from_1]


def test_weights_follow_their_graphs():
    graphs = GraphCollection.from_edges([3, 2], [[4, 3], [1, 2], [0, 1]], edge_weights=[7, 5, 3])
    assert (graphs.edge_weights.dtype, graphs[::-1].edge_weights.tolist()) == (np.float32, [7, 7, 3, 3, 5, 5])
    joined = concatenate([GraphCollection.from_edges([2], [[0, 1]]), graphs[1]])
    assert [weight for _, weight in halves(joined)] == [None, None, 7, 7]
    assert halves(GraphCollection.from_edges([1], [], edge_weights=[], directed=True)) == []
    assert halves(GraphCollection.from_edges([1], [], edge_weights=[])) == []


@pytest.mark.parametrize("weights", [[np.inf], [1e39], ["heavy"], [[1, 2]], [1, 2]])
def test_a_weight_is_one_finite_number(weights):
    with pytest.raises(InputError, match="edge_weights"):
        GraphCollection.from_edges([2], [[0, 1]], edge_weights=weights)


def test_added_columns_are_texts_in_a_copy():
    graphs = GraphCollection.from_edges([1, 1, 1], []).with_columns(site=["a", None, "b"])
    more = graphs.with_columns(dose=np.array([0.5, np.nan, 2]))
    assert {name: column.tolist() for name, column in more.columns.items()} == {
        "site": ["a", "", "b"],
        "dose": ["0.5", "", "2.0"],
    }
    assert list(graphs.columns) == ["site"]
    with pytest.raises(InputError, match="'dose' has 1 entries, where 3"):
        graphs.with_columns(dose=[1])


def test_all_kinds_of_object_agree_on_direction_and_weight():
    torch, data = pytest.importorskip("torch"), pytest.importorskip("torch_geometric.data")
    matrix = np.array([[0, 2, 0], [0, 0, 3], [0, 5, 0]])
    pyg = data.Data(edge_index=torch.tensor([[0, 1, 2], [1, 2, 1]]), edge_weight=torch.tensor([2.0, 3, 5]), num_nodes=3)
    for item in matrix, nx.DiGraph(matrix), pyg:
        graphs = as_collection([item, None], DIRECTED)
        assert halves(graphs) == [("out", 2), ("in", None), ("both", 3), ("both", 5)]
        assert (graphs.reading, graphs.notes.unused) == (DIRECTED, ())
        with pytest.raises(InputError, match="no edge has the attribute 'calls'"):
            as_collection([item], Reading(edge_weight_column="calls"))
        with pytest.raises(InputError, match="--stereo applies to molecules only"):
            as_collection([item], Reading(stereo=True))


def test_an_undirected_networkx_graph_runs_both_ways():
    assert halves(as_collection(nx.Graph([(0, 1, {"weight": 2})]), DIRECTED)) == [("both", 2)] * 2


def test_a_graph_without_edges_needs_no_weights():
    assert halves(as_collection(nx.empty_graph(2), DIRECTED)) == []


def test_a_collection_cannot_gain_a_direction():
    with pytest.raises(InputError, match="made without directed=True"):
        as_collection(pair([(0, 1, "x", 1)], False), DIRECTED)
    graphs = pair([(0, 1, "x", 1)], True)
    assert as_collection(graphs, DIRECTED) is graphs


def test_node_ids_join_the_labels_once():
    graph, hints = nx.path_graph(["AKT1", "TP53"]), Reading(node_ids_as_labels=True)
    graph.nodes["AKT1"]["label"] = "kinase"
    for source in [graph], as_collection([graph]), as_collection([graph], hints):
        assert node_texts(as_collection(source, hints)) == ["kinase,AKT1", "TP53"]
    assert node_texts(as_collection([np.eye(2), np.eye(1)], hints)) == ["0", "1", "0"]


@pytest.mark.parametrize(
    ("ids", "unused"),
    [(["AKT1", "TP53"], RECUR), ([207, 7157], RECUR), ([1, 2], ()), (["n0", "n1"], ()), (["a{}", "b{}"], ())],
)
def test_recurring_ids_are_noted_unless_they_are_running_numbers(ids, unused):
    graphs = [nx.path_graph([str(id_).format(number) for id_ in ids]) for number in range(3)]
    assert as_collection(graphs).notes.unused == unused
    assert as_collection(graphs, Reading(node_ids_as_labels=True)).notes.unused == ()
