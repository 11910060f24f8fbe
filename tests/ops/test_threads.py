"""The CPU kernels give the same bits on any number of threads."""

from functools import partial

import pytest
import torch
from torch.testing import assert_close

from gchgnn.ops.supernodes import Rule
from tests.ops import cases

LARGE = {
    **{rule.name: partial(cases.keying, rule, cases.random_graphs(50) * 40) for rule in Rule},
    "collect_supernodes": partial(cases.collecting, [0, 30, 200, 7] * 500, 40),
    "similarity": partial(cases.comparing, 600, 700, 2, 1500, (0, 40)),
    "top_neighbours": partial(cases.comparing, 600, 700, 2, 1500, (0, 40), top=8),
    "attend_within": partial(cases.within, (30, 0, 4, 90) * 500, 700, 70),
    "attend_across": partial(cases.across, 4, 3000, 70, 33),
    "contrast": partial(cases.contrasting, 900, 700, 70),
    "adam_rows": partial(cases.stepping, 5000, 6000, 70),
}


@pytest.fixture
def set_threads():
    before = torch.get_num_threads()
    yield torch.set_num_threads
    torch.set_num_threads(before)


@pytest.mark.parametrize("name", LARGE)
def test_one_and_two_threads_give_the_same_bits(name, set_threads):
    case, results = LARGE[name](), []
    for threads in 1, 2:
        set_threads(threads)
        results.append(case.to("cpu").run())
    assert_close(*results, rtol=0, atol=0)
