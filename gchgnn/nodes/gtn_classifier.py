"""GTN as an estimator."""

import warnings
from collections import Counter
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import scipy.sparse as sp
import torch
from sklearn.utils.validation import check_is_fitted
from torch import Tensor

from gchgnn.errors import DataWarning, InputError
from gchgnn.nodes.base import NodeClassifier
from gchgnn.nodes.graph import NodeGraph, Relation
from gchgnn.nodes.gtn import GTN, Candidates
from gchgnn.nodes.sparse import Sparse
from gchgnn.settings import check_integer, check_number

_REVERSE = "reverse of "


@dataclass(kw_only=True, eq=False, repr=False)
class GTNClassifier(NodeClassifier):
    """Classifies the nodes of a heterogeneous graph along metapaths that it learns (Yun et al. 2019)."""

    channels: int = 2
    layers: int = 2
    identity: bool = True
    epochs: int = 300
    patience: int | None = 50
    rate: float = 0.005
    selection_rate: float = 0.1
    weight_decay: float = 2.0  # decoupled, so each step shrinks the weights by this times the rate

    _kind: ClassVar[str] = "nodes.gtn"

    def metapaths(self, top: int | None = 10) -> list[tuple[str, float]]:
        """The heaviest metapaths, with their weights. An edge type is named where its ends do not tell it."""
        check_is_fitted(self)
        check_integer("top", top, 1, 1_000_000)
        parallel = Counter((each.source, each.target) for each in self.relations_)

        def step(edge: Relation) -> str:
            named = parallel[edge.source, edge.target] > 1
            return f" -[{edge.name}]-> {edge.target}" if named else f" -> {edge.target}"

        assert isinstance(self.network_, GTN)
        paths = self.network_.metapaths(self.relations_, self.target_type_)
        return [(self.target_type_ + "".join(map(step, path)), weight) for path, weight in paths.items()][:top]

    def _check(self) -> None:
        super()._check()
        check_integer("channels", self.channels or 0, 1, 64)
        check_integer("layers", self.layers or 0, 1, 8)
        check_number("selection_rate", self.selection_rate, 0, 10)

    def _adapt(self, graph: NodeGraph) -> None:
        """A metapath must be able to come back, so an edge type whose reverse is missing gets one."""
        if not any(matrix.nnz for matrix in graph.relations.values()):
            raise InputError(f"{graph.name} has no edges, so there are no metapaths to learn.")
        self.relations_ = sorted(graph.relations)
        for edge in sorted(graph.relations):
            opposite = (m for other, m in graph.relations.items() if (other.target, other.source) == edge[::2])
            if all((matrix != graph.relations[edge].T).nnz for matrix in opposite):
                self.relations_.append(Relation(edge.target, _REVERSE + edge.name, edge.source))

    def _learned(self) -> dict[str, Any]:
        return {"relations": self.relations_}

    def _restore(self, manifest: dict[str, Any], arrays: dict[str, Tensor]) -> Self:
        self.relations_ = [Relation(*each) for each in manifest["relations"]]
        return super()._restore(manifest, arrays)

    def _network(self, in_features: int, classes: int) -> GTN:
        shape = {name: getattr(self, name) for name in ("dim", "channels", "layers", "identity", "dropout")}
        return GTN(in_features, classes, len(self.relations_), **shape)

    def _optimiser(self) -> torch.optim.Optimizer:
        # A decay that is added to the gradient would drown the small gradients of one-hot features.
        selections, *others = self.network_.parameters()
        own: dict[str, Any] = {"params": [selections], "lr": self.selection_rate, "weight_decay": 0}
        return torch.optim.AdamW([own, {"params": others}], self.rate, weight_decay=self.weight_decay, fused=True)

    def _inputs(self, graph: NodeGraph, like: Tensor) -> tuple[Candidates, Sparse]:
        for edge in sorted(graph.relations.keys() - set(self.relations_)):
            warnings.warn(f"The model does not know the edges {tuple(edge)}, and ignores them.", DataWarning, 3)
        known = {Relation(e.target, _REVERSE + e.name, e.source): m.T for e, m in graph.relations.items()}
        known |= graph.relations
        empty = sp.coo_array((sum(graph.counts),) * 2)
        return Candidates.of([known.get(edge, empty) for edge in self.relations_], like), self._features(graph, like)

    def _scores(self, inputs: tuple[Candidates, Sparse], nodes: Tensor) -> Tensor:
        return self.network_(*inputs, nodes)
