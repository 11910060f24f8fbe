"""Several collections as one."""

from collections.abc import Iterable
from dataclasses import fields
from typing import Any

import numpy as np

from gchgnn.errors import InputError
from gchgnn.graphs.checks import check_size
from gchgnn.graphs.coded import Coded
from gchgnn.graphs.collection import GraphCollection
from gchgnn.graphs.labels import as_labels
from gchgnn.graphs.notes import Notes
from gchgnn.graphs.ragged import places, pointers
from gchgnn.graphs.reading import Reading


def concatenate(collections: Iterable[GraphCollection]) -> GraphCollection:
    """All the graphs in order, with all that they carry."""
    parts = list(collections)
    for position, part in enumerate(parts):
        if not isinstance(part, GraphCollection):
            raise InputError(
                f"Expected a list of GraphCollections, but item {position} is of type {type(part).__name__}. "
                "Make them with read_graphs or as_collection."
            )
    if not parts:
        return GraphCollection.from_edges([], [])
    counts = list(map(len, parts))
    check_size(sum(counts), sum(int(part.node_ptr[-1]) for part in parts))
    names = dict.fromkeys(name for part in parts for name in part.columns)
    return GraphCollection(
        pointers(np.concatenate([np.diff(part.node_ptr) for part in parts])),
        pointers(np.concatenate([np.diff(part.edge_ptr) for part in parts])),
        np.concatenate([part.neighbours for part in parts]),
        Coded.join([part.node_labels for part in parts]),
        Coded.join([part.edge_labels for part in parts]),
        as_labels(_join_values([part.labels for part in parts])),
        _join_values([part.ids for part in parts]),
        " + ".join(dict.fromkeys(part.name for part in parts if part.name)),
        Notes.join([part.notes for part in parts]),
        _join_values(list(map(_node_ids, parts))) if any(part.node_ids is not None for part in parts) else None,
        _join_attributes(parts),
        _join_optional([part.molecules for part in parts], counts, b""),
        _join_optional([part.errors for part in parts], counts, ""),
        {name: _join_filled([part.columns.get(name) for part in parts], counts, "") for name in names},
        _common_reading({part.reading for part in parts}),
        _join_weights(parts),
    )


def _join_values(parts: list[np.ndarray]) -> np.ndarray:
    parts = [part for part in parts if len(part)] or parts
    alike = len({part.dtype.kind for part in parts}) == 1
    return np.concatenate(parts, dtype=None if alike else object)


def _join_filled(parts: list[np.ndarray | None], counts: list[int], blank: Any) -> np.ndarray:
    pairs = zip(parts, counts, strict=True)
    return _join_values([np.full(count, blank, object) if part is None else part for part, count in pairs])


def _join_optional(parts: list[np.ndarray | None], counts: list[int], blank: Any) -> np.ndarray | None:
    return None if all(part is None for part in parts) else _join_filled(parts, counts, blank)


def _node_ids(part: GraphCollection) -> np.ndarray:
    return places(part.node_ptr) if part.node_ids is None else part.node_ids


def _join_attributes(parts: list[GraphCollection]) -> np.ndarray | None:
    blocks = [part.node_attributes for part in parts if part.node_ptr[-1]] or [parts[0].node_attributes]
    widths = sorted({0 if block is None else block.shape[1] for block in blocks})
    if len(widths) > 1:
        raise InputError(
            f"Graphs with {widths[0]} and with {widths[1]} continuous node attributes cannot be joined. "
            "Give them the same attributes, or read them with attributes=False."
        )
    return np.concatenate([block for block in blocks if block is not None]) if widths[0] else None


def _join_weights(parts: list[GraphCollection]) -> np.ndarray | None:
    if all(part.edge_weights is None for part in parts):
        return None
    blocks = [np.full(len(p.neighbours), np.nan) if p.edge_weights is None else p.edge_weights for p in parts]
    return np.concatenate(blocks, dtype=np.float32)


def _common_reading(readings: set[Reading]) -> Reading:
    """The choices on which all agree."""
    choices = {field.name: {getattr(reading, field.name) for reading in readings} for field in fields(Reading)}
    return Reading(**{name: values.pop() for name, values in choices.items() if len(values) == 1})
