"""The scikit-learn estimators."""

from gchgnn.estimators.classifier import GChgnnClassifier
from gchgnn.estimators.embedder import GChgnn
from gchgnn.estimators.loading import load
from gchgnn.estimators.regressor import GChgnnRegressor

__all__ = ["GChgnn", "GChgnnClassifier", "GChgnnRegressor", "load"]
