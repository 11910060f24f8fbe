"""ImSSL as an estimator."""

from dataclasses import dataclass, fields
from typing import Any, ClassVar

import numpy as np
from torch import Tensor, nn

from gchgnn.errors import InputError
from gchgnn.nodes.augmentations import AUGMENTATIONS
from gchgnn.nodes.base import check_choice, check_number
from gchgnn.nodes.gcn import GCN, View
from gchgnn.nodes.gcn_classifier import GCNClassifier
from gchgnn.nodes.imssl import EncoderFactory, ImSSL, Objective
from gchgnn.settings import check_integer


@dataclass(kw_only=True, eq=False, repr=False)
class ImSSLClassifier(GCNClassifier):
    """Classifies nodes where some classes have few labels. `Objective` describes the parameters of its loss."""

    epochs: int = 500
    weights: tuple[float, float, float] = Objective.weights
    views: int = Objective.views
    augmentation: str = Objective.augmentation
    share: float = Objective.share
    divergence: str = Objective.divergence
    tau: float = Objective.tau
    contrasted: int | None = Objective.contrasted
    encoder: EncoderFactory | None = None

    _kind: ClassVar[str] = "nodes.imssl"

    def _check(self) -> None:
        super()._check()
        if np.shape(self.weights) != (3,):
            raise InputError(f"weights must be three numbers, not {self.weights!r}.")
        for weight, least in zip(self.weights, (0.001, 0, 0), strict=True):
            check_number("The first of the weights" if least else "Each of the weights", weight, least, 1000)
        check_integer("views", self.views or 0, 2, 8)
        check_integer("contrasted", self.contrasted, 2, 2**30)
        check_choice("augmentation", self.augmentation, AUGMENTATIONS)
        check_choice("divergence", self.divergence, ("kl", "squared"))
        check_number("share", self.share, 0, 0.99)
        check_number("tau", self.tau, 0.01, 100)
        if self.encoder is not None and (isinstance(self.encoder, nn.Module) or not callable(self.encoder)):
            raise InputError(
                "encoder must be a function that makes a module, such as lambda inputs, dim: GAT(inputs, dim, 2)."
            )

    def _learned(self) -> dict[str, Any]:
        return {"own_encoder": not isinstance(self.network_.encoder, GCN)}

    def _network(self, in_features: int, classes: int) -> ImSSL:
        return ImSSL(in_features, classes, dim=self.dim, dropout=self.dropout, encoder=self.encoder)

    def _loss(self, inputs: View, nodes: Tensor, codes: Tensor) -> Tensor:
        assert isinstance(self.network_, ImSSL)
        nodes, codes, weights = self._balanced(nodes, codes)
        objective = Objective(**{each.name: getattr(self, each.name) for each in fields(Objective)})
        return self.network_.loss(inputs, nodes, codes, objective, weights)
