"""A run of graphs as tensors on one device, with the colourings that the types share."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from gchgnn.errors import InputError
from gchgnn.graphs import Coded, GraphCollection
from gchgnn.ops.keys import combine, text_key
from gchgnn.ops.ragged import Ragged
from gchgnn.ops.supernodes import Adjacency, Rule, item_keys
from gchgnn.supernodes.context import Context

_BLOCK_ITEMS = 1 << 22  # nodes and half-edges keyed at a time, which bounds the working memory


class Block:
    def __init__(
        self, source: GraphCollection, span: slice, adjacency: Adjacency, node_keys: Tensor, context: Context
    ) -> None:
        self.adjacency, self.node_keys, self.context = adjacency, node_keys, context
        self._source, self._span, self._refined = source, span, [node_keys]

    @cached_property
    def graphs(self) -> GraphCollection:
        return self._source[self._span]

    @cached_property
    def ranks(self) -> Tensor:
        """[nodes, attributes]: each value's rank among its bin edges."""
        edges, values = self.context.bin_edges, self.graphs.node_attributes
        assert edges is not None
        if not len(self.node_keys):
            values = np.empty((0, len(edges)), np.float32)
        if values is None or values.shape[1] != len(edges):
            found = "none" if values is None else values.shape[1]
            raise InputError(
                f"The model was trained on {len(edges)} node attributes, and these graphs have {found}. "
                "Is a table of nodes missing?"
            )
        return _ranks(edges, values.T, self.node_keys.device).T

    @cached_property
    def blank(self) -> Tensor:
        return torch.zeros_like(self.node_keys)

    @cached_property
    def degrees(self) -> Tensor:
        return self.items(Rule.DEGREE, self.blank).values

    def refined(self, radius: int) -> Tensor:
        """The Weisfeiler-Leman colour of each node's rooted neighbourhood."""
        while len(self._refined) <= radius:
            self._refined.append(self.items(Rule.REFINE, self._refined[-1]).values)
        return self._refined[radius]

    def items(self, rule: Rule, colours: Tensor, edge_labels: bool = True) -> Ragged:
        """The keys of each graph's nodes or half-edges."""
        graphs = self.adjacency if edge_labels else replace(self.adjacency, edge_codes=None)
        ptr = graphs.node_ptr if rule.keys_nodes else graphs.edge_ptr[graphs.node_ptr]
        return Ragged(ptr, item_keys(graphs, rule, colours))


def _ranks(edges: np.ndarray, values: np.ndarray, device: torch.device) -> Tensor:
    """From 0 to twice the number of edges; -1 for a missing value.

    Edges below and edges up to the value both count, so a value that fills many bins stays apart from
    its neighbours on either side.
    """
    bounds, x = (torch.tensor(np.ascontiguousarray(array), device=device) for array in (edges, values))
    return (torch.searchsorted(bounds, x) + torch.searchsorted(bounds, x, right=True)).masked_fill(x.isnan(), -1)


def _weighted(adjacency: Adjacency, weights: np.ndarray, edges: np.ndarray) -> Adjacency:
    """With each half-edge's weight folded into its label, as its rank among the bin edges."""
    device, kinds = adjacency.edge_keys.device, 2 * len(edges) + 2
    codes = _ranks(edges, weights, device) + 1 + (0 if adjacency.edge_codes is None else adjacency.edge_codes * kinds)
    keys = combine(adjacency.edge_keys[:, None], torch.arange(kinds, device=device)).flatten()
    return replace(adjacency, edge_codes=codes.int(), edge_keys=keys)


def blocks(graphs: GraphCollection, device: torch.device, context: Context) -> Iterator[Block]:
    """At least one block; together they hold the graphs in order."""

    def tensor(array: np.ndarray) -> Tensor:
        return torch.tensor(array, device=device)  # a copy, since the collection may be read-only

    def keys(labels: Coded) -> Tensor:
        return tensor(np.array([text_key(name) for name in labels.names], np.int64))

    node_keys, edge_keys = keys(graphs.node_labels), keys(graphs.edge_labels)
    edges_labelled = any(graphs.edge_labels.names)
    copies = 1 if context.bin_edges is None else len(context.bin_edges)
    work = copies * (graphs.node_ptr + graphs.edge_ptr[graphs.node_ptr])[:-1] // _BLOCK_ITEMS
    for first, last in pairwise([0, *np.flatnonzero(np.diff(work)) + 1, len(graphs)]):
        node_ptr = graphs.node_ptr[first : last + 1]
        edge_ptr = graphs.edge_ptr[node_ptr[0] : node_ptr[-1] + 1]
        edges = slice(edge_ptr[0], edge_ptr[-1])
        adjacency = Adjacency(
            tensor(node_ptr - node_ptr[0]),
            tensor(edge_ptr - edge_ptr[0]),
            tensor(graphs.neighbours[edges]),
            tensor(graphs.edge_labels.codes[edges]) if edges_labelled else None,
            edge_keys,
        )
        if context.weight_edges is not None and len(adjacency.neighbours):
            if graphs.edge_weights is None:
                raise InputError("The model was trained on edge weights, and these graphs have none.")
            adjacency = _weighted(adjacency, graphs.edge_weights[edges], context.weight_edges)
        colours = node_keys[tensor(graphs.node_labels.codes[node_ptr[0] : node_ptr[-1]])]
        yield Block(graphs, slice(first, last), adjacency, colours, context)
