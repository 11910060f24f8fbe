"""Writing results as tables."""

import csv
import json
import math
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pyarrow as pa

from gchgnn.errors import InputError
from gchgnn.graphs.coded import NUMBER

Columns = dict[str, np.ndarray]
TABLE_SUFFIXES = (".csv", ".parquet")


def columns_of(rows: Sequence[Mapping[str, Any]], names: Sequence[str]) -> Columns:
    """None stands where a row lacks a column."""
    return {name: np.fromiter((row.get(name) for row in rows), object, len(rows)) for name in names}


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

            parquet.write_table(pa.table({name: _arrow(column) for name, column in columns.items()}), partial)
        else:
            with partial.open("w", encoding="utf-8", newline="") as file:
                _write_csv(columns, file)


def as_json(columns: Columns) -> str:
    """One object, whose "rows" are objects too. A missing number is null."""
    cells = (
        [None if isinstance(value, float) and not math.isfinite(value) else value for value in column.tolist()]
        for column in columns.values()
    )
    return json.dumps({"rows": [dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True)]}, default=str)


def write_vectors(ids: np.ndarray, vectors: np.ndarray, errors: np.ndarray, path: Path | None) -> None:
    """A bare matrix as `.npy`, or a table with the columns id, z0, z1, ..., error."""
    if path is None or path.suffix.lower() != ".npy":
        columns = {f"z{index}": column for index, column in enumerate(vectors.T)}
        return write_table({"id": ids} | columns | {"error": errors}, path)
    with replacing(path) as partial, partial.open("wb") as file:
        np.save(file, vectors)


def _arrow(column: np.ndarray) -> pa.Array:
    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # ids of several kinds
        return pa.array([None if value is None else _text(value) for value in column], pa.string())


def _text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, list) else str(value)


def _write_csv(columns: Columns, file: TextIO) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(_inert, columns))
    cells = (map(_inert, column) for column in columns.values())
    writer.writerows(zip(*cells, strict=True))


def _inert(value: Any) -> Any:
    """A spreadsheet would run a cell that starts like a formula; an apostrophe keeps it text."""
    if not isinstance(value, str):
        return _text(value) if isinstance(value, list) else value if value == value else None
    risky = value.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{value}" if risky and len(value) > 1 and not NUMBER.fullmatch(value) else value
