"""The labels and continuous attributes in a table of nodes."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gchgnn.graphs import Coded, Reading
from gchgnn.graphs.coded import NUMBER
from gchgnn.io import columns
from gchgnn.io.cells import blank_missing, encode, fits, plain_integers
from gchgnn.io.label_column import looks_like_classes
from gchgnn.io.sheet import Sheet

_NO_ATTRIBUTE = "|".join([columns.ID, columns.ID_LIKE, columns.NAME, columns.SPLIT, columns.ROW_NUMBER])


def node_column(sheet: Sheet, others: list[str], reading: Reading, hints: Reading) -> str:
    flag = "--node-column"
    found = columns.matching(others, columns.NODE, columns.NODE_LIKE, "name")
    name = sheet.given(reading.node_column, hints.node_column, flag) or sheet.only(found, "node", flag)
    if not name:
        raise sheet.lacks("node", flag)
    return name


def with_node_columns(sheet: Sheet, others: list[str], reading: Reading, hints: Reading) -> Reading:
    """`reading`, with the node label and the attributes chosen among the `others`."""
    flag = "--node-label-column"
    label = sheet.given(reading.node_label_column, hints.node_label_column, flag)
    named = [sheet.given(name, None, "a node attribute") or name for name in reading.attribute_columns or ()]
    others = [name for name in others if name not in named]
    label = label or sheet.only(
        columns.matching(others, columns.NODE_LABEL, columns.NODE_LABEL_LIKE), "node label", flag
    )
    others = [name for name in others if name != label and not columns.matching([name], _NO_ATTRIBUTE)]
    numeric = [name for name in others if is_numeric(sheet.columns[name])]
    classes = [name for name in others if name not in numeric and looks_like_classes(sheet.columns[name])]
    label = label or sheet.only(classes, "node label", flag)
    if not (reading.attributes and hints.attributes):
        attributes = []
    elif reading.attribute_columns is not None:
        attributes = named
    elif hints.attribute_columns is not None:
        attributes = [columns.find_column(sheet.names, name) or name for name in hints.attribute_columns]
    else:
        attributes = numeric
    return replace(reading, node_label_column=label, attribute_columns=tuple(attributes))


def node_labels(sheet: Sheet, name: str, nodes: np.ndarray, count: int) -> Coded:
    """The labels of `count` nodes, of which row i describes `nodes[i]`."""
    row_codes, texts = encode(plain_integers(sheet.columns[name]))
    codes = np.full(count, len(texts), np.int32)
    codes[nodes] = row_codes
    return Coded(codes, (*texts.to_pylist(), ""))


def node_attributes(sheet: Sheet, names: tuple[str, ...], nodes: np.ndarray, count: int) -> np.ndarray:
    """float32 [count, names], NaN where a value is missing."""
    values = np.full((count, len(names)), np.nan, np.float32)
    for place, name in enumerate(names):
        if name in sheet.columns:
            values[nodes, place] = numbers(sheet, name)
        else:
            sheet.warn(f"the model was trained with the node attribute {name!r}, but there is no such column.")
    return values


def is_numeric(cells: pa.Array) -> bool:
    """Generous, so that a column of numbers with a fault is reported and not passed over as text."""
    cells = blank_missing(cells)
    numeric = fits(cells, r"[-+−$€£]?[.,]?\d[\d.,' \x{a0}\x{202f}]*([eE][-+]?\d+)?[%$€£]?").sum()
    return bool(numeric > fits(cells, ".+").sum() / 2)


def numbers(sheet: Sheet, name: str) -> np.ndarray:
    """A column of finite numbers, with NaN where one is missing."""
    written = blank_missing(sheet.columns[name])

    def fault(wrong: np.ndarray, cause: str) -> None:
        if wrong.any():
            raise sheet.error(f"{written[wrong.argmax()].as_py()[:60]!r} in column {name!r} {cause}.", wrong.argmax())

    commas = fits(written, ".*,.*")
    if fits(written, r".*\..*").any():
        fault(commas, "has a comma, while the column has decimal points. Write plain numbers, such as 1234.5")
    elif np.array_equal(commas, fits(written, r"[+-]?[1-9]\d{0,2},\d{3}")):
        fault(commas, "may have a decimal comma or a thousands separator. Write plain numbers, such as 1234.5")
    cells = pc.replace_substring(written, ",", ".")
    fault(~fits(cells, f"({NUMBER.pattern})?"), "is not a plain number. Leave a cell empty if its value is missing")
    values = pc.if_else(pc.equal(cells, ""), "nan", cells).cast(pa.float64()).to_numpy()
    fault(np.abs(values) > np.finfo(np.float32).max, "is too large")
    return values
