"""ImSSL (Cui, Wang, Pang and Liang): node classification with few and imbalanced labels, helped by self-supervision."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize

from gchgnn.errors import InputError
from gchgnn.nodes.augmentations import AUGMENTATIONS
from gchgnn.nodes.gcn import GCN, View
from gchgnn.ops.contrast import contrast
from gchgnn.ops.ragged import Ragged
from gchgnn.settings import check_choice, check_integer, check_number

EncoderFactory = Callable[[int, int], nn.Module]  # from the two widths to a module of (x, edge_index)


@dataclass(frozen=True, kw_only=True)
class Objective:
    weights: tuple[float, float, float] = (0.2, 0.8, 0.8)  # λ of cross-entropy, semantic constraint and contrast
    views: int = 2
    augmentation: str = "attributes"
    share: float = 0.5  # of the graph that an augmentation changes
    divergence: str = "squared"
    tau: float = 0.5
    contrasted: int | None = 512  # nodes drawn for the contrast at each step; None for all

    def __post_init__(self) -> None:
        if np.shape(self.weights) != (3,):
            raise InputError(f"weights must be three numbers, not {self.weights!r}.")
        for weight, least in zip(self.weights, (0.001, 0, 0), strict=True):
            check_number("The first of the weights" if least else "Each of the weights", weight, least, 1000)
        check_integer("views", self.views or 0, 2, 8)
        check_integer("contrasted", self.contrasted, 2, 2**30)
        check_choice("augmentation", self.augmentation, AUGMENTATIONS)
        check_choice("divergence", self.divergence, ("kl", "squared"))
        check_number("share", self.share, 0, 0.99)
        check_number("tau", self.tau, 0.01, 100)


class _OfEdges(nn.Module):
    """An encoder in PyG's convention."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module

    def forward(self, view: View) -> Tensor:
        edges = view.edges
        return self.module(view.features.dense(), torch.stack([edges.columns, edges.rows])[:, edges.values > 0])


class ImSSL(nn.Module):
    """Class scores for every node, from one encoder that the graph and all its views share."""

    def __init__(
        self,
        in_features: int,
        classes: int,
        *,
        dim: int = 64,
        dropout: float = 0.5,
        encoder: EncoderFactory | None = None,
    ) -> None:
        super().__init__()
        self.encoder = (
            _OfEdges(encoder(in_features, dim)) if encoder else GCN(in_features, dim, dim=dim, dropout=dropout)
        )
        self.output = nn.Linear(dim, classes)

    def prepare(self, graph: Any, features: Any = None) -> View:
        """The argument of `forward` and `loss` for a graph, which spares them the conversion at each call."""
        return View.of(graph, self.output.weight, features)

    def embed(self, graph: Any, features: Any = None) -> Tensor:
        view = self.prepare(graph, features)
        embedded, shape = self.encoder(view), (view.edges.shape[0], self.output.in_features)
        if embedded.shape != shape:
            raise InputError(f"The encoder must give a matrix of the shape {shape}, not {tuple(embedded.shape)}.")
        return embedded

    def forward(self, graph: Any, features: Any = None) -> Tensor:
        return self.output(self.embed(graph, features))

    def loss(
        self,
        graph: Any,
        nodes: Tensor,
        classes: Tensor,
        objective: Objective | None = None,
        class_weights: Tensor | None = None,
    ) -> Tensor:
        """λ₁ L_CE + λ₂ L_SCL + λ₃ L_SSL on new random views, given the `classes` of some `nodes`."""
        objective, nodes = objective or Objective(), nodes.nonzero()[:, 0] if nodes.dtype == torch.bool else nodes
        original, (supervised, semantic, contrastive) = self.prepare(graph), objective.weights
        scores = self(original)
        loss = supervised * cross_entropy(scores.index_select(0, nodes), classes, class_weights)
        count = objective.views if semantic or contrastive else 0
        views = [AUGMENTATIONS[objective.augmentation](original, objective.share) for _ in range(count)]
        embedded = [self.embed(view) for view in views]
        if semantic:
            for view, own in zip(views, embedded, strict=True):
                gaps = divergence(scores, self.output(own), objective.divergence)
                gaps = gaps if view.present is None else gaps[view.present]
                loss = loss + semantic * gaps.sum() / max(len(gaps), 1) / count
        if contrastive:
            chosen = torch.randperm(len(scores), device=scores.device)
            for view in views:
                chosen = chosen if view.present is None else chosen[view.present[chosen]]
            chosen = chosen[: objective.contrasted]
            loss = loss + contrastive * node_contrast([own[chosen] for own in embedded], objective.tau)
        return loss


def divergence(original: Tensor, view: Tensor, kind: str) -> Tensor:
    """[nodes]: how far a view's class distribution lies from the original's, from the scores of both."""
    p, q = original.log_softmax(1), view.log_softmax(1)
    return (p.exp() * (p - q)).sum(1) if kind == "kl" else (p.exp() - q.exp()).square().mean(1)


def node_contrast(views: list[Tensor], tau: float) -> Tensor:
    """A node in another view is its positive. The other nodes, in its own view and that one, are its negatives."""
    views, count = [normalize(view) for view in views], len(views[0])
    own = torch.arange(count, device=views[0].device)[:, None]
    itself, partner = Ragged.from_padded(own), Ragged.from_padded(own + count)
    losses = torch.cat([contrast(a, torch.cat([a, b]), partner, itself, tau) for a, b in permutations(views, 2)])
    return losses.sum() / max(len(losses), 1)
