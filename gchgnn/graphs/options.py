"""The options of `Reading` that mean the same for every source of graphs."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from gchgnn.errors import InputError
from gchgnn.graphs.coded import Coded
from gchgnn.graphs.collection import GraphCollection
from gchgnn.graphs.ragged import places
from gchgnn.graphs.reading import Reading

# They change what a label or a weight means, so a model's input must be read with those that it was trained with.
_BINDING = ("directed", "edge_label_column", "edge_weight_column", "node_ids_as_labels", "stereo")
_RECURRING = "node ids that recur across graphs"
_RUNNING = re.compile(r"(?:n|v|node|vertex)?[ _-]?(\d{1,9})(?:\.0)?", re.ASCII | re.IGNORECASE)
_SAMPLE = 200_000  # nodes
_OFTEN = 3  # graphs


def with_hints(reading: Reading, hints: Reading) -> Reading:
    """`reading`, with the options that a model's `hints` turn on."""
    binding = {name: getattr(reading, name) or getattr(hints, name) for name in _BINDING}
    return replace(reading, attributes=reading.attributes and hints.attributes, **binding)


def find_name(names: Iterable[str], wanted: Iterable[str | None]) -> str | None:
    """The first of `wanted` that is among `names`, in any letter case."""
    spelling = {name.lower(): name for name in names} | {name: name for name in names}
    return next(filter(None, (spelling.get(name) or spelling.get(name.lower()) for name in wanted if name)), None)


def with_edge_attributes(reading: Reading, labels: list[str], weights: list[str]) -> Reading:
    """`reading`, whose edge label and weight must be among the input's `labels` and `weights`, spelt as there."""

    def spelt(wanted: str | None, names: list[str], option: str) -> str | None:
        if wanted and not find_name(names, [wanted]):
            choice = f"The input has {', '.join(map(repr, names))}" if names else "The input has none that could serve"
            raise InputError(f"no edge has the attribute {wanted!r} ({_flag(option)}). {choice}.")
        return find_name(names, [wanted])

    return replace(
        reading,
        edge_label_column=spelt(reading.edge_label_column, labels, "edge_label_column"),
        edge_weight_column=spelt(reading.edge_weight_column, weights, "edge_weight_column"),
    )


def check_fits_molecules(reading: Reading) -> None:
    if option := next((name for name in _BINDING if name != "stereo" and getattr(reading, name)), None):
        raise InputError(
            f"{_flag(option)} does not apply to molecules, whose atoms and bonds are labelled by their chemistry. "
            "Leave it out, or use a model that was trained on molecules."
        )


def finished(graphs: GraphCollection, reading: Reading) -> GraphCollection:
    """Graphs fresh from a reader, with their node ids as labels or a note if these look worth it."""
    if reading.stereo and graphs.molecules is None:
        raise InputError(
            "--stereo applies to molecules only, and the input holds other graphs. "
            "Leave it out, or use a model that was not trained on molecules."
        )
    if reading.node_ids_as_labels:
        return _with_ids_as_labels(graphs)
    if not _ids_recur(graphs):
        return graphs
    return replace(graphs, notes=replace(graphs.notes, unused=(*graphs.notes.unused, _RECURRING)))


def conformed(graphs: GraphCollection, reading: Reading) -> GraphCollection:
    """Graphs that were read earlier. Of the options that they lack, only their node ids can still be used."""
    held = {
        "directed": graphs.reading.directed,
        "edge_label_column": graphs.reading.edge_label_column or any(graphs.edge_labels.names),
        "edge_weight_column": graphs.edge_weights is not None,
        "stereo": graphs.reading.stereo,
    }
    for option, has in held.items():
        if (value := getattr(reading, option)) and not has and len(graphs.neighbours):
            raise InputError(
                f"The GraphCollection was made without {option}={value!r}. "
                "Read its source again with that option, or with the model's read_graphs."
            )
    if not reading.node_ids_as_labels or graphs.reading.node_ids_as_labels:
        return graphs
    if graphs.molecules is not None:
        check_fits_molecules(reading)
    return _with_ids_as_labels(graphs)


def _flag(option: str) -> str:
    return f"--{option.replace('_', '-')}"


def _own_ids(graphs: GraphCollection) -> np.ndarray | None:
    """The node ids, unless they are places in a file: a TU set numbers its nodes on through all graphs."""
    return None if graphs.reading.format == "tu" or graphs.molecules is not None else graphs.node_ids


def _with_ids_as_labels(graphs: GraphCollection) -> GraphCollection:
    own, labels = _own_ids(graphs), graphs.node_labels
    ids = Coded.from_values(places(graphs.node_ptr) if own is None else own)
    pairs, codes = np.unique(labels.codes.astype(np.int64) * len(ids.names) + ids.codes, return_inverse=True)
    parts = ((labels.names[pair // len(ids.names)], ids.names[pair % len(ids.names)]) for pair in pairs.tolist())
    return replace(
        graphs,
        node_labels=Coded.from_table(codes, [f"{label},{id_}" if label else id_ for label, id_ in parts]),
        notes=replace(graphs.notes, unused=tuple(what for what in graphs.notes.unused if what != _RECURRING)),
        reading=replace(graphs.reading, node_ids_as_labels=True),
    )


def _ids_recur(graphs: GraphCollection) -> bool:
    """Whether most nodes of the first graphs have an id that several graphs share, and that is no running number."""
    if (ids := _own_ids(graphs)) is None or len(graphs) < _OFTEN:
        return False
    ptr = graphs.node_ptr[: max(int(np.searchsorted(graphs.node_ptr, _SAMPLE)), _OFTEN) + 1]
    counts = Counter(map(str, ids[: ptr[-1]].tolist()))
    highest = 2 * int(np.diff(ptr).max())  # with room for the nodes without edges, which an edge list leaves out
    shared = [id_ for id_, count in counts.items() if count >= _OFTEN]
    running = all((match := _RUNNING.fullmatch(id_)) and int(match[1]) <= highest for id_ in shared)
    return not running and 2 * sum(counts[id_] for id_ in shared) > int(ptr[-1])
