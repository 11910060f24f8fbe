"""Extraction, metapaths and attention beside other libraries, on NCI1."""

import numpy as np
import pytest
import torch

from benchmarks import plain
from benchmarks.peers import products
from benchmarks.steps import BATCH, attention_step, build_links
from gchgnn.ops.attention import attend_across_twin
from gchgnn.ops.metapaths import top_neighbours
from gchgnn.supernodes.types import LABELLED_TYPES

NEIGHBOURHOODS = ("node", "radius1", "radius2", "radius3", "radius4")
COPIES = sorted(base * 2**power for base in (1, 3) for power in range(12))  # "at least c copies" is a supernode
TOP = 8


@pytest.fixture(scope="module")
def links(nci1):
    return build_links(nci1, LABELLED_TYPES)


@pytest.mark.parametrize("form", ["gchgnn", "GraKeL"])
def test_extraction(form, measure, nci1):
    def ours():
        return build_links(nci1, NEIGHBOURHOODS, min_graphs=1)

    group = "Neighbourhoods to radius 4"
    if form == "gchgnn":
        measure(group, ours, 20)
        return
    pytest.importorskip("grakel")
    from benchmarks.peers.weisfeiler_lehman import features, to_grakel

    graphs, links = to_grakel(nci1), ours()
    levels = measure(group, lambda: features(graphs, 4))
    for level in levels:
        level.data = np.searchsorted(COPIES, level.data, "right")
    np.testing.assert_array_equal([level.sum(1) for level in levels], links.sizes)
    assert sum(level.max(0).sum() for level in levels) == links.width


@pytest.mark.parametrize("form", ["gchgnn", "scipy", "sparse_dot_topn"])
@pytest.mark.parametrize("types", ["radius2", "all six types"])
def test_metapaths(form, types, measure, links, threads):
    links = links.of_type(LABELLED_TYPES.index(types)) if types in LABELLED_TYPES else links
    group, matrices = f"Metapaths, top {TOP}, {types}", products.to_scipy(links)

    def ours():
        return top_neighbours(links, links, TOP, skip_self=True)[1]

    if form == "gchgnn":
        measure(group, ours, 20)
    elif form == "scipy":
        found = measure(group, lambda: products.scipy_top(matrices, links.sizes.numpy(), TOP, threads))
        np.testing.assert_allclose(found, ours()[: len(found)], atol=1e-6)
    else:
        pytest.importorskip("sparse_dot_topn")
        found = measure(group, lambda: products.topn_top(matrices, TOP, threads))
        raw = top_neighbours(links, links, TOP, normalise=False)[1][:-1]
        np.testing.assert_array_equal(np.concatenate([each.data for each in found]), raw[raw > 0])


@pytest.mark.parametrize("form", ["gchgnn", "torch-scatter, scatter", "torch-scatter, CSR", "torch, embedding_bag"])
def test_attention(form, measure, links):
    step = attention_step(links.take(torch.randperm(len(links), generator=torch.Generator().manual_seed(0))[:BATCH]))
    chosen = () if form == "gchgnn" else (plain.attend_within, attend_across_twin)
    if "scatter" in form:
        pytest.importorskip("torch_scatter")
        from benchmarks.peers.scatter import by_scatter, by_segments

        chosen = (by_segments if "CSR" in form else by_scatter, attend_across_twin)
    found = measure("Attention, forward and backward", lambda: step(*chosen), 20, 2)
    torch.testing.assert_close(found, step(), rtol=1e-3, atol=1e-3)
