import random

import pytest
import torch

from gchgnn import GraphCollection
from gchgnn.ops import keys
from gchgnn.supernodes.block import blocks
from gchgnn.supernodes.context import Context
from gchgnn.supernodes.types import type_named
from tests.supernodes import oracle


def combine(first, second):
    x = ((first + 1) * 0x9E3779B97F4A7C15 + second) % 2**64
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    x = (x ^ x >> 27) * 0x94D049BB133111EB % 2**64
    return ((x ^ x >> 31) + 2**63) % 2**64 - 2**63


def test_combine_equals_arithmetic_on_big_integers():
    rng = random.Random(0)
    words = [0, 1, -1, 2**63 - 1, -(2**63), *(rng.getrandbits(64) - 2**63 for _ in range(20))]
    pairs = [(a, b) for a in words for b in words]
    assert keys.combine(*torch.tensor(pairs).T).tolist() == [combine(*pair) for pair in pairs]
    assert keys.item_key(*torch.tensor(pairs).T).tolist() == [combine(*pair) | 1 for pair in pairs]


def test_combine_gives_the_first_output_of_splitmix64():
    assert keys.combine(torch.tensor(0), 0).item() % 2**64 == 0xE220A8397B1DCDAF


def test_intervals_are_exact_below_8_then_three_to_a_doubling():
    assert keys.interval(torch.arange(6, 18)).tolist() == [6, 7, 8, 8, 8, 9, 9, 9, 10, 10, 11, 11]
    values = [
        *range(600),
        *((third << power) // 3 + d for power in range(9, 40) for third in (3, 4, 5) for d in (-1, 0, 1)),
    ]
    assert keys.interval(torch.tensor(values)).tolist() == [oracle.interval(value) for value in values]


def test_thresholds_are_powers_of_two_and_three_times_those():
    counts = torch.arange(1, 5000)
    assert counts[keys.is_threshold(counts)].tolist() == [c for c in oracle.THRESHOLDS if c < 5000]


@pytest.mark.parametrize(
    ("text", "key"), [("", 0), ("C", 809599947829910117), ("3", 112266347804173726), ("é", 3394012004367669963)]
)
def test_the_keys_of_labels_never_change(text, key):
    assert keys.text_key(text) == key


def test_the_distance_key_hashes_each_layers_inner_half_edges_and_the_next_layers_size():
    pentagon = GraphCollection.from_edges([5], [(n, (n + 1) % 5) for n in range(5)])
    block = next(blocks(pentagon, torch.device("cpu"), Context()))
    expected = 0
    for inner, size in (0, 2), (0, 2), (2, 0):
        expected = combine(expected, combine(inner, size))
    assert type_named("distances").items(block).values.tolist() == [expected | 1] * 5
