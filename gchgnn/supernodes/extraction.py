"""The supernodes that each graph holds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from gchgnn.graphs import GraphCollection
from gchgnn.ops.keys import combine
from gchgnn.ops.ragged import Ragged
from gchgnn.ops.supernodes import collect_supernodes
from gchgnn.supernodes.block import blocks
from gchgnn.supernodes.context import Context
from gchgnn.supernodes.types import type_named


@dataclass(frozen=True, eq=False)
class Supernodes:
    by_type: dict[str, Ragged]  # a row of ascending keys for each graph

    @staticmethod
    def stack(parts: Sequence["Supernodes"]) -> "Supernodes":
        return Supernodes({name: Ragged.stack([part.by_type[name] for part in parts]) for name in parts[0].by_type})

    def __len__(self) -> int:
        return len(next(iter(self.by_type.values())))

    def __or__(self, other: "Supernodes") -> "Supernodes":
        return Supernodes(self.by_type | other.by_type)

    def take(self, graphs: Tensor) -> "Supernodes":
        return Supernodes({name: keys.take(graphs) for name, keys in self.by_type.items()})

    def fingerprints(self) -> Tensor:
        """[graphs]: a hash of content, equal for graphs that hold the same supernodes."""
        return self._fingerprints

    @cached_property
    def _fingerprints(self) -> Tensor:
        first, *others = (keys.sums() for keys in self.by_type.values())
        for other in others:
            first = combine(first, other)
        return first


def extract(
    graphs: GraphCollection, types: Iterable[str], device: torch.device, context: Context | None = None
) -> Supernodes:
    parts: dict[str, list[Ragged]] = {name: [] for name in types}
    for block in blocks(graphs, device, context or Context()):
        for name, found in parts.items():
            kind = type_named(name)
            found.append(collect_supernodes(kind.items(block), kind.counted))
    return Supernodes({name: Ragged.stack(parts.pop(name)) for name in list(parts)})  # one type's parts live twice
