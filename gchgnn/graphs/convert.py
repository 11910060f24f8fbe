"""One collection from whatever a caller passes as graphs."""

from collections.abc import Iterable
from os import PathLike

import numpy as np

from gchgnn.errors import InputError
from gchgnn.graphs.checks import check_size
from gchgnn.graphs.coded import Coded
from gchgnn.graphs.collection import GraphCollection
from gchgnn.graphs.labels import as_labels
from gchgnn.graphs.notes import Notes
from gchgnn.graphs.ragged import pointers


def as_collection(graphs: object) -> GraphCollection:
    """A collection as it is, or the concatenation of a list or array of them."""
    if isinstance(graphs, GraphCollection):
        return graphs
    if isinstance(graphs, list | tuple):
        return concatenate(graphs)
    if isinstance(graphs, np.ndarray) and graphs.dtype == object:
        return concatenate(graphs.flat)  # numpy makes a column of a list of one-graph collections
    hint = " Pass a file or folder to read_graphs first." if isinstance(graphs, str | PathLike) else ""
    raise InputError(f"Expected a GraphCollection or a list of them, not {type(graphs).__name__}.{hint}")


def concatenate(collections: Iterable[GraphCollection]) -> GraphCollection:
    """All the graphs in order, with their labels and ids."""
    parts = list(collections)
    for position, part in enumerate(parts):
        if not isinstance(part, GraphCollection):
            raise InputError(
                f"Expected a list of GraphCollections, but item {position} is of type {type(part).__name__}. "
                "Make them with read_graphs or GraphCollection.from_edges."
            )
    if not parts:
        return GraphCollection.from_edges([], [])
    check_size(sum(map(len, parts)), sum(int(part.node_ptr[-1]) for part in parts))
    notes = [part.notes for part in parts]
    return GraphCollection(
        pointers(np.concatenate([np.diff(part.node_ptr) for part in parts])),
        pointers(np.concatenate([np.diff(part.edge_ptr) for part in parts])),
        np.concatenate([part.neighbours for part in parts]),
        _join_coded([part.node_labels for part in parts]),
        _join_coded([part.edge_labels for part in parts]),
        as_labels(_join_values([part.labels for part in parts])),
        _join_values([part.ids for part in parts]),
        " + ".join(dict.fromkeys(part.name for part in parts if part.name)),
        Notes(
            sum(note.repeated_edges for note in notes),
            sum(note.self_loops for note in notes),
            sum(note.one_way_edges for note in notes),
            sum(note.mixed_label_edges for note in notes),
            tuple(dict.fromkeys(file for note in notes for file in note.ignored)),
        ),
    )


def _join_coded(parts: list[Coded]) -> Coded:
    # Pieces of one collection share one table of names, which may be long: take it once.
    names: list[str] = []
    offsets: dict[int, int] = {}
    for part in parts:
        if id(part.names) not in offsets:
            offsets[id(part.names)] = len(names)
            names += part.names
    return Coded.from_table(np.concatenate([part.codes + offsets[id(part.names)] for part in parts]), names)


def _join_values(parts: list[np.ndarray]) -> np.ndarray:
    parts = [part for part in parts if len(part)] or parts
    alike = len({part.dtype.kind for part in parts}) == 1
    return np.concatenate(parts, dtype=None if alike else object)
