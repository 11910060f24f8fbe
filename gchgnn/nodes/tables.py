"""A `NodeGraph` from a table of nodes and a table of edges."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from gchgnn.evaluation.folds import ROLES
from gchgnn.graphs.labels import is_labelled
from gchgnn.io import columns
from gchgnn.io.cells import as_graph_labels, as_objects, blank_missing, encode, plain_integers, text_array
from gchgnn.io.edge_table import filled_keys
from gchgnn.io.node_table import is_numeric, numbers
from gchgnn.io.sheet import Sheet, numbered
from gchgnn.nodes.graph import MAX_RELATIONS, MAX_TYPES, UNNAMED, NodeGraph, relations_of

_TYPE = r"((node|vertex) ?)?(type|kind)"
_LABEL = r"((node|class) ?)?(labels?|class)|y"
_END_TYPES = r"(source|src|from)( node)? ?type", r"(target|tgt|dst|dest|destination|to)( node)? ?type"
_NO_FEATURE = rf"{columns.ID}|(node )?name|title|{columns.ROW_NUMBER}|(is |in )?(train|val|valid|test)( mask)?"
_APART = "\x1f"  # between a type and an id


@dataclass(frozen=True, kw_only=True)
class Columns:
    """What the user says of the tables. A column that is None is found by its name."""

    node_column: str | None = None
    type_column: str | None = None
    label_column: str | None = None
    split_column: str | None = None
    feature_columns: Sequence[str] | None = None
    source_column: str | None = None
    target_column: str | None = None
    edge_type_column: str | None = None
    edge_weight_column: str | None = None
    directed: bool = False


class _Chooser:
    """Gives each column of a sheet at most one part."""

    def __init__(self, sheet: Sheet, named: Sequence[str | None]) -> None:
        reserved = [columns.find_column(sheet.names, name) for name in named if name]
        self.sheet, self.free = sheet, [name for name in sheet.names if name not in reserved]

    def __call__(self, named: str | None, part: str, *patterns: str) -> str | None:
        flag = f"--{part.replace(' ', '-')}-column"
        found = self.sheet.given(named, None, flag) or self.sheet.only(
            columns.matching(self.free, *patterns), part, flag
        )
        self.free = [name for name in self.free if name != found]
        return found

    def required(self, named: str | None, part: str, *patterns: str) -> str:
        if found := self(named, part, *patterns):
            return found
        raise self.sheet.lacks(part, f"--{part}-column")


def read_tables(nodes: Sheet, edges: Sheet, given: Columns, target_type: str | None) -> NodeGraph:
    if not len(nodes):
        raise nodes.error("there are no rows below the header.")
    named = [given.node_column, given.type_column, given.label_column, given.split_column]
    choose = _Chooser(nodes, [*named, *(given.feature_columns or ())])
    ids = filled_keys(nodes, choose.required(given.node_column, "node", columns.NODE, columns.NODE_LIKE, "name"))
    kind, label = choose(given.type_column, "type", _TYPE), choose(given.label_column, "label", _LABEL)
    part = choose(given.split_column, "split", "split|set|subset|partition")

    kinds = filled_keys(nodes, kind) if kind else text_array(["node"] * len(nodes))
    type_of, distinct = encode(kinds)
    if len(types := tuple(distinct.to_pylist())) > MAX_TYPES:
        raise nodes.error(f"the column {kind!r} has {len(types):,} node types; the limit is {MAX_TYPES}.")
    codes, _ = encode(_joined(kinds, ids))
    if (again := codes != np.arange(len(codes))).any():
        row = again.argmax()
        raise nodes.error(f"the node {ids[row].as_py()!r} is also on line {nodes.lines[codes[row]]}.", row)

    cells = nodes.columns[label] if label else text_array([""] * len(nodes))
    labelled = [types[code] for code in np.unique(type_of[is_labelled(as_graph_labels(cells))])] or types
    if target_type is None and len(labelled) == 1:
        target_type = labelled[0]
    if target_type is None or target_type not in types:
        hint = f" If the column {kind!r} holds no node types, list it in --feature-columns." if kind else ""
        raise nodes.error(f"say which nodes to classify, with --target-type: one of {columns.listed(labelled)}.{hint}")
    targets = np.flatnonzero(type_of == types.index(target_type))

    if given.feature_columns is None:
        others = [name for name in choose.free if not columns.matching([name], _NO_FEATURE)]
        chosen = [name for name in others if is_numeric(nodes.columns[name]) or _recurs(nodes.columns[name])]
        if unused := [name for name in choose.free if name not in chosen]:
            nodes.warn(
                f"{columns.listed(unused)} is not used. "
                "Name features with --feature-columns, and a split with --split-column."
            )
    else:
        chosen = [str(nodes.given(name, None, "--feature-columns")) for name in dict.fromkeys(given.feature_columns)]
        if label in chosen:
            raise nodes.error(f"{label!r} is the label, so it cannot be a feature too.")
    features, names, measured = _features(nodes, chosen, type_of, kinds, ids)
    return NodeGraph(
        types,
        tuple(np.bincount(type_of).tolist()),
        relations_of(_edges(edges, given, nodes, kinds, ids), type_of.astype(np.int64), types, str(edges.file.path)),
        features,
        target_type,
        targets,
        as_objects(ids)[targets],
        as_graph_labels(cells.take(targets)),
        _split(nodes, part, targets),
        names,
        measured,
        str(nodes.file.path),
        tuple(chosen),
        (str(nodes.file.path), str(edges.file.path)),
    )


def _joined(kinds: pa.Array, ids: pa.Array, between: str = _APART) -> pa.Array:
    return pc.binary_join_element_wise(kinds, ids, pa.scalar(between, pa.large_string()))


def _recurs(cells: pa.Array) -> bool:
    filled = cells.filter(pc.not_equal(blank_missing(cells), ""))
    return len(filled.unique()) <= max(20, len(filled) // 2)


def _split(nodes: Sheet, name: str | None, targets: np.ndarray) -> np.ndarray:
    if name is None:
        return np.full(len(targets), "", object)
    codes, texts = encode(blank_missing(nodes.columns[name]).take(targets))
    roles = np.array([text and ROLES.get(text.lower(), "?") for text in texts.to_pylist()], object)[codes]
    if (wrong := roles == "?").any():
        row = targets[wrong.argmax()]
        raise nodes.error(
            f"the split is {nodes.columns[name][row].as_py()!r}; write train, valid, test or nothing.", row
        )
    return roles


def _features(
    nodes: Sheet, chosen: list[str], type_of: np.ndarray, kinds: pa.Array, ids: pa.Array
) -> tuple[sp.csr_array, tuple[str, ...], tuple[int, ...]]:
    """Numbers as they are, and texts one-hot. The nodes of a type that has neither are one-hot themselves."""
    rows, places, values = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)], [np.zeros(0)]
    names: list[str] = []
    measured = []

    def add(own: np.ndarray, codes: np.ndarray, entries: np.ndarray, titles: list[str]) -> None:
        rows.append(own)
        places.append(len(names) + codes)
        values.append(entries)
        names.extend(titles)

    for name in chosen:
        cells = blank_missing(nodes.columns[name])
        own = np.flatnonzero(as_objects(pc.not_equal(cells, "")))
        if is_numeric(cells):
            measured.append(len(names))
            add(own, 0 * own, numbers(nodes, name)[own], [name])
            continue
        codes, texts = encode(plain_integers(cells.take(own)))
        add(own, codes, np.ones(len(own)), [f"{name}={text}" for text in texts.to_pylist()])
    bare = np.flatnonzero(~np.isin(type_of, type_of[np.concatenate(rows)]))
    add(bare, np.arange(len(bare)), np.ones(len(bare)), _joined(kinds, ids, " id=").take(bare).to_pylist())
    entries = np.concatenate(values), (np.concatenate(rows), np.concatenate(places))
    return sp.csr_array(entries, shape=(len(nodes), len(names)), dtype=np.float32), tuple(names), tuple(measured)


def _edges(
    edges: Sheet, given: Columns, nodes: Sheet, kinds: pa.Array, ids: pa.Array
) -> Iterator[tuple[str, np.ndarray, np.ndarray | None]]:
    choose = _Chooser(
        edges, [given.source_column, given.target_column, given.edge_type_column, given.edge_weight_column]
    )
    if edges.names == [numbered(0), numbered(1)]:
        source, target = edges.names
    else:
        source = choose.required(given.source_column, "source", columns.SOURCE, columns.SOURCE_LIKE)
        target = choose.required(given.target_column, "target", *columns.target_patterns(source))
    typed = [next(iter(columns.matching(choose.free, pattern)), None) for pattern in _END_TYPES]
    ends = np.stack([_ends(edges, *pair, nodes, kinds, ids) for pair in zip((source, target), typed, strict=True)])
    kind = choose(given.edge_type_column, "edge type", columns.EDGE_TYPE)
    codes, names = encode(edges.columns[kind] if kind else text_array([""] * len(edges)))
    if len(names) > MAX_RELATIONS:
        raise edges.error(f"the column {kind!r} has {len(names):,} edge types; the limit is {MAX_RELATIONS}.")
    weights = None
    if weight := choose(given.edge_weight_column, "edge weight"):
        weights = numbers(edges, weight)
        if (wrong := ~(weights >= 0)).any():
            raise edges.error(f"the weight in column {weight!r} is missing or negative.", wrong.argmax())
    elif unused := columns.matching(choose.free, columns.WEIGHT):
        edges.warn(f"the column {unused[0]!r} is ignored without --edge-weight-column.")
    for code, name in enumerate(names.to_pylist()):
        rows = np.flatnonzero(codes == code)
        back = rows[:0] if given.directed else rows[ends[0, rows] != ends[1, rows]]
        yield (
            name or UNNAMED,
            np.c_[ends[:, rows], ends[::-1, back]],
            None if weights is None else weights[np.r_[rows, back]],
        )


def _ends(edges: Sheet, name: str, typed: str | None, nodes: Sheet, kinds: pa.Array, ids: pa.Array) -> np.ndarray:
    """The row of the node that each edge names in a column."""
    keys = filled_keys(edges, name)
    if typed:
        found = pc.index_in(_joined(filled_keys(edges, typed), keys), _joined(kinds, ids))
    elif len(ids.unique()) < len(ids):
        raise edges.error(
            f"nodes of different types share ids in {nodes.file.path}, "
            "so edges need the columns source_type and target_type."
        )
    else:
        found = pc.index_in(keys, ids)
    if found.null_count:
        row = as_objects(found.is_null()).argmax()
        kind = edges.columns[typed][row].as_py() if typed else "node"
        raise edges.error(
            f"the {kind} {keys[row].as_py()!r} in column {name!r} is not in {nodes.file.path}. "
            "Add it, or remove the edge.",
            row,
        )
    return found.to_numpy().astype(np.int64)
