"""The labels of graphs that were read from files of their own."""

from dataclasses import replace

import numpy as np

from gchgnn.graphs import GraphCollection, Reading, canonical_text
from gchgnn.graphs.labels import parse_labels
from gchgnn.io import columns
from gchgnn.io.cells import as_objects, blank_missing
from gchgnn.io.label_column import guess_label
from gchgnn.io.sheet import Sheet


def with_labels(graphs: GraphCollection, texts: list[str]) -> GraphCollection:
    distinct, codes = np.unique(texts, return_inverse=True)
    notes = replace(graphs.notes, label_candidates=()) if any(texts) else graphs.notes
    return replace(graphs, labels=parse_labels(codes, distinct.tolist()), notes=notes)


def with_label_table(
    graphs: GraphCollection, sheet: Sheet, aliases: list[list[str]], reading: Reading, hints: Reading
) -> GraphCollection:
    """Each graph takes the row that has its id, or one of its `aliases`."""
    keys = [[str(id_), *others] for id_, others in zip(graphs.ids.tolist(), aliases, strict=True)]
    known = {canonical_text(key) for own in keys for key in own}
    if not columns.matching(sheet.names, columns.KNOWN) and not known.isdisjoint(map(canonical_text, sheet.names)):
        sheet = sheet.without_header()
    label = sheet.given(reading.label_column, hints.label_column, "--label-column")
    id_column = sheet.given(reading.id_column or reading.graph_column, hints.id_column, "--id-column")
    id_column = id_column or _id_column(sheet, known, label)
    others = {name: cells for name, cells in sheet.columns.items() if name != id_column}
    candidates: tuple[str, ...] = ()
    if not label:
        label, candidates = (next(iter(others)), ()) if len(others) == 1 else guess_label(others)

    rows = _rows(sheet, id_column, keys)
    texts = {name: blank_missing(cells) if name == label else cells for name, cells in sheet.columns.items()}
    taken = {name: np.append(as_objects(cells), "")[rows] for name, cells in texts.items()}  # row -1 is blank
    graphs = with_labels(graphs, taken.pop(label).tolist() if label in taken else [""] * len(graphs))
    return replace(
        graphs,
        columns=graphs.columns | taken,
        notes=replace(graphs.notes, label_candidates=candidates),
        reading=replace(graphs.reading, id_column=id_column, label_column=label),
    )


def _id_column(sheet: Sheet, known: set[str], label: str | None) -> str:
    """The column that names most graphs. Among equals, one that is called an id, or else the first."""
    counts = {
        name: len(known.intersection(map(canonical_text, cells.to_pylist())))
        for name, cells in sheet.columns.items()
        if name != label
    }
    best = [name for name, count in counts.items() if count == max(counts.values())]
    if not best:
        raise sheet.lacks("id", "--id-column")
    return (columns.matching(best, columns.ID, columns.GRAPH, r"file.*") or best)[0]


def _rows(sheet: Sheet, id_column: str, keys: list[list[str]]) -> np.ndarray:
    """The row of each graph, or -1."""
    exact: dict[str, int] = {}
    for row, text in enumerate(sheet.columns[id_column].to_pylist()):
        if text and exact.setdefault(text, row) != row:
            raise sheet.error(f"the graph {text!r} has a row already, in line {sheet.lines[exact[text]]}.", row)
    loose = {canonical_text(text): row for text, row in exact.items()}  # a spreadsheet saves "007" as 7
    rows = np.full(len(keys), -1)
    for position, own in enumerate(keys):
        found = [exact.get(key) for key in own] + [loose.get(canonical_text(key)) for key in own]
        rows[position] = next((row for row in found if row is not None), -1)
    if (rows < 0).all():
        raise sheet.error(f"the column {id_column!r} names none of the graphs, such as {keys[0][0]!r} (--id-column).")
    if (missing := rows < 0).any():
        sheet.warn(f"{missing.sum()} graph(s) have no row and stay unlabelled, such as {keys[missing.argmax()][0]!r}.")
    if spare := sorted(set(exact.values()).difference(rows.tolist())):
        sheet.warn(f"{len(spare)} row(s) name no graph, such as line {sheet.lines[spare[0]]}.")
    return rows
