import bz2
import gzip
import json
import lzma
import shutil
import sys

import networkx as nx
import numpy as np
import pytest

from gchgnn.errors import DataWarning, InputError
from gchgnn.graphs import Reading, as_collection, demo_graphs, to_networkx
from gchgnn.io import read_graphs

pytestmark = pytest.mark.filterwarnings("error::gchgnn.errors.DataWarning")


def contents(graphs):
    coded = [[labels.names[code] for code in labels.codes] for labels in (graphs.node_labels, graphs.edge_labels)]
    return graphs.node_ptr.tolist(), graphs.neighbours.tolist(), *coded


def node_link(graph, edges="links"):
    return nx.node_link_data(graph, edges=edges)


def gspan(graph):
    nodes = [f"v {node} {kind}" for node, kind in graph.nodes(data="type")]
    edges = [f"e {u} {v} {label}" for u, v, label in graph.edges(data="label")]
    return "\n".join([f"t # 0 {graph.graph['label']}", *nodes, *edges, "t # -1"])


WRITERS = {
    "graphml": lambda graph: "\n".join(nx.generate_graphml(graph)),
    "gml": lambda graph: "\n".join(nx.generate_gml(graph)),
    "json": lambda graph: json.dumps(node_link(graph)),
    "JSON": lambda graph: json.dumps(node_link(graph, "edges")),
    "gspan": gspan,
}


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture(scope="module")
def originals():
    demo, graphs = demo_graphs(11), []
    for position, label in enumerate(demo.labels.tolist()):
        source, graph = to_networkx(demo, position), nx.Graph(label=label)
        graph.add_nodes_from((node, {"type": kind}) for node, kind in source.nodes(data="label"))
        graph.add_edges_from((u, v, {"label": (u + v) % 3}) for u, v in source.edges)
        graphs.append(graph)
    return graphs


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize("by_content", [False, True])
def test_every_format_gives_the_same_graphs(tmp_path, write, originals, suffix, by_content):
    for position, graph in enumerate(originals):
        write(f"set/g{position}.{'txt' if by_content else suffix}", WRITERS[suffix](graph))
    write("set/README.txt", "About these graphs")
    for source in tmp_path / "set", shutil.make_archive(tmp_path / "packed", "zip", tmp_path, "set"):
        graphs = read_graphs(source)
        assert contents(graphs) == contents(as_collection(originals))
        assert graphs.ids.tolist() == [f"g{position}" for position in range(11)]
        assert graphs.labels.tolist() == [graph.graph["label"] for graph in originals]
        assert graphs.notes.ignored[0].endswith("README.txt")


@pytest.mark.parametrize(
    "text",
    [
        "0 1\n1 2\n2 10\n",
        "# a comment\n2\t10\n\n0\t1  # the first\n1\t2\n",
        "node_1,node_2\r\n0,1\r\n1,2\r\n2,10\r\n",
        "\ufeffMy graph\n\nTarget;Source\n0;1\n1;2\n2;10\n",
        "0 1 {}\n1 2 {'weight': 2, 'colour': 'a, b'}\n2 10 {}\n",
        "x y\ny z\nz w\n",
        'protein1,protein2\n"a, x",b\nb,c\nc,d\n',
        "0 1 0.5\n1 2 0.5\n2 10 0.5\n",
    ],
)
@pytest.mark.parametrize("name", ["g.edgelist", "g.txt"])
def test_edge_lists_as_people_write_them(write, name, text):
    graphs = read_graphs(write(name, text))
    assert nx.is_isomorphic(to_networkx(graphs, 0), nx.path_graph(4))
    assert (len(graphs), graphs.notes.unused) == (1, ())


def test_an_edge_list_keeps_ids_and_labels_and_notes_weights(write):
    graphs = read_graphs(write("g.edges", "weight,to,from,type\n1,007,x,a\n2,x,7,b\n"))
    assert sorted(graphs.ids_of_nodes(0)) == ["007", "7", "x"]
    assert (graphs.edge_labels.names, graphs.notes.unused) == (("a", "b"), ("weights",))


def test_graph2vec_and_dgcnn_agree(write):
    vec = read_graphs(write("a.json", '{"edges": [[2, 1], [0, 1]], "features": {"0": 0, "1": "1", "2": 2.0, "3": 3}}'))
    dgcnn = read_graphs(write("a.txt", "1\n4 -1\n0 1 1 0.5 1\n1 2 0 2 1.5 2\n2 1 1 2.5 3\n3 0 3.5 4\n"))
    assert contents(vec) == contents(dgcnn) == ([0, 4], [1, 0, 2, 1], list("0123"), [""] * 4)
    assert dgcnn.node_attributes.tolist() == [[0.5, 1], [1.5, 2], [2.5, 3], [3.5, 4]]
    assert dgcnn.labels.tolist() == [-1]


