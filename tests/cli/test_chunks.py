"""The commands work in chunks, and give what the estimator gives for the whole input."""

import gzip
import json
import warnings
import zipfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet

from gchgnn import GChgnnClassifier, InputError, applying, demo_graphs, load, read_graphs
from gchgnn.graphs import as_collection, molecules
from gchgnn.io import tables

Chem = pytest.importorskip("rdkit.Chem")

# In chunks of two: all rows fail, none does, one does; the unlike molecules and the new solvents are in several.
SMILES = ["C(", "CN(C)(C)(C)C", "CCO", "c1ccsc1Br", "[Xe]", "C1CC", "CCCN", "FP(F)F", "CCCCO"]
SOLVENTS = ["oil", "oil", "wine", "oil", "gin", "oil", "water", "rum", "oil"]
NAMES = ["1", "2", "007", "=x", "a much longer name", "6", "7", "8", "9"]
ROWS = list(zip(NAMES, SMILES, SOLVENTS, strict=True))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chunks") / "model"
    graphs = as_collection(["C" * length + end for length in range(1, 9) for end in "ON"])
    estimator = GChgnnClassifier(dim=8, epochs=1, feature_columns=["solvent"])
    estimator.fit(graphs.with_columns(solvent=["oil", "oil", "water", "water"] * 4), [0, 1] * 8).save(folder)
    return str(folder)


@pytest.fixture(autouse=True)
def files(run, monkeypatch):
    monkeypatch.setattr(applying, "CHUNK", 2)
    Path("named.csv").write_text("id,smiles,solvent\n" + "".join(f"{','.join(row)}\n" for row in ROWS))
    Path("plain.smi.gz").write_bytes(
        gzip.compress("".join(f"{b}\t{c}\n" for _, b, c in [(0, "smiles", "solvent"), *ROWS]).encode())
    )
    parquet.write_table(pa.table({"id": NAMES, "smiles": SMILES, "solvent": SOLVENTS}), "named.parquet")
    blocks = [Chem.MolToMolBlock(Chem.MolFromSmiles(text, sanitize=False) or Chem.Mol()) for text in SMILES]
    records = [
        f"{name}{block}> <solvent>\n{solvent}\n\n$$$$\n" for (name, _, solvent), block in zip(ROWS, blocks, strict=True)
    ]
    with zipfile.ZipFile("named.zip", "w") as archive:
        archive.writestr("named.sdf", "".join(records))


def whole(command, model, data):
    """The columns, and the warnings as the command prints them."""
    estimator = load(model)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        graphs = estimator.read_graphs(data)
        if command == "predict":
            columns = estimator.predict_table(graphs)
        else:
            columns = tables.vector_columns(graphs.ids, estimator.transform(graphs), graphs.error_texts())
    return columns, "".join(f"warning: {each.message}\n" for each in caught)


def assert_same_table(found, columns):
    tables.write_table(columns, Path("whole.parquet"))
    found, expected = parquet.read_table(found), parquet.read_table("whole.parquet")
    assert found.schema == expected.schema
    for name in expected.column_names:  # a batch of another size rounds otherwise
        assert found[name].to_pylist() == pytest.approx(expected[name].to_pylist(), abs=1e-5)


@pytest.mark.parametrize("command", ["predict", "embed"])
@pytest.mark.parametrize("data", ["named.csv", "plain.smi.gz", "named.parquet", "named.zip"])
def test_molecules_give_the_rows_types_and_warnings_of_the_whole_file(run, model, command, data):
    columns, warned = whole(command, model, data)
    assert warned.count("\n") == (3 if command == "predict" else 1)
    assert run(command, model, data, "--out", "out.parquet") == (0, "", warned)
    assert parquet.read_metadata("out.parquet").num_row_groups == 5
    assert_same_table("out.parquet", columns)


def test_other_graphs_are_written_in_slices_with_one_type_of_id(run):
    GChgnnClassifier(dim=8, epochs=1).fit(demo_graphs(20)).save("model")
    graphs = (f'{{"graph": {{"id": {name}}}, "nodes": [{{"id": 0}}], "links": []}}' for name in (1, 2, '"c"'))
    Path("mixed.json").write_text(f"[{','.join(graphs)}]")
    for data in "data", "mixed.json":
        columns, warned = whole("predict", "model", data)
        assert run("predict", "model", data, "--out", "out.parquet") == (0, "", warned)
        assert_same_table("out.parquet", columns)


def test_csv_json_and_npy_hold_every_chunk(run, model):
    columns, _ = whole("predict", model, "named.csv")
    printed = run("predict", model, "named.csv", "--json", "--out", "out.csv")[1]
    for row, expected in zip(json.loads(printed)["rows"], json.loads(tables.as_json(columns))["rows"], strict=True):
        assert row == pytest.approx(expected, abs=1e-5)
    text = Path("out.csv").read_text()
    assert text == run("predict", model, "named.csv")[1]
    assert [line.split(",")[0] for line in text.splitlines()] == ["id", *NAMES[:3], "'=x", *NAMES[4:]]
    run("embed", model, "named.csv", "--out", "out.npy")
    vectors = [column for name, column in whole("embed", model, "named.csv")[0].items() if name[0] == "z"]
    np.testing.assert_allclose(np.load("out.npy").T, vectors, atol=1e-5)


@pytest.mark.parametrize("data", [["named.csv"], ["named.zip", "named.csv"]])
def test_molecules_are_parsed_only_when_their_chunk_is_due(run, model, data, monkeypatch):
    events, parse, write = [], molecules._parse, tables._write_csv
    monkeypatch.setattr(molecules, "_parse", lambda items, cip: events.append(len(items)) or parse(items, cip))
    monkeypatch.setattr(tables, "_write_csv", lambda *a, **k: events.append("written") or write(*a, **k))
    run("predict", model, *data)
    assert events == ([2, "written"] * 4 + [1, "written"]) * len(data)


def test_a_fault_in_the_last_row_is_found_before_any_output(run, model):
    with Path("named.csv").open("a") as file:
        file.write("short,CC\n")
    with pytest.raises(InputError, match="line 11") as error:
        read_graphs("named.csv")
    assert run("predict", model, "named.csv") == (2, "", f"error: {error.value}\n")


def test_a_failure_in_a_later_chunk_leaves_the_old_output(run, model, monkeypatch):
    columns = applying._columns

    def failing(estimator, query, graphs):
        if "9" in graphs.ids:
            raise OSError("No space left on device")
        return columns(estimator, query, graphs)

    monkeypatch.setattr(applying, "_columns", failing)
    Path("out.csv").write_text("old")
    assert run("predict", model, "named.csv", "--out", "out.csv")[0] == 2
    assert [path.read_text() for path in Path().glob("*out.*")] == ["old"]
