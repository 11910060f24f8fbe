"""Pieces of gchgnn's work that several benchmarks time."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor

from gchgnn import GraphCollection
from gchgnn.ops.attention import attend_across, attend_within
from gchgnn.ops.metapaths import Links
from gchgnn.ops.ragged import Ragged
from gchgnn.supernodes.extraction import extract
from gchgnn.supernodes.vocabulary import Vocabulary

BATCH, WIDTH, HIDDEN = 1024, 256, 64


def build_links(graphs: GraphCollection, types: Iterable[str], min_graphs: int = 2) -> Links:
    supernodes = extract(graphs, types, torch.device("cpu"))
    return Vocabulary.of(supernodes, min_graphs).link(supernodes)


def weights(device: torch.device, *shapes: tuple[int, ...]) -> list[Tensor]:
    generator = torch.Generator().manual_seed(0)
    return [(torch.randn(shape, generator=generator) / WIDTH**0.5).to(device).requires_grad_() for shape in shapes]


def attention_step(batch: Links) -> Callable[..., tuple[Tensor, ...]]:
    """A function from forms of the two attentions to the gradients of one pass, always from the same weights."""
    used, columns = batch.matrix.values.unique(return_inverse=True)
    matrix, rows = Ragged(batch.matrix.ptr, columns.int()), batch.sizes.shape
    inputs = weights(used.device, (len(used), WIDTH), (len(matrix),), (len(used),), (*rows, HIDDEN), (HIDDEN,))

    def step(within: Any = attend_within, across: Any = attend_across) -> tuple[Tensor, ...]:
        vectors = within(matrix, *inputs[:3]).unflatten(0, rows)
        return torch.autograd.grad(across(vectors, *inputs[3:])[0].sum(), inputs)

    return step
