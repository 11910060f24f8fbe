"""Layers that both views use. They draw from a given generator, and leave torch's global one alone."""

from collections.abc import Iterable

import torch
from torch import Generator, Tensor, nn

from gchgnn.ops.attention import attend_across


def uniform(shape: tuple[int, ...], fan_in: float, generator: Generator | None) -> Tensor:
    return (2 * torch.rand(shape, generator=generator) - 1) / max(fan_in, 1) ** 0.5


def dropout_mask(like: Tensor, rate: float, generator: Generator | None) -> Tensor:
    """Drawn on the CPU, so that a seed means the same on every device."""
    return (torch.rand(like.shape, generator=generator) >= rate).to(like.device) / (1 - rate)


class Affine(nn.Module):
    """W x + b."""

    def __init__(self, inputs: int, outputs: int, generator: Generator | None = None) -> None:
        super().__init__()
        self.weight = nn.Parameter(uniform((outputs, inputs), inputs, generator))
        self.bias = nn.Parameter(uniform((outputs,), inputs, generator))

    def forward(self, x: Tensor) -> Tensor:
        return nn.functional.linear(x, self.weight, self.bias)


class Head(nn.Sequential):
    """The two-layer perceptron between a view and the loss."""

    def __init__(self, dim: int, generator: Generator | None = None) -> None:
        super().__init__(Affine(dim, dim, generator), nn.ELU(), Affine(dim, dim, generator))


class TypeAttention(nn.Module):
    """Attention across types or metapaths: [types, graphs, dim] to [graphs, dim].

    In training mode β comes from the batch. In evaluation mode it is the one that `freeze` stored,
    so that a graph's vector does not depend on the other graphs.
    """

    beta: Tensor

    def __init__(self, types: int, dim: int, hidden: int, generator: Generator | None = None) -> None:
        super().__init__()
        self.hidden = Affine(dim, hidden, generator)
        self.query = nn.Parameter(uniform((hidden,), hidden, generator))
        self.register_buffer("beta", torch.full((types,), 1 / types))

    def forward(self, vectors: Tensor) -> Tensor:
        if self.training:
            return attend_across(vectors, self.hidden(vectors), self.query)[0]
        return (self.beta[:, None, None] * vectors).sum(0)

    @torch.no_grad()
    def freeze(self, chunks: Iterable[Tensor]) -> None:
        """Store the β of all the graphs in these chunks of input."""
        scores = torch.cat([self.hidden(vectors).tanh() @ self.query for vectors in chunks], 1)
        self.beta.copy_(scores.mean(1).softmax(0))
