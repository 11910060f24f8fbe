"""Scores on public molecules and attributed graphs. Each run prints its row of docs/performance.md."""

import csv

import numpy as np
import pytest

from gchgnn import GChgnn, evaluate, read_graphs
from gchgnn.cli import main
from gchgnn.io import read_folds

pytestmark = pytest.mark.filterwarnings("ignore::gchgnn.DataWarning")
slow = pytest.mark.slow
SOLUBILITY = "measured log solubility in mols per litre"


def scores(graphs, **options):
    study = evaluate(graphs, **options)
    means = {metric: value["mean"] for metric, value in study.scores["model"].items()}
    print(f"\n{graphs.name}, {study.split}:", {metric: round(mean, 4) for metric, mean in means.items()})
    if study.task == "classify":
        stated, codes = study.held_out[0][:, 1], study.targets[0].values
        tested = ~np.isnan(stated + codes)
        print(f"class 1: stated {stated[tested].mean():.3f}, observed {np.mean(codes[tested] == 1):.3f}")
    return means


@slow
@pytest.mark.parametrize(
    ("name", "label", "floor"),
    [
        ("BBBP", "p_np", 0.69),
        pytest.param(
            "HIV", "HIV_active", 0.799, marks=pytest.mark.xfail(reason="a point short of the forest", strict=True)
        ),
    ],
)
def test_molecules_rank_as_well_as_under_a_forest(data, name, label, floor):
    graphs = read_graphs(data / "molecules" / f"{name}.csv", label_column=label)
    assert scores(graphs, split_column="split")["roc_auc"] >= floor


@slow
def test_twelve_endpoints_in_one_run(data):
    graphs = read_graphs(data / "molecules/Tox21.csv")
    endpoints = [name for name in graphs.columns if name.startswith(("NR-", "SR-"))]
    assert len(endpoints) == 12
    assert scores(graphs, label_columns=endpoints, split="scaffold")["roc_auc"] >= 0.76


@slow
def test_solubility_by_scaffold_and_its_intervals_at_random(data):
    graphs = read_graphs(data / "molecules/ESOL.csv", label_column=SOLUBILITY)
    plain, described = (
        scores(graphs, estimator=GChgnn(descriptors=d), split="scaffold")["rmse"] for d in (False, True)
    )
    assert described < plain <= 1.15
    assert 0.85 <= scores(graphs, inductive=True)["interval_coverage"] <= 0.95


@slow
def test_attributes_add_five_points_on_enzymes(data):
    folds = read_folds(data / "folds/ENZYMES.txt", 600)
    without, full = (scores(read_graphs(data / "tu/ENZYMES.zip", attributes=a), folds=folds) for a in (False, True))
    assert full["accuracy"] >= without["accuracy"] + 0.05


def test_predict_keeps_every_row_of_bbbp(data, tmp_path):
    source, model, out = str(data / "molecules/BBBP.csv"), str(tmp_path / "model"), tmp_path / "out.csv"
    for command in (
        ["train", source, "--folds=0", "--dim=8", "--epochs=1", "--out", model],
        ["predict", model, source, "--out", str(out)],
    ):
        with pytest.raises(SystemExit):
            main(command)
    given, found = (list(csv.DictReader(path.read_text().splitlines())) for path in (data / "molecules/BBBP.csv", out))
    assert [row["id"].lstrip("'") for row in found] == [row["name"].strip() for row in given]
    assert (len(found), sum(bool(row["error"]) for row in found)) == (2050, 11)
