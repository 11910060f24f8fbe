import subprocess
import sys
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
import torch
from scipy import sparse

from gchgnn.errors import InputError
from gchgnn.graphs import GraphCollection, Notes, Reading, as_collection, concatenate, demo_graphs, to_networkx

PATH = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])


def texts(coded):
    return [coded.names[code] for code in coded.codes]


@pytest.fixture
def pyg():
    return pytest.importorskip("torch_geometric.data")


def test_networkx_graphs_keep_ids_labels_and_attributes():
    graph = nx.MultiDiGraph(y=np.array([1]), split="test")
    graph.add_node((0, 1), label=(0, 1), element="C", x=np.array([0.5, 1]))
    graph.add_node("b", label="b", element="O", x=torch.tensor([2.0, 3]))
    graph.add_edges_from([("b", (0, 1), {"type": "p", "weight": 1}), ("b", (0, 1), {"type": "q", "weight": 2})])
    graphs = as_collection([graph, nx.Graph()])
    assert (graphs.ids_of_nodes(0).tolist(), graphs.ids_of_nodes(-1).tolist()) == ([(0, 1), "b"], [])
    assert (texts(graphs.node_labels), texts(graphs.edge_labels)) == (["C", "O"], ["p|q"] * 2)
    assert (graphs.node_attributes.tolist(), graphs.labels.tolist()) == ([[0.5, 1], [2, 3]], [1, None])
    assert (graphs.notes.unused, graphs.columns["split"].tolist()) == (("direction", "weights"), ["test", ""])
    back = to_networkx(graphs, 0)
    assert back.nodes[1] == {"id": "b", "label": "O", "attributes": [2, 3]}
    assert list(back.edges(data="label")) == [(0, 1, "p|q")]


def test_a_hint_keeps_labels_that_equal_the_ids_by_chance():
    graph = nx.path_graph(2)
    nx.set_node_attributes(graph, {0: 0, 1: 1}, "label")
    assert texts(as_collection(graph).node_labels) == ["", ""]
    assert texts(as_collection(graph, Reading(node_label_column="label")).node_labels) == ["0", "1"]


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array, sparse.lil_matrix, torch.tensor, nx.Graph])
def test_a_graph_may_come_alone_or_in_a_sequence(kind):
    assert as_collection(kind(PATH)).neighbours.tolist() == [1, 0, 2, 1]
    assert as_collection((kind(PATH), kind(PATH[:2, :2]))).node_ptr.tolist() == [0, 3, 5]


def test_matrices_are_checked_and_their_losses_noted():
    assert len(as_collection(np.stack([PATH] * 4))) == 4
    assert as_collection(np.triu(PATH) * [1, 2, 3]).notes.unused == ("direction", "weights")
    for matrix, message in (PATH[:2], "square"), (PATH * np.nan, "NaN"), (sparse.coo_array((10**12,) * 2), "at most"):
        with pytest.raises(InputError, match=message):
            as_collection(matrix)


@pytest.mark.parametrize(
    ("x", "labels", "attributes"),
    [
        ([[0.0, 1], [1, 0]], ["1", "0"], None),
        ([[6, 0], [8, 1]], ["6,0", "8,1"], None),
        ([1, 1], ["1", "1"], None),
        ([[2.0], [1.0]], ["", ""], [[2], [1]]),
    ],
)
def test_pyg_data_converts_alike_alone_and_together(pyg, x, labels, attributes):
    x = torch.tensor(x)
    item = pyg.Data(x, torch.tensor([[0, 1], [1, 0]]), torch.eye(3)[[2, 2]], torch.tensor([4]))
    dataset = pyg.InMemoryDataset()
    dataset.data, dataset.slices = dataset.collate([item, item])
    for source in item, [item, item], pyg.Batch.from_data_list([item, item]), dataset:
        last = as_collection(source)[-1]
        assert (texts(last.node_labels), texts(last.edge_labels), last.labels.tolist()) == (labels, ["2", "2"], [4])
        assert attributes == (None if last.node_attributes is None else last.node_attributes.tolist())


def test_faulty_pyg_data_is_refused(pyg):
    with pytest.raises(InputError, match="edge_index of graph 0"):
        as_collection([pyg.Data(torch.ones(2, 1), torch.tensor([[0], [2]])), pyg.Data(torch.ones(2, 1))])
    with pytest.raises(InputError, match="graph 1 has 2 columns"):
        as_collection([pyg.Data(torch.ones(2, 1)), pyg.Data(torch.ones(2, 2))])


def test_molecules_and_other_kinds_keep_their_places():
    chem, pandas = pytest.importorskip("rdkit.Chem"), pytest.importorskip("pandas")
    for smiles in pandas.Series(["CCO", None, "C"]), np.array(["CCO", "?", "C"]):
        assert as_collection(smiles).node_ptr.tolist() == [0, 3, 3, 4]
    graphs = as_collection(["CC", PATH, None, chem.MolFromSmiles("C")])
    assert (np.diff(graphs.node_ptr).tolist(), graphs.ids.tolist()) == ([2, 3, 0, 1], [0, 1, 2, 3])
    assert (graphs.parsed.tolist(), list(map(bool, graphs.molecules))) == ([1, 1, 0, 1], [1, 0, 0, 1])
    assert len(as_collection("CCO")) == 1


def test_concatenation_carries_every_field():
    rich = replace(
        GraphCollection.from_edges([1, 0], [], node_ids=["a"], node_attributes=[[0.5]]),
        errors=np.array(["", "bad"]),
        columns={"split": np.array(["train", "test"])},
        notes=Notes(self_loops=1, unused=("weights",)),
        reading=Reading(label_column="y"),
    )
    plain = GraphCollection.from_edges([2], [], node_attributes=[1, 2])
    both = concatenate([rich, plain])
    assert (both.node_ids.tolist(), both.node_attributes.tolist()) == (["a", 0, 1], [[0.5], [1], [2]])
    assert (both.errors.tolist(), both.columns["split"].tolist()) == (["", "bad", ""], ["train", "test", ""])
    assert (both.notes, concatenate(list(rich)).reading) == (rich.notes, rich.reading)
    with pytest.raises(InputError, match="with 0 and with 1 continuous"):
        concatenate([rich, demo_graphs(1)])


def test_no_optional_package_is_imported_to_tell_a_type():
    code = (
        "import sys, numpy, gchgnn.io, gchgnn.graphs as g; g.as_collection([numpy.eye(2)]);"
        "assert not {'networkx', 'rdkit', 'torch_geometric'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
