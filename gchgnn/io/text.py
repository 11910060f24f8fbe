"""What the readers of graph files share."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from gchgnn.errors import InputError
from gchgnn.io.files import File
from gchgnn.io.lines import line_blocks

_INTEGER = re.compile(r"0|-?[1-9]\d{0,17}", re.ASCII)


def read_lines(file: File) -> list[str]:
    return [line for block in line_blocks(file) for line in block.to_pylist()]


def data_lines(file: File) -> list[tuple[int, str]]:
    """The lines that are neither empty nor comments, each after its number."""
    return [(number, line) for number, line in enumerate(read_lines(file), 1) if line and line[0] not in "#%"]


def natural_key(text: str) -> list[Any]:
    """Sorts "g2" before "g10"."""
    parts = re.split(r"([0-9]+)", text.lower())
    return [(len(part.lstrip("0")), part.lstrip("0")) if index % 2 else part for index, part in enumerate(parts)]


def written_ids(texts: Iterable[str]) -> list[Any]:
    """Integers, if that loses no spelling."""
    texts = list(texts)
    return list(map(int, texts)) if all(map(_INTEGER.fullmatch, texts)) else texts


@contextmanager
def parsing(file: File, what: str) -> Iterator[None]:
    """Another library's parser meets bad input with errors of nearly any type."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cause = f"{error} is missing or unknown" if isinstance(error, KeyError) else str(error)
        raise file.error(f"not valid {what}: {' '.join(cause.split())[:200].rstrip('.')}.") from None
