"""How alike two graphs are to a predictor."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from gchgnn.ops.metapaths import Links, similarity
from gchgnn.supernodes.extraction import Supernodes
from gchgnn.supernodes.vocabulary import Vocabulary
from gchgnn.training import Features

EMBEDDING_SHARE = 0.25
SIZE_WEIGHT = 0.2
_TILE = 1 << 20  # entries blended at a time, which then stay in the cache


@dataclass(frozen=True, eq=False)
class Kernel:
    """The exact metapath similarity to some landmark graphs, blended with Gaussians of the embeddings and sizes.

    It has a vocabulary of its own, so a supernode too rare for the network still counts here.
    """

    supernodes: Supernodes
    embeddings: Tensor  # [landmarks, width]
    covariates: Tensor  # [landmarks, 0 or more]
    sizes: Tensor  # [landmarks, 2]
    whitening: Tensor  # [2, 2], of the sizes
    share: float  # of the embeddings' Gaussian

    @cached_property
    def _known(self) -> tuple[Vocabulary, Links]:
        vocabulary = Vocabulary.of(self.supernodes)
        return vocabulary, vocabulary.link(self.supernodes)

    def __call__(self, graphs: Features) -> Tensor:
        """[graphs, landmarks]"""
        vocabulary, landmarks = self._known
        matrix = similarity(vocabulary.link(graphs.supernodes), landmarks)
        embedded, covaried = _Gaussian(self.embeddings, reach=1), _Gaussian(self.covariates, reach=2)
        sized = _Gaussian(self.sizes @ self.whitening, reach=4, variance=1)
        step = len(graphs) + 1 if matrix.is_cuda else _TILE // len(landmarks) + 1
        for start in range(0, len(graphs), step):
            rows = slice(start, start + step)
            tile = matrix[rows]
            if self.share:
                tile.lerp_(embedded(graphs.embeddings[rows]), self.share)
            # Structure counts for more between graphs of like size, and size alone counts a little.
            near = sized(graphs.sizes[rows] @ self.whitening)
            tile.addcmul_(tile, near).mul_(0.5).add_(near, alpha=SIZE_WEIGHT)
            if width := self.covariates.shape[1]:
                # Covariates act smoothly, linearly beyond their range, and together with the structure.
                near = covaried(graphs.covariates[rows])
                tile.addcmul_(tile, near).add_(near)
                tile.addmm_(graphs.covariates[rows], self.covariates.T, alpha=1 / width).mul_(0.5)
            tile.add_(1)  # an intercept
        return matrix


def whitening_of(sizes: Tensor) -> Tensor:
    """Nodes and edges rise together. Whitening gives their ratio as much say as their sum."""
    centred = (sizes - sizes.mean(0)).double()
    variances, axes = torch.linalg.eigh(centred.T @ centred / len(sizes))
    return (axes / (variances + 1e-3).sqrt()).float().contiguous()  # the floor is a difference of 3%


class _Gaussian:
    """Around each of some rows. Its squared width is `reach` times their variance."""

    def __init__(self, rows: Tensor, reach: float, variance: float | None = None) -> None:
        self.centre = rows.mean(0)
        rows = rows - self.centre
        squares = rows.square().sum(1, keepdim=True)
        # With these columns, one product gives the whole exponent.
        self.rows = torch.cat([2 * rows, -squares, -torch.ones_like(squares)], 1)
        self.rows /= reach * (variance or squares.mean().clamp(min=1e-6))

    def __call__(self, x: Tensor) -> Tensor:
        x = x - self.centre
        squares = x.square().sum(1, keepdim=True)
        # Below the lower bound, results would be subnormal, which is slow.
        return (torch.cat([x, torch.ones_like(squares), squares], 1) @ self.rows.T).clamp_(-30, 0).exp_()
