"""The node classifiers joined to GChgnn. All is scored inside the first fold's training part."""

import numpy as np
import pytest
import torch
from sklearn.metrics import average_precision_score

from benchmarks.test_ablation import by_predictor, fitted, validation_part
from benchmarks.variants import imssl_loss
from gchgnn import GChgnn
from gchgnn.nodes import GTNClassifier, as_node_graph, supernode_graph
from gchgnn.predictors.predictor import fit_predictor

SETS, FOLDS, RATIO = ("MUTAG", "NCI1", "PROTEINS", "IMDB-BINARY"), 5, 10


@pytest.mark.parametrize("name", SETS)
def test_gtn_on_the_supernode_graph(name, measure, record, data, quick):
    graphs, target, folds = validation_part(data, name, 0, quick)
    graph, features = as_node_graph(supernode_graph(graphs)), GChgnn().fit(graphs).model_.encoder.describe(graphs)

    def score(held):
        predicted = GTNClassifier(layers=1, epochs=2 if quick else 300).fit(graph, train=~held).predict(graph)
        return by_predictor(features, target, held), np.mean(predicted[held] == target.values[held])

    means = measure(name, lambda: np.mean([score(folds == fold) for fold in range(FOLDS)], 0), 1, 0)
    record["scores"] = dict(zip(("Accuracy of GChgnn", "Accuracy of GTN on its graph"), means, strict=True))


@pytest.mark.parametrize("name", SETS)
def test_imssls_loss_for_a_rare_class(name, measure, record, data, quick):
    graphs, target, folds = validation_part(data, name, 0, quick)
    plain, rare = fitted(graphs, 0), target.values == 1

    def score(held):
        common = np.flatnonzero(~held & ~rare)
        train = np.r_[common, np.flatnonzero(~held & rare)[: max(2, len(common) // RATIO)]]
        known = torch.full((len(graphs),), -1).index_put((torch.tensor(train),), torch.tensor(rare[train]).long())
        with imssl_loss(plain, known):
            changed = fitted(graphs, 0)
        for features in plain.features, changed.features:
            (output,) = fit_predictor(features.take(train), [target.take(train)])(features.take(np.flatnonzero(held)))
            yield average_precision_score(rare[held], output[:, 1])

    means = measure(name, lambda: np.mean([[*score(folds == fold)] for fold in range(FOLDS)], 0), 1, 0)
    record["scores"] = dict(
        zip(("Average precision of a rare class", "The same, with ImSSL's loss"), means, strict=True)
    )
