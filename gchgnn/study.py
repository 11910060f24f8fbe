"""The whole job of `gchgnn train`: learn embeddings, evaluate, and fit the final model."""

import warnings
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import torch

from gchgnn.estimators import GChgnn, GChgnnClassifier, classes_of
from gchgnn.evaluation.folds import held_out_parts
from gchgnn.evaluation.rounds import Described, Scores, score_round, summarise_rounds
from gchgnn.graphs import GraphCollection, as_collection
from gchgnn.model import assemble
from gchgnn.monitor import Monitor
from gchgnn.predictors.classifier import check_classes
from gchgnn.runtime import backend, running
from gchgnn.settings import Settings
from gchgnn.training import fit_encoder

STAGES = ("read", "extract", "metapaths", "train", "evaluate")


@dataclass(frozen=True, eq=False)
class Study:
    """What `evaluate` found."""

    model: GChgnn | GChgnnClassifier  # fitted on all graphs and labels
    scores: Scores  # scores[predictor][metric] holds "mean" and "std" over the folds
    protocol: str  # "transductive" or "inductive"
    split: str
    backend: str
    seconds: dict[str, float]


def evaluate(
    graphs: Any,
    y: Any = None,
    *,
    estimator: GChgnn | GChgnnClassifier | None = None,
    folds: Any = 10,
    inductive: bool = False,
    controls: bool = False,
    monitor: Monitor | None = None,
) -> Study:
    """Cross-validate a classifier with the settings of `estimator`, then fit it on all the labels.

    `y` defaults to the graphs' own labels, and may be partial; with no labels, only embeddings are learned.
    `folds` is a number of stratified folds, each graph's fold, or 0 to skip the evaluation. By default
    embeddings are learned once from all graphs, without labels; `inductive` learns them again for each fold.
    """
    graphs, monitor = as_collection(graphs), monitor or Monitor()
    parameters = (estimator or GChgnn()).get_params()
    classes, codes = classes_of(graphs, y)
    if len(classes):
        check_classes(classes)
    model = (GChgnnClassifier if len(classes) else GChgnn)(**parameters)
    with running(model) as device:
        seed, counted = model._seed(), isinstance(folds, Integral)
        skipped = not len(classes) or (counted and folds == 0)
        parts = [] if skipped else held_out_parts(folds, classes, codes, seed)
        fit = fit_encoder(graphs, model, device, monitor, untrained=controls and not skipped and not inductive)
        with monitor.stage("evaluate"), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The number of unique classes")  # scikit-learn's, at each small fold
            shared, rounds = Described.by(fit, graphs, fit.features), []
            for held in monitor.each(parts):
                described = _learn_without(held, graphs, model, device, controls) if inductive else shared
                rounds.append(score_round(described, codes, held, seed))
        with monitor.stage("classifier"):
            model.model_ = assemble(fit, graphs.ids, classes, codes)
        return Study(
            model,
            summarise_rounds(rounds),
            "inductive" if inductive else "transductive",
            "none" if skipped else f"{len(parts)} {'stratified' if counted else 'given'} folds",
            backend(device),
            dict.fromkeys((*STAGES, "classifier"), 0.0) | monitor.seconds,
        )


def _learn_without(
    held: np.ndarray, graphs: GraphCollection, settings: Settings, device: torch.device, controls: bool
) -> Described:
    fit = fit_encoder(graphs[~held], settings, device, Monitor(), untrained=controls)
    return Described.by(fit, graphs, fit.encoder.describe(graphs))
