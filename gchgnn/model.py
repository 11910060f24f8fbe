"""Everything that a fit leaves behind."""

from dataclasses import dataclass

import numpy as np

from gchgnn.predictors.classifier import Classifier, fit_classifier
from gchgnn.training import Encoder, Fit


@dataclass(frozen=True, eq=False)
class Model:
    encoder: Encoder
    ids: np.ndarray  # of the training graphs
    embeddings: np.ndarray  # [training graphs, width]
    examples: np.ndarray  # [supernodes]: the row of a training graph that holds each
    losses: list[float]
    least_coverage: float  # among the training graphs
    classes: np.ndarray | None = None
    classifier: Classifier | None = None


def assemble(fit: Fit, ids: np.ndarray, classes: np.ndarray | None = None, codes: np.ndarray | None = None) -> Model:
    """The model of a fit, with a classifier of the graphs whose code is not -1 if there are classes."""
    classifier = None
    if classes is not None and len(classes) and codes is not None:
        labelled = np.flatnonzero(codes >= 0)
        classifier = fit_classifier(fit.features.take(labelled), codes[labelled], len(classes))
    embeddings, examples = fit.features.embeddings.cpu().numpy(), fit.examples.cpu().numpy()
    least = fit.features.coverage.min().item()
    return Model(fit.encoder, ids, embeddings, examples, fit.losses, least, classes, classifier)
