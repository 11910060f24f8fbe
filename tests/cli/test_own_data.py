"""A user's own files, from reading to every output."""

import csv
import json

import networkx as nx
import numpy as np
import pytest
from pyarrow import parquet

from gchgnn import GChgnn, demo_graphs, load, read_graphs
from gchgnn.graphs import to_networkx

QUICK = ["--dim", "8", "--epochs", "2", "--out", "model"]
NAMES = ["=1+1", "<script>", "@a", *(f"m{index}" for index in range(3, 41))]


@pytest.fixture
def sheet(tmp_path):
    """41 molecules, of which the third is broken."""
    smiles = ["C" * n + end for n in range(1, 21) for end in "ON"]
    smiles.insert(2, "C1CC")
    with (tmp_path / "sheet.csv").open("w", newline="") as file:
        rows = [
            (
                name,
                s,
                int(s[-1] == "O"),
                "" if len(s) % 5 == 0 else int(len(s) > 9),
                len(s) / 7,
                "Test" if len(s) % 4 == 0 else "train",
            )
            for name, s in zip(NAMES, smiles, strict=True)
        ]
        csv.writer(file).writerows([("name", "smiles", "alcohol", "long", "logS", "part"), *rows])
    return "sheet.csv"


def rows_of(text):
    return list(csv.DictReader(text.splitlines()))


def test_an_ambiguous_label_is_asked_for_only_when_labels_are_needed(run, sheet):
    status, _, err = run("train", sheet)
    assert (status, "'alcohol', 'long', 'logS'" in err) == (2, True)
    assert json.loads(run("info", sheet, "--json")[1])["data"]["skipped"] == 1
    assert json.loads(run("train", sheet, "--no-labels", "--json", *QUICK)[1])["task"] == "embed"


def test_every_output_keeps_a_failed_record_in_place_and_names_as_text(run, sheet):
    result = json.loads(run("train", sheet, "--label-column", "alcohol", "--split-column", "PART", "--json", *QUICK)[1])
    assert (result["protocol"], result["data"]["graphs"], result["data"]["skipped"]) == ("inductive", 40, 1)
    for command in ["predict"], ["embed"], ["explain", "--top", "1"], ["similar", "--top", "1"]:
        rows = rows_of(run(*command, "model", sheet)[1])
        assert [row["id"] for row in rows] == ["'=1+1", "<script>", "'@a", *NAMES[3:]]
        assert [bool(row["error"]) for row in rows] == [index == 2 for index in range(41)]
        assert not any(cell.startswith(("=", "@")) for row in rows for cell in row.values())
        run(*command, "model", sheet, "--out", "out.parquet")
        assert parquet.read_table("out.parquet")["id"].to_pylist() == NAMES
    failed = json.loads(run("predict", "model", sheet, "--json")[1])["rows"][2]
    assert [failed[name] for name in ("prediction", "p_1", "coverage")] == [None] * 3


def test_a_numeric_column_is_regressed_with_intervals(run, sheet):
    _, out, err = run(
        "train", sheet, "--label-column", "logs", "--folds", "4", "--feature-columns", "alcohol,long", *QUICK
    )
    assert ("RMSE" in out, "chosen as regress" in err) == (True, True)
    wide, narrow = (rows_of(run("predict", "model", sheet, "--confidence", c)[1])[9] for c in ("0.9", "0.5"))
    assert float(wide["lower"]) < float(narrow["lower"]) < float(narrow["prediction"]) < float(wide["upper"])


def test_repeated_label_columns_get_scores_and_predictions_each(run, sheet):
    result = json.loads(
        run("train", sheet, "--label-column", "long", "--label-column", "alcohol", "--folds", "2", "--json", *QUICK)[1]
    )
    assert list(result["target_scores"]) == ["long", "alcohol"]
    row = rows_of(run("predict", "model", sheet, "--threshold", "0")[1])[1]
    assert (row["prediction_long"], row["prediction_alcohol"], float(row["p_alcohol_1"]) < 0.5) == ("1", "1", True)


def test_the_same_graphs_in_any_format_get_the_same_vectors(tmp_path, write_tu):
    graphs = demo_graphs(12)
    model, objects = GChgnn(dim=8, epochs=2).fit(graphs), [to_networkx(graphs, index) for index in range(12)]
    writers = {"graphml": nx.write_graphml, "json": lambda g, p: p.write_text(json.dumps(nx.node_link_data(g)))}
    sources = [write_tu(graphs, tmp_path / "tu"), objects]
    for suffix, write in writers.items():
        sources.append(tmp_path / suffix)
        sources[-1].mkdir()
        for index, graph in enumerate(objects):
            write(graph, sources[-1] / f"{index}.{suffix}")
    for source in sources:
        np.testing.assert_allclose(model.transform(read_graphs(source)), model.transform(graphs), atol=1e-6)


def test_other_spellings_of_a_molecule_get_the_same_vector(run, sheet):
    run("train", sheet, "--no-labels", *QUICK)
    spellings = ["OCc1ccccc1", "c1ccc(CO)cc1", "OCC1=CC=CC=C1", "[H]OC([H])([H])c1ccccc1", "[OH:1][CH2:2]c1ccccc1"]
    vectors = load("model").transform([*spellings, "NCc1ccccc1"])
    assert [np.allclose(vector, vectors[0], atol=1e-6) for vector in vectors] == [True] * 5 + [False]
