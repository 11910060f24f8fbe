"""Everything that a fit leaves behind."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gchgnn.graphs import GraphCollection, Reading
from gchgnn.predictors.predictor import Predictor, fit_predictor
from gchgnn.targets import Target
from gchgnn.training import Encoder, Fit


@dataclass(frozen=True, eq=False)
class Model:
    encoder: Encoder
    reading: Reading  # how the training graphs were read
    ids: np.ndarray  # of the training graphs
    labels: dict[str, np.ndarray]  # of the training graphs, for each target, as objects with None
    embeddings: np.ndarray  # [training graphs, width]
    examples: np.ndarray  # [supernodes]: the row of a training graph that holds each
    losses: list[float]
    least_coverage: float  # among the training graphs
    labelled_parts: tuple[str, ...]  # of the training graphs
    predictor: Predictor | None


def labelled_parts(graphs: GraphCollection) -> tuple[str, ...]:
    """Which of "nodes" and "edges" have labels. A direction alone is none."""
    blank = {"", "in", "out", "both"} if graphs.reading.directed else {""}
    return ("nodes",) * any(graphs.node_labels.names) + ("edges",) * bool(set(graphs.edge_labels.names) - blank)


def assemble(
    fit: Fit, graphs: GraphCollection, targets: Sequence[Target] = (), groups: np.ndarray | None = None
) -> Model:
    return Model(
        fit.encoder,
        graphs.reading,
        graphs.ids,
        {target.name: target.labels() for target in targets},
        fit.features.embeddings.cpu().numpy(),
        fit.examples.cpu().numpy(),
        fit.losses,
        fit.features.coverage.min().item(),
        labelled_parts(graphs),
        fit_predictor(fit.features, targets, groups) if targets else None,
    )
