"""The two views of a graph: through its subgraphs, and through the graphs that share them."""

from collections.abc import Sequence

import torch
from torch import Generator, Tensor, nn
from torch.nn.functional import elu, embedding, one_hot

from gchgnn.nn.layers import Affine, TypeAttention, dropout_mask, uniform
from gchgnn.ops.attention import attend_within
from gchgnn.ops.metapaths import Links
from gchgnn.ops.ragged import Ragged

_MAX_HIDDEN = 64  # the width of W in attention across types, which yields only one number for each type


class SubgraphView(nn.Module):
    """Projection, attention within each type, and attention across the types.

    `type_sizes` counts the supernodes of each type. With `unit`, each type's vector is scaled to the
    square root of the share of its supernodes that are known. The table starts uniform in ±`table_scale`,
    or else in ±1/√V_k, and its gradient is sparse.
    """

    type_of: Tensor

    def __init__(
        self,
        type_sizes: Sequence[int],
        core_width: int,
        dim: int,
        *,
        unit: bool = True,
        table_scale: float | None = None,
        feature_dropout: float = 0.0,
        attention_dropout: float = 0.0,
        generator: Generator | None = None,
    ) -> None:
        super().__init__()
        types = len(type_sizes)
        self.unit, self.generator = unit, generator
        self.feature_dropout, self.attention_dropout = feature_dropout, attention_dropout
        self.core = Affine(core_width, dim, generator)
        # A subgraph supernode's x is one-hot, so its W x is one row of a table.
        tables = [uniform((size, dim), table_scale**-2 if table_scale else size, generator) for size in type_sizes]
        self.table = nn.Parameter(torch.cat(tables))
        self.bias = nn.Parameter(torch.zeros(types, dim))
        self.core_query = nn.Parameter(uniform((types, dim), 2 * dim, generator))  # the two halves of a_k
        self.supernode_query = nn.Parameter(uniform((types, dim), 2 * dim, generator))
        self.across = TypeAttention(types, dim, min(dim, _MAX_HIDDEN), generator)
        self.register_buffer("type_of", torch.repeat_interleave(torch.tensor(type_sizes)), persistent=False)

    def _activate(self, projected: Tensor) -> Tensor:
        if self.training and self.feature_dropout:
            projected = projected * dropout_mask(projected, self.feature_dropout, self.generator)
        return elu(projected)

    def project_cores(self, features: Tensor) -> Tensor:
        """g_i of each core supernode."""
        return self._activate(self.core(features))

    def by_type(self, links: Links, cores: Tensor) -> Tensor:
        """[types, graphs, dim]: g_i^k."""
        used = torch.zeros(len(self.table), dtype=torch.bool, device=cores.device)
        used[links.matrix.values] = True
        rows = used.nonzero()[:, 0]
        columns = (used.cumsum(0, dtype=torch.int32) - 1)[links.matrix.values]
        # Products with a one-hot matrix, since their gradients need no scatter and are deterministic.
        kinds = one_hot(self.type_of[rows], len(self.bias)).to(cores.dtype)  # [rows, types]
        supernodes = self._activate(torch.addmm(embedding(rows, self.table, sparse=True), kinds, self.bias))
        keep = None
        if self.training and self.attention_dropout:
            keep = dropout_mask(columns, self.attention_dropout, self.generator).to(cores.dtype)
        pooled = attend_within(
            Ragged(links.matrix.ptr, columns),
            supernodes,
            (self.core_query @ cores.T).flatten(),
            (supernodes @ self.supernode_query.T * kinds).sum(1),
            keep,
        )
        vectors = elu(pooled).unflatten(0, links.sizes.shape)
        if not self.unit:
            return vectors
        known = (links.kept / links.sizes.clamp(min=1)).sqrt()[..., None]
        return vectors * (known / vectors.norm(dim=2, keepdim=True).clamp(min=1e-12))

    def forward(self, links: Links, cores: Tensor) -> Tensor:
        return self.across(self.by_type(links, cores))


class NeighbourView(nn.Module):
    """The default cross view: under each metapath, the mean of the neighbours' subgraph views."""

    def __init__(self, types: int, dim: int, generator: Generator | None = None) -> None:
        super().__init__()
        self.across = TypeAttention(types, dim, min(dim, _MAX_HIDDEN), generator)

    def forward(self, neighbours: Ragged, views: Tensor) -> Tensor:
        # Attention with equal scores is a mean.
        means = attend_within(neighbours, views, views.new_zeros(len(neighbours)), views.new_zeros(len(views)))
        return self.across(means.unflatten(0, (-1, len(views))))


class MetapathView(nn.Module):
    """The paper's cross view: a graph convolution of the core supernodes under each metapath."""

    def __init__(self, types: int, dim: int, generator: Generator | None = None) -> None:
        super().__init__()
        self.across = TypeAttention(types, dim, min(dim, _MAX_HIDDEN), generator)

    @staticmethod
    def convolve(adjacency: Tensor, degrees: Tensor, base_degrees: Tensor, cores: Tensor, base_cores: Tensor) -> Tensor:
        """[types, graphs, dim]: m_i^k. The degrees are row sums of adjacency matrices, and so d + 1."""
        messages = adjacency @ (base_cores * base_degrees.clamp(min=1).rsqrt()[..., None])
        # A graph with no supernode of a type has an empty row, but is still its own neighbour.
        return torch.where(degrees[..., None] > 0, messages * degrees.clamp(min=1).rsqrt()[..., None], cores)

    def forward(self, adjacency: Tensor, degrees: Tensor, cores: Tensor) -> Tensor:
        return self.across(self.convolve(adjacency, degrees, degrees, cores, cores))
