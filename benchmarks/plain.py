"""The fastest forms of the operators in plain torch that we know, where the twin is written to be read."""

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from gchgnn.ops.metapaths import Links
from gchgnn.ops.ragged import Ragged


def similarities(links: Links) -> Tensor:
    """[types + 1, graphs, graphs], from dense products. Half precision counts exactly up to 2,048."""
    types, graphs = links.sizes.shape
    dense = links.sizes.new_zeros(graphs, links.width, dtype=torch.half if links.sizes.is_cuda else torch.float)
    rows, columns = links.matrix.rows, links.matrix.values.long()
    dense[rows % graphs, columns] = 1
    ends = columns.new_zeros(types).scatter_reduce(0, rows // graphs, columns + 1, "amax").cummax(0).values
    out = links.sizes.new_empty(types + 1, graphs, graphs)
    for k, block in enumerate(dense.tensor_split(ends[:-1].tolist(), 1)):
        shared = (block @ block.T).float()
        torch.div(shared, (links.sizes[k, :, None] + links.sizes[k] - shared).clamp_(min=1), out=out[k])
    torch.mean(out[:-1], 0, out=out[-1])
    return out


def top_neighbours(links: Links, top: int) -> Tensor:
    rows = similarities(links)
    rows.diagonal(dim1=1, dim2=2).zero_()
    return rows.topk(top).values


def attend_within(links: Ragged, values: Tensor, core_scores: Tensor, supernode_scores: Tensor) -> Tensor:
    rows, columns = links.rows, links.values.long()
    scores = (core_scores.index_select(0, rows) + supernode_scores.index_select(0, columns)).relu()
    weights = (scores - scores.detach().max()).exp()
    alpha = weights / torch.zeros_like(core_scores).index_add(0, rows, weights).index_select(0, rows)
    return embedding_bag(columns, values, links.ptr, mode="sum", per_sample_weights=alpha, include_last_offset=True)
