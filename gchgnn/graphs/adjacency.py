"""From rows of edges to the adjacency of simple undirected graphs.

A pair of nodes is packed into one int64, so that a plain sort groups its repeats.
"""

import numpy as np

from gchgnn.graphs.coded import Coded
from gchgnn.graphs.notes import Notes
from gchgnn.graphs.ragged import run_starts

_BITS = 31
_LOW = (1 << _BITS) - 1


def simplify(edges: np.ndarray, labels: Coded | None) -> tuple[np.ndarray, Coded | None, Notes]:
    """The distinct edges as ascending packed pairs (lower node, higher node), and a label for each."""
    source, target = edges.T
    keys = _pack(np.minimum(source, target), np.maximum(source, target))
    keys <<= 1
    keys |= source > target  # the last bit tells a repeat from the other direction
    proper = source != target
    keys = keys[proper]
    if labels is None:
        keys.sort()
    else:
        order = np.argsort(keys)
        keys, labels = keys[order], labels.take(proper).take(order)
    directed = int(run_starts(keys).sum())
    keys >>= 1
    first = run_starts(keys)
    pairs, mixed = keys[first], 0
    if labels is not None:
        labels, mixed = _merge_labels(labels, first)
    notes = Notes(
        repeated_edges=len(keys) - directed,
        self_loops=len(edges) - len(keys),
        one_way_edges=2 * len(pairs) - directed,
        mixed_label_edges=mixed,
    )
    return pairs, labels, notes


def half_edges(pairs: np.ndarray, labels: Coded | None, node_ptr: np.ndarray) -> tuple[np.ndarray, np.ndarray, Coded]:
    """Both directions of each packed pair as CSR: edge pointers, local neighbours and their labels."""
    keys = np.concatenate([pairs, _pack(pairs & _LOW, pairs >> _BITS)])
    if labels is None:
        keys.sort()
        labels = Coded.blank(len(keys))
    else:
        order = np.argsort(keys)
        keys, labels = keys[order], Coded(np.tile(labels.codes, 2)[order], labels.names)
    edge_ptr = np.searchsorted(keys, np.arange(node_ptr[-1] + 1) << _BITS)
    keys &= _LOW
    neighbours = keys.astype(np.int32)
    neighbours -= np.repeat(node_ptr[:-1].astype(np.int32), np.diff(edge_ptr[node_ptr]))
    return edge_ptr, neighbours, labels


def _pack(high: np.ndarray, low: np.ndarray) -> np.ndarray:
    keys = high.astype(np.int64)
    keys <<= _BITS
    keys |= low
    return keys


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
