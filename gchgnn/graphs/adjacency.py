"""From rows of edges to the adjacency of simple graphs, which is symmetric even where edges have a direction.

A pair of nodes is packed into one int64, so that a plain sort groups its repeats.
Supernode keys are hashed from the texts of merged labels, so saved models rely on them never changing.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from gchgnn.graphs.checks import MAX_WEIGHT
from gchgnn.graphs.coded import Coded
from gchgnn.graphs.notes import Notes
from gchgnn.graphs.ragged import pointers, run_starts

_BLOCK = 1 << 18  # rows sorted at a time, as far as whole graphs allow
_BITS = 31
_LOW = (1 << _BITS) - 1


@dataclass(frozen=True, eq=False)
class _SimpleEdges:
    """Half-edge i runs up pair i, from its lower node, and half-edge `len(pairs) + i` runs down it."""

    pairs: np.ndarray  # int64 [edges], ascending and packed as (lower node, higher node)
    labels: Coded | None  # [half-edges]
    weights: np.ndarray | None  # float32 [half-edges]
    notes: Notes


@dataclass(frozen=True, eq=False)
class Adjacency:
    """The fields of `GraphCollection` that follow from rows of edges."""

    edge_ptr: np.ndarray
    neighbours: np.ndarray
    labels: Coded
    weights: np.ndarray | None
    notes: Notes


def adjacency(
    node_ptr: np.ndarray, edges: np.ndarray, labels: Coded | None, weights: np.ndarray | None, directed: bool
) -> Adjacency:
    """A few graphs at a time, so that the sorts' time and memory do not grow with the number of graphs."""
    parts = []
    for graphs, rows in _blocks(node_ptr, edges):
        start = int(node_ptr[graphs.start])
        own_labels = labels and Coded(labels.codes[rows], labels.names)
        simple = _simplify(edges[rows] - start, own_labels, None if weights is None else weights[rows], directed)
        parts.append(_half_edges(simple, node_ptr[graphs.start : graphs.stop + 1] - start))
    if len(parts) == 1:
        return parts[0]
    starts = pointers(np.array([len(part.neighbours) for part in parts]))
    return Adjacency(
        np.concatenate([*(part.edge_ptr[:-1] + at for part, at in zip(parts, starts, strict=False)), starts[-1:]]),
        np.concatenate([part.neighbours for part in parts]),
        Coded.join([part.labels for part in parts if len(part.neighbours)] or [parts[0].labels]),
        None if weights is None else np.concatenate([part.weights for part in parts]),
        Notes.join([part.notes for part in parts]),
    )


def _blocks(node_ptr: np.ndarray, edges: np.ndarray) -> Iterator[tuple[slice, slice | np.ndarray]]:
    """Runs of graphs, each with its rows in their order."""
    count = len(node_ptr) - 1
    if len(edges) <= _BLOCK:
        yield slice(0, count), slice(None)
        return
    owner = np.repeat(np.arange(count, dtype=np.int32), np.diff(node_ptr))[edges[:, 0]]  # [rows]
    order = None
    if (owner[1:] < owner[:-1]).any():
        order = np.argsort(owner, kind="stable")
        owner = owner[order]
    firsts = np.unique(np.r_[0, owner[_BLOCK::_BLOCK], count]).astype(np.int32)
    bounds = np.searchsorted(owner, firsts)
    del owner
    for graphs, (low, high) in zip(pairwise(firsts), pairwise(bounds), strict=True):
        yield slice(*graphs), slice(low, high) if order is None else order[low:high]


def _simplify(edges: np.ndarray, labels: Coded | None, weights: np.ndarray | None, directed: bool) -> _SimpleEdges:
    """The distinct edges, with the labels, weights and directions of their rows folded into their halves."""
    source, target = edges.T
    keys = _pack(np.minimum(source, target), np.maximum(source, target))
    keys <<= 1
    keys |= source > target  # the last bit tells a repeat from the other direction
    proper = source != target
    keys = keys[proper]
    if labels is None and weights is None:
        keys.sort()
    else:
        order = np.argsort(keys)
        keys, labels = keys[order], labels and labels.take(proper).take(order)
        weights = None if weights is None else weights[proper][order]
    first_of_half, down = run_starts(keys), (keys & 1).astype(bool)  # [rows]
    keys >>= 1
    first = run_starts(keys)
    pairs, listed, mixed = keys[first], int(first_of_half.sum()), 0
    if directed or weights is not None:
        half = np.cumsum(first) - 1 + down * len(pairs)  # [rows]
        weights = None if weights is None else _sum_weights(weights, half, len(pairs), directed)
    if directed:
        labels, mixed = _merge_labels(labels or Coded.blank(len(keys)), first_of_half)
        labels = _fold_directions(labels, half[first_of_half], len(pairs))
    elif labels is not None:
        labels, mixed = _merge_labels(labels, first)
        labels = Coded(np.tile(labels.codes, 2), labels.names)
    notes = Notes(
        repeated_edges=len(keys) - listed,
        self_loops=len(edges) - len(keys),
        one_way_edges=0 if directed else 2 * len(pairs) - listed,
        mixed_label_edges=mixed,
    )
    return _SimpleEdges(pairs, labels, weights, notes)


