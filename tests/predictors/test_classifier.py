import numpy as np
import pytest
import torch
from sklearn.kernel_ridge import KernelRidge

from gchgnn import GChgnn, demo_graphs
from gchgnn.predictors import ridge
from gchgnn.predictors.classifier import fit_classifier
from gchgnn.predictors.kernel import Kernel


@pytest.fixture(scope="module")
def task():
    graphs = demo_graphs(400)
    features = GChgnn(dim=16, epochs=3).fit(graphs).model_.encoder.describe(graphs)
    return features, (graphs.labels == "ring").astype(np.int64)


def test_ridge_and_its_held_out_predictions_are_scikit_learns(task, monkeypatch):
    monkeypatch.setattr(ridge, "MIN_HELD_OUT", 25)
    features, targets = task[0].take(np.arange(40)), torch.tensor(task[1][:40, None]).float()
    model, held = ridge.fit_ridge(features, targets, torch.arange(40), share=0.25)
    kernel = Kernel(features.supernodes, features.embeddings, 0.25)
    gram, y, mean = kernel(features).double().numpy(), targets.numpy(), targets.mean().item()

    def refit(train, test):
        oracle = KernelRidge(alpha=model.penalty, kernel="precomputed").fit(gram[np.ix_(train, train)], y[train] - mean)
        return oracle.predict(gram[np.ix_(test, train)]) + mean

    everyone = np.arange(40)
    np.testing.assert_allclose(model(features), refit(everyone, everyone), atol=1e-4)
    np.testing.assert_allclose(
        held.predictions, [refit(everyone[everyone != i], [i])[0] for i in held.graphs.tolist()], atol=1e-4
    )


def test_noisy_labels_get_a_higher_penalty_and_less_confidence(task):
    features, codes = task
    flipped = codes ^ (np.random.default_rng(0).random(400) < 0.3)
    clean, noisy = (fit_classifier(features.take(np.arange(300)), y[:300], 2) for y in (codes, flipped))
    assert noisy.ridge.penalty > clean.ridge.penalty
    assert 0.55 < noisy.probabilities(features.take(np.arange(300, 400))).max(1).mean() < 0.8


def test_many_labels_go_through_landmarks_that_keep_the_rare_class(task, monkeypatch):
    monkeypatch.setattr(ridge, "MAX_EXACT", 150)
    monkeypatch.setattr(ridge, "LANDMARKS", 60)
    features, codes = task
    rare = np.flatnonzero(codes[:300])[:25]
    train, test = np.r_[np.flatnonzero(codes[:300] == 0), rare], np.arange(300, 400)
    classifier = fit_classifier(features.take(train), codes[train], 2)
    landmarks = classifier.ridge.kernel.supernodes.fingerprints()
    assert len(landmarks) == 60
    assert torch.isin(features.supernodes.fingerprints()[rare], landmarks).all()
    assert (classifier.probabilities(features.take(test)).argmax(1) == codes[test]).mean() > 0.9


def test_one_label_for_each_class_is_enough_to_give_each_graph_its_own(task):
    pair = task[0].take(np.array([0, 1]))
    assert fit_classifier(pair, np.array([1, 0]), 2).probabilities(pair).argmax(1).tolist() == [1, 0]


def test_a_class_with_one_label_among_few_is_still_predicted(task):
    features, codes = task
    few = np.r_[np.flatnonzero(codes)[:1], np.flatnonzero(codes == 0)[:5]]
    classifier = fit_classifier(features.take(few), codes[few], 2)
    assert classifier.probabilities(features.take(few)).argmax(1).tolist() == codes[few].tolist()
