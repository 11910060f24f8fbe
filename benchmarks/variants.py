"""The default network with one part removed or changed. Each is a patch, so that the package needs no switch for it."""

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import replace
from operator import mul
from typing import Any
from unittest.mock import patch

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize

from gchgnn.metapaths.neighbours import Neighbours
from gchgnn.nn import Head, NeighbourView, layers, views
from gchgnn.nodes.imssl import Objective, divergence, node_contrast
from gchgnn.ops.attention import attend_across, attend_within
from gchgnn.ops.metapaths import Links
from gchgnn.ops.ragged import Ragged
from gchgnn.training import Fit, default
from gchgnn.training.default import DefaultEncoder
from gchgnn.training.selection import training_graphs

Patch = AbstractContextManager[Any]


def _recipe(**changes: Any) -> Patch:
    return patch.object(default, "replace", lambda recipe, **resolved: replace(recipe, **resolved | changes))


def _mean_within(links: Ragged, values: Tensor, cores: Tensor, supernodes: Tensor, keep: None = None) -> Tensor:
    return attend_within(links, values, 0 * cores, 0 * supernodes, keep)


def _mean_across() -> Patch:
    # A query of zeros scores all types alike, and with no gradient it stays so.
    return patch.multiple(
        layers.TypeAttention,
        forward=lambda self, vectors: attend_across(vectors, self.hidden(vectors), 0 * self.query)[0],
        freeze=lambda self, chunks: None,
    )


def _one_view() -> Patch:
    forward = NeighbourView.forward
    return patch.object(NeighbourView, "forward", lambda self, near, sub: sub + 0 * forward(self, near, sub))


def _no_contrast() -> Patch:
    return patch.object(default, "contrast_views", lambda sub, cross, *_: 0 * (sub + cross).sum())


def _cross_view_as_embedding() -> Patch:
    fit_default = DefaultEncoder.fit

    def fit(*arguments: Any) -> Fit:
        found = fit_default(*arguments)
        features, recipe = found.features, found.encoder.recipe
        near = Neighbours.search(found.encoder.vocabulary.link(features.supernodes), recipe.neighbours, 1).by_type
        means = sum(features.embeddings[lists].mul((lists >= 0)[..., None]).sum(1) for lists in near)
        return replace(found, features=replace(features, embeddings=normalize(means)))

    return patch.object(DefaultEncoder, "fit", fit)


def imssl_loss(fit: Fit, classes: Tensor) -> Patch:
    """Adds ImSSL's three terms. A view masks half the links, and the head's first outputs score the classes."""
    distinct, within, loss = training_graphs(fit.features.supernodes)[1], Neighbours.within, DefaultEncoder._loss
    rows, generator = [distinct], torch.Generator().manual_seed(0)

    def noting(self: Neighbours, batch: Tensor) -> tuple[Ragged, Ragged]:
        rows[0] = distinct[batch]
        return within(self, batch)

    def added(self: DefaultEncoder, sub: Tensor, cross: Tensor, head: Head, batch: Links, positives: Ragged) -> Tensor:
        view, count = self.subgraph_view, int(classes.max()) + 1
        cores, scores = view.project_cores(fit.features.sizes[rows[0]]), head(sub)[:, :count] / Objective.tau
        kept = torch.rand(2, len(batch.matrix.values), generator=generator) >= Objective.share
        masked = [head(view(replace(batch, matrix=batch.matrix.where(mask)), cores)) for mask in kept]
        terms = (
            cross_entropy(scores, classes[rows[0]], ignore_index=-1),
            sum(divergence(scores, own[:, :count] / Objective.tau, Objective.divergence).mean() for own in masked) / 2,
            node_contrast(masked, Objective.tau),
        )
        return loss(self, sub, cross, head, batch, positives) + sum(map(mul, Objective.weights, terms))

    stack = ExitStack()
    stack.enter_context(patch.object(Neighbours, "within", noting))
    stack.enter_context(patch.object(DefaultEncoder, "_loss", added))
    return stack


def labels_as_positives(fit: Fit, classes: Tensor) -> Patch:
    """The positives of a labelled graph are the others of its class. `classes` is -1 where it is unknown."""
    classes, within = classes[training_graphs(fit.features.supernodes)[1]], Neighbours.within

    def supervised(self: Neighbours, batch: Tensor) -> tuple[Ragged, Ragged]:
        (near, positives), own = within(self, batch), classes[batch]
        chosen = torch.where(own[:, None] >= 0, own[:, None] == own, positives.dense(len(batch), torch.float) > 0)
        return near, Ragged.from_padded(torch.arange(len(batch)).where(chosen, -1))

    return patch.object(Neighbours, "within", supervised)


VARIANTS: dict[str, Callable[[], Patch]] = {
    "The default": nullcontext,
    "No training": lambda: _recipe(steps=0),
    "No cross view: the subgraph view is contrasted with itself": _one_view,
    "The cross view as the embedding": _cross_view_as_embedding,
    "A mean for attention within a type": lambda: patch.object(views, "attend_within", _mean_within),
    "A mean for attention across types": _mean_across,
    "No contrast": _no_contrast,
    "No similarity term": lambda: _recipe(similarity_weight=0),
    "The similarity term at a tenth, and τ 0.2": lambda: _recipe(similarity_weight=10, tau=0.2),
}
