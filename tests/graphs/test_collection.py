import pickle
from itertools import permutations

import networkx as nx
import numpy as np
import pytest
from sklearn.model_selection import train_test_split

from gchgnn.errors import InputError
from gchgnn.graphs import Coded, GraphCollection, Notes, adjacency, as_collection, checks, concatenate

from_edges = GraphCollection.from_edges


def texts(coded):
    return [coded.names[code] for code in coded.codes]


def contents(graphs):
    arrays = graphs.node_ptr, graphs.edge_ptr, graphs.neighbours, graphs.labels, graphs.ids
    return [array.tolist() for array in arrays], texts(graphs.node_labels), texts(graphs.edge_labels)


@pytest.fixture
def graphs():
    """A path of three nodes, a graph without nodes, a lone node and one edge."""
    return from_edges(
        [3, 0, 1, 2],
        [[1, 2], [1, 0], [5, 4]],
        node_labels=list("CNOSCC"),
        edge_labels=[2, 1, 3],
        labels=[1, None, -1, 1],
        ids=list("wxyz"),
    )


def test_edges_become_symmetric_rows_of_local_nodes(graphs):
    assert graphs.node_ptr.tolist() == [0, 3, 3, 4, 6]
    assert graphs.edge_ptr.tolist() == [0, 1, 3, 4, 4, 5, 6]
    assert graphs.neighbours.tolist() == [1, 0, 2, 1, 1, 0]
    assert texts(graphs.edge_labels) == list("112233")
    assert (graphs.node_ptr.dtype, graphs.edge_ptr.dtype, graphs.neighbours.dtype) == ("i8", "i8", "i4")
    assert graphs.summary() == {
        "graphs": 4,
        "nodes": 6,
        "edges": 3,
        "labelled": 3,
        "classes": 2,
        "skipped": 0,
    }
    assert repr(graphs) == "GraphCollection(4 graphs, 6 nodes, 3 edges)"


def test_random_multigraphs_are_simplified_as_networkx_does():
    rng = np.random.default_rng(0)
    edges = rng.integers(0, 8, (150, 2)) + 8 * rng.integers(0, 5, (150, 1))
    kinds = rng.choice(list("abc"), 150)
    graphs = from_edges([8] * 5, edges, edge_labels=kinds)
    oracle = nx.MultiGraph((u, v, {"kind": k}) for (u, v), k in zip(edges, kinds, strict=True) if u != v)
    oracle.add_nodes_from(range(40))
    for u in range(40):
        row = slice(*graphs.edge_ptr[u : u + 2])
        assert graphs.neighbours[row].tolist() == sorted(v % 8 for v in oracle[u])
        sets = [sorted({edge["kind"] for edge in oracle[u][v].values()}) for v in sorted(oracle[u])]
        assert texts(graphs.edge_labels)[row] == ["|".join(kinds) for kinds in sets]


def test_merging_is_counted_and_ignores_row_order():
    for rows in permutations([(0, 1, "b"), (0, 1, "a"), (1, 0, "b"), (2, 2, "c"), (2, 1, "a")]):
        graphs = from_edges([3], [row[:2] for row in rows], edge_labels=[row[2] for row in rows])
        assert texts(graphs.edge_labels) == ["a|b", "a|b", "a", "a"]
        assert graphs.notes == Notes(repeated_edges=1, self_loops=1, one_way_edges=1, mixed_label_edges=1)


def test_missing_labels_are_blank():
    graphs = from_edges([2], [[0, 1]])
    assert graphs.node_labels.names == graphs.edge_labels.names == ("",)
    assert graphs.labels.tolist() == [None]


def test_given_codes_get_canonical_names():
    graphs = from_edges([3], [], node_labels=Coded(np.arange(3), ("1.0", "x", "1")))
    assert texts(graphs.node_labels) == ["1", "x", "1"]


@pytest.mark.parametrize(
    ("sizes", "edges", "extra", "cause"),
    [
        ([-1], [], {}, "0 or more"),
        ([1.5], [], {}, "integers"),
        ([10**12], [], {}, "at most 2,147,483,647 nodes"),
        ([2**62] * 4, [], {}, "at most"),
        ([2], [[0, 2]], {}, "out of range"),
        ([2], [[0, -1]], {}, "out of range"),
        ([2], [[0, 1, 1]], {}, "shape"),
        ([2], [[0, 1], [1]], {}, "differ in length"),
        ([1, 1], [[0, 1]], {}, "joins graph 0 to graph 1"),
        ([2], [], {"node_labels": [1]}, "node_labels has 1 entries"),
        ([2], [], {"edge_labels": [1]}, "edge_labels has 1 entries"),
        ([2], [], {"labels": 1}, "list or an array"),
        ([2], [], {"ids": [1, 2]}, "ids has 2 entries"),
        ([1], [], {"node_labels": Coded(np.array([1]), ("a",))}, "one of its 1 names"),
    ],
)
def test_bad_arrays_are_refused_with_the_cause(sizes, edges, extra, cause):
    with pytest.raises(InputError, match=cause):
        from_edges(sizes, edges, **extra)


