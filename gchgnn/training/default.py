"""The default preset: its embedding, and how it trains."""

import warnings
from collections.abc import Iterator
from dataclasses import replace

import torch
from torch import Tensor
from torch.nn.functional import normalize

from gchgnn.checkpoints import resumable
from gchgnn.errors import DataWarning
from gchgnn.graphs import GraphCollection
from gchgnn.metapaths.neighbours import Neighbours
from gchgnn.monitor import Monitor
from gchgnn.nn import Head, NeighbourView, SubgraphView
from gchgnn.nn.loss import contrast_views, match_similarity
from gchgnn.ops.metapaths import Links, similarity
from gchgnn.ops.ragged import Ragged
from gchgnn.settings import Recipe, Settings
from gchgnn.supernodes.context import Context
from gchgnn.supernodes.vocabulary import Vocabulary
from gchgnn.training.adam import Adam
from gchgnn.training.encoder import Encoder, Fit, examples_in
from gchgnn.training.selection import choose_types, training_graphs

ANCHORED_ABOVE = 8  # batches in an epoch, beyond which few positives would share a random batch
BATCH = 1024


class DefaultEncoder(Encoder):
    def __init__(self, recipe: Recipe, vocabulary: Vocabulary, memory: dict[str, Tensor], context: Context) -> None:
        super().__init__(recipe, vocabulary, memory, context)
        self.subgraph_view = SubgraphView(
            vocabulary.sizes, 2, recipe.dim, table_scale=recipe.table_scale, generator=self.generator
        )

    def core_features(self, graphs: GraphCollection) -> Tensor:
        return self.sizes(graphs)

    def forward(self, links: Links, core_features: Tensor) -> Tensor:
        return normalize(self.subgraph_view(links, self.subgraph_view.project_cores(core_features)))

    @classmethod
    def fit(
        cls,
        graphs: GraphCollection,
        settings: Settings,
        device: torch.device,
        monitor: Monitor,
        untrained: bool,
    ) -> Fit:
        recipe = Recipe(seed=settings._seed(), dim=int(settings.dim or Recipe.dim))
        with monitor.stage("extract"):
            supernodes, context, min_graphs = choose_types(graphs, settings, device)
            recipe = replace(recipe, min_graphs=min_graphs)
            members, distinct = training_graphs(supernodes, sampled=settings.epochs is None)
            vocabulary = Vocabulary.of(supernodes.take(members), recipe.min_graphs, recipe.max_rows)
            links = vocabulary.link(supernodes.take(distinct))
        if not links.width:
            warnings.warn(
                "No subgraph occurs in more than one graph, so every embedding is zero. Add more graphs.",
                DataWarning,
                stacklevel=2,
            )
        with monitor.stage("metapaths"):
            neighbours = Neighbours.search(links, recipe.neighbours or 0, recipe.positives)
        with monitor.stage("train"):
            if settings.epochs is not None:
                recipe = replace(
                    recipe, epochs=int(settings.epochs), steps=int(settings.epochs) * -(-len(links) // BATCH)
                )
            encoder = cls(recipe, vocabulary, {}, context).to(device)
            features = encoder.core_features(graphs)[distinct]
            before = cls(recipe, vocabulary, {}, context).to(device)._freeze(links, features) if untrained else None
            losses = encoder._learn(links, features, neighbours, monitor)
            described = encoder._freeze(links, features).describe(graphs, supernodes)
        return Fit(encoder, described, examples_in(links, distinct), losses, before, neighbours.recall)

    def _learn(self, links: Links, features: Tensor, neighbours: Neighbours, monitor: Monitor) -> list[float]:
        recipe, view = self.recipe, self.subgraph_view
        cross_view = NeighbourView(len(links.sizes), recipe.dim, self.generator).to(self.device)
        head = Head(recipe.dim, self.generator).to(self.device)
        adam = Adam(torch.nn.ModuleList([view, cross_view, head]), recipe)
        losses, batches = torch.zeros(recipe.steps), enumerate(self._batches(neighbours))
        inputs = [recipe, features, links.sizes, *vars(links.matrix).values(), neighbours.by_type, neighbours.positives]
        for step in monitor.steps(resumable(recipe.steps, [losses, *adam.tensors], inputs), recipe.steps):
            batch = next(batch for number, batch in batches if number == step)  # on resuming, skip those done
            chosen = links.take(batch)
            near, positives = neighbours.within(batch)
            sub = view(chosen, view.project_cores(features[batch]))
            loss = self._loss(sub, cross_view(near, sub), head, chosen, positives)
            adam.descend(loss, step)
            losses[step] = loss.item()
        return losses.tolist()

    def _loss(self, sub: Tensor, cross: Tensor, head: Head, batch: Links, positives: Ragged) -> Tensor:
        recipe, nothing = self.recipe, Ragged(torch.zeros_like(positives.ptr), positives.values[:0])
        loss = contrast_views(head(sub), head(cross), positives, nothing, recipe.tau, recipe.balance)
        return loss + recipe.similarity_weight * match_similarity(sub, similarity(batch, batch).fill_diagonal_(1))

    def _batches(self, neighbours: Neighbours) -> Iterator[Tensor]:
        count, choices = neighbours.positives.shape
        parts = -(-count // BATCH)
        while True:
            order = torch.randperm(count, generator=self.generator).to(self.device)
            if parts <= ANCHORED_ABOVE:
                yield from order.tensor_split(parts)
                continue
            for anchors in order.tensor_split(2 * parts):
                picks = torch.randint(1, choices, anchors.shape, generator=self.generator).to(self.device)
                partners = neighbours.positives[anchors, picks]
                yield torch.cat([anchors, partners[partners >= 0]]).unique()

    @torch.no_grad()
    def _freeze(self, links: Links, features: Tensor) -> "DefaultEncoder":
        view = self.eval().subgraph_view
        chunks = self.chunks(len(links))
        view.across.freeze(view.by_type(links.take(c), view.project_cores(features[c])) for c in chunks)
        return self
