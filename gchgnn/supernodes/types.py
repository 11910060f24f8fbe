"""The subgraph types. Saved models name them, so a type never changes: an improved one gets a new name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor

from gchgnn.ops.keys import NO_ITEM, item_key, text_key
from gchgnn.ops.ragged import Ragged
from gchgnn.ops.supernodes import Rule
from gchgnn.supernodes.block import Block

AFFILIATION_RATIO = 2


@dataclass(frozen=True)
class SupernodeType:
    items: Callable[[Block], Ragged]  # a key for each occurrence of a subgraph, a row for each graph
    counted: bool = True  # whether "at least c copies" is a supernode for c above 1


def _neighbourhoods(block: Block, radius: int) -> Ragged:
    colours = block.refined(radius) if radius else item_key(block.node_keys, 0)
    return Ragged(block.adjacency.node_ptr, colours)


def _bonds(block: Block) -> Ragged:
    return block.items(Rule.PAIR, block.items(Rule.DEGREE, block.node_keys).values)


_LABELLED: dict[str, Callable[[Block], Ragged]] = {
    "node": partial(_neighbourhoods, radius=0),
    "bond": _bonds,
    **{f"radius{radius}": partial(_neighbourhoods, radius=radius) for radius in (1, 2, 3, 4)},
}
_STRUCTURAL: dict[str, Callable[[Block], Ragged]] = {
    "degree": lambda block: Ragged(block.adjacency.node_ptr, block.degrees),
    "degree_pair": lambda block: block.items(Rule.PAIR, block.degrees, edge_labels=False),
    "triangles": lambda block: block.items(Rule.TRIANGLES, block.blank, edge_labels=False),
    "degree_profile": lambda block: block.items(Rule.DEGREE_PROFILE, block.blank, edge_labels=False),
    "degree_radius1": lambda block: block.items(Rule.REFINE, block.degrees, edge_labels=False),
}
LABELLED_TYPES, STRUCTURAL_TYPES = tuple(_LABELLED), tuple(_STRUCTURAL)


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


# The paper's types are named "family:argument".
_PAPER = {"edge": _paper_edges, "edge_of": _paper_bonds, "edge_at": _paper_edges_at, "tie": _paper_ties}


def type_named(name: str) -> SupernodeType:
    family, colon, argument = name.partition(":")
    if colon:
        items = _PAPER[family]
        return SupernodeType(lambda block: items(block, argument), counted=False)
    return SupernodeType((_LABELLED | _STRUCTURAL)[name])
