"""The metapath product B Bᵀ of each type, normalised and reduced without being stored."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import Tensor

from gchgnn.ops import native
from gchgnn.ops.ragged import Ragged
from gchgnn.ops.transpose import transpose


@dataclass(frozen=True, eq=False)
class Links:
    """The matrices B_k of all types, which number their supernodes in one range."""

    matrix: Ragged  # row `type * graphs + graph` holds distinct int32 columns
    sizes: Tensor  # [types, graphs]: |i|, which also counts the supernodes that have no column
    width: int

    def __len__(self) -> int:
        return self.sizes.shape[1]

    def take(self, graphs: Tensor) -> "Links":
        starts = torch.arange(len(self.sizes), device=graphs.device) * len(self)
        return Links(self.matrix.take((starts[:, None] + graphs).flatten()), self.sizes[:, graphs], self.width)

    def of_type(self, index: int) -> "Links":
        rows = torch.arange(len(self), device=self.sizes.device) + index * len(self)
        return Links(self.matrix.take(rows), self.sizes[index, None], self.width)

    @property
    def kept(self) -> Tensor:
        """[types, graphs]: how many of a graph's supernodes have a column."""
        return self.matrix.lengths.view(self.sizes.shape)


def similarity(queries: Links, base: Links, normalise: bool = True) -> Tensor:
    """[queries, base]: the mean over types of shared / (|i| + |j| − shared), or of shared itself."""
    if native.twins_in_use():
        return similarities_twin(queries, base, normalise)[-1]
    return metapaths_op(0, normalise, False, *_flatten(queries, base))[1]


def top_neighbours(
    queries: Links, base: Links, top: int, normalise: bool = True, skip_self: bool = False
) -> tuple[Tensor, Tensor]:
    """Each query's best graphs and their similarities, both [types + 1, queries, top].

    The last list ranks the mean over types. The lower index wins a tie. Graphs that share nothing are
    left out, and so is base graph i for query i under `skip_self`; -1 and 0 fill the free places.
    """
    if top < 1:  # to the operator, 0 asks for all similarities
        raise ValueError("top must be at least 1")
    if native.twins_in_use():
        return top_neighbours_twin(queries, base, top, normalise, skip_self)
    return metapaths_op(top, normalise, skip_self, *_flatten(queries, base))


def similarities_twin(queries: Links, base: Links, normalise: bool) -> Tensor:
    """[types + 1, queries, base]"""
    rows = []
    for k in range(len(base.sizes)):
        left, right = queries.of_type(k).matrix, base.of_type(k).matrix
        used, columns = torch.cat([left.values, right.values]).unique(return_inverse=True)
        b_left = Ragged(left.ptr, columns[: len(left.values)]).dense(len(used), torch.float32)
        b_right = Ragged(right.ptr, columns[len(left.values) :]).dense(len(used), torch.float32)
        shared = b_left @ b_right.T
        either = (queries.sizes[k, :, None] + base.sizes[k] - shared).clamp(min=1)
        rows.append(shared / either if normalise else shared)
    # CUDA multiplies by the reciprocal of a Python number, which rounds differently; a tensor is divided by.
    return torch.stack([*rows, sum(rows) / rows[0].new_tensor(len(rows))])


def top_neighbours_twin(
    queries: Links, base: Links, top: int, normalise: bool = True, skip_self: bool = False
) -> tuple[Tensor, Tensor]:
    rows = similarities_twin(queries, base, normalise)
    if skip_self:
        rows.diagonal(dim1=1, dim2=2).zero_()
    return best_of(rows, top)


def best_of(rows: Tensor, top: int) -> tuple[Tensor, Tensor]:
    values, best = torch.nn.functional.pad(rows, (0, top)).sort(descending=True, stable=True)
    return torch.where(values > 0, best, -1)[..., :top].int(), values[..., :top].clone()


def _flatten(queries: Links, base: Links) -> tuple[Any, ...]:
    return (
        base.width,
        *(x for links in (queries, base) for x in (*vars(links.matrix).values(), links.sizes)),
    )


def _empty(top: int, normalise: bool, skip_self: bool, width: int, *arrays: Tensor) -> tuple[Tensor, Tensor]:
    (types, queries), sizes = arrays[2].shape, arrays[5]
    best = sizes.new_empty((types + 1, queries, top), dtype=torch.int32)
    return best, sizes.new_empty(best.shape if top else (queries, sizes.shape[1]))


def launch_products(
    kernel: str, top: int, normalise: bool, skip_self: bool, width: int, *arrays: Tensor, **limits: int
) -> tuple[Tensor, Tensor]:
    """Run a kernel that reads the queries by row and the base by supernode."""
    ptr, columns, query_sizes, base_ptr, base_columns, sizes = arrays
    Ragged(ptr, columns).check("columns", width)
    positions, rows = transpose(base := Ragged(base_ptr, base_columns), width)
    if len(base) != sizes.numel() or base_columns.is_floating_point():
        raise ValueError("the base must have a row of integers for each type and graph")
    best, values = _empty(top, normalise, skip_self, width, *arrays)
    native.launch(
        kernel,
        {"best": best, "values": values},
        ptr=ptr,
        columns=columns,
        query_sizes=query_sizes,
        posting_ptr=positions.ptr,
        postings=torch.arange(sizes.shape[1], dtype=torch.int32, device=rows.device).repeat(len(sizes))[rows],
        sizes=sizes,
        top=top,
        normalise=normalise,
        skip_self=skip_self,
        **limits,
    )
    return best, values


metapaths_op = native.define(
    "metapaths(int top, bool normalise, bool skip_self, int width, Tensor ptr, Tensor columns,"
    " Tensor query_sizes, Tensor base_ptr, Tensor base_columns, Tensor sizes) -> (Tensor, Tensor)",
    partial(launch_products, "metapaths"),
    _empty,
)
