"""Molecules from a table of SMILES, a .smi file or an SDF."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gchgnn.graphs import GraphCollection, Reading
from gchgnn.graphs.checks import MAX_GRAPHS
from gchgnn.graphs.molecules import from_molecules
from gchgnn.graphs.processes import batches
from gchgnn.io import columns
from gchgnn.io.cells import as_graph_labels, as_objects, blank_missing, fits, text_array
from gchgnn.io.files import File
from gchgnn.io.label_column import guess_label
from gchgnn.io.lines import text_blocks, text_lines
from gchgnn.io.sheet import Row, Sheet, as_columns, numbered

_SAMPLE = 50
_ROWS = 1 << 12  # held as Python objects at a time
# Atoms and punctuation alone, so that a table of anything else is told apart without RDKit.
_ATOM = r"\[[^\]]+\]|Cl|Br|[BCNOPSFIbcnops*]"
_SMILES = rf"({_ATOM})({_ATOM}|[-=#$:/\\.()%\d<>~])*( \|.*\|)?"
_SMI_CELL = re.compile(r"\S+( \|[^|]*\|(?!\S))?")  # a CXSMILES has a space before its extension
_SDF_END = re.compile(r"^\$\$\$\$[ \t]*(?:\n|\Z)", re.M)
_SDF_PROPERTY = re.compile(r"^>[^<\n]*<(.+)>.*\n((?:(?!>.*<.+>).*\S.*\n)*)", re.M)


@dataclass(frozen=True, eq=False)
class MoleculeFile:
    """A file whose layout is checked and whose columns are chosen, from all its rows, but with no molecule parsed."""

    sheet: Sheet
    reading: Reading  # with no SMILES column for an SDF
    label_candidates: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.sheet)

    def whole(self, threads: int | None = None) -> GraphCollection:
        if len(self) > MAX_GRAPHS:
            raise self.sheet.error(f"a collection holds at most {MAX_GRAPHS:,} graphs, not {len(self):,}.")
        return next(self.chunks(len(self), threads))

    def chunks(self, size: int, threads: int | None = None) -> Iterator[GraphCollection]:
        """The graphs with the ids, labels and other columns of their rows. Each chunk's labels have their own dtype."""
        texts, reading = self._texts(), self.reading
        label, id_column = reading.label_column, reading.id_column
        for start in range(0, len(self), size):
            graphs = from_molecules(islice(texts, size), reading, threads)
            table = {name: cells[start : start + size] for name, cells in self.sheet.columns.items()}
            yield replace(
                graphs,
                name=self.sheet.file.stem,
                labels=as_graph_labels(table[label]) if label else graphs.labels,
                ids=np.array(table[id_column].to_pylist()) if id_column else np.arange(len(graphs)) + start + 1,
                columns={
                    name: as_objects(cells)
                    for name, cells in table.items()
                    if name not in (reading.smiles_column, label)
                },
                notes=replace(graphs.notes, label_candidates=self.label_candidates),
            )

    def _texts(self) -> Iterator[str]:
        if column := self.reading.smiles_column:
            for start in range(0, len(self), _ROWS):
                yield from blank_missing(self.sheet.columns[column][start : start + _ROWS]).to_pylist()
            return
        records = _sdf_records(self.sheet.file)  # again, since mol blocks are too large to hold
        for line in self.sheet.lines:
            found, block, _ = next(records, (0, "", ""))
            if found != line:
                raise self.sheet.file.error("the file changed while it was read.", int(line))
            yield _with_three_header_lines(block)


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


def read_molecule_sheet(sheet: Sheet, reading: Reading, hints: Reading) -> MoleculeFile:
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
    return _with_columns_chosen(sheet, replace(reading, smiles_column=smiles), hints)


def read_smi(file: File, reading: Reading, hints: Reading) -> MoleculeFile:
    """A SMILES on each line and then its name, or the columns that a header names."""

    def lines() -> Iterator[tuple[int, str]]:
        return ((line, text) for line, text in enumerate(text_lines(file), 1) if text.strip()[:1] not in "#")

    below = lines()
    if not (first := next(below, (0, ""))[1].strip()):
        raise file.error("the file is empty.")
    names = [name.strip() for name in first.split("\t" if "\t" in first else None)]
    if not columns.matching(names, columns.SMILES_LIKE):
        below, width = lines(), max(text.strip().count("\t") + 1 for _, text in lines())
        names = ["smiles", "name", *map(numbered, range(2, width))]
    elif len(set(names)) < len(names):
        raise file.error(f"the header, {first!r}, gives two columns one name. Rename one.")
    cells, numbers = as_columns((_smi_row(file, line, text, len(names)) for line, text in below), len(names))
    return read_molecule_sheet(Sheet(file, dict(zip(names, cells, strict=True)), numbers), reading, hints)


