"""Molecule-like graphs in any number, written as a TU folder: python -m benchmarks.molecular COUNT DIR

A graph grows by bonding fragments to atoms that have a free valence. Graphs come in series that share their first
fragments, as analogues share a scaffold. A smaller collection is the start of a larger one.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.folder import Chunk, write_tu

ELEMENTS = "CNOSFLBPI"  # L is chlorine and B is bromine
BONDS = "-=#:"
CHUNK, MAX_ATOMS, MAX_SERIES = 10_000, 96, 10**6

# Frequency, atoms, free valences, and the bond from each atom to the next. A bond after the last atom closes a ring.
# A third atom after "(" hangs on the first, and the first atom bonds to the rest of the graph.
FRAGMENTS = (
    (26, "C", "3", ""),
    (8, "CC", "22", "-"),
    (7, "N", "3", ""),
    (11, "O", "2", ""),
    (1.8, "S", "2", ""),
    (1.0, "F", "1", ""),
    (2.2, "L", "1", ""),
    (0.4, "B", "1", ""),
    (0.1, "I", "1", ""),
    (5, "CO", "20", "="),
    (2, "CC", "22", "="),
    (1.5, "CN", "21", "="),
    (0.7, "CN", "10", "#"),
    (0.3, "PO", "30", "="),
    (3, "CON", "102", "=("),
    (3, "COO", "101", "=("),
    (0.8, "NOO", "100", "=("),
    (10, "CCCCCC", "111111", "::::::"),
    (1.2, "CCNCCC", "110111", "::::::"),
    (0.8, "CNCNCC", "101011", "::::::"),
    (0.8, "NCNCC", "11011", ":::::"),
    (0.5, "CSCCC", "10111", ":::::"),
    (0.3, "COCCC", "10111", ":::::"),
    (1.0, "CCCCCC", "211211", "------"),
    (0.6, "NCCNCC", "111111", "------"),
    (1.0, "COCCC", "10111", "-----"),
)


def _bonds_of(atoms: str, bonds: str) -> np.ndarray:
    rows = [
        (0, i + 1, 0) if bond == "(" else (i, (i + 1) % len(atoms), BONDS.index(bond)) for i, bond in enumerate(bonds)
    ]
    return np.array(rows, np.int64).reshape(-1, 3)


def _uniform(owners: np.ndarray, draw: int) -> np.ndarray:
    """A number in [0, 1) that depends on the owner and the draw alone, by SplitMix64's mixing."""
    x = (owners.astype(np.uint64) * np.uint64(1024) + np.uint64(draw + 1)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        x = (x ^ (x >> np.uint64(shift))) * np.uint64(factor)
    return (x >> np.uint64(11)) / 2**53


def grow(first: int, count: int) -> Chunk:
    """Graphs `first` to `first + count`, all of them one fragment at a time."""
    own = MAX_SERIES + first + np.arange(count)
    series = (MAX_SERIES ** _uniform(own, 0) ** 0.55).astype(np.int64) - 1  # a few large series and many small ones
    wanted = (11.5 + 13 * (-np.log1p(-_uniform(series, 1))) ** 0.8 + 4 * _uniform(own, 1)).clip(max=MAX_ATOMS - 6)
    shared = wanted * 0.6
    thresholds = np.cumsum([fragment[0] for fragment in FRAGMENTS])
    effects = np.random.default_rng(0).normal(size=(len(ELEMENTS), len(FRAGMENTS)))
    atoms, free = np.zeros((2, count, MAX_ATOMS), np.int8)
    sizes, activity, bonds = np.zeros(count, np.int64), np.zeros(count), []
    for step in range(MAX_ATOMS):
        if not len(rows := np.flatnonzero((sizes < wanted) & (free.any(1) | (sizes == 0)))):
            break
        owners = np.where(sizes[rows] < shared[rows], series[rows], own[rows])
        # The newest atoms are the likeliest sites, which gives chains, and other elements bond mostly to carbon.
        valences = free[rows].cumsum(1, dtype=np.int16)
        place = (valences[:, -1] * _uniform(owners, 2 * step + 3) ** 0.2).astype(np.int16)
        sites = (valences > place[:, None]).argmax(1)
        kinds = np.searchsorted(thresholds, thresholds[-1] * _uniform(owners, 2 * step + 4))
        hetero = np.array([fragment[1][0] != "C" for fragment in FRAGMENTS])[kinds]
        closed = np.array([sum(map(int, fragment[2])) == 1 for fragment in FRAGMENTS])[kinds]
        kinds[(hetero & (atoms[rows, sites] != 0)) | (closed & (valences[:, -1] < 2))] = 0
        activity[rows] += effects[atoms[rows, sites], kinds] * (kinds > 1)
        starts = sizes[rows]
        for kind, (_, elements, valence, inner) in enumerate(FRAGMENTS):
            graphs, start = rows[kinds == kind], starts[kinds == kind]
            places = graphs[:, None], start[:, None] + np.arange(len(elements))
            atoms[places], free[places] = [ELEMENTS.index(e) for e in elements], [int(v) for v in valence]
            sizes[graphs] += len(elements)
            for u, v, bond in _bonds_of(elements, inner):
                bonds.append(np.column_stack([graphs, start + u, start + v, np.full(len(graphs), bond)]))
        if step:
            free[rows, sites] -= 1
            free[rows, starts] -= 1
            bonds.append(np.column_stack([rows, sites, starts, np.zeros_like(rows)]))
    edges = np.concatenate(bonds)
    chance = 1 / (1 + np.exp(-1.2 * activity))
    return Chunk(
        sizes,
        (4 * atoms + free)[np.arange(MAX_ATOMS) < sizes[:, None]],  # the element and its hydrogens
        edges[edges[:, 0].argsort(kind="stable")],
        (_uniform(own, 2) < chance).astype(np.int8),
    )


def write_molecular(count: int, folder: Path) -> None:
    write_tu((grow(first, min(CHUNK, count - first)) for first in range(0, count, CHUNK)), folder, "MOLECULAR")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Write molecule-like graphs as a TU folder.")
    parser.add_argument("count", type=int)
    parser.add_argument("folder", type=Path)
    write_molecular(**vars(parser.parse_args()))
