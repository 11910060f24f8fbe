from typing import Any

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.metrics import r2_score

from gchgnn.estimators.supervised import Supervised, side_by_side
from gchgnn.io.values import as_numbers
from gchgnn.predictors.predictor import CONFIDENCE


class GChgnnRegressor(RegressorMixin, Supervised):
    """Predicts numbers for graphs, with conformal intervals. It has the parameters of `GChgnn`."""

    _kind, _task = "GChgnnRegressor", "regress"

    def predict(self, X: Any) -> np.ndarray:
        """[graphs], or [graphs, targets]."""
        return side_by_side(self._decisions(X))

    def predict_interval(self, X: Any, confidence: float = CONFIDENCE) -> np.ndarray:
        """[graphs, 2] or [graphs, targets, 2]: bounds that hold that share of graphs like the training ones."""
        return side_by_side([output[:, 1:] for output in self._arrays(X, confidence)])

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """R² on the graphs that have a label; its mean over several targets."""
        compared = self._compared(X, y, sample_weight)
        return float(np.mean([r2_score(as_numbers(true), found, sample_weight=w) for true, found, w in compared]))
