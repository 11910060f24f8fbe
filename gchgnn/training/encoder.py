"""A fitted encoder, and what it makes of graphs."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor, nn

from gchgnn.graphs import GraphCollection
from gchgnn.monitor import Monitor
from gchgnn.ops.metapaths import Links
from gchgnn.settings import Recipe, Settings
from gchgnn.supernodes.context import Context
from gchgnn.supernodes.extraction import Supernodes, extract
from gchgnn.supernodes.vocabulary import Vocabulary, coverage, first_holders
from gchgnn.training.covariates import Covariate

CHUNK = 2048  # graphs embedded at a time


@dataclass(frozen=True, eq=False)
class Features:
    """All that a predictor knows of some graphs."""

    supernodes: Supernodes
    embeddings: Tensor  # [graphs, width]
    coverage: Tensor  # [graphs]
    sizes: Tensor  # [graphs, 2]: log(1 + nodes) and log(1 + edges)
    covariates: Tensor  # [graphs, 0 or more]

    def __len__(self) -> int:
        return len(self.embeddings)

    def take(self, graphs: Tensor | np.ndarray) -> "Features":
        graphs = torch.as_tensor(graphs, device=self.embeddings.device)
        matrices = self.embeddings, self.coverage, self.sizes, self.covariates
        return Features(self.supernodes.take(graphs), *(matrix[graphs] for matrix in matrices))


class Encoder(nn.Module, ABC):
    """Maps graphs to vectors. Each preset is a subclass, which knows how to train itself."""

    def __init__(self, recipe: Recipe, vocabulary: Vocabulary, memory: dict[str, Tensor], context: Context) -> None:
        """`memory` is what a subclass keeps of the training graphs, beside its weights."""
        super().__init__()
        self.recipe, self.vocabulary, self.memory, self.context = recipe, vocabulary, memory, context
        self.covariates: tuple[Covariate, ...] = ()
        self.generator = torch.Generator().manual_seed(recipe.seed)

    @classmethod
    @abstractmethod
    def fit(
        cls,
        graphs: GraphCollection,
        settings: Settings,
        device: torch.device,
        monitor: Monitor,
        untrained: bool,
    ) -> "Fit": ...

    @abstractmethod
    def core_features(self, graphs: GraphCollection) -> Tensor:
        """[graphs, features]: each core supernode's x."""

    @abstractmethod
    def forward(self, links: Links, core_features: Tensor) -> Tensor:
        """The embeddings, in evaluation mode."""

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def sizes(self, graphs: GraphCollection) -> Tensor:
        counts = np.diff([graphs.node_ptr, graphs.edge_ptr[graphs.node_ptr] // 2]).T  # nodes, edges
        return torch.tensor(np.log1p(counts), dtype=torch.float32, device=self.device).contiguous()

    def chunks(self, count: int) -> tuple[Tensor, ...]:
        return torch.arange(count, device=self.device).split(CHUNK)

    @torch.no_grad()
    def describe(self, graphs: GraphCollection, supernodes: Supernodes | None = None) -> Features:
        """`supernodes`, if they are at hand, need not be extracted again."""
        if supernodes is None:
            supernodes = extract(graphs, self.vocabulary.by_type, self.device, self.context)
        return self.embed(supernodes, self.core_features(graphs), self.sizes(graphs))

    @torch.no_grad()
    def embed(self, supernodes: Supernodes, features: Tensor, sizes: Tensor) -> Features:
        embeddings, covered = [], []
        for chunk in self.chunks(len(features)):
            links = self.vocabulary.link(supernodes.take(chunk))
            embeddings.append(self(links, features[chunk]))
            covered.append(coverage(links))
        return Features(supernodes, torch.cat(embeddings), torch.cat(covered), sizes, features[:, :0])

    def with_covariates(self, features: Features, graphs: GraphCollection) -> Features:
        return replace(features, covariates=self.encode_covariates(graphs))

    def encode_covariates(self, graphs: GraphCollection) -> Tensor:
        matrix = np.hstack([np.empty((len(graphs), 0)), *(each.encoded(graphs) for each in self.covariates)])
        return torch.tensor(matrix, dtype=torch.float32, device=self.device)


@dataclass(frozen=True, eq=False)
class Fit:
    encoder: Encoder
    features: Features  # of the training graphs
    examples: Tensor  # [supernodes]: a training graph that holds each
    losses: list[float]
    untrained: Encoder | None
    recall: float = 1.0  # of the search for neighbours


def examples_in(links: Links, graphs: Tensor) -> Tensor:
    """For each supernode, one of the `graphs`, whose links these are, that holds it."""
    return graphs[first_holders(links)]
