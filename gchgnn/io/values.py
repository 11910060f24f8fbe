"""A value for each graph: from a column of the input by its name, or as the caller's own list."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa

from gchgnn.errors import InputError
from gchgnn.graphs import GraphCollection, canonical_text
from gchgnn.graphs.coded import NUMBER
from gchgnn.io.cells import label_texts
from gchgnn.io.columns import find_column

_DECIMAL_COMMA = re.compile(r"[+−-]?\d+,\d+", re.ASCII)
_THOUSANDS = re.compile(r"[+−-]?[1-9]\d{0,2},\d{3}", re.ASCII)
_NUMBER_LIKE = re.compile(r"[\s(<>=~≤≥$€£+−-]*[.,]?\d[\d.,'\s]*([eE][-+]?\d+)?\s?\D{0,8}")


def column_of(graphs: GraphCollection, column: Any, what: str) -> np.ndarray:
    """A text for each record, which is empty where the value is missing."""
    if isinstance(column, str):
        if (name := find_column(graphs.columns, column)) is None:
            others = ", ".join(map(repr, graphs.columns)) or "none"
            raise InputError(
                f"{graphs.name or 'The input'} has no {what} column {column!r}. Its other columns: {others}."
            )
        column = graphs.columns[name]
    if not isinstance(column, Iterable):
        raise InputError(f"Give the {what} as a column's name or as a value for each graph, not as {column!r}.")
    texts = np.array([value.strip() if isinstance(value, str) else canonical_text(value) for value in column], object)
    if len(texts) != len(graphs):
        raise InputError(f"There are {len(graphs):,} graphs but {len(texts):,} {what} values.")
    return texts


def without_gaps(texts: np.ndarray) -> np.ndarray:
    """The texts, with the usual words for a missing value made empty."""
    return label_texts(pa.array(texts, pa.string())).to_numpy(zero_copy_only=False)


def has_decimal_commas(values: np.ndarray) -> bool:
    """Whether some comma cannot part thousands, and no value has a decimal point."""
    texts = [value for value in values.tolist() if isinstance(value, str)]
    return any(map(_is_plainly_decimal, texts)) and not any("." in text for text in texts)


def as_numbers(values: np.ndarray, decimal_commas: bool | None = None) -> np.ndarray:
    """NaN where a value is no finite number. "1,250" is one only among `decimal_commas`, by default these values'."""
    commas = has_decimal_commas(values) if decimal_commas is None else decimal_commas
    texts = ["" if value is None else str(value).strip().replace("−", "-") for value in values.tolist()]
    texts = [text.replace(",", ".") if commas or _is_plainly_decimal(text) else text for text in texts]
    numbers = np.array([float(text) if NUMBER.fullmatch(text) else np.nan for text in texts])
    return np.where(np.isfinite(numbers), numbers, np.nan)


def resembles_number(value: object) -> bool:
    """Generous, so that a number with a unit, a bound or a separator is reported and not taken for a class."""
    return bool(_NUMBER_LIKE.fullmatch(str(value).strip()))


def why_no_number(value: object) -> str:
    cause = "its comma may be a decimal one or may part thousands" if _THOUSANDS.fullmatch(str(value)) else ""
    return f"{str(value)!r}, which is no plain number" + f": {cause}" * bool(cause)


def _is_plainly_decimal(text: str) -> bool:
    return bool(_DECIMAL_COMMA.fullmatch(text)) and not _THOUSANDS.fullmatch(text)
