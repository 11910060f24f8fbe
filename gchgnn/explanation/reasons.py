"""Explanation by occlusion: the saved predictor is asked again, with one kind of subgraph taken away each time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import torch
from torch import Tensor

from gchgnn.graphs import GraphCollection
from gchgnn.model import Model
from gchgnn.ops.keys import NO_ITEM, combine, is_threshold
from gchgnn.ops.ragged import Ragged, ranges
from gchgnn.supernodes.block import Block, blocks
from gchgnn.supernodes.extents import Cover
from gchgnn.supernodes.extraction import Supernodes
from gchgnn.supernodes.types import type_named

MAX_NODES = 5000  # a graph has about as many variants as supernodes, so the work is quadratic
_GRAPHS_AT_ONCE = 32
_LINKS_AT_ONCE = 1 << 21


@dataclass(frozen=True, eq=False)
class Reason:
    type: str
    key: int
    effect: float  # the output with this subgraph, less the output without it
    copies: int
    nodes: np.ndarray  # of all copies, numbered within the graph
    example: np.ndarray  # the nodes of one copy


@dataclass(frozen=True, eq=False)
class Explained:
    """One graph under one target."""

    output: np.ndarray  # the predictor's
    column: int  # of the output, which the reasons move: the likeliest class, or the number
    reasons: list[Reason]


_Variants = tuple[Supernodes, Tensor, Tensor, Tensor]  # with their core features, sizes and covariates


class _Subgraphs:
    """One graph's covariates, then its distinct subgraphs, numbered across the types."""

    def __init__(self, model: Model, graph: GraphCollection) -> None:
        encoder = model.encoder
        self.block: Block = next(blocks(graph, encoder.device, encoder.context))
        self.core, self.sizes = encoder.core_features(graph), encoder.sizes(graph)
        self.items: dict[str, Tensor] = {}
        self.kinds = [(f"covariate:{covariate.name}", NO_ITEM) for covariate in encoder.covariates]
        self.covariates = encoder.encode_covariates(graph)
        widths = [len(covariate.levels) or 1 for covariate in encoder.covariates]
        self.covariate_of = torch.tensor(np.repeat(np.arange(len(widths)), widths), device=encoder.device)
        self.covers: dict[str, Cover] = {}
        self.supernodes: dict[str, tuple[Tensor, Tensor]] = {}  # each supernode's key, and its subgraph's number
        for name in encoder.vocabulary.by_type:
            kind = type_named(name)
            items = self.items[name] = kind.items(self.block).values
            keys, counts = items[items != NO_ITEM].unique(return_counts=True)
            owners, copy = torch.repeat_interleave(counts), ranges(torch.ones_like(counts), counts)
            held = is_threshold(copy) if kind.counted else copy == 1
            supernodes, order = combine(keys[owners], copy)[held].sort()
            self.supernodes[name] = supernodes, owners[held][order] + len(self.kinds)
            self.kinds += [(name, key) for key in keys.tolist()]

    def variants(self) -> Iterator[_Variants]:
        """The whole graph, then the graph without each subgraph in turn, a few at a time."""
        size = sum(len(keys) for keys, _ in self.supernodes.values())
        for left_out in torch.arange(-1, len(self.kinds), device=self.core.device).split(
            _LINKS_AT_ONCE // (size + 1) + 1
        ):
            by_type = {}
            for name, (keys, owners) in self.supernodes.items():
                ptr = torch.arange(len(left_out) + 1, device=keys.device) * len(keys)
                by_type[name] = Ragged(ptr, keys.repeat(len(left_out))).where((owners != left_out[:, None]).flatten())
            covariates = self.covariates * (self.covariate_of != left_out[:, None])  # zero is the typical value
            yield (
                Supernodes(by_type),
                self.core.expand(len(left_out), -1),
                self.sizes.expand(len(left_out), -1),
                covariates,
            )

    def ranked(self, effects: np.ndarray) -> Iterator[Reason]:
        """By size of effect. Of subgraphs that cover the same nodes, the strongest speaks for all."""
        covers, seen = self.covers, set()
        for index in np.argsort(-abs(effects), kind="stable"):
            name, key = self.kinds[index]
            if key == NO_ITEM:
                yield Reason(name, key, float(effects[index]), 1, *np.empty((2, 0), np.int64))
                continue
            if name not in covers:
                covers[name] = type_named(name).extent(self.block)
            places = (self.items[name] == key).nonzero()[:, 0].cpu().numpy()
            nodes = covers[name](places)
            if nodes.tobytes() not in seen:
                seen.add(nodes.tobytes())
                yield Reason(name, key, float(effects[index]), len(places), nodes, covers[name](places[:1]))


def _outputs(model: Model, graphs: list[_Subgraphs]) -> list[np.ndarray]:
    """Each head's output for every variant of every graph. Small graphs share a call."""
    outputs: list[list[np.ndarray]] = []
    waiting: list[_Variants] = []

    def flush() -> None:
        assert model.predictor is not None
        supernodes, cores, sizes, covariates = zip(*waiting, strict=True)
        features = model.encoder.embed(Supernodes.stack(supernodes), torch.cat(cores), torch.cat(sizes))
        outputs.append(model.predictor(replace(features, covariates=torch.cat(covariates))))
        waiting.clear()

    for graph in graphs:
        for variants in graph.variants():
            if sum(len(keys.values) for part, *_ in waiting for keys in part.by_type.values()) > _LINKS_AT_ONCE // 2:
                flush()
            waiting.append(variants)
    flush()
    return [np.concatenate(parts) for parts in zip(*outputs, strict=True)]


def find_reasons(model: Model, graphs: GraphCollection, top: int) -> Iterator[list[Explained]]:
    """For each graph, under each target, the subgraphs that move the prediction most."""
    assert model.predictor is not None
    for start in range(0, len(graphs), _GRAPHS_AT_ONCE):
        group = [_Subgraphs(model, graph) for graph in graphs[start : start + _GRAPHS_AT_ONCE]]
        outputs, first = _outputs(model, group), 0
        for graph in group:
            explained, last = [], first + 1 + len(graph.kinds)
            for head, output in zip(model.predictor.heads, outputs, strict=True):
                column = 0 if head.classes is None else int(output[first].argmax())
                effects = output[first, column] - output[first + 1 : last, column]
                explained.append(Explained(output[first], column, list(islice(graph.ranked(effects), top))))
            yield explained
            first = last