def test_one_file_may_hold_several_graphs(write):
    graph = '<graph id="{}" edgedefault="directed"><node id="a"/><node id="b"/><edge source="a" target="b"/></graph>'
    key = '<key id="k" for="node" attr.name="Element" attr.type="string"><default>C</default></key>'
    graphs = read_graphs(write("g.xml", f"<graphml>{key}{graph.format('p')}{graph.format('q')}</graphml>"))
    assert (graphs.ids.tolist(), graphs.node_ids.tolist()) == (["p", "q"], list("abab"))
    assert (graphs.node_labels.names, graphs.notes.unused) == (("C",), ("direction",))
    listed = read_graphs(write("g.json", json.dumps([node_link(nx.path_graph(2)), 3, node_link(nx.path_graph(3))])))
    assert (listed.ids.tolist(), listed.parsed.tolist()) == ([1, 2, 3], [True, False, True])


def test_gml_labels_are_names_unless_they_repeat(write):
    text = 'graph [ node [ id 1 label "C" ] node [ id 2 label "{}" ]' + " edge [ source 1 target 2 ]" * 2 + " ]"
    named = write("named.gml", text.format("é"))
    assert (read_graphs(named).node_ids.tolist(), read_graphs(named).node_labels.names) == (["C", "é"], ("",))
    assert read_graphs(named, hints=Reading(node_label_column="label")).node_labels.names == ("C", "é")
    assert read_graphs(write("kinds.gml", text.format("C"))).node_labels.names == ("C",)


def test_float_attributes_are_found_remembered_or_left_out(write):
    nodes = [{"id": "a", "z": 1.5, "pos": [1, 2.5], "n": 3}, {"id": "b", "pos": [3, 4], "n": 4}]
    path = write("g.json", json.dumps({"nodes": nodes, "links": []}))
    graphs = read_graphs(path)
    np.testing.assert_array_equal(graphs.node_attributes, [[1, 2.5, 1.5], [3, 4, np.nan]])
    assert graphs.reading.attribute_columns == ("pos", "z")
    assert read_graphs(path, hints=Reading(attribute_columns=("N",))).node_attributes.tolist() == [[3], [4]]
    assert read_graphs(path, hints=Reading(attributes=False)).node_attributes is None
    assert read_graphs(path, node_label_column="N").node_labels.names == ("3", "4")
    with pytest.raises(InputError, match=r"g\.json: no node has the attribute 'mass'.*'pos'"):
        read_graphs(path, attribute_columns=["mass"])


def test_sub_folders_are_classes_and_a_bad_file_keeps_its_place(tmp_path, write):
    for name, text in ("all/0/g.el", "a b"), ("all/1/g.el", "a"), ("all/1/h.el", ""):
        write(name, text)
    graphs = read_graphs(tmp_path)
    assert (graphs.ids.tolist(), graphs.labels.tolist()) == (["all/0/g", "all/1/g", "all/1/h"], [0, 1, 1])
    assert graphs.parsed.tolist() == [True, False, True]
    assert "g.el, line 1" in graphs.errors[1]


@pytest.mark.parametrize("key", ["{}", "{}.csv"])
def test_a_table_gives_labels_and_columns(tmp_path, write, key):
    for stem in "abc":
        write(f"{stem}.csv", "source,target\n1,2\n")
    table = write("about.csv", f"split,File,Label\ntest,{key.format('c')},1\ntrain,{key.format('a')},0\n")
    with pytest.warns(DataWarning, match="1 graph.*'b'"):
        graphs = read_graphs(tmp_path, labels=table)
    assert (graphs.labels.tolist(), graphs.columns["split"].tolist()) == ([0, None, 1], ["train", "", "test"])
    for text, message in ("id,label\nx,1\n", "names none of the graphs"), ("id,label\na,1\na,2\n", "line 3.*already"):
        with pytest.raises(InputError, match=message):
            read_graphs(tmp_path, labels=write("about.csv", text))


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("XZ", lzma)])
def test_compressed_files_are_read_unless_damaged(write, suffix, module):
    packed = module.compress(b"0 1\n1 2\n")
    assert read_graphs(write(f"g.edges.{suffix}", packed)).ids.tolist() == ["g"]
    for damaged in packed[:-9], b"plain text":
        with pytest.raises(InputError, match="damaged or cut short"):
            read_graphs(write(f"g.edges.{suffix}", damaged))


