"""Attention within a type by torch-scatter, in its two styles."""

from torch import Tensor
from torch_scatter import gather_csr, scatter_softmax, scatter_sum, segment_sum_csr

from gchgnn.ops.ragged import Ragged


def by_scatter(links: Ragged, values: Tensor, core_scores: Tensor, supernode_scores: Tensor) -> Tensor:
    rows, columns = links.rows, links.values.long()
    scores = (core_scores.index_select(0, rows) + supernode_scores.index_select(0, columns)).relu()
    alpha = scatter_softmax(scores, rows, dim_size=len(links))
    return scatter_sum(alpha[:, None] * values.index_select(0, columns), rows, 0, dim_size=len(links))


def by_segments(links: Ragged, values: Tensor, core_scores: Tensor, supernode_scores: Tensor) -> Tensor:
    ptr, columns = links.ptr, links.values.long()
    scores = (gather_csr(core_scores, ptr) + supernode_scores.index_select(0, columns)).relu()
    weights = (scores - scores.detach().max()).exp()
    alpha = weights / gather_csr(segment_sum_csr(weights, ptr), ptr)
    return segment_sum_csr(alpha[:, None] * values.index_select(0, columns), ptr)
