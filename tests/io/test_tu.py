import zipfile

import numpy as np
import pytest

from gchgnn.errors import DataWarning, InputError
from gchgnn.graphs import demo_graphs
from gchgnn.io import read_graphs

pytestmark = pytest.mark.filterwarnings("error::gchgnn.errors.DataWarning")

# A path of three nodes, then two graphs of one edge.
FILES = {
    "A": "1, 2\n2, 1\n2, 3\n3, 2\n4, 5\n5, 4\n6, 7\n7, 6\n",
    "graph_indicator": "1\n1\n1\n2\n2\n3\n3\n",
    "graph_labels": "1\n-1\n1\n",
    "node_labels": "0, 1\n0, 2\n1, 1\n0, 1\n0, 1\n1, 1\n0, 2\n",
    "edge_labels": "5\n5\n6\n6\n5\n5\n7\n7\n",
}
EXPECTED = (
    [0, 3, 5, 7],
    [1, 0, 2, 1, 1, 0, 1, 0],
    [1, -1, 1],
    ["0,1", "0,2", "1,1", "0,1", "0,1", "1,1", "0,2"],
    list("55665577"),
)


def contents(graphs):
    coded = [[labels.names[code] for code in labels.codes] for labels in (graphs.node_labels, graphs.edge_labels)]
    return graphs.node_ptr.tolist(), graphs.neighbours.tolist(), graphs.labels.tolist(), *coded


@pytest.fixture
def folder(tmp_path):
    """Writes FILES with some replaced, or left out where None."""

    def write(**changes):
        for part, text in (FILES | changes).items():
            if text is not None:
                (tmp_path / f"S_{part}.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path

    return write


def write_zip(path, *patterns):
    with zipfile.ZipFile(path, "w") as archive:
        for pattern in patterns:
            for part, text in FILES.items():
                archive.writestr(pattern.format(part), text)
    return path


def test_a_folder_or_its_edge_file_is_read(folder):
    path = folder(node_attributes="anything")
    for source in path, str(path / "S_A.txt"):
        graphs = read_graphs(source, attributes=False)
        assert contents(graphs) == EXPECTED
        assert (graphs.name, graphs.ids.tolist()) == ("S", [1, 2, 3])
        assert graphs.notes.ignored == ("S_node_attributes.txt",)


def test_written_graphs_are_read_back_from_a_nested_folder(tmp_path, write_tu):
    graphs = demo_graphs(20)
    write_tu(graphs, tmp_path / "other" / "raw")
    assert contents(read_graphs(tmp_path)) == contents(graphs)


@pytest.mark.parametrize("pattern", ["S_{}.txt", "S//S_{}.txt", "a/b/S_{}.TXT", "S\\S_{}.txt"])
def test_zip_members_are_found_anywhere(tmp_path, pattern):
    path = write_zip(tmp_path / "x.ZIP", pattern, "__MACOSX/S/._S_{}.txt")
    assert contents(read_graphs(path)) == EXPECTED


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace(", ", "\t"),
        lambda text: text.replace(", ", "  "),
        lambda text: text.replace(", ", ";"),
        lambda text: text.replace("\n", ",\n"),
        lambda text: text.replace("\n", ".0\n"),
        lambda text: "\n" + text.replace("\n", "\n\n"),
        lambda text: text.rstrip(),
        lambda text: "My graphs\n\nfrom, to\n" + text,
        lambda text: "".join('"' + line.replace(", ", '","') + '"\n' for line in text.splitlines()),
    ],
)
def test_files_as_people_save_them_give_the_clean_result(folder, save):
    assert contents(read_graphs(folder(**{part: save(text) for part, text in FILES.items()}))) == EXPECTED


def test_an_unsorted_indicator_keeps_nodes_with_their_labels(folder):
    path = folder(
        A="2,4\n1,3\n4,5\n",
        graph_indicator="3\n1\n3\n1\n1\n",
        node_labels="a\nb\nc\nd\namino acid\n",
        edge_labels="x\ny\nz\n",
    )
    nodes = ["b", "d", "amino acid", "a", "c"]
    assert contents(read_graphs(path)) == (
        [0, 3, 3, 5],
        [1, 0, 2, 1, 1, 0],
        [1, -1, 1],
        nodes,
        list("xxzzyy"),
    )


