"""Graphs of a chosen shape: random ones for the studies, and awkward ones."""

import numpy as np

from benchmarks.folder import Chunk


def random_graphs(graphs: int, nodes: int, degree: int, alphabet: int = 4) -> Chunk:
    """Exactly `nodes * degree // 2` distinct edges each. The class is whether label 0 is commoner than usual."""
    rng, pairs, count = np.random.default_rng(0), np.column_stack(np.triu_indices(nodes, 1)), nodes * degree // 2
    chosen = np.concatenate([rng.choice(len(pairs), count, replace=False) for _ in range(graphs)])
    edges = np.column_stack([np.arange(graphs).repeat(count), pairs[chosen], np.zeros_like(chosen)])
    node_labels = rng.integers(alphabet, size=(graphs, nodes))
    ranks = (node_labels == 0).sum(1).argsort(kind="stable").argsort()
    return Chunk(np.full(graphs, nodes), node_labels.ravel(), edges, 2 * ranks // graphs)


def _among_others(nodes: int, u: np.ndarray, v: np.ndarray) -> list[Chunk]:
    """Without node labels, so that the structural types are chosen, which count triangles."""
    edges = np.column_stack([np.zeros_like(u), u, v, np.zeros_like(u)])
    return [Chunk(np.array([nodes]), np.zeros(nodes, int), edges, np.array([0])), random_graphs(200, 20, 4, 1)]


def hub(degree: int) -> list[Chunk]:
    return _among_others(degree + 1, np.zeros(degree, int), 1 + np.arange(degree))


def clique(nodes: int) -> list[Chunk]:
    return _among_others(nodes, *np.triu_indices(nodes, 1))


def identical(graphs: int) -> list[Chunk]:
    one = random_graphs(1, 27, 2)
    edges = np.tile(one.edges, (graphs, 1))
    edges[:, 0] = np.arange(graphs).repeat(len(one.edges))
    return [Chunk(one.sizes.repeat(graphs), np.tile(one.node_labels, graphs), edges, np.arange(graphs) % 2)]
