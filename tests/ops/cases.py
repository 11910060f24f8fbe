"""Seeded calls of every operator, built on the CPU. They are small, since an emulated device runs them too."""

from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass, replace
from itertools import accumulate

import networkx as nx
import pytest
import torch

from gchgnn.ops import native
from gchgnn.ops.adam import adam_rows
from gchgnn.ops.attention import attend_across, attend_within
from gchgnn.ops.contrast import contrast
from gchgnn.ops.metapaths import Links, similarity, top_neighbours
from gchgnn.ops.ragged import Ragged
from gchgnn.ops.search import bounded_search
from gchgnn.ops.supernodes import Adjacency, Rule, collect_supernodes, item_keys


def require_kernel(name, device):
    if name == "contrast" and native.cuda_stream(torch.empty(0, device=device)):
        pytest.skip("on a GPU the loss is torch code, with no native boundary")


def mapped(value, change, path=""):
    """A copy with change(path, tensor) in place of each tensor. A path is like "links.ptr"."""
    if isinstance(value, torch.Tensor):
        return change(path.lstrip("."), value)
    if isinstance(value, dict):
        return {name: mapped(part, change, f"{path}.{name}") for name, part in value.items()}
    if isinstance(value, tuple):
        return tuple(mapped(part, change, f"{path}.{place}") for place, part in enumerate(value))
    if is_dataclass(value):
        return replace(value, **mapped({f.name: getattr(value, f.name) for f in fields(value)}, change, path))
    return value


def tensors(value):
    found = {}
    mapped(value, found.setdefault)
    return found


@dataclass(frozen=True)
class Case:
    function: Callable
    arguments: dict
    differentiable: tuple = ()

    def changed(self, change):
        return replace(self, arguments=mapped(self.arguments, change))

    def at(self, path, change):
        assert path in tensors(self.arguments)
        return self.changed(lambda here, x: change(x) if here == path else x)

    def to(self, device):
        return self.changed(lambda _, x: x.to(device, copy=True))

    def tracked(self):
        return self.changed(lambda path, x: x.detach().requires_grad_(path in self.differentiable))

    def run(self, upstream=None):
        """The outputs and gradients by name, on the CPU. `upstream` makes the first output's gradient from it."""
        arguments = self.tracked().arguments
        results = tensors(self.function(**arguments))
        if self.differentiable:
            out = next(iter(results.values()))
            grad = upstream(out) if upstream else torch.randn(out.shape, generator=seeded(9)).to(out)
            grads = torch.autograd.grad(out, [arguments[name] for name in self.differentiable], grad)
            results |= {f"grad {name}": grad for name, grad in zip(self.differentiable, grads, strict=True)}
        return {name: x.detach().cpu() for name, x in results.items()}


def seeded(seed=0):
    return torch.Generator().manual_seed(seed)


def ragged(rows, dtype=torch.int32):
    values = torch.tensor([value for row in rows for value in row], dtype=dtype)
    return Ragged(torch.tensor([0, *accumulate(map(len, rows))]), values)


def subsets(lengths, columns, generator, offset=0):
    return [(torch.randperm(columns, generator=generator)[:n].sort().values + offset).tolist() for n in lengths]


def random_graphs(count):
    return [nx.gnp_random_graph(4 + seed % 9, 0.35, seed) for seed in range(count)]


def keying(rule, graphs, labelled=True):
    """The two halves of an edge draw their labels separately."""
    g = seeded()
    rows = ragged([sorted(graph[node]) for graph in graphs for node in range(len(graph))])
    words = torch.randint(-(2**63), 2**63 - 1, (6,), generator=g)
    codes = torch.randint(3, rows.values.shape, generator=g, dtype=torch.int32) if labelled else None
    adjacency = Adjacency(ragged(graphs).ptr, rows.ptr, rows.values, codes, words[:3])
    colours = words[3 + torch.randint(3, (len(rows),), generator=g)]
    if rule == Rule.H_INDEX:
        colours = torch.randint(-1, 2 + int(max(rows.lengths, default=0)), colours.shape, generator=g)
    return Case(item_keys, {"graphs": adjacency, "rule": rule, "colours": colours})


