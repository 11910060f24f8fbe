"""Each kernel computes what its torch twin does, however its inputs lie in memory."""

import pytest
import torch
from torch.testing import assert_close

from gchgnn.ops import native
from gchgnn.ops.metapaths import similarity, top_neighbours
from tests.ops.cases import EDGE_CASES, TYPICAL, comparing, contrasting, require_kernel

DIFFERENTIABLE = [name for name, case in TYPICAL.items() if case.differentiable]


def assert_equals_twin(case, device):
    found = case.to(device).run()
    with native.use_twins():
        expected = case.to("cpu").run()
    tolerance = 0 if case.function in (similarity, top_neighbours) else 1e-5
    assert found.keys() == expected.keys()
    for name, value in expected.items():
        limit = tolerance if value.is_floating_point() else 0
        assert_close({name: found[name]}, {name: value}, rtol=limit, atol=limit)


@pytest.mark.parametrize("name", EDGE_CASES)
def test_a_kernel_equals_its_twin(name, device):
    assert_equals_twin(EDGE_CASES[name], device)


def test_asking_for_no_neighbours_is_refused(device):
    with pytest.raises(ValueError, match="top must be at least 1"):
        comparing(top=0).to(device).run()


@pytest.mark.parametrize("candidates", [9, 32, 40])
def test_a_nan_anchor_shows_in_the_loss(candidates, device):
    case = contrasting(candidates=candidates).at("anchors", lambda x: x.index_fill(0, torch.tensor([0]), torch.nan))
    assert case.function(**case.to(device).arguments).isnan().tolist() == [True] + [False] * 5


def test_contrast_survives_logits_that_overflow_exp(device):
    case = contrasting(tau=0.002)
    with native.use_twins():
        expected = case.run()
    assert_close(case.to(device).run(), expected, rtol=1e-4, atol=1e-3)


@pytest.mark.parametrize("name", TYPICAL)
def test_twins_launch_no_kernel_and_the_default_does(name, device, monkeypatch):
    require_kernel(name, device)
    launched, launch = [], native.launch
    monkeypatch.setattr(native, "launch", lambda *args, **inputs: (launched.append(args), launch(*args, **inputs)))
    with native.use_twins():
        TYPICAL[name].to("cpu").run()
    assert not launched
    TYPICAL[name].to(device).run()
    assert launched


def strided(x):
    return torch.stack([x, x + 1], -1)[..., 0]


def negated(x):
    return torch._neg_view(-x)


def offset(x):
    return torch.cat([x.new_ones(1), x.flatten()])[1:].view(x.shape)


@pytest.mark.parametrize("layout", [strided, negated, offset])
@pytest.mark.parametrize("name", TYPICAL)
def test_the_layout_of_inputs_changes_nothing(name, layout, device):
    require_kernel(name, device)
    in_place = ("weights", "mean", "square")
    case = TYPICAL[name].to(device).changed(lambda path, x: x if path in in_place else layout(x))
    assert_close(case.run(), TYPICAL[name].to(device).run(), rtol=0, atol=0)


@pytest.mark.parametrize(
    "ones",
    [lambda out: out.new_ones(()).expand_as(out), lambda out: negated(torch.ones_like(out))],
    ids=["stride 0, as from sum", "negated"],
)
@pytest.mark.parametrize("name", DIFFERENTIABLE)
def test_the_layout_of_the_incoming_gradient_changes_nothing(name, ones, device):
    case = TYPICAL[name].to(device)
    assert_close(case.run(ones), case.run(torch.ones_like), rtol=0, atol=0)


@pytest.mark.parametrize("name", DIFFERENTIABLE)
def test_gradients_equal_finite_differences(name, device):
    case = TYPICAL[name].to(device).changed(lambda _, x: x.double() if x.is_floating_point() else x).tracked()

    def function(*floats):
        out = case.function(**case.arguments | dict(zip(case.differentiable, floats, strict=True)))
        return out[0] if isinstance(out, tuple) else out

    assert torch.autograd.gradcheck(function, [case.arguments[name] for name in case.differentiable])
