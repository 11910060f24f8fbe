import json

import networkx as nx
import numpy as np
import pytest

from gchgnn.errors import InputError
from gchgnn.io import read_graphs

RICH = {"directed": True, "edge_label_column": "label", "edge_weight_column": "weight"}
ROWS = [(1, 2, "a", 2), (2, 3, "b", 3), (3, 2, "c", 5)]
TU = {"S_A.txt": "1,2\n2,3\n3,2\n", "S_graph_indicator.txt": "1\n1\n1\n", "S_edge_labels.txt": "a\nb\nc\n"}


def written(folder, files):
    """The path of the first file."""
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder / next(iter(files))


def digraph():
    return nx.DiGraph([(a, b, {"label": label, "weight": weight}) for a, b, label, weight in ROWS])


def edge_texts(graphs):
    return [graphs.edge_labels.names[code] for code in graphs.edge_labels.codes]


LINKS = nx.node_link_data(digraph(), edges="links")
SOURCES = [
    {"g.csv": "graph,source,target,label,weight\ng,1,2,a,2\ng,2,3,b,3\ng,3,2,c,5\n"},
    {"g.graphml": "\n".join(nx.generate_graphml(digraph()))},
    {"g.gml": "\n".join(nx.generate_gml(digraph()))},
    {"g.json": json.dumps(LINKS)},
    {"g.json": json.dumps({"nodes": LINKS["nodes"], "links": LINKS["links"]})},
    {"g.edgelist": "\n".join(nx.generate_edgelist(digraph()))},
    TU | {"S_edge_attributes.txt": "2\n3\n5\n"},
    None,
]


@pytest.mark.parametrize("files", SOURCES)
def test_formats_agree_and_hints_repeat_the_options(tmp_path, files):
    source = written(tmp_path, files) if files else [digraph()]
    first = read_graphs(source, **RICH)
    for graphs in first, read_graphs(source, hints=first.reading):
        assert edge_texts(graphs) == ["out:a", "in:a", "out:b;in:c", "out:c;in:b"]
        np.testing.assert_array_equal(graphs.edge_weights, [2, np.nan, 3, 5])
        assert (graphs.notes.unused, graphs.notes.ignored) == ((), ())
        assert {name: getattr(graphs.reading, name) for name in RICH} == RICH


@pytest.mark.parametrize("files", SOURCES)
@pytest.mark.parametrize("option", ["edge_label_column", "edge_weight_column"])
def test_a_remembered_edge_column_must_exist(tmp_path, files, option):
    hints = read_graphs([nx.Graph([(0, 1, {"calls": 1})])], **{option: "CALLS"}).reading
    with pytest.raises(InputError, match="'calls'"):
        read_graphs(written(tmp_path, files) if files else [digraph()], hints=hints)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"g.csv": "source,target,weight\n1,2,\n2,3,inf\n"}, r"g.csv, line 3: 'inf'"),
        ({"g.edgelist": "1 2 0.5\n2 3 heavy\n"}, r"g.edgelist, line 2: the weight 'heavy'"),
        ({"g.json": json.dumps(LINKS).replace("5", '"x"')}, r"g.json: edge \(3, 2\): the weight 'x'"),
        (TU | {"S_edge_attributes.txt": "2\ninf\n5\n"}, r"S_edge_attributes.txt, line 2: the weight inf"),
        (TU | {"S_edge_attributes.txt": "2,1\n3,1\n5,1\n"}, r"3 rows of 2 value"),
    ],
)
def test_a_bad_weight_is_located(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        read_graphs(written(tmp_path, files), edge_weight_column="weight")


def test_a_third_column_is_what_the_option_says(tmp_path):
    path = written(tmp_path, {"g.edgelist": "1 2 4\n2 3\n"})
    np.testing.assert_array_equal(read_graphs(path, edge_weight_column="weight").edge_weights, [4, 4, np.nan, np.nan])
    assert edge_texts(read_graphs(path, edge_label_column="label")) == ["4", "4", "", ""]


def test_a_table_notes_only_what_is_not_used(tmp_path):
    rows = "".join(f"{graph},ann,bob,call,1\n{graph},bob,cy,mail,\n" for graph in "fgh")
    path = written(tmp_path, {"g.csv": f"graph,source,target,type,weight\n{rows}"})
    assert read_graphs(path).notes.unused == ("weights", "edge types", "node ids that recur across graphs")
    graphs = read_graphs(path, edge_label_column="type", edge_weight_column="weight", node_ids_as_labels=True)
    assert (graphs.notes.unused, graphs.node_labels.names) == ((), ("ann", "bob", "cy"))
    assert {name: column.tolist() for name, column in graphs.columns.items()} == {"graph": ["f", "g", "h"]}


def test_tu_nodes_are_labelled_by_their_place_in_their_graph(tmp_path):
    path = written(tmp_path, {"S_A.txt": "1,2\n3,4\n", "S_graph_indicator.txt": "1\n1\n2\n2\n"})
    assert read_graphs(path, node_ids_as_labels=True).node_labels.codes.tolist() == [0, 1, 0, 1]
    with pytest.raises(InputError, match="--stereo applies to molecules only"):
        read_graphs(path, stereo=True)


def test_a_sheet_gives_measurements_stereo_and_its_id_column(tmp_path):
    pytest.importorskip("rdkit")
    path = written(tmp_path, {"m.csv": "id,smiles,log S\na,C/C=C/C,-0.77\na,CC,-3.30\n"})
    graphs = read_graphs(path, label_column="log S", stereo=True)
    assert (graphs.labels.astype(float).tolist(), graphs.columns["id"].tolist()) == ([-0.77, -3.3], ["a", "a"])
    assert graphs.edge_labels.names == read_graphs(["C/C=C/C"], stereo=True).edge_labels.names == ("double,E", "single")
    with pytest.raises(InputError, match="--directed does not apply to molecules"):
        read_graphs(path, directed=True)


def test_graph_attributes_in_python_become_ids_labels_and_columns():
    items = [nx.Graph([(0, 1)], key="a", dose=2, sick=1), nx.Graph([(0, 1)], key="b", dose=np.nan, sick=0)]
    graphs = read_graphs(items, id_column="key", label_column="sick")
    assert (graphs.ids.tolist(), graphs.labels.tolist()) == (["a", "b"], [1, 0])
    assert {name: column.tolist() for name, column in graphs.columns.items()} == {"key": ["a", "b"], "dose": ["2", ""]}
    with pytest.raises(InputError, match="label_column applies to files and networkx graphs"):
        read_graphs([np.eye(2)], label_column="sick")
