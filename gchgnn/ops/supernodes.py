"""Supernode extraction: a key for each node or edge, then each graph's set of supernodes."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import torch
from torch import Tensor

from gchgnn.ops import native
from gchgnn.ops.keys import NO_ITEM, combine, interval, is_threshold, item_key
from gchgnn.ops.ragged import Ragged, check_indices, check_pointers, pointers, ranges

REACH = 128


class Rule(IntEnum):
    """What a key is made of. Those up to REFINE key nodes; the others key each edge at one of its halves."""

    DEGREE = 0  # the node's colour and degree interval
    DEGREE_PROFILE = 1  # the intervals of its degree, and of its neighbours' mean and largest degree
    DISTANCES = 2  # the sizes and inner edges of the layers around it, as far as they hold REACH nodes
    H_INDEX = 3  # not a hash: the largest h for which h of its neighbours have a colour of at least h
    REFINE = 4  # its colour, and the multiset of its neighbours' colours with the edges' labels
    PAIR = 5  # the colours of both ends, with the edge's label
    MEAN_DEGREE = 6  # the same, with the ends' mean degree
    TRIANGLES = 7  # the interval of its triangle count, and the ends' Jaccard overlap in tenths

    @property
    def keys_nodes(self) -> bool:
        return self <= Rule.REFINE


@dataclass(frozen=True, eq=False)
class Adjacency:
    node_ptr: Tensor  # [graphs + 1]
    edge_ptr: Tensor  # [nodes + 1]
    neighbours: Tensor  # [half-edges], numbered within the graph, ascending in a row
    edge_codes: Tensor | None  # [half-edges]; None ignores edge labels
    edge_keys: Tensor  # [edge labels]

    def ends(self) -> tuple[Tensor, Tensor]:
        """Where each half-edge starts and ends, with nodes numbered across all graphs."""
        source = Ragged(self.edge_ptr, self.neighbours).rows
        first = self.node_ptr[:-1].repeat_interleave(self.node_ptr.diff())
        return source, first[source] + self.neighbours


def item_keys(graphs: Adjacency, rule: Rule, colours: Tensor) -> Tensor:
    """One key for each node or half-edge; NO_ITEM at the half of an edge that does not carry it."""
    if native.twins_in_use():
        return item_keys_twin(graphs, rule, colours)
    return item_keys_op(int(rule), colours, *vars(graphs).values())


def collect_supernodes(items: Ragged, counted: bool) -> Ragged:
    """Each graph's ascending supernodes: "has key k" and, if `counted`, "has at least c copies of k"."""
    if native.twins_in_use():
        return collect_supernodes_twin(items, counted)
    return Ragged(*collect_supernodes_op(items.ptr, items.values, counted))


