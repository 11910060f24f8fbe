"""Writing results as tables."""

import csv
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pyarrow as pa

from gchgnn.errors import InputError
from gchgnn.graphs.coded import NUMBER

Columns = dict[str, np.ndarray]
TABLE_SUFFIXES = (".csv", ".parquet")


def check_output(path: Path | None, suffixes: tuple[str, ...] = TABLE_SUFFIXES) -> None:
    """Refuse, before the work is done, a file that could not be written."""
    if path is None:
        return
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: the output's name must end in {' or '.join(suffixes)}.")
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{path}: {'is a folder' if path.is_dir() else 'its folder does not exist'}.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which takes the place of `path` only when it is complete."""
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_table(columns: Columns, path: Path | None) -> None:
    """CSV or Parquet, by the file's name. Without a file, CSV goes to standard output."""
    check_output(path)
    if path is None:
        return _write_csv(columns, sys.stdout)
    with replacing(path) as partial:
        if path.suffix.lower() == ".parquet":
            from pyarrow import parquet

            parquet.write_table(pa.table(columns), partial)
        else:
            with partial.open("w", encoding="utf-8", newline="") as file:
                _write_csv(columns, file)


def write_vectors(ids: np.ndarray, vectors: np.ndarray, path: Path | None) -> None:
    """A bare matrix as `.npy`, or a table with the columns id, z0, z1, ..."""
    if path is None or path.suffix.lower() != ".npy":
        return write_table({"id": ids} | {f"z{index}": column for index, column in enumerate(vectors.T)}, path)
    with replacing(path) as partial, partial.open("wb") as file:
        np.save(file, vectors)


def _write_csv(columns: Columns, file: TextIO) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(_inert, columns))
    cells = (column if column.dtype.kind in "biuf" else map(_inert, column) for column in columns.values())
    writer.writerows(zip(*cells, strict=True))


def _inert(value: Any) -> Any:
    """A spreadsheet would run a cell that starts like a formula; an apostrophe keeps it text."""
    risky = isinstance(value, str) and value.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{value}" if risky and len(value) > 1 and not NUMBER.fullmatch(value) else value
