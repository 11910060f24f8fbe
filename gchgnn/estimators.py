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
from gchgnn.explanation.tables import neighbours_table, reasons_table
from gchgnn.graphs import GraphCollection, as_collection, encode_classes
from gchgnn.graphs.labels import as_labels
from gchgnn.io import read_graphs
from gchgnn.io.tables import Columns
from gchgnn.model import Model, assemble
from gchgnn.monitor import Monitor
from gchgnn.predictors.classifier import check_classes
from gchgnn.runtime import running
from gchgnn.settings import Settings, check_integer
from gchgnn.storage.folder import read_folder, write_folder
from gchgnn.storage.layout import pack, unpack
from gchgnn.training import Features, fit_encoder
from gchgnn.training.selection import listed, named_functions

MAX_TOP = 10_000


class _Estimator(TransformerMixin, Settings, BaseEstimator):
    model_: Model

    def transform(self, X: Any) -> np.ndarray:
        """[graphs, width]: a vector for each graph, which does not depend on the other graphs in X."""
        graphs = _noting_failures(X, "Their vectors are zero")
        return self._describe(graphs).embeddings.cpu().numpy() * graphs.parsed[:, None]

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array([f"z{index}" for index in range(self.model_.embeddings.shape[1])], dtype=object)

    def coverage(self, X: Any) -> np.ndarray:
        """[graphs]: the share of each graph's supernodes that the model knows."""
        return self._describe(X).coverage.cpu().numpy()

    def similar(self, X: Any, top: int = 5) -> Columns:
        """A table of each graph's `top` nearest training graphs, by the cosine of their vectors."""
        check_integer("top", top, 1, MAX_TOP)
        graphs = as_collection(X)
        vectors = self._describe(graphs).embeddings
        with running(self):
            return neighbours_table(self.model_, graphs, vectors, top)

    def read_graphs(self, source: str | PathLike[str], **options: Any) -> GraphCollection:
        """Read new graphs as the training graphs were read, unless `options` say otherwise."""
        check_is_fitted(self)
        return read_graphs(source, hints=self.model_.reading, **options)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a model folder. An earlier model there is replaced; anything else is refused."""
        check_is_fitted(self)
        recipe = self.model_.encoder.recipe
        parameters: dict[str, Any] = {
            "preset": recipe.preset,
            "dim": recipe.dim,
            "epochs": recipe.epochs,
            "random_state": recipe.seed,
        }
        parameters |= {"smarts": list(self.model_.encoder.context.smarts) or None}
        if self.types is not None:
            parameters["types"] = [name for name in listed(self.types) if isinstance(name, str)]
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
    types : names of built-in supernode types, "auto" for the default choice, and functions; see docs/types.md.
    smarts : SMARTS patterns, whose matches in molecules are one more type.
    random_state : the seed.
    device : "cpu", "cuda" or "cuda:N"; "auto" takes a GPU if the kernels run on it.
    threads : by default, torch's number of threads.
    reference : run the operators' torch twins in place of the native kernels.
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        graphs = usable(as_collection(X))
        with running(self) as device:
            self.model_ = assemble(fit_encoder(graphs, self, device, Monitor()), graphs)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        graphs = as_collection(X)
        learned = self.fit(graphs).model_.embeddings
        vectors = np.zeros((len(graphs), learned.shape[1]), learned.dtype)
        vectors[graphs.parsed] = learned
        return vectors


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
        graphs = usable(graphs)
        with running(self) as device:
            self.model_ = assemble(fit_encoder(graphs, self, device, Monitor()), graphs, classes, codes)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """[graphs, classes], in the order of `classes_`."""
        return self._probabilities(self._describe(_noting_failures(X, "They are predicted as empty graphs")))

    def predict(self, X: Any) -> np.ndarray:
        best = self.predict_proba(X).argmax(1)
        return self.classes_[best]

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The accuracy on the graphs that have a label."""
        graphs = as_collection(X)
        classes, codes = classes_of(graphs, y)
        if not (known := codes >= 0).any():
            raise InputError("No graph has a label, so there is nothing to score.")
        weights = None if sample_weight is None else np.asarray(sample_weight)[graphs.parsed][known]
        return float(np.average(self.predict(graphs[graphs.parsed][known]) == classes[codes[known]], weights=weights))

    def predict_table(self, X: Any) -> Columns:
        """The columns that `gchgnn predict` writes. It warns of graphs that are unlike the training ones."""
        graphs = as_collection(X)
        features = self._describe(graphs)
        probabilities, coverage = self._probabilities(features), features.coverage.cpu().numpy()
        labels = self.classes_[probabilities.argmax(1)]
        if (failed := ~graphs.parsed).any():
            labels = labels.astype(object)
            labels[failed], probabilities[failed], coverage[failed] = None, np.nan, np.nan
        if unlike := int((coverage < self.model_.least_coverage).sum()):
            warnings.warn(
                f"{unlike:,} of {len(graphs):,} graphs have a lower coverage than any training graph "
                f"({self.model_.least_coverage:.2f}). They are unlike those, so trust their predictions less.",
                DataWarning,
                stacklevel=2,
            )
        columns = {"id": graphs.ids, "prediction": labels}
        columns |= {f"p_{name}": column for name, column in zip(self.classes_, probabilities.T, strict=True)}
        return columns | {"coverage": coverage, "error": graphs.error_texts()}

    def explain(self, X: Any, top: int = 5) -> Columns:
        """A table of the `top` subgraphs of each graph whose absence would change its prediction most."""
        check_is_fitted(self)
        check_integer("top", top, 1, MAX_TOP)
        with running(self):
            return reasons_table(self.model_, as_collection(X), top)

    def _probabilities(self, features: Features) -> np.ndarray:
        assert self.model_.classifier is not None
        with running(self):
            return self.model_.classifier.probabilities(features)


