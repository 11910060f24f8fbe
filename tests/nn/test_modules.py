import math

import pytest
import torch
from torch.nn.functional import elu
from torch.testing import assert_close

from gchgnn.nn import Head, MetapathView, NeighbourView, SubgraphView, TypeAttention
from gchgnn.nn.layers import dropout_mask
from gchgnn.nn.loss import contrast_views, match_similarity
from gchgnn.ops.metapaths import Links
from tests.ops.cases import ragged, seeded

ROWS = [[0, 2], [], [0, 1, 2], [4], [4, 5], []]  # two types of three graphs; no graph holds supernode 3
LINKS = Links(ragged(ROWS), torch.tensor([[2.0, 0, 4], [4, 2, 1]]), 6)


def randn(*shape):
    return torch.randn(shape, generator=seeded(1))


def subgraph_view(**options):
    return SubgraphView([4, 2], 2, 8, generator=seeded(), **options)


def beta_of(attention, vectors):
    return torch.stack(
        [sum(attention.query @ attention.hidden(g).tanh() for g in kind) / len(kind) for kind in vectors]
    ).softmax(0)


def test_in_training_beta_comes_from_the_batch():
    attention, vectors = TypeAttention(3, 8, 4, seeded()), randn(3, 7, 8)
    assert_close(attention(vectors), torch.einsum("k,kgd->gd", beta_of(attention, vectors), vectors))


def test_a_frozen_beta_is_that_of_all_chunks_and_serves_any_batch():
    attention, vectors = TypeAttention(3, 8, 4, seeded()), randn(3, 7, 8)
    expected = attention(vectors)
    attention.freeze(vectors.split([1, 6], 1))
    attention(2 * vectors)
    restored = TypeAttention(3, 8, 4, seeded(5))
    restored.load_state_dict(attention.state_dict())
    assert_close(restored.eval()(vectors[:, 2:3]), expected[2:3])


def test_each_type_attends_over_the_graphs_own_supernodes():
    view, cores = subgraph_view(unit=False), randn(3, 8)
    view.bias.data = randn(2, 8)
    expected = torch.zeros(2, 3, 8)
    for row, members in enumerate(ROWS):
        k, i = divmod(row, 3)
        g = elu(view.table[members] + view.bias[k])
        expected[k, i] = elu((cores[i] @ view.core_query[k] + g @ view.supernode_query[k]).relu().softmax(0) @ g)
    assert_close(view.by_type(LINKS, cores), expected)


def test_a_types_length_is_the_root_of_its_known_share():
    lengths = subgraph_view().by_type(LINKS, randn(3, 8)).norm(dim=2)
    assert_close(lengths, torch.tensor([[1, 0, 3 / 4], [1 / 4, 1, 0]]).sqrt())


def test_gradients_are_finite_with_empty_types_and_reach_only_the_rows_in_use():
    view = subgraph_view()
    (view(LINKS, view.project_cores(randn(3, 2))) * randn(3, 8)).sum().backward()
    assert view.table.grad.coalesce().indices().tolist() == [[0, 1, 2, 4, 5]]
    assert all(weights.grad.to_dense().isfinite().all() for weights in view.parameters())


def test_in_evaluation_a_graph_does_not_depend_on_its_batch():
    view, cores, chosen = subgraph_view().eval(), randn(3, 8), torch.tensor([2, 1])
    assert_close(view(LINKS.take(chosen), cores[chosen]), view(LINKS, cores)[chosen])


@pytest.mark.parametrize("option", ["feature_dropout", "attention_dropout"])
def test_dropout_is_seeded_and_acts_only_in_training(option):
    cores, before = randn(3, 8), torch.get_rng_state()
    first, second, plain = subgraph_view(**{option: 0.5}), subgraph_view(**{option: 0.5}), subgraph_view()
    dropped = first(LINKS, cores)
    assert torch.equal(dropped, second(LINKS, cores))
    assert not torch.allclose(dropped, plain(LINKS, cores))
    assert torch.equal(first.eval()(LINKS, cores), plain.eval()(LINKS, cores))
    Head(8, seeded())
    assert torch.equal(torch.get_rng_state(), before)


def test_dropout_drops_its_rate_and_keeps_the_mean():
    mask = dropout_mask(torch.empty(50_000), 0.3, seeded())
    assert [(mask == 0).float().mean(), mask.mean()] == pytest.approx([0.3, 1], abs=0.01)


def test_the_neighbour_view_blends_means_of_neighbours():
    view, subs, lists = NeighbourView(2, 8, seeded()), randn(3, 8), [[0, 2], [1], [2, 0, 1], [0], [1, 0], [2]]
    means = torch.stack([subs[row].mean(0) for row in lists]).view(2, 3, 8)
    assert_close(view(ragged(lists), subs), torch.einsum("k,kgd->gd", beta_of(view.across, means), means))


def test_the_convolution_divides_by_both_degrees_and_keeps_a_lone_graph():
    adjacency = torch.tensor([[[1.0, 1, 0, 0], [1, 1, 1, 0], [0, 1, 1, 0], [0, 0, 0, 0]]])
    edge, cores = 6**-0.5, torch.eye(4)
    expected = [[1 / 2, edge, 0, 0], [edge, 1 / 3, edge, 0], [0, edge, 1 / 2, 0], [0, 0, 0, 1]]
    assert_close(MetapathView(1, 4, seeded())(adjacency, adjacency.sum(2), cores), torch.tensor(expected))


def test_balance_weighs_the_loss_whose_anchors_are_the_subgraph_view():
    sub, cross = 3 * torch.eye(2), torch.tensor([[2.0, 0], [5, 0]])  # cosines [[1, 1], [0, 0]]
    loss = contrast_views(sub, cross, ragged([[0], []]), ragged([[], []]), tau=0.5, balance=0.25)
    assert loss.item() == pytest.approx((0.25 * math.log(2) + 0.75 * math.log(1 + math.exp(-2))) / 2)


def test_cosines_are_matched_to_the_similarity():
    loss = match_similarity(torch.tensor([[2.0, 0], [3, 4]]), torch.tensor([[1, 0.25], [0.25, 1]]))
    assert loss.item() == pytest.approx(2 * (0.6 - 0.25) ** 2 / 4)
