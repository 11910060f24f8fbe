"""A plain GCN as an estimator: the control beside GTN and ImSSL."""

from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from gchgnn.nodes.base import NodeClassifier
from gchgnn.nodes.gcn import GCN, View
from gchgnn.nodes.graph import NodeGraph
from gchgnn.nodes.sparse import Sparse
from gchgnn.ops.ragged import pointers
from gchgnn.settings import check_choice


@dataclass(kw_only=True, eq=False, repr=False)
class GCNClassifier(NodeClassifier):
    """`balance` evens the classes out: by "weights" in the loss, or by "oversampling" their nodes anew at each step."""

    balance: str | None = None

    _kind: ClassVar[str] = "nodes.gcn"

    def _check(self) -> None:
        super()._check()
        check_choice("balance", self.balance, (None, "weights", "oversampling"))

    def _network(self, in_features: int, classes: int) -> nn.Module:
        return GCN(in_features, classes, dim=self.dim, dropout=self.dropout)

    def _inputs(self, graph: NodeGraph, like: Tensor) -> View:
        return View(self._features(graph, like), Sparse.of(graph.undirected(), like))

    def _balanced(self, nodes: Tensor, codes: Tensor) -> tuple[Tensor, Tensor, Tensor | None]:
        """The nodes, their classes, and the classes' weights."""
        sizes = codes.bincount()
        if self.balance != "oversampling":
            return nodes, codes, 1 / sizes if self.balance else None
        lacking = torch.repeat_interleave(sizes.max() - sizes)
        drawn = pointers(sizes)[lacking] + torch.randint_like(lacking, 1 << 62) % sizes[lacking]
        return torch.cat([nodes, nodes[codes.argsort(stable=True)[drawn]]]), torch.cat([codes, lacking]), None

    def _loss(self, inputs: View, nodes: Tensor, codes: Tensor) -> Tensor:
        nodes, codes, weights = self._balanced(nodes, codes)
        return cross_entropy(self._scores(inputs, nodes), codes, weights)
