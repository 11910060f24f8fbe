"""Files that hold graphs, alone or as the members of a folder or a zip."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePosixPath

from gchgnn.errors import InputError
from gchgnn.graphs import GraphCollection, Reading
from gchgnn.graphs.networkx import MissingNetworkx
from gchgnn.graphs.records import Record, as_texts, edge_weights, from_records
from gchgnn.io.dgcnn import read_dgcnn
from gchgnn.io.edge_list import read_edge_list
from gchgnn.io.files import File
from gchgnn.io.formats import NAME_ONE, SUFFIXES, TABLE, VAGUE_SUFFIXES, format_of
from gchgnn.io.gml import read_gml
from gchgnn.io.graphml import read_graphml
from gchgnn.io.gspan import read_gspan
from gchgnn.io.json_graphs import read_json
from gchgnn.io.label_table import with_label_table, with_labels
from gchgnn.io.sheet import Sheet
from gchgnn.io.text import natural_key, written_ids

_READERS: dict[str, Callable[[File], list[Record]]] = {
    "graphml": read_graphml,
    "gml": read_gml,
    "json": read_json,
    "gspan": read_gspan,
    "dgcnn": read_dgcnn,
}
GRAPH_FORMATS = (*_READERS, "edgelist")
_PAPERS = ("readme", "license", "licence", "labels", "graph_labels", "classes", "metadata")


def read_graph_file(file: File, reading: Reading, hints: Reading, labels: Sheet | None) -> GraphCollection:
    records = _records(file, reading, hints)
    if len(records) == 1 and not records[0].nodes and reading.format == "edgelist":
        raise file.error("there are no edges in the file.")
    ids = _ids_within(records) if len(records) > 1 else [file.stem]
    records = [replace(record, id=id_) for record, id_ in zip(records, ids, strict=True)]
    aliases = [[file.plain_name, file.path.name] if len(records) == 1 else [] for _ in records]
    return replace(_collect(file.path, records, aliases, reading, hints, labels), name=file.stem)


def read_graph_folder(
    root: PurePosixPath, files: list[File], reading: Reading, hints: Reading, labels: Sheet | None
) -> GraphCollection:
    chosen = sorted(_graph_files(files, reading.format), key=lambda file: natural_key(str(file.path)))
    if not chosen:
        raise InputError(
            f"{root}: holds no graph files and no TU data set, which is NAME_A.txt with NAME_graph_indicator.txt. "
            + NAME_ONE
        )
    stems_differ = len({file.stem for file in chosen}) == len(chosen)
    records: list[Record] = []
    aliases: list[list[str]] = []
    folders: list[tuple[str, ...]] = []
    for file in chosen:
        try:
            found = _records(file, reading, hints)
        except MissingNetworkx:
            raise
        except InputError as error:
            found = [Record(error=str(error))]
        path = file.path.relative_to(root)
        bare = str(path.with_name(file.stem))
        id_ = file.stem if stems_differ else bare
        if len(found) == 1:
            records.append(replace(found[0], id=id_))
            aliases.append([str(path), bare, path.name, file.plain_name, file.stem])
        else:
            records += [
                replace(record, id=f"{id_}:{own}") for record, own in zip(found, _ids_within(found), strict=True)
            ]
            aliases += [[] for _ in found]
        folders += [path.parent.parts] * len(found)
    graphs = _collect(root, records, aliases, reading, hints, labels)
    if labels is None and not graphs.reading.label_column and len(set(folders)) > 1:
        graphs = with_labels(graphs, _classes(folders))
    read = {file.path for file in chosen}
    ignored = sorted(str(file.path.relative_to(root)) for file in files if file.path not in read)
    return replace(graphs, name=root.stem, notes=replace(graphs.notes, ignored=tuple(ignored)))


def without_papers(files: list[File]) -> list[File]:
    return [file for file in files if file.stem.lower() not in _PAPERS]


def _graph_files(files: list[File], wanted: str | None) -> list[File]:
    """Beside files whose suffix names a graph format, texts and tables are taken to be about them."""
    files = without_papers(files)
    named = [file for file in files if SUFFIXES.get(file.suffix) in ([wanted] if wanted else GRAPH_FORMATS)]
    return named or [file for file in files if wanted or file.suffix in (*VAGUE_SUFFIXES, ".csv", ".tsv")]


def _records(file: File, reading: Reading, hints: Reading) -> list[Record]:
    name = reading.format or format_of(file)
    if name in ("edgelist", TABLE):
        return read_edge_list(file, reading, hints)
    if name not in _READERS or not (records := _READERS[name](file)):
        raise file.error("holds no graphs." if name in _READERS else "molecules are read from one file, not a folder.")
    if reading.edge_weight_column:  # checked here, where the file is known
        try:
            for record in records:
                edge_weights(record, reading.edge_weight_column)
        except InputError as error:
            raise file.error(str(error)) from None
    return records


def _ids_within(records: list[Record]) -> list[object]:
    """The ids that a file gives its graphs, if they tell them apart, or else 1, 2, 3, ..."""
    texts = as_texts(record.id for record in records)
    return written_ids(texts) if len(set(texts) - {""}) == len(texts) else list(range(1, len(texts) + 1))


def _collect(
    place: PurePosixPath,
    records: list[Record],
    aliases: list[list[str]],
    reading: Reading,
    hints: Reading,
    labels: Sheet | None,
) -> GraphCollection:
    own = reading if labels is None else replace(reading, id_column=None, label_column=None)
    try:
        graphs = from_records(records, own, hints)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    if labels is not None:
        return with_label_table(graphs, labels, aliases, reading, hints)
    # Whether a format wrote 1 or "1" makes no difference.
    return with_labels(graphs, as_texts(graphs.labels.tolist())) if graphs.reading.label_column else graphs


def _classes(folders: list[tuple[str, ...]]) -> list[str]:
    """Each graph's innermost folder or, if that has one name for all, the outermost in which they differ."""
    shared = next(at for at in range(max(map(len, folders))) if len({parts[at : at + 1] for parts in folders}) > 1)
    below = [parts[shared:] or ("",) for parts in folders]
    innermost = [parts[-1] for parts in below]
    classes = innermost if len(set(innermost)) > 1 else [parts[0] for parts in below]
    return [
        "" if name.lower() in ("train", "valid", "val", "test", "unlabelled", "unlabeled") else name for name in classes
    ]
