"""Four ways to make another view of a graph. Each changes about a given share of it."""

from collections.abc import Callable

import torch
from torch import Tensor

from gchgnn.nodes.gcn import View
from gchgnn.nodes.sparse import Sparse

WALK = 8  # steps


def _kept(count: int, share: float, like: Tensor) -> Tensor:
    return torch.rand(count, device=like.device) >= share


def mask_attributes(view: View, share: float) -> View:
    return View(view.features.times(_kept(len(view.features.values), share, view.features.values)), view.edges)


def _induced(view: View, present: Tensor) -> View:
    features, edges = view.features, view.edges
    return View(
        features.times(present[features.rows]), edges.times(present[edges.rows] & present[edges.columns]), present
    )


def drop_nodes(view: View, share: float) -> View:
    return _induced(view, _kept(view.edges.shape[0], share, view.edges.values))


def perturb_edges(view: View, share: float) -> View:
    """An edge that is removed comes back between two random nodes."""
    edges, count = view.edges, view.edges.shape[0]
    once = edges.rows < edges.columns
    u, v, weights = edges.rows[once], edges.columns[once], edges.values[once]
    kept, starts = _kept(len(u), share, u), torch.randint_like(u, count)
    u, v = u.where(kept, starts), v.where(kept, (starts + torch.randint_like(v, 1, max(count, 2))) % count)
    return View(view.features, Sparse.of_entries(torch.cat([u, v]), torch.cat([v, u]), weights.repeat(2), edges.shape))


def walk_subgraph(view: View, share: float) -> View:
    """The nodes that random walks reach first, until all but `share` of the nodes are reached."""
    edges, count = view.edges, view.edges.shape[0]
    degrees, neighbours = edges.row_ptr.diff(), torch.cat([edges.columns, edges.row_ptr[:1]])
    # One walk from each node, in random order, so that even isolated nodes are reached in the end.
    walks = [torch.randperm(count, device=degrees.device)]
    for _ in range(WALK):
        here = walks[-1]
        picks = edges.row_ptr[here] + torch.randint_like(here, 1 << 62) % degrees[here].clamp(min=1)
        walks.append(neighbours[picks].where(degrees[here] > 0, here))
    visits = torch.stack(walks, 1).flatten()
    times = torch.arange(len(visits), device=visits.device)
    first = torch.full_like(degrees, len(visits)).scatter_reduce(0, visits, times, "amin")
    return _induced(view, first <= first.kthvalue(max(1, round((1 - share) * count))).values)


AUGMENTATIONS: dict[str, Callable[[View, float], View]] = {
    "attributes": mask_attributes,
    "nodes": drop_nodes,
    "edges": perturb_edges,
    "walks": walk_subgraph,
}
