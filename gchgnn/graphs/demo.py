"""Generated graphs for trying the package without data."""

import numpy as np

from gchgnn.errors import InputError
from gchgnn.graphs.checks import check_size
from gchgnn.graphs.coded import Coded
from gchgnn.graphs.collection import GraphCollection
from gchgnn.graphs.ragged import pointers

_ELEMENTS = ("C", "N", "O", "S")
_MOTIF = np.array([1, 0, 2, 0, 0])  # the same atoms in both classes, so that only the bonds tell them apart
_SMALLEST, _LARGEST = 12, 30


def demo_graphs(count: int = 600, seed: int = 0) -> GraphCollection:
    """Molecule-like random trees whose last five atoms form a "ring" or a "star", which is the class."""
    if count < 0:
        raise InputError(f"The number of demo graphs must be 0 or more, not {count}.")
    check_size(count, count * _LARGEST)
    rng = np.random.default_rng(seed)
    sizes = rng.integers(_SMALLEST, _LARGEST + 1, count)
    ring = rng.permutation(count) % 2 == 0
    ptr = pointers(sizes)
    nodes, starts = np.arange(ptr[-1]), np.repeat(ptr[:-1], sizes)
    motif = ptr[1:, None] - len(_MOTIF) + np.arange(len(_MOTIF))  # [count, 5]

    parents = np.maximum(nodes - rng.choice([1, 2, 3], len(nodes), p=[0.7, 0.2, 0.1]), starts)
    parents[motif[:, 1:]] = np.where(ring[:, None], motif[:, :-1], motif[:, :1])
    bonds = np.column_stack([nodes, parents])[nodes != starts]
    closures = motif[ring][:, [0, -1]]
    elements = rng.choice(len(_ELEMENTS), len(nodes), p=[0.65, 0.15, 0.15, 0.05]).astype(np.int32)
    elements[motif] = _MOTIF
    return GraphCollection.from_edges(
        sizes,
        np.concatenate([bonds, closures]),
        node_labels=Coded(elements, _ELEMENTS),
        labels=np.where(ring, "ring", "star"),
        ids=np.arange(1, count + 1),
        name="generated demo",
    )
