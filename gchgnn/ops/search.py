"""Each graph's best neighbours, found in time that does not grow with the number of graphs."""

import torch
from torch import Tensor

from gchgnn.ops import native
from gchgnn.ops.metapaths import Links, best_of, launch_products, similarities_twin
from gchgnn.ops.ragged import Ragged
from gchgnn.ops.transpose import transpose_twin


def bounded_search(links: Links, top: int, budget: int, rescored: int) -> tuple[Tensor, Tensor]:
    """What `top_neighbours` gives under `skip_self`, but among `rescored` candidates for each graph. CPU only.

    A graph reads the holders of its supernodes, rarest first, up to `budget` of them. Its candidates are
    those that it meets most often. The lower index wins every tie.
    """
    if native.twins_in_use():
        return bounded_search_twin(links, top, budget, rescored)
    return bounded_search_op(top, budget, rescored, links.width, links.matrix.ptr, links.matrix.values, links.sizes)


def bounded_search_twin(links: Links, top: int, budget: int, rescored: int) -> tuple[Tensor, Tensor]:
    count, (positions, rows) = len(links), transpose_twin(links.matrix, links.width)
    holders, lists = Ragged(positions.ptr, rows % max(count, 1)), [_nothing(links, 0, top)]
    for graph in torch.arange(count)[:, None]:
        own = links.take(graph)
        held = own.matrix.values.long().sort().values
        met = holders.take(held[holders.lengths[held].argsort(stable=True)]).values[:budget]
        votes, ranking = met[met != graph].bincount(minlength=count).sort(descending=True, stable=True)
        candidates = ranking[votes > 0][:rescored].sort().values
        best, values = best_of(similarities_twin(own, links.take(candidates), True), top)
        lists.append((torch.cat([candidates, torch.tensor([-1])])[best].int(), values))
    return torch.cat([best for best, _ in lists], 1), torch.cat([values for _, values in lists], 1)


def _nothing(links: Links, graphs: int, top: int) -> tuple[Tensor, Tensor]:
    shape = (links.sizes.shape[0] + 1, graphs, top)
    return links.sizes.new_empty(shape, dtype=torch.int32), links.sizes.new_empty(shape)


def _search(top: int, budget: int, rescored: int, width: int, *arrays: Tensor) -> tuple[Tensor, Tensor]:
    if top < 1:
        raise ValueError("top must be at least 1")
    return launch_products("bounded_search", top, True, True, width, *arrays, *arrays, budget=budget, rescored=rescored)


bounded_search_op = native.define(
    "bounded_search(int top, int budget, int rescored, int width, Tensor ptr, Tensor columns, Tensor sizes)"
    " -> (Tensor, Tensor)",
    _search,
    lambda top, _, __, width, ptr, columns, sizes: _nothing(
        Links(Ragged(ptr, columns), sizes, width), sizes.shape[1], top
    ),
)
