"""From a ridge's scores to probabilities or intervals, fitted on its held-out predictions."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax


@dataclass(frozen=True, eq=False)
class Softmax:
    slope: float
    bias: np.ndarray  # [classes]

    @staticmethod
    def fit(scores: np.ndarray, codes: np.ndarray) -> "Softmax":
        """To targets smoothed as in Platt (1999)."""
        count, classes = scores.shape
        doubt = 1 / (np.bincount(codes)[codes, None] + 2)
        targets = np.where(np.arange(classes) == codes[:, None], 1 - doubt, doubt / (classes - 1))
        # With very few labels the held-out scores point the wrong way. The prior and the least slope then keep
        # the ridge's own decision. The prior's tails are heavy, since a rare class needs a steep slope.
        prior, precision = np.r_[4.0, np.zeros(classes)], np.r_[0.5, np.full(classes, 4.0)]

        def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
            logs = log_softmax(parameters[0] * scores + parameters[1:], axis=1)
            errors, away = np.exp(logs) - targets, precision * (parameters - prior) ** 2 / 2
            value, pull = np.log1p(away).sum() - (targets * logs).sum(), precision * (parameters - prior) / (1 + away)
            return value / count, (np.r_[(errors * scores).sum(), errors.sum(0)] + pull) / count

        bounds = [(1.0, 100.0)] + [(-50.0, 50.0)] * classes
        best = minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=bounds).x
        return Softmax(float(best[0]), best[1:])

    def __call__(self, scores: np.ndarray, confidence: float) -> np.ndarray:
        """[graphs, classes]"""
        return softmax(self.slope * scores + self.bias, axis=1)


@dataclass(frozen=True, eq=False)
class Conformal:
    errors: np.ndarray  # the ascending sizes of the held-out residuals

    def __call__(self, scores: np.ndarray, confidence: float) -> np.ndarray:
        """[graphs, 3]: the prediction and its bounds, which are infinite if too few errors are known."""
        rank = math.ceil(confidence * (len(self.errors) + 1) - 1e-9)
        reach = self.errors[max(rank, 1) - 1] if rank <= len(self.errors) else np.inf
        return scores + np.array([0, -reach, reach])
