"""The whole job of `gchgnn train`: learn embeddings, evaluate, and fit the final model."""

import warnings
from dataclasses import dataclass
from itertools import compress
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import torch

from gchgnn.estimators import GChgnn, GChgnnClassifier, classes_of, usable
from gchgnn.evaluation.folds import Part, column_of, cross_validation, given_split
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
    graphs: GraphCollection  # the records that could be read; they are the model's training graphs
    skipped: int
    held_out: np.ndarray  # [graphs, classes]: probabilities from the round that tested a graph; NaN if none did

    def write_report(self, path: str | PathLike[str]) -> None:
        """One self-contained HTML page."""
        from gchgnn.report import write_report

        write_report(self, Path(path).expanduser())


def evaluate(
    graphs: Any,
    y: Any = None,
    *,
    estimator: GChgnn | GChgnnClassifier | None = None,
    folds: Any = 10,
    split: Any = None,
    inductive: bool = False,
    controls: bool = False,
    monitor: Monitor | None = None,
) -> Study:
    """Cross-validate a classifier with the settings of `estimator`, then fit it on all the labels.

    `y` defaults to the graphs' own labels, and may be partial; with no labels, only embeddings are learned.
    `folds` is a number of stratified folds, each graph's fold, or 0 to skip the evaluation. `split` takes
    their place: the name of a column, or for each graph "train", "valid" or "test". By default embeddings
    are learned once from all graphs, without labels; `inductive` and `split` learn them from each training part.
    """
    records, monitor = as_collection(graphs), monitor or Monitor()
    classes, codes = classes_of(records, y)
    if len(classes):
        check_classes(classes)
    model = (GChgnnClassifier if len(classes) else GChgnn)(**(estimator or GChgnn()).get_params())
    with running(model) as device:
        seed, inductive = model._seed(), inductive or split is not None
        parts, described_as = _plan(records, folds, split, classes, codes, seed)
        graphs = usable(records)
        fit = fit_encoder(graphs, model, device, monitor, untrained=controls and bool(parts) and not inductive)
        with monitor.stage("evaluate"), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The number of unique classes")  # scikit-learn's, at each small fold
            shared, rounds = Described.by(fit, graphs, fit.features), []
            held_out = np.full((len(graphs), len(classes)), np.nan)
            for part in monitor.each(parts):
                described = _learn_from(part.train, graphs, model, device, controls) if inductive else shared
                scores, held_out[part.test & (codes >= 0)] = score_round(described, codes, part, seed)
                rounds.append(scores)
        with monitor.stage("classifier"):
            model.model_ = assemble(fit, graphs, classes, codes)
        return Study(
            model,
            summarise_rounds(rounds),
            "inductive" if inductive else "transductive",
            described_as,
            backend(device),
            dict.fromkeys((*STAGES, "classifier"), 0.0) | monitor.seconds,
            graphs,
            len(records) - len(graphs),
            held_out,
        )


def _plan(
    records: GraphCollection, folds: Any, split: Any, classes: np.ndarray, codes: np.ndarray, seed: int
) -> tuple[list[Part], str]:
    """The rounds, and what to call them."""
    counted = isinstance(folds, Integral)
    if not len(classes) or (counted and folds == 0):
        return [], "none"
    if split is not None:
        part = given_split(column_of(records, split, "split"), records.ids[records.parsed], codes >= 0)
        return [part], f"the given split ({part.train.sum():,} train, {part.test.sum():,} test)"
    if not counted and hasattr(folds, "__len__") and len(folds) == len(records):
        folds = list(compress(folds, records.parsed))
    parts = cross_validation(folds, classes, codes, seed)
    return parts, f"{len(parts)} {'stratified' if counted else 'given'} folds"


def _learn_from(
    train: np.ndarray, graphs: GraphCollection, settings: Settings, device: torch.device, controls: bool
) -> Described:
    fit = fit_encoder(graphs[train], settings, device, Monitor(), untrained=controls)
    return Described.by(fit, graphs, fit.encoder.describe(graphs))
