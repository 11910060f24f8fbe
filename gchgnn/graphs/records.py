"""From graphs with named attributes to a collection. All such sources meet here, so that they agree."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from numbers import Real
from typing import Any, Literal

import numpy as np

from gchgnn.errors import InputError
from gchgnn.graphs.checks import checked_weight
from gchgnn.graphs.coded import canonical_text, is_missing
from gchgnn.graphs.collection import GraphCollection
from gchgnn.graphs.options import find_name, with_edge_attributes
from gchgnn.graphs.ragged import pointers
from gchgnn.graphs.reading import Reading

GRAPH_LABELS = ("label", "class", "y", "target")
_NODE_LABELS = ("label", "node_label", "type", "node_type", "element", "symbol", "atom", "kind", "category")
_EDGE_LABELS = ("label", "edge_label", "type", "edge_type", "bond_type", "bond", "relation", "kind")

Columns = dict[str, list[Any]]  # by attribute name, with None where an item has none


@dataclass(frozen=True)
class Record:
    """One graph as its source holds it."""

    nodes: Sequence[Any] = ()  # their ids
    edges: Sequence[tuple[int, int]] = ()  # between places in `nodes`
    node_data: Columns = field(default_factory=dict)
    edge_data: Columns = field(default_factory=dict)
    graph_data: dict[str, Any] = field(default_factory=dict)
    id: Any = None
    directed: bool | None = None  # None if the source does not say, and `edges` have their ends as written
    error: str = ""
    # What the format says of the node attribute "label". In GML it is a node's name as often as its kind.
    label_is: Literal["label", "name or label", "unknown"] = "unknown"


def to_columns(rows: Sequence[Mapping[Any, Any]]) -> Columns:
    return {str(name): [_plain(row.get(name)) for row in rows] for name in dict.fromkeys(chain.from_iterable(rows))}


def from_records(records: Sequence[Record], reading: Reading, hints: Reading) -> GraphCollection:
    """Which attribute plays which part is decided once, for all the records."""
    records = _named(records, reading.node_label_column or hints.node_label_column)
    records = list(map(_both_ways, records)) if reading.directed else records
    sizes = [len(record.nodes) for record in records]
    counts = [len(record.edges) for record in records]
    node_ids = [node for record in records for node in record.nodes]
    edges = np.array([edge for record in records for edge in record.edges], np.int64).reshape(-1, 2)
    nodes = _joined([record.node_data for record in records], sizes)
    links = _joined([record.edge_data for record in records], counts)
    wholes = _joined([to_columns([record.graph_data]) for record in records], [1] * len(records))

    declared = any(record.label_is == "label" for record in records)
    telling = [name for name in nodes if (declared and name == "label") or not _repeats(nodes[name], node_ids)]
    node_label = (
        _asked(nodes, reading.node_label_column, "node")
        or find_name(nodes, [hints.node_label_column])
        or find_name(telling, _NODE_LABELS)
    )
    continuous = _attribute_names(nodes, [name for name in telling if name != node_label], reading, hints)
    if len(edges):
        reading = with_edge_attributes(reading, list(links), list(links))
    weight = reading.edge_weight_column
    edge_label = reading.edge_label_column or find_name([name for name in links if name != weight], _EDGE_LABELS)
    spare = links.get(find_name([name for name in links if name not in (weight, edge_label)], ["weight"]) or "", [])
    directed = any(record.directed for record in records) and not reading.directed

    wholes = {name: [_single(value) for value in values] for name, values in wholes.items()}
    obvious = [name for name in wholes if name.lower() in GRAPH_LABELS]
    label = _asked(wholes, reading.label_column, "graph") or find_name(wholes, [hints.label_column])
    label = label or (obvious[0] if len(obvious) == 1 else None)
    id_name = _asked(wholes, reading.id_column, "graph") or find_name(wholes, [hints.id_column])
    ids = wholes[id_name] if id_name else [None] * len(records)
    others = {name: values for name, values in wholes.items() if name != label and _filled(values)}

    graphs = GraphCollection.from_edges(
        sizes,
        edges + np.repeat(pointers(np.array(sizes, np.int64))[:-1], counts)[:, None],
        node_labels=nodes[node_label] if node_label else None,
        edge_labels=links.get(edge_label) if edge_label else None,
        labels=wholes[label] if label else None,
        ids=[record.id if own is None else own for own, record in zip(ids, records, strict=True)],
        node_ids=node_ids,
        node_attributes=_attributes(nodes, continuous, len(node_ids)),
        edge_weights=[value for record in records for value in edge_weights(record, weight)] if weight else None,
        directed=reading.directed,
    )
    unused = {"direction": directed, "weights": len(set(map(canonical_text, spare)) - {""}) > 1}
    errors = [record.error for record in records]
    return replace(
        graphs,
        notes=replace(
            graphs.notes,
            one_way_edges=graphs.notes.one_way_edges if directed else 0,  # these sources list an edge once
            label_candidates=() if label else tuple(obvious or (name for name in others if name != id_name)),
            unused=tuple(what for what, held in unused.items() if held),
        ),
        errors=np.array(errors, object) if any(errors) else None,
        columns={name: np.array(as_texts(values), object) for name, values in others.items()},
        reading=replace(
            reading,
            id_column=id_name,
            label_column=label,
            node_label_column=node_label,
            attribute_columns=continuous or None,
        ),
    )


def edge_weights(record: Record, name: str) -> list[float]:
    """An edge attribute as numbers, with NaN where it is missing."""
    values = record.edge_data.get(find_name(record.edge_data, [name]) or "", [None] * len(record.edges))
    weights = []
    for (source, target), value in zip(record.edges, values, strict=True):
        try:
            weights.append(checked_weight(value))
        except InputError as error:
            graph = "" if record.id is None else f" of graph {record.id}"
            raise InputError(f"edge ({record.nodes[source]}, {record.nodes[target]}){graph}: {error}") from None
    return weights


def as_texts(values: Iterable[Any]) -> list[str]:
    return ["" if is_missing(value) else str(value) for value in values]


def _both_ways(record: Record) -> Record:
    """An undirected graph as a directed one."""
    if record.directed is not False:
        return record
    back = [row for row, (source, target) in enumerate(record.edges) if source != target]
    return replace(
        record,
        edges=[*record.edges, *(record.edges[row][::-1] for row in back)],
        edge_data={name: values + [values[row] for row in back] for name, values in record.edge_data.items()},
    )


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else value  # arrays, tensors and numpy's scalars


def _single(value: Any) -> Any:
    """A number or a text, also from a list of one, and None for all else."""
    while isinstance(value, list | tuple) and len(value) == 1:
        value = value[0]
    return value if isinstance(value, str | Real) else None


def _filled(values: list[Any]) -> bool:
    return any(value is not None and value != "" for value in values)


def _named(records: Sequence[Record], label: str | None) -> Sequence[Record]:
    """Labels that may be names become the nodes' ids, if they tell the nodes of every graph apart."""
    doubtful = [record for record in records if record.label_is == "name or label" and record.nodes]
    names = (set(map(canonical_text, record.node_data.get("label", ()))) - {""} for record in doubtful)
    distinct = all(len(found) == len(record.nodes) for found, record in zip(names, doubtful, strict=True))
    if not distinct or find_name(["label"], [label]):
        return records
    return [
        replace(record, nodes=record.node_data["label"])
        if record.label_is == "name or label" and record.nodes
        else record
        for record in records
    ]


