"""The subgraph types. Saved models name them, so a type never changes: an improved one gets a new name."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor

from gchgnn.ops.keys import NO_ITEM, interval, item_key, text_key
from gchgnn.ops.ragged import Ragged, pointers
from gchgnn.ops.supernodes import Rule
from gchgnn.supernodes import extents
from gchgnn.supernodes.block import Block
from gchgnn.supernodes.context import BINS
from gchgnn.supernodes.custom import Occurrence, function_results, smarts_matches

AFFILIATION_RATIO = 2


@dataclass(frozen=True)
class SupernodeType:
    items: Callable[[Block], Ragged]  # a key for each occurrence of a subgraph, a row for each graph
    extent: extents.Extent  # which nodes occurrences cover
    counted: bool = True  # whether "at least c copies" is a supernode for c above 1


def _neighbourhoods(block: Block, radius: int) -> Ragged:
    colours = block.refined(radius) if radius else item_key(block.node_keys, 0)
    return Ragged(block.adjacency.node_ptr, colours)


def _bonds(block: Block) -> Ragged:
    return block.items(Rule.PAIR, block.items(Rule.DEGREE, block.node_keys).values)


def _label_free(rule: Rule, colours: str) -> Callable[[Block], Ragged]:
    return lambda block: block.items(rule, getattr(block, colours), edge_labels=False)


def _cores(block: Block) -> Ragged:
    """Repeated h-indices fall from a node's degree to its core number (Lü et al. 2016). Three come close."""
    depth = block.adjacency.edge_ptr.diff()
    for _ in range(3):
        depth = block.items(Rule.H_INDEX, depth).values
    return block.items(Rule.DEGREE, interval(depth))


def _octaves(block: Block) -> Ragged:
    degrees = block.adjacency.edge_ptr.diff()
    octaves = torch.bucketize(degrees + 1, 2 ** torch.arange(1, 40, device=degrees.device), right=True)
    return block.items(Rule.REFINE, item_key(octaves, 0), edge_labels=False)


