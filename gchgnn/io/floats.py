"""Files with equally many real numbers on each line."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gchgnn.graphs.coded import NUMBER
from gchgnn.io.files import File
from gchgnn.io.integers import data_rows


def read_floats(file: File) -> np.ndarray:
    """float64 [rows, columns], where the first row sets the number of columns."""
    blocks, columns = [np.empty(0)], 0
    for lines, numbers in data_rows(file):
        if not len(lines):
            continue
        rows = pc.ascii_split_whitespace(lines)
        widths = pc.list_value_length(rows).to_numpy()
        columns = columns or int(widths[0])
        if (wrong := widths != columns).any():
            row = wrong.argmax()
            raise file.error(f"{widths[row]} values, where the first row has {columns}.", numbers[row])
        words = rows.flatten()
        try:
            blocks.append(pc.cast(words, pa.float64()).to_numpy())
        except pa.ArrowInvalid:
            numeric = pc.match_substring_regex(words, f"^({NUMBER.pattern}|[+-]?(nan|inf))$", ignore_case=True)
            at = pc.index(numeric, False).as_py()
            raise file.error(f"{words[at].as_py()[:60]!r} is not a number.", numbers[at // columns]) from None
    return np.concatenate(blocks).reshape(-1, columns or 1)
