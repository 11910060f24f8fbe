"""The support-vector machine under which the literature scores embeddings."""

from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import torch
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from gchgnn.evaluation.folds import deal

COSTS = (1.0, 10.0, 100.0)
MAX_GRAPHS = 10_000  # the machine is quadratic, so a larger training part is sampled


def svm_scores(
    train: np.ndarray, codes: np.ndarray, test: np.ndarray, classes: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Predictions and [test, classes] evidence of an RBF machine, with C chosen within the training part."""
    sample = deal(codes, -(-len(codes) // MAX_GRAPHS), seed) == 0
    train, codes = train[sample].astype(np.float64), codes[sample]
    gamma = 1 / (train.shape[1] * train.var() or 1)  # scikit-learn's "scale"
    gram = rbf_kernel(train, gamma=gamma)
    inner = deal(codes, 5, seed)

    def hits(job: tuple[float, int]) -> int:
        held = inner == job[1]
        if held.all() or not held.any():
            return 0
        predicted, _ = _fit_predict(
            gram[np.ix_(~held, ~held)], codes[~held], gram[np.ix_(held, ~held)], job[0], classes
        )
        return int((predicted == codes[held]).sum())

    with ThreadPoolExecutor(torch.get_num_threads()) as pool:
        totals = np.reshape(list(pool.map(hits, product(COSTS, range(5)))), (len(COSTS), -1)).sum(1)
    return _fit_predict(
        gram, codes, rbf_kernel(test.astype(np.float64), train, gamma=gamma), COSTS[totals.argmax()], classes
    )


def _fit_predict(
    gram: np.ndarray, codes: np.ndarray, rows: np.ndarray, cost: float, classes: int
) -> tuple[np.ndarray, np.ndarray]:
    evidence = np.zeros((len(rows), classes))
    if len(np.unique(codes)) == 1:
        return np.full(len(rows), codes[0]), evidence
    machine = SVC(kernel="precomputed", C=cost, random_state=0).fit(gram, codes)
    margins = machine.decision_function(rows)
    evidence[:, machine.classes_] = np.c_[-margins, margins] if margins.ndim == 1 else margins
    return machine.predict(rows), evidence