def _joined(parts: list[Columns], counts: list[int]) -> Columns:
    """Whole columns. Names that differ only in letter case from one graph to the next are one column."""
    columns: Columns = {}
    spelling: dict[str, str] = {}
    start, total = 0, sum(counts)
    for part, count in zip(parts, counts, strict=True):
        for name, values in part.items():
            first = spelling.setdefault(name.lower(), name)
            name = name if first in part else first
            if name not in columns:
                columns[name] = [None] * total
            columns[name][start : start + count] = values
        start += count
    return columns


def _asked(columns: Columns, name: str | None, owner: str) -> str | None:
    found = find_name(columns, [name])
    if name and not found:
        known = f"Its attributes are {', '.join(map(repr, columns))}" if columns else "There are no attributes"
        raise InputError(f"no {owner} has the attribute {name!r}. {known}.")
    return found


def _repeats(values: list[Any], ids: list[Any]) -> bool:
    pairs = zip(values, ids, strict=True)
    return all(value is None or canonical_text(value) == canonical_text(id_) for value, id_ in pairs)


def _attribute_names(nodes: Columns, free: list[str], reading: Reading, hints: Reading) -> tuple[str, ...]:
    if not reading.attributes:
        return ()
    if reading.attribute_columns is not None:
        return tuple(_asked(nodes, name, "node") or name for name in reading.attribute_columns)
    if hints.attribute_columns and find_name(nodes, hints.attribute_columns):
        return tuple(find_name(nodes, [name]) or name for name in hints.attribute_columns)
    return tuple(sorted(name for name in free if name.lower() not in ("id", "name") and _is_continuous(nodes[name])))


def _is_continuous(values: list[Any]) -> bool:
    kinds = {type(number) for value in values if value is not None for number in _vector(value)}
    floats = {kind for kind in kinds if issubclass(kind, float | np.floating)}
    return bool(floats) and kinds - floats <= {int, type(None)}


def _vector(value: Any) -> Sequence[Any]:
    return value if isinstance(value, list | tuple) else (value,)


def _attributes(nodes: Columns, names: tuple[str, ...], count: int) -> np.ndarray:
    blocks = [np.empty((count, 0))]
    for name in names:
        rows = [() if value in (None, "") else _vector(value) for value in nodes.get(name, [None] * count)]
        widths = sorted(set(map(len, rows)) - {0}) or [1]
        if len(widths) > 1:
            raise InputError(f"the node attribute {name!r} has {widths[0]} values at one node, {widths[1]} at another.")
        try:
            blocks.append(np.array([row or [None] * widths[0] for row in rows], float).reshape(count, widths[0]))
        except (TypeError, ValueError, OverflowError) as error:
            raise InputError(f"the node attribute {name!r} must hold numbers: {error}.") from None
    return np.hstack(blocks)
