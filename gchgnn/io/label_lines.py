"""Files with one label a line, where only its place says which node, edge or graph a label belongs to."""

import csv
import warnings
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from gchgnn.errors import DataWarning, InputError
from gchgnn.graphs import Coded
from gchgnn.graphs.coded import NUMBER
from gchgnn.graphs.labels import parse_labels
from gchgnn.io.files import File
from gchgnn.io.lines import line_blocks


@dataclass(frozen=True)
class _Lines:
    """The lines of a file, each distinct one parsed once."""

    codes: np.ndarray  # [lines], into the fields below
    texts: list[str]
    columns: list[list[str]]
    filled: np.ndarray  # bool
    numeric: np.ndarray  # bool

    @property
    def labels(self) -> np.ndarray:
        return self.codes[self.filled[self.codes]]

    @property
    def titles(self) -> int:
        """The number of lines above the first label, if words stand above labels that are all numbers."""
        if not self.numeric.any() or not (wordy := self.filled & ~self.numeric).any():
            return 0
        words, numbers = np.flatnonzero(wordy[self.codes]), self.numeric[self.codes]
        return int(words[-1]) + 1 if len(words) and numbers.any() and words[-1] < numbers.argmax() else 0


def read_item_labels(file: File, count: int, items: str) -> Coded:
    """The labels of `count` nodes or edge rows, with several columns joined into one text."""
    lines = _read(file, count)
    codes = _aligned(lines, count)
    if codes is None:
        raise _mismatch(file, lines, f"{count} {items}")
    return Coded.from_table(codes, lines.columns)


def read_graph_labels(file: File, count: int) -> np.ndarray:
    """The labels of at least `count` graphs: those after the last that has nodes show nowhere else."""
    lines = _read(file, count)
    labels, codes = lines.labels, _aligned(lines, count)
    first = lines.texts[labels[0]] if len(labels) else ""
    lone_word = bool(first) and not lines.numeric[labels[0]] and labels[0] not in labels[1:]
    if codes is None:
        if len(labels) < count or lone_word or not np.array_equal(labels, lines.codes[: len(labels)]):
            raise _mismatch(file, lines, f"{count} graphs")
        codes = labels
        _warn(
            f"{file.path} has {len(labels)} labels, but the last graph with nodes is number {count}. "
            f"The rest are read as graphs with no nodes. If the first line, {first!r}, is a header, "
            "remove it: it shifts every label."
        )
    elif lone_word and (len(lines.codes) > count or lines.titles):
        _warn(f"{file.path}: {first!r} is read as the first label. If it is a header, it shifts every label.")
    texts = [
        row[0] if len(row) == 1 else text if row else "" for text, row in zip(lines.texts, lines.columns, strict=True)
    ]
    return parse_labels(codes, texts)


def _read(file: File, count: int) -> _Lines:
    blocks = [block.dictionary_encode() for block in line_blocks(file)]
    encoded = pa.chunked_array(blocks, pa.dictionary(pa.int32(), pa.string())).combine_chunks()
    texts = encoded.dictionary.to_pylist()
    try:
        columns = [_split(text) for text in texts]
    except csv.Error as error:
        raise file.error(f"not a list of labels: {error}.") from None
    filled = np.array([bool(row) for row in columns], bool)
    numeric = np.array([bool(row) and all(map(_is_number, row)) for row in columns], bool)
    lines = _Lines(encoded.indices.to_numpy(), texts, columns, filled, numeric)
    # Words above numbers are labels themselves when they are needed to make up the count.
    below = replace(lines, codes=lines.codes[lines.titles :])
    needed = len(below.codes) < count or np.array_equal(lines.labels, lines.codes[:count])
    return lines if needed else below


def _split(text: str) -> list[str]:
    delimiter = next((mark for mark in "\t;" if mark in text), ",")
    row = [field.strip() for field in next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))]
    while row and not row[-1]:
        row.pop()
    # Spaces part numbers, but belong to a label such as "amino acid".
    return row[0].split() if len(row) == 1 and all(map(_is_number, row[0].split())) else row


def _is_number(text: str) -> bool:
    return bool(NUMBER.fullmatch(text)) or text.lower() == "nan"


def _aligned(lines: _Lines, count: int) -> np.ndarray | None:
    """One line for each item, if empty lines are all stray or, up to the last item, all missing labels."""
    if len(labels := lines.labels) == count:
        return labels
    if len(lines.codes) >= count and not lines.filled[lines.codes[count:]].any():
        return lines.codes[:count]
    return None


def _mismatch(file: File, lines: _Lines, items: str) -> InputError:
    labels = lines.labels
    cause = f"{len(labels)} labels for {items}."
    if empty := len(lines.codes) - len(labels):
        cause += f" Counting its {empty} empty lines as missing labels does not fit either."
    if len(labels) and not lines.numeric[labels[0]] and labels[0] not in labels[1:]:
        cause += f" If the first line, {lines.texts[labels[0]][:60]!r}, is a header, remove it."
    return file.error(cause)


def _warn(message: str) -> None:
    warnings.warn(message, DataWarning, stacklevel=2)