@pytest.mark.parametrize(
    "index",
    [2, -1, slice(1, 3), slice(None, None, -2), [], [3, 3, -4], [True, False, False, True], ([1, 0], ...)],
)
def test_indexing_chooses_what_numpy_would(graphs, index):
    assert graphs[index].ids.tolist() == np.atleast_1d(graphs.ids[index]).tolist()
    assert graphs[index].shape == (len(graphs[index].ids),)


def test_a_selection_equals_the_same_graphs_built_afresh(graphs):
    expected = from_edges(
        [2, 3],
        [[0, 1], [2, 3], [3, 4]],
        node_labels=list("CCCNO"),
        edge_labels=[3, 1, 2],
        labels=[1, 1],
        ids=["z", "w"],
    )
    assert contents(graphs[[3, 0]]) == contents(expected)
    assert graphs[[3, 0]].labels.dtype == np.int64


@pytest.mark.parametrize("index", [4, -5, [0, 4], [True], 1.0, "w", [[0]], (0, 1)])
def test_a_bad_index_is_an_index_error(graphs, index):
    with pytest.raises(IndexError):
        graphs[index]


def test_pieces_and_pickles_give_the_collection_back(graphs):
    assert as_collection(graphs) is graphs
    pieces = list(graphs)
    for same in pieces, np.asarray(graphs), np.array(pieces), pickle.loads(pickle.dumps(graphs)):
        assert contents(as_collection(same)) == contents(graphs)
    assert len(as_collection([])) == 0


def test_concatenation_matches_labels_by_text():
    first = from_edges([2], [[0, 0]], node_labels=["b", "c"], labels=[1], ids=[7])
    second = from_edges([2], [[1, 1]], node_labels=["a", "b"], ids=["x"])
    both = concatenate([first, second])
    assert both.node_labels.codes.tolist() == [1, 2, 0, 1]
    assert (both.labels.tolist(), both.ids.tolist(), both.notes.self_loops) == ([1, None], [7, "x"], 2)


def test_scikit_learn_splits_a_collection(graphs):
    train, test, train_ids, test_ids = train_test_split(graphs, graphs.ids, random_state=0)
    assert (train.ids.tolist(), test.ids.tolist()) == (train_ids.tolist(), test_ids.tolist())


@pytest.mark.parametrize("other", ["MUTAG.zip", None, [None], [3], {"a": 1}, np.zeros((2, 2)).tolist()])
def test_other_things_are_not_graphs(other):
    with pytest.raises(InputError, match="GraphCollection"):
        as_collection(other)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("ordered", [False, True])
def test_edges_sorted_in_blocks_give_the_same_collection(monkeypatch, directed, ordered):
    random = np.random.default_rng(0)
    sizes = np.array([0, 1, 1, 5, 0, 9, 2, 6, 3, 0])  # the graphs of one node have only self-loops
    owner = random.choice([1, 2, 3, 5, 5, 7], 150)
    owner = np.sort(owner) if ordered else owner
    edges = (np.cumsum(sizes) - sizes)[owner, None] + random.integers(sizes[owner, None], size=(150, 2))
    options = {"edge_labels": random.choice(list("abc"), 150), "edge_weights": random.integers(9, size=150)}
    whole = from_edges(sizes, edges, directed=directed, **options)
    monkeypatch.setattr(adjacency, "_BLOCK", 7)
    monkeypatch.setattr(checks, "_BLOCK", 7)
    blocked = from_edges(sizes, edges, directed=directed, **options)
    assert (contents(blocked), blocked.notes) == (contents(whole), whole.notes)
    assert blocked.edge_labels.names == whole.edge_labels.names
    np.testing.assert_array_equal(blocked.edge_weights, whole.edge_weights)
    with pytest.raises(InputError, match=r"edges\[150\] = \[0, 1\] joins graph 1 to graph 2"):
        from_edges(sizes, [*edges, [0, 1]])
