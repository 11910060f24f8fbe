"""The default model's metapath graph: a few best neighbours for each type, and the positives."""

from dataclasses import dataclass

import torch
from torch import Tensor

from gchgnn.ops.metapaths import Links, top_neighbours
from gchgnn.ops.ragged import Ragged


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Each list starts with the graph itself, and ends in -1 where it is short."""

    by_type: Tensor  # [types, graphs, 1 + neighbours]
    positives: Tensor  # [graphs, positives]

    @staticmethod
    def search(links: Links, neighbours: int, positives: int) -> "Neighbours":
        best, _ = top_neighbours(links, links, max(neighbours, positives), skip_self=True)
        own = torch.arange(len(links), device=best.device).expand(len(best), -1)
        lists = torch.cat([own[..., None], best], 2)
        return Neighbours(lists[:-1, :, : 1 + neighbours], lists[-1, :, :positives])

    def within(self, batch: Tensor) -> tuple[Ragged, Ragged]:
        """The neighbours, type after type, and the positives that lie in a batch, as places in it."""
        place = batch.new_full((len(self.positives) + 1,), -1)  # the last entry keeps -1 as it is
        place[batch] = torch.arange(len(batch), device=batch.device)
        by_type = place[self.by_type[:, batch]].flatten(0, 1)
        return Ragged.from_padded(by_type), Ragged.from_padded(place[self.positives[batch]])