def collecting(lengths, kinds=6, counted=True):
    g = seeded()
    keys = torch.randint(-(2**63), 2**63 - 1, (kinds,), generator=g) | 1
    keys[0] = 0
    rows = [keys[torch.randint(kinds, (n,), generator=g)].tolist() for n in lengths]
    return Case(collect_supernodes, {"items": ragged(rows, torch.int64), "counted": counted})


def links(graphs, types, columns, held, seed):
    """Each row holds from held[0] to held[1] supernodes, and its size counts up to two more."""
    g = seeded(seed)
    lengths = torch.randint(held[0], held[1] + 1, (types, graphs), generator=g)
    rows = [row for k in range(types) for row in subsets(lengths[k].tolist(), columns, g, k * columns)]
    return Links(ragged(rows), (lengths + torch.randint(3, lengths.shape, generator=g)).float(), types * columns)


def comparing(queries=7, base=30, types=3, columns=20, held=(0, 9), **options):
    """With `top` among the options it is top_neighbours, and otherwise similarity."""
    pair = {"queries": links(queries, types, columns, held, 0), "base": links(base, types, columns, held, 1)}
    return Case(top_neighbours if "top" in options else similarity, pair | options)


def searching(graphs=30, types=3, columns=20, held=(0, 9), top=4, budget=40, rescored=8):
    limits = {"top": top, "budget": budget, "rescored": rescored}
    return Case(bounded_search, {"links": links(graphs, types, columns, held, 0)} | limits)


def within(lengths=(3, 0, 1, 7, 0, 5), supernodes=9, width=5, dropout=True, scale=1):
    g = seeded()
    rows = ragged(subsets(lengths, supernodes, g))
    floats = {
        "values": torch.randn(supernodes, width, generator=g),
        "core_scores": scale * torch.randn(len(rows), generator=g),
        "supernode_scores": scale * torch.randn(supernodes, generator=g),
    }
    keep = 2.0 * (torch.rand(len(rows.values), generator=g) < 0.5) if dropout else None
    return Case(attend_within, {"links": rows, **floats, "keep": keep}, tuple(floats))


def across(types=3, graphs=5, width=4, hidden=6, scale=1):
    g = seeded()
    floats = {
        "vectors": torch.randn(types, graphs, width, generator=g),
        "hidden": scale * torch.randn(types, graphs, hidden, generator=g),
        "query": torch.randn(hidden, generator=g) / hidden**0.5,
    }
    return Case(attend_across, floats, tuple(floats))


def contrasting(anchors=6, candidates=9, width=5, positives=(2, 0, 1, 3), excluded=(1, 2, 0), tau=0.5):
    """The rows' numbers of positives and of exclusions cycle through the given ones."""
    g = seeded()
    floats = {
        "anchors": torch.randn(anchors, width, generator=g) / width**0.5,
        "candidates": torch.randn(candidates, width, generator=g) / width**0.5,
    }
    lists = {
        name: ragged(subsets((lengths * anchors)[:anchors], candidates, g))
        for name, lengths in (("positives", positives), ("excluded", excluded))
    }
    return Case(contrast, floats | lists | {"tau": tau}, tuple(floats))


def stepped(weights, mean, square, **others):
    adam_rows(weights, mean, square, **others)
    return weights, mean, square


def stepping(rows=4, total=7, width=5, step=3):
    g = seeded()
    weights, mean, root = torch.randn(3, total, width, generator=g)
    chosen = torch.randperm(total, generator=g)[:rows].sort().values
    state = {"weights": weights, "mean": mean, "square": root**2 + 0.01}
    grad = torch.randn(rows, width, generator=g)
    return Case(stepped, state | {"rows": chosen, "grad": grad, "rate": 0.03, "step": step})


