"""The choice of a reader."""

import os
import re
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from gchgnn.errors import InputError
from gchgnn.graphs import GraphCollection, Reading
from gchgnn.io.download import download_tu
from gchgnn.io.files import File
from gchgnn.io.tu import read_tu

Source = str | os.PathLike[str]
FORMATS = ("tu", "smiles", "smi", "sdf", "edges", "graphml", "gml", "edgelist", "json", "gspan", "dgcnn")


def read_graphs(
    source: Source,
    *,
    nodes: Source | None = None,
    labels: Source | None = None,
    hints: Reading | None = None,
    **options: Any,
) -> GraphCollection:
    """Read a file, a folder or a zip, or download the public TU data set of a name such as "MUTAG"."""
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Expected a path or the name of a data set, not {type(source).__name__}.")
    if unknown := options.keys() - {field.name for field in fields(Reading)}:
        raise InputError(f"read_graphs has no option {min(unknown)!r}.")
    hints = hints or Reading()
    reading = Reading(**options)
    reading = replace(reading, attributes=reading.attributes and hints.attributes)
    text = os.path.expanduser(source)
    if not os.path.exists(text):
        if re.fullmatch(r"[\w-]+", text, re.ASCII):
            return read_tu(download_tu(text), reading)
        raise InputError(f"{text or repr(text)}: no such file or folder.")
    file = File.on_disk(Path(text))
    if file.suffix in (".smi", ".sdf"):
        from gchgnn.io.molecules import read_sdf, read_smi

        return (read_smi if file.suffix == ".smi" else read_sdf)(file, reading, hints)
    if file.suffix in (".csv", ".tsv", ".xlsx", ".parquet"):
        from gchgnn.io.edge_table import read_edge_table
        from gchgnn.io.molecules import holds_molecules, read_molecule_sheet
        from gchgnn.io.sheet import read_sheet

        sheet = read_sheet(file)
        if holds_molecules(sheet, reading, hints):
            return read_molecule_sheet(sheet, reading, hints)
        tables = [read_sheet(File.on_disk(Path(path))) if path else None for path in (nodes, labels)]
        return read_edge_table(sheet, reading, hints, *tables)
    return read_tu(Path(text), reading)
