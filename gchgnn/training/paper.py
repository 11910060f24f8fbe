"""The paper preset: its recipes, and full-batch training."""

import numpy as np
import torch
from torch import Tensor

from gchgnn.checkpoints import resumable
from gchgnn.errors import InputError
from gchgnn.graphs import Coded, GraphCollection
from gchgnn.metapaths.paper import adjacency, most_metapaths
from gchgnn.monitor import Monitor
from gchgnn.nn import Head, MetapathView, SubgraphView
from gchgnn.nn.loss import contrast_views
from gchgnn.ops.keys import combine, text_key
from gchgnn.ops.metapaths import Links
from gchgnn.ops.ragged import Ragged
from gchgnn.settings import Recipe, Settings
from gchgnn.supernodes.context import Context
from gchgnn.supernodes.extraction import extract
from gchgnn.supernodes.vocabulary import Vocabulary
from gchgnn.training.adam import Adam
from gchgnn.training.encoder import Encoder, Fit, examples_in

MAX_CELLS = 10**9  # of the dense metapath matrices, types × graphs²; and of the core features
MAX_TYPES = 256

# The family of types, the learning rate and the sampling cap.
_PUBLISHED = {
    "MUTAG": ("edge_of", 5e-4, 7),
    "NCI1": ("edge", 8e-4, 10),
    "PROTEINS": ("edge_at", 5e-4, 7),
    "IMDB-BINARY": ("tie", 5e-4, 7),
    "REDDIT-BINARY": ("tie", 5e-4, 10),
    "COLLAB": ("tie", 8e-4, 10),
}


def _in_use(labels: Coded) -> list[str]:
    return sorted({labels.names[code] for code in np.flatnonzero(np.bincount(labels.codes))}) or [""]


def paper_recipe(graphs: GraphCollection, settings: Settings) -> tuple[Recipe, list[str]]:
    """The recipe, and the names of its types."""
    like = "MUTAG" if graphs.edge_labels.varies else "NCI1" if graphs.node_labels.varies else "IMDB-BINARY"
    family, rate, cap = _PUBLISHED.get(graphs.name.upper(), _PUBLISHED[like])
    kinds = {"edge": [""], "tie": ["affiliation", "interaction"]}.get(family) or _in_use(
        graphs.edge_labels if family == "edge_of" else graphs.node_labels
    )
    cells = len(graphs) * max(len(kinds) * len(graphs), len(_in_use(graphs.node_labels)))
    if len(kinds) > MAX_TYPES or cells > MAX_CELLS:
        raise InputError(
            f"{len(graphs):,} graphs with {len(kinds):,} types are too many for the paper preset, which takes "
            f"{MAX_TYPES} types, and {MAX_CELLS:,} for types × graphs² and for node labels × graphs. "
            "Use the default preset."
        )
    epochs = 200 if settings.epochs is None else int(settings.epochs)
    recipe = Recipe(
        preset="paper",
        seed=settings._seed(),
        dim=int(settings.dim or 64),
        epochs=epochs,
        steps=epochs,
        batch=None,
        tau=0.8,
        neighbours=None,
        similarity_weight=0.0,
        rate=rate,
        table_rate=rate,
        table_scale=None,
        min_graphs=1,
        max_rows=None,
        cap=cap,
        feature_dropout=0.3,
        attention_dropout=0.5,
    )
    return recipe, [f"{family}:{kind}" for kind in kinds]


class Sampler:
    """Takes `cap` members of each C_i^k an epoch, as a window that moves round a shuffled ring of them."""

    def __init__(self, links: Links, cap: int, generator: torch.Generator) -> None:
        self.links, self.cap = links, cap
        rows = links.matrix.rows
        shuffle = torch.randperm(len(rows), generator=generator).to(rows.device)
        self.place = shuffle[rows[shuffle].argsort(stable=True)] - links.matrix.ptr[rows]
        self.ring = links.matrix.lengths[rows]

    def draw(self, epoch: int) -> Links:
        chosen = (self.place - epoch * self.cap) % self.ring < self.cap
        return Links(self.links.matrix.where(chosen), self.links.sizes, self.links.width)


def _mean_labels(graphs: GraphCollection, label_keys: Tensor) -> Tensor:
    """[graphs, labels + 1]: the share of each known node label, and the log size."""
    column = {key: place for place, key in enumerate(label_keys.tolist())}
    columns = np.array([column.get(text_key(name), len(column)) for name in graphs.node_labels.names], np.int64)
    nodes = Ragged(torch.tensor(graphs.node_ptr), torch.tensor(columns[graphs.node_labels.codes]))
    features = nodes.dense(len(column) + 1, torch.float32) / nodes.lengths.clamp(min=1)[:, None]
    features[:, -1] = nodes.lengths.log1p()  # over the share of unknown labels
    return features.to(label_keys.device)


