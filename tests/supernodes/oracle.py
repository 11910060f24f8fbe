"""The subgraph types in plain Python. A subgraph is described by nested tuples, and nothing is hashed."""

import random
from collections import Counter
from fractions import Fraction
from itertools import pairwise

import networkx as nx

from gchgnn import GraphCollection

THRESHOLDS = sorted({1} | {base << shift for base in (2, 3) for shift in range(20)})


def labelled(graph, seed, atoms="CCNO", bonds="sd"):
    graph, rng = nx.convert_node_labels_to_integers(graph), random.Random(seed)
    nx.set_node_attributes(graph, {u: rng.choice(atoms) for u in graph}, "label")
    nx.set_edge_attributes(graph, {edge: rng.choice(bonds) for edge in graph.edges}, "label")
    return graph


def assorted(count=24):
    special = [nx.Graph(), nx.empty_graph(3), nx.path_graph(2), nx.wheel_graph(14), nx.complete_graph(11)]
    special += [nx.star_graph(n) for n in (2, 3, 8, 10, 11)]
    drawn = [nx.gnp_random_graph(4 + seed % 11, 0.2 + seed % 3 / 10, seed) for seed in range(count - len(special))]
    return [labelled(graph, seed) for seed, graph in enumerate(special + drawn)]


def collection(graphs, name="", node_labels=True, edge_labels=True):
    edges, nodes, bonds = [], [], []
    for graph in graphs:
        number = {u: len(nodes) + place for place, u in enumerate(graph)}
        nodes += [label for _, label in graph.nodes(data="label")]
        edges += [(number[u], number[v]) for u, v in graph.edges]
        bonds += [label for *_, label in graph.edges(data="label")]
    return GraphCollection.from_edges(
        [len(graph) for graph in graphs],
        edges,
        node_labels=nodes if node_labels else None,
        edge_labels=bonds if edge_labels else None,
        name=name,
    )


def interval(value):
    if value < 8:
        return value
    doublings = value.bit_length() - 4
    start = 8 << doublings
    return 8 + 3 * doublings + int(Fraction(value - start, start) * 3)


def subgraphs(graph, name):
    """A description of each occurrence; equal descriptions are one supernode."""
    atom, degree = dict(graph.nodes(data="label")), dict(graph.degree)
    band = {u: interval(d) for u, d in degree.items()}
    edges = list(graph.edges(data="label"))
    family, _, kind = name.partition(":")

    def bag(values):
        return tuple(sorted(values))

    def mean_degree(u, v):
        return int((degree[u] + degree[v]) / 2 / 0.5)

    def tree(u, radius):
        return (
            (tree(u, radius - 1), bag((tree(v, radius - 1), graph[u][v]["label"]) for v in graph[u]))
            if radius
            else atom[u]
        )

    def overlap(u, v):
        left, right = set(graph[u]) - {v}, set(graph[v]) - {u}
        return interval(len(left & right)), 10 * len(left & right) // max(len(left | right), 1)

    def profile(u):
        around = [degree[v] for v in graph[u]] or [0]
        return band[u], interval(int(sum(around) / len(around) + 0.5)), interval(max(around))

    def depth(u, rounds):
        if not rounds:
            return degree[u]
        around = [depth(v, rounds - 1) for v in graph[u]]
        return max(h for h in range(len(around) + 1) if sum(d >= h for d in around) >= h)

    def octave(u):
        return (degree[u] + 1).bit_length()

    def tie(u, v):
        return "affiliation" if max(degree[u], degree[v]) / min(degree[u], degree[v]) > 2 else "interaction"

    return {
        "node": lambda: list(atom.values()),
        "bond": lambda: [(bag([(atom[u], band[u]), (atom[v], band[v])]), bond) for u, v, bond in edges],
        **{f"radius{r}": lambda r=r: [tree(u, r) for u in graph] for r in (1, 2, 3, 4)},
        "degree": lambda: list(band.values()),
        "degree_pair": lambda: [bag([band[u], band[v]]) for u, v, _ in edges],
        "triangles": lambda: [overlap(u, v) for u, v, _ in edges],
        "degree_profile": lambda: [profile(u) for u in graph],
        "degree_radius1": lambda: [(band[u], bag(band[v] for v in graph[u])) for u in graph],
        "exact_degree": lambda: [len(graph[u]) for u in graph],
        "octave_radius1": lambda: [(octave(u), bag(map(octave, graph[u]))) for u in graph],
        "core": lambda: [(band[u], interval(depth(u, 3))) for u in graph],
        "edge": lambda: [(bag([atom[u], atom[v]]), mean_degree(u, v)) for u, v, _ in edges],
        "edge_of": lambda: [(bag([atom[u], atom[v]]), mean_degree(u, v)) for u, v, bond in edges if bond == kind],
        "edge_at": lambda: [mean_degree(u, v) for u, v, _ in edges if kind in (atom[u], atom[v])],
        "tie": lambda: [mean_degree(u, v) for u, v, _ in edges if tie(u, v) == kind],
    }[family]()


def supernodes(graph, name):
    """Pairs of a subgraph and a number of copies that the graph has at least. The paper's types do not count."""
    thresholds = [1] if ":" in name else THRESHOLDS
    return {(s, c) for s, copies in Counter(subgraphs(graph, name)).items() for c in thresholds if c <= copies}


def rows(ragged):
    return [ragged.values[start:end].tolist() for start, end in pairwise(ragged.ptr.tolist())]


def holders(held):
    """For each supernode, the graphs that hold it."""
    found = {}
    for graph, members in enumerate(held):
        for member in members:
            found.setdefault(member, []).append(graph)
    return found
