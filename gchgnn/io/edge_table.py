"""Graphs from a table of edges, with optional tables of nodes and of labels."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gchgnn.graphs import Coded, GraphCollection, Reading
from gchgnn.io import columns, node_table
from gchgnn.io.cells import FRACTION, as_graph_labels, as_objects, encode, fits, label_texts, plain_integers, text_array
from gchgnn.io.label_column import guess_label
from gchgnn.io.sheet import Sheet, numbered

_NOT_THE_LABEL = f"{columns.WEIGHT}|{columns.EDGE_DETAIL}"
_NOT_THE_GRAPH = f"{_NOT_THE_LABEL}|type"


@dataclass(frozen=True)
class _Table:
    """A sheet whose rows each belong to a graph."""

    sheet: Sheet
    graph_column: str | None
    graph_of: np.ndarray  # [rows]
    graph_ids: pa.Array  # [graphs], of all tables together

    def others(self, *taken: str | None) -> list[str]:
        return [name for name in self.sheet.names if name not in (self.graph_column, *taken)]

    def by_graph(self, name: str, *, required: bool = False) -> pa.Array | None:
        """Each graph's value in a column, if its filled cells agree. Otherwise None, or an error if `required`."""
        cells = self.sheet.columns[name]
        codes, texts = encode(label_texts(cells))
        rows = np.flatnonzero(fits(texts, "(?s).+")[codes])
        first = np.full(len(self.graph_ids), len(cells))  # past the end for a graph without a value
        np.minimum.at(first, self.graph_of[rows], rows)
        differing = rows[codes[rows] != codes[first[self.graph_of[rows]]]]
        if not len(differing):
            return pa.concat_arrays([cells, text_array([""])]).take(first)
        if not required:
            return None
        row, earlier = differing[0], first[self.graph_of[differing[0]]]
        raise self.sheet.error(
            f"graph {self.graph_ids[self.graph_of[row]].as_py()!r} has {cells[row].as_py()!r} in column {name!r}, but "
            f"{cells[earlier].as_py()!r} on line {self.sheet.lines[earlier]}. A graph has one value there. "
            "If the column describes something else, rename it or name another with --label-column.",
            row,
        )


def read_edge_table(
    sheet: Sheet, reading: Reading, hints: Reading, nodes: Sheet | None = None, labels: Sheet | None = None
) -> GraphCollection:
    """The graphs in order of first appearance: among the edges, then the nodes, then the labels."""
    reading = _with_edge_columns(sheet, reading, hints)
    ends = reading.source_column or "", reading.target_column or ""
    edge_rows, node_rows, label_rows = _tables(sheet, nodes, labels, reading.graph_column)
    if node_rows:
        node = node_table.node_column(node_rows.sheet, node_rows.others(), reading, hints)
        reading = replace(reading, node_column=node)
    elif named := reading.node_column or reading.node_label_column or next(iter(reading.attribute_columns or ()), ""):
        raise sheet.error(f"the column {named!r} belongs in a table of nodes. Give one with --nodes.")
    sizes, edges, listed, node_ids = _number_nodes(edge_rows, ends, node_rows, reading.node_column or "")
    kind, weight = reading.edge_label_column, reading.edge_weight_column
    others = edge_rows.others(*ends, kind, weight)
    described = [(edge_rows, others), *([(label_rows, label_rows.others())] if label_rows else [])]
    table, reading, candidates = _graph_columns(described, reading, hints)

    coded = attributes = None
    if node_rows:
        reading = _with_node_columns(node_rows, reading, hints)
        if reading.node_label_column:
            coded = node_table.node_labels(node_rows.sheet, reading.node_label_column, listed, len(node_ids))
        if reading.attribute_columns:
            attributes = node_table.node_attributes(node_rows.sheet, reading.attribute_columns, listed, len(node_ids))
    ids = table.get(reading.id_column or "", edge_rows.graph_ids)
    graphs = GraphCollection.from_edges(
        sizes,
        edges,
        node_labels=coded,
        edge_labels=_edge_labels(sheet.columns[kind]) if kind else None,
        ids=ids.to_pylist(),
        name=sheet.file.stem,
        edge_weights=node_table.numbers(sheet, weight) if weight else None,
        directed=reading.directed,
    )
    if reading.graph_column:
        table = {reading.graph_column: edge_rows.graph_ids} | table
    unused = _unused(sheet, [name for name in others if name not in (reading.label_column, reading.id_column)])
    return replace(
        graphs,
        labels=as_graph_labels(table[reading.label_column]) if reading.label_column else graphs.labels,
        node_ids=node_ids,
        node_attributes=attributes,
        columns={name: as_objects(cells) for name, cells in table.items() if name != reading.label_column},
        notes=replace(graphs.notes, label_candidates=candidates, unused=unused),
        reading=reading,
    )


