"""Which nodes the occurrences of a subgraph cover. Only explanations ask, for one graph at a time."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from gchgnn.supernodes.block import Block

Cover = Callable[[np.ndarray], np.ndarray]  # from the places of some items to the ascending nodes that they cover
Extent = Callable[[Block], Cover]


def _matrix(block: Block) -> csr_array:
    graph, size = block.graphs, len(block.node_keys)
    return csr_array((np.ones(len(graph.neighbours), bool), graph.neighbours, graph.edge_ptr), shape=(size, size))


def _ends(block: Block) -> np.ndarray:
    """[2, half-edges]"""
    return np.array([end.cpu().numpy() for end in block.adjacency.ends()])


def around(radius: int) -> Extent:
    def extent(block: Block) -> Cover:
        matrix = _matrix(block)

        def cover(roots: np.ndarray) -> np.ndarray:
            reached = np.zeros(matrix.shape[0], bool)
            reached[roots] = True
            for _ in range(radius):
                reached |= matrix @ reached
            return np.flatnonzero(reached)

        return cover

    return extent


def edge(block: Block) -> Cover:
    ends = _ends(block)
    return lambda edges: np.unique(ends[:, edges])


def edge_with_triangles(block: Block) -> Cover:
    matrix, (u, v) = _matrix(block).toarray(), _ends(block)

    def cover(edges: np.ndarray) -> np.ndarray:
        reached = np.zeros(len(matrix), bool)
        reached[u[edges]] = reached[v[edges]] = True
        for part in np.array_split(edges, len(edges) // 1024 + 1):
            reached |= (matrix[u[part]] & matrix[v[part]]).any(0)
        return np.flatnonzero(reached)

    return cover


def each_attribute(of_one: Extent) -> Extent:
    """For a type that has an item for each attribute of each node or half-edge."""

    def extent(block: Block) -> Cover:
        cover = of_one(block)
        return lambda items: cover(items // block.ranks.shape[1])

    return extent
