"""The paper's claim that building the heterogeneous graph costs no more than pooling."""

from functools import cache

import pytest

from benchmarks.peers.pooling import pooling_pass
from benchmarks.shapes import random_graphs
from benchmarks.steps import build_links
from gchgnn import GraphCollection
from gchgnn.metapaths.neighbours import Neighbours
from gchgnn.supernodes.types import LABELLED_TYPES

BASE = {"graphs": 512, "nodes": 32, "degree": 4}
STUDIES = {
    "nodes": ("Nodes a graph", (32, 128, 512)),
    "degree": ("Mean degree", (3, 8, 24)),
    "graphs": ("Graphs", (512, 2048, 8192)),
}
FORMS = ("Links", "Links and metapaths", "TopKPooling", "SAGPooling", "EdgePooling", "dense_diff_pool")


@cache
def generated(**shape):
    chunk = random_graphs(**shape)
    return GraphCollection.from_edges(chunk.sizes, chunk.ends, node_labels=chunk.node_labels, labels=chunk.labels)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("varied", "value"), [(name, value) for name, study in STUDIES.items() for value in study[1]])
def test_building(varied, value, form, measure, record, quick):
    shape = BASE | {varied: value}
    shape["graphs"] //= 32 if quick else 1
    graphs, title, record["x"] = generated(**shape), STUDIES[varied][0], shape[varied]
    if form == "Links":
        measure(title, lambda: build_links(graphs, LABELLED_TYPES))
    elif form == "Links and metapaths":
        measure(title, lambda: Neighbours.search(build_links(graphs, LABELLED_TYPES), 8, 5))
    else:
        measure(title, pooling_pass(form, graphs), *((1, 0) if form == "EdgePooling" else ()))
