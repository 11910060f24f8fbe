"""What each part of the model is worth. All is scored inside the first fold's training part."""

from functools import cache

import numpy as np
import pytest
import torch
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from benchmarks.variants import VARIANTS, labels_as_positives
from gchgnn.evaluation.folds import deal
from gchgnn.monitor import Monitor
from gchgnn.predictors.predictor import fit_predictor
from gchgnn.settings import Settings
from gchgnn.supernodes.types import LABELLED_TYPES, STRUCTURAL_TYPES
from gchgnn.targets import label_table, targets_of
from gchgnn.training import fit_encoder
from tests.public import SETS, read_set

GRAPHS, WIDTH, FOLDS, SEEDS = 1000, 32, 5, 3
SUPERVISED = "Known labels as positives"


@cache
def validation_part(data, name, seed, quick):
    graphs, folds = read_set(data, name)
    graphs = graphs[np.random.default_rng(seed).permutation(np.flatnonzero(folds != 0))[: 60 if quick else GRAPHS]]
    (target,) = targets_of(graphs, label_table(graphs, None), "classify")
    return graphs, target, deal(target.values.astype(int), FOLDS, seed)


def fitted(graphs, seed, **settings):
    return fit_encoder(graphs, Settings(dim=WIDTH, random_state=seed, **settings), torch.device("cpu"), Monitor())


def by_predictor(features, target, held, **options):
    train, test = np.flatnonzero(~held), np.flatnonzero(held)
    (output,) = fit_predictor(features.take(train), [target.take(train)], **options)(features.take(test))
    return np.mean(output.argmax(1) == target.values[test])


def by_machine(features, target, held):
    vectors = features.embeddings.numpy()
    gram = rbf_kernel(vectors, vectors[~held], gamma=1 / (WIDTH * vectors[~held].var()))
    return SVC(kernel="precomputed").fit(gram[~held], target.values[~held]).score(gram[held], target.values[held])


@pytest.fixture
def scored(measure, record, data, quick):
    """A function that records the mean over seeds and folds of what `score` yields, for each set."""

    def run(group, score):
        def of_set(name):
            seeds = range(1 if quick else SEEDS)
            found = [each for seed in seeds for each in score(*validation_part(data, name, seed, quick), seed)]
            return np.mean(found, 0).tolist() if found else None

        record["accuracies"] = measure(group, lambda: {name: of_set(name) for name in SETS}, 1, 0)

    return run


@pytest.mark.parametrize("form", [*VARIANTS, SUPERVISED])
def test_network(form, scored):
    def score(graphs, target, folds, seed):
        with VARIANTS.get(form, VARIANTS["No training"])():
            fit = fitted(graphs, seed)
        for held in (folds == fold for fold in range(FOLDS)):
            if form == SUPERVISED:
                with labels_as_positives(fit, torch.tensor(np.where(held, -1, target.values))):
                    fit = fitted(graphs, seed)
            yield by_machine(fit.features, target, held), by_predictor(fit.features, target, held)

    scored("network", score)


@cache
def default_types(graphs):
    return list(fitted(graphs, 0, epochs=0).features.supernodes.by_type)


@pytest.mark.parametrize("form", ["", *LABELLED_TYPES, "exact_degree", *STRUCTURAL_TYPES])
def test_type(form, scored):
    def score(graphs, target, folds, seed):
        if not form or form in default_types(graphs):
            features = fitted(graphs, seed, epochs=0, types=[t for t in default_types(graphs) if t != form]).features
            yield from (by_predictor(features, target, folds == fold, share=0) for fold in range(FOLDS))

    scored("types", score)
