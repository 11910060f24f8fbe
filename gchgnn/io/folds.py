"""The test fold of each graph."""

from os import PathLike
from pathlib import Path

import numpy as np

from gchgnn.io.files import File
from gchgnn.io.integers import read_integers, row_error


def read_folds(path: str | PathLike[str], count: int) -> np.ndarray:
    """int64 [count], from a file with one fold number a line, in graph order."""
    file = File.on_disk(Path(path).expanduser())
    folds = read_integers(file, 1)[:, 0]
    if len(folds) != count:
        raise file.error(f"{len(folds)} fold numbers for {count} graphs. Each graph needs one, in order.")
    if (negative := folds < 0).any():
        row = negative.argmax()
        raise row_error(file, row, f"the fold number {folds[row]} is negative.")
    return folds.astype(np.int64)
