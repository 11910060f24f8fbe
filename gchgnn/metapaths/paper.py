"""The paper's metapath graph, which is dense: any two graphs that share a supernode are neighbours."""

import torch
from torch import Tensor

from gchgnn.ops.metapaths import Links, similarity, top_neighbours
from gchgnn.ops.ragged import Ragged


def adjacency(queries: Links, base: Links) -> Tensor:
    """[types, queries, base]: 1 where B_k B_kᵀ is not zero."""
    linked = queries.sizes.new_empty(len(base.sizes), len(queries), len(base))
    for k, matrix in enumerate(linked):
        torch.clamp(similarity(queries.of_type(k), base.of_type(k), normalise=False), max=1, out=matrix)
    return linked


def most_metapaths(links: Links, count: int) -> Ragged:
    """P_i: the other graphs with the most metapaths to i, summed over the types."""
    return Ragged.from_padded(top_neighbours(links, links, count, normalise=False, skip_self=True)[0][-1])
