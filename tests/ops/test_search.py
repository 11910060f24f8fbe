"""The bounded search and the transposition, which have kernels on the CPU alone."""

import pytest
import torch
from torch.testing import assert_close

from gchgnn.ops import native
from gchgnn.ops.metapaths import top_neighbours
from gchgnn.ops.search import bounded_search, bounded_search_op
from gchgnn.ops.transpose import transpose, transpose_twin
from tests.ops.cases import links, ragged, searching

CASES = {
    "random": {},
    "no graphs": {"graphs": 0},
    "one graph": {"graphs": 1},
    "no supernodes": {"columns": 0, "held": (0, 0)},
    "ties": {"graphs": 70, "columns": 2, "held": (1, 2), "budget": 100},
    "a budget within the rarest supernode": {"budget": 2},
    "fewer candidates than places": {"rescored": 2},
    "more than 255 votes": {
        "graphs": 12,
        "types": 1,
        "columns": 620,
        "held": (500, 620),
        "budget": 10**5,
        "rescored": 3,
    },
    "several pieces of work": {"graphs": 150},
}


@pytest.mark.parametrize("name", CASES)
def test_the_search_equals_its_twin(name):
    case = searching(**CASES[name])
    with native.use_twins():
        expected = case.run()
    assert_close(case.run(), expected, rtol=0, atol=0)


def test_with_limits_that_never_bind_the_search_is_exact():
    base = links(200, 3, 40, (0, 9), 0)
    assert_close(bounded_search(base, 5, 10**9, 10**9), top_neighbours(base, base, 5, skip_self=True), rtol=0, atol=0)


def test_the_search_passes_opcheck():
    base = links(9, 2, 10, (0, 5), 0)
    torch.library.opcheck(bounded_search_op, (3, 20, 5, base.width, base.matrix.ptr, base.matrix.values, base.sizes))


@pytest.mark.parametrize("limit", ["top", "budget", "rescored"])
def test_a_limit_of_zero_is_refused(limit):
    with pytest.raises(ValueError, match="at least 1"):
        searching(**{limit: 0}).run()


def test_a_column_out_of_range_is_refused():
    with pytest.raises(ValueError, match="must lie in"):
        searching().at("links.matrix.values", lambda x: x + 1).run()


@pytest.mark.parametrize("form", [transpose, transpose_twin])
def test_a_transposition_lists_each_column_in_order(form):
    positions, rows = form(ragged([[2, 0], [], [0, 3, 2]]), 5)
    assert positions.ptr.tolist() == [0, 2, 2, 4, 5, 5]
    assert (positions.values.tolist(), rows.tolist()) == ([1, 2, 0, 4, 3], [0, 2, 0, 2, 2])