def read_sdf(file: File, reading: Reading, hints: Reading) -> MoleculeFile:
    """One molecule for each record, whose title and properties are its columns."""
    titles, lines, ended = [], [], False
    parts: list[dict[str, pa.Array]] = []
    for records in batches(_sdf_records(file), _ROWS):
        ended = ended or any("M  END" in block for _, block, _ in records)
        lines.append(np.array([line for line, _, _ in records]))
        blocks = (_with_three_header_lines(block) for _, block, _ in records)
        titles.append(text_array([block.partition("\n")[0].strip() for block in blocks]))
        rows = [{name.strip(): value.strip() for name, value in _SDF_PROPERTY.findall(rest)} for _, _, rest in records]
        found = dict.fromkeys(name for row in rows for name in row)
        parts.append({name: text_array([row.get(name, "") for row in rows]) for name in found})
    if not ended:
        raise file.error("not an SDF: no record has the line 'M  END'." if lines else "the file is empty.")
    names = list(dict.fromkeys(name for part in parts for name in part))
    title = "record title" if columns.find_column(names, "title") else "title"
    table, blank = {title: pa.concat_arrays(titles)}, text_array([""] * _ROWS)
    for name in names:
        pieces = [part.pop(name, blank[: len(own)]) for part, own in zip(parts, lines, strict=True)]
        table[name] = pa.concat_arrays(pieces)
    sheet = Sheet(file, table, np.concatenate(lines))
    return _with_columns_chosen(sheet, replace(reading, smiles_column=None), hints, title)


def _sdf_records(file: File) -> Iterator[tuple[int, str, str]]:
    """Each record's first line, its mol block, and the text that holds its properties."""
    # Cut here, since RDKit's supplier gives no title and no properties for a record that it rejects.
    line, unended = 1, ""
    for text in chain(text_blocks(file), [""]):
        if text:
            records = _SDF_END.split(text)
            records[0] = unended + records[0]
            unended = records.pop()
        else:
            records = [unended] if unended.strip() else []
        for record in records:
            block, end, rest = record.partition("\nM  END")
            if "\nM  END" in rest:
                raise file.error("the record holds several molecules. End each with a line '$$$$'.", line)
            yield line, f"{block}{end}\n", f"{rest or block}\n"
            line += record.count("\n") + 1


def _with_three_header_lines(block: str) -> str:
    """Editors add empty lines between records and strip an empty title, and the format counts on their places."""
    lines = block.split("\n")
    counts = next((at for at, line in enumerate(lines) if line.rstrip().endswith(("V2000", "V3000"))), 3)
    return "\n".join([""] * (3 - counts) + lines[max(counts - 3, 0) :])


def _smi_row(file: File, line: int, text: str, width: int) -> Row:
    cells = text.rstrip().split("\t")
    if len(cells) == 1 and (first := _SMI_CELL.search(text)):
        # The last column takes the rest of the line only where it is the name: another could not be told apart.
        cells = [first[0], *text[first.end() :].split(None, 0 if width == 2 else -1)]
    if len(cells) > width:
        raise file.error(f"the row has {len(cells)} cells, but there are {width} columns. Part them by tabs.", line)
    return line, [cell.strip() for cell in cells]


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


def _with_columns_chosen(sheet: Sheet, reading: Reading, hints: Reading, title: str | None = None) -> MoleculeFile:
    if not len(sheet):
        raise sheet.error("there are no rows below the header.")
    label = sheet.given(reading.label_column, hints.label_column, "--label-column")
    others = {name: cells for name, cells in sheet.columns.items() if name not in (reading.smiles_column, label)}
    id_column = sheet.given(reading.id_column, hints.id_column, "--id-column") or _guess_id(others, title)
    candidates: tuple[str, ...] = ()
    if not label:
        label, candidates = guess_label({name: cells for name, cells in others.items() if name != id_column})
    return MoleculeFile(sheet, replace(reading, id_column=id_column, label_column=label), candidates)


def _guess_id(table: dict[str, pa.Array], title: str | None) -> str | None:
    """The first column with the likeliest name, among those that tell most rows apart."""

    def telling(name: str) -> bool:
        return 2 * pc.sum(pc.not_equal(table[name].unique(), "")).as_py() > len(table[name])

    if title in table and telling(title):
        return title
    filled = [name for name, cells in table.items() if pc.any(pc.not_equal(cells, "")).as_py()]
    patterns = columns.ID_LIKE, "name", columns.NAME
    # Counting a column's distinct values takes more memory than the column, so it is done only where it decides.
    found = columns.matching(filled, columns.ID) or columns.matching(
        (name for name in table if columns.matching([name], *patterns) and telling(name)), *patterns
    )
    return next(iter(found or columns.matching(filled, "name")), None)
