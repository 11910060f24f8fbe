"""Accuracy on public data with fixed folds. Each run prints its row of docs/performance.md."""

from functools import cache

import numpy as np
import pytest
import torch

from gchgnn import GChgnn, evaluate
from gchgnn.evaluation.folds import deal
from gchgnn.monitor import Monitor
from gchgnn.predictors.kernel import EMBEDDING_SHARE
from gchgnn.predictors.predictor import fit_predictor
from gchgnn.targets import label_table, targets_of
from gchgnn.training import fit_encoder
from tests.public import SETS, read_set

FLOORS = dict(zip(SETS, (86, 84.5, 73.5, 71.5, 89, 77), strict=True))
AIMS = np.array([88, 86.5, 76.5, 74.5, 91.5, 83])
slow = pytest.mark.slow


@cache
def accuracy(data, name, inductive=False, shuffled=False, **settings):
    graphs, folds = read_set(data, name)
    y = np.random.default_rng(0).permutation(graphs.labels) if shuffled else graphs.labels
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


@cache
def over_seeds(data):
    """For each set, the mean of three seeds: `model` with all labels, and `model` and `counts` with 5% of them."""
    percent = 100 * np.array(
        [np.mean([one_seed(*read_set(data, name), seed) for seed in range(3)], 0) for name in SETS]
    )
    for row, values in zip(("model", "model, 5%", "counts, 5%"), percent.T, strict=True):
        print(f"\n{row}: {values.round(1)}, mean {values.mean():.2f}")
    return percent.T


def one_seed(graphs, folds, seed):
    features = fit_encoder(graphs, GChgnn(random_state=seed), torch.device("cpu"), Monitor()).features
    (target,), scores = targets_of(graphs, label_table(graphs, None), "classify"), []

    def score(train, test, share):
        (output,) = fit_predictor(features.take(train), [target.take(train)], share=share)(features.take(test))
        return np.mean(output.argmax(1) == target.values[test])

    for fold in range(10):
        train, test = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        few = train[deal(target.values[train].astype(int), 20, 10 * seed + fold) == 0]
        scores.append([score(train, test, EMBEDDING_SHARE), score(few, test, EMBEDDING_SHARE), score(few, test, 0)])
    return np.mean(scores, 0)


@slow
def test_the_model_reaches_the_best_kernels(data):
    assert over_seeds(data)[0].mean() >= AIMS.mean()


@slow
@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=pytest.mark.xfail(n == "MUTAG", reason="by one graph", strict=True)) for n in SETS]
)
def test_no_set_is_more_than_a_point_short_of_them(data, name):
    place = list(SETS).index(name)
    assert over_seeds(data)[0][place] >= AIMS[place] - 1


@slow
@pytest.mark.xfail(reason="the embedding adds under a point", strict=True)
def test_with_few_labels_the_embedding_adds_two_points(data):
    _, model, counts = over_seeds(data)
    assert model.mean() >= counts.mean() + 2
