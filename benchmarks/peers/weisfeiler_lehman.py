"""GraKeL's Weisfeiler-Leman subtree features, and a support-vector machine on their kernel."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import sklearn
from grakel import Graph, WeisfeilerLehman
from scipy.sparse import csr_array
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import SVC

from gchgnn import GraphCollection

COSTS, INNER_FOLDS = (0.1, 1, 10, 100), 3


def to_grakel(graphs: GraphCollection) -> list[Graph]:
    """In the format that the kernel works in, so that it converts nothing."""
    rows = [graphs.neighbours[start:end].tolist() for start, end in pairwise(graphs.edge_ptr)]
    codes = graphs.node_labels.codes.tolist()
    return [
        Graph(
            {node: dict.fromkeys(row, 1.0) for node, row in enumerate(rows[start:end])},
            dict(enumerate(codes[start:end])),
            graph_format="dictionary",
        )
        for start, end in pairwise(graphs.node_ptr)
    ]


def features(graphs: list[Graph], depth: int) -> list[csr_array]:
    """[graphs, subtrees] of counts, for each depth from 0. `fit` forms no kernel matrix.

    `n_jobs` is left out: its threads would run pure Python, under one lock.
    """
    return [csr_array(level.X) for level in WeisfeilerLehman(n_iter=depth).fit(graphs).X.values()]


def _gram(counts: csr_array) -> np.ndarray:
    if counts.shape[1] > counts.shape[0]:
        return (counts @ counts.T).toarray()
    dense = counts.toarray()
    return dense @ dense.T


def kernels(graphs: list[Graph], depths: Sequence[int], threads: int) -> list[np.ndarray]:
    """What GraKeL's `fit_transform` gives for each depth under `normalize`, from one refinement."""
    found, total = [], np.zeros((len(graphs), len(graphs)))
    with ThreadPoolExecutor(threads) as pool:
        for depth, level in enumerate(pool.map(_gram, features(graphs, max(depths)))):
            total += level
            if depth in depths:
                scale = total.diagonal() ** -0.5
                found.append(total * scale * scale[:, None])
    return found


def _accuracies(
    kernel: np.ndarray, y: np.ndarray, train: np.ndarray, test: np.ndarray, costs: Sequence[float]
) -> list[float]:
    rows = kernel.take(train, 1)
    seen, unseen = rows[train], rows[test]
    with sklearn.config_context(assume_finite=True):
        return [SVC(C=cost, kernel="precomputed").fit(seen, y[train]).score(unseen, y[test]) for cost in costs]


def fold_accuracies(
    graphs: list[Graph], y: np.ndarray, folds: np.ndarray, depths: Sequence[int], threads: int
) -> list[float]:
    """The depth and C are chosen inside each training part. libsvm releases the lock, so folds run side by side."""
    by_depth = kernels(graphs, depths, threads)

    def score(fold: int) -> float:
        train, test = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        inner = list(StratifiedKFold(INNER_FOLDS, shuffle=True, random_state=0).split(train, y[train]))
        grid = np.mean([[_accuracies(k, y, train[a], train[b], COSTS) for k in by_depth] for a, b in inner], 0)
        depth, cost = np.unravel_index(grid.argmax(), grid.shape)
        return _accuracies(by_depth[depth], y, train, test, [COSTS[cost]])[0]

    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(score, np.unique(folds)))
