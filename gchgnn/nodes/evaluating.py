"""Repeated runs of a node classifier, beside its controls."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from gchgnn.errors import DataWarning, InputError
from gchgnn.evaluation.metrics import Round, Summary, score_classes, summarise
from gchgnn.graphs import canonical_text
from gchgnn.graphs.labels import encode_classes
from gchgnn.io.columns import listed
from gchgnn.io.tables import Columns
from gchgnn.monitor import Monitor
from gchgnn.nodes.base import NodeClassifier, warn_of_untrained
from gchgnn.nodes.convert import as_node_graph
from gchgnn.nodes.gcn_classifier import GCNClassifier
from gchgnn.nodes.graph import NodeGraph
from gchgnn.nodes.imssl_classifier import ImSSLClassifier
from gchgnn.nodes.protocol import completed, imbalanced
from gchgnn.settings import check_integer, check_number


@dataclass(frozen=True, eq=False)
class NodeStudy:
    graph: NodeGraph
    scores: dict[str, Summary]  # on the test nodes, for "model" and each control; empty if there are none
    model: (
        NodeClassifier  # the run that was best on its validation nodes; if test nodes were drawn, a fit on all labels
    )
    split: np.ndarray  # of that model
    drawn: bool  # whether each run drew its test nodes

    @property
    def data(self) -> dict[str, int]:
        classes, codes = encode_classes(self.graph.labels)
        counts = {"nodes": sum(self.graph.counts), "edges": self.graph.undirected().nnz // 2}
        counts |= {"features": self.graph.features.shape[1], "targets": len(codes)}
        counts |= {"labelled": int((codes >= 0).sum()), "classes": len(classes)}
        parts = () if self.drawn else ("train", "valid", "test")
        return counts | {part: int((self.split == part).sum()) for part in parts}

    def predictions(self) -> Columns:
        """A row for every node of the target type."""
        probabilities, classes = self.model.predict_proba(self.graph), self.model.classes_
        columns = {"id": self.graph.ids, "prediction": classes[probabilities.argmax(1)]}
        columns |= {f"p_{name}": column for name, column in zip(classes, probabilities.T, strict=True)}
        return columns | {"label": self.graph.labels, "split": self.split}


def evaluate_nodes(
    graph: Any,
    estimator: NodeClassifier,
    *,
    runs: int = 5,
    controls: bool = False,
    imbalance_ratio: float | None = None,
    minority: Sequence[Any] | None = None,
    monitor: Monitor | None = None,
) -> NodeStudy:
    """Fit `runs` times with rising seeds, and score the test nodes. Without a split, each run draws one.

    At an `imbalance_ratio`, each run draws the training labels that the `minority` classes keep.
    """
    graph, monitor, settings = as_node_graph(graph), monitor or Monitor(), estimator._settings()
    settings._check()
    check_integer("runs", runs or 0, 1, 1000)
    if imbalance_ratio is not None:
        check_number("The imbalance ratio", imbalance_ratio, 1, 1e6)
    elif minority is not None:
        raise InputError("Minority classes are those whose labels an imbalance ratio thins out. Give the ratio too.")
    first, rounds = settings._seed(), defaultdict(list)

    def split_for(seed: int, test: bool) -> np.ndarray:
        split = completed(graph.split, graph.labels, seed, test)
        return split if imbalance_ratio is None else imbalanced(split, graph.labels, imbalance_ratio, minority, seed)

    def fitted(candidate: NodeClassifier, split: np.ndarray, seed: int) -> NodeClassifier:
        with monitor.stage("train" if candidate is estimator else "controls"):
            return clone(candidate).set_params(random_state=seed)._fit(graph, split, monitor)

    best: tuple[NodeClassifier, np.ndarray] | None = None
    for seed in ((first + run) % 2**32 for run in range(runs)):
        split = split_for(seed, True)
        model = fitted(estimator, split, seed)
        if best is None or (model.validation_f1_ or 0) > (best[0].validation_f1_ or 0):
            best = model, split
        if (split == "test").any():
            rounds["model"].append(_scored(model, graph, split))
            for name, control in _controls(estimator).items() if controls else ():
                rounds[name].append(_scored(fitted(control, split, seed), graph, split))
    drawn = not (completed(graph.split, graph.labels, first) == "test").any()
    if best is None or drawn:
        split = split_for(first, False)
        best = fitted(estimator, split, first), split
    return NodeStudy(graph, {name: summarise(own) for name, own in rounds.items()}, *best, drawn)


def _controls(estimator: NodeClassifier) -> dict[str, NodeClassifier]:
    balances: dict[str, str | None] = {"gcn": None}
    if isinstance(estimator, ImSSLClassifier):
        balances |= {"gcn_weights": "weights", "gcn_oversampling": "oversampling"}
    shared = {name: getattr(estimator, name) for name in ("dim", "epochs", "patience", "device", "threads")}
    return {name: GCNClassifier(balance=balance, **shared) for name, balance in balances.items()}


def _scored(model: NodeClassifier, graph: NodeGraph, split: np.ndarray) -> Round:
    """A test node of a class that the model lacks counts as an error."""
    classes, codes = encode_classes(graph.labels)
    place = {canonical_text(name): code for code, name in enumerate(classes)}
    known, test = [place[canonical_text(name)] for name in model.classes_], split == "test"
    for code in np.setdiff1d(codes[test], np.r_[known, codes[split == "valid"]]):
        warn_of_untrained(classes.tolist()[code])
    if len(untested := np.setdiff1d(known, codes[test])):
        names = listed([str(name) for name in classes[untested]])
        warnings.warn(f"No test node has the class {names}, so the scores say little of it.", DataWarning, stacklevel=1)
    evidence = np.zeros((test.sum(), len(classes)))
    evidence[:, known] = model.predict_proba(graph)[test]
    rarest = known[np.bincount(codes[split == "train"], minlength=len(classes))[known].argmin()]
    return score_classes(codes[test], evidence.argmax(1), evidence, rarest)
