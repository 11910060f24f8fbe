"""A value for each graph: from a column of the input by its name, or as the caller's own list."""

import re
from typing import Any

import numpy as np
import pyarrow as pa

from gchgnn.errors import InputError
from gchgnn.graphs import GraphCollection, canonical_text
from gchgnn.graphs.coded import NUMBER
from gchgnn.io.cells import label_texts
from gchgnn.io.columns import find_column

_DECIMAL_COMMA = re.compile(r"[+-]?\d+,\d+", re.ASCII)
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}", re.ASCII)


def column_of(graphs: GraphCollection, column: Any, what: str) -> np.ndarray:
    """A text for each record, which is empty where the value is missing."""
    if isinstance(column, str):
        if (name := find_column(graphs.columns, column)) is None:
            others = ", ".join(map(repr, graphs.columns)) or "none"
            raise InputError(
                f"{graphs.name or 'The input'} has no {what} column {column!r}. Its other columns: {others}."
            )
        column = graphs.columns[name]
    texts = np.array([value.strip() if isinstance(value, str) else canonical_text(value) for value in column], object)
    if len(texts) != len(graphs):
        raise InputError(f"There are {len(graphs):,} graphs but {len(texts):,} {what} values.")
    return texts


def without_gaps(texts: np.ndarray) -> np.ndarray:
    """The texts, with the usual words for a missing value made empty."""
    return label_texts(pa.array(texts, pa.string())).to_numpy(zero_copy_only=False)


def as_numbers(values: np.ndarray) -> np.ndarray:
    """NaN where a value is no finite number. Commas are decimal points, unless all of them might part thousands."""
    texts = ["" if value is None else str(value).strip() for value in values.tolist()]
    commas = [text for text in texts if _DECIMAL_COMMA.fullmatch(text)]
    if not all(map(_THOUSANDS.fullmatch, commas)):
        texts = [text.replace(",", ".") for text in texts]
    numbers = np.array([float(text) if NUMBER.fullmatch(text) else np.nan for text in texts])
    return np.where(np.isfinite(numbers), numbers, np.nan)
