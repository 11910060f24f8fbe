"""Everything that a fit leaves behind."""

from dataclasses import dataclass

import numpy as np

from gchgnn.graphs import GraphCollection, Reading
from gchgnn.predictors.classifier import Classifier, fit_classifier
from gchgnn.training import Encoder, Fit


@dataclass(frozen=True, eq=False)
class Model:
    encoder: Encoder
    reading: Reading  # how the training graphs were read
    ids: np.ndarray  # of the training graphs
    labels: np.ndarray  # of the training graphs, as objects with None
    embeddings: np.ndarray  # [training graphs, width]
    examples: np.ndarray  # [supernodes]: the row of a training graph that holds each
    losses: list[float]
    least_coverage: float  # among the training graphs
    classes: np.ndarray | None = None
    classifier: Classifier | None = None


def assemble(
    fit: Fit, graphs: GraphCollection, classes: np.ndarray | None = None, codes: np.ndarray | None = None
) -> Model:
    """The model of a fit, with a classifier of the graphs whose code is not -1 if there are classes."""
    classifier, labels = None, np.full(len(graphs), None)
    if classes is not None and len(classes) and codes is not None:
        labelled = np.flatnonzero(codes >= 0)
        labels[labelled] = classes[codes[labelled]].tolist()
        classifier = fit_classifier(fit.features.take(labelled), codes[labelled], len(classes))
    embeddings, examples = fit.features.embeddings.cpu().numpy(), fit.examples.cpu().numpy()
    least = fit.features.coverage.min().item()
    return Model(
        fit.encoder, graphs.reading, graphs.ids, labels, embeddings, examples, fit.losses, least, classes, classifier
    )
