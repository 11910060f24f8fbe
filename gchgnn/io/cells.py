"""Columns of text cells as ids, labels and numbers."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gchgnn.graphs.labels import parse_labels

FRACTION = r"[+-]?\d*[.,]\d*[1-9]\d*([eE][+-]?\d+)?"
_MISSING = ["", "nan", "na", "n/a", "#n/a", "<na>", "null"]


def text_array(values: object) -> pa.Array:
    return pa.array(values, pa.large_string())


def as_objects(cells: pa.Array) -> np.ndarray:
    return cells.to_numpy(zero_copy_only=False)


def encode(cells: pa.Array) -> tuple[np.ndarray, pa.Array]:
    """Each cell's place among the distinct ones, and those in order of first appearance."""
    encoded = cells.dictionary_encode()
    return encoded.indices.to_numpy(), encoded.dictionary


def fits(cells: pa.Array, pattern: str) -> np.ndarray:
    """A mask of the cells that a regular expression matches in full."""
    return as_objects(pc.match_substring_regex(cells, f"^({pattern})$"))


def blank_missing(cells: pa.Array) -> pa.Array:
    """The cells, with "" for each way to write that there is no value."""
    return pc.if_else(pc.is_in(pc.utf8_lower(cells), text_array(_MISSING)), "", cells)


def plain_integers(cells: pa.Array) -> pa.Array:
    """A column of whole numbers without the ".0" that a spreadsheet or pandas adds. Others stay as they are."""
    codes, distinct = encode(cells)
    if not fits(distinct, r"(-?\d+([.,]00?)?)?").all():
        return cells
    return pc.replace_substring_regex(distinct, r"[.,]0+$", "").take(codes)


def label_texts(cells: pa.Array) -> pa.Array:
    return plain_integers(blank_missing(cells))


def as_graph_labels(cells: pa.Array) -> np.ndarray:
    codes, distinct = encode(label_texts(cells))
    return parse_labels(codes, distinct.to_pylist())
