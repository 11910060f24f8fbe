import csv
import json

import numpy as np
import pytest
import scipy.sparse as sp

from gchgnn import DataWarning, InputError, load
from gchgnn.cli import main
from gchgnn.nodes import GCNClassifier, read_nodes
from gchgnn.nodes.features import Scaling
from tests.nodes.made import communities, write_shop

NODES = """id,type,age,colour,label,split
u1,user,30,red,a,train
u2,user,,blue,b,Validation
u3,user,50,red,,
i1,item,,,,
"""
EDGES = "source,target,relation,weight\nu1,i1,buys,2\nu1,u2,knows,3\nu1,i1,buys,4\n"


@pytest.fixture
def read(tmp_path):
    def tables(nodes=NODES, edges=EDGES, **options):
        (tmp_path / "nodes.csv").write_text(nodes)
        (tmp_path / "edges.csv").write_text(edges)
        return read_nodes(tmp_path, **{"edge_weight_column": "weight"} | options)

    return tables


def contents(graph):
    edges = {edge: dict(matrix.todok()) for edge, matrix in graph.relations.items()}
    return (
        edges,
        Scaling.of(graph)(graph).toarray().tolist(),
        [a.tolist() for a in (graph.ids, graph.labels, graph.split)],
    )


def test_tables_give_typed_edges_scaled_features_and_the_split(read):
    edges, features, rows = contents(read())
    assert edges == {
        ("user", "buys", "item"): {(0, 3): 6},
        ("item", "buys", "user"): {(3, 0): 6},
        ("user", "knows", "user"): {(0, 1): 3, (1, 0): 3},
    }
    assert read().feature_names == ("age", "colour=red", "colour=blue", "item id=i1")
    assert features == [[-1, 1, 0, 0], [0, 0, 1, 0], [1, 1, 0, 0], [0, 0, 0, 1]]
    assert rows == [["u1", "u2", "u3"], ["a", "b", None], ["train", "valid", ""]]
    with pytest.warns(DataWarning, match="'weight' is ignored"):
        directed = contents(read(directed=True, edge_weight_column=None))[0]
    assert directed == {("user", "buys", "item"): {(0, 3): 1}, ("user", "knows", "user"): {(0, 1): 1}}


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace(",", ";"),
        lambda text: text.replace(",", "\t").replace("\n", "\r\n\r\n"),
        lambda text: "\ufeffExported on Monday\n\n" + text.split("\n")[0].upper() + text[text.index("\n") :],
    ],
)
def test_tables_as_people_save_them_read_as_the_clean_ones(read, saved):
    assert contents(read(saved(NODES), saved(EDGES))) == contents(read())


def test_types_may_share_ids_if_edges_name_their_ends_types(read):
    nodes, edges = (
        "id,type,label\n1,user,a\n1,item,\n",
        "source,source_type,target,target_type,weight\n1,item,1,user,1\n",
    )
    assert contents(read(nodes, edges, directed=True))[0] == {("item", "to", "user"): {(1, 0): 1}}
    with pytest.raises(InputError, match="need the columns source_type and target_type"):
        read(nodes, "source,target,weight\n1,1,1\n")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (
            {"edges": EDGES + "u1,u9,knows,1\n"},
            r"edges.csv, line 5: the node 'u9' in column 'target' is not in .*nodes",
        ),
        ({"edges": EDGES + "u1,,knows,1\n"}, "line 5: the cell in column 'target' is empty"),
        ({"edges": EDGES + "u1,u3,knows,-1\n"}, "line 5: the weight .* is missing or negative"),
        ({"nodes": NODES + "u2,user,1,red,a,test\n"}, "line 6: the node 'u2' is also on line 3"),
        ({"nodes": NODES + "u4,user,old,red,a,test\n"}, "line 6: 'old' in column 'age' is not a plain number"),
        ({"nodes": NODES + "u4,user,1,red,a,later\n"}, "line 6: the split is 'later'"),
        ({"nodes": NODES + "i2,item,1,red,a,\n"}, "--target-type: one of 'user', 'item'"),
        ({"feature_columns": ["label"], "label_column": "label"}, "cannot be a feature too"),
        ({"feature_columns": ["height"]}, "no column 'height'"),
    ],
)
def test_a_faulty_table_gets_its_place_and_cause(read, change, cause):
    with pytest.raises(InputError, match=cause):
        read(**change)


