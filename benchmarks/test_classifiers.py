"""Ten folds of NCI1, from graphs in memory to accuracies, beside a graph kernel."""

import numpy as np
import pytest

from gchgnn import GChgnn, evaluate

GROUP = "Ten folds of NCI1"


def test_gchgnn(measure, record, nci1, nci1_folds, quick):
    estimator = GChgnn(device="cpu", epochs=2 if quick else None)
    study = measure(GROUP, lambda: evaluate(nci1, estimator=estimator, folds=nci1_folds), 1, 0)
    accuracies = [result.scores["model"][0]["accuracy"] for result in study.results]
    record.update(method="gchgnn", accuracies=accuracies)


@pytest.mark.parametrize("depths", [(4,), (1, 2, 3, 4, 5)], ids=["fixed", "tuned"])
def test_weisfeiler_lehman(depths, measure, record, nci1, nci1_folds, threads):
    grakel = pytest.importorskip("grakel")
    from benchmarks.peers.weisfeiler_lehman import fold_accuracies, kernels, to_grakel

    graphs = to_grakel(nci1)
    accuracies = measure(GROUP, lambda: fold_accuracies(graphs, nci1.labels, nci1_folds, depths, threads), 1, 0)
    tuned = "depth and C tuned" if len(depths) > 1 else f"depth {depths[0]}, C tuned"
    record.update(method=f"Weisfeiler-Leman kernel, {tuned}", accuracies=accuracies)
    theirs = grakel.WeisfeilerLehman(n_iter=depths[-1], normalize=True).fit_transform(graphs[:100])
    np.testing.assert_allclose(kernels(graphs[:100], depths, threads)[-1], theirs)
