"""Index arithmetic on rows of unequal length."""

import numpy as np


def pointers(counts: np.ndarray) -> np.ndarray:
    """Where each row starts, and then where the last one ends."""
    ptr = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=ptr[1:])
    return ptr


def gather(ptr: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pointers of `rows` laid end to end, and the old place of each of their items."""
    starts = ptr[rows]
    counts = ptr[rows + 1] - starts
    new_ptr = pointers(counts)
    items = np.repeat(starts - new_ptr[:-1], counts)
    items += np.arange(len(items))
    return new_ptr, items


def places(ptr: np.ndarray) -> np.ndarray:
    """Each item's place within its row."""
    return np.arange(ptr[-1]) - np.repeat(ptr[:-1], np.diff(ptr))


def run_starts(values: np.ndarray) -> np.ndarray:
    """A mask of the items that differ from the one before."""
    first = np.ones(len(values), bool)
    first[1:] = values[1:] != values[:-1]
    return first
