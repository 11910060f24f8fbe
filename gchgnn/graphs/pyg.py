"""From the `Data` of PyTorch Geometric."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gchgnn.errors import InputError
from gchgnn.graphs.checks import checked_weights
from gchgnn.graphs.coded import Coded
from gchgnn.graphs.collection import GraphCollection
from gchgnn.graphs.options import with_edge_attributes
from gchgnn.graphs.ragged import pointers
from gchgnn.graphs.reading import Reading


def from_pyg(items: Sequence[Any], reading: Reading) -> GraphCollection:
    sizes = [item.num_nodes or 0 for item in items]
    edges = [_edges(item, size, position) for position, (item, size) in enumerate(zip(items, sizes, strict=True))]
    counts = list(map(len, edges))
    x = _stacked(items, ("x", "z", "node_type"), sizes)
    if any(counts):
        keys = sorted({key for item in items for key, _ in item} - {"edge_index", "x", "y", "num_nodes"})
        reading = with_edge_attributes(reading, keys, ["weight", *keys] if "edge_weight" in keys else keys)
    label, weight = reading.edge_label_column, reading.edge_weight_column
    names = ("weight", "edge_weight") if weight == "weight" else (weight or "edge_weight",)
    values = _stacked(items, names, counts)
    free = tuple(name for name in ("edge_attr", "edge_type") if name != weight)
    edge_attr = _stacked(items, (label,) if label else free, counts)
    node_labels, edge_labels = _labels(x), _labels(edge_attr)
    if label and edge_labels is None and edge_attr is not None:
        edge_labels = Coded.from_values(edge_attr)
    weights = (
        checked_weights(() if values is None else values, sum(counts), f"The {weight} of the graphs")
        if weight
        else None
    )
    graphs = GraphCollection.from_edges(
        sizes,
        np.concatenate(edges) + np.repeat(pointers(np.array(sizes))[:-1], counts)[:, None],
        node_labels=node_labels,
        edge_labels=edge_labels,
        labels=[y.item() if (y := as_array(item.y)).size == 1 else None for item in items],
        node_attributes=None if node_labels else x,
        edge_weights=weights,
        directed=reading.directed,
    )
    spare = None if weight else values, None if edge_labels else edge_attr
    unused = {
        "direction": graphs.notes.one_way_edges,
        "weights": any(rows is not None and (rows != rows[0]).any() for rows in spare),
    }
    notes = replace(graphs.notes, unused=tuple(what for what, held in unused.items() if held))
    return replace(graphs, notes=notes, reading=reading)


def as_array(value: Any) -> np.ndarray:
    """Also from a tensor that is sparse, on a device, part of an autograd graph or in a dtype that numpy lacks."""
    if not hasattr(value, "detach"):
        return np.asarray(value)
    tensor = value.detach().cpu().to_dense()
    return (tensor.float() if tensor.is_floating_point() and tensor.element_size() < 4 else tensor).numpy()


def _edges(item: Any, size: int, position: int) -> np.ndarray:
    if item.edge_index is None and "adj_t" in item:
        raise InputError(f"Graph {position} has adj_t in place of edge_index. Leave out ToSparseTensor.")
    if item.edge_index is None or not (index := as_array(item.edge_index)).size:
        return np.empty((0, 2), np.int64)
    if index.ndim != 2 or len(index) != 2 or index.dtype.kind not in "iu" or index.min() < 0 or index.max() >= size:
        raise InputError(f"The edge_index of graph {position} must be [2, E] integers from 0 to {size - 1}.")
    return index.T


def _stacked(items: Sequence[Any], names: tuple[str, ...], counts: list[int]) -> np.ndarray | None:
    """[rows, columns], under the first of `names` that any graph has."""
    name = next((name for name in names if any(name in item for item in items)), None)
    if name is None:
        return None
    blocks: list[np.ndarray] = []
    for position, (item, count) in enumerate(zip(items, counts, strict=True)):
        if not count:
            continue
        values = as_array(getattr(item, name, None))
        if values.shape[:1] != (count,):
            raise InputError(f"The {name} of graph {position} must have {count} rows, but its shape is {values.shape}.")
        blocks.append(values.reshape(count, -1))
        if (width := blocks[-1].shape[1]) != blocks[0].shape[1]:
            raise InputError(f"The {name} of graph {position} has {width} columns, earlier ones {blocks[0].shape[1]}.")
    return np.concatenate(blocks) if blocks and blocks[0].size else None


def _labels(values: np.ndarray | None) -> Coded | None:
    """One-hot rows by their index, and integer rows as they are.

    The dtype tells integers from measurements: a few graphs' floats could all be whole by chance.
    """
    if values is None:
        return None
    if values.shape[1] > 1 and ((values == 0) | (values == 1)).all() and (values.sum(axis=1) == 1).all():
        return Coded.from_values(values.argmax(axis=1))
    if values.dtype.kind not in "biu":
        return None
    rows, codes = np.unique(values.astype(np.int64), axis=0, return_inverse=True)
    return Coded.from_table(codes.ravel(), rows)
