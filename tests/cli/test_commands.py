import csv
import json
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from pyarrow import parquet

from gchgnn import demo_graphs, load

QUICK = ["--dim", "8", "--epochs", "2"]
GRAPHS = demo_graphs(60)


def test_the_module_trains_a_demo_that_says_so_and_prints_only_json(tmp_path):
    arguments = [sys.executable, "-m", "gchgnn.train", "--json", "--folds", "2", *QUICK]
    environment = os.environ | {"FORCE_COLOR": "1", "TERM": "xterm"}
    done = subprocess.run(arguments, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True)
    result = json.loads(done.stdout)
    assert "demo on generated graphs" in done.stderr
    assert set(result["data"]) == {"graphs", "nodes", "edges", "labelled", "classes", "skipped"}
    assert set(result["seconds"]) >= {"read", "extract", "metapaths", "train", "evaluate", "total"}
    assert set(result["scores"]["model"]) >= {"accuracy", "roc_auc", "macro_f1"}
    assert result["scores"]["model"]["accuracy"]["mean"] > 0.9


def test_train_names_its_protocol_split_and_backend(run, tmp_path):
    (tmp_path / "folds.txt").write_text("0\n1\n2\n" * 20)
    given = json.loads(run("train", "data", "--folds", "folds.txt", "--inductive", "--json", "--device=cpu", *QUICK)[1])
    twins = json.loads(run("train", "data", "--folds", "0", "--reference", "--json", *QUICK)[1])
    assert (given["protocol"], given["split"], given["backend"]) == ("inductive", "3 given folds", "cpu")
    assert (twins["protocol"], twins["scores"], twins["backend"]) == ("transductive", {}, "reference")


def test_the_table_has_a_row_for_each_control(run):
    out = run("train", "data", "--folds", "3", "--controls", *QUICK)[1]
    rows = [line.split()[0] for line in out.splitlines() if line.count("±") == 5]
    assert rows == ["model", "embedding", "untrained", "counts", "majority"]


def test_predict_writes_a_row_for_each_graph(run):
    run("train", "data", "--folds", "0", "--out", "model", *QUICK)
    rows = list(csv.DictReader(run("predict", "model", "data")[1].splitlines()))
    assert list(rows[0]) == ["id", "prediction", "p_ring", "p_star", "coverage", "error"]
    assert [row["id"] for row in rows] == [str(i) for i in range(1, 61)]
    assert [row["prediction"] for row in rows] == GRAPHS.labels.tolist()
    assert [float(row["p_star"]) for row in rows] == pytest.approx(load("model").predict_proba(GRAPHS)[:, 1])


def test_a_label_that_looks_like_a_formula_stays_text(run, write_tu):
    write_tu(replace(GRAPHS, labels=np.where(GRAPHS.labels == "ring", "=1+1", "-1")), "formulas")
    run("train", "formulas", "--folds", "0", "--out", "model", *QUICK)
    rows = csv.DictReader(run("predict", "model", "formulas")[1].splitlines())
    assert {row["prediction"] for row in rows} == {"'=1+1", "-1"}


def test_embed_writes_the_same_vectors_in_each_format(run):
    run("train", "data", "--folds", "0", "--out", "model", *QUICK)
    assert [run("embed", "model", "data", "--out", f"z.{kind}")[0] for kind in ("npy", "csv", "parquet")] == [0] * 3
    expected = load("model").transform(GRAPHS)
    np.testing.assert_array_equal(np.load("z.npy"), expected)
    np.testing.assert_array_equal(
        np.loadtxt("z.csv", np.float32, delimiter=",", skiprows=1, usecols=range(1, 9)), expected
    )
    np.testing.assert_array_equal(np.array(parquet.read_table("z.parquet").columns[1:9], np.float32).T, expected)


def test_info_describes_the_build_or_the_data(run):
    assert "cpu" in json.loads(run("info", "--json")[1])["kernels"]
    assert "SIMD level" in run("info")[1]
    assert json.loads(run("info", "data", "--json")[1])["data"] == GRAPHS.summary()
    assert "60 graphs" in run("info", "data")[1]


def test_without_labels_a_model_embeds_but_does_not_predict(run, tmp_path):
    (tmp_path / "data/SET_graph_labels.txt").unlink()
    assert "only embeddings" in run("train", "data", "--out", "model", *QUICK)[1]
    assert len(run("embed", "model", "data")[1].splitlines()) == 61
    assert "trained without labels" in run("predict", "model", "data")[2]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train missing.zip", "missing.zip: no such file"),
        ("train data --folds missing.txt", "missing.txt"),
        ("train data --folds 1", "at least 2 folds"),
        ("train data --out data", "not replaced"),
        ("train data --out data/SET_A.txt/model", "cannot be made"),
        ("train data --dim 0", "dim must be"),
        ("predict data data", "not a model folder"),
        ("embed model data --out z.xyz", "must end in"),
        ("embed model data --out nowhere/z.npy", "folder does not exist"),
    ],
)
def test_bad_input_exits_with_2_and_one_message(run, arguments, cause):
    status, out, err = run(*arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err
