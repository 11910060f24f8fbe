"""One graph with typed nodes and edges, some of whose nodes are to be classified."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from gchgnn.errors import InputError

MAX_RELATIONS = 256
MAX_TYPES = 256
UNNAMED = "to"


class Relation(NamedTuple):
    source: str
    name: str
    target: str


@dataclass(frozen=True, eq=False, repr=False)
class NodeGraph:
    """`ids`, `labels` and `split` describe the nodes of the target type, in the order of `targets`."""

    types: tuple[str, ...]
    counts: tuple[int, ...]  # of the nodes of each type
    relations: dict[Relation, sp.coo_array]  # [nodes, nodes], from rows to columns
    features: sp.csr_array  # float32 [nodes, width]
    target_type: str
    targets: np.ndarray  # the numbers of its nodes
    ids: np.ndarray
    labels: np.ndarray  # None where unknown
    split: np.ndarray  # "train", "valid", "test" or ""; all "" if there is none
    feature_names: tuple[str, ...] | None = None
    measured: tuple[int, ...] = ()  # columns in the user's units, in which an absent entry is a missing value
    name: str = "The graph"
    feature_columns: tuple[str, ...] = ()  # of a table, or the `x` of each type
    files: tuple[str, ...] = ()  # the tables

    def __post_init__(self) -> None:
        if not len(self.targets):
            raise InputError(f"{self.name} has no node of the type {self.target_type!r}.")
        if len(self.types) > MAX_TYPES:
            raise InputError(f"{self.name} has {len(self.types):,} node types; the limit is {MAX_TYPES}.")
        if self.features.shape[0] != sum(self.counts):
            raise InputError(
                f"{self.name} has {sum(self.counts):,} nodes, and features for {self.features.shape[0]:,}."
            )
        if len(wrong := np.flatnonzero(~np.isfinite(self.features.data))):
            node = np.searchsorted(self.features.indptr, wrong[0], "right") - 1
            raise InputError(f"{self.name} has a feature that is NaN or infinite, at node number {node}.")
        for what, values in ("labels", self.labels), ("split", self.split):
            if len(values) != len(self.targets):
                raise InputError(
                    f"{self.name} has {len(self.targets):,} nodes to classify, and {what} for {len(values):,}."
                )

    def __repr__(self) -> str:
        counts = ", ".join(f"{count:,} {name}" for name, count in zip(self.types, self.counts, strict=True))
        return f"NodeGraph({counts}; {len(self.relations)} relations; classifies {self.target_type})"

    def undirected(self) -> sp.coo_array:
        """All edges as one symmetric matrix without loops. An edge has the largest of its weights."""
        count = sum(self.counts)
        total = sp.csr_array((count, count), dtype=np.float32)
        for matrix in self.relations.values():
            total = total.maximum(matrix.tocsr())
        upper = sp.triu(total.maximum(total.T), 1)
        return sp.coo_array(upper + upper.T)


def relations_of(
    edges: Iterable[tuple[str, Any, Any]], type_of: np.ndarray, types: Sequence[str], place: str
) -> dict[Relation, sp.coo_array]:
    """From (name, [2, edges] node numbers, weights or None). A name is split by the types of its edges' ends.

    Without weights an edge listed twice is one edge; weights add up.
    """
    relations: dict[Relation, sp.coo_array] = {}
    count = len(type_of)
    for name, ends, weights in edges:
        ends = checked_ends(ends, (count, count), f"{place}: the edges {name!r}")
        values = np.ones(ends.shape[1], np.float32) if weights is None else np.asarray(weights, np.float32)
        if values.shape != ends.shape[1:] or not (np.isfinite(values) & (values >= 0)).all():
            raise InputError(f"{place}: each of the edges {name!r} needs one weight, which is finite and not negative.")
        pairs = type_of[ends[0]] * len(types) + type_of[ends[1]]
        for pair in np.unique(pairs):
            if len(relations) == MAX_RELATIONS:
                raise InputError(f"{place}: there are more than {MAX_RELATIONS} kinds of edges, which is the limit.")
            matrix = sp.coo_array((values[pairs == pair], tuple(ends[:, pairs == pair])), shape=(count, count))
            matrix.sum_duplicates()
            if weights is None:
                matrix.data[:] = 1
            relations[Relation(types[pair // len(types)], name, types[pair % len(types)])] = matrix
    return relations


def checked_ends(ends: Any, counts: tuple[int, int], what: str) -> np.ndarray:
    ends = np.asarray(ends)
    if ends.ndim != 2 or len(ends) != 2 or (ends.size and ends.dtype.kind not in "iu"):
        raise InputError(f"{what} must be whole numbers of shape [2, edges], not {ends.dtype} {list(ends.shape)}.")
    for row, count in zip(ends, counts, strict=True):
        if (unknown := (row < 0) | (row >= count)).any():
            edge = unknown.argmax()
            raise InputError(f"{what}: edge {edge} names the node {row[edge]}, but nodes run from 0 to {count - 1}.")
    return ends.astype(np.int64)


def split_of(parts: dict[str, Any], count: int, place: str) -> np.ndarray:
    """Each node's part, from a mask or an array of node numbers for each part that is not None."""
    split = np.full(count, "", object)
    for part, nodes in parts.items():
        if nodes is None or not (nodes := np.asarray(nodes)).size:
            continue
        if nodes.shape == (count,) and count > 2 and np.isin(nodes, (0, 1)).all():
            nodes = nodes.astype(bool)
        numbers = nodes.dtype.kind in "iu" and nodes.ndim == 1 and nodes.min() >= 0 and nodes.max() < count
        if not numbers and (nodes.dtype != bool or nodes.shape != (count,)):
            raise InputError(f"{place}: the {part} nodes must be a mask of {count:,}, or numbers below that.")
        if len(both := np.arange(count)[nodes][split[nodes] != ""]):
            raise InputError(f"{place}: node {both[0]} is both a {split[both[0]]} and a {part} node.")
        split[nodes] = part
    return split


def only(labels: np.ndarray, kept: np.ndarray) -> np.ndarray:
    return np.where(kept, labels, np.array(None))


def unknown_if_negative(y: np.ndarray) -> np.ndarray:
    """Labels as node benchmarks and PyG store them, where −1 means none."""
    return only(y, y != -1) if y.dtype.kind in "if" else y
