"""The links of a sparse matrix, ordered by column."""

import torch
from torch import Tensor

from gchgnn.ops import native
from gchgnn.ops.ragged import Ragged


def transpose(links: Ragged, columns: int) -> tuple[Ragged, Tensor]:
    """For each column, the ascending positions in `links.values` at which it stands; and the rows of those."""
    links.check("columns", columns)
    if native.cuda_stream(links.ptr):
        return transpose_twin(links, columns)
    ptr = links.ptr.new_empty(columns + 1)
    positions, rows = links.ptr.new_empty(2, len(links.values))
    outputs = {"column_ptr": ptr, "positions": positions, "rows": rows}
    native.launch("transpose", outputs, ptr=links.ptr, columns=links.values)
    return Ragged(ptr, positions), rows


def transpose_twin(links: Ragged, columns: int) -> tuple[Ragged, Tensor]:
    values, positions = links.values.sort(stable=True)
    every = torch.arange(columns + 1, dtype=values.dtype, device=values.device)
    return Ragged(torch.searchsorted(values, every), positions), links.rows[positions]  # bincount would make a GPU wait
