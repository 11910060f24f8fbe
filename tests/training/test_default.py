from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

from gchgnn import DataWarning, GChgnn, GraphCollection, demo_graphs, evaluate
from gchgnn.graphs import Coded
from gchgnn.supernodes.types import LABELLED_TYPES, STRUCTURAL_TYPES
from gchgnn.training import default, selection

GRAPHS = demo_graphs(120)


def fitted(graphs, **settings):
    return GChgnn(**{"dim": 8, "epochs": 1} | settings).fit(graphs).model_


def types(graphs):
    return tuple(fitted(graphs).encoder.vocabulary.by_type)


def test_the_types_follow_which_labels_the_graphs_have():
    repeated = GRAPHS[np.arange(240) % 120]
    blank = replace(repeated, node_labels=Coded.blank(repeated.node_ptr[-1]))
    bonds = GraphCollection.from_edges([2] * 4, np.arange(8).reshape(4, 2), edge_labels=["a", "a", "b", "b"])
    assert types(repeated) == LABELLED_TYPES
    assert types(replace(blank, edge_labels=Coded.blank(len(blank.neighbours)))) == ("exact_degree", *STRUCTURAL_TYPES)
    assert types(bonds) == LABELLED_TYPES + STRUCTURAL_TYPES


def test_a_label_that_all_nodes_share_has_no_say():
    graphs = [nx.gnm_random_graph(12, 20, seed=seed) for seed in range(30)]
    model = GChgnn(dim=8, epochs=1).fit(graphs)
    before = model.transform(graphs)
    for graph in graphs:
        nx.set_node_attributes(graph, "C", "label")
    with pytest.warns(DataWarning, match="nodes had no labels"):
        np.testing.assert_array_equal(model.transform(graphs), before)


def test_structure_still_decides_when_nodes_have_a_thousand_random_labels():
    rng = np.random.default_rng(0)
    sizes, y = rng.integers(20, 40, 300), np.arange(300) % 2
    graphs = [
        nx.barabasi_albert_graph(n, 2, seed=i) if c else nx.gnm_random_graph(n, 2 * (n - 2), seed=i)
        for i, (n, c) in enumerate(zip(sizes.tolist(), y, strict=True))
    ]
    edges = np.concatenate([np.array(g.edges) + n for g, n in zip(graphs, sizes.cumsum() - sizes, strict=True)])
    noisy = GraphCollection.from_edges(sizes, edges, node_labels=rng.integers(1000, size=sizes.sum()), labels=y)
    scores = evaluate(noisy, folds=5, controls=True).scores
    assert scores["embedding"]["accuracy"]["mean"] > 0.9
    assert scores["model"]["accuracy"]["mean"] > 0.9


def test_duplicates_train_once_and_get_one_vector():
    model = fitted(GRAPHS[np.arange(3000) % 120], epochs=2)
    assert len(model.losses) == 2  # 120 distinct graphs fill one batch
    np.testing.assert_allclose(model.embeddings[:120], model.embeddings[-120:], atol=1e-6)


def test_each_supernode_has_an_example_that_holds_it():
    model = fitted(GRAPHS)
    links = model.encoder.vocabulary.link(model.encoder.describe(GRAPHS).supernodes)
    held = set(zip((links.matrix.rows % 120).tolist(), links.matrix.values.tolist(), strict=True))
    assert len(model.examples) == links.width
    assert all((graph, column) in held for column, graph in enumerate(model.examples.tolist()))


def test_a_large_collection_trains_on_a_sample_and_embeds_every_graph(monkeypatch):
    monkeypatch.setattr(selection, "MAX_TRAINING_GRAPHS", 50)
    model = fitted(GRAPHS)
    assert len(set(model.examples)) <= 50
    assert np.linalg.norm(model.embeddings, axis=1) == pytest.approx(np.ones(120), abs=1e-5)


def test_small_batches_are_built_so_that_anchors_meet_a_positive(monkeypatch):
    shares, within = [], default.Neighbours.within

    def spy(self, batch):
        near, positives = within(self, batch)
        shares.append((positives.lengths > 1).float().mean().item())
        return near, positives

    monkeypatch.setattr(default.Neighbours, "within", spy)
    monkeypatch.setattr(default, "BATCH", 16)
    fitted(demo_graphs(600))
    assert np.mean(shares) >= 0.5  # a random batch would give about 0.1


def test_ten_classes_of_circular_skip_links_are_told_apart():
    skips = [2, 3, 4, 5, 6, 9, 11, 12, 13, 16] * 15
    graphs = [nx.circulant_graph(41, [1, skip]) for skip in skips]
    study = evaluate(graphs, skips, estimator=GChgnn(dim=32), folds=5)
    assert "distances" in study.model.model_.encoder.vocabulary.by_type
    assert study.scores["model"]["accuracy"]["mean"] == 1
