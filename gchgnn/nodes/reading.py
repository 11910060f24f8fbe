"""From a path to a `NodeGraph`."""

from os import PathLike
from pathlib import Path
from typing import Any

from gchgnn.errors import InputError
from gchgnn.io import columns
from gchgnn.io.files import File, folder_levels
from gchgnn.io.sheet import read_sheet
from gchgnn.nodes.graph import NodeGraph
from gchgnn.nodes.npz import read_npz
from gchgnn.nodes.tables import Columns, read_tables

_NAMES = {"nodes": r"(.* )?(nodes?|vertices)( .*)?", "edges": r"(.* )?(edges?|edgelist|links?)( .*)?"}


def read_nodes(
    source: str | PathLike[str],
    nodes: str | PathLike[str] | None = None,
    *,
    target_type: str | None = None,
    **options: Any,
) -> NodeGraph:
    """Read an `.npz`, a table of edges with its table of `nodes`, or a folder that holds both tables.

    `options` name the tables' columns, as the flags of `gchgnn nodes` do.
    """
    path, given = Path(source).expanduser(), Columns(**options)
    if not path.exists():
        raise InputError(f"{path}: no such file or folder.")
    edges = _in_folder(path, "edges") if path.is_dir() else File.on_disk(path)
    if edges.suffix == ".npz":
        if nodes is not None or given != Columns():
            raise edges.error("an .npz file holds the whole graph, so the options for tables do not apply.")
        return read_npz(edges, target_type)
    if nodes is None and not path.is_dir():
        raise edges.error(
            "a table of edges needs its table of nodes. Give it with --nodes, or give a folder with both."
        )
    table = _in_folder(path, "nodes") if nodes is None else File.on_disk(Path(nodes).expanduser())
    return read_tables(read_sheet(table), read_sheet(edges), given, target_type)


def _in_folder(folder: Path, what: str) -> File:
    found = [file for file in next(folder_levels(folder)) if columns.matching([file.stem], _NAMES[what])]
    if len(found) != 1:
        seen = f"{columns.listed([file.path.name for file in found])} could each be" if found else "no file is named as"
        raise InputError(f"{folder}: {seen} the table of {what}. Give the table of edges, and --nodes FILE.")
    return found[0]
