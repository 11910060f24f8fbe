"""The container that every later stage reads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from gchgnn.graphs import checks
from gchgnn.graphs.adjacency import half_edges, simplify
from gchgnn.graphs.coded import Coded
from gchgnn.graphs.labels import as_labels, encode_classes
from gchgnn.graphs.notes import Notes
from gchgnn.graphs.ragged import gather, pointers

Values = Sequence[Any] | np.ndarray


@dataclass(frozen=True, eq=False, repr=False)
class GraphCollection:
    """Simple undirected graphs in flat CSR arrays. It is indexed like a 1-D array of graphs."""

    node_ptr: np.ndarray  # int64 [graphs + 1]
    edge_ptr: np.ndarray  # int64 [nodes + 1]
    neighbours: np.ndarray  # int32 [half-edges], numbered within their graph, ascending in each row
    node_labels: Coded  # [nodes]
    edge_labels: Coded  # [half-edges]
    labels: np.ndarray  # [graphs], in a native dtype if complete, and otherwise objects with None
    ids: np.ndarray  # [graphs]
    name: str = ""
    notes: Notes = field(default_factory=Notes)

    @classmethod
    def from_edges(
        cls,
        sizes: Values,
        edges: Values,
        *,
        node_labels: Values | Coded | None = None,
        edge_labels: Values | Coded | None = None,
        labels: Values | Coded | None = None,
        ids: Values | None = None,
        name: str = "",
    ) -> Self:
        """Graphs of `sizes` [N] nodes, with `edges` [E, 2] between nodes numbered from 0 through all graphs.

        Self-loops are dropped. An edge listed twice or in one direction is one edge, labelled by the
        set of its rows' labels. `ids` default to the positions, from 0.
        """
        sizes = checks.checked_sizes(sizes)
        edges = checks.checked_edges(edges, sizes)
        node_ptr = pointers(sizes)
        count, nodes = len(sizes), int(node_ptr[-1])
        if node_labels is not None:
            node_labels = checks.checked_coded(node_labels, nodes, "node_labels")
        if edge_labels is not None:
            edge_labels = checks.checked_coded(edge_labels, len(edges), "edge_labels")
        labels = np.full(count, None) if labels is None else checks.checked_labels(labels, count)
        ids = np.arange(count) if ids is None else checks.checked_ids(ids, count)
        pairs, edge_labels, notes = simplify(edges, edge_labels)
        edge_ptr, neighbours, edge_labels = half_edges(pairs, edge_labels, node_ptr)
        node_labels = node_labels or Coded.blank(nodes)
        return cls(node_ptr, edge_ptr, neighbours, node_labels, edge_labels, labels, ids, name, notes)

    @property
    def shape(self) -> tuple[int]:
        return (len(self),)

    def summary(self) -> dict[str, int]:
        """The numbers of graphs, nodes, undirected edges, labelled graphs, classes and skipped records."""
        classes, codes = encode_classes(self.labels)
        return {
            "graphs": len(self),
            "nodes": int(self.node_ptr[-1]),
            "edges": len(self.neighbours) // 2,
            "labelled": int((codes >= 0).sum()),
            "classes": len(classes),
            "skipped": 0,
        }

    def __len__(self) -> int:
        return len(self.node_ptr) - 1

    def __iter__(self) -> Iterator["GraphCollection"]:
        return (self[position] for position in range(len(self)))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        # Otherwise numpy would look for scalars inside graphs[0][0][0]..., which never ends.
        return np.fromiter(self, object, len(self))

    def __getitem__(self, index: Any) -> "GraphCollection":
        chosen = _positions(index, len(self))
        node_ptr, nodes = gather(self.node_ptr, chosen)
        edge_ptr, halves = gather(self.edge_ptr, nodes)
        return GraphCollection(
            node_ptr,
            edge_ptr,
            self.neighbours[halves],
            self.node_labels.take(nodes),
            self.edge_labels.take(halves),
            as_labels(self.labels[chosen]),
            self.ids[chosen],
            self.name,
            Notes(ignored=self.notes.ignored),  # the counts are true of the whole input only
        )

    def __repr__(self) -> str:
        name = f"{self.name!r}, " if self.name else ""
        counts = f"{len(self)} graphs, {self.node_ptr[-1]} nodes, {len(self.neighbours) // 2} edges"
        return f"GraphCollection({name}{counts})"


def _positions(index: Any, count: int) -> np.ndarray:
    """What `np.arange(count)[index]` holds, without its cost in proportion to `count`."""
    if isinstance(index, tuple) and len(index) == 2 and index[1] is Ellipsis:
        index = index[0]
    if isinstance(index, slice):
        return np.arange(*index.indices(count))
    array = np.atleast_1d(index)
    if isinstance(index, tuple) or array.ndim != 1 or (array.size and array.dtype.kind not in "biu"):
        raise IndexError("Graphs are chosen by an integer, a slice, a mask or a 1-D array of integers.")
    if array.dtype == bool:
        if len(array) != count:
            raise IndexError(f"A mask of {len(array)} entries cannot choose among {count} graphs.")
        return np.flatnonzero(array)
    if (outside := (array < -count) | (array >= count)).any():
        raise IndexError(f"Index {array[outside][0]} is out of range for {count} graphs.")
    array = array.astype(np.int64)
    return np.where(array < 0, array + count, array)
