"""Sharing work that holds the GIL, as RDKit's does, among processes."""

import multiprocessing
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from itertools import islice
from numbers import Integral
from typing import TypeVar

from gchgnn.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")


def batches(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """Python 3.12's `itertools.batched`."""
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def check_threads(threads: object) -> None:
    most = max(256, os.cpu_count() or 1)
    if threads is not None and not (isinstance(threads, Integral) and 1 <= int(threads) <= most):
        raise InputError(f"threads must be a whole number from 1 to {most:,}, not {threads!r}.")


def usable_cores(threads: int | None) -> int:
    """At most `threads`, or else OMP_NUM_THREADS, which torch follows too."""
    check_threads(threads)
    # A worker's pool has shared the cores out already. A daemonic one may have no children, and others hang on theirs.
    if multiprocessing.parent_process() is not None:
        return 1
    from joblib import cpu_count

    limit = os.environ.get("OMP_NUM_THREADS", "")
    return min(cpu_count(), int(threads or (limit.isdecimal() and int(limit)) or cpu_count()))


def map_on_cores(function: Callable[[Item], Result], tasks: Sequence[Item], cores: int) -> list[Result]:
    """The results in order. Loky's processes import `function`'s module but not the caller's script, and are reused."""
    if cores == 1:
        return list(map(function, tasks))
    from joblib import Parallel, delayed

    try:
        return Parallel(min(cores, len(tasks)), "loky", batch_size=1)(map(delayed(function), tasks))
    except BrokenExecutor:
        raise InputError(
            "A process that was reading the input died, perhaps for lack of memory. "
            "Try again with --threads 1, or with OMP_NUM_THREADS=1."
        ) from None
