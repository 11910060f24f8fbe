"""One graph as a list of edges, parted by spaces or as CSV."""

import ast
import csv
import re
from typing import Any

from gchgnn.errors import InputError
from gchgnn.graphs import Reading
from gchgnn.graphs.checks import checked_weight
from gchgnn.graphs.coded import NUMBER
from gchgnn.graphs.options import find_name
from gchgnn.graphs.records import Record, to_columns
from gchgnn.io import columns
from gchgnn.io.files import File
from gchgnn.io.text import data_lines, natural_key, parsing, written_ids

_Row = tuple[int, list[str]]  # its line number and its cells
_TOP = 20  # the rows among which the header may be
_DATA = re.compile(r"\s(\{.*\})$")  # networkx ends each line with a dict of the edge's attributes
_COMMENT = re.compile(r"\s+#(\s.*)?$")


def read_edge_list(file: File, reading: Reading, hints: Reading) -> list[Record]:
    rows = _rows(file)
    if not rows:
        return [Record()]  # how a graph without edges is written
    names, ends, rows = _header(file, rows, reading, hints)
    third = find_name(["weight", "label"], [reading.edge_weight_column, reading.edge_label_column])
    data = []
    for number, cells in rows:
        if len(cells) <= max(ends) or not all(cells[end] for end in ends):
            raise file.error(f"expected the two nodes of an edge, but found {' '.join(cells)[:60]!r}.", number)
        data.append(_edge_data(file, (number, cells), names, ends, third))
        if reading.edge_weight_column and (weight := find_name(data[-1], [reading.edge_weight_column])):
            try:
                checked_weight(data[-1][weight])
            except InputError as error:
                raise file.error(str(error), number) from None
    nodes = sorted(dict.fromkeys(cells[end] for _, cells in rows for end in ends), key=natural_key)
    place = {node: index for index, node in enumerate(nodes)}
    edges = [(place[cells[ends[0]]], place[cells[ends[1]]]) for _, cells in rows]
    return [Record(written_ids(nodes), edges, edge_data=to_columns(data))]


def _rows(file: File) -> list[_Row]:
    lines = [(number, _DATA.split(_COMMENT.sub("", line))) for number, line in data_lines(file)]
    top = [parts[0] for _, parts in lines[:_TOP]]
    mark = next((mark for mark in "\t,;|" if 2 * sum(mark in line for line in top) >= len(top)), None)
    rows = []
    for number, (line, *data) in lines:
        try:
            cells = next(csv.reader([line], delimiter=mark, skipinitialspace=True)) if mark else line.split()
        except csv.Error as error:
            raise file.error(f"not a row of an edge list: {error}.", number) from None
        cells = [cell.strip() for cell in cells] + data[:1]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append((number, cells))
    return rows


def _header(file: File, rows: list[_Row], reading: Reading, hints: Reading) -> tuple[list[str], list[int], list[_Row]]:
    """The names of the columns, if they have any, the places of an edge's two nodes, and the rows of edges."""
    if columns.matching(rows[0][1], columns.SMILES):
        raise file.error("this is a table of molecules, not an edge list. Read it alone.", rows[0][0])
    for at, (number, cells) in enumerate(rows[:_TOP]):
        source = _column(cells, reading.source_column, hints.source_column, columns.SOURCE)
        target = _column(cells, reading.target_column, hints.target_column, columns.TARGET)
        if source and target:
            ends = [cells.index(source), cells.index(target)]
            # Below a row as wide as itself, it is an edge between nodes that happen to have these names.
            if at and len(rows[at - 1][1]) == len(cells) and not (reading.source_column or reading.target_column):
                break
        elif not at and not (reading.source_column or reading.target_column) and _is_header(cells, rows[1:]):
            ends = [0, 1]
        else:
            continue
        if graph := columns.matching(cells, columns.GRAPH):
            raise file.error(f"the column {graph[0]!r} makes it a table of several graphs. Read it alone.", number)
        return cells, ends, rows[at + 1 :]
    if named := [name for name in (reading.source_column, reading.target_column) if name]:
        raise file.error(f"no header has both ends of an edge, among them {columns.listed(named)}.")
    return [], [0, 1], rows


def _column(cells: list[str], named: str | None, hint: str | None, pattern: str) -> str | None:
    if named:
        return columns.find_column(cells, named)
    hinted = columns.find_column(cells, hint) if hint else None
    return hinted or next(iter(columns.matching(cells, pattern)), None)


def _is_header(cells: list[str], rows: list[_Row]) -> bool:
    """Words above numbers, or a pair such as "protein1, protein2" that no node resembles."""
    nodes = {node for _, row in rows for node in row[:2]}
    if len(cells) < 2 or not nodes or any(map(NUMBER.fullmatch, cells)):
        return False
    if all(map(NUMBER.fullmatch, nodes)):
        return True
    pair = re.fullmatch(r"(.{4,})[1a]\n\1[2b]", "\n".join(cells[:2]), re.IGNORECASE)
    return pair is not None and not any(node.startswith(pair[1]) for node in nodes)


def _edge_data(file: File, row: _Row, names: list[str], ends: list[int], third: str | None) -> dict[str, Any]:
    """Without a header, a third cell is the attribute `third`, or else a weight or a label by its looks."""
    number, cells = row
    if names and len(cells) <= len(names):
        return {name: cell for at, (name, cell) in enumerate(zip(names, cells, strict=False)) if at not in ends}
    rest = cells[2:]
    if not names and len(rest) == 1 and rest[0].startswith("{"):
        literal = re.sub(r"\bnp\.\w+\(", "(", rest[0])  # numpy 2 writes np.float64(0.5)
        with parsing(file, f"edge attributes in line {number}"):
            return {str(name): value for name, value in dict(ast.literal_eval(literal)).items()}
    if names or not all(map(NUMBER.fullmatch, rest[1:])):
        expected = f"{len(names)} cells, as in the header" if names else "two nodes and perhaps a weight or a label"
        raise file.error(f"expected {expected}, but found {' '.join(cells)[:60]!r}.", number)
    return {third or ("weight" if NUMBER.fullmatch(rest[0]) else "label"): rest[0]} if rest else {}
