"""One collection from whatever a caller passes as graphs."""

import os
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from gchgnn.errors import InputError
from gchgnn.graphs.coded import is_missing
from gchgnn.graphs.collection import GraphCollection
from gchgnn.graphs.join import concatenate
from gchgnn.graphs.matrices import from_matrices
from gchgnn.graphs.molecules import from_molecules
from gchgnn.graphs.networkx import networkx_record
from gchgnn.graphs.options import conformed, finished, with_hints
from gchgnn.graphs.pyg import from_pyg
from gchgnn.graphs.reading import Reading
from gchgnn.graphs.records import from_records

_EXPECTED = (
    "Expected a GraphCollection, or networkx graphs, PyG Data, RDKit molecules, SMILES or square adjacency matrices"
)
_READ_FIRST = "Pass a file or folder to read_graphs first."
_FOR_FILES: tuple[str, ...] = (
    "format",
    "smiles_column",
    "graph_column",
    "source_column",
    "target_column",
    "node_column",
)
_FOR_ATTRIBUTES = ("id_column", "label_column", "node_label_column", "attribute_columns")


def as_collection(graphs: object, hints: Reading | None = None, threads: int | None = None) -> GraphCollection:
    """One graph, or a sequence of them, as a collection. `hints` say how the graphs of a model were read."""
    hints = hints or Reading()
    return from_objects(graphs, with_hints(Reading(), hints), hints, threads)


def from_objects(graphs: object, reading: Reading, hints: Reading, threads: int | None = None) -> GraphCollection:
    """What `as_collection` takes, read with options."""
    if isinstance(graphs, GraphCollection):
        return _convert("collection", [graphs], [0], reading, hints, threads)
    if isinstance(graphs, str):
        if os.path.exists(graphs) or not (molecule := from_molecules([graphs], reading)).parsed.all():
            raise InputError(f"{_EXPECTED}, not the text {graphs[:60]!r}. {_READ_FIRST}")
        return molecule
    items = _items(graphs)
    places: dict[str, list[int]] = {}
    for position, item in enumerate(items):
        if not (kind := _kind(item)):
            hint = " Convert it with to_homogeneous()." if hasattr(item, "to_homogeneous") else ""
            raise InputError(f"{_EXPECTED}, but item {position} is of type {type(item).__name__}.{hint}")
        places.setdefault(kind, []).append(position)
    if not places.keys() - {"collection", "missing"} and "missing" in places:
        raise InputError(f"{_EXPECTED}, but item {places['missing'][0]} is missing.")
    parts = [_convert(kind, items, chosen, reading, hints, threads) for kind, chosen in places.items()]
    if len(parts) == 1:
        return parts[0]
    owners = [
        position
        for kind, chosen in places.items()
        for position in chosen
        for _ in range(len(items[position]) if kind == "collection" else 1)
    ]
    joined = concatenate(parts)[np.argsort(owners, kind="stable")]
    return replace(joined, reading=with_hints(joined.reading, reading))


def _items(graphs: Any) -> list[Any]:
    if _is(graphs, "torch_geometric.data", "Batch"):
        return graphs.to_data_list()
    if _is(graphs, "pandas", "Series"):
        return graphs.tolist()
    if isinstance(graphs, np.ndarray) and graphs.dtype.kind in "OUT":
        return graphs.ravel().tolist()  # numpy makes a column of a list of one-graph collections
    if isinstance(graphs, list | tuple | Iterator) or (_kind(graphs) == "matrix" and graphs.ndim == 3):
        return list(graphs)
    if _is(graphs, "torch.utils.data", "Dataset"):
        return [graphs[position] for position in range(len(graphs))]
    if _kind(graphs) not in (None, "missing"):
        return [graphs]
    raise InputError(
        f"{_EXPECTED}, not {type(graphs).__name__}. {_READ_FIRST * isinstance(graphs, os.PathLike)}".strip()
    )


def _kind(item: object) -> str | None:
    if isinstance(item, GraphCollection):
        return "collection"
    if isinstance(item, str) or _is(item, "rdkit.Chem", "Mol"):
        return "molecule"
    if _is(item, "networkx", "Graph"):
        return "networkx"
    if _is(item, "torch_geometric.data", "Data"):
        return "pyg"
    arrays = ("numpy", "ndarray"), ("scipy.sparse", "sparray"), ("scipy.sparse", "spmatrix"), ("torch", "Tensor")
    if any(_is(item, *array) for array in arrays):
        return "matrix"
    # RDKit gives None for what it cannot parse, and pandas gives NaN or NA for an empty cell.
    return "missing" if is_missing(item) else None


def _is(item: object, module: str, name: str) -> bool:
    """No instance can exist of a class whose package was never imported."""
    return isinstance(item, getattr(sys.modules.get(module), name, ()))


def _convert(
    kind: str, items: list[Any], places: list[int], reading: Reading, hints: Reading, threads: int | None
) -> GraphCollection:
    chosen = [items[position] for position in places]
    if kind == "missing":
        errors = np.full(len(chosen), "no graph or molecule", object)
        return replace(GraphCollection.from_edges([0] * len(chosen), [], ids=places), errors=errors)
    for option in _FOR_FILES if kind == "networkx" else _FOR_FILES + _FOR_ATTRIBUTES:
        if getattr(reading, option):
            sources = "files" if option in _FOR_FILES else "files and networkx graphs"
            raise InputError(f"The option {option} applies to {sources}, not to a {type(chosen[0]).__name__}.")
    match kind:
        case "collection":
            return conformed(chosen[0] if len(chosen) == 1 else concatenate(chosen), reading)
        case "networkx":
            graphs = from_records(list(map(networkx_record, chosen, places)), reading, hints)
        case "pyg":
            graphs = from_pyg(chosen, reading)
        case "matrix":
            graphs = from_matrices(chosen, reading)
        case _:
            graphs = from_molecules(chosen, reading, threads)
    return replace(
        finished(graphs, reading),
        ids=graphs.ids if reading.id_column else np.array(places),
        node_attributes=graphs.node_attributes if reading.attributes else None,
    )
