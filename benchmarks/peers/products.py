"""The best neighbours under B Bᵀ, by scipy and by sparse_dot_topn."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.sparse import csr_matrix

from gchgnn.ops.metapaths import Links

BLOCK = 128  # rows at a time, whose dense products stay in the cache


def to_scipy(links: Links) -> list[csr_matrix]:
    """B_k for each type, with its own columns only."""
    matrices = []
    for index in range(len(links.sizes)):
        rows = links.of_type(index).matrix
        columns = (rows.values - rows.values.min()).numpy()
        matrices.append(csr_matrix((np.ones(len(columns), np.float32), columns, rows.ptr.int().numpy())))
    return matrices


def _best(rows: np.ndarray, top: int) -> np.ndarray:
    return np.sort(np.take_along_axis(rows, rows.argpartition(-top)[:, -top:], 1))[:, ::-1]


def scipy_top(matrices: list[csr_matrix], sizes: np.ndarray, top: int, threads: int) -> np.ndarray:
    """[lists, graphs, top] of similarities: a list for each type, and one for their mean if there are several."""
    transposed = [matrix.T.tocsr() for matrix in matrices]

    def block(start: int) -> np.ndarray:
        rows, similarities = slice(start, start + BLOCK), []
        for matrix, other, size in zip(matrices, transposed, sizes, strict=True):
            shared = (matrix[rows] @ other).toarray()
            shared /= np.maximum(size[rows, None], 1) + size - shared
            np.fill_diagonal(shared[:, rows], 0)
            similarities.append(shared)
        if len(similarities) > 1:
            similarities.append(sum(similarities) / len(similarities))
        return np.stack([_best(each, top) for each in similarities])

    with ThreadPoolExecutor(threads) as pool:  # scipy's products release the lock
        return np.concatenate(list(pool.map(block, range(0, sizes.shape[1], BLOCK))), 1)


def topn_top(matrices: list[csr_matrix], top: int, threads: int) -> list[csr_matrix]:
    """The largest raw products of each type, a graph's own among them."""
    from sparse_dot_topn import sp_matmul_topn

    return [sp_matmul_topn(matrix, matrix.T.tocsr(), top, sort=True, n_threads=threads) for matrix in matrices]