def test_a_zip_of_one_file_is_that_file(tmp_path, write):
    write("in/README.md", "About")
    write("in/g.csv", "graph,source,target\n1,a,b\n2,a,b\n")
    assert len(read_graphs(shutil.make_archive(tmp_path / "g", "zip", tmp_path, "in"))) == 2


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.pdf", "", "not a known format.*graphml.*--format"),
        ("g.txt", "<html></html>", "not a known format"),
        ("g", "\0\1", "not a known format"),
        ("g.txt", "", "no edges"),
        ("g.graphml", "<graphml>\n<graph>", "not valid GraphML.*line 2"),
        ("g.graphml", "<a/>", "no <graph>"),
        ("g.graphml", "<graphml><graph><node/></graph></graphml>", "<node> has no id"),
        ("g.gml", "graph [ edge [ source 1 target 2 ] ]", "undefined source"),
        ("g.json", '{"nodes": [\n', "not valid JSON.*line 2"),
        ("g.json", "[" * 10_000, "not valid JSON"),
        ("g.json", '{"a": 1}', "expected an object"),
        ("g.json", '{"nodes": [{"id": 1}], "links": [{"source": 1, "target": 2}]}', "node 2"),
        ("g.json", '{"nodes": [{"id": 1}], "links": [{"source": 1}]}', "'target' is missing"),
        ("g.json", '{"nodes": [{"v": [0.5]}, {"v": [0.5, 1]}]}', "1 values at one node, 2 at another"),
        ("g.json", '{"edges": [[1]]}', "pairs"),
        ("g.edges", "1 2\n3\n", "line 2: expected the two nodes"),
        ("g.edges", "smiles,y\nCCO,1\n", "line 1: .*molecules"),
        ("g.edges", "graph,source,target\n1,2,3\n", "line 1: .*several graphs"),
        ("g.txt", "t # 0\nv 0 a\ne 0 1 a\n", "line 3: .*node 1"),
        ("g.txt", "t # 0\nv 0 a\nq\n", "line 3: expected"),
        ("g.txt", f"{10**12}\n1 0\n0 0\n", "line 1: .*ends after 1"),
        ("g.txt", f"1\n{10**12} 0\n0 0\n", "line 2: .*too soon"),
        ("g.txt", f"1\n1 0\n0 {10**12}\n", "line 3: .*0 follow"),
        ("g.txt", "1\n1 0\n0 1 1\n", "line 3: node 1 is out of range"),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_bad_files_are_refused_with_place_and_cause(write, name, text, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read_graphs(write(name, text))


def test_options_are_checked_and_the_format_may_be_named(write):
    path = write("g.bin", "1 2\n")
    assert read_graphs(path, format="EdgeList").reading.format == "edgelist"
    for options, message in ({"colour": 1}, "no option"), ({"format": "x"}, "gspan"), ({"id_column": 1}, "must be"):
        with pytest.raises(InputError, match=message):
            read_graphs(path, **options)


def test_a_missing_networkx_is_no_fault_of_one_file(tmp_path, write, monkeypatch):
    write("g.gml", "graph [ ]")
    monkeypatch.setitem(sys.modules, "networkx", None)
    with pytest.raises(InputError, match="pip install networkx"):
        read_graphs(tmp_path)


@pytest.mark.parametrize(
    ("file", "counts", "rows"),
    [
        ("mutag_1.graphml", {"graphs": 1, "nodes": 23, "edges": 27}, None),
        ("enzymes_000.gml", {"graphs": 1, "nodes": 37, "edges": 84}, None),
        ("food_edges.csv", {"graphs": 1}, 2102),
        ("graph2vec_0.json", {"graphs": 1}, 21),
        ("Chemical_340.gspan.txt", {"graphs": 340, "nodes": 9189}, 9317),
        ("MUTAG.dgcnn.txt", {"graphs": 188, "nodes": 3371, "edges": 3721, "classes": 2}, None),
    ],
)
def test_published_files_have_their_known_sizes(data, file, counts, rows):
    graphs = read_graphs(data / "formats" / file)
    assert counts.items() <= graphs.summary().items()
    assert rows in (None, graphs.summary()["edges"] + graphs.notes.self_loops + graphs.notes.repeated_edges)
    assert graphs.node_labels.varies or file == "food_edges.csv"
