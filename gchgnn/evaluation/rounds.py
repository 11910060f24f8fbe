"""Scoring the predictor and its controls on each fold."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from torch import Tensor

from gchgnn.evaluation.folds import Part
from gchgnn.evaluation.metrics import Round, Summary, score, summarise
from gchgnn.evaluation.svm import svm_scores
from gchgnn.graphs import GraphCollection
from gchgnn.predictors.classifier import fit_classifier
from gchgnn.training import Features, Fit

Scores = dict[str, Summary]


@dataclass(frozen=True, eq=False)
class Described:
    """Every graph as one fit sees it. `untrained` is there only when the controls are wanted."""

    features: Features
    untrained: Tensor | None

    @staticmethod
    def by(fit: Fit, graphs: GraphCollection, features: Features) -> "Described":
        before = fit.untrained.describe(graphs, features.supernodes).embeddings if fit.untrained else None
        return Described(features, before)


def score_round(graphs: Described, codes: np.ndarray, part: Part, seed: int) -> tuple[dict[str, Round], np.ndarray]:
    """The scores of each predictor, and the model's probabilities for the labelled test graphs."""
    train, test = np.flatnonzero(part.train & (codes >= 0)), np.flatnonzero(part.test & (codes >= 0))
    known, unknown, classes = graphs.features.take(train), graphs.features.take(test), int(codes.max()) + 1

    def by_probability(probabilities: np.ndarray) -> Round:
        return score(codes[test], probabilities.argmax(1), probabilities)

    def by_machine(embeddings: Tensor) -> Round:
        vectors = embeddings.cpu().numpy()
        return score(codes[test], *svm_scores(vectors[train], codes[train], vectors[test], classes, seed))

    probabilities = fit_classifier(known, codes[train], classes).probabilities(unknown)
    scores = {"model": by_probability(probabilities)}
    if graphs.untrained is not None:
        scores["embedding"] = by_machine(graphs.features.embeddings)
        scores["untrained"] = by_machine(graphs.untrained)
        scores["counts"] = by_probability(fit_classifier(known, codes[train], classes, 0).probabilities(unknown))
        scores["majority"] = by_probability(np.tile(np.bincount(codes[train], minlength=classes), (len(test), 1)))
    return scores, probabilities


def summarise_rounds(rounds: list[dict[str, Round]]) -> Scores:
    by_name = defaultdict(list)
    for scores in rounds:
        for name, metrics in scores.items():
            by_name[name].append(metrics)
    return {name: summarise(metrics) for name, metrics in by_name.items()}
