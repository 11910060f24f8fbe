"""The saved classifier: ridge regression on the classes, calibrated on its leave-one-out scores."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from gchgnn.errors import InputError
from gchgnn.ops.ragged import pointers
from gchgnn.predictors.kernel import EMBEDDING_SHARE
from gchgnn.predictors.ridge import Ridge, fit_ridge
from gchgnn.training import Features

MAX_CLASSES = 1000


@dataclass(frozen=True, eq=False)
class Classifier:
    ridge: Ridge
    slope: float
    bias: np.ndarray  # [classes]

    def probabilities(self, graphs: Features) -> np.ndarray:
        return softmax(self.slope * self.ridge(graphs).cpu().numpy() + self.bias, axis=1)


def check_classes(classes: np.ndarray) -> None:
    if not len(classes):
        raise InputError("No graph has a label, so there is nothing to classify.")
    if len(classes) == 1:
        raise InputError(f"Every labelled graph has the class {classes.tolist()[0]!r}; a classifier needs two classes.")
    if len(classes) > MAX_CLASSES:
        raise InputError(f"The labels have {len(classes):,} distinct values; the limit is {MAX_CLASSES:,} classes.")


def fit_classifier(graphs: Features, codes: np.ndarray, classes: int, share: float = EMBEDDING_SHARE) -> Classifier:
    """Every graph has a code below `classes`. A `share` of 0 leaves the embedding out."""
    labels = torch.tensor(codes, device=graphs.embeddings.device)
    targets = torch.nn.functional.one_hot(labels, classes).float()
    ridge, held = fit_ridge(graphs, targets, _classes_in_turn(graphs, labels), share)
    return Classifier(ridge, *_calibrate(held.predictions.double().cpu().numpy(), codes[held.graphs.cpu().numpy()]))


def _classes_in_turn(graphs: Features, labels: torch.Tensor) -> torch.Tensor:
    """An order that takes a graph from each class in turn, so that a rare class keeps all its landmarks."""
    order = graphs.supernodes.fingerprints().argsort(stable=True)
    order = order[labels[order].argsort(stable=True)]
    turn = torch.arange(len(order), device=order.device) - pointers(labels.bincount())[labels[order]]
    return order[turn.argsort(stable=True)]


def _calibrate(scores: np.ndarray, codes: np.ndarray) -> tuple[float, np.ndarray]:
    """The slope and biases of a softmax, fitted to targets smoothed as in Platt (1999)."""
    count, classes = scores.shape
    doubt = 1 / (np.bincount(codes)[codes, None] + 2)
    targets = np.where(np.arange(classes) == codes[:, None], 1 - doubt, doubt / (classes - 1))

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(parameters[0] * scores + parameters[1:], axis=1)
        errors, pull = np.exp(logs) - targets, precision * (parameters - prior)
        value = pull @ (parameters - prior) / 2 - (targets * logs).sum()
        return value / count, (np.r_[(errors * scores).sum(), errors.sum(0)] + pull) / count

    # With very few labels the held-out scores point the wrong way. The prior and the least slope then keep
    # the ridge's own decision.
    prior, precision = np.r_[4.0, np.zeros(classes)], np.r_[0.5, np.full(classes, 4.0)]
    bounds = [(1.0, 100.0)] + [(-50.0, 50.0)] * classes
    best = minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=bounds).x
    return float(best[0]), best[1:]