def _binned(block: Block, bins: int) -> Tensor:
    """[nodes, attributes]: a key for each attribute's bin; NO_ITEM where its value is missing."""
    columns = torch.arange(block.ranks.shape[1], device=block.ranks.device)
    return item_key(columns, block.ranks * bins // (2 * BINS - 1)).masked_fill(block.ranks < 0, NO_ITEM)


def _attributes(block: Block, labelled: bool) -> Ragged:
    bins = _binned(block, 16)
    keys = item_key(bins, block.node_keys[:, None]).masked_fill(bins == NO_ITEM, NO_ITEM) if labelled else bins
    return Ragged(block.adjacency.node_ptr * bins.shape[1], keys.flatten())


def _attribute_pairs(block: Block) -> Ragged:
    graphs, bins = block.adjacency, _binned(block, 8)
    u, v = graphs.ends()
    low, high = torch.minimum(bins[u], bins[v]), torch.maximum(bins[u], bins[v])
    keys = item_key(low, high).masked_fill((u > v)[:, None] | (low == NO_ITEM) | (high == NO_ITEM), NO_ITEM)
    return Ragged(graphs.edge_ptr[graphs.node_ptr] * bins.shape[1], keys.flatten())


def _attribute_profiles(block: Block, bins: int) -> Ragged:
    return Ragged(block.adjacency.node_ptr, item_key(_binned(block, bins).sum(1), block.node_keys))


_LABELLED = {
    "node": SupernodeType(partial(_neighbourhoods, radius=0), extents.around(0)),
    "bond": SupernodeType(_bonds, extents.edge),
    **{f"radius{r}": SupernodeType(partial(_neighbourhoods, radius=r), extents.around(r)) for r in (1, 2, 3, 4)},
}
_STRUCTURAL = {
    "degree": SupernodeType(lambda block: Ragged(block.adjacency.node_ptr, block.degrees), extents.around(0)),
    "degree_pair": SupernodeType(_label_free(Rule.PAIR, "degrees"), extents.edge),
    "triangles": SupernodeType(_label_free(Rule.TRIANGLES, "blank"), extents.edge_with_triangles),
    "degree_profile": SupernodeType(_label_free(Rule.DEGREE_PROFILE, "blank"), extents.around(1)),
    "degree_radius1": SupernodeType(_label_free(Rule.REFINE, "degrees"), extents.around(1)),
    "octave_radius1": SupernodeType(_octaves, extents.around(1)),
    "core": SupernodeType(_cores, extents.around(1)),
}
_ATTRIBUTED = {
    "attribute": SupernodeType(partial(_attributes, labelled=False), extents.each_attribute(extents.around(0))),
    "node_attribute": SupernodeType(partial(_attributes, labelled=True), extents.each_attribute(extents.around(0))),
    "attribute_pair": SupernodeType(_attribute_pairs, extents.each_attribute(extents.edge)),
    "attribute_halves": SupernodeType(partial(_attribute_profiles, bins=2), extents.around(0)),
    "attribute_quarters": SupernodeType(partial(_attribute_profiles, bins=4), extents.around(0)),
}
LABELLED_TYPES, STRUCTURAL_TYPES, ATTRIBUTE_TYPES = tuple(_LABELLED), tuple(_STRUCTURAL), tuple(_ATTRIBUTED)
BUILT_IN = _LABELLED | _STRUCTURAL | _ATTRIBUTED
BUILT_IN["exact_degree"] = SupernodeType(_label_free(Rule.REFINE, "blank"), extents.around(1))
BUILT_IN["distances"] = SupernodeType(_label_free(Rule.DISTANCES, "blank"), extents.around(0))


def _custom(find: Callable[[Block], Iterable[list[Occurrence]]]) -> SupernodeType:
    def items(block: Block) -> Ragged:
        found = list(find(block))
        lengths = torch.tensor([len(graph) for graph in found], dtype=torch.int64)
        keys = torch.tensor([text_key(name) | 1 for graph in found for name, _ in graph], dtype=torch.int64)
        return Ragged(pointers(lengths), keys).to(block.node_keys.device)

    def extent(block: Block) -> extents.Cover:
        (found,) = find(block)
        return lambda chosen: np.unique(np.array([node for item in chosen for node in found[item][1]], np.int64))

    return SupernodeType(items, extent)


def _only(items: Ragged, members: Tensor) -> Ragged:
    return Ragged(items.ptr, torch.where(members, items.values, NO_ITEM))


def _paper_edges(block: Block, _: str) -> Ragged:
    return block.items(Rule.MEAN_DEGREE, block.node_keys, edge_labels=False)


def _paper_bonds(block: Block, label: str) -> Ragged:
    graphs = block.adjacency
    codes = torch.zeros_like(graphs.neighbours) if graphs.edge_codes is None else graphs.edge_codes
    return _only(_paper_edges(block, label), (graphs.edge_keys == text_key(label))[codes])


def _paper_edges_at(block: Block, label: str) -> Ragged:
    u, v = block.adjacency.ends()
    chosen = block.node_keys == text_key(label)
    return _only(block.items(Rule.MEAN_DEGREE, block.blank, edge_labels=False), chosen[u] | chosen[v])


def _paper_ties(block: Block, kind: str) -> Ragged:
    u, v = block.adjacency.ends()
    degree = block.adjacency.edge_ptr.diff()
    affiliation = degree[u] > AFFILIATION_RATIO * degree[v]  # an edge is keyed at its end of higher degree
    items = block.items(Rule.MEAN_DEGREE, block.blank, edge_labels=False)
    return _only(items, affiliation == (kind == "affiliation"))


_PAPER = {"edge": _paper_edges, "edge_of": _paper_bonds, "edge_at": _paper_edges_at, "tie": _paper_ties}


def type_named(name: str) -> SupernodeType:
    """The paper's types are named "family:argument", and a user's function "function:name"."""
    family, colon, argument = name.partition(":")
    if name == "smarts":
        return _custom(lambda block: smarts_matches(block.graphs, block.context.smarts))
    if family == "function":
        return _custom(lambda block: function_results(block.graphs, argument, block.context.functions[argument]))
    if colon:
        items = _PAPER[family]
        return SupernodeType(lambda block: items(block, argument), extents.edge, counted=False)
    return BUILT_IN[name]