def test_attributes_and_node_numbers_follow_their_nodes(folder):
    changes = {"A": "1,3\n", "graph_indicator": "2\n1\n2\n", "node_attributes": "nan, 1\n2.5, 3\n-4e1, 5\n"}
    graphs = read_graphs(folder(**changes, graph_labels=None, node_labels=None, edge_labels=None))
    np.testing.assert_array_equal(graphs.node_attributes, np.float32([[2.5, 3], [np.nan, 1], [-40, 5]]), strict=True)
    assert graphs.ids_of_nodes(1).tolist() == [1, 3]


def test_edges_and_all_labels_may_be_absent(folder):
    graphs = read_graphs(folder(A="", graph_labels=None, node_labels=None, edge_labels=""))
    assert contents(graphs) == ([0, 3, 5, 7], [], [None] * 3, [""] * 7, [])


@pytest.mark.parametrize(
    ("text", "labels", "kind"),
    [
        ("1\n1.0\n2\n", [1, 1, 2], "i"),
        ("1\n2.5\n-3.0\n", [1, 2.5, -3], "f"),
        ("007\n1\n2\n", ["007", "1", "2"], "U"),
        ("9007199254740993\n0.5\n1\n", ["9007199254740993", "0.5", "1"], "U"),
        ("né\nnon toxic\na, b\n", ["né", "non toxic", "a, b"], "U"),
        ("\n1\n2\n", [None, 1, 2], "O"),
        ("a\nb\n\n", ["a", "b", None], "O"),
        ("1\nNaN\n2\n", [1, None, 2], "O"),
        ("label\n1\n\n2\n", [1, None, 2], "O"),
    ],
)
def test_graph_labels_come_back_as_written(folder, text, labels, kind):
    found = read_graphs(folder(graph_labels=text)).labels
    assert (found.tolist(), found.dtype.kind) == (labels, kind)


def test_further_labels_are_graphs_without_nodes(folder):
    with pytest.warns(DataWarning, match="graphs with no nodes"):
        graphs = read_graphs(folder(graph_labels="1\n2\n1\n2\n"))
    assert graphs.node_ptr.tolist() == [0, 3, 5, 7, 7]


@pytest.mark.parametrize("text", ["label\n1\n2\n", "label\n1\n2\n\n", "label\na\n\nb\n", "0\n1\n2\n1\n"])
def test_a_possible_header_never_shifts_labels_silently(folder, text):
    with pytest.warns(DataWarning, match="header"):
        read_graphs(folder(graph_labels=text))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"A": None}, r"no S_A\.txt"),
        ({"graph_indicator": None}, r"no S_graph_indicator\.txt"),
        ({"A": "1, 2\n\n2, x\n"}, r"S_A\.txt, line 3: 'x' is not a whole number"),
        ({"A": "x, 2\n1, 2\n"}, "line 1: 'x' is not a whole number"),
        ({"A": "1, 2.5\n"}, "line 1: '2.5' is not a whole number"),
        ({"A": "1, 2\n2,"}, "line 2: expected 2 whole numbers"),
        ({"A": "<html>\n</html>\n"}, "line 1: expected 2 whole numbers"),
        ({"A": "from, to\n\n1, 2\n7, 8\n"}, "line 4: node 8 is out of range"),
        ({"A": "0, 1\n"}, "line 1: .* numbered from 1"),
        ({"A": "1, 2\n3, 4\n"}, "line 2: the edge joins node 3 of graph 1 to node 4 of graph 2"),
        ({"A": FILES["A"].encode("utf-16")}, r"S_A\.txt: not UTF-8"),
        ({"A": "1, 2\n2, 1\n4, 5\n"}, "line 3: the file seems cut short"),
        ({"graph_indicator": "0\n1\n"}, r"indicator\.txt, line 1: .* numbered from 1"),
        ({"graph_indicator": "1\n1000000000000\n"}, "line 2: .* limit"),
        ({"graph_indicator": "1\n2000000000\n"}, "line 2: .* limit"),
        ({"A": "", "graph_indicator": "", "graph_labels": None}, "no graphs"),
        ({"graph_labels": "1\n2\n"}, r"graph_labels\.txt: 2 labels for 3 graphs"),
        ({"graph_labels": "1\n\n\n2\n"}, "2 empty lines"),
        ({"graph_labels": "class\na\nb\na\n"}, "'class', is a header"),
        ({"node_labels": "1\n"}, r"node_labels\.txt: 1 labels for 7 nodes"),
        ({"node_attributes": "1, 2\n3\n"}, r"attributes\.txt, line 2: 1 values"),
        ({"node_attributes": "1, 2\n3, x\n"}, "line 2: 'x' is not a number"),
        ({"node_attributes": "0.5\n"}, "1 rows of attributes for 7 nodes"),
        ({"edge_labels": "1\n" * 9}, r"edge_labels\.txt: 9 labels for 8 rows"),
    ],
)
def test_bad_files_are_refused_with_place_and_cause(folder, changes, message):
    with pytest.raises(InputError, match=message):
        read_graphs(folder(**changes))


