"""Writing results as tables."""

import csv
import json
import math
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, TextIO

import numpy as np
import pyarrow as pa

from gchgnn.errors import InputError
from gchgnn.graphs.coded import NUMBER

Columns = dict[str, np.ndarray]
TABLE_SUFFIXES = (".csv", ".parquet")


@dataclass(frozen=True)
class Part:
    """Some rows of a table."""

    columns: Columns
    typical: Columns  # values that set a column's type, where these rows might not show it


Append = Callable[[Part], None]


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
    return f'{{"rows": [{_json_rows(columns)}]}}'


def _json_rows(columns: Columns) -> str:
    cells = (
        [None if isinstance(value, float) and not math.isfinite(value) else value for value in column.tolist()]
        for column in columns.values()
    )
    return json.dumps([dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True)], default=str)[1:-1]


def vector_columns(ids: np.ndarray, vectors: np.ndarray, errors: np.ndarray) -> Columns:
    return {"id": ids} | {f"z{index}": column for index, column in enumerate(vectors.T)} | {"error": errors}


@contextmanager
def appending(path: Path | None, as_json: bool = False) -> Iterator[Append]:
    """A function that writes a table's next part, so that the whole is never in memory. `.npy` takes z0, z1, ...

    Standard output gets JSON if `as_json`, and otherwise CSV if there is no `path`.
    """
    with ExitStack() as stack:
        writers = [stack.enter_context(_json_parts())] if as_json else [] if path else [_csv_parts(sys.stdout)]
        if path is not None:
            partial, suffix = stack.enter_context(replacing(path)), path.suffix.lower()
            if suffix == ".csv":
                writers.append(_csv_parts(stack.enter_context(partial.open("w", encoding="utf-8", newline=""))))
            else:
                file = stack.enter_context(partial.open("wb"))
                writers.append(_npy_parts(file) if suffix == ".npy" else _parquet_parts(file, stack))

        def append(part: Part) -> None:
            for write in writers:
                write(part)

        yield append


@contextmanager
def _json_parts() -> Iterator[Append]:
    before = '{"rows": ['

    def append(part: Part) -> None:
        nonlocal before
        sys.stdout.write(before + _json_rows(part.columns))
        before = ", "

    yield append
    print("]}")


def _csv_parts(file: TextIO) -> Append:
    first = True

    def append(part: Part) -> None:
        nonlocal first
        _write_csv(part.columns, file, header=first)
        file.flush()
        first = False

    return append


def _npy_parts(file: BinaryIO) -> Append:
    rows = 0

    def append(part: Part) -> None:
        nonlocal rows
        vectors = np.stack([column for name, column in part.columns.items() if name.startswith("z")], 1)
        rows += len(vectors)
        file.seek(0)  # NumPy pads the header, so its length does not depend on the number of rows
        header = {"descr": vectors.dtype.str, "fortran_order": False, "shape": (rows, vectors.shape[1])}
        np.lib.format.write_array_header_1_0(file, header)
        file.seek(0, os.SEEK_END)
        file.write(vectors.tobytes())

    return append


def _parquet_parts(file: BinaryIO, stack: ExitStack) -> Append:
    from pyarrow import parquet

    writer = None
    kinds: dict[str, pa.DataType] = {"error": pa.string()}

    def append(part: Part) -> None:
        nonlocal writer
        if writer is None:
            kinds.update((name, _arrow(values).type) for name, values in part.typical.items())
        table = pa.table({name: _typed(column, kinds.get(name)) for name, column in part.columns.items()})
        writer = writer or stack.enter_context(parquet.ParquetWriter(file, table.schema))
        writer.write_table(table)

    return append


def _typed(column: np.ndarray, kind: pa.DataType | None) -> pa.Array:
    if kind == pa.string():
        return pa.array([None if value is None else _text(value) for value in column], kind)
    return pa.array(column, kind, from_pandas=True)


def _arrow(column: np.ndarray) -> pa.Array:
    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # ids of several kinds
        return _typed(column, pa.string())


def _text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, list) else str(value)


def _write_csv(columns: Columns, file: TextIO, header: bool = True) -> None:
    writer = csv.writer(file, lineterminator="\n")
    if header:
        writer.writerow(map(_inert, columns))
    cells = (c if c.dtype.kind == "f" and not np.isnan(c).any() else map(_inert, c) for c in columns.values())
    writer.writerows(zip(*cells, strict=True))


def _inert(value: Any) -> Any:
    """A spreadsheet would run a cell that starts like a formula; an apostrophe keeps it text."""
    if not isinstance(value, str):
        return _text(value) if isinstance(value, list) else value if value == value else None
    risky = value.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{value}" if risky and len(value) > 1 and not NUMBER.fullmatch(value) else value
