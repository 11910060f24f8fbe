"""Molecules from a table of SMILES, a .smi file or an SDF."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gchgnn.graphs import GraphCollection, Reading
from gchgnn.graphs.molecules import from_molecules
from gchgnn.io import columns
from gchgnn.io.cells import as_graph_labels, as_objects, blank_missing, fits, text_array
from gchgnn.io.files import File
from gchgnn.io.label_column import guess_label
from gchgnn.io.sheet import Sheet, numbered, read_text

_SAMPLE = 50
# Atoms and punctuation alone, so that a table of anything else is told apart without RDKit.
_ATOM = r"\[[^\]]+\]|Cl|Br|[BCNOPSFIbcnops*]"
_SMILES = rf"({_ATOM})({_ATOM}|[-=#$:/\\.()%\d<>~])*( \|.*\|)?"
_SMI_CELL = re.compile(r"\S+( \|[^|]*\|(?!\S))?")  # a CXSMILES has a space before its extension
_SDF_PROPERTY = re.compile(r"^>[^<\n]*<(.+)>.*\n((?:(?!>.*<.+>).*\S.*\n)*)", re.M)


def holds_molecules(sheet: Sheet, reading: Reading, hints: Reading) -> bool:
    """Whether a column holds SMILES, by its name or, in a table that names no edges, by its content."""
    if reading.smiles_column:
        return True
    if reading.source_column or reading.target_column:
        return False
    # Before the edges, since in a chemist's sheet "source" and "target" may be a database and a protein.
    if _named(sheet, hints.smiles_column, columns.SMILES, columns.SMILES_LIKE):
        return True
    source = _named(sheet, hints.source_column, columns.SOURCE, columns.SOURCE_LIKE)
    target = _named(sheet, hints.target_column, columns.TARGET, columns.TARGET_LIKE)
    return not (source and target) and bool(_smiles_by_content(sheet))


def read_molecule_sheet(sheet: Sheet, reading: Reading, hints: Reading) -> GraphCollection:
    """One molecule for each row."""
    flag = "--smiles-column"
    smiles = sheet.given(reading.smiles_column, hints.smiles_column, flag)
    if not smiles:
        named = columns.matching(sheet.names, f"{columns.SMILES}|{columns.SMILES_LIKE}")
        if len(named) > 1:  # such as "smiles" beside "smiles_length"
            named = [name for name in named if _holds_smiles(sheet.columns[name])] or named
        found = named or _smiles_by_content(sheet)
        if not named and fits(text_array(found), _SMILES).any():
            sheet = sheet.without_header()
            found = _smiles_by_content(sheet)
        smiles = sheet.only(found, "SMILES", flag)
    if not smiles:
        raise sheet.lacks("SMILES", flag)
    records = blank_missing(sheet.columns[smiles]).to_pylist()
    return _collect(sheet, records, replace(reading, smiles_column=smiles), hints)


def read_smi(file: File, reading: Reading, hints: Reading) -> GraphCollection:
    """A SMILES on each line and then its name, or the columns that a header names."""
    rows = [(line, text) for line, text in enumerate(read_text(file).split("\n"), 1) if text.strip()[:1] not in "#"]
    if not rows:
        raise file.error("the file is empty.")
    first = rows[0][1].strip()
    names = [name.strip() for name in first.split("\t" if "\t" in first else None)]
    if columns.matching(names, columns.SMILES_LIKE):
        rows = rows[1:]
        if len(set(names)) < len(names):
            raise file.error(f"the header, {first!r}, gives two columns one name. Rename one.")
    else:
        width = max(text.strip().count("\t") + 1 for _, text in rows)
        names = ["smiles", "name", *map(numbered, range(2, width))]
    cells = [_smi_cells(file, line, text, len(names)) for line, text in rows]
    table = {name: text_array([row[place] for row in cells]) for place, name in enumerate(names)}
    return read_molecule_sheet(Sheet(file, table, np.array([line for line, _ in rows])), reading, hints)


def read_sdf(file: File, reading: Reading, hints: Reading) -> GraphCollection:
    """One molecule for each record, whose title and properties are its columns."""
    # Cut here, since RDKit's supplier gives no title and no properties for a record that it rejects.
    records = re.split(r"^\$\$\$\$[ \t]*(?:\n|\Z)", read_text(file), flags=re.M)
    if not records[-1].strip():
        records.pop()
    if not any("M  END" in record for record in records):
        raise file.error("not an SDF: no record has the line 'M  END'." if records else "the file is empty.")
    lines = np.cumsum([1] + [record.count("\n") + 1 for record in records[:-1]])
    blocks, rows = [], []
    for line, record in zip(lines.tolist(), records, strict=True):
        block, end, rest = record.partition("\nM  END")
        if "\nM  END" in rest:
            raise file.error("the record holds several molecules. End each with a line '$$$$'.", line)
        blocks.append(_with_three_header_lines(block + end + "\n"))
        rows.append({name.strip(): value.strip() for name, value in _SDF_PROPERTY.findall((rest or block) + "\n")})
    names = list(dict.fromkeys(name for row in rows for name in row))
    title = "record title" if columns.find_column(names, "title") else "title"
    table = {title: text_array([block.partition("\n")[0].strip() for block in blocks])}
    table |= {name: text_array([row.get(name, "") for row in rows]) for name in names}
    return _collect(Sheet(file, table, lines), blocks, replace(reading, smiles_column=None), hints, title)


def _with_three_header_lines(block: str) -> str:
    """Editors add empty lines between records and strip an empty title, and the format counts on their places."""
    lines = block.split("\n")
    counts = next((at for at, line in enumerate(lines) if line.rstrip().endswith(("V2000", "V3000"))), 3)
    return "\n".join([""] * (3 - counts) + lines[max(counts - 3, 0) :])


def _smi_cells(file: File, line: int, text: str, width: int) -> list[str]:
    cells = text.rstrip().split("\t")
    if len(cells) == 1 and (first := _SMI_CELL.search(text)):
        # The last column takes the rest of the line only where it is the name: another could not be told apart.
        cells = [first[0], *text[first.end() :].split(None, 0 if width == 2 else -1)]
    if len(cells) > width:
        raise file.error(f"the row has {len(cells)} cells, but there are {width} columns. Part them by tabs.", line)
    return [cell.strip() for cell in cells] + [""] * (width - len(cells))


def _named(sheet: Sheet, hint: str | None, *patterns: str) -> bool:
    return bool((hint and columns.find_column(sheet.names, hint)) or columns.matching(sheet.names, *patterns))


def _smiles_by_content(sheet: Sheet) -> list[str]:
    return [name for name, cells in sheet.columns.items() if _holds_smiles(cells)]


def _holds_smiles(cells: pa.Array) -> bool:
    sample = blank_missing(cells[: 20 * _SAMPLE])
    sample = sample.filter(pc.not_equal(sample, ""))[:_SAMPLE]
    likely = sample.filter(fits(sample, _SMILES))
    if 2 * len(likely) <= len(sample):
        return False
    # Codes such as "n1", "C" or "CI" are spelt like SMILES, but do not parse or have hardly any atoms.
    sizes = np.diff(from_molecules(likely.to_pylist()).node_ptr)
    return bool(2 * np.count_nonzero(sizes) > len(sample) and sizes.max() > 2)


def _collect(
    sheet: Sheet, records: Sequence[str], reading: Reading, hints: Reading, title: str | None = None
) -> GraphCollection:
    """The records' graphs, with the ids, labels and other columns of their rows."""
    if not len(sheet):
        raise sheet.error("there are no rows below the header.")
    label = sheet.given(reading.label_column, hints.label_column, "--label-column")
    others = {name: cells for name, cells in sheet.columns.items() if name not in (reading.smiles_column, label)}
    id_column = sheet.given(reading.id_column, hints.id_column, "--id-column") or _guess_id(others, title)
    candidates: tuple[str, ...] = ()
    if not label:
        label, candidates = guess_label({name: cells for name, cells in others.items() if name != id_column})
    graphs = from_molecules(records, reading)
    return replace(
        graphs,
        name=sheet.file.stem,
        labels=as_graph_labels(sheet.columns[label]) if label else graphs.labels,
        ids=np.array(sheet.columns[id_column].to_pylist()) if id_column else np.arange(1, len(sheet) + 1),
        columns={name: as_objects(cells) for name, cells in others.items() if name != label},
        notes=replace(graphs.notes, label_candidates=candidates),
        reading=replace(reading, id_column=id_column, label_column=label),
    )


def _guess_id(table: dict[str, pa.Array], title: str | None) -> str | None:
    """The first column with the likeliest name, among those that tell most rows apart."""
    telling = [name for name, cells in table.items() if 2 * len(set(cells.to_pylist()) - {""}) > len(cells)]
    if title in telling:
        return title
    filled = [name for name, cells in table.items() if pc.any(pc.not_equal(cells, "")).as_py()]
    found = columns.matching(filled, columns.ID) or columns.matching(telling, columns.ID_LIKE, "name", columns.NAME)
    return next(iter(found or columns.matching(filled, "name")), None)
