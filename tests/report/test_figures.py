import networkx as nx
import numpy as np
import pytest

from gchgnn import GraphCollection
from gchgnn.report.drawings import MAX_NODES, draw, excerpt
from gchgnn.report.held_out import confusion, predicted_against_true, quantile_bins


def test_rows_of_the_confusion_matrix_are_true_classes():
    matrix = confusion(["a", "b"], np.array([0, 0, 0, 1]), np.array([[0.9, 0.1], [0.2, 0.8], [0.4, 0.6], [0, 1]]))
    assert matrix.counts.tolist() == [[1, 2], [0, 1]]


def test_bins_resolve_small_probabilities():
    stated = np.arange(200) / 10_000
    mean, share, size = quantile_bins(stated, np.arange(200) >= 195)
    assert size.tolist() == [20] * 10
    assert share.tolist() == [0] * 9 + [0.25]
    assert mean == pytest.approx(stated.reshape(10, 20).mean(1))


def test_equal_probabilities_share_a_bin():
    assert quantile_bins(np.full(100, 0.5), np.arange(100) < 30).tolist() == [[0.5], [0.3], [100]]


def test_coverage_counts_the_intervals_that_hold_the_truth():
    image = predicted_against_true(np.array([0.0, 1, 2, 9]), np.tile([1.0, 0, 2], (4, 1)))
    assert "75.0% of 4 graphs" in image.caption


def test_the_drawing_of_a_hub_is_bounded_and_connected():
    star = GraphCollection.from_edges([900], [(leaf, 899) for leaf in range(899)])
    part = excerpt(star, list(range(900)))
    assert len(part) == MAX_NODES
    assert nx.is_connected(part)
    assert len(excerpt(star, [899])) <= MAX_NODES
    assert "of its 900 nodes" in draw(star, np.arange(900)).caption
