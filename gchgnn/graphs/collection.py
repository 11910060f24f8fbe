"""The container that every later stage reads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from gchgnn.graphs import checks
from gchgnn.graphs.adjacency import adjacency
from gchgnn.graphs.coded import Coded
from gchgnn.graphs.labels import as_labels, encode_classes
from gchgnn.graphs.notes import Notes
from gchgnn.graphs.ragged import gather, pointers
from gchgnn.graphs.reading import Reading

Values = Sequence[Any] | np.ndarray


@dataclass(frozen=True, eq=False, repr=False)
class GraphCollection:
    """Simple graphs in flat, symmetric CSR arrays. It is indexed like a 1-D array of graphs."""

    node_ptr: np.ndarray  # int64 [graphs + 1]
    edge_ptr: np.ndarray  # int64 [nodes + 1]
    neighbours: np.ndarray  # int32 [half-edges], numbered within their graph, ascending in each row
    node_labels: Coded  # [nodes]
    edge_labels: Coded  # [half-edges]
    labels: np.ndarray  # [graphs], in a native dtype if complete, and otherwise objects with None
    ids: np.ndarray  # [graphs]
    name: str = ""
    notes: Notes = field(default_factory=Notes)
    node_ids: np.ndarray | None = None  # [nodes], as the user wrote them; None for each graph's 0, 1, 2, ...
    node_attributes: np.ndarray | None = None  # float32 [nodes, attributes], NaN where one is missing
    molecules: np.ndarray | None = None  # [graphs] of RDKit's binary form, with the atoms in the nodes' order
    errors: np.ndarray | None = None  # [graphs] of texts: why a record became a graph of no nodes, or ""
    columns: dict[str, np.ndarray] = field(default_factory=dict)  # [graphs] of texts each: a table's other columns
    reading: Reading = field(default_factory=Reading)  # with the columns that were found filled in
    edge_weights: np.ndarray | None = None  # float32 [half-edges], NaN where one is missing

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
        node_ids: Values | None = None,
        node_attributes: Values | None = None,
        edge_weights: Values | None = None,
        directed: bool = False,
    ) -> Self:
        """Graphs of `sizes` [N] nodes, with `edges` [E, 2] between nodes numbered from 0 through all graphs.

        Self-loops are dropped. An edge listed twice or in one direction is one edge, labelled by the
        set of its rows' labels and weighted by their sum. Equal weights in the two directions count once.
        If `directed`, a half-edge's label says which way the rows run, and its weight sums those that run
        its own way. `ids` default to the positions, from 0.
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
        node_ids = None if node_ids is None else checks.checked_ids(node_ids, nodes, "node_ids")
        node_attributes = None if node_attributes is None else checks.checked_attributes(node_attributes, nodes)
        weights = None if edge_weights is None else checks.checked_weights(edge_weights, len(edges))
        halves = adjacency(node_ptr, edges, edge_labels, weights, directed)
        return cls(
            node_ptr,
            halves.edge_ptr,
            halves.neighbours,
            node_labels or Coded.blank(nodes),
            halves.labels,
            labels,
            ids,
            name,
            halves.notes,
            node_ids,
            node_attributes,
            reading=Reading(directed=bool(directed), edge_weight_column=None if weights is None else "weight"),
            edge_weights=halves.weights,
        )

    @property
    def shape(self) -> tuple[int]:
        return (len(self),)

    @property
    def parsed(self) -> np.ndarray:
        """A mask of the records that became graphs."""
        return np.ones(len(self), bool) if self.errors is None else self.errors == ""

    def ids_of_nodes(self, position: int) -> np.ndarray:
        """The user's ids of one graph's nodes, or 0, 1, 2, ... where there are none."""
        start, end = self.node_ptr[_positions(position, len(self))[0] :][:2]
        return np.arange(end - start) if self.node_ids is None else self.node_ids[start:end]

    def error_texts(self) -> np.ndarray:
        """A new array of each record's error, which is empty where it has none."""
        return np.full(len(self), "", object) if self.errors is None else self.errors.astype(object)

    def with_columns(self, /, **values: Values) -> Self:
        """A copy with more `columns`. Each has a value for every graph, which is kept as text: None and NaN as ""."""
        added = {
            name: checks.checked_texts(column, len(self), f"The column {name!r}") for name, column in values.items()
        }
        return replace(self, columns=self.columns | added)

    def summary(self) -> dict[str, int]:
        """The numbers of graphs, nodes, undirected edges, labelled graphs, classes and skipped records."""
        classes, codes = encode_classes(self.labels[self.parsed])
        return {
            "graphs": len(codes),
            "nodes": int(self.node_ptr[-1]),
            "edges": len(self.neighbours) // 2,
            "labelled": int((codes >= 0).sum()),
            "classes": len(classes),
            "skipped": len(self) - len(codes),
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
            replace(
                self.notes, repeated_edges=0, self_loops=0, one_way_edges=0, mixed_label_edges=0
            ),  # the counts are true of the whole input only
            _picked(self.node_ids, nodes),
            _picked(self.node_attributes, nodes),
            _picked(self.molecules, chosen),
            _picked(self.errors, chosen),
            {name: column[chosen] for name, column in self.columns.items()},
            self.reading,
            _picked(self.edge_weights, halves),
        )

    def __repr__(self) -> str:
        name = f"{self.name!r}, " if self.name else ""
        counts = f"{len(self)} graphs, {self.node_ptr[-1]} nodes, {len(self.neighbours) // 2} edges"
        return f"GraphCollection({name}{counts})"


def _picked(array: np.ndarray | None, index: np.ndarray) -> np.ndarray | None:
    return None if array is None else array[index]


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
