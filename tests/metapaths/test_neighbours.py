import pytest
import torch
from torch.testing import assert_close

from gchgnn import demo_graphs
from gchgnn.metapaths.neighbours import Neighbours
from gchgnn.metapaths.paper import adjacency, most_metapaths
from gchgnn.ops.metapaths import similarity
from gchgnn.ops.search import bounded_search
from gchgnn.supernodes.extraction import extract
from gchgnn.supernodes.types import LABELLED_TYPES
from gchgnn.supernodes.vocabulary import Vocabulary
from tests.supernodes import oracle

TYPES, GRAPHS = ("bond", "radius1", "degree"), oracle.assorted()
HELD = [[oracle.supernodes(graph, name) for graph in GRAPHS] for name in TYPES]
SHARED = torch.tensor([[[len(a & b) for b in held] for a in held] for held in HELD])
JACCARD = SHARED / torch.tensor([[[len(a | b) or 1 for b in held] for a in held] for held in HELD])
OTHERS = ~torch.eye(len(GRAPHS), dtype=torch.bool)


def linked(min_graphs=1):
    supernodes = extract(oracle.collection(GRAPHS), TYPES, torch.device("cpu"))
    return Vocabulary.of(supernodes, min_graphs).link(supernodes)


def best(scores, count):
    """For each graph, the others of highest positive score; the lower index wins a tie."""
    return [
        sorted((j for j, score in enumerate(row) if score and j != i), key=lambda j: -row[j])[:count]
        for i, row in enumerate(scores.tolist())
    ]


def test_similarity_is_the_mean_jaccard_overlap_of_the_types():
    assert_close(similarity(linked(), linked()), JACCARD.mean(0))


def test_dropping_the_supernodes_of_one_graph_changes_no_similarity_between_graphs():
    links = linked(min_graphs=2)
    assert links.width < linked().width
    assert_close(similarity(links, links)[OTHERS], JACCARD.mean(0)[OTHERS])


@pytest.mark.parametrize(("count", "positives"), [(4, 2), (2, 6), (0, 1), (30, 30)])
def test_lists_hold_the_graph_itself_and_then_the_most_similar(count, positives):
    def lists(scores, others):
        return [[i, *row] + [-1] * (others - len(row)) for i, row in enumerate(best(scores, others))]

    found = Neighbours.search(linked(), count, positives)
    assert found.by_type.tolist() == [lists(scores, count) for scores in JACCARD]
    assert found.positives.tolist() == lists(sum(JACCARD) / 3, positives - 1)


def test_within_keeps_the_members_of_a_batch_as_places_in_it():
    by_type = [[[0, 3, 1], [1, -1, -1], [2, 0, 3], [3, 2, -1]], [[0, -1, -1], [1, 0, 2], [2, 1, -1], [3, 1, 0]]]
    neighbours = Neighbours(torch.tensor(by_type), torch.tensor([[0, 2], [1, 0], [2, -1], [3, 1]]), 1.0)
    near, positives = neighbours.within(torch.tensor([3, 0, 2]))
    assert oracle.rows(near) == [[0, 2], [1, 0], [2, 1, 0], [0, 1], [1], [2]]
    assert oracle.rows(positives) == [[0], [1, 2], [2]]


def test_the_papers_neighbours_are_all_graphs_that_share_a_supernode():
    chosen = torch.tensor([12, 0, 5])
    assert_close(adjacency(linked().take(chosen), linked()), (SHARED[:, chosen] > 0).float())


@pytest.mark.parametrize("count", [1, 5, 30])
def test_the_papers_positives_are_the_others_with_most_metapaths(count):
    assert oracle.rows(most_metapaths(linked(), count)) == best(SHARED.sum(0), count)


def test_a_bounded_search_reports_the_share_of_the_best_that_it_found(monkeypatch):
    supernodes = extract(demo_graphs(200), LABELLED_TYPES, torch.device("cpu"))
    links = Vocabulary.of(supernodes, 2).link(supernodes)
    assert Neighbours.search(links, 4, 5).recall == 1
    for name, value in {"MAX_EXACT": 100, "BUDGET": 300, "RESCORED": 20}.items():
        monkeypatch.setattr(f"gchgnn.metapaths.neighbours.{name}", value)
    found, pairs = Neighbours.search(links, 4, 5), similarity(links, links).fill_diagonal_(0)
    five = bounded_search(links, 5, 300, 20)[0][-1]
    share = ((five >= 0) & (pairs.gather(1, five.clamp(min=0)) >= pairs.topk(5).values[:, -1:])).float().mean().item()
    assert 0.5 < found.recall < 1
    assert found.recall == pytest.approx(share, abs=0.005)
