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


@dataclass(frozen=True, eq=False)
class Kernel:
    """The exact metapath similarity to some landmark graphs, blended with a Gaussian of the embeddings.

    It has a vocabulary of its own, so a supernode too rare for the network still counts here.
    """

    supernodes: Supernodes
    embeddings: Tensor  # [landmarks, width]
    covariates: Tensor  # [landmarks, 0 or more]
    share: float  # of the Gaussian

    @cached_property
    def _known(self) -> tuple[Vocabulary, Links]:
        vocabulary = Vocabulary.of(self.supernodes)
        return vocabulary, vocabulary.link(self.supernodes)

    def __call__(self, graphs: Features) -> Tensor:
        """[graphs, landmarks]"""
        vocabulary, landmarks = self._known
        matrix = similarity(vocabulary.link(graphs.supernodes), landmarks)
        if self.share:
            matrix.lerp_(_gaussian(graphs.embeddings, self.embeddings, 1), self.share)
        if width := self.covariates.shape[1]:
            # Covariates act smoothly, linearly beyond their range, and together with the structure.
            near = _gaussian(graphs.covariates, self.covariates, 2)
            matrix = (
                torch.addcmul(matrix + near, matrix, near)
                .addmm_(graphs.covariates, self.covariates.T, alpha=1 / width)
                .div_(2)
            )
        return matrix


def _gaussian(x: Tensor, y: Tensor, reach: float) -> Tensor:
    """Its squared width is `reach` times the variance of the rows of y."""
    centre = y.mean(0)
    x, y = x - centre, y - centre
    variance = y.square().sum(1).mean().clamp(min=1e-6)
    squares = torch.addmm(y.square().sum(1), x, y.T, alpha=-2).add_(x.square().sum(1, keepdim=True))
    return squares.clamp_(min=0).div_(-reach * variance).exp_()
