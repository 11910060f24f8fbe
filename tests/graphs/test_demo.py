import numpy as np

from gchgnn.graphs import demo_graphs


def test_rings_have_one_cycle_and_stars_none():
    graphs = demo_graphs(100)
    nodes, edges = np.diff(graphs.node_ptr), np.diff(graphs.edge_ptr[graphs.node_ptr]) // 2
    assert (nodes.min(), nodes.max()) == (12, 30)
    assert np.array_equal(edges - nodes + 1, graphs.labels == "ring")
    assert (graphs.labels == "star").sum() == 50
    assert graphs.name == "generated demo"


def test_the_seed_decides_the_graphs():
    assert np.array_equal(demo_graphs(9, 1).neighbours, demo_graphs(9, 1).neighbours)
    assert not np.array_equal(demo_graphs(9, 1).neighbours, demo_graphs(9, 2).neighbours)
