"""From adjacency matrices, sparse or dense."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from gchgnn.errors import InputError
from gchgnn.graphs.checks import check_size
from gchgnn.graphs.collection import GraphCollection
from gchgnn.graphs.pyg import as_array


def from_matrices(items: Sequence[Any]) -> GraphCollection:
    """Every entry other than 0 is an edge."""
    sizes, edges, weights, start = [], [], [], 0
    for position, item in enumerate(items):
        matrix = item if sparse.issparse(item) else as_array(item)
        if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.dtype.kind not in "biuf":
            raise InputError(
                f"Graph {position} is an array of {matrix.dtype} with the shape {list(matrix.shape)}, "
                "but an adjacency matrix is square and holds numbers."
            )
        check_size(len(items), start + matrix.shape[0])
        entries = sparse.coo_array(matrix.astype(np.float64))  # a copy, since summing works in place
        entries.sum_duplicates()
        entries.eliminate_zeros()
        if np.isnan(entries.data).any():
            raise InputError(f"The adjacency matrix of graph {position} holds NaN. Write 0 where there is no edge.")
        sizes.append(matrix.shape[0])
        edges.append(np.column_stack(entries.coords).astype(np.int64) + start)
        weights.append(entries.data[entries.row != entries.col])
        start += sizes[-1]
    graphs = GraphCollection.from_edges(sizes, np.concatenate(edges))
    unused = {"direction": graphs.notes.one_way_edges, "weights": len(np.unique(np.concatenate(weights))) > 1}
    return replace(graphs, notes=replace(graphs.notes, unused=tuple(what for what, held in unused.items() if held)))
