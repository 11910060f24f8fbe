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
    share: float  # of the Gaussian

    @cached_property
    def _known(self) -> tuple[Vocabulary, Links]:
        vocabulary = Vocabulary.of(self.supernodes)
        return vocabulary, vocabulary.link(self.supernodes)

    def __call__(self, graphs: Features) -> Tensor:
        """[graphs, landmarks]"""
        vocabulary, landmarks = self._known
        matrix = similarity(vocabulary.link(graphs.supernodes), landmarks)
        if not self.share:
            return matrix
        centre = self.embeddings.mean(0)
        x, y = graphs.embeddings - centre, self.embeddings - centre
        spread = y.square().sum(1).mean().clamp(min=1e-6)
        squares = torch.addmm(y.square().sum(1), x, y.T, alpha=-2).add_(x.square().sum(1, keepdim=True))
        return matrix.lerp_(squares.clamp_(min=0).div_(-spread).exp_(), self.share)
