"""The scikit-learn estimators."""

import warnings
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from gchgnn.errors import DataWarning, InputError
from gchgnn.graphs import GraphCollection, as_collection, encode_classes
from gchgnn.model import Model, assemble
from gchgnn.monitor import Monitor
from gchgnn.predictors.classifier import check_classes
from gchgnn.runtime import running
from gchgnn.settings import Settings
from gchgnn.storage.folder import read_folder, write_folder
from gchgnn.storage.layout import pack, unpack
from gchgnn.training import Features, fit_encoder


class _Estimator(TransformerMixin, Settings, BaseEstimator):
    model_: Model

    def transform(self, X: Any) -> np.ndarray:
        """[graphs, width]: a vector for each graph, which does not depend on the other graphs in X."""
        return self._describe(X).embeddings.cpu().numpy()

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array([f"z{index}" for index in range(self.model_.embeddings.shape[1])], dtype=object)

    def coverage(self, X: Any) -> np.ndarray:
        """[graphs]: the share of each graph's supernodes that the model knows."""
        return self._describe(X).coverage.cpu().numpy()

    def save(self, path: str | PathLike[str]) -> None:
        """Write a model folder. An earlier model there is replaced; anything else is refused."""
        check_is_fitted(self)
        recipe = self.model_.encoder.recipe
        parameters = {"preset": recipe.preset, "dim": recipe.dim, "epochs": recipe.epochs, "random_state": recipe.seed}
        manifest, arrays = pack(self.model_)
        kind = "GChgnnClassifier" if self.model_.classifier else "GChgnn"
        write_folder(Path(path).expanduser(), {"kind": kind, "parameters": parameters} | manifest, arrays)

    def _describe(self, X: Any) -> Features:
        check_is_fitted(self)
        with running(self):
            return self.model_.encoder.describe(as_collection(X))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags


class GChgnn(_Estimator):
    """Learns a vector for each graph without labels, by the method of Yuan and Zhao (2024).

    Parameters
    ----------
    preset : "default", or "paper" for the published recipe.
    dim : the network's width; 256, or 64 under the paper preset, whose vectors are twice as wide.
    epochs : passes over the graphs; by default 50 steps, or 200 epochs under the paper preset.
    random_state : the seed.
    device : "cpu", "cuda" or "cuda:N"; "auto" takes a GPU if the kernels run on it.
    threads : by default, torch's number of threads.
    reference : run the operators' torch twins in place of the native kernels.
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        graphs = as_collection(X)
        with running(self) as device:
            self.model_ = assemble(fit_encoder(graphs, self, device, Monitor()), graphs.ids)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        return self.fit(X).model_.embeddings.copy()


class GChgnnClassifier(ClassifierMixin, _Estimator):
    """Classifies graphs. All graphs train the embedding; those with a label train the classifier.

    It has the parameters of `GChgnn`.
    """

    @property
    def classes_(self) -> np.ndarray:
        assert self.model_.classes is not None
        return self.model_.classes

    def fit(self, X: Any, y: Any = None) -> Self:
        """In `y`, None, NaN and "" mean unlabelled. Without `y`, the graphs' own labels are used."""
        graphs = as_collection(X)
        classes, codes = classes_of(graphs, y)
        check_classes(classes)
        with running(self) as device:
            self.model_ = assemble(fit_encoder(graphs, self, device, Monitor()), graphs.ids, classes, codes)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """[graphs, classes], in the order of `classes_`."""
        return self._probabilities(self._describe(X))

    def predict(self, X: Any) -> np.ndarray:
        best = self.predict_proba(X).argmax(1)
        return self.classes_[best]

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The accuracy on the graphs that have a label."""
        graphs = as_collection(X)
        classes, codes = classes_of(graphs, y)
        if not (known := codes >= 0).any():
            raise InputError("No graph has a label, so there is nothing to score.")
        weights = None if sample_weight is None else np.asarray(sample_weight)[known]
        return float(np.average(self.predict(graphs[known]) == classes[codes[known]], weights=weights))

    def predict_table(self, X: Any) -> dict[str, np.ndarray]:
        """The columns that `gchgnn predict` writes. It warns of graphs that are unlike the training ones."""
        graphs = as_collection(X)
        features = self._describe(graphs)
        probabilities, coverage = self._probabilities(features), features.coverage.cpu().numpy()
        if unlike := int((coverage < self.model_.least_coverage).sum()):
            warnings.warn(
                f"{unlike:,} of {len(graphs):,} graphs have a lower coverage than any training graph "
                f"({self.model_.least_coverage:.2f}). They are unlike those, so trust their predictions less.",
                DataWarning,
                stacklevel=2,
            )
        columns = {"id": graphs.ids, "prediction": self.classes_[probabilities.argmax(1)]}
        columns |= {f"p_{name}": column for name, column in zip(self.classes_, probabilities.T, strict=True)}
        return columns | {"coverage": coverage, "error": np.full(len(graphs), "")}

    def _probabilities(self, features: Features) -> np.ndarray:
        assert self.model_.classifier is not None
        with running(self):
            return self.model_.classifier.probabilities(features)


def classes_of(graphs: GraphCollection, y: Any) -> tuple[np.ndarray, np.ndarray]:
    """The classes, and each graph's code: -1 if it has no label."""
    classes, codes = encode_classes(graphs.labels if y is None else y)
    if len(codes) != len(graphs):
        raise InputError(f"There are {len(graphs):,} graphs but {len(codes):,} labels.")
    return classes, codes


def load(path: str | PathLike[str], *, device: str = "auto") -> GChgnn | GChgnnClassifier:
    """Open a model folder. It runs no code from the folder."""
    manifest, arrays = read_folder(Path(path).expanduser())
    kind = {"GChgnn": GChgnn, "GChgnnClassifier": GChgnnClassifier}.get(manifest["kind"])
    if kind is None:
        raise InputError(f"{path}: holds a {manifest['kind']}, which this release does not know. Upgrade gchgnn.")
    estimator = kind(**manifest["parameters"], device=device)
    with running(estimator) as chosen:
        estimator.model_ = unpack(manifest, arrays, chosen)
    return estimator