def _edge_labels(cells: pa.Array) -> Coded:
    codes, texts = encode(cells)
    return Coded(codes, tuple(texts.to_pylist()))


def _unused(sheet: Sheet, spare: list[str]) -> tuple[str, ...]:
    """What the `spare` columns seem to say of the edges."""
    types = [name for name in columns.matching(spare, columns.EDGE_TYPE) if len(sheet.columns[name].unique()) > 1]
    unused = {"weights": columns.matching(spare, columns.WEIGHT), "edge types": types}
    return tuple(what for what, names in unused.items() if names)


def _with_edge_columns(sheet: Sheet, reading: Reading, hints: Reading) -> Reading:
    """`reading`, with the columns of the graph, the two ends, the edge label and the weight found."""
    graph = sheet.given(reading.graph_column, hints.graph_column, "--graph-column")
    source = sheet.given(reading.source_column, hints.source_column, "--source-column")
    target = sheet.given(reading.target_column, hints.target_column, "--target-column")
    label = columns.find_column(sheet.names, reading.label_column or "")
    kind = sheet.given(reading.edge_label_column, None, "--edge-label-column")
    weight = sheet.given(reading.edge_weight_column, None, "--edge-weight-column")

    def free() -> list[str]:
        return [name for name in sheet.names if name not in (graph, source, target, label, kind, weight)]

    graph = graph or sheet.only(columns.matching(free(), columns.GRAPH, columns.GRAPH_LIKE), "graph", "--graph-column")
    if not source and not target and len(free()) == 2 and not sheet.header and numbered(0) in sheet.names:
        source, target = free()
    sources = columns.matching(free(), columns.SOURCE, columns.SOURCE_LIKE)
    if not (source := source or sheet.only(sources, "source", "--source-column")):
        raise sheet.lacks("source", "--source-column (or a column of molecules with --smiles-column)")
    targets = columns.matching(free(), *columns.target_patterns(source))
    if not (target := target or sheet.only(targets, "target", "--target-column")):
        raise sheet.lacks("target", "--target-column")
    if len({graph, source, target}) < 3:
        raise sheet.error("the graph, the source and the target each need a column of their own.")
    if not graph and (unexplained := [name for name in free() if _might_be_graph(name, sheet.columns[name])]):
        raise sheet.error(
            f"no column is clearly the graph column, but it might be among {columns.listed(unexplained)}. "
            "Name it with --graph-column or, if the table is one graph, keep only the columns of its edges."
        )
    reading = replace(reading, edge_label_column=kind, edge_weight_column=weight)
    return replace(reading, graph_column=graph, source_column=source, target_column=target)


def _might_be_graph(name: str, cells: pa.Array) -> bool:
    if columns.matching([name], _NOT_THE_GRAPH):
        return False
    distinct = cells.unique()
    return 1 < len(distinct) < len(cells) and not fits(distinct, FRACTION).all()


def filled_keys(sheet: Sheet, name: str) -> pa.Array:
    cells = sheet.columns[name]
    if (empty := as_objects(pc.equal(cells, ""))).any():
        raise sheet.error(f"the cell in column {name!r} is empty. Complete the row or remove it.", empty.argmax())
    return plain_integers(cells)


def _tables(
    edges: Sheet, nodes: Sheet | None, labels: Sheet | None, graph: str | None
) -> tuple[_Table, _Table | None, _Table | None]:
    """The three tables, with their graphs numbered together."""
    parts = [(edges, graph)]
    if nodes is not None:
        parts.append((nodes, _graph_column(nodes, graph)))
    if labels is not None:
        parts.append((labels, _graph_column(labels, graph, columns.ID, "name", numbered(0))))
    keys = [filled_keys(sheet, name) if name else text_array([edges.file.stem] * len(sheet)) for sheet, name in parts]
    codes, ids = encode(pa.concat_arrays(keys))
    if not len(ids):
        raise edges.error("there are no rows below the header.")
    pieces = np.split(codes, np.cumsum([len(cells) for cells in keys[:-1]], dtype=np.int64))
    tables = [_Table(sheet, name, piece, ids) for (sheet, name), piece in zip(parts, pieces, strict=True)]
    if labels is not None:
        _check_label_ids(tables[-1], max(int(piece.max(initial=-1)) for piece in pieces[:-1]) + 1)
    return tables[0], None if nodes is None else tables[1], None if labels is None else tables[-1]


def _graph_column(sheet: Sheet, in_edges: str | None, *fallbacks: str) -> str | None:
    """The graph column of a table of nodes or labels."""
    if not in_edges:
        if any(len(sheet.columns[name].unique()) > 1 for name in columns.matching(sheet.names, columns.GRAPH)):
            raise sheet.error(
                "it lists several graphs, but the edges have no graph column. Name it with --graph-column."
            )
        return None
    same = [name for name in sheet.names if columns.words(name) == columns.words(in_edges)]
    found = same or columns.matching(sheet.names, columns.GRAPH, columns.GRAPH_LIKE, *fallbacks)
    if len(found) != 1:
        raise sheet.error(
            f"none of the columns {columns.listed(found or sheet.names)} is clearly the graph column. "
            f"Call it {in_edges!r}, as in the table of edges."
        )
    return found[0]


