"""The node classifiers' floors on public graphs, as means of five runs."""

import pytest

from gchgnn.nodes import GTNClassifier, ImSSLClassifier, evaluate_nodes, read_nodes

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("name", "floor"), [("dblp", 0.93), ("acm", 0.92), ("imdb", 0.58)])
def test_gtn_reaches_its_floor(data, name, floor):
    scores = evaluate_nodes(read_nodes(data / "hetero" / f"{name}.npz"), GTNClassifier()).scores
    assert scores["model"]["macro_f1"]["mean"] >= floor


@pytest.mark.parametrize("name", ["cora", "citeseer"])
def test_imssl_beats_a_gcn_by_five_points_at_ratio_ten(data, name):
    graph = read_nodes(data / "citation" / f"{name}.npz")
    scores = evaluate_nodes(graph, ImSSLClassifier(), controls=True, imbalance_ratio=10).scores
    assert scores["model"]["macro_f1"]["mean"] >= scores["gcn"]["macro_f1"]["mean"] + 0.05
