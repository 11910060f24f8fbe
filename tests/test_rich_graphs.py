"""Classes that show only in direction, weight, edge type, node id or stereochemistry, through the command line."""

import json

import networkx as nx
import numpy as np
import pytest

from gchgnn import DataWarning, GChgnn, GChgnnClassifier, InputError, load, read_graphs
from gchgnn.cli import main

QUICK = ["--dim", "16", "--epochs", "2"]


def write_calls(path, signal, seed=0):
    """Random trees, in which only `signal` differs between the two classes."""
    rng, rows = np.random.default_rng(seed), ["graph,source,target,kind,calls,label"]
    for graph in range(200):
        label = graph % 2
        tree = nx.bfs_tree(nx.barabasi_albert_graph(int(rng.integers(15, 30)), 1, seed=rng), 0)
        names = rng.permutation(40) + (15 * label if signal == "ids" else 0)
        for u, v in tree.edges:
            ends = (v, u) if signal == "direction" and label else (u, v)
            kind = "call" if rng.random() < (0.15 + 0.7 * label if signal == "type" else 0.5) else "jump"
            calls = np.exp(rng.normal(2 * label if signal == "weight" else 0))
            rows.append(f"g{graph},f{names[ends[0]]},f{names[ends[1]]},{kind},{calls:.3f},{label}")
    path.write_text("\n".join(rows))
    return str(path)


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main([*arguments, "--json"])
    out, err = capsys.readouterr()
    assert stop.value.code == 0, err
    return json.loads(out), err


@pytest.mark.parametrize(
    ("signal", "flags"),
    [
        ("direction", ["--directed"]),
        ("weight", ["--edge-weight-column", "calls"]),
        ("type", ["--edge-label-column", "kind"]),
        ("ids", ["--node-ids-as-labels"]),
    ],
)
def test_a_flag_reveals_the_class_and_the_model_remembers_it(signal, flags, tmp_path, capsys):
    data, new = (write_calls(tmp_path / f"{seed}.csv", signal, seed) for seed in (0, 1))
    blind, warnings = run(capsys, "train", data, "--folds", "5", *QUICK)
    seeing, _ = run(capsys, "train", data, "--folds", "5", "--out", str(tmp_path / "model"), *flags, *QUICK)
    assert blind["scores"]["model"]["accuracy"]["mean"] < 0.62
    assert seeing["scores"]["model"]["accuracy"]["mean"] > 0.95
    assert signal != "ids" or "--node-ids-as-labels" in warnings
    rows = run(capsys, "predict", str(tmp_path / "model"), new)[0]["rows"]
    assert np.mean([row["prediction"] == index % 2 for index, row in enumerate(rows)]) > 0.95
    assert run(capsys, "explain", str(tmp_path / "model"), new, "--top", "1")[0]["rows"][0]["nodes"][0].startswith("f")


def test_mirror_images_differ_under_stereo_alone(tmp_path):
    smiles = [f"{'C' * n}[C{hand}H](N)C(=O)O" for n in range(1, 6) for hand in ("@", "@@")] * 2
    with pytest.warns(DataWarning, match="ignores without --stereo"):
        flat = GChgnn(dim=16, epochs=2).fit_transform(smiles)
    GChgnnClassifier(dim=16, epochs=2).fit(read_graphs(smiles, stereo=True), ["R", "S"] * 10).save(tmp_path)
    model = load(tmp_path)
    np.testing.assert_allclose(flat[0], flat[1], atol=1e-6)
    assert model.predict([f"CCCCCCC[C{hand}H](N)C(=O)O" for hand in ("@", "@@")]).tolist() == ["R", "S"]
    with pytest.raises(InputError, match="made without stereo=True"):
        model.predict(read_graphs(smiles))
    with pytest.raises(InputError, match="read with stereo, and the model's were not"):
        GChgnn(dim=4, epochs=0).fit(["CCO", "CCN"]).transform(read_graphs(smiles, stereo=True))


def test_graphs_whose_edges_gain_or_lose_their_types_get_a_warning(tmp_path):
    data = write_calls(tmp_path / "calls.csv", "type")
    plain, typed = (read_graphs(data, directed=True, edge_label_column=name) for name in (None, "kind"))
    with pytest.warns(DataWarning, match="edges had no labels, and these have some"):
        GChgnn(dim=4, epochs=0).fit(plain).transform(typed)
    with pytest.warns(DataWarning, match="edges had labels, and these have no labels"):
        GChgnn(dim=4, epochs=0).fit(typed).transform(plain)


def test_a_node_column_that_describes_whole_graphs_is_no_attribute(tmp_path):
    (tmp_path / "edges.csv").write_text("graph,source,target\ng,a,b\nh,a,b\n")
    (tmp_path / "nodes.csv").write_text("graph,node,mass,answer\ng,a,1.5,0.3\ng,b,2.5,0.3\nh,a,3.5,0.7\nh,b,1.5,0.7\n")
    assert read_graphs(tmp_path / "edges.csv", nodes=tmp_path / "nodes.csv").reading.attribute_columns == ("mass",)