def test_a_model_finds_its_features_by_name_in_other_tables(read):
    model = GCNClassifier(epochs=3).fit(read(), train=[0, 1], valid=[])
    header, *rows = NODES.splitlines()
    other = read("\n".join([header.upper(), "u0,user,900,green,,", *rows[::-1]]))
    with pytest.warns(DataWarning, match="did not see, such as 'COLOUR=green'"):
        np.testing.assert_allclose(model.predict_proba(other)[:0:-1], model.predict_proba(read()), atol=1e-6)
    for kept, lost in ("age", "colour"), ("colour", "age"):
        with pytest.raises(InputError, match=f"lacks the features '{lost}'"):
            model.predict(read(feature_columns=[kept]))


def test_columns_that_give_no_features_are_named(read):
    with pytest.warns(DataWarning, match="'train_mask' is not used"):
        graph = read("id,fold_change,train_mask,label\nu1,2,1,a\nu2,3,0,b\ni1,1,0,\n")
    assert graph.feature_names == ("fold_change",)


def write_npz(path, **changes):
    edges, x, y = communities()
    x = sp.csr_array(x)
    arrays = {"edges": np.stack(edges.nonzero()), "x_data": x.data, "x_indices": x.indices, "x_indptr": x.indptr}
    arrays |= {"x_shape": x.shape, "y": np.where(np.arange(150) < 140, y, -1), "train_idx": np.arange(60)}
    arrays |= {"val_idx": np.arange(60, 90), "test_idx": np.arange(90, 150)}
    np.savez(path, **{key: value for key, value in (arrays | changes).items() if value is not None})
    return str(path)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"edges": [[0, 1], [1, 150]]}, "edge 1 names the node 150"),
        ({"edges": None}, "no array 'edges'"),
        ({"x_shape": (150, 3)}, "no CSR matrix"),
        ({"test_idx": [3]}, "node 3 is both"),
        ({"y": np.array([None] * 150)}, "not an .npz file of plain arrays"),
    ],
)
def test_a_faulty_archive_gets_its_cause(change, cause, tmp_path):
    with pytest.raises(InputError, match=f"graph.npz: .*{cause}"):
        read_nodes(write_npz(tmp_path / "graph.npz", **change))


@pytest.mark.parametrize(
    ("name", "counts", "targets"), [("acm", (3025, 5912, 57), 3025), ("imdb", (4661, 2270, 5841), 4661)]
)
def test_public_archives_read_with_their_types(data, name, counts, targets):
    graph = read_nodes(data / "hetero" / f"{name}.npz")
    assert (graph.counts, len(graph.ids), len(graph.relations)) == (counts, targets, 4)


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(list(map(str, arguments)))
    return stop.value.code, *capsys.readouterr()


def test_imssl_on_an_archive_scores_its_controls_and_writes_every_node(capsys, tmp_path):
    flags = ["--imbalance-ratio=10", "--minority=0,2", "--runs=2", "--epochs=20", "--controls", "--json"]
    status, out, _ = run(capsys, "nodes", "imssl", write_npz(tmp_path / "a.npz"), *flags, "--out", tmp_path / "out.csv")
    result, rows = json.loads(out), list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert (status, result["data"]["train"], result["data"]["test"]) == (0, 24, 50)
    for name in "model", "gcn", "gcn_weights", "gcn_oversampling":
        assert all(0.15 < result["scores"][name][metric]["mean"] <= 1 for metric in ("accuracy", "macro_f1", "roc_auc"))
    assert [row["id"] for row in rows] == [str(node) for node in range(150)]
    assert list(rows[0]) == ["id", "prediction", "p_0", "p_1", "p_2", "label", "split"]


def test_gtn_on_tables_lists_metapaths_and_saves_a_model_for_python(capsys, tmp_path):
    shop, model = write_shop(tmp_path / "shop"), tmp_path / "model"
    command = ["nodes", "gtn", shop / "edges.csv", "--nodes", shop / "nodes.csv", "--runs=1"]
    status, out, _ = run(capsys, *command, "--save", model)
    assert status == 0
    assert "customer -> product -> maker" in out
    assert len(load(model).predict(read_nodes(shop))) == 240
    assert "classifies nodes, not graphs" in run(capsys, "predict", model, shop)[2]
    assert "is part of the input" in run(capsys, *command, "--out", shop / "nodes.csv")[2]
