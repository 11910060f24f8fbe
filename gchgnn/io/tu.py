"""The TU Dortmund text format (Morris et al. 2020)."""

import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np

from gchgnn.errors import DataWarning, InputError
from gchgnn.graphs import GraphCollection, Reading
from gchgnn.graphs.checks import MAX_GRAPHS, MAX_WEIGHT, first_crossing
from gchgnn.graphs.options import with_edge_attributes
from gchgnn.io.files import File
from gchgnn.io.floats import read_floats
from gchgnn.io.integers import read_integers, row_error
from gchgnn.io.label_lines import read_graph_labels, read_item_labels
from gchgnn.io.tu_files import open_tu


def read_tu(path: Path, reading: Reading) -> GraphCollection:
    """The data set in a folder or a zip, or the one to which a file such as NAME_A.txt belongs."""
    with open_tu(path) as found:
        parts = found.parts
        graph_of = _read_indicator(parts["graph_indicator"])  # [nodes], from 0
        edges = _read_edges(parts["a"], graph_of)
        count = int(graph_of.max(initial=-1)) + 1
        labels = node_labels = edge_labels = attributes = weights = None
        if file := parts.get("graph_labels"):
            labels = read_graph_labels(file, count)
            count = len(labels)
        if not count:
            raise parts["graph_indicator"].error("the file is empty, so there are no graphs.")
        sizes = np.bincount(graph_of, minlength=count)
        _check_not_cut(parts["a"], edges, graph_of, sizes)
        if file := parts.get("node_labels"):
            node_labels = read_item_labels(file, len(graph_of), f"nodes in {parts['graph_indicator'].path.name}")
        if file := parts.get("edge_labels"):
            edge_labels = read_item_labels(file, len(edges), f"rows in {parts['a'].path.name}")
        unread = {part: file for part, file in parts.items() if part.endswith("attributes")}
        if reading.attributes and (file := unread.pop("node_attributes", None)):
            attributes = read_floats(file)
            if len(attributes) != len(graph_of):
                raise file.error(f"{len(attributes)} rows of attributes for {len(graph_of)} nodes.")
        if reading.edge_weight_column and (file := unread.pop("edge_attributes", None)):
            weights = _read_weights(file, len(edges))
    try:
        reading = with_edge_attributes(reading, ["label"] if edge_labels else [], [] if weights is None else ["weight"])
    except InputError as error:
        raise InputError(f"{path}: {error}") from None

    order = np.arange(len(graph_of))
    if (graph_of[1:] < graph_of[:-1]).any():
        order = np.argsort(graph_of, kind="stable")
        attributes = None if attributes is None else attributes[order]
        edges = np.argsort(order).astype(np.int32)[edges]
        node_labels = node_labels and node_labels.take(order)
    order += 1
    graphs = GraphCollection.from_edges(
        sizes,
        edges,
        node_labels=node_labels,
        edge_labels=edge_labels,
        labels=labels,
        ids=np.arange(1, count + 1),
        name=found.name,
        node_ids=order,
        node_attributes=attributes,
        edge_weights=weights,
        directed=reading.directed,
    )
    ignored = sorted(file.path.name for file in unread.values())
    return replace(graphs, notes=replace(graphs.notes, ignored=tuple(ignored)), reading=replace(reading, format="tu"))


def _read_indicator(file: File) -> np.ndarray:
    numbers = read_integers(file, 1)[:, 0]
    if (wrong := (numbers < 1) | (numbers > MAX_GRAPHS)).any():
        row = wrong.argmax()
        rule = "graphs are numbered from 1, not 0" if numbers[row] < 1 else f"the limit is {MAX_GRAPHS:,}"
        raise row_error(file, row, f"graph {numbers[row]} is out of range: {rule}.")
    return numbers - 1


def _read_edges(file: File, graph_of: np.ndarray) -> np.ndarray:
    """int32 [rows, 2], from 0."""
    edges, nodes = read_integers(file, 2), len(graph_of)
    if edges.min(initial=1) < 1:
        row = (edges < 1).any(axis=1).argmax()
        raise row_error(file, row, f"node {edges[row].min()} is out of range: nodes are numbered from 1, not 0.")
    if edges.max(initial=0) > nodes:
        row = (edges > nodes).any(axis=1).argmax()
        cause = f"node {edges[row].max()} is out of range: the graph indicator lists {nodes} nodes."
        raise row_error(file, row, cause)
    edges -= 1
    if (crossing := first_crossing(edges, graph_of)) is not None:
        ends = " to ".join(f"node {node + 1} of graph {graph_of[node] + 1}" for node in edges[crossing])
        raise row_error(file, crossing, f"the edge joins {ends}. An edge must stay within one graph.")
    return edges


def _read_weights(file: File, rows: int) -> np.ndarray:
    values = read_floats(file)
    if values.shape != (rows, 1):
        raise file.error(
            f"{len(values)} rows of {values.shape[1]} value(s), but weights are one for each of {rows} edge rows."
        )
    if (wrong := np.abs(values[:, 0]) > MAX_WEIGHT).any():
        raise row_error(file, wrong.argmax(), f"the weight {values[wrong.argmax(), 0]} is not a finite number.")
    return values[:, 0]


def _check_not_cut(file: File, edges: np.ndarray, graph_of: np.ndarray, sizes: np.ndarray) -> None:
    """A file cut at a line end still parses, but leaves the last graphs without edges."""
    if not len(edges):
        return
    owner = graph_of[edges[:, 0]]
    last = int(owner.max())
    bare = int((sizes[last + 1 :] > 1).sum())
    if not bare:
        return
    finding = f"the edges end in graph {last + 1}, and {bare} later graph(s) with several nodes have none"
    in_last = owner == last
    if not in_last.all() and not _lists_both_ways(edges[in_last]) and _lists_both_ways(edges[~in_last]):
        cause = f"the file seems cut short: {finding}. Only that graph lists an edge in one direction alone."
        raise row_error(file, len(edges) - 1, cause)
    edgeless = sizes > 1
    edgeless[owner] = False
    if not edgeless[:last].any():
        message = f"{file.path} may be cut short: {finding}, while every earlier one has some."
        warnings.warn(message, DataWarning, stacklevel=4)


def _lists_both_ways(edges: np.ndarray) -> bool:
    source, target = edges.T.astype(np.int64)
    forward, backward = np.sort(source << 32 | target), np.sort(target << 32 | source)
    return np.array_equal(*(keys[np.diff(keys, prepend=-1) != 0] for keys in (forward, backward)))
