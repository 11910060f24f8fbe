from typing import Any, Self

import numpy as np

from gchgnn.estimators.base import Estimator, usable
from gchgnn.graphs import as_collection
from gchgnn.model import assemble
from gchgnn.monitor import Monitor
from gchgnn.runtime import running
from gchgnn.training import fit_encoder


class GChgnn(Estimator):
    """Learns a vector for each graph without labels, by the method of Yuan and Zhao (2024).

    Parameters
    ----------
    preset : "default", or "paper" for the published recipe.
    dim : the network's width; 256, or 64 under the paper preset, whose vectors are twice as wide.
    epochs : passes over the graphs; by default 50 steps, or 200 epochs under the paper preset.
    types : names of built-in supernode types, "auto" for the default choice, and functions.
    smarts : SMARTS patterns, whose matches in molecules are one more type.
    feature_columns : columns of the input that a predictor takes as covariates.
    descriptors : whether a predictor takes eight of RDKit's descriptors as covariates.
    random_state : the seed.
    device : "cpu", "cuda" or "cuda:N"; "auto" takes a GPU if the kernels run on it.
    threads : by default, torch's number of threads.
    reference : run the operators' torch twins in place of the native kernels.
    """

    _kind = "GChgnn"

    def fit(self, X: Any, y: Any = None) -> Self:
        graphs = usable(as_collection(X, threads=self.threads))
        with running(self) as device:
            self.model_ = assemble(fit_encoder(graphs, self, device, Monitor()), graphs)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        graphs = as_collection(X, threads=self.threads)
        learned = self.fit(graphs).model_.embeddings
        vectors = np.zeros((len(graphs), learned.shape[1]), learned.dtype)
        vectors[graphs.parsed] = learned
        return vectors