def _check_label_ids(labels: _Table, known: int) -> None:
    """The first `known` graphs have edges or nodes. Labels of others, while these lack theirs, suggest a mismatch."""
    ids = labels.graph_ids
    unlabelled = np.setdiff1d(np.arange(known), labels.graph_of)
    if len(ids) > known and len(unlabelled):
        labels.sheet.warn(
            f"the graph ids seem not to match those of the edges: {len(ids) - known} here, such as "
            f"{ids[known].as_py()!r}, have no edges, and {len(unlabelled)} there, such as "
            f"{ids[unlabelled[0]].as_py()!r}, are not listed here."
        )


def _number_nodes(
    edges: _Table, ends: tuple[str, str], nodes: _Table | None, node_column: str
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Graph sizes, edges [rows, 2], the node of each row of `nodes`, and node ids, in order of first mention."""
    parts = [(nodes, node_column)] if nodes else []
    parts += [(edges, end) for end in ends]
    codes, names = encode(pa.concat_arrays([filled_keys(table.sheet, name) for table, name in parts]))
    keys = np.concatenate([table.graph_of for table, _ in parts]).astype(np.int64) << 32 | codes
    listed = len(nodes.sheet) if nodes else 0
    keys[listed:] = keys[listed:].reshape(2, -1).T.ravel()  # as one reads them: source, target, source, ...
    found, distinct = encode(pa.array(keys))
    keys = distinct.to_numpy()
    order = np.argsort(keys >> 32, kind="stable")
    node_ids = np.array(names.to_pylist(), object)[keys & 0xFFFFFFFF]
    if nodes:
        if (again := found[:listed] != np.arange(listed)).any():
            row = again.argmax()
            raise nodes.sheet.error(
                f"node {node_ids[found[row]]!r} is already on line {nodes.sheet.lines[found[row]]}, in the same graph.",
                row,
            )
        if len(keys) > listed:
            nodes.sheet.warn(
                f"{len(keys) - listed} node(s) of the edges are not listed, such as {node_ids[listed]!r} of graph "
                f"{edges.graph_ids[keys[listed] >> 32].as_py()!r}. They get no label and no attributes."
            )
    numbers = np.argsort(order)[found]
    sizes = np.bincount(keys >> 32, minlength=len(edges.graph_ids))
    return sizes, numbers[listed:].reshape(-1, 2), numbers[:listed], node_ids[order]


def _graph_columns(
    described: list[tuple[_Table, list[str]]], reading: Reading, hints: Reading
) -> tuple[dict[str, pa.Array], Reading, tuple[str, ...]]:
    """The columns with one value for each graph, `reading` with the label and id, and the label's candidates."""
    # The last table is the one meant for labels, and its columns hide the edges' of the same name.
    owner = {name: table for table, names in described for name in names}
    last, own = described[-1]

    def given(named: str | None, hint: str | None, flag: str) -> str | None:
        wanted = named or hint or ""
        found = columns.find_column(own, wanted) or columns.find_column(owner, wanted)
        return found or last.sheet.given(named, None, flag)

    label = given(reading.label_column, hints.label_column, "--label-column")
    if label and label not in owner:
        raise last.sheet.error(
            f"{label!r} names the graphs or their nodes, or describes edges, so it cannot be the label column."
        )
    if not label and len(obvious := columns.matching(own, columns.LABEL)) == 1:
        label = obvious[0]
    id_column = given(reading.id_column, hints.id_column, "--id-column")
    values = {name: table.by_graph(name, required=name in (label, id_column)) for name, table in owner.items()}
    constant = {name: cells for name, cells in values.items() if cells is not None}
    candidates: tuple[str, ...] = ()
    if not label:
        free = [name for name in own if name != id_column and not columns.matching([name], _NOT_THE_LABEL)]
        label, candidates = guess_label({name: constant[name] for name in free if name in constant})
    return constant, replace(reading, label_column=label, id_column=id_column), candidates


def _with_node_columns(nodes: _Table, reading: Reading, hints: Reading) -> Reading:
    # A column that is constant within each graph describes the graphs, and may well be their label or a copy.
    others = [
        name
        for name in nodes.others(reading.node_column)
        if nodes.by_graph(name) is None
        or (
            columns.matching([name], columns.NODE_LABEL) and not columns.find_column([name], reading.label_column or "")
        )
    ]
    return node_table.with_node_columns(nodes.sheet, others, reading, hints)
