"""The choice of a reader."""

import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, fields, replace
from pathlib import Path, PurePosixPath
from typing import Any

from gchgnn.errors import InputError
from gchgnn.graphs import GraphCollection, Reading
from gchgnn.graphs.convert import from_objects
from gchgnn.graphs.options import finished, with_hints
from gchgnn.graphs.processes import check_threads
from gchgnn.io import columns
from gchgnn.io.download import download_tu
from gchgnn.io.edge_table import read_edge_table
from gchgnn.io.files import File, folder_levels, zip_files
from gchgnn.io.formats import FORMATS, NAME_ONE, TABLE, VAGUE_SUFFIXES, format_of
from gchgnn.io.graph_files import GRAPH_FORMATS, read_graph_file, read_graph_folder, without_papers
from gchgnn.io.molecules import MoleculeFile, holds_molecules, read_molecule_sheet, read_sdf, read_smi
from gchgnn.io.sheet import Sheet, read_sheet
from gchgnn.io.tu import read_tu
from gchgnn.io.tu_files import belongs_to_tu, holds_tu

Source = str | os.PathLike[str]


@dataclass(frozen=True)
class _Request:
    reading: Reading
    hints: Reading
    nodes: Sheet | None
    labels: Sheet | None

    def refuse_tables(self, what: str, *, labels_fit: bool = False) -> None:
        if self.nodes is not None:
            raise self.nodes.error(f"a table of nodes goes with a table of edges, not with {what}.")
        if self.labels is not None and not labels_fit:
            raise self.labels.error(f"a table of labels goes with a table of edges or graph files, not with {what}.")


def read_graphs(
    source: object,
    *,
    nodes: Source | None = None,
    labels: Source | None = None,
    hints: Reading | None = None,
    threads: int | None = None,
    **options: Any,
) -> GraphCollection:
    """Read a file, a folder or a zip, or download the public TU data set of a name such as "MUTAG".

    Any `source` but a text or a path holds graphs in Python, as `as_collection` takes them.
    `nodes` and `labels` are the paths of tables about the nodes and the graphs. `options` are the fields of `Reading`.
    `hints` are the choices that a model remembers, which hold where the input has such columns.
    Its directions, edge labels, weights, node ids and stereochemistry are required.
    Molecules are parsed on `threads` cores, by default all.
    """
    with open_graphs(source, nodes=nodes, labels=labels, hints=hints, threads=threads, **options) as found:
        return found.whole(threads) if isinstance(found, MoleculeFile) else found


@contextmanager
def open_graphs(
    source: object,
    *,
    nodes: Source | None = None,
    labels: Source | None = None,
    hints: Reading | None = None,
    threads: int | None = None,
    **options: Any,
) -> Iterator[GraphCollection | MoleculeFile]:
    """As `read_graphs`, but a file of molecules is left to be parsed, whole or in chunks, while the context lasts."""
    check_threads(threads)
    hints = hints or Reading()
    reading = _reading(options, hints)
    tables = (None if table is None else read_sheet(File.on_disk(_path(table))) for table in (nodes, labels))
    request = _Request(reading, hints, *tables)
    with ExitStack() as stack:
        if isinstance(source, str | os.PathLike):
            found = _read_path(source, request, stack)
            yield found if isinstance(found, MoleculeFile) else finished(found, reading)
        else:
            request.refuse_tables("graphs in Python")
            yield from_objects(source, reading, hints, threads)


def _read_path(source: Source, request: _Request, stack: ExitStack) -> GraphCollection | MoleculeFile:
    path, reading = _path(source), request.reading
    if not os.fspath(source) or not os.path.exists(path):
        if reading.format in (None, "tu") and re.fullmatch(r"[\w-]+", os.fspath(source), re.ASCII):
            return _read_tu(download_tu(path.name), request)
        raise InputError(f"{os.fspath(source) or repr('')}: no such file or folder.")
    if reading.format == "tu":
        return _read_tu(path, request)
    if path.is_dir():
        files: list[File] = []
        for level in folder_levels(path):
            if not reading.format and holds_tu(level):
                return _read_tu(path, request)
            files += level
        return _read_folder(path, files, request)
    if path.suffix.lower() == ".zip" or (not path.suffix and zipfile.is_zipfile(path)):
        files = stack.enter_context(zip_files(path))
        if not reading.format and holds_tu(files):
            return _read_tu(path, request)
        data = without_papers(files)
        return _read_file(data[0], request) if len(data) == 1 else _read_folder(path, files, request)
    if not reading.format and belongs_to_tu(path):
        return _read_tu(path, request)
    return _read_file(File.on_disk(path), request)


