"""Accuracy on public data with fixed folds. Each run prints its row of docs/performance.md."""

from functools import cache

import numpy as np
import pytest

from gchgnn import GChgnn, GraphCollection, evaluate, read_graphs
from gchgnn.io import read_folds

FLOORS = {"MUTAG": 86, "NCI1": 84.5, "PROTEINS": 73.5, "IMDB-BINARY": 71.5, "REDDIT-BINARY": 89, "COLLAB": 77}
slow = pytest.mark.slow


def read(data, name):
    if (data / "tu" / f"{name}.zip").exists():
        return read_graphs(data / "tu" / f"{name}.zip")
    packed = np.load(data / "tu" / f"{name}.npz")  # adjacency matrices as bits, one after another
    sizes = packed["sizes"].astype(np.int64)
    blocks = np.split(np.unpackbits(packed["adjacency"]), np.cumsum(sizes**2))
    starts = sizes.cumsum() - sizes
    edges = [np.argwhere(np.triu(b.reshape(n, n))) + s for b, n, s in zip(blocks, sizes, starts, strict=False)]
    return GraphCollection.from_edges(sizes, np.concatenate(edges), labels=packed["labels"], name=name)


@cache
def accuracy(data, name, inductive=False, shuffled=False, **settings):
    graphs = read(data, name)
    y = np.random.default_rng(0).permutation(graphs.labels) if shuffled else graphs.labels
    folds = read_folds(data / "folds" / f"{name}.txt", len(graphs))
    study = evaluate(graphs, y, estimator=GChgnn(**settings), folds=folds, inductive=inductive, controls=True)
    percent = {predictor: 100 * metrics["accuracy"]["mean"] for predictor, metrics in study.scores.items()}
    print(f"\n{name} {study.protocol} {shuffled=} {settings}", {key: round(value, 1) for key, value in percent.items()})
    return percent


@pytest.mark.parametrize(
    "name",
    [name if name in ("MUTAG", "PROTEINS", "IMDB-BINARY") else pytest.param(name, marks=slow) for name in FLOORS],
)
def test_the_embedding_reaches_its_floor(data, name):
    assert accuracy(data, name)["embedding"] >= FLOORS[name]


@slow
@pytest.mark.parametrize("name", ["NCI1", "REDDIT-BINARY"])
def test_training_adds_five_points_to_a_narrow_network(data, name):
    scores = accuracy(data, name, dim=32)
    assert scores["embedding"] >= scores["untrained"] + 5


@slow
@pytest.mark.parametrize("name", ["NCI1", "PROTEINS"])
def test_unseen_graphs_cost_under_two_points(data, name):
    seen, unseen = accuracy(data, name), accuracy(data, name, inductive=True)
    assert all(abs(seen[predictor] - unseen[predictor]) <= 2 for predictor in ("model", "embedding"))


@slow
@pytest.mark.parametrize("name", ["NCI1", "PROTEINS"])
def test_shuffled_labels_are_not_learned(data, name):
    scores = accuracy(data, name, shuffled=True)
    assert max(scores.values()) <= scores["majority"] + 2.5


@slow
@pytest.mark.parametrize("name", FLOORS)
def test_the_paper_preset_beats_the_commonest_class(data, name):
    scores = accuracy(data, name, preset="paper")
    assert scores["embedding"] > scores["majority"] + 5
