"""Which supernodes a model knows, and the links B_k from graphs to them."""

from dataclasses import dataclass

import torch
from torch import Tensor

from gchgnn.ops.metapaths import Links
from gchgnn.ops.ragged import Ragged
from gchgnn.supernodes.extraction import Supernodes


@dataclass(frozen=True, eq=False)
class Vocabulary:
    by_type: dict[str, Tensor]  # ascending keys; columns number them type after type

    @staticmethod
    def of(supernodes: Supernodes, min_graphs: int = 1, max_rows: int | None = None) -> "Vocabulary":
        """The supernodes of at least `min_graphs` graphs; of those, the `max_rows` commonest."""
        tallies = [keys.values.unique(return_counts=True) for keys in supernodes.by_type.values()]
        counts = torch.cat([count for _, count in tallies])
        keep = counts >= min_graphs
        if max_rows is not None and keep.sum() > max_rows:
            keep[counts.argsort(descending=True, stable=True)[max_rows:]] = False
        masks = keep.split([len(keys) for keys, _ in tallies])
        kept = [keys[mask] for (keys, _), mask in zip(tallies, masks, strict=True)]
        return Vocabulary(dict(zip(supernodes.by_type, kept, strict=True)))

    @property
    def sizes(self) -> list[int]:
        return [len(keys) for keys in self.by_type.values()]

    def link(self, supernodes: Supernodes) -> Links:
        parts, sizes, offset = [], [], 0
        for name, known in self.by_type.items():
            held = supernodes.by_type[name]
            place = torch.searchsorted(known, held.values, out_int32=True)
            found = (place < len(known)) & (torch.nn.functional.pad(known, (0, 1))[place] == held.values)
            parts.append(Ragged(held.ptr, place + offset).where(found))
            sizes.append(held.lengths)
            offset += len(known)
        return Links(Ragged.stack(parts), torch.stack(sizes).float(), offset)


def coverage(links: Links) -> Tensor:
    """[graphs]: the share of each graph's supernodes that have a column; 1 for a graph that has none."""
    total = links.sizes.sum(0)
    return torch.where(total > 0, links.kept.sum(0) / total, 1)


def first_holders(links: Links) -> Tensor:
    """[columns]: the first graph that holds each supernode."""
    graphs = links.matrix.rows % len(links)
    return graphs.new_full((links.width,), len(links)).scatter_reduce(0, links.matrix.values.long(), graphs, "amin")
