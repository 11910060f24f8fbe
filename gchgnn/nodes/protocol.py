"""Which nodes train, validate and test."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gchgnn.errors import InputError
from gchgnn.graphs import canonical_text
from gchgnn.graphs.labels import encode_classes
from gchgnn.io.columns import listed
from gchgnn.nodes.graph import only

HELD_OUT = 0.2


def _hold_out(split: np.ndarray, codes: np.ndarray, part: str, seed: int, keep: int = 1) -> np.ndarray:
    """The split, in which a share of each class's training nodes has moved to `part`. Each class keeps `keep`."""
    split = split.copy()
    for nodes in _by_class(split, codes, seed).values():
        split[nodes[: min(max(1, round(HELD_OUT * len(nodes))), max(0, len(nodes) - keep))]] = part
    return split


def completed(split: np.ndarray, labels: np.ndarray, seed: int, test: bool = False) -> np.ndarray:
    """The labelled nodes' parts. Without training nodes, those in no part train; parts that are missing are drawn."""
    codes = encode_classes(labels)[1]
    split = np.where(codes >= 0, split if (split == "train").any() else np.where(split == "", "train", split), "")
    if test and not (split == "test").any():
        split = _hold_out(split, codes, "test", seed)
    return split if (split == "valid").any() else _hold_out(split, codes, "valid", seed, keep=2)


def imbalanced(
    split: np.ndarray, labels: np.ndarray, ratio: float, minority: Sequence[Any] | None, seed: int
) -> np.ndarray:
    """Each minority class keeps 1 / `ratio` as many training nodes as the largest class has, and at least one.

    By default the minority is the later half of the sorted classes, with the middle one.
    """
    classes, codes = encode_classes(only(labels, split == "train"))
    names, members = [canonical_text(name) for name in classes], _by_class(split, codes, seed)
    wanted = names[len(names) // 2 :] if minority is None else [canonical_text(name) for name in minority]
    if unknown := [name for name in wanted if name not in names]:
        raise InputError(f"The minority class {unknown[0]!r} has no training node. The classes are {listed(names)}.")
    split, kept = split.copy(), max(1, round(max(map(len, members.values()), default=0) / ratio))
    for name in wanted:
        split[members[names.index(name)][kept:]] = ""
    return split


def _by_class(split: np.ndarray, codes: np.ndarray, seed: int) -> dict[int, np.ndarray]:
    """The training nodes of each class, shuffled."""
    nodes = np.random.default_rng(seed).permutation(np.flatnonzero(split == "train"))
    nodes = nodes[codes[nodes].argsort(kind="stable")]
    found, starts = np.unique(codes[nodes], return_index=True)
    return dict(zip(found.tolist(), np.split(nodes, starts[1:]), strict=False))
