"""Scipy matrices and PyG data as a `NodeGraph`."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch

from gchgnn.errors import DataWarning, InputError
from gchgnn.graphs.labels import as_labels
from gchgnn.nodes.graph import UNNAMED, NodeGraph, Relation, checked_ends, relations_of, split_of, unknown_if_negative

_MASKS = {"train": "train_mask", "valid": "val_mask", "test": "test_mask"}


def as_node_graph(graph: Any, y: Any = None, *, features: Any = None, target_type: str | None = None) -> NodeGraph:
    """From PyG's `Data` or `HeteroData`, or from a square matrix, or a list or a dict of one for each edge type.

    `y` and `features` take the place of the graph's own. Nodes without features get one-hot ones.
    """
    if pyg := hasattr(graph, "edge_stores"):
        graph = _from_pyg(graph, target_type)
    elif not isinstance(graph, NodeGraph):
        graph = _from_matrices(graph)
    if len(graph.types) > 1 and target_type not in (None, graph.target_type):
        raise InputError(f"{graph.name} was read with the target type {graph.target_type!r}, and not {target_type!r}.")
    if features is not None:
        unnamed: dict[str, Any] = {"feature_names": None, "feature_columns": (), "measured": ()}
        graph = replace(graph, features=as_matrix(features, "The features"), **unnamed)
    return graph if y is None else replace(graph, labels=_labels(y, pyg))


def _labels(y: Any, pyg: bool) -> np.ndarray:
    y = np.asarray(as_array(y)) if hasattr(y, "__array__") else np.array(y, object)
    y = y[:, 0] if y.shape[1:] == (1,) else y
    if y.ndim != 1:
        raise InputError(f"y must have one label for each node of the target type, and not the shape {y.shape}.")
    if not pyg and y.dtype.kind in "if" and np.isin([-1, 0], y).all():
        warnings.warn("The label -1 is a class. For an unknown label, write None or NaN.", DataWarning, stacklevel=3)
    return as_labels(unknown_if_negative(y) if pyg else y)


def as_array(values: Any) -> Any:
    return values.detach().cpu().numpy() if isinstance(values, torch.Tensor) else values


def as_matrix(values: Any, what: str) -> sp.csr_array:
    if isinstance(values, torch.Tensor) and values.layout != torch.strided:
        entries = values.to_sparse_coo().coalesce()
        values = sp.coo_array((as_array(entries.values()), tuple(as_array(entries.indices()))), shape=entries.shape)
    try:
        matrix = sp.csr_array(
            values if sp.issparse(values) else np.asarray(as_array(values), np.float32), dtype=np.float32
        )
    except (TypeError, ValueError):
        matrix = None
    if matrix is None or matrix.ndim != 2 or not matrix.shape[1]:
        raise InputError(f"{what} must be a matrix of numbers, with a row for each node.")
    return matrix


def _empty(relations: list[Relation], count: int) -> dict[Relation, sp.coo_array]:
    return dict.fromkeys(relations, sp.coo_array((count, count), dtype=np.float32))


def _from_matrices(matrices: Any) -> NodeGraph:
    if isinstance(matrices, list | tuple):
        matrices = dict(enumerate(matrices))
    named = matrices if isinstance(matrices, Mapping) else {UNNAMED: matrices}
    if not named or not all(sp.issparse(m) or isinstance(m, np.ndarray | torch.Tensor) for m in named.values()):
        raise InputError(
            "A graph is PyG data, a scipy matrix, a list or a dict of matrices, or what read_nodes(path) returns."
        )
    named = {str(name): as_matrix(matrix, f"The edges {name!r}").tocoo() for name, matrix in named.items()}
    count = next(iter(named.values())).shape[0]
    for name, matrix in named.items():
        if matrix.shape != (count, count):
            raise InputError(f"The matrix of the edges {name!r} is {matrix.shape}; each must be ({count}, {count}).")
    edges = ((name, matrix.coords, matrix.data) for name, matrix in named.items())
    return NodeGraph(
        ("node",),
        (count,),
        _empty([Relation("node", name, "node") for name in named], count)
        | relations_of(edges, np.zeros(count, np.int64), ("node",), "The graph"),
        sp.eye_array(count, dtype=np.float32, format="csr"),
        "node",
        np.arange(count),
        np.arange(count),
        np.full(count, None),
        np.full(count, "", object),
    )


def _from_pyg(data: Any, target_type: str | None) -> NodeGraph:
    nodes = dict(sorted(data.node_items())) if hasattr(data, "node_types") else {"node": data}
    links = data.edge_items() if hasattr(data, "node_types") else [(("node", UNNAMED, "node"), data)]
    counts = {name: int(store.num_nodes or 0) for name, store in nodes.items()}
    starts = dict(zip(counts, np.cumsum([0, *counts.values()]).tolist(), strict=False))
    edges = []
    for (source, name, target), store in links:
        what = f"The edges {source, name, target}"
        if not {source, target} <= counts.keys():
            raise InputError(f"{what} name a node type that has no `x` and no `num_nodes`.")
        if "edge_index" not in store:
            raise InputError(f"{what} have no `edge_index`.")
        ends = checked_ends(as_array(store.edge_index), (counts[source], counts[target]), what)
        weights = as_array(getattr(store, "edge_weight", None))
        edges.append((name, ends + np.array([[starts[source]], [starts[target]]]), weights))
    type_of = np.repeat(np.arange(len(counts)), list(counts.values()))

    labelled = [name for name, store in nodes.items() if "y" in store] or list(nodes)
    if len(nodes) == 1 or (target_type is None and len(labelled) == 1):
        target_type = labelled[0]
    if target_type is None or target_type not in nodes:
        raise InputError(f"Say which nodes to classify, with target_type: one of {', '.join(map(repr, labelled))}.")
    store, count = nodes[target_type], counts[target_type]
    declared = [Relation(*edge) for edge, _ in links]
    blocks = [
        as_matrix(own.x, f"The `x` of {name!r}") if "x" in own else sp.eye_array(counts[name], dtype=np.float32)
        for name, own in nodes.items()
    ]
    # With names, a model finds each type's features in a graph that has other numbers of nodes.
    widths = {name: block.shape[1] for name, block in zip(nodes, blocks, strict=True)}
    titles = {name: f"{name}.x of width {widths[name]}" for name, own in nodes.items() if "x" in own}
    names = (f"{titles.get(name, name + ' id')}={place}" for name, width in widths.items() for place in range(width))
    return NodeGraph(
        tuple(counts),
        tuple(counts.values()),
        _empty(declared, len(type_of)) | relations_of(edges, type_of, tuple(counts), "The graph"),
        sp.csr_array(sp.block_diag(blocks, "csr")),  # so each type has weights of its own
        target_type,
        np.arange(count) + starts[target_type],
        np.arange(count),
        _labels(store.y, True) if "y" in store else np.full(count, None),
        split_of({part: as_array(getattr(store, key, None)) for part, key in _MASKS.items()}, count, "The graph"),
        tuple(names) if len(nodes) > 1 else None,
        feature_columns=tuple(titles.values()) if len(nodes) > 1 else (),
    )
