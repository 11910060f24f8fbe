"""The Graph Transformer Network (Yun et al., NeurIPS 2019), in its right-to-left form (Neural Networks 2022)."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from heapq import nlargest
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor, nn

from gchgnn.errors import InputError
from gchgnn.nodes.convert import as_node_graph
from gchgnn.nodes.graph import Relation
from gchgnn.nodes.sparse import Sparse, dropout, dropout_dense

_BEAM = 10_000  # partial metapaths kept at each step of the listing


@dataclass(frozen=True, eq=False)
class Candidates:
    """The matrices A_t, as the stack of their rows that are not empty."""

    stack: Sparse  # [stacked rows, nodes]
    kinds: Sparse  # [stacked rows, edge types], one-hot
    unstack: Sparse  # [nodes, stacked rows], which adds each row at its node

    @staticmethod
    def of(matrices: Sequence[Any], like: Tensor) -> "Candidates":
        count = matrices[0].shape[0]
        entries = [sp.coo_array(matrix) for matrix in matrices]
        keys = np.concatenate([kind * count + each.coords[0].astype(np.int64) for kind, each in enumerate(entries)])
        keys, rows = np.unique(keys, return_inverse=True)
        columns, values = np.concatenate([e.coords[1] for e in entries]), np.concatenate([e.data for e in entries])
        ones, order = np.ones(len(keys)), np.arange(len(keys))
        return Candidates(
            Sparse.of(sp.coo_array((values, (rows, columns)), shape=(len(keys), count)), like),
            Sparse.of(sp.coo_array((ones, (order, keys // count)), shape=(len(keys), len(matrices))), like),
            Sparse.of(sp.coo_array((ones, (keys % count, order)), shape=(count, len(keys))), like),
        )


class GTN(nn.Module):
    """Class scores for every node. `layers` layers learn metapaths of up to `layers + 1` edges in each channel."""

    def __init__(
        self,
        in_features: int,
        classes: int,
        edge_types: int,
        *,
        dim: int = 64,
        channels: int = 2,
        layers: int = 2,
        identity: bool = True,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self.edge_types, self.identity, self.dropout = edge_types, identity, dropout
        self.selections = nn.Parameter(0.1 * torch.randn(layers + 1, channels, edge_types + identity))  # I is last
        self.weight = nn.Parameter(nn.init.xavier_uniform_(torch.empty(in_features, dim)))
        self.hidden, self.output = nn.Linear(channels * dim, dim), nn.Linear(dim, classes)

    def prepare(self, graph: Any) -> tuple[Candidates, Sparse]:
        """The arguments of `forward` for a graph, which spare it the conversion at each call."""
        graph = as_node_graph(graph)
        if len(graph.relations) != self.edge_types:
            raise InputError(f"The graph has {len(graph.relations)} edge types, and the network {self.edge_types}.")
        return Candidates.of(list(graph.relations.values()), self.weight), Sparse.of(graph.features, self.weight)

    def embed(self, graph: Any, features: Tensor | Sparse | None = None, nodes: Tensor | None = None) -> Tensor:
        """Z, [nodes, channels × dim]. `features` take the place of the graph's own."""
        if not isinstance(graph, Candidates) or features is None:
            graph, own = self.prepare(graph)
            features = own if features is None else features
        projected = dropout(features, self.dropout, self.training) @ self.weight
        channels = self.selections.shape[1]
        # The column of ones becomes the degrees. Dividing by them once equals dividing after every layer.
        walked = torch.cat([projected, torch.ones_like(projected[:, :1])], 1)[:, None]
        for weights in self.selections.softmax(2).flip(0):
            rows = (graph.stack @ walked.flatten(1)).unflatten(1, walked.shape[1:])
            rows = rows * (graph.kinds @ weights[:, : self.edge_types].T)[:, :, None]
            step = (graph.unstack @ rows.flatten(1)).unflatten(1, (channels, -1))
            walked = step.addcmul(weights[:, -1:], walked) if self.identity else step
        if nodes is not None:
            walked, projected = walked[nodes], projected[nodes]
        degrees = walked[..., -1:]
        linked = degrees > 0
        return ((walked[..., :-1] / degrees.where(linked, 1) + projected[:, None]) / (1 + linked)).relu().flatten(1)

    def forward(self, graph: Any, features: Tensor | Sparse | None = None, nodes: Tensor | None = None) -> Tensor:
        """[nodes, classes], for all nodes or those given. PyG's node types are numbered in alphabetical order."""
        embedded = dropout_dense(self.embed(graph, features, nodes), self.dropout, self.training)
        return self.output(self.hidden(embedded).relu())

    def metapaths(self, relations: Sequence[Relation], start: str) -> dict[tuple[Relation, ...], float]:
        """The weight of each path that the types allow from `start`, heaviest first, as a mean over channels."""
        paths: dict[tuple[Relation, ...], np.ndarray] = {(): np.ones(self.selections.shape[1])}
        for weights in self.selections.detach().softmax(2).cpu().numpy():
            longer: dict[tuple[Relation, ...], Any] = defaultdict(float)
            for path, weight in paths.items():
                if self.identity:
                    longer[path] += weight * weights[:, -1]
                for kind, relation in enumerate(relations):
                    if relation.source == (path[-1].target if path else start):
                        longer[(*path, relation)] += weight * weights[:, kind]
            paths = dict(nlargest(_BEAM // len(relations) + 100, longer.items(), key=lambda item: item[1].sum()))
        return {path: float(weight.mean()) for path, weight in paths.items()}