def classes_of(graphs: GraphCollection, y: Any) -> tuple[np.ndarray, np.ndarray]:
    """The classes, and the code of each record that is a graph: -1 if it has no label."""
    if y is None and (candidates := graphs.notes.label_candidates):
        raise InputError(
            f"{graphs.name}: which column holds the labels? It may be {', '.join(map(repr, candidates))}. "
            "Name it with --label-column, or learn embeddings alone with --no-labels."
        )
    labels = as_labels(graphs.labels if y is None else y)
    if len(labels) != len(graphs):
        raise InputError(f"There are {len(graphs):,} graphs but {len(labels):,} labels.")
    return encode_classes(labels[graphs.parsed])


def usable(graphs: GraphCollection) -> GraphCollection:
    """The records that are graphs, with a warning for what training will not see."""
    for what in graphs.notes.unused:
        warnings.warn(f"The input has {what}, which the model ignores.", DataWarning, stacklevel=3)
    return graphs if graphs.parsed.all() else _noting_failures(graphs, "They are left out")[graphs.parsed]


def _noting_failures(X: Any, consequence: str) -> GraphCollection:
    graphs = as_collection(X)
    if len(failed := np.flatnonzero(~graphs.parsed)):
        first = f"{graphs.ids[failed[0]]}: {graphs.error_texts()[failed[0]].rstrip('.')}"
        message = f"{len(failed):,} of {len(graphs):,} records cannot be read ({first}). {consequence}."
        warnings.warn(message, DataWarning, stacklevel=3)
    return graphs


def load(path: str | PathLike[str], *, types: Any = None, device: str = "auto") -> GChgnn | GChgnnClassifier:
    """Open a model folder. It holds no code, so `types` supplies again the functions that were types."""
    manifest, arrays = read_folder(Path(path).expanduser())
    kind = {"GChgnn": GChgnn, "GChgnnClassifier": GChgnnClassifier}.get(manifest["kind"])
    if kind is None:
        raise InputError(f"{path}: holds a {manifest['kind']}, which this release does not know. Upgrade gchgnn.")
    supplied, functions = named_functions(listed(types)), {}
    for family, _, name in (name.partition(":") for name in manifest["encoder"]["types"]):
        if family == "function" and name not in supplied:
            raise InputError(
                f"{path}: uses the Python function {name} as a type. Open it with load(path, types=[{name}])."
            )
        if family == "function":
            functions[name] = supplied[name]
    estimator = kind(**manifest["parameters"], device=device)
    if functions:
        estimator.types = [*listed(estimator.types), *functions.values()]
    with running(estimator) as chosen:
        estimator.model_ = unpack(manifest, arrays, chosen, functions)
    return estimator
