import networkx as nx
import numpy as np
import pytest
from sklearn.metrics.pairwise import cosine_similarity

from gchgnn import GChgnnClassifier, demo_graphs
from gchgnn.explanation import reasons, tables

MOTIFS = {"house": nx.house_graph(), "ring": nx.cycle_graph(6), "clique": nx.complete_graph(4)}


def planted(count, seed, labels):
    """Random trees with a motif hung on. Its nodes are named m0, m1, ..."""
    rng, graphs, y = np.random.default_rng(seed), [], list(MOTIFS) * (count // 3)
    for name in y:
        tree = nx.barabasi_albert_graph(int(rng.integers(15, 30)), 1, seed=rng)
        graph = nx.union(tree, MOTIFS[name], rename=("t", "m"))
        graph.add_edge(f"t{rng.integers(len(tree))}", "m0")
        nx.set_node_attributes(graph, {node: str(rng.integers(labels)) for node in graph}, "label")
        graphs.append(graph)
    return graphs, y


@pytest.fixture(scope="module", params=[1, 3], ids=["no node labels", "random node labels"])
def task(request):
    model = GChgnnClassifier(dim=32, epochs=20).fit(*planted(240, 0, request.param))
    graphs, _ = planted(60, 1, request.param)
    return model, graphs, model.explain(graphs, top=1)


def test_the_top_explanation_lies_on_the_planted_motif(task):
    shares = np.array([np.mean([node.startswith("m") for node in nodes]) for nodes in task[2]["nodes"]])
    assert (shares > 0).mean() >= 0.9
    assert shares.mean() > 0.5  # a random node is in the motif one time in five


def test_removing_the_top_subgraph_moves_the_probability_more_than_removing_a_random_one(task):
    model, graphs, top = task
    rng, chosen = np.random.default_rng(0), model.predict_proba(graphs).argmax(1)

    def shift(removed):
        rest = [graph.subgraph(set(graph) - set(nodes)) for graph, nodes in zip(graphs, removed, strict=True)]
        return abs(top["probability"] - model.predict_proba(rest)[np.arange(60), chosen]).mean()

    def random_patch(graph, size):
        return list(nx.bfs_tree(graph, str(rng.choice(list(graph)))))[:size]

    at_random = [random_patch(graph, len(nodes)) for graph, nodes in zip(graphs, top["nodes"], strict=True)]
    assert shift(top["nodes"]) > 1.3 * shift(at_random)


def test_the_explained_prediction_is_the_classifiers(task):
    model, graphs, top = task
    assert top["prediction"].tolist() == model.predict(graphs).tolist()
    np.testing.assert_allclose(top["probability"].astype(float), model.predict_proba(graphs).max(1), atol=1e-5)


def test_an_effect_is_the_change_that_the_subgraphs_absence_makes():
    def marks(graph):
        return [(label, [node]) for node, label in graph.nodes(data="label") if label != "plain"]

    def path(labels):
        graph = nx.path_graph(len(labels))
        nx.set_node_attributes(graph, {i: "plain" if c == "." else c for i, c in enumerate(labels)}, "label")
        return graph

    model = GChgnnClassifier(types=[marks], dim=8, epochs=2).fit([path("aa.c"), path("b..c")] * 5, ["A", "B"] * 5)
    whole, without = model.predict_proba([path("aa.c"), path("...c")])[:, 0]
    top = model.explain([path("aa.c")], top=1)
    assert (top["nodes"][0], top["effect"][0]) == ([0, 1], pytest.approx(whole - without, abs=1e-5))


def test_small_chunks_change_no_explanation(task, monkeypatch):
    monkeypatch.setattr(reasons, "_LINKS_AT_ONCE", 2000)
    found = task[0].explain(task[1][:3], top=1)
    np.testing.assert_allclose(found["effect"].astype(float), task[2]["effect"][:3].astype(float), atol=1e-5)


def test_empty_and_oversized_graphs_keep_a_row(task, monkeypatch):
    monkeypatch.setattr(tables, "MAX_NODES", 5)
    found = task[0].explain([nx.Graph(), task[1][0]])
    assert found["rank"].tolist() == [None, None]
    assert [error[:7] for error in found["error"]] == ["", "A graph"]


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_similar_ranks_the_training_graphs_by_cosine(preset):
    known, new = demo_graphs(50), demo_graphs(4, seed=1)
    model = GChgnnClassifier(preset=preset, dim=16, epochs=2).fit(known)
    found, cosines = model.similar(new, top=3), cosine_similarity(model.transform(new), model.transform(known))
    places = [known.ids.tolist().index(name) for name in found["similar_id"]]
    np.testing.assert_allclose(found["similarity"].astype(float), -np.sort(-cosines)[:, :3].ravel(), atol=1e-5)
    np.testing.assert_allclose(found["similarity"].astype(float), cosines[np.arange(12) // 3, places], atol=1e-5)
    assert found["similar_label"].tolist() == known.labels[places].tolist()
    assert len(model.similar(new[0], top=99)["rank"]) == 50
    assert len(model.explain(new, top=2)["rank"]) == 8
