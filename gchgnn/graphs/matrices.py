"""From adjacency matrices, sparse or dense."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from gchgnn.errors import InputError
from gchgnn.graphs.checks import check_size, checked_weights
from gchgnn.graphs.collection import GraphCollection
from gchgnn.graphs.options import with_edge_attributes
from gchgnn.graphs.pyg import as_array
from gchgnn.graphs.reading import Reading


def from_matrices(items: Sequence[Any], reading: Reading) -> GraphCollection:
    """Every entry other than 0 is an edge from its row to its column, and its value is the attribute "weight"."""
    reading = with_edge_attributes(reading, [], ["weight"])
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
        weights.append(np.where(entries.row != entries.col, entries.data, np.nan))
        if reading.edge_weight_column:
            checked_weights(weights[-1], entries.nnz, f"The adjacency matrix of graph {position}")
        start += sizes[-1]
    values, weighted = np.concatenate(weights), bool(reading.edge_weight_column)
    graphs = GraphCollection.from_edges(
        sizes, np.concatenate(edges), edge_weights=values if weighted else None, directed=reading.directed
    )
    unused = {
        "direction": graphs.notes.one_way_edges,
        "weights": not weighted and len(np.unique(values[~np.isnan(values)])) > 1,
    }
    notes = replace(graphs.notes, unused=tuple(what for what, held in unused.items() if held))
    return replace(graphs, notes=notes, reading=reading)
