"""What some types need beside the graphs: fitted bins, the user's patterns and the user's functions."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gchgnn.errors import InputError
from gchgnn.graphs import GraphCollection

BINS, WEIGHT_BINS = 16, 4
MAX_ATTRIBUTES = 1024

# From a networkx graph to pairs of a subgraph's name and its nodes.
TypeFunction = Callable[[Any], Iterable[tuple[Any, Iterable[int]]]]


@dataclass(frozen=True, eq=False)
class Context:
    bin_edges: np.ndarray | None = None  # float32 [attributes, BINS - 1]
    weight_edges: np.ndarray | None = None  # float32 [WEIGHT_BINS - 1]
    smarts: tuple[str, ...] = ()
    functions: dict[str, TypeFunction] = field(default_factory=dict)


def fit_bins(graphs: GraphCollection) -> np.ndarray | None:
    """The quantiles of each node attribute; None if no attribute varies."""
    values = graphs.node_attributes
    if values is None or not values.size:
        return None
    if values.shape[1] > MAX_ATTRIBUTES:
        raise InputError(
            f"The nodes have {values.shape[1]:,} attributes; the limit is {MAX_ATTRIBUTES:,}. "
            "Reduce them, or leave them out with --no-attributes."
        )
    edges, varies = np.zeros((values.shape[1], BINS - 1), np.float32), False
    for row, column in zip(edges, values.T, strict=True):
        if (found := _quantiles(column, BINS)) is not None:
            row[:], varies = found, True
    return edges if varies else None


def fit_weight_bins(graphs: GraphCollection) -> np.ndarray | None:
    """The quartiles of the edge weights; None if they do not vary."""
    return None if graphs.edge_weights is None else _quantiles(graphs.edge_weights, WEIGHT_BINS)


def _quantiles(values: np.ndarray, bins: int) -> np.ndarray | None:
    known = np.sort(values[np.isfinite(values)])
    return known[len(known) * np.arange(1, bins) // bins] if len(known) and known[0] != known[-1] else None
