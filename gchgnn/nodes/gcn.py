"""The two-layer graph convolutional network (Kipf and Welling, ICLR 2017), and the view of a graph that it reads."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn

from gchgnn.nodes.convert import as_matrix, as_node_graph
from gchgnn.nodes.sparse import Sparse, dropout, dropout_dense


@dataclass(frozen=True, eq=False)
class View:
    features: Sparse
    edges: Sparse  # symmetric, without loops
    present: Tensor | None = None  # a mask of the nodes, if some were dropped

    @staticmethod
    def of(graph: Any, like: Tensor, features: Any = None) -> "View":
        if isinstance(graph, View):
            return (
                graph
                if features is None
                else replace(graph, features=Sparse.of(as_matrix(features, "The features"), like))
            )
        graph = as_node_graph(graph, features=features)
        return View(Sparse.of(graph.features, like), Sparse.of(graph.undirected(), like))

    @cached_property
    def _scales(self) -> Tensor:
        return (1 + self.edges @ self.edges.values.new_ones(self.edges.shape[0], 1)).rsqrt()

    def smooth(self, x: Tensor) -> Tensor:
        """D̃^-½ (A + I) D̃^-½ x"""
        x = x * self._scales
        return (x + self.edges @ x) * self._scales


class GCN(nn.Module):
    def __init__(self, in_features: int, out_features: int, *, dim: int = 64, dropout: float = 0.5) -> None:
        super().__init__()
        self.dropout = dropout
        self.weight = nn.Parameter(nn.init.xavier_uniform_(torch.empty(in_features, dim)))
        self.bias = nn.Parameter(torch.zeros(dim))
        self.output = nn.Linear(dim, out_features)

    def prepare(self, graph: Any, features: Any = None) -> View:
        """The argument of `forward` for a graph, which spares it the conversion at each call."""
        return View.of(graph, self.weight, features)

    def forward(self, graph: Any, features: Any = None) -> Tensor:
        view = self.prepare(graph, features)
        hidden = view.smooth(dropout(view.features, self.dropout, self.training) @ self.weight) + self.bias
        hidden = dropout_dense(hidden.relu(), self.dropout, self.training)
        return view.smooth(hidden @ self.output.weight.T) + self.output.bias
