"""ImSSL as an estimator."""

from dataclasses import dataclass, fields
from typing import Any, ClassVar

from torch import Tensor, nn

from gchgnn.errors import InputError
from gchgnn.nodes.gcn import GCN, View
from gchgnn.nodes.gcn_classifier import GCNClassifier
from gchgnn.nodes.imssl import EncoderFactory, ImSSL, Objective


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
        self._objective()
        if self.encoder is not None and (isinstance(self.encoder, nn.Module) or not callable(self.encoder)):
            raise InputError(
                "encoder must be a function that makes a module, such as lambda inputs, dim: GAT(inputs, dim, 2)."
            )

    def _objective(self) -> Objective:
        return Objective(**{each.name: getattr(self, each.name) for each in fields(Objective)})

    def _learned(self) -> dict[str, Any]:
        return {"own_encoder": not isinstance(self.network_.encoder, GCN)}

    def _network(self, in_features: int, classes: int) -> ImSSL:
        return ImSSL(in_features, classes, dim=self.dim, dropout=self.dropout, encoder=self.encoder)

    def _loss(self, inputs: View, nodes: Tensor, codes: Tensor) -> Tensor:
        assert isinstance(self.network_, ImSSL)
        nodes, codes, weights = self._balanced(nodes, codes)
        return self.network_.loss(inputs, nodes, codes, self._objective(), weights)
