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
from torch.nn.functional import pad

from gchgnn.errors import InputError
from gchgnn.nodes.convert import as_node_graph
from gchgnn.nodes.graph import Relation
from gchgnn.nodes.sparse import Sparse, dropout, dropout_dense

_BEAM = 10_000  # partial metapaths kept at each step of the listing


@dataclass(frozen=True, eq=False)
class Candidates:
    """The matrices A_t and the identity, as the entries of one matrix."""

    entries: Sparse  # [nodes, nodes]
    kinds: Sparse  # [entries, edge types + 1], one-hot

    @staticmethod
    def of(matrices: Sequence[Any], like: Tensor) -> "Candidates":
        parts = [*map(sp.coo_array, matrices), sp.eye_array(matrices[0].shape[0], format="coo")]
        (rows, columns), values = np.hstack([p.coords for p in parts]), np.hstack([p.data for p in parts])
        kinds, order = np.repeat(np.arange(len(parts)), [p.nnz for p in parts]), rows.argsort(kind="stable")
        return Candidates(
            Sparse.of(sp.coo_array((values[order], (rows[order], columns[order])), shape=parts[0].shape), like),
            Sparse.of(sp.eye_array(len(parts), format="csr")[kinds[order]], like),
        )

    def selection(self, weights: Tensor) -> Sparse:
        """Q = Σ_t weights_t A_t. Without a weight of its own, the identity is left out."""
        weights = pad(weights, (0, self.kinds.shape[1] - len(weights)))
        return self.entries.times((self.kinds @ weights[:, None])[:, 0])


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

    def prepare(self, graph: Any, features: Any = None) -> tuple[Candidates, Sparse]:
        """The arguments of `forward` for a graph, which spare it the conversion at each call."""
        graph = as_node_graph(graph, features=features)
        if len(graph.relations) != self.edge_types:
            raise InputError(f"The graph has {len(graph.relations)} edge types, and the network {self.edge_types}.")
        return Candidates.of([graph.relations[edge] for edge in sorted(graph.relations)], self.weight), Sparse.of(
            graph.features, self.weight
        )

    def embed(self, graph: Any, features: Any = None, nodes: Tensor | None = None) -> Tensor:
        """Z, [nodes, channels × dim]. `features` take the place of the graph's own."""
        ready = isinstance(features, Tensor | Sparse)
        if not (ready and isinstance(graph, Candidates)):
            graph, own = self.prepare(graph, None if ready else features)
            features = features if ready else own
        projected = dropout(features, self.dropout, self.training) @ self.weight
        # The column of ones becomes the degrees. Dividing by them once equals dividing after every layer.
        start, channels = pad(projected, (0, 1), value=1), []
        itself = projected if nodes is None else projected.index_select(0, nodes)
        for selections in self.selections.softmax(2).unbind(1):
            walked = start
            for weights in selections.flip(0):
                walked = graph.selection(weights) @ walked
            walked = walked if nodes is None else walked.index_select(0, nodes)
            degrees = walked[:, -1:]
            linked = degrees > 0
            channels.append((walked[:, :-1] / degrees.where(linked, 1) + itself) / (1 + linked))
        return torch.cat(channels, 1).relu()

    def forward(self, graph: Any, features: Any = None, nodes: Tensor | None = None) -> Tensor:
        """[nodes, classes], for all nodes or those given. Node and edge types are in alphabetical order."""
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
