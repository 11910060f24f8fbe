"""The size limits of a collection, and the checks on the arrays that one is made from."""

from collections.abc import Sized
from contextlib import suppress
from typing import Any

import numpy as np

from gchgnn.errors import InputError
from gchgnn.graphs.coded import Coded, is_missing
from gchgnn.graphs.labels import as_labels, parse_labels

MAX_NODES = 2**31 - 1  # node numbers are int32
MAX_GRAPHS = 10**8  # graphs without nodes cost memory too, so one mistyped graph number could exhaust it
MAX_WEIGHT = float(np.finfo(np.float32).max)
_BLOCK = 1 << 18  # rows checked at a time


def check_size(graphs: int, nodes: float) -> None:
    for count, limit, what in (graphs, MAX_GRAPHS, "graphs"), (nodes, MAX_NODES, "nodes"):
        if count > limit:
            raise InputError(f"A collection holds at most {limit:,} {what}, not {count:,.0f}.")


def checked_sizes(sizes: Any) -> np.ndarray:
    sizes = _integers(sizes, "sizes")
    if sizes.ndim != 1 or (sizes < 0).any():
        raise InputError("sizes must list the number of nodes, 0 or more, of each graph.")
    check_size(len(sizes), sizes.sum(dtype=np.float64))  # an integer sum could wrap round
    return sizes.astype(np.int64)


def checked_edges(edges: Any, sizes: np.ndarray) -> np.ndarray:
    edges = _integers(edges, "edges")
    if not edges.size:
        return np.empty((0, 2), np.int32)
    if edges.ndim != 2 or edges.shape[1] != 2:
        raise InputError(f"edges must have the shape [E, 2], not {list(edges.shape)}.")
    nodes = int(sizes.sum())
    if edges.min() < 0 or edges.max() >= nodes:
        row = ((edges < 0) | (edges >= nodes)).any(axis=1).argmax()
        raise InputError(
            f"edges[{row}] = {edges[row].tolist()} is out of range: there are {nodes} nodes, numbered from 0."
        )
    edges = edges.astype(np.int32, copy=False)
    graph_of = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    if (row := first_crossing(edges, graph_of)) is not None:
        source, target = graph_of[edges[row]]
        raise InputError(
            f"edges[{row}] = {edges[row].tolist()} joins graph {source} to graph {target}. "
            "Node numbers run on through all graphs."
        )
    return edges


def first_crossing(edges: np.ndarray, graph_of: np.ndarray) -> int | None:
    """The first row whose nodes lie in two graphs."""
    for start in range(0, len(edges), _BLOCK):
        source, target = graph_of[edges[start : start + _BLOCK]].T
        if (crossing := source != target).any():
            return start + int(crossing.argmax())
    return None


def checked_coded(values: Any, count: int, what: str) -> Coded:
    if not isinstance(values, Coded):
        _check_length(values, count, what)
        return Coded.from_values(np.asarray(values) if hasattr(values, "__array__") else values)
    return Coded.from_table(_checked_codes(values, count, what), values.names)


def checked_labels(labels: Any, count: int) -> np.ndarray:
    if isinstance(labels, Coded):
        return parse_labels(_checked_codes(labels, count, "labels"), labels.names)
    _check_length(labels, count, "labels")
    return as_labels(labels).copy()


def checked_ids(ids: Any, count: int, what: str = "ids") -> np.ndarray:
    _check_length(ids, count, what)
    if isinstance(ids, np.ndarray) and ids.ndim == 1:
        return ids.copy()
    # One dtype for unlike ids would change some of them.
    alike = set(map(type, ids)) in ({int}, {str})
    return np.array(ids) if alike else np.fromiter(ids, object, count)


def checked_texts(values: Any, count: int, what: str) -> np.ndarray:
    if isinstance(values, str) or getattr(values, "ndim", 1) > 1:
        raise InputError(f"{what} must be a list or a 1-D array, with one value for each graph.")
    _check_length(values, count, what)
    values = np.asarray(values) if hasattr(values, "__array__") else values
    return np.array(["" if is_missing(value) else str(value) for value in values], object)


def checked_attributes(values: Any, count: int) -> np.ndarray | None:
    """float32 [count, attributes] with NaN for all that is not finite, or None if there is no column."""
    _check_length(values, count, "node_attributes")
    try:
        with np.errstate(over="ignore"):
            array = np.array(values, np.float32)
    except (TypeError, ValueError, OverflowError):
        raise InputError("node_attributes must hold numbers, equally many for each node.") from None
    if array.ndim > 2:
        raise InputError(f"node_attributes must have the shape [nodes, attributes], not {list(array.shape)}.")
    array[np.isinf(array)] = np.nan
    array = array[:, None] if array.ndim == 1 else array
    return array if array.shape[1] else None


def checked_weights(values: Any, count: int, what: str = "edge_weights") -> np.ndarray:
    """float32 [count], with NaN for None."""
    _check_length(values, count, what)
    try:
        weights = np.asarray(values, np.float64).reshape(count)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{what} must hold one number for each edge.") from None
    if (wrong := np.abs(weights) > MAX_WEIGHT).any():
        raise InputError(f"{what} holds {weights[wrong][0]}, but a weight must be a finite number that fits float32.")
    return weights.astype(np.float32)


def checked_weight(value: Any) -> float:
    """A number or its text as a weight, and NaN for a missing one."""
    if is_missing(value) or (isinstance(value, str) and not value.strip()):
        return np.nan
    with suppress(TypeError, ValueError, OverflowError):
        if not abs(weight := float(value)) > MAX_WEIGHT:
            return weight
    raise InputError(f"the weight {str(value)[:60]!r} is not a finite number. Correct it, or leave it empty.")


def _checked_codes(coded: Coded, count: int, what: str) -> np.ndarray:
    codes = _integers(coded.codes, f"The codes of {what}")
    _check_length(codes, count, what)
    if codes.ndim != 1 or ((codes < 0) | (codes >= len(coded.names))).any():
        raise InputError(f"Each code of {what} must be the place of one of its {len(coded.names)} names.")
    return codes.astype(np.int32, copy=False)


def _check_length(values: Any, count: int, what: str) -> None:
    if not isinstance(values, Sized) or isinstance(values, dict | set) or not getattr(values, "ndim", 1):
        raise InputError(f"{what} must be a list or an array, not {type(values).__name__}.")
    if len(values) != count:
        raise InputError(f"{what} has {len(values)} entries, where {count} are needed.")


def _integers(values: Any, what: str) -> np.ndarray:
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"{what} must be an array of integers, but its rows differ in length.") from None
    if array.size and array.dtype.kind not in "iu":
        raise InputError(f"{what} must be an array of integers, not of {array.dtype}.")
    return array
