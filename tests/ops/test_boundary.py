"""Arguments that would send a kernel outside its arrays raise instead."""

import pytest
import torch

from gchgnn.ops.supernodes import Rule
from tests.ops.cases import TYPICAL, keying, random_graphs, require_kernel, tensors

ARRAYS = [(name, path) for name, case in TYPICAL.items() for path in tensors(case.arguments)]
POINTERS = [(name, path) for name, path in ARRAYS if path.endswith("ptr")]
INDICES = [  # with the first value that is too large
    ("item_keys", "graphs.edge_codes", 3),
    ("similarity", "queries.matrix.values", 60),
    ("top_neighbours", "base.matrix.values", 60),
    ("attend_within", "links.values", 9),
    ("contrast", "positives.values", 9),
    ("contrast", "excluded.values", 9),
    ("adam_rows", "rows", 7),
]
OTHER_WIDTH = {torch.int32: torch.int64, torch.int64: torch.int32, torch.float32: torch.float64}


def put(place, value):
    def change(x):
        x[place] = value
        return x

    return change


def call(case):
    return case.function(**case.arguments)


# The base graphs' matrix reaches the kernel only as a transposed copy, so any integers will do for it.
@pytest.mark.parametrize(("name", "path"), [pair for pair in ARRAYS if not pair[1].startswith("base.matrix")])
def test_a_dtype_of_another_width_is_refused(name, path, device):
    require_kernel(name, device)
    with pytest.raises(ValueError, match="wrong dtype"):
        call(TYPICAL[name].to(device).at(path, lambda x: x.to(OTHER_WIDTH[x.dtype])))


@pytest.mark.parametrize(
    "change",
    [
        lambda x: x.int() if x.is_floating_point() else x.float() if x.dtype == torch.int32 else x.double(),
        lambda x: x[:-1],
        lambda x: x[..., None],
        lambda x: x.flatten()[0],
    ],
    ids=["other kind of number", "short", "extra dimension", "scalar"],
)
@pytest.mark.parametrize("name", TYPICAL)
def test_every_array_is_refused_in_a_wrong_kind_or_shape(name, change, device):
    require_kernel(name, device)
    for path in tensors(TYPICAL[name].arguments):
        case = TYPICAL[name].to(device).at(path, change)
        with pytest.raises((ValueError, TypeError, IndexError, RuntimeError)):  # torch may object first
            call(case)


@pytest.mark.parametrize(
    "change",
    [put(0, -1), put(0, 1), put(1, 10**9), put(1, -1), put(-1, 10**9), lambda x: x[:0]],
    ids=["starts below 0", "starts above 0", "overshoots", "falls", "ends beyond", "empty"],
)
@pytest.mark.parametrize(("name", "path"), POINTERS)
def test_broken_pointers_are_refused(name, path, change, device):
    with pytest.raises(ValueError, match="must rise from 0"):
        call(TYPICAL[name].to(device).at(path, change))


@pytest.mark.parametrize(("name", "path", "count"), INDICES)
def test_indices_out_of_range_are_refused(name, path, count, device):
    call(TYPICAL[name].to(device).at(path, put(-1, count - 1)))
    for index in -1, count, 2**31 - 1:
        with pytest.raises(ValueError, match="must lie in"):
            call(TYPICAL[name].to(device).at(path, put(-1, index)))


@pytest.mark.parametrize("neighbour", [-1, 4, 2**31 - 1, -(2**31)])  # the first graph has 4 nodes
@pytest.mark.parametrize("rule", Rule, ids=lambda rule: rule.name)
def test_a_neighbour_outside_its_graph_is_refused(rule, neighbour, device):
    with pytest.raises(ValueError, match="within their graph"):
        call(keying(rule, random_graphs(3)).to(device).at("graphs.neighbours", put(0, neighbour)))


@pytest.mark.parametrize("rule", [-1, len(Rule)])
def test_an_unknown_rule_is_refused(rule, device):
    with pytest.raises(ValueError, match=r"(?i)rule"):
        call(keying(rule, random_graphs(1)).to(device))


@pytest.mark.parametrize("rows", [[0, 2, 2, 3], [3, 2, 1, 0]])
def test_adam_refuses_rows_that_repeat_or_descend(rows, device):
    with pytest.raises(ValueError, match="ascend"):
        call(TYPICAL["adam_rows"].at("rows", lambda _: torch.tensor(rows)).to(device))


@pytest.mark.parametrize("path", ["weights", "mean", "square"])
def test_adam_refuses_state_that_it_cannot_update_in_place(path, device):
    with pytest.raises(ValueError, match="not contiguous"):
        call(TYPICAL["adam_rows"].to(device).at(path, lambda x: x.T.contiguous().T))