def _half_edges(edges: _SimpleEdges, node_ptr: np.ndarray) -> Adjacency:
    """Both halves of each edge as CSR: edge pointers, local neighbours, and their labels and weights."""
    pairs, labels, weights = edges.pairs, edges.labels, edges.weights
    keys = np.concatenate([pairs, _pack(pairs & _LOW, pairs >> _BITS)])
    if labels is None and weights is None:
        keys.sort()
    else:
        order = np.argsort(keys)
        keys, labels, weights = keys[order], labels and labels.take(order), None if weights is None else weights[order]
    edge_ptr = np.searchsorted(keys, np.arange(node_ptr[-1] + 1) << _BITS)
    keys &= _LOW
    neighbours = keys.astype(np.int32)
    neighbours -= np.repeat(node_ptr[:-1].astype(np.int32), np.diff(edge_ptr[node_ptr]))
    return Adjacency(edge_ptr, neighbours, labels or Coded.blank(len(keys)), weights, edges.notes)


def _pack(high: np.ndarray, low: np.ndarray) -> np.ndarray:
    keys = high.astype(np.int64)
    keys <<= _BITS
    keys |= low
    return keys


def _sum_weights(weights: np.ndarray, half: np.ndarray, edges: int, directed: bool) -> np.ndarray:
    """float32 [half-edges] from the weights of rows, with NaN where no row has one."""
    known = ~np.isnan(weights)
    counts = np.bincount(half[known], minlength=2 * edges).reshape(2, edges)
    sums = np.bincount(half[known], weights[known], 2 * edges).reshape(2, edges)
    if not directed:
        mirrored = (counts[0] == counts[1]) & (sums[0] == sums[1])  # one edge, written out from both its ends
        sums[:], counts[:] = np.where(mirrored, sums[0], sums.sum(axis=0)), counts.sum(axis=0)
    return np.where(counts, sums.clip(-MAX_WEIGHT, MAX_WEIGHT), np.nan).astype(np.float32).ravel()


def _fold_directions(types: Coded, halves: np.ndarray, edges: int) -> Coded:
    """A label for every half-edge, from the `types` of those `halves` that have rows."""
    names = [None, *types.names]
    out = np.zeros(2 * edges, np.int64)
    out[halves] = types.codes + 1
    kinds, codes = np.unique(out * len(names) + np.roll(out, edges), return_inverse=True)
    texts = [_directed_text(names[kind // len(names)], names[kind % len(names)]) for kind in kinds.tolist()]
    return Coded.from_table(codes, texts)


def _directed_text(leaving: str | None, arriving: str | None) -> str:
    """Such as "out", "both:a" or "out:a|b;in:c". None means that nothing runs that way."""
    sides = {"both": leaving} if leaving == arriving else {"out": leaving, "in": arriving}
    return ";".join(f"{side}:{types}" if types else side for side, types in sides.items() if types is not None)


def _merge_labels(labels: Coded, first: np.ndarray) -> tuple[Coded, int]:
    """One label for each run of rows, "a|b" where they differ, and the number of runs where they do."""
    edge = np.cumsum(first) - 1  # [rows]
    codes = labels.codes[first]  # [edges]
    mixed = np.zeros(len(codes), bool)
    mixed[edge[labels.codes != codes[edge]]] = True
    if not mixed.any():
        return Coded(codes, labels.names), 0
    rows = mixed[edge]
    texts = [labels.names[code] for code in labels.codes[rows].tolist()]
    starts = np.flatnonzero(first[rows]).tolist()
    ends = [*starts[1:], len(texts)]
    sets = Coded.from_values(["|".join(sorted(set(texts[a:b]))) for a, b in zip(starts, ends, strict=True)])
    codes[mixed] = sets.codes + len(labels.names)
    return Coded.from_table(codes, labels.names + sets.names), len(starts)
