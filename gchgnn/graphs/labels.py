"""The labels of whole graphs, which come back as the user wrote them."""

import re
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np

from gchgnn.errors import InputError
from gchgnn.graphs.coded import NUMBER, canonical_text

_INTEGER = re.compile(r"0|-?[1-9]\d{0,18}", re.ASCII)


def is_labelled(y: Any) -> np.ndarray:
    """A mask of the entries that are labels. None, NaN and "" are not; -1 is."""
    y = _vector(y)
    if y.dtype.kind == "f":
        return ~np.isnan(y)
    if y.dtype.kind == "U":
        return np.strings.strip(y) != ""
    if y.dtype == object:
        return np.fromiter(map(_is_label, y), bool, len(y))
    return np.ones(len(y), bool)


def encode_classes(y: Any) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes in a native dtype, and each entry's int64 place among them, -1 if unlabelled."""
    y = _vector(y)
    known = is_labelled(y)
    codes = np.full(len(y), -1, np.int64)
    classes, codes[known] = np.unique(_native(y[known]), return_inverse=True)
    return classes, codes


def as_labels(y: Any) -> np.ndarray:
    """Complete labels in a native dtype, and partial ones as objects with None."""
    y = _vector(y)
    known = is_labelled(y)
    if known.all():
        return _native(y)
    labels = np.full(len(y), None)
    labels[known] = _native(y[known])
    return labels


def parse_labels(codes: np.ndarray, texts: Sequence[str]) -> np.ndarray:
    """Labels from a file in which graph i has `texts[codes[i]]`: numbers, if that loses no spelling."""
    used, codes = np.unique(codes, return_inverse=True)
    written = ["" if texts[code].lower() == "nan" else texts[code] for code in used]
    # Of several spellings of one class, such as "1" and "1.0", the shortest stands for all.
    spelling = {canonical_text(text): text for text in sorted(written, key=lambda t: (-len(t), t))}
    kept = [text for text in spelling.values() if text]
    kind = int if all(map(_is_int64, kept)) else float if all(map(_is_float64, kept)) else str
    values = [kind(spelling[canonical_text(text)]) if text else None for text in written]
    return as_labels(values)[codes]


def _is_int64(text: str) -> bool:
    return bool(_INTEGER.fullmatch(text)) and -(2**63) <= int(text) < 2**63


def _is_float64(text: str) -> bool:
    return bool(NUMBER.fullmatch(text)) and repr(float(text)) in (text, f"{text}.0")


def _is_label(value: Any) -> bool:
    if isinstance(value, str):
        return bool(value.strip())
    if value is None:
        return False
    if isinstance(value, list | tuple | set | dict | np.ndarray):
        raise InputError(f"Each graph takes one label, a number or a text, not a {type(value).__name__}.")
    same = value == value  # NaN gives False, and pandas' NA gives NA
    return same is True or same is np.True_


def _vector(y: Any) -> np.ndarray:
    # Left to itself, numpy would turn ["a", nan] into ["a", "nan"].
    array = np.asarray(y) if hasattr(y, "__array__") else np.array(y, dtype=object)
    if array.ndim != 1:
        found = f"an array of shape {array.shape}" if array.ndim else type(y).__name__
        raise InputError(f"Labels must be a 1-D list or array with one entry for each graph, not {found}.")
    if array.dtype == object and any(hasattr(kind, "__dlpack__") for kind in set(map(type, array))):
        array = np.fromiter((v.item() if getattr(v, "shape", None) == () else v for v in array), object)  # tensors
    return array if array.dtype.kind in "biufUO" else array.astype(object)


def _native(y: np.ndarray) -> np.ndarray:
    """Complete labels as numbers if all are numbers that an array holds exactly, and otherwise as texts."""
    if y.dtype != object:
        return y
    values = [value.item() if isinstance(value, np.generic) else value for value in y]
    if all(issubclass(kind, Real) for kind in set(map(type, values))):
        numbers = np.array(values)
        if numbers.dtype != object and numbers.tolist() == values:
            return numbers
    return np.array([canonical_text(v) if isinstance(v, float) else str(v) for v in values])
