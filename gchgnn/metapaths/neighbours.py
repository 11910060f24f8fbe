"""The default model's metapath graph: a few best neighbours for each type, and the positives."""

from dataclasses import dataclass

import torch
from torch import Tensor

from gchgnn.ops import native
from gchgnn.ops.metapaths import Links, top_neighbours
from gchgnn.ops.ragged import Ragged
from gchgnn.ops.search import bounded_search

MAX_EXACT = 10_000  # graphs; about where the bounded search becomes the faster one
BUDGET, RESCORED = 10_000, 200
_AUDITED = 256  # graphs whose neighbours are also found exactly


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Each list starts with the graph itself, and ends in -1 where it is short."""

    by_type: Tensor  # [types, graphs, 1 + neighbours]
    positives: Tensor  # [graphs, positives]
    recall: float  # of the best neighbours by the mean over types

    @staticmethod
    def search(links: Links, neighbours: int, positives: int) -> "Neighbours":
        """The graphs are in no meaningful order, so that the first are a fair sample."""
        top, recall = max(neighbours, positives), 1.0
        if len(links) <= MAX_EXACT or native.cuda_stream(links.sizes):
            best, _ = top_neighbours(links, links, top, skip_self=True)
        else:
            best, values = bounded_search(links, top, BUDGET, RESCORED)
            sample = links.take(torch.arange(min(_AUDITED, len(links))))
            recall = _recall(values[-1, :_AUDITED], top_neighbours(sample, links, top, skip_self=True)[1][-1])
        own = torch.arange(len(links), device=best.device).expand(len(best), -1)
        lists = torch.cat([own[..., None], best], 2)
        return Neighbours(lists[:-1, :, : 1 + neighbours], lists[-1, :, :positives], recall)

    def within(self, batch: Tensor) -> tuple[Ragged, Ragged]:
        """The neighbours, type after type, and the positives that lie in a batch, as places in it."""
        place = batch.new_full((len(self.positives) + 1,), -1)  # the last entry keeps -1 as it is
        place[batch] = torch.arange(len(batch), device=batch.device)
        by_type = place[self.by_type[:, batch]].flatten(0, 1)
        return Ragged.from_padded(by_type), Ragged.from_padded(place[self.positives[batch]])


def _recall(found: Tensor, exact: Tensor) -> float:
    """From [graphs, top] descending similarities. A neighbour that ties with the last true one is as good."""
    wanted = int((exact > 0).sum())
    return int(((found > 0) & (found >= exact[:, -1:])).sum()) / wanted if wanted else 1.0
