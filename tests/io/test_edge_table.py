import io
from pathlib import PurePosixPath

import numpy as np
import pytest

from gchgnn.errors import DataWarning, InputError
from gchgnn.graphs import Reading
from gchgnn.io.edge_table import read_edge_table
from gchgnn.io.files import File
from gchgnn.io.sheet import read_sheet

FREE = Reading()
EDGES = "graph,source,target\nb,007,7\na,7,x\nb,7,x\n"
NODES = "graph;node;type;x;y\nb;x;C;1,5;2\nb;7;N;;3\nb;007;C;0,25;4\na;7;O;1;5\na;x;C;2;6\nc;z;N;3;7\n"


def sheet(text):
    return text and read_sheet(File(PurePosixPath("mine.csv"), lambda: io.BytesIO(text.encode())))


def read(edges, nodes=None, labels=None, hints=FREE, **named):
    return read_edge_table(sheet(edges), Reading(**named), hints, sheet(nodes), sheet(labels))


def edge_sets(graphs):
    def edges(graph):
        sources = np.repeat(graph.node_ids, np.diff(graph.edge_ptr))
        return {(a, b) for a, b in zip(sources, graph.node_ids[graph.neighbours], strict=True) if a < b}

    return [(graph.ids[0], edges(graph)) for graph in graphs]


@pytest.mark.parametrize("header", ["graph,source,target", "Graph ID,From,To", "graphId,node_1,node_2", "net,u,v"])
def test_ids_are_as_written_and_local_to_their_graph(header):
    graphs = read(EDGES.replace("graph,source,target", header))
    assert edge_sets(graphs) == [("b", {("007", "7"), ("7", "x")}), ("a", {("7", "x")})]
    assert graphs.node_ids.tolist() == ["007", "7", "x", "7", "x"]


@pytest.mark.parametrize("text", ["1 2\n2 3\n", "src,dst\n1.0,2\n2.0,3\n", ",src,dst,weight\n0,1,2,1\n1,2,3,2\n"])
def test_edges_alone_are_one_graph(text):
    graphs = read(text)
    assert edge_sets(graphs) == [("mine", {("1", "2"), ("2", "3")})]
    assert graphs.notes.unused == (("weights",) if "weight" in text else ())


def test_the_edges_may_carry_what_describes_their_graph():
    graphs = read("g,src,dst,target,split,time\na,1,2,x,train,1\nb,1,2,y,test,2\na,2,3,,train,3\n")
    assert graphs.labels.tolist() == ["x", "y"]
    assert {name: cells.tolist() for name, cells in graphs.columns.items()} == {
        "g": ["a", "b"],
        "split": ["train", "test"],
    }
    assert graphs.reading == Reading(graph_column="g", source_column="src", target_column="dst", label_column="target")


def test_nodes_and_labels_add_isolated_nodes_and_empty_graphs():
    graphs = read(EDGES, NODES, "id,class,split\na,1,test\nd,0,train\nb,0,train\nc,NA,train\n")
    assert edge_sets(graphs)[:2] == edge_sets(read(EDGES))
    assert (graphs.ids.tolist(), np.diff(graphs.node_ptr).tolist()) == (list("bacd"), [3, 2, 1, 0])
    assert graphs.labels.tolist() == [0, 1, None, 0]
    assert graphs.columns["split"].tolist() == ["train", "test", "train", "train"]
    assert [graphs.node_labels.names[code] for code in graphs.node_labels.codes] == list("CNCOCN")
    np.testing.assert_array_equal(graphs.node_attributes.T, [[1.5, np.nan, 0.25, 1, 2, 3], [2, 3, 4, 5, 6, 7]])


def test_a_model_fixes_the_order_of_attributes():
    with pytest.warns(DataWarning, match="attribute 'gone'"):
        graphs = read(EDGES, NODES, hints=Reading(attribute_columns=("Y", "gone", "x"), graph_column="other"))
    np.testing.assert_array_equal(graphs.node_attributes[0], [2, np.nan, 1.5])
    assert read(EDGES, NODES, attributes=False).node_attributes is None


def test_a_copy_of_the_label_among_the_nodes_is_not_read():
    graphs = read("g,u,v,y\na,1,2,0\nb,1,2,1\n", "g,node,y\na,1,0\na,2,0\nb,1,1\nb,2,1\n")
    assert graphs.node_attributes is None


def test_ids_that_do_not_match_warn():
    with pytest.warns(DataWarning, match="seem not to match.*'A'.*'a'"):
        read(EDGES, labels="graph,label\nA,1\nb,0\n")
    with pytest.warns(DataWarning, match="4 node.*'7' of graph 'b'"):
        read(EDGES, "graph,node\nb,007\n")


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        (["case,source,target\na,1,2\na,2,3\nb,1,2\n"], "'case'.*--graph-column"),
        (["graph,graph_id,source,target\na,1,1,2\n"], "'graph', 'graph_id' could each.*--graph-column"),
        (["1,1,2\n1,2,3\n"], "'column 3'.*--source-column"),
        (["graph,source,other\na,1,2\n"], "--target-column"),
        (["graph,source,target\n"], "no rows"),
        ([EDGES + "a,,x\n"], "line 5: the cell in column 'source' is empty"),
        (["graph,source,target,label\na,1,2,x\na,2,3,y\n"], "line 3: graph 'a' has 'y' .* 'x' on line 2"),
        ([EDGES, None, "graph,label\na,1\nb,1\na,0\n"], "line 4: graph 'a' has '0'"),
        ([EDGES, NODES + "a;x;C;1;1\n"], "line 8: node 'x' is already on line 6"),
        ([EDGES, NODES + "a;w;C;high;1\n"], "line 8: 'high' in column 'x' is not a plain number"),
        ([EDGES, NODES + "a;w;C;1;1,234\n"], "line 8: '1,234' .* thousands separator"),
        ([EDGES, "node,label\n7,C\n"], "Call it 'graph'"),
    ],
)
def test_a_fault_is_named(tables, message):
    with pytest.raises(InputError, match=message):
        read(*tables)


def test_a_published_edge_list(data):
    rows = read_sheet(File.on_disk(data / "formats" / "food_edges.csv"))
    graphs = read_edge_table(rows, FREE, FREE)
    assert len(graphs) == 1
    assert graphs.summary()["edges"] + graphs.notes.self_loops == len(rows) == 2102
