"""The emulator catches what it is there to catch."""

import re
from pathlib import Path

import pytest

from gchgnn.ops import contrast
from tests.ops.cases import EDGE_CASES, contrasting
from tests.ops.test_twins import assert_equals_twin

BARRIERS = [
    f"{source.name}:{number}"
    for source in sorted((Path(__file__).parents[2] / "csrc" / "cuda").iterdir())
    for number, line in enumerate(source.read_text().splitlines(), 1)
    if re.match(r"\s*__syncthreads\(\)", line)
]
REVEALING = {
    "attention.cu": "across, 300 graphs",
    "metapaths.cu": "top 600 base graphs, normalise True",
    "supernodes.cu": "collect a long row of distinct keys, counted True",
}


@pytest.mark.parametrize("barrier", BARRIERS)
def test_removing_any_barrier_fails_a_test(barrier, emulate, monkeypatch):
    case, device = EDGE_CASES[REVEALING[barrier.split(":")[0]]], emulate()

    def in_both_orders():
        monkeypatch.delenv("EMULATOR_REVERSED", raising=False)
        assert_equals_twin(case, device)
        monkeypatch.setenv("EMULATOR_REVERSED", "1")
        assert_equals_twin(case, device)

    in_both_orders()
    monkeypatch.setenv("EMULATOR_WITHOUT", barrier)
    with pytest.raises((AssertionError, RuntimeError), match=r"not equal|not close|diverged"):
        in_both_orders()


@pytest.mark.parametrize("name", [name for name in EDGE_CASES if not name.startswith("contrast")])
def test_the_order_of_threads_changes_nothing(name, emulate, monkeypatch):
    monkeypatch.setenv("EMULATOR_REVERSED", "1")
    assert_equals_twin(EDGE_CASES[name], emulate())


def test_the_loss_is_the_same_in_many_tiles(device, monkeypatch):
    monkeypatch.setattr(contrast, "TILE_CELLS", 100)
    assert_equals_twin(contrasting(anchors=50, candidates=30), device)