def item_keys_twin(graphs: Adjacency, rule: Rule, colours: Tensor) -> Tensor:
    u, v = graphs.ends()
    degree = graphs.edge_ptr.diff()
    label = torch.zeros_like(u) if graphs.edge_codes is None else graphs.edge_keys[graphs.edge_codes]
    if rule == Rule.DEGREE:
        return item_key(colours, interval(degree))
    if rule == Rule.DISTANCES:
        return _distances_twin(Ragged(graphs.edge_ptr, v))
    if rule == Rule.H_INDEX:
        ascending = _sort_rows(Ragged(graphs.edge_ptr, colours[v])).values
        return Ragged(
            graphs.edge_ptr, ascending >= graphs.edge_ptr[u + 1] - torch.arange(len(u), device=u.device)
        ).sums()
    if rule == Rule.REFINE:
        return item_key(colours, Ragged(graphs.edge_ptr, combine(colours[v], label)).sums())
    if rule == Rule.DEGREE_PROFILE:
        mean = (2 * Ragged(graphs.edge_ptr, degree[v]).sums() + degree) // (2 * degree).clamp(min=1)
        largest = torch.zeros_like(degree).scatter_reduce(0, u, degree[v], "amax")
        return item_key(combine(interval(degree), interval(mean)), interval(largest))

    owned = (degree[u] > degree[v]) | ((degree[u] == degree[v]) & (u < v))
    cells = u * len(degree) + v  # ascending
    if rule == Rule.TRIANGLES:
        common = torch.zeros_like(u)
        for edges in owned.nonzero()[:, 0].split(1 << 16):
            beyond = Ragged(graphs.edge_ptr, v).take(v[edges])
            wanted = u[edges][beyond.rows] * len(degree) + beyond.values
            found = cells[torch.searchsorted(cells, wanted).clamp(max=len(cells) - 1)] == wanted
            common[edges] = Ragged(beyond.ptr, found).sums()
        either = degree[u] + degree[v] - 2 - common
        key = item_key(interval(common), 10 * common // either.clamp(min=1))
    else:
        there = combine(colours[u], label)
        here = there[torch.searchsorted(cells, v * len(degree) + u)]
        key = item_key(torch.minimum(there, here), torch.maximum(there, here))
        if rule == Rule.MEAN_DEGREE:
            key = item_key(key, degree[u] + degree[v])
    return torch.where(owned, key, NO_ITEM)


def _distances_twin(neighbours: Ragged) -> Tensor:
    """All searches at once. A root and a node that it has reached are one number, root * nodes + node."""
    nodes = len(neighbours)
    layer = seen = torch.arange(nodes, device=neighbours.ptr.device) * (nodes + 1)
    keys, visited = torch.zeros_like(layer), torch.ones_like(layer)
    while len(layer):
        beyond = neighbours.take(layer % nodes)
        pairs = (layer // nodes)[beyond.rows] * nodes + beyond.values
        inner = (pairs[torch.isin(pairs, layer)] // nodes).bincount(minlength=nodes)
        new = pairs[~torch.isin(pairs, seen)].unique()
        sizes = (new // nodes).bincount(minlength=nodes)
        visited += sizes
        going = ((layer // nodes).bincount(minlength=nodes) > 0) & (visited <= REACH)
        keys = torch.where(going, combine(keys, combine(inner, sizes)), keys)
        layer, seen = new[going[new // nodes]], torch.cat([seen, new])
    return keys | 1


def _sort_rows(items: Ragged) -> Ragged:
    values, order = items.values.sort()
    return Ragged(items.ptr, values[items.rows[order].argsort(stable=True)])


def collect_supernodes_twin(items: Ragged, counted: bool) -> Ragged:
    items = _sort_rows(items.where(items.values != NO_ITEM))
    keys, rows = items.values, items.rows
    place = torch.arange(len(keys), device=keys.device)
    starts_run = (keys != keys.roll(1)) | (rows != rows.roll(1))
    copy = place - (place * starts_run).cummax(0).values + 1
    return _sort_rows(Ragged(items.ptr, combine(keys, copy)).where(is_threshold(copy) if counted else copy == 1))


def _empty_keys(rule: int, colours: Tensor, *arrays: Any) -> Tensor:
    return colours.new_empty((colours if Rule(rule).keys_nodes else Adjacency(*arrays).neighbours).shape)


def _item_keys(rule: int, colours: Tensor, *arrays: Any) -> Tensor:
    graphs = Adjacency(*arrays)
    check_pointers("node_ptr", graphs.node_ptr, len(graphs.edge_ptr) - 1)
    check_pointers("edge_ptr", graphs.edge_ptr, len(graphs.neighbours))
    if graphs.edge_codes is not None:
        check_indices("edge_codes", graphs.edge_codes, len(graphs.edge_keys))
    keys = _empty_keys(rule, colours, *arrays)
    fault = keys.new_zeros(1, dtype=torch.int32)
    outputs = {"keys": keys, "fault": fault, "workspace": native.workspace(keys, len(colours))}
    native.launch("item_keys", outputs, **vars(graphs), rule=rule, colours=colours)
    if fault:
        raise ValueError("neighbours must lie within their graph")
    return keys


def _collect_supernodes(item_ptr: Tensor, keys: Tensor, counted: bool) -> tuple[Tensor, Tensor]:
    check_pointers("item_ptr", item_ptr, len(keys))
    supernodes, sizes = keys.new_empty(len(keys)), keys.new_empty(len(item_ptr) - 1)
    outputs = {"supernodes": supernodes, "sizes": sizes, "workspace": native.workspace(keys, 4 * len(keys))}
    native.launch("collect_supernodes", outputs, item_ptr=item_ptr, keys=keys, counted=counted)
    return pointers(sizes), supernodes[ranges(item_ptr[:-1], sizes)]


item_keys_op = native.define(
    "item_keys(int rule, Tensor colours, Tensor node_ptr, Tensor edge_ptr, Tensor neighbours,"
    " Tensor? edge_codes, Tensor edge_keys) -> Tensor",
    _item_keys,
    _empty_keys,
)
collect_supernodes_op = native.define(
    "collect_supernodes(Tensor item_ptr, Tensor keys, bool counted) -> (Tensor, Tensor)",
    _collect_supernodes,
    lambda item_ptr, keys, counted: (
        torch.empty_like(item_ptr),
        keys.new_empty(torch.library.get_ctx().new_dynamic_size()),
    ),
)