def _path(source: object) -> Path:
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Expected the path of a table, not {type(source).__name__}.")
    return Path(os.path.expanduser(source))


def _reading(options: dict[str, Any], hints: Reading) -> Reading:
    known = [field.name for field in fields(Reading)]
    if unknown := options.keys() - known:
        raise InputError(f"read_graphs has no option {min(unknown)!r}. The options are {', '.join(known)}.")
    given = {name: value for name, value in options.items() if value is not None}
    for name, value in given.items():
        kind = bool if isinstance(getattr(Reading, name), bool) else str
        kinds = (list, tuple, str) if name == "attribute_columns" else (kind,)
        if not isinstance(value, kinds):
            raise InputError(f"The option {name} must be a {kinds[0].__name__}, not {type(value).__name__}.")
    if (names := given.get("attribute_columns")) is not None:
        given["attribute_columns"] = (names,) if isinstance(names, str) else tuple(map(str, names))
    if "format" in given:
        given["format"] = given["format"].lower()
        if given["format"] not in FORMATS:
            raise InputError(f"{options['format']!r} is not a known format. {NAME_ONE}")
    return with_hints(Reading(**given), hints)


def _read_tu(path: Path, request: _Request) -> GraphCollection:
    request.refuse_tables("a TU data set")
    return read_tu(path, request.reading)


def _read_folder(path: Path, files: list[File], request: _Request) -> GraphCollection:
    if request.reading.format not in (None, *GRAPH_FORMATS):
        raise InputError(f"{path}: the format {request.reading.format} is read from one file, not from a folder.")
    request.refuse_tables("graph files", labels_fit=True)
    if request.labels is not None:
        table = os.path.realpath(request.labels.file.path)
        files = [file for file in files if os.path.realpath(file.path) != table]
    return read_graph_folder(PurePosixPath(path.as_posix()), files, request.reading, request.hints, request.labels)


def _read_file(file: File, request: _Request) -> GraphCollection | MoleculeFile:
    name, hints = request.reading.format or format_of(file), request.hints
    if name in (TABLE, "smiles", "edges"):
        try:
            sheet = read_sheet(file)
        except InputError:
            if name != TABLE or file.suffix not in VAGUE_SUFFIXES:
                raise
            name = "edgelist"  # whose lines need not be equally long
        else:
            name = _table_format(sheet, request) if name == TABLE else name
    reading = replace(request.reading, format=name)
    if name == "edges":
        return read_edge_table(sheet, reading, hints, request.nodes, request.labels)
    if name in GRAPH_FORMATS:
        request.refuse_tables("graph files", labels_fit=True)
        return read_graph_file(file, reading, hints, request.labels)
    request.refuse_tables("molecules")
    if name == "smiles":
        return read_molecule_sheet(sheet, reading, hints)
    return (read_smi if name == "smi" else read_sdf)(file, reading, hints)


def _table_format(sheet: Sheet, request: _Request) -> str:
    reading = request.reading
    if holds_molecules(sheet, reading, request.hints):
        return "smiles"
    if len(sheet.names) < 2:
        raise sheet.error(f"not a known format: it has one column, which holds no SMILES. {NAME_ONE}")
    vague = sheet.file.suffix in VAGUE_SUFFIXES  # where a first row such as "x y" is an edge
    known = (columns.GRAPH, columns.SOURCE) if vague else (columns.KNOWN,)
    named = columns.matching(sheet.names, *known) or reading.graph_column or reading.source_column
    if named or request.nodes is not None or sheet.given(None, request.hints.graph_column, "--graph-column"):
        return "edges"
    # Without a header, the first of three columns in a CSV file is as likely to be the graph as a node.
    plain = vague or (sheet.file.suffix in (".csv", ".tsv") and len(sheet.names) == 2)
    return "edgelist" if plain else "edges"
