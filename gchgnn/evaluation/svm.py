"""The support-vector machine under which the literature scores embeddings."""

from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import torch
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC, SVR

from gchgnn.evaluation.folds import deal, deal_groups

COSTS = (1.0, 10.0, 100.0)
MAX_GRAPHS = 10_000  # the machine is quadratic, so a larger training part is sampled
_INNER = 5


def svm_scores(
    train: np.ndarray, y: np.ndarray, test: np.ndarray, classes: int, seed: int, groups: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Predictions and [test, classes] evidence of an RBF machine, with C chosen within the training part.

    With no `classes`, y holds numbers.
    """
    strata = y if classes else np.zeros(len(y), np.int64)
    sample = deal(strata, -(-len(y) // MAX_GRAPHS), seed) == 0
    train, y, strata = train[sample].astype(np.float64), y[sample], strata[sample]
    gamma = 1 / (train.shape[1] * train.var() or 1)  # scikit-learn's "scale"
    gram = rbf_kernel(train, gamma=gamma)
    inner = deal(strata, _INNER, seed) if groups is None else deal_groups(strata, groups[sample], _INNER, seed)

    def error(job: tuple[float, int]) -> float:
        held = inner == job[1]
        if held.all() or not held.any():
            return 0
        predicted, _ = _fit_predict(gram[np.ix_(~held, ~held)], y[~held], gram[np.ix_(held, ~held)], job[0], classes)
        return float(((predicted != y[held]) if classes else (predicted - y[held]) ** 2).sum())

    with ThreadPoolExecutor(torch.get_num_threads()) as pool:
        totals = np.reshape(list(pool.map(error, product(COSTS, range(_INNER)))), (len(COSTS), -1)).sum(1)
    return _fit_predict(
        gram, y, rbf_kernel(test.astype(np.float64), train, gamma=gamma), COSTS[totals.argmin()], classes
    )


def _fit_predict(
    gram: np.ndarray, y: np.ndarray, rows: np.ndarray, cost: float, classes: int
) -> tuple[np.ndarray, np.ndarray]:
    evidence = np.zeros((len(rows), classes))
    if len(np.unique(y)) == 1:
        return np.full(len(rows), y[0]), evidence
    if not classes:
        scores = SVR(kernel="precomputed", C=cost).fit(gram, (y - y.mean()) / y.std()).predict(rows)
        return scores * y.std() + y.mean(), evidence
    machine = SVC(kernel="precomputed", C=cost, random_state=0).fit(gram, y)
    margins = machine.decision_function(rows)
    evidence[:, machine.classes_] = np.c_[-margins, margins] if margins.ndim == 1 else margins
    return machine.predict(rows), evidence
