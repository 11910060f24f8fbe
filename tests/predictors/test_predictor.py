from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.spatial.distance import cdist
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel

from gchgnn import GChgnn, demo_graphs
from gchgnn.predictors import ridge
from gchgnn.predictors.calibration import Conformal
from gchgnn.predictors.kernel import Kernel, whitening_of
from gchgnn.predictors.predictor import fit_predictor
from gchgnn.targets import Target
from gchgnn.training import Features
from tests.supernodes.oracle import rows


@pytest.fixture(scope="module")
def task():
    graphs = demo_graphs(400)
    features = GChgnn(dim=16, epochs=3, device="cpu").fit(graphs).model_.encoder.describe(graphs)
    return features, (graphs.labels == "ring").astype(np.int64)


def classifier(features, codes, rows):
    return fit_predictor(features.take(rows), [Target("y", np.arange(2), codes[rows].astype(float))])


def around(graphs):
    return Kernel(graphs.supernodes, graphs.embeddings, graphs.covariates, graphs.sizes, torch.eye(2), 0.25)


def test_the_kernel_is_the_documented_blend(task, monkeypatch):
    monkeypatch.setattr("gchgnn.predictors.kernel._TILE", 100)
    graphs = task[0].take(np.arange(30))
    held = [[set(row) for row in rows(keys)] for keys in graphs.supernodes.by_type.values()]
    shared = np.mean([[[len(a & b) / len(a | b) for b in sets] for a in sets] for sets in held], 0)
    z, sizes = graphs.embeddings.numpy(), graphs.sizes.double().numpy()
    embedded = rbf_kernel(z, gamma=1 / z.var(0).sum())
    spread = np.cov(sizes.T, bias=True) + 1e-3 * np.eye(2)
    sized = np.exp(-(cdist(sizes, sizes, "mahalanobis", VI=np.linalg.inv(spread)) ** 2) / 4)
    expected = (0.75 * shared + 0.25 * embedded) * (1 + sized) / 2 + 0.2 * sized + 1
    np.testing.assert_allclose(
        replace(around(graphs), whitening=whitening_of(graphs.sizes))(graphs), expected, atol=1e-4
    )


@pytest.mark.parametrize("landmarks", [False, True], ids=["exact", "through landmarks"])
@pytest.mark.parametrize("groups", [np.arange(40), np.arange(40) ** 2 % 17], ids=["single graphs", "groups"])
def test_ridge_and_its_held_out_predictions_are_scikit_learns(task, groups, landmarks, monkeypatch):
    monkeypatch.setattr(ridge, "MIN_HELD_OUT", 20)
    monkeypatch.setattr(ridge, "MAX_EXACT", 35 if landmarks else 40)
    monkeypatch.setattr(ridge, "LANDMARKS", 15)
    monkeypatch.setattr(ridge, "_BAND", 4)
    features, y = task[0].take(np.arange(40)), task[1][:40, None].astype(float)
    y[::7] = np.nan
    kernel, [(model, held)] = ridge.fit_ridges(
        features, [torch.tensor(y)], torch.tensor(groups), torch.arange(40), around
    )
    gram = around(features)(features).double().numpy()
    if landmarks:
        rows = kernel(features).double().numpy()
        gram = rows @ np.linalg.solve(
            kernel(Features(kernel.supernodes, kernel.embeddings, None, kernel.sizes, kernel.covariates))
            .double()
            .numpy()
            + ridge.PENALTIES[0] * np.eye(15),
            rows.T,
        )
    known, mean = ~np.isnan(y[:, 0]), np.nanmean(y)

    def refit(train):
        oracle = KernelRidge(alpha=model.penalty, kernel="precomputed").fit(gram[np.ix_(train, train)], y[train] - mean)
        return oracle.predict(gram[:, train]) + mean

    np.testing.assert_allclose(kernel(features) @ model.weights + model.offset, refit(known), atol=1e-3)
    expected = [refit(known & (groups != groups[i]))[i] for i in held.graphs.tolist()]
    np.testing.assert_allclose(held.predictions, expected, atol=2e-3)


def test_noisy_labels_get_a_higher_penalty_and_less_confidence(task):
    features, codes = task
    flipped = codes ^ (np.random.default_rng(0).random(400) < 0.3)
    clean, noisy = (classifier(features, y, np.arange(300)) for y in (codes, flipped))
    assert noisy.heads[0].ridge.penalty > clean.heads[0].ridge.penalty
    assert 0.55 < noisy(features.take(np.arange(300, 400)))[0].max(1).mean() < 0.8


def test_probabilities_of_a_rare_class_match_its_frequency():
    graphs, rng = demo_graphs(3000), np.random.default_rng(0)
    features, ring = GChgnn(dim=8, epochs=1).fit(graphs[:100]).model_.encoder.describe(graphs), graphs.labels == "ring"
    codes = (rng.random(3000) < np.where(ring, 0.1, 0.005)).astype(np.int64)
    found = classifier(features, codes, np.arange(2000))(features.take(np.arange(2000, 3000)))[0][:, 1]
    assert 0.07 < found[ring[2000:]].mean() < 0.12
    assert found[~ring[2000:]].mean() < 0.03


def test_many_labels_go_through_landmarks_that_keep_the_rare_class(task, monkeypatch):
    monkeypatch.setattr(ridge, "MAX_EXACT", 150)
    monkeypatch.setattr(ridge, "LANDMARKS", 60)
    features, codes = task
    rare, test = np.flatnonzero(codes[:300])[:25], np.arange(300, 400)
    predictor = classifier(features, codes, np.r_[np.flatnonzero(codes[:300] == 0), rare])
    landmarks = predictor.kernel.supernodes.fingerprints()
    assert len(landmarks) == 60
    assert (
        torch.isin(features.supernodes.fingerprints()[rare], landmarks).sum() >= 15
    )  # a fifth is held out; at random, 9
    assert (predictor(features.take(test))[0].argmax(1) == codes[test]).mean() > 0.9


@pytest.mark.parametrize("others", [1, 5])
def test_a_class_with_one_label_among_few_is_still_predicted(task, others):
    features, codes = task
    few = np.r_[np.flatnonzero(codes)[:1], np.flatnonzero(codes == 0)[:others]]
    assert classifier(features, codes, few)(features.take(few))[0].argmax(1).tolist() == codes[few].tolist()


def test_an_interval_takes_the_conformal_rank_and_is_infinite_with_too_few_errors():
    assert Conformal(np.arange(1.0, 20))(np.array([[5.0]]), 0.9).tolist() == [[5, -13, 23]]
    assert Conformal(np.arange(1.0, 9))(np.array([[5.0]]), 0.9).tolist() == [[5, -np.inf, np.inf]]


def test_copies_of_a_graph_are_one_landmark(task, monkeypatch):
    monkeypatch.setattr(ridge, "MAX_EXACT", 50)
    features, codes = task
    assert len(classifier(features, codes, np.arange(300) % 10).kernel.embeddings) <= 10