# Triangles are counted with bitsets in a dense graph, and with marks in a sparse one.
_GRAPHS = {
    "random": random_graphs(6),
    "no graphs": [],
    "empty and edgeless": [nx.empty_graph(0), nx.path_graph(3), nx.empty_graph(1), nx.empty_graph(4), nx.Graph()],
    "hub": [nx.path_graph(2), nx.wheel_graph(300)],
    "clique": [nx.complete_graph(3), nx.complete_graph(66)],
    "dense": [nx.gnp_random_graph(70, 0.2, 0)],
    "searches of 128 nodes and of one more": [nx.path_graph(128), nx.path_graph(129)],
    "clique in a sparse graph": [nx.lollipop_graph(12, 250)],
}
_METAPATHS = {
    "random": {},
    "no queries": {"queries": 0},
    "no base": {"base": 0},
    "no supernodes": {"columns": 0, "held": (0, 0)},
    "one type": {"types": 1},
    "ties": {"base": 70, "columns": 2, "held": (1, 2)},
    "600 common supernodes in a row": {"queries": 2, "base": 12, "types": 1, "columns": 620, "held": (600, 620)},
    "1,100 links in a row": {"queries": 2, "base": 3, "types": 1, "columns": 1200, "held": (1100, 1150)},
    "ties across tiles of 4,096": {"queries": 2, "base": 8300, "types": 2, "columns": 12, "held": (0, 7)},
    "600 base graphs": {"queries": 3, "base": 600, "types": 2, "columns": 120, "held": (0, 7)},
}
_WIDTHS = (1, 32, 33, 70)

EDGE_CASES = {
    **{f"item_keys {r.name}, {name}": keying(r, graphs) for r in Rule for name, graphs in _GRAPHS.items()},
    **{f"item_keys {r.name}, no edge labels": keying(r, _GRAPHS["random"], labelled=False) for r in Rule},
    **{
        f"collect {name}, counted {counted}": collecting(lengths, kinds, counted)
        for counted in (True, False)
        for name, lengths, kinds in [
            ("no graphs", [], 3),
            ("empty rows", [0, 1, 0, 40, 2, 0], 6),
            ("only gaps", [3, 5], 1),
            ("a long row of copies", [1100, 3], 4),
            ("a long row of distinct keys", [3, 1100], 5000),
            ("more keys than shared memory holds", [2500], 50000),
        ]
    },
    **{
        f"{function} {name}, normalise {normalise}": comparing(**shape, **options, normalise=normalise)
        for function, options in (("similarity", {}), ("top", {"top": 5}))
        for name, shape in _METAPATHS.items()
        for normalise in (True, False)
    },
    "top without itself": comparing(queries=12, base=12, top=12, skip_self=True),
    "top without itself, more queries than base": comparing(queries=9, base=4, top=2, skip_self=True),
    "top 1": comparing(top=1),
    "top 40 of 30": comparing(top=40),
    **{f"within, width {width}": within(width=width) for width in _WIDTHS},
    "within, width 300": within(width=300),
    "within, no dropout": within(dropout=False),
    "within, no graphs": within(lengths=()),
    "within, no supernodes": within(lengths=(0, 0), supernodes=0),
    "within, 1,100 links in a segment": within(lengths=(2, 1100, 0), supernodes=1100, width=3),
    "within, a supernode of every graph": within(lengths=(2,) * 70, supernodes=2),
    "within, scores that overflow exp": within(scale=200),
    **{f"across, width {width}": across(width=width, hidden=71 - width) for width in _WIDTHS},
    "across, no graphs": across(graphs=0),
    "across, one graph": across(graphs=1),
    "across, one type": across(types=1),
    "across, 35 types": across(types=35, graphs=2),
    "across, 70 graphs": across(graphs=70),
    "across, 300 graphs": across(types=2, graphs=300, width=8, hidden=40),
    "across, saturated tanh": across(scale=200),
    **{f"contrast, width {width}": contrasting(width=width) for width in _WIDTHS},
    "contrast, no anchors": contrasting(anchors=0),
    "contrast, no candidates": contrasting(candidates=0),
    "contrast, no positives": contrasting(positives=(0,)),
    "contrast, everything excluded": contrasting(excluded=(9, 1)),
    "contrast, 400 anchors": contrasting(anchors=400, candidates=50, width=3),
    "contrast, 1,100 positives": contrasting(anchors=2, candidates=1200, width=3, positives=(1100, 1)),
    **{f"adam, width {width}": stepping(width=width) for width in _WIDTHS},
    "adam, no rows": stepping(rows=0),
    "adam, first step": stepping(step=1),
    "adam, late step": stepping(step=100_000),
}

TYPICAL = {
    "item_keys": keying(Rule.MEAN_DEGREE, random_graphs(4)),
    "collect_supernodes": collecting([5, 0, 20]),
    "similarity": comparing(),
    "top_neighbours": comparing(top=3),
    "attend_within": within(),
    "attend_across": across(),
    "contrast": contrasting(),
    "adam_rows": stepping(),
}
