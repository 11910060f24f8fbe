"""Files with a fixed number of integers on each line."""

from array import array
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from gchgnn.errors import InputError
from gchgnn.graphs.coded import NUMBER
from gchgnn.io.files import File
from gchgnn.io.lines import line_blocks

_BLOCK = 1 << 22  # bytes
_LARGEST = 2**31 - 1
_TITLE_LINES = 20


def read_integers(file: File, columns: int) -> np.ndarray:
    """int32 [rows, columns]. Empty lines, and titles or a header above the first row, are passed over."""
    try:
        return _read_plain(file, columns)
    except pa.ArrowInvalid:
        pass  # another layout or a fault: the slower parser tells which, and where
    blocks = [_parse(file, lines, numbers, columns) for lines, numbers in data_rows(file)]
    return np.concatenate([np.empty((0, columns), np.int32), *blocks])


def row_error(file: File, row: int | np.integer, cause: str) -> InputError:
    """An error that names the line from which `read_integers` took a row."""
    for _, numbers in data_rows(file):
        if row < len(numbers):
            return file.error(cause, numbers[row])
        row -= len(numbers)
    return file.error(cause)


def _read_plain(file: File, columns: int) -> np.ndarray:
    names = [str(column) for column in range(columns)]
    reading = pyarrow.csv.ReadOptions(column_names=names, use_threads=False)
    converting = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.int32()), null_values=[])
    values = array("i")  # it grows in place, where a list of blocks would be held twice
    with file.open() as stream:
        while text := stream.read(_BLOCK) + stream.readline():
            table = pyarrow.csv.read_csv(pa.BufferReader(text), reading, convert_options=converting)
            values.frombytes(np.column_stack([column.to_numpy() for column in table.columns]).tobytes())
    return np.frombuffer(values, np.int32).reshape(-1, columns)


def data_rows(file: File) -> Iterator[tuple[pa.Array, np.ndarray]]:
    """Blocks of the lines that hold data, with spaces between their values, and their line numbers."""
    before = 0
    for lines in line_blocks(file, blanked=',;"'):
        rows = np.flatnonzero(pc.binary_length(lines).to_numpy())
        if not before:
            # Text that no row follows is not a title, and is left to be reported.
            top = lines.take(rows[:_TITLE_LINES]).to_pylist()
            rows = rows[next((at for at, line in enumerate(top) if not _is_title(line)), 0) :]
        yield lines.take(rows), rows + before + 1
        before += len(lines)


def _is_title(line: str) -> bool:
    # "x 2" may be a damaged row, so a line with a number among a few words is not passed over.
    words = line.split()
    return line[0] == "#" or not (
        words[0].lower() == "nan" or NUMBER.match(line) or (len(words) <= 2 and NUMBER.fullmatch(words[-1]))
    )


def _parse(file: File, lines: pa.Array, numbers: np.ndarray, columns: int) -> np.ndarray:
    rows = pc.ascii_split_whitespace(lines)
    widths = pc.list_value_length(rows).to_numpy()
    if (wrong := widths != columns).any():
        row = wrong.argmax()
        expected = "one whole number" if columns == 1 else f"{columns} whole numbers"
        raise file.error(f"expected {expected}, but found {lines[row].as_py()[:60]!r}.", numbers[row])
    words = rows.flatten()
    # Through floats, since numpy.savetxt and spreadsheets write 3 as 3.0 or 3.000e+00.
    try:
        values = pc.cast(words, pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        numeric = pc.match_substring_regex(words, f"^({NUMBER.pattern})$")
        values = pc.cast(pc.if_else(numeric, words, "nan"), pa.float64()).to_numpy()
    whole = values == np.floor(values)
    if (wrong := ~whole | (np.abs(values) > _LARGEST)).any():
        at = wrong.argmax()
        cause = f"is beyond the limit of {_LARGEST:,}" if whole[at] else "is not a whole number"
        raise file.error(f"{words[at].as_py()[:60]!r} {cause}.", numbers[at // columns])
    return values.astype(np.int32).reshape(-1, columns)
