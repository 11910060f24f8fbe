import pytest
import torch

from gchgnn.supernodes.extraction import Supernodes
from gchgnn.supernodes.vocabulary import Vocabulary, coverage, first_holders
from tests.ops.cases import ragged
from tests.supernodes.oracle import rows


def supernodes(**by_type):
    return Supernodes({name: ragged(held, torch.int64) for name, held in by_type.items()})


HELD = supernodes(a=[[-5, 7], [-5, 7, 9], [-5], [-5], []], b=[[1], [7], [7], [3, 7], []])


@pytest.mark.parametrize(
    ("min_graphs", "max_rows", "a", "b"),
    [
        (1, None, [-5, 7, 9], [1, 3, 7]),
        (2, None, [-5, 7], [7]),
        (4, None, [-5], []),
        (5, None, [], []),
        (1, 2, [-5], [7]),
        (1, 3, [-5, 7], [7]),
        (2, 5, [-5, 7], [7]),
        (1, 0, [], []),
    ],
)
def test_the_commonest_supernodes_of_enough_graphs_are_kept(min_graphs, max_rows, a, b):
    vocabulary = Vocabulary.of(HELD, min_graphs, max_rows)
    assert {name: keys.tolist() for name, keys in vocabulary.by_type.items()} == {"a": a, "b": b}


def test_the_cap_holds_when_it_falls_among_equally_common_supernodes():
    assert sum(Vocabulary.of(HELD, 1, 4).sizes) == 4


def test_columns_run_through_the_types_and_sizes_count_dropped_supernodes():
    links = Vocabulary.of(HELD, 2).link(HELD)
    assert rows(links.matrix) == [[0, 1], [0, 1], [0], [0], [], [], [2], [2], [2], []]
    assert links.width == 3
    assert links.sizes.tolist() == [[2, 3, 1, 1, 0], [1, 1, 1, 2, 0]]
    assert coverage(links).tolist() == pytest.approx([2 / 3, 3 / 4, 1, 2 / 3, 1])
    assert first_holders(links).tolist() == [0, 0, 1]


@pytest.mark.parametrize(("min_graphs", "expected"), [(2, [[1], []]), (5, [[], []])])
def test_unknown_keys_get_no_column(min_graphs, expected):
    links = Vocabulary.of(HELD, min_graphs).link(supernodes(b=[[-5, 0]], a=[[-9, 0, 7, 99]]))
    assert rows(links.matrix) == expected
    assert links.sizes.tolist() == [[4], [2]]
