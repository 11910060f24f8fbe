import random

import networkx as nx
import pytest
import torch

from gchgnn import GraphCollection
from gchgnn.ops import native
from gchgnn.supernodes import block
from gchgnn.supernodes.context import Context
from gchgnn.supernodes.extraction import extract
from gchgnn.supernodes.types import LABELLED_TYPES, STRUCTURAL_TYPES
from tests.supernodes import oracle

CPU = torch.device("cpu")
TYPES = [*LABELLED_TYPES, *STRUCTURAL_TYPES, "edge:", "edge_of:d", "edge_at:N", "tie:affiliation", "tie:interaction"]
GRAPHS = oracle.assorted()

# Each type's smallest key and wrapping sum of keys in `pinned_graph`. Saved models hold these keys.
PINNED = {
    "node": (-8644472525602027888, -8386204768919142154),
    "bond": (-6550969388960070335, 7356948625729551739),
    "radius1": (-6031431069247321240, 8803416477135166826),
    "radius2": (-8839590501835579854, 3233672693082334046),
    "radius3": (-6991255106522742834, 5979735378578891707),
    "radius4": (-9087372445368668546, 542704373902163083),
    "degree": (-8538554341896328221, -5914580357212807778),
    "degree_pair": (-6324716175120925370, 7869825339676463237),
    "triangles": (-8590276507371177636, 6006410176532021512),
    "degree_profile": (-6927920620012734194, -1033562083850071235),
    "degree_radius1": (-5649802565661246956, -8171464090787508437),
    "edge:": (-6924566410067669814, -2937304807399444593),
    "edge_of:d": (-141586475556569451, -8680624844801280836),
    "edge_at:N": (-5661695397444771176, 7847491492056596102),
    "tie:affiliation": (-5905330395457456800, 9096483664721328444),
    "tie:interaction": (-4184964484301004561, -4937557184208184338),
}


def pinned_graph():
    edges = [(0, leaf) for leaf in range(1, 10)] + [(1, 2), (2, 3), (9, 10)]
    return GraphCollection.from_edges([12], edges, node_labels=list("CNOCCCCCCNOS"), edge_labels=list("sdsssssdssds"))


def keys_of(graphs, types=TYPES):
    return {name: oracle.rows(keys) for name, keys in extract(graphs, types, CPU).by_type.items()}


@pytest.mark.parametrize("name", TYPES)
def test_a_type_links_the_same_graphs_as_its_plain_definition(name):
    graphs = GRAPHS + [nx.disjoint_union(a, b) for a, b in zip(GRAPHS[10:], GRAPHS[12:], strict=False)]
    found = keys_of(oracle.collection(graphs), [name])[name]
    expected = oracle.holders(oracle.supernodes(graph, name) for graph in graphs)
    assert len(expected) > 3
    assert sorted(oracle.holders(found).values()) == sorted(expected.values())
    assert all(row == sorted(set(row)) for row in found)


@pytest.mark.parametrize("twins", [False, True])
def test_keys_never_change(twins):
    with native.use_twins(twins):
        found = extract(pinned_graph(), PINNED, CPU).by_type
    assert {name: (keys.values[0].item(), keys.sums().item()) for name, keys in found.items()} == PINNED


def test_renumbering_nodes_and_reordering_edges_changes_no_key():
    rng, shuffled = random.Random(0), []
    for graph in GRAPHS:
        shuffled.append(nx.Graph())
        shuffled[-1].add_nodes_from(rng.sample(list(graph.nodes(data=True)), len(graph)))
        shuffled[-1].add_edges_from(rng.sample(list(graph.edges(data=True)), graph.size()))
    assert keys_of(oracle.collection(shuffled)) == keys_of(oracle.collection(GRAPHS))


def test_a_number_is_one_label_however_it_is_written():
    def path(label):
        return keys_of(GraphCollection.from_edges([2], [(0, 1)], node_labels=[label] * 2, edge_labels=[label]))

    assert path(3) == path(3.0) == path("3") != path(4)


def test_keys_do_not_depend_on_the_other_graphs():
    together = keys_of(oracle.collection(GRAPHS))
    for place, graph in enumerate(GRAPHS):
        assert keys_of(oracle.collection([graph])) == {name: [held[place]] for name, held in together.items()}


@pytest.mark.parametrize("items", [1, 100])
def test_keys_do_not_depend_on_where_blocks_end(items, monkeypatch):
    graphs = oracle.collection([*GRAPHS, nx.Graph()])
    expected = keys_of(graphs)
    monkeypatch.setattr(block, "_BLOCK_ITEMS", items)
    assert len(list(block.blocks(graphs, CPU, Context()))) > 5
    assert keys_of(graphs) == expected


def test_no_graphs_give_no_rows():
    assert keys_of(oracle.collection([])) == {name: [] for name in TYPES}


def test_structural_types_ignore_labels():
    bare = oracle.collection(GRAPHS, node_labels=False, edge_labels=False)
    assert keys_of(bare, STRUCTURAL_TYPES) == keys_of(oracle.collection(GRAPHS), STRUCTURAL_TYPES)


def test_more_copies_add_a_supernode_at_each_threshold():
    held = keys_of(GraphCollection.from_edges(list(range(14)), []), ["node"])["node"]
    assert [len(row) for row in held] == [0, 1, 2, 3, 4, 4, 5, 5, 6, 6, 6, 6, 7, 7]
    assert all(set(held[n]) <= set(held[n + 1]) for n in range(13))


def test_fingerprints_are_equal_only_for_equal_content():
    prints = extract(oracle.collection(GRAPHS * 2), TYPES, CPU).fingerprints().tolist()
    assert prints[: len(GRAPHS)] == prints[len(GRAPHS) :]
    assert len(set(prints)) == len(GRAPHS)