class PaperEncoder(Encoder):
    """Its cross view needs neighbours, so it remembers the training graphs' links, features and degrees."""

    def __init__(self, recipe: Recipe, vocabulary: Vocabulary, memory: dict[str, Tensor], context: Context) -> None:
        super().__init__(recipe, vocabulary, memory, context)
        self.subgraph_view = SubgraphView(
            vocabulary.sizes,
            memory["features"].shape[1],
            recipe.dim,
            unit=False,
            feature_dropout=recipe.feature_dropout,
            attention_dropout=recipe.attention_dropout,
            generator=self.generator,
        )
        self.cross_view = MetapathView(len(vocabulary.sizes), recipe.dim, self.generator)
        self.head = Head(recipe.dim, self.generator)

    @property
    def links(self) -> Links:
        matrix = Ragged(self.memory["ptr"], self.memory["columns"])
        return Links(matrix, self.memory["sizes"], sum(self.vocabulary.sizes))

    def core_features(self, graphs: GraphCollection) -> Tensor:
        return _mean_labels(graphs, self.memory["label_keys"])

    def forward(self, links: Links, core_features: Tensor) -> Tensor:
        cores = self.subgraph_view.project_cores(core_features)
        cross = self.cross_view.across(self._messages(links, cores))
        return torch.cat([self.head(self.subgraph_view(links, cores)), self.head(cross)], 1)

    def _messages(self, links: Links, cores: Tensor) -> Tensor:
        linked = adjacency(links, self.links)
        base_cores = self.subgraph_view.project_cores(self.memory["features"])
        return self.cross_view.convolve(linked, linked.sum(2), self.memory["degrees"], cores, base_cores)

    def loss(self, sample: Links, linked: Tensor, positives: Ragged) -> Tensor:
        """J over the training graphs, whose adjacency matrices are `linked`."""
        cores = self.subgraph_view.project_cores(self.memory["features"])
        sub = self.head(self.subgraph_view(sample, cores))
        cross = self.head(self.cross_view(linked, self.memory["degrees"], cores))
        itself = Ragged.from_padded(torch.arange(len(sample), device=self.device)[:, None])
        return contrast_views(sub, cross, positives, itself, self.recipe.tau, self.recipe.balance)

    @classmethod
    def fit(
        cls,
        graphs: GraphCollection,
        settings: Settings,
        device: torch.device,
        monitor: Monitor,
        untrained: bool,
    ) -> Fit:
        recipe, types = paper_recipe(graphs, settings)
        with monitor.stage("extract"):
            supernodes = extract(graphs, types, device)
            vocabulary = Vocabulary.of(supernodes)
            label_keys = torch.tensor([text_key(name) for name in _in_use(graphs.node_labels)], device=device)
            features = _mean_labels(graphs, label_keys)
            # Ties abound, and are broken by place: order by content, and equal graphs at random.
            shuffle = torch.randperm(len(graphs), generator=torch.Generator().manual_seed(recipe.seed)).to(device)
            hashes = combine(supernodes.fingerprints(), torch.tensor(np.diff(graphs.node_ptr), device=device))
            order = shuffle[hashes[shuffle].argsort(stable=True)]
            links = vocabulary.link(supernodes.take(order))
        with monitor.stage("metapaths"):
            linked, positives = adjacency(links, links), most_metapaths(links, recipe.positives)
        with monitor.stage("train"):
            memory = {"label_keys": label_keys, "features": features[order], "degrees": linked.sum(2)}
            memory |= {"ptr": links.matrix.ptr, "columns": links.matrix.values, "sizes": links.sizes}
            encoder = cls(recipe, vocabulary, memory, Context()).to(device)
            before = cls(recipe, vocabulary, memory, Context()).to(device)._freeze(linked) if untrained else None
            adam, sampler = Adam(encoder, recipe), Sampler(links, recipe.cap or 0, encoder.generator)
            losses, draws = torch.zeros(recipe.steps), encoder.generator.get_state()
            epochs = resumable(recipe.steps, [losses, draws, *adam.tensors], [recipe, *memory.values()])
            for epoch in monitor.steps(epochs, recipe.steps):
                encoder.generator.set_state(draws)
                loss = encoder.loss(sampler.draw(epoch), linked, positives)
                adam.descend(loss, epoch)
                losses[epoch] = loss.item()
                draws.copy_(encoder.generator.get_state())
            described = encoder._freeze(linked).describe(graphs, supernodes)
        return Fit(encoder, described, examples_in(links, order), losses.tolist(), before)

    @torch.no_grad()
    def _freeze(self, linked: Tensor) -> "PaperEncoder":
        view, degrees = self.eval().subgraph_view, self.memory["degrees"]
        cores = view.project_cores(self.memory["features"])
        view.across.freeze([view.by_type(self.links, cores)])
        self.cross_view.across.freeze([self.cross_view.convolve(linked, degrees, degrees, cores, cores)])
        return self
