"""ImSSL (Cui, Wang, Pang and Liang): node classification with few and imbalanced labels, helped by self-supervision."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import permutations
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize

from gchgnn.errors import InputError
from gchgnn.nodes.augmentations import AUGMENTATIONS
from gchgnn.nodes.gcn import GCN, View
from gchgnn.ops.contrast import contrast
from gchgnn.ops.ragged import Ragged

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

    def prepare(self, graph: Any) -> View:
        """The argument of `forward` and `loss` for a graph, which spares them the conversion at each call."""
        return View.of(graph, self.output.weight)

    def embed(self, graph: Any) -> Tensor:
        view = self.prepare(graph)
        embedded, shape = self.encoder(view), (view.edges.shape[0], self.output.in_features)
        if embedded.shape != shape:
            raise InputError(f"The encoder must give a matrix of the shape {shape}, not {tuple(embedded.shape)}.")
        return embedded

    def forward(self, graph: Any) -> Tensor:
        return self.output(self.embed(graph))

    def loss(
        self,
        graph: Any,
        nodes: Tensor,
        classes: Tensor,
        objective: Objective = Objective(),
        class_weights: Tensor | None = None,
    ) -> Tensor:
        """λ₁ L_CE + λ₂ L_SCL + λ₃ L_SSL on new random views, given the `classes` of some `nodes`."""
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
