"""From the `Data` of PyTorch Geometric."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gchgnn.errors import InputError
from gchgnn.graphs.coded import Coded
from gchgnn.graphs.collection import GraphCollection
from gchgnn.graphs.ragged import pointers


def from_pyg(items: Sequence[Any]) -> GraphCollection:
    sizes = [item.num_nodes or 0 for item in items]
    edges = [_edges(item, size, position) for position, (item, size) in enumerate(zip(items, sizes, strict=True))]
    counts = list(map(len, edges))
    x = _stacked(items, ("x", "z", "node_type"), sizes)
    edge_attr = _stacked(items, ("edge_attr", "edge_type"), counts)
    node_labels, edge_labels = _labels(x), _labels(edge_attr)
    graphs = GraphCollection.from_edges(
        sizes,
        np.concatenate(edges) + np.repeat(pointers(np.array(sizes))[:-1], counts)[:, None],
        node_labels=node_labels,
        edge_labels=edge_labels,
        labels=[y.item() if (y := as_array(item.y)).size == 1 else None for item in items],
        node_attributes=None if node_labels else x,
    )
    weights = _stacked(items, ("edge_weight",), counts), None if edge_labels else edge_attr
    unused = {
        "direction": graphs.notes.one_way_edges,
        "weights": any(values is not None and (values != values[0]).any() for values in weights),
    }
    return replace(graphs, notes=replace(graphs.notes, unused=tuple(what for what, held in unused.items() if held)))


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