def test_lines_are_counted_through_a_long_file(folder):
    with pytest.raises(InputError, match="line 200001: node 9"):
        read_graphs(folder(A=("1, 2" + " " * 30 + "\n") * 200_000 + "1, 9\n"))


def test_only_a_trailing_run_of_edgeless_graphs_is_suspect(folder):
    with pytest.warns(DataWarning, match="may be cut short"):
        read_graphs(folder(A="1, 2\n2, 1\n4, 5\n5, 4\n", edge_labels=None))
    assert read_graphs(folder(A="4, 5\n5, 4\n", edge_labels=None)).summary()["edges"] == 1


def test_several_sets_need_a_choice(tmp_path, write_tu):
    write_tu(demo_graphs(2), tmp_path, "ONE")
    write_tu(demo_graphs(3), tmp_path, "TWO")
    with pytest.raises(InputError, match=r"2 data sets.*ONE_A\.txt, TWO_A\.txt"):
        read_graphs(tmp_path)
    assert len(read_graphs(tmp_path / "TWO_A.txt")) == 3


@pytest.mark.parametrize("damage", [lambda data: data[:-40], lambda data: data.replace(b"6, 7", b"7, 6")])
def test_a_damaged_zip_is_refused(tmp_path, damage):
    path = write_zip(tmp_path / "x.zip", "S_{}.txt")
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=r"x\.zip.*damaged"):
        read_graphs(path)


def test_paths_without_a_data_set_are_refused(tmp_path):
    (tmp_path / "x.pdf").touch()
    for name, cause in ("gone.zip", "no such file"), ("x.pdf", "not a known format"), ("", "no TU data set"):
        with pytest.raises(InputError, match=cause):
            read_graphs(tmp_path / name)


@pytest.mark.parametrize(
    ("file", "counts"),
    [
        ("tu/MUTAG.zip", (188, 3371, 3721)),
        ("tu/NCI1.zip", (4110, 122747, 132753)),
        ("tu/PROTEINS.zip", (1113, 43471, 81044)),
        ("tu/IMDB-BINARY.zip", (1000, 19773, 96531)),
        ("tu/REDDIT-BINARY.zip", (2000, 859254, 995508)),
        ("tu/ENZYMES.zip", (600, 19580, 37282)),
        ("tu/Fingerprint.zip", (2800, 15167, 12378)),
        ("tu/Cuneiform.zip", (267, 5680, 11961)),
        ("formats/MUTAG_double_slash.zip", (188, 3371, 3721)),
    ],
)
def test_public_sets_have_their_known_sizes(data, file, counts):
    graphs = read_graphs(data / file)
    assert tuple(graphs.summary()[key] for key in ("graphs", "nodes", "edges")) == counts
    assert graphs.labels.dtype == np.int64
